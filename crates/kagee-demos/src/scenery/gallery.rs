//! The wall that the portraits look out of: four arched windows, each with a painted sky and a name.

use super::palette::{GOLD, PLASTER};
use crate::kit::*;

/// From one window's middle to the next.
const PITCH: f32 = 0.66;
const HALF_WIDTH: f32 = 0.305;
const SILL: f32 = 0.64;
/// Where the arch starts.
const SPRING: f32 = 1.36;
const WALL: Rgb = hex(0x262243);

/// The wall at z = 0.6 and the skies at z = −0.7, all unlit.
pub fn gallery() -> Mesh {
    let windows = [
        ("offset", 0x7cc4e4, 0xe4f6f4),
        ("order", 0xf098a8, 0xffe8dc),
        ("stencil", 0x74ccb4, 0xf4f8d4),
        ("alpha", 0xf4b864, 0xfff4d4),
    ];
    let window = |(index, (name, high, low)): (u8, (&str, u32, u32))| {
        let front = frame() + word(name).sized(0.026).color(PLASTER).at(0.0, SILL - 0.125, 0.02);
        let back = sky(hex(high), hex(low), index.into());
        (front.at(0.0, 0.0, 0.6) + back.at(0.0, 0.0, -0.7)).at((f32::from(index) - 1.5) * PITCH, 0.0, 0.0)
    };
    let wings = rectangle(2.0 * PITCH, 4.0, -1.0, 3.0).color(WALL).at(0.0, 0.0, 0.6).paired();
    ((0..).zip(windows).map(window).sum::<Mesh>() + wings).surface(Surface::Glow)
}

fn rectangle(left: f32, right: f32, bottom: f32, top: f32) -> Mesh {
    sheet(1, 1, |u, v| vec3(mix(left, right, u), mix(bottom, top, v), 0.0))
}

/// A line of even width through `points`, with round ends.
fn stroke(points: &[Vec2], radius: f32) -> Mesh {
    let last = points.len() - 1;
    let ribbon = lattice(last, 1, |index, side| {
        let along = (points[(index + 1).min(last)] - points[index.saturating_sub(1)]).normalize();
        (points[index] + along.perp() * radius * [-1.0, 1.0][side]).extend(0.0)
    });
    let end = |index: usize| disc(8, radius).turned(90.0, 0.0, 0.0).moved(points[index].extend(0.0));
    ribbon + end(0) + end(last)
}

/// Points on a circle, between two angles from +X.
fn arc(x: f32, y: f32, radius: f32, from: f32, to: f32) -> Vec<Vec2> {
    let turn = |step: u8| mix(from, to, f32::from(step) / 32.0);
    (0..=32).map(|step| vec2(x, y) + vec2(cos(turn(step)), sin(turn(step))) * radius).collect()
}

/// One window's share of the wall, and its gilt edge.
fn frame() -> Mesh {
    let arch = arc(0.0, SPRING, HALF_WIDTH, 180.0, 0.0);
    let above = lattice(32, 1, |column, row| vec3(arch[column].x, [arch[column].y, 3.0][row], 0.0));
    let wall = above
        + rectangle(HALF_WIDTH, PITCH / 2.0, -1.0, 3.0).paired()
        + rectangle(-HALF_WIDTH, HALF_WIDTH, -1.0, SILL);
    let corner = vec2(HALF_WIDTH, SILL);
    let edge = stroke(&arch, 0.004)
        + (stroke(&[corner, corner.with_y(SPRING)], 0.004) + stroke(&[corner, corner.with_x(0.0)], 0.004))
            .paired();
    wall.color(WALL) + edge.color(GOLD).at(0.0, 0.0, 0.01)
}

/// A wash of colour, with a pale moon behind the head and snow crystals round it.
fn sky(high: Rgb, low: Rgb, seed: u32) -> Mesh {
    let wash = |vertex: &Vertex| low.lerp(high, (vertex.position.y - SILL) / (SPRING + HALF_WIDTH - SILL));
    let dice = &mut Dice::new(seed);
    let barb = |at: f32| stroke(&[Vec2::Y * at, vec2(0.22, at + 0.2)], 0.05).paired();
    let ray = stroke(&[Vec2::ZERO, Vec2::Y], 0.05) + barb(0.55);
    let crystal: Mesh = (0..6_u8).map(|side| ray.clone().turned(0.0, 0.0, f32::from(side) * 60.0)).sum();
    let places = [
        (-0.17, 1.52, 0.04),
        (0.09, 1.58, 0.028),
        (0.23, 1.44, 0.033),
        (-0.26, 0.9, 0.025),
        (0.26, 0.93, 0.02),
    ];
    let mut snow = Mesh::default();
    for (x, y, size) in places {
        let place = vec2(x, y) + dice.spot(0.02);
        snow += crystal.clone().sized(size).turned(0.0, 0.0, dice.within(30.0)).moved(place.extend(0.02));
    }
    let moon = disc(48, 0.3).turned(90.0, 0.0, 0.0).at(0.0, 1.22, 0.01);
    rectangle(-PITCH / 2.0, PITCH / 2.0, SILL, SPRING + HALF_WIDTH).paint(wash)
        + moon.paint(|vertex| wash(vertex).lerp(Rgb::ONE, 0.4))
        + snow.paint(|vertex| wash(vertex).lerp(Rgb::ONE, 0.8))
}

/// A word in round letters that are 2 high without their stems, centred on x = 0.
fn word(text: &str) -> Mesh {
    let (mut word, mut pen) = (Mesh::default(), 0.0);
    for letter in text.chars() {
        let (strokes, width) = glyph(letter);
        word += strokes.iter().map(|points| stroke(points, 0.15)).sum::<Mesh>().at(pen, 0.0, 0.0);
        pen += width + 0.7;
    }
    word.at((0.7 - pen) / 2.0, 0.0, 0.0)
}

/// The strokes and the width of each letter that the windows' names need.
fn glyph(letter: char) -> (Vec<Vec<Vec2>>, f32) {
    let stem = |x: f32, from: f32, to: f32| vec![vec2(x, from), vec2(x, to)];
    let bar = |y: f32, width: f32| vec![vec2(0.0, y), vec2(width, y)];
    let (bowl, shoulder) = (arc(1.0, 1.0, 1.0, 0.0, 360.0), arc(0.85, 1.15, 0.85, 0.0, 180.0));
    match letter {
        'a' => (vec![bowl, stem(2.0, 0.0, 2.0)], 2.0),
        'c' => (vec![arc(1.0, 1.0, 1.0, 48.0, 312.0)], 1.6),
        'd' => (vec![bowl, stem(2.0, 0.0, 3.1)], 2.0),
        'e' => (vec![arc(1.0, 1.0, 1.0, 0.0, 320.0), bar(1.0, 2.0)], 2.0),
        'f' => (vec![stem(0.35, 0.0, 2.4), arc(1.05, 2.4, 0.7, 80.0, 180.0), bar(2.0, 1.1)], 0.95),
        'h' => (vec![stem(0.0, 0.0, 3.1), shoulder, stem(1.7, 0.0, 1.15)], 1.7),
        'i' => (vec![stem(0.05, 0.0, 2.0), stem(0.05, 2.8, 2.85)], 0.15),
        'l' => (vec![stem(0.05, 0.0, 3.1)], 0.15),
        'n' => (vec![stem(0.0, 0.0, 2.0), shoulder, stem(1.7, 0.0, 1.15)], 1.7),
        'p' => (vec![bowl, stem(0.0, -1.1, 2.0)], 2.0),
        'r' => (vec![stem(0.0, 0.0, 2.0), arc(0.9, 1.1, 0.9, 80.0, 180.0)], 0.9),
        's' => (vec![arc(0.55, 1.5, 0.5, 30.0, 270.0), arc(0.55, 0.5, 0.5, -160.0, 90.0)], 1.05),
        't' => (vec![stem(0.35, 0.6, 2.7), arc(0.95, 0.6, 0.6, 180.0, 285.0), bar(2.0, 1.1)], 1.1),
        _ => (vec![bowl], 2.0),
    }
}

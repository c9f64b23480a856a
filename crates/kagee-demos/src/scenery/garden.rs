//! The pieces of the shadow garden, a diorama with one of each kind of shadow.

use super::landmarks::steps;
use super::palette::*;
use super::snow::{drift, dusting, icicles, layer, snowy};
use super::trees::branches;
use crate::kit::*;

/// A slab of level snow, 19 m by 12 m, on a bed of stone.
pub fn plinth() -> Mesh {
    let dice = &mut Dice::new(60);
    let mut plinth = block(18.6, 1.0, 11.6).color(STONE_WET).at(0.0, -1.3, 0.0);
    for (turn, length, out) in [(0.0, 18.8, 5.8), (90.0, 11.8, 9.3), (270.0, 11.8, 9.3)] {
        let face =
            masonry(length, 3, 0.3, dice).at(0.0, -1.35, 0.0) + icicles(length, dice).at(0.0, -0.3, 0.2);
        plinth += face.at(0.0, 0.0, out).facing(turn);
    }
    // The top is two triangles, and so exactly level; only the rim rolls over.
    let corners = [vec2(-9.2, 5.7), vec2(9.2, 5.7), vec2(9.2, -5.7), vec2(-9.2, -5.7), vec2(-9.2, 5.7)];
    let rim = lattice(128, 4, |column, row| {
        let (side, along) = (column / 32 % 4, (column % 32) as f32 / 31.0);
        let edge = corners[side].lerp(corners[side + 1], along);
        let (out, drop) = [(0.2, 0.42), (0.42, 0.3), (0.36, 0.1), (0.18, 0.02), (0.0, 0.0)][row];
        let sag = 1.0 + 0.35 * noise(edge.x * 1.1, edge.y * 1.1, 60);
        vec3(edge.x, -drop * sag, edge.y) + heading(side as f32 * 90.0) * out * mix(1.0, sag, 0.4)
    });
    plinth + snowy(rim + sheet(1, 1, |u, v| vec3((u - 0.5) * 18.4, 0.0, (0.5 - v) * 11.4)))
}

/// Courses of stone along x, each 0.35 m high.
fn masonry(length: f32, courses: u8, depth: f32, dice: &mut Dice) -> Mesh {
    let mut wall = Mesh::default();
    for course in 0..courses {
        let mut from = 0.0;
        while from < length {
            let next = from + dice.between(0.55, 1.0);
            let to = if next > length - 0.3 { length } else { next };
            let stone = bevelled(to - from, 0.36, depth, 0.025)
                .color(hex(0xd9cfc8).lerp(weathered(hex(0xd0c6c4), dice), 0.7));
            wall += stone.at((from + to - length) / 2.0, f32::from(course) * 0.35, 0.0);
            from = to;
        }
    }
    wall
}

/// A pale garden wall, 5 m long, under a tiled coping.
pub fn wall() -> Mesh {
    masonry(5.0, 1, 0.44, &mut Dice::new(61))
        + block(4.9, 1.6, 0.3).color(PLASTER).at(0.0, 0.35, 0.0)
        + bevelled(5.1, 0.16, 0.56, 0.06).color(SLATE).at(0.0, 1.95, 0.0)
        + layer(5.0, 0.16, 0.48, 61).at(0.0, 2.1, 0.0)
}

/// A footbridge along x with its deck 2 m up, on two stone piers, with steps down the front of one.
pub fn bridge() -> Mesh {
    let dice = &mut Dice::new(62);
    let pier =
        masonry(1.6, 5, 1.7, dice) + bevelled(1.7, 0.25, 1.8, 0.04).color(hex(0xdcd8e0)).at(0.0, 1.75, 0.0);
    let mut bridge = pier.at(2.7, 0.0, 0.0).paired()
        + dusting(1.3, 1.3, 1).at(2.8, 2.0, 0.0)
        + dusting(1.3, 0.6, 2).at(-2.7, 2.0, -0.5)
        + steps(9, 1.5).at(-2.7, 0.0, 4.1);
    for index in 0..13_u8 {
        bridge += block(0.28, 0.07, 1.6).color(weathered(WOOD_PALE, dice)).at(
            f32::from(index) * 0.295 - 1.77,
            1.93,
            0.0,
        );
    }
    for z in [-0.75, 0.75] {
        let post = |x| {
            block(0.11, 0.75, 0.11).color(VERMILION).at(x, 1.9, 0.0)
                + ball(6, 0.085).color(GOLD).at(x, 2.7, 0.0)
        };
        let rails = block(3.8, 0.18, 0.12).at(0.0, 1.76, 0.0) + block(3.7, 0.07, 0.07).at(0.0, 2.5, 0.0);
        bridge += ((post(0.6) + post(1.8)).paired() + rails.color(VERMILION)).at(0.0, 0.0, z);
    }
    bridge
}

/// A maple whose leaves are cards, to be cut out by the alpha of a texture.
pub fn maple() -> Mesh {
    let (wood, tips) = branches(3);
    let dice = &mut Dice::new(63);
    let cards = tips.iter().flat_map(|&tip| [tip; 2]).map(|tip| {
        let card = sheet(1, 1, |u, v| vec3(u - 0.5, 0.0, 0.5 - v) * 1.25).turned(
            dice.within(35.0),
            dice.within(180.0),
            0.0,
        );
        let color = Rgb::ONE.lerp(hex(0xe88878), dice.between(0.0, 1.0));
        card.color(color).moved(tip + vec3(dice.within(0.35), dice.between(-0.5, 0.1), dice.within(0.35)))
    });
    wood + cards.sum::<Mesh>().surface(Surface::Leaves) + drift(1.5, 0.25, 1.5, 63)
}

/// A white paper parasol 2 m up, for a scene to tint and make translucent. Its frame is a part apart.
pub fn parasol() -> Mesh {
    let rib = |index: u8| {
        let spine =
            [(vec3(0.0, 2.42, 0.0), 0.012), (heading(f32::from(index) * 30.0) * 1.12 + Vec3::Y * 2.0, 0.012)];
        tube(3, &spine)
    };
    let frame = lathe(6, &[(0.03, -0.2), (0.03, 2.4), (0.07, 2.42), (0.0, 2.55)]) + (0..12).map(rib).sum();
    lathe(12, &[(1.1, 2.0), (0.0, 2.4)]).surface(Surface::Paper) + frame.color(TIMBER)
}

/// A mast 6 m tall, with a yard near its foot and another at its head, to compare their shadows by.
pub fn mast() -> Mesh {
    let yard = |y| bevelled(0.18, 0.18, 1.3, 0.03).color(TIMBER).at(0.0, y, 0.0).facing(50.0);
    let pennant = sheet(8, 1, |u, v| {
        vec3(u * 1.5, 5.35 - u * 0.25 + (v - 0.5) * 0.6 * (1.0 - u), 0.14 * sin(u * 480.0))
    });
    bevelled(0.6, 0.3, 0.6, 0.06).color(STONE)
        + lathe(10, &[(0.13, 0.3), (0.12, 5.8)]).color(VERMILION)
        + ball(10, 0.22).color(GOLD).at(0.0, 5.95, 0.0)
        + pennant.two_sided().color(TEAL)
        + yard(0.9)
        + yard(4.6)
}

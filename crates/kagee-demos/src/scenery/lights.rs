//! Lanterns and lit panes. A flame is an unlit shape with a halo of added light round it.

use super::palette::*;
use super::snow::{drift, snowy};
use crate::kit::*;

/// Makes a shape shine, palest at the top.
pub fn lit(shape: Mesh) -> Mesh {
    shape.graded(EMBER, FLAME).surface(Surface::Glow)
}

/// A level pool of added light that fades to nothing at `radius`.
pub fn pool(radius: f32, color: Rgb) -> Mesh {
    let rings = lathe(12, &[(radius, 0.0), (radius * 0.66, 0.0), (radius * 0.33, 0.0), (0.0, 0.0)]);
    rings.paint(|vertex| color * vertex.uv.y).surface(Surface::Halo)
}

/// The glow in the air round a flame. It leans back to face a camera that looks down from +Z.
pub fn halo(radius: f32) -> Mesh {
    pool(radius, hex(0xff9030) * 0.75).turned(50.0, 0.0, 0.0)
}

/// An iron lantern, centred on its flame.
pub fn lantern() -> Mesh {
    let bar = |side: u8| {
        let way = heading(45.0 + f32::from(side) * 90.0);
        beam(way * 0.16 - Vec3::Y * 0.26, way * 0.2 + Vec3::Y * 0.2, 0.02)
    };
    let square = |profile: &[(f32, f32)]| lathe(4, profile).flat().facing(45.0);
    let frame = square(&[(0.0, -0.33), (0.17, -0.26), (0.0, -0.26)])
        + square(&[(0.0, 0.2), (0.21, 0.2), (0.0, 0.36)]);
    lit(square(&[(0.16, -0.26), (0.2, 0.2)]))
        + (frame + (0..4).map(bar).sum()).color(IRON)
        + snowy(ball(6, 0.1).scaled(1.0, 0.7, 1.0)).at(0.0, 0.31, 0.0)
        + halo(0.8)
}

/// A small lantern that hangs from the origin.
pub fn hand_lantern() -> Mesh {
    lantern().at(0.0, -0.42, 0.0).sized(0.42)
}

/// A lantern that hangs from the arm of a post.
pub fn lamp_post() -> Mesh {
    let timber = block(0.13, 2.6, 0.13)
        + beam(vec3(-0.15, 2.42, 0.0), vec3(0.68, 2.42, 0.0), 0.09)
        + beam(vec3(0.0, 2.05, 0.0), vec3(0.3, 2.4, 0.0), 0.06);
    timber.graded(TIMBER * 0.8, TIMBER * 1.25)
        + snowy(ball(6, 0.11).at(0.0, 2.63, 0.0) + cushion(0.6, 0.08, 0.14, 3).at(0.38, 2.46, 0.0))
        + lantern().at(0.55, 2.0, 0.0)
        + drift(0.7, 0.2, 0.7, 4)
}

/// A shrine's stone lantern.
pub fn stone_lantern() -> Mesh {
    let foot = [(0.32, -0.3), (0.3, 0.14), (0.14, 0.24), (0.12, 0.66), (0.3, 0.8), (0.3, 0.87), (0.0, 0.87)];
    let stone = lathe(6, &foot) + lathe(6, &[(0.0, 1.16), (0.4, 1.16), (0.4, 1.22), (0.0, 1.4)]);
    stone.flat().graded(STONE * 0.8, STONE)
        + lit(lathe(6, &[(0.19, 0.87), (0.19, 1.16)]))
        + snowy(lathe(8, &[(0.33, 1.22), (0.37, 1.31), (0.24, 1.45), (0.0, 1.53)]))
        + halo(0.7).at(0.0, 1.0, 0.0)
}

/// A sagging cord of paper lanterns between two points.
pub fn festoon(from: Vec3, to: Vec3) -> Mesh {
    let count = (from.distance(to) / 0.7) as u32;
    let point = |index: u32| {
        let share = index as f32 / count as f32;
        from.lerp(to, share) - Vec3::Y * (1.9 * share * (1.0 - share))
    };
    let cord: Vec<_> = (0..=count).map(|index| (point(index), 0.014)).collect();
    let paper = |index: u32| {
        let (low, high) = if index.is_multiple_of(2) { (VERMILION, EMBER) } else { (EMBER, FLAME) };
        let globe = ball(8, 0.13).scaled(1.0, 1.2, 1.0).graded(low, high).surface(Surface::Glow);
        (globe + halo(0.38)).moved(point(index) - Vec3::Y * 0.16)
    };
    (tube(3, &cord).color(IRON) + (1..count).map(paper).sum())
        .each(|vertex| vertex.sway = (from.y - vertex.position.y).clamp(0.0, 1.0))
}

//! Snow and ice, and the rocks that they lie on.

use super::palette::*;
use crate::kit::*;

/// Makes a shape snow, bluer where it turns under.
pub fn snowy(shape: Mesh) -> Mesh {
    shape.paint(|vertex| SNOW_HOLLOW.lerp(SNOW, step(-0.3, 0.8, vertex.normal.y))).surface(Surface::Snow)
}

/// Snow that has settled on a level rectangle.
pub fn layer(width: f32, height: f32, depth: f32, seed: u32) -> Mesh {
    snowy(cushion(width, height, depth, seed))
}

/// A low heap whose foot runs out into the ground.
pub fn drift(width: f32, height: f32, depth: f32, seed: u32) -> Mesh {
    snowy(sheet(12, 4, |u, v| {
        let way = heading(u * 360.0);
        let rim = way * (1.0 - v) * (0.5 + 0.12 * noise(way.x * 1.4, way.z * 1.4, seed));
        vec3(rim.x * width, height * step(-0.15, 0.95, v) - height * 0.12, rim.z * depth)
    }))
}

/// A row of icicles that hangs from the x axis.
pub fn icicles(length: f32, dice: &mut Dice) -> Mesh {
    let icicle = |_| {
        let drop = dice.between(0.35, 0.8) * dice.between(0.4, 0.9);
        lathe(4, &[(0.0, -drop), (0.055, 0.0)]).graded(SNOW, ICE).at(dice.within(length / 2.0), 0.0, 0.0)
    };
    (0..(length * 3.5) as u32).map(icicle).sum()
}

/// A boulder about 2 m across, centred on the origin, under a cap of snow.
pub fn rock(seed: u32) -> Mesh {
    let stone = blob(7, 0.38, seed).warped(|p| vec3(p.x, (p.y * 0.9).min(0.63), p.z * 0.9));
    let cap = sheet(10, 3, |u, v| {
        let way = heading(u * 360.0);
        let edge = 0.56 + 0.2 * noise(way.x * 1.6, way.z * 1.6, seed);
        way * cos(v * 120.0 - 30.0) * edge + vec3(0.0, 0.66 + 0.22 * sin(v * 120.0 - 30.0), -0.08)
    });
    stone.flat().graded(STONE_WET * 0.6, ROCK) + snowy(cap)
}

/// A slab of sea ice about 2 m across.
pub fn floe(seed: u32) -> Mesh {
    let dice = &mut Dice::new(seed);
    let corners: Vec<Vec3> =
        (0..7).map(|side| heading(side as f32 * 51.4 + dice.within(16.0)) * dice.between(0.7, 1.1)).collect();
    // Each corner is cut off, as floes wear round by knocking together.
    let rim =
        |index: usize| corners[index / 2 % 7].lerp(corners[(index / 2 + 1) % 7], [0.14, 0.86][index % 2]);
    let rings = |rings: &[(f32, f32)]| {
        lattice(14, rings.len() - 1, |index, row| rim(index) * rings[row].0 + Vec3::Y * rings[row].1)
    };
    rings(&[(1.0, -0.1), (1.0, 0.13), (0.0, 0.14)]).flat().graded(ICE * 0.7, ICE)
        + snowy(rings(&[(0.84, 0.13), (0.78, 0.2), (0.4, 0.25), (0.0, 0.26)])).at(
            dice.within(0.08),
            0.0,
            -0.07,
        )
}

/// A trail of small ice along x.
pub fn broken_floe() -> Mesh {
    let dice = &mut Dice::new(2);
    let piece =
        |(x, z, size): (f32, f32, f32)| floe(dice.seed()).scaled(size, 0.4 + size, size).at(x, 0.0, z);
    [
        (0.0, 0.0, 0.55),
        (1.0, 0.35, 0.3),
        (-0.9, 0.4, 0.22),
        (0.75, -0.55, 0.16),
        (1.7, 0.0, 0.13),
        (-1.5, 0.1, 0.11),
    ]
    .into_iter()
    .map(piece)
    .sum()
}

/// A thin, uneven patch of snow on boards or paving.
pub fn dusting(width: f32, depth: f32, seed: u32) -> Mesh {
    snowy(sheet(16, 2, |u, v| {
        let way = heading(u * 360.0);
        let rim = way * (1.0 - v * v) * (0.5 + 0.14 * noise(way.x * 1.4, way.z * 1.4, seed));
        vec3(rim.x * width, 0.09 * sin(v * 90.0), rim.z * depth)
    }))
}

/// A snowman in a bucket and a scarf.
pub fn snowman() -> Mesh {
    let coal = |x, y, z| ball(5, 0.028).color(IRON).at(x, y, z);
    snowy(blob(12, 0.05, 1).sized(0.4).at(0.0, 0.3, 0.0) + blob(12, 0.04, 2).sized(0.28).at(0.0, 0.84, 0.0))
        + lathe(10, &[(0.25, 0.58), (0.3, 0.64), (0.22, 0.71)]).color(TEAL)
        + lathe(8, &[(0.18, 0.0), (0.13, 0.24), (0.0, 0.24)])
            .flat()
            .color(VERMILION)
            .turned(0.0, 0.0, 14.0)
            .at(-0.04, 1.04, 0.0)
        + tube(5, &[(vec3(0.0, 0.86, 0.24), 0.045), (vec3(0.0, 0.86, 0.46), 0.0)]).color(EMBER)
        + (coal(0.1, 0.94, 0.24) + beam(vec3(0.3, 0.48, 0.0), vec3(0.7, 0.8, 0.05), 0.035).color(TIMBER))
            .paired()
}

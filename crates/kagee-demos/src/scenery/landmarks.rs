//! The lighthouse, the shrine gate and stone steps.

use super::lights::{halo, lit};
use super::palette::*;
use super::snow::{icicles, layer, snowy};
use crate::kit::*;

/// A banded lighthouse, 7.5 m tall.
pub fn lighthouse() -> Mesh {
    let dice = &mut Dice::new(20);
    let radius = |y: f32| 1.3 - y * 0.09;
    let mut tower = Mesh::default();
    for index in 0..42_u8 {
        let course = f32::from(index / 14);
        let stone = bevelled(0.62, 0.36, 0.4, 0.05).color(weathered(STONE, dice));
        tower += stone
            .at(0.0, course * 0.34 - 0.1, 1.24 - course * 0.05)
            .facing((f32::from(index) + course / 2.0) * 360.0 / 14.0);
    }
    for (band, color) in [PLASTER, VERMILION, PLASTER, VERMILION].into_iter().enumerate() {
        let (low, high) = (0.8 + band as f32, 1.8 + band as f32);
        tower += lathe(20, &[(radius(low), low), (radius(high), high)]).graded(color * 0.94, color);
    }
    for (y, turn) in [(2.05, -35.0), (3.1, 15.0)] {
        let window = block(0.42, 0.6, 0.14).color(TIMBER) + lit(block(0.28, 0.46, 0.17)).at(0.0, 0.07, 0.0);
        tower += window.at(0.0, y, radius(y) - 0.04).facing(turn);
    }
    let door = block(0.86, 1.5, 0.5).color(TIMBER)
        + block(0.64, 1.38, 0.54).color(TEAL)
        + layer(1.0, 0.16, 0.6, 2).at(0.0, 1.5, 0.0);
    tower += door.at(0.0, 0.05, 1.26).facing(-55.0);
    for index in 0..12_u8 {
        let turn = f32::from(index) * 30.0;
        tower += (block(0.045, 0.55, 0.045).color(IRON).at(0.0, 5.05, 1.24)
            + icicles(0.6, dice).at(0.0, 4.98, 1.26))
        .facing(turn);
        if index % 2 == 0 {
            tower += block(0.06, 1.0, 0.06).color(IRON).at(0.0, 5.4, 0.63).facing(turn);
        }
    }
    let gallery =
        lathe(12, &[(0.85, 4.6), (1.32, 4.95), (1.32, 5.07), (0.68, 5.07), (0.68, 5.45), (0.0, 5.45)]);
    let rail = lathe(12, &[(1.21, 5.58), (1.27, 5.58), (1.27, 5.64), (1.21, 5.64), (1.21, 5.58)]);
    let roof = lathe(12, &[(0.0, 6.4), (0.92, 6.36), (0.92, 6.44), (0.4, 6.85), (0.0, 7.15)]);
    tower
        + (gallery + rail).flat().color(IRON * 1.3)
        + snowy(lathe(12, &[(1.2, 5.07), (1.1, 5.17), (0.66, 5.2)]))
        + lit(lathe(12, &[(0.6, 5.45), (0.6, 6.4)]))
        + roof.flat().color(TEAL)
        + snowy(lathe(12, &[(0.68, 6.6), (0.68, 6.72), (0.36, 7.02), (0.0, 7.22)]))
        + (ball(6, 0.1).at(0.0, 7.32, 0.0) + lathe(4, &[(0.03, 7.3), (0.0, 7.8)])).color(GOLD)
        + halo(2.0).at(0.0, 6.3, 0.6)
}

/// A vermilion shrine gate, 3.3 m tall.
pub fn gate() -> Mesh {
    let upswept = |p: Vec3| p + Vec3::Y * (0.075 * p.x * p.x);
    let lintel = |width: f32, height: f32, depth: f32| -> Mesh {
        let piece = |index: u8| {
            block(width / 8.0, height, depth).at((f32::from(index) - 3.5) * width / 8.0, 0.0, 0.0)
        };
        (0..8).map(piece).sum::<Mesh>().warped(upswept).flat()
    };
    let pillar = lathe(10, &[(0.16, 0.3), (0.135, 2.85)]).color(VERMILION)
        + lathe(10, &[(0.2, -0.3), (0.19, 0.4), (0.15, 0.42)]).color(IRON);
    pillar.turned(0.0, 0.0, 2.5).at(1.15, 0.0, 0.0).paired()
        + block(3.0, 0.19, 0.12).color(VERMILION).at(0.0, 2.05, 0.0)
        + (block(0.34, 0.5, 0.16).color(IRON) + block(0.22, 0.36, 0.19).color(GOLD).at(0.0, 0.07, 0.0))
            .at(0.0, 2.22, 0.0)
        + lintel(3.3, 0.2, 0.26).color(VERMILION).at(0.0, 2.68, 0.0)
        + lintel(3.7, 0.14, 0.42).color(IRON).at(0.0, 2.87, 0.0)
        + snowy(cushion(3.6, 0.19, 0.42, 21).warped(upswept)).at(0.0, 3.0, 0.0)
}

/// `count` stone steps, each 0.2 m high and 0.36 m deep, that climb towards −Z from the origin.
pub fn steps(count: u8, width: f32) -> Mesh {
    let dice = &mut Dice::new(22);
    let stair = |index: u8| {
        let (height, joint) = (f32::from(index + 1) * 0.2, dice.within(0.2) * width);
        let mut slab = |from: f32, to: f32| {
            let color = weathered(hex(0xc2bfcb), dice);
            bevelled(to - from, height, 0.42, 0.035).graded(color * 0.6, color).at(
                (from + to) / 2.0,
                0.0,
                0.0,
            )
        };
        (slab(-width / 2.0, joint) + slab(joint, width / 2.0)).at(0.0, 0.0, -0.36 * (f32::from(index) + 0.5))
    };
    (0..count).map(stair).sum()
}

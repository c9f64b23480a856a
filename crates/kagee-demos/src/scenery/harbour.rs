//! The quay and its piers.

use super::palette::*;
use super::snow::{dusting, icicles, snowy};
use super::terrain::{QUAY, SEA_LEVEL, SHORE};
use crate::kit::{math::pace, *};

/// The wall along the village's shore, in the scene's coordinates.
pub fn quay() -> Mesh {
    let dice = &mut Dice::new(40);
    let mut quay = Mesh::default();
    for (index, (point, turn)) in pace(&SHORE[QUAY], 0.8).enumerate() {
        let mut bay = bevelled(0.81, dice.between(0.23, 0.255), 1.15, 0.04)
            .color(weathered(hex(0xaab0c8), dice))
            .at(0.0, -0.22, 0.48);
        for (course, wet) in [0.15, 0.5, 0.9].into_iter().enumerate() {
            let stone = bevelled(0.83, 0.31, 0.8, 0.05).color(weathered(STONE.lerp(STONE_WET, wet), dice));
            let y = -0.51 - course as f32 * 0.29;
            bay += stone.at([0.2, -0.2][course % 2], y, 0.58 + course as f32 * 0.04 + dice.within(0.025));
        }
        bay += icicles(0.7, dice).at(0.0, -0.18, 1.07);
        bay += dusting(dice.between(0.8, 1.5), dice.between(0.4, 1.1), dice.seed()).at(0.0, 0.0, 0.05);
        if index % 4 == 2 {
            let bollard = lathe(8, &[(0.13, 0.0), (0.1, 0.26), (0.16, 0.32), (0.14, 0.4)]).color(IRON);
            bay +=
                (bollard + snowy(ball(6, 0.15).scaled(1.0, 0.6, 1.0)).at(0.0, 0.41, 0.0)).at(0.0, 0.0, 0.7);
        }
        quay += bay.facing(turn - 90.0).at(point.x, 0.0, point.y);
    }
    // Buttresses close the wall's ends and the gaps at its bends.
    for corner in &SHORE[QUAY] {
        let courses = (0..4_u8).map(|course| {
            let color = weathered(STONE.lerp(STONE_WET, f32::from(course) / 3.5), dice);
            bevelled(0.95, 0.32, 1.25, 0.05).color(color).facing(20.0 + dice.within(3.0)).at(
                0.0,
                -0.24 - f32::from(course) * 0.3,
                0.0,
            )
        });
        quay += courses.sum::<Mesh>().at(corner.x + 0.2, 0.0, corner.y + 0.56);
    }
    quay
}

/// A wooden pier that runs along +Z from the origin for `spans` of 1.5 m, with its deck at y = 0.
pub fn pier(spans: u8) -> Mesh {
    let dice = &mut Dice::new(spans.into());
    let length = f32::from(spans) * 1.5;
    let mut pier = block(0.14, 0.2, length).color(TIMBER).at(0.62, -0.27, length / 2.0).paired();
    for index in 0..spans * 5 {
        let plank =
            block(dice.between(1.66, 1.8), 0.07, 0.27).color(weathered(WOOD.lerp(WOOD_PALE, 0.3), dice));
        pier += plank.facing(dice.within(1.5)).at(dice.within(0.03), -0.07, 0.15 + f32::from(index) * 0.3);
    }
    for (span, x) in (1..=spans).flat_map(|span| [(span, -0.86), (span, 0.86)]) {
        let (top, z) = (dice.between(0.35, 0.55), f32::from(span) * 1.5 - 0.15);
        let pile = lathe(7, &[(0.13, SEA_LEVEL - 0.3), (0.12, top)]).graded(IRON * 0.7, WOOD * 0.85)
            + lathe(7, &[(0.14, 0.1), (0.14, 0.2)]).color(PLASTER * 0.85)
            + snowy(ball(7, 0.145).scaled(1.0, 0.7, 1.0)).at(0.0, top + 0.02, 0.0);
        let snow = dusting(dice.between(0.35, 0.6), dice.between(0.5, 1.0), dice.seed());
        pier += pile.at(x, 0.0, z) + snow.at(x * 0.7, -0.01, z - 0.35);
    }
    pier
}

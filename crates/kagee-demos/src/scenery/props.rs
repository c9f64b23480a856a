//! The things that villagers leave about.

use super::lights::{festoon, lantern};
use super::palette::*;
use super::snow::{drift, layer, snowy};
use crate::kit::*;

/// A hooped barrel.
pub fn barrel() -> Mesh {
    let hoop = |y| lathe(10, &[(0.335, y), (0.335, y + 0.06)]).color(IRON);
    let staves = lathe(10, &[(0.26, 0.0), (0.33, 0.24), (0.33, 0.52), (0.27, 0.76), (0.0, 0.76)]);
    staves.flat().graded(WOOD * 0.75, WOOD * 1.1)
        + hoop(0.17)
        + hoop(0.53)
        + snowy(lathe(10, &[(0.22, 0.76), (0.23, 0.81), (0.14, 0.87), (0.0, 0.89)]))
}

/// A braced crate.
pub fn wooden_crate() -> Mesh {
    let side = block(0.09, 0.68, 0.09).at(0.31, 0.0, 0.0)
        + block(0.62, 0.09, 0.08).at(0.0, 0.59, 0.0)
        + block(0.62, 0.09, 0.08)
        + beam(vec3(-0.29, 0.06, 0.0), vec3(0.29, 0.62, 0.0), 0.07);
    let frame: Mesh =
        [0.0, 90.0, 180.0, 270.0].into_iter().map(|turn| side.clone().at(0.0, 0.0, 0.31).facing(turn)).sum();
    block(0.62, 0.66, 0.62).color(WOOD_PALE)
        + frame.color(WOOD)
        + layer(0.58, 0.11, 0.56, 7).at(0.0, 0.66, 0.0)
}

/// Split logs, stacked along x.
pub fn firewood() -> Mesh {
    let dice = &mut Dice::new(8);
    let mut stack = layer(1.1, 0.16, 0.6, 8).at(0.0, 0.68, 0.0);
    for row in 0..3_u8 {
        for index in 0..6 - row {
            let log = lathe(6, &[(0.135, -0.3), (0.135, 0.3)]).color(weathered(TIMBER, dice))
                + disc(6, 0.135).color(weathered(WOOD_PALE, dice)).at(0.0, 0.3, 0.0);
            let x = (f32::from(index) - f32::from(5 - row) / 2.0) * 0.26;
            stack += log.turned(90.0, 0.0, 0.0).at(x, 0.14 + f32::from(row) * 0.225, dice.within(0.04));
        }
    }
    stack
}

/// Three metres of rail fence along x.
pub fn fence() -> Mesh {
    let dice = &mut Dice::new(9);
    let mut fence = layer(3.0, 0.07, 0.12, 9).at(0.0, 0.72, 0.06);
    for x in [-1.4, -0.47, 0.47, 1.4] {
        let post = block(0.12, 1.25, 0.12).graded(TIMBER, WOOD) + snowy(ball(6, 0.1)).at(0.0, 1.28, 0.0);
        fence += post.turned(dice.within(4.0), 0.0, dice.within(4.0)).at(x, -0.3, 0.0);
    }
    let rail = |y: f32| beam(vec3(-1.55, y, 0.06), vec3(1.55, y + 0.02, 0.06), 0.085).color(WOOD);
    fence + rail(0.36) + rail(0.67)
}

/// A stone well under a little roof.
pub fn well() -> Mesh {
    let dice = &mut Dice::new(10);
    let mut well = disc(10, 0.6).color(SEA_DEEP).at(0.0, 0.4, 0.0);
    for index in 0..30_u8 {
        let course = f32::from(index / 10);
        let stone = bevelled(0.44, 0.24, 0.26, 0.04).color(weathered(STONE, dice));
        well += stone.at(0.0, course * 0.23, 0.62).facing(f32::from(index) * 36.0 + course * 18.0);
    }
    let slope =
        block(1.62, 0.07, 0.72).color(TEAL).at(0.0, 0.0, 0.33).turned(35.0, 0.0, 0.0).at(0.0, 2.25, 0.0);
    let cap = cushion(1.76, 0.21, 1.0, 10).warped(|p| p + Vec3::Y * (2.36 - 0.7 * (p.z * p.z + 0.01).sqrt()));
    well + block(0.12, 2.2, 0.12).color(TIMBER).at(0.66, 0.0, 0.0).paired()
        + tube(6, &[(vec3(-0.66, 1.4, 0.0), 0.08), (vec3(0.66, 1.4, 0.0), 0.08)]).color(WOOD)
        + block(0.025, 0.4, 0.025).color(WOOD_PALE).at(0.0, 1.0, 0.0)
        + lathe(8, &[(0.11, 0.8), (0.15, 1.04), (0.0, 1.0)]).color(WOOD)
        + slope.clone().facing(180.0)
        + slope
        + snowy(cap)
}

/// A market stall with a striped awning and trays of fruit.
pub fn stall() -> Mesh {
    let dice = &mut Dice::new(11);
    let posts = block(0.09, 1.95, 0.09).at(1.1, 0.0, 0.4) + block(0.09, 2.3, 0.09).at(1.1, 0.0, -0.7);
    let mut stall =
        posts.paired().color(TIMBER) + block(2.3, 0.62, 0.75).graded(TIMBER, WOOD).at(0.0, 0.0, 0.65);
    for stripe in 0..9_u8 {
        let cloth = lattice(2, 4, |column, row| {
            let (y, z) = [(1.76, 0.62), (1.94, 0.6), (2.02, 0.2), (2.14, -0.3), (2.34, -0.8)][row];
            let scallop = if (column, row) == (1, 0) { 0.09 } else { 0.0 };
            vec3((f32::from(stripe) + column as f32 / 2.0 - 4.5) * 0.28, y - scallop, z)
        });
        stall += cloth.two_sided().color([VERMILION, PLASTER][usize::from(stripe % 2)]);
    }
    for (x, fruit) in [(-0.74, VERMILION), (0.0, EMBER), (0.74, hex(0x8fb04c))] {
        stall += block(0.66, 0.1, 0.6).color(WOOD_PALE).at(x, 0.62, 0.72);
        for index in 0..9_u8 {
            let spot = vec2(f32::from(index % 3), f32::from(index / 3)) * 0.18 + dice.spot(0.02);
            stall += ball(6, 0.095).color(weathered(fruit, dice)).at(x - 0.18 + spot.x, 0.77, 0.54 + spot.y);
        }
    }
    stall
        + layer(2.3, 0.13, 0.55, 11).turned(21.0, 0.0, 0.0).at(0.0, 2.22, -0.55)
        + lantern().sized(0.7).at(1.3, 1.5, 0.55)
}

/// Two poles 7 m apart along x, with paper lanterns strung between them.
pub fn festoon_poles() -> Mesh {
    let pole = lathe(6, &[(0.08, -0.2), (0.055, 3.1), (0.0, 3.1)]).color(TIMBER) + drift(0.7, 0.2, 0.7, 1);
    pole.at(3.5, 0.0, 0.0).paired() + festoon(vec3(-3.5, 3.0, 0.0), vec3(3.5, 3.0, 0.0))
}

/// A rack of fish hung up to dry.
pub fn fish_rack() -> Mesh {
    let dice = &mut Dice::new(12);
    let legs = beam(vec3(1.0, 0.0, 0.4), vec3(1.0, 1.6, -0.08), 0.07)
        + beam(vec3(1.0, 0.0, -0.4), vec3(1.0, 1.6, 0.08), 0.07);
    let fish = |index: u8| {
        let body = lathe(6, &[(0.0, -0.62), (0.085, -0.46), (0.07, -0.28), (0.02, -0.12), (0.08, 0.0)]);
        let hung = body.scaled(1.0, dice.between(0.85, 1.15), 0.4).graded(hex(0xe08a58), SLATE);
        hung.facing(dice.within(30.0)).at(f32::from(index) * 0.25 - 0.75, 1.33, 0.0)
    };
    (legs.paired() + beam(vec3(-1.2, 1.37, 0.0), vec3(1.2, 1.37, 0.0), 0.07)).color(WOOD)
        + (0..7).map(fish).sum()
}

//! Pines, bare trees and shrubs.

use super::palette::*;
use super::snow::{drift, snowy};
use crate::kit::*;

/// A pine of `tiers` skirts of boughs, each with a lobed coat of snow that leaves its tips bare.
/// Small ones stand in the foreground, so their snow is modelled more finely.
pub fn pine(tiers: u8, seed: u32) -> Mesh {
    let dice = &mut Dice::new(seed);
    let mut pine = lathe(6, &[(0.26, -0.6), (0.14, 1.4)]).color(TIMBER);
    let mut foot = 0.75;
    for tier in (0..tiers).rev() {
        let radius = 0.5 + 0.27 * f32::from(tier);
        let (height, boughs) = (0.85 + radius * 0.42, 5 + usize::from(tier) * 2 / 3);
        let lengths: Vec<f32> = (0..boughs).map(|_| dice.between(0.86, 1.12)).collect();
        // A point on the skirt: four columns make a bough, and `out` is 1 at its tip.
        let skirt = |column: usize, out: f32| {
            let out = out * mix(1.0, lengths[column / 4 % boughs], out.min(1.0));
            let drop = out * (1.25 - 0.25 * out);
            heading(column as f32 * 90.0 / boughs as f32) * radius * out + Vec3::Y * height * (1.0 - drop)
        };
        let needles = lattice(boughs * 4, 2, |column, row| match row {
            0 => Vec3::Y * height * 0.2,
            1 => skirt(column, [0.8, 0.92, 1.12, 0.92][column % 4] + 0.04 * [1.0, -1.0][column % 2]),
            _ => skirt(column, 0.3),
        });
        let coat = lattice(boughs * 4, 3, |column, row| {
            let edge = [0.6, 0.83, 0.9, 0.83][column % 4];
            let (out, thick) = [(edge, -0.02), (edge * 0.98, 0.14), (edge * 0.68, 0.19), (0.0, 0.1)][row];
            skirt(column, out)
                + Vec3::Y * thick * [0.7, 1.0, 1.25, 1.0][if row == 3 { 1 } else { column % 4 }]
        });
        let needles = needles.paint(|vertex| {
            NEEDLES_DEEP.lerp(NEEDLES, step(0.5, 1.0, vertex.position.with_y(0.0).length() / radius))
        });
        pine += (needles + snowy(if tiers < 5 { coat.rounded() } else { coat }))
            .turned(dice.within(4.0), dice.within(180.0), 0.0)
            .at(0.0, foot, 0.0);
        foot += height * 0.56;
    }
    pine
}

/// A crooked tree about 4 m tall, and the tips of its twigs.
pub fn branches(seed: u32) -> (Mesh, Vec<Vec3>) {
    let (mut wood, mut tips) = (Mesh::default(), Vec::new());
    let dice = &mut Dice::new(seed);
    let mut growing = vec![(vec3(0.0, -0.3, 0.0), Vec3::Y, 0_usize)];
    while let Some((from, way, order)) = growing.pop() {
        let radii = [0.21, 0.13, 0.07, 0.035, 0.008];
        let (radius, thinner, length) = (radii[order], radii[order + 1], [1.7, 1.25, 0.9, 0.65][order]);
        let to = from + way * length * dice.between(0.85, 1.15);
        let knee = from.lerp(to, 0.5) + heading(dice.within(180.0)) * length * 0.09;
        let spine = [(from, radius), (knee, mix(radius, thinner, 0.6)), (to, thinner)];
        wood += tube(6 - order, &spine).paint(|v| (TIMBER * 1.1).lerp(SNOW, step(0.35, 0.65, v.normal.y)));
        if order == 3 {
            tips.push(to);
            continue;
        }
        let turn = dice.within(180.0);
        for fork in [0.0, 120.0, 240.0] {
            let spread = heading(turn + fork + dice.within(30.0)) * dice.between(0.55, 1.0);
            growing.push((to - way * 0.05, (way + spread + Vec3::Y * 0.15).normalize(), order + 1));
        }
    }
    (wood, tips)
}

/// A leafless rowan that still has its berries.
pub fn rowan() -> Mesh {
    let (wood, tips) = branches(5);
    let dice = &mut Dice::new(6);
    let berries = tips.iter().flat_map(|&tip| [tip; 3]).map(|tip| {
        let spot = dice.spot(0.16);
        ball(5, 0.06)
            .color(weathered(VERMILION, dice))
            .moved(tip + vec3(spot.x, dice.within(0.14) - 0.08, spot.y))
    });
    wood + berries.sum() + drift(1.6, 0.3, 1.6, 2)
}

/// A clump of evergreen shrubs under snow.
pub fn shrub() -> Mesh {
    let bush = |(x, z, size, seed): (f32, f32, f32, u32)| {
        let leaves = blob(9, 0.22, seed).scaled(1.0, 0.72, 1.0).flat().graded(NEEDLES_DEEP, NEEDLES);
        let cap = snowy(blob(12, 0.18, seed).scaled(0.92, 0.62, 0.92)).at(0.0, 0.5, -0.05);
        (leaves + cap).scaled(size, size * 0.85, size).at(x, size * 0.45, z)
    };
    [(0.0, 0.0, 0.5, 1), (0.6, 0.2, 0.36, 2), (-0.45, 0.32, 0.3, 3)].into_iter().map(bush).sum()
}

/// A tuft of dry grass.
pub fn grass(dice: &mut Dice) -> Mesh {
    let blade = |_| {
        let (way, height) = (heading(dice.within(180.0)), dice.between(0.3, 0.6));
        let spine =
            [(way * 0.06 - Vec3::Y * 0.1, 0.026), (way * dice.between(0.12, 0.35) + Vec3::Y * height, 0.0)];
        tube(3, &spine).graded(WOOD, hex(0xe8c584)).each(|vertex| vertex.sway = vertex.uv.y)
    };
    (0..7).map(blade).sum()
}

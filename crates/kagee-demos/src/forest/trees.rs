//! Trees and bushes. A crown is lit as a few balls, but drawn only with small clumps of leaves, each in
//! one tone, so that its shading breaks along the leaves' edges and never into noise or bands.

use super::canvas::{Canvas, lot, middle};
use super::palette::*;
use crate::kit::{Dice, Vec2, vec2};

/// `+` catches the light, `o` is the clump's own tone, and `-` is the shade that it throws.
const CLUMPS: [&str; 3] = [
    "..oooo.. .o+++oo. o++ooooo oooooooo oooooooo oo-ooo-- --.-oo.. ....--..",
    "..ooo... .o++ooo. o+++oooo oooooooo -ooooooo .ooo--oo .oo-..-- .--.....",
    "...ooo.. .oo++oo. o++ooooo oooooooo ooooooo- --oooo-. ..-oo-.. ...--...",
];

/// Draws balls of leaves, given as x, y and radius from the back to the front.
fn crown(canvas: &mut Canvas, ramp: &[Ink; 6], balls: &[(f32, f32, f32)], seed: u32) {
    let dice = &mut Dice::new(seed);
    let whole = vec2(canvas.width as f32, balls.iter().map(|ball| ball.1 + ball.2).fold(0.0, f32::max)) / 2.0;
    let clumps = [0, 1, 2, 3, 4, 5].map(|level| {
        let key =
            [(b'+', level + i32::from(level > 1)), (b'o', level), (b'-', level - 1 - i32::from(level == 4))];
        CLUMPS.map(|rows| Canvas::typed(rows, &key.map(|(letter, level)| (letter, tone(ramp, level)))))
    });
    let light = |way: Vec2| way.dot(vec2(-0.45, -0.9));
    for &(x, y, radius) in balls {
        let (centre, radii) = (vec2(x, y), vec2(radius, radius * 0.85));
        canvas.paint([0, 0, canvas.width, canvas.height], |x, y| {
            if ((middle(x, y - 1) - centre) / radii).length() < 0.88 { ramp[1] } else { CLEAR }
        });
        // Higher clumps hang over lower ones.
        for (row, column) in (-5..=5_i8).rev().flat_map(|row| (-4..=4_i8).map(move |column| (row, column))) {
            let away = vec2(f32::from(column) * 6.0 + f32::from(row & 1) * 3.0, f32::from(row) * 3.9)
                + dice.spot(1.0);
            if (away / radii).length() < 0.88 {
                let level = 3.05 + 1.45 * light(away / radii) + 1.15 * light((centre + away - whole) / whole);
                let corner = (centre + away - 3.5).as_ivec2();
                let clump = &clumps[(level as usize).clamp(1, 5)][dice.seed() as usize % 3];
                canvas.paste(clump, corner.x, corner.y);
            }
        }
    }
}

/// A trunk that fills the bottom `height` of the canvas, with roots, and dark under the crown.
fn trunk(canvas: &mut Canvas, height: i32, half: f32) {
    canvas.paint([canvas.width / 2 - 12, canvas.height - height, 24, height], |x, y| {
        let (up, across) = (height - 1 - y, x as f32 - 11.5);
        let flare = (8 - up).max(0) as f32;
        let share = across / (half * (1.0 + flare * flare / 60.0));
        let between_roots = (0.28..0.55).contains(&share.abs());
        if share.abs() > 1.0 || up < if between_roots { 3 } else { i32::from(share.abs() > 0.4) } {
            return CLEAR;
        }
        let groove = between_roots && (up < 7 || lot(x, y / 3, 1) < 55);
        let level = if share < -0.1 { 3 } else { 2 - i32::from(share > 0.6) };
        tone(&EARTH, level - i32::from(groove) - i32::from(up > 9 + lot(x / 2, 0, 2) / 34))
    });
}

/// A broad tree.
pub fn oak(ramp: &[Ink; 6], seed: u32) -> Canvas {
    let mut tree = Canvas::new(62, 72);
    trunk(&mut tree, 30, 5.0);
    let dice = &mut Dice::new(seed);
    let balls = [
        (31.0, 42.0, 15.0),
        (31.0, 15.0, 14.0),
        (44.0, 24.0, 12.0),
        (18.0, 24.0, 12.5),
        (47.0, 39.0, 11.0),
        (14.5, 39.0, 11.0),
        (36.0, 45.0, 10.0),
        (23.0, 45.0, 9.0),
        (30.0, 31.0, 12.5),
    ];
    crown(
        &mut tree,
        ramp,
        &balls.map(|(x, y, size)| (x + dice.within(1.5), y + dice.within(1.5), size)),
        seed,
    );
    tree.outlined(ramp[0])
}

/// A young tree.
pub fn sapling(ramp: &[Ink; 6], seed: u32) -> Canvas {
    let mut tree = Canvas::new(44, 54);
    trunk(&mut tree, 24, 3.0);
    let balls = [(22.0, 13.0, 11.0), (31.0, 26.0, 10.0), (13.0, 26.0, 10.0), (22.0, 30.0, 9.5)];
    crown(&mut tree, ramp, &balls, seed);
    tree.outlined(ramp[0])
}

/// A bush, dotted with `fruit` unless that is clear.
pub fn bush(fruit: Ink, seed: u32) -> Canvas {
    let mut bush = Canvas::new(28, 22);
    crown(&mut bush, &LEAF, &[(19.0, 14.0, 6.5), (9.0, 14.0, 6.5), (14.0, 11.0, 9.0)], seed);
    if fruit != CLEAR {
        let berry = Canvas::typed("wo o-", &[(b'w', WHITE), (b'o', fruit), (b'-', shaded(fruit))]);
        [(8, 11), (13, 5), (18, 9), (14, 14), (21, 14)].iter().for_each(|&(x, y)| bush.paste(&berry, x, y));
    }
    bush.outlined(LEAF[0])
}

/// A fir, as skirts of drooping boughs.
pub fn fir(tiers: i32, seed: u32) -> Canvas {
    let mut tree = Canvas::new(50, tiers * 10 + 16);
    trunk(&mut tree, 20, 3.0);
    for tier in (0..tiers).rev() {
        let (radius, drop) = (6.0 + 3.3 * tier as f32, 13.0 + 2.0 * tier as f32);
        let boughs = 1.5 + 0.6 * tier as f32;
        let top = tier * 8;
        tree.paint([0, top, 50, 32], |x, y| {
            let (across, down) = (x as f32 - 24.5, (y as f32 + 0.5) / drop);
            // Boughs fan out from the skirt's top, so each has its own range of this slope.
            let slope = across / (radius * down * (0.7 + 0.3 * down) + 0.6);
            let fan = slope * boughs + 20.5 + lot(tier, 0, seed) as f32 / 250.0;
            let side = fan.fract() - 0.5;
            let hem =
                1.1 - 0.5 * side.abs() - 0.12 * slope * slope + lot(fan as i32, tier, seed) as f32 / 900.0;
            if slope.abs() > 1.0 || down > hem + 0.1 {
                return CLEAR;
            }
            let needles = lot(x, (y + x) / 3, seed) as f32 / 160.0;
            let level =
                1.2 - 1.25 * slope + 2.6 * down / hem - 1.3 * side.max(0.0) + needles - 0.12 * tier as f32;
            tone(&FIR, if down > hem { 1 } else { (level as i32 + i32::from(tier == 0)).max(2) })
        });
    }
    tree.outlined(FIR[0])
}

//! Where everything in the forest is, in pixels of the map.

use super::canvas::lot;
use crate::kit::math::distance_to_line;
use crate::kit::{Vec2, noise, step, vec2};

/// The map's width and height.
pub const SIZE: [i32; 2] = [640, 384];
/// The height of the cliff's face.
pub const CLIFF: i32 = 30;
/// The middle of the bridge's bottom edge.
pub const BRIDGE: [i32; 2] = [204, 230];
/// The middle of the vegetable bed's bottom edge.
pub const GARDEN: [i32; 2] = [462, 262];

/// What stands on the map, in the order of the pictures in its tilesets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Thing {
    Cottage,
    Hut,
    Oak,
    OldOak,
    Maple,
    Cherry,
    Fir,
    YoungFir,
    Sapling,
    Bush,
    Berries,
    Boulder,
    Stump,
    Barrel,
    Sign,
    Fence,
    Lantern,
    Reeds,
    Fire,
}
use Thing::*;

/// Each kind of thing in the clearing, and the middles of their bottom edges.
const CLEARING: &[(Thing, &[[i32; 2]])] = &[
    (Cottage, &[[404, 172]]),
    (Hut, &[[556, 176]]),
    (Oak, &[[312, 190], [130, 302], [496, 128], [392, 318]]),
    (OldOak, &[[88, 204], [350, 96], [540, 300]]),
    (Maple, &[[366, 266], [130, 84]]),
    (Cherry, &[[258, 92], [486, 182]]),
    (Fir, &[[444, 98], [302, 84], [214, 350], [92, 150]]),
    (YoungFir, &[[470, 326], [266, 344], [398, 80], [226, 70]]),
    (Sapling, &[[132, 196], [500, 340]]),
    (Bush, &[[160, 250], [116, 146], [424, 286], [160, 86], [226, 262], [520, 250]]),
    (Berries, &[[462, 176], [126, 258], [262, 140], [330, 300]]),
    (Boulder, &[[240, 136], [138, 142], [172, 268], [512, 222], [218, 92]]),
    (Stump, &[[240, 280], [286, 262]]),
    (Barrel, &[[438, 180], [450, 183]]),
    (Sign, &[[250, 200]]),
    (Fence, &[[444, 222], [476, 222], [444, 274], [476, 274]]),
    (Lantern, &[[168, 204], [364, 186]]),
    (Reeds, &[[144, 162], [238, 164], [230, 174], [212, 252], [168, 180]]),
    (Fire, &[[262, 276]]),
];

const STREAM: &[Vec2] = &[
    vec2(170.0, -10.0),
    vec2(190.0, 40.0),
    vec2(190.0, 160.0),
    vec2(205.0, 196.0),
    vec2(204.0, 234.0),
    vec2(190.0, 280.0),
    vec2(164.0, 320.0),
    vec2(170.0, 400.0),
];

const PATHS: [(&[Vec2], f32); 5] = [
    (
        &[vec2(-9.0, 240.0), vec2(110.0, 228.0), vec2(170.0, 214.0), vec2(290.0, 214.0), vec2(380.0, 198.0)],
        11.0,
    ),
    (&[vec2(380.0, 198.0), vec2(470.0, 196.0), vec2(560.0, 202.0), vec2(650.0, 226.0)], 9.0),
    (&[vec2(386.0, 196.0), vec2(386.0, 176.0)], 11.0),
    (&[vec2(570.0, 200.0), vec2(570.0, 178.0)], 9.0),
    (&[vec2(304.0, 214.0), vec2(306.0, 246.0), vec2(300.0, 300.0), vec2(316.0, 400.0)], 7.0),
];

/// Pixels from the edge of the water; negative in it.
pub fn off_water(point: Vec2) -> f32 {
    let pond = ((point - vec2(190.0, 148.0)) * vec2(0.58, 1.0)).length() - 30.0;
    let stream = distance_to_line(STREAM, point) - 15.0;
    let blend = (1.0 - (pond - stream).abs() / 16.0).max(0.0);
    pond.min(stream) - 4.0 * blend * blend + 2.5 * noise(point.x / 15.0, point.y / 13.0, 1)
}

/// Pixels from the edge of bare earth; negative on it.
pub fn off_path(point: Vec2) -> f32 {
    let camp = ((point - vec2(266.0, 272.0)) * vec2(0.6, 1.0)).length() - 17.0;
    let nearest = PATHS.iter().map(|(line, half)| distance_to_line(line, point) - half).fold(camp, f32::min);
    nearest + 3.0 * noise(point.x / 13.0, point.y / 11.0, 2)
}

/// How far down the map the top of the cliff is.
pub fn brink(x: i32) -> i32 {
    let x = x as f32;
    (97.0 + 5.0 * noise(x / 26.0, 0.0, 3) + 14.0 * step(150.0, 40.0, x) - 82.0 * step(300.0, 400.0, x)) as i32
}

/// Everything that stands: what is in the clearing, and the thick wood round it.
pub fn things() -> Vec<(Thing, [i32; 2])> {
    let mut things: Vec<_> = CLEARING
        .iter()
        .flat_map(|&(thing, places)| places.iter().map(move |&place| (thing, place)))
        .collect();
    for (column, row) in (0..16).flat_map(|column| (0..14).map(move |row| (column, row))) {
        let [x, y] = [
            column * 42 + row % 2 * 21 - 16 + lot(column, row, 9) / 7,
            14 + row * 32 + lot(column, row, 10) / 9,
        ];
        let point = vec2(x as f32, y as f32);
        let open = (84..618).contains(&x) && (62..350).contains(&y) && (x < 510 || y > 110);
        let blocked = off_water(point) < 14.0
            || [0.0, 30.0].iter().any(|up| off_path(point - Vec2::Y * *up) < 8.0)
            || (-4..CLIFF + 12).contains(&(y - brink(x)));
        if !open && !blocked {
            let kinds = [Oak, Fir, OldOak, Fir, Oak, YoungFir, OldOak, Fir, Oak, Sapling];
            things.push((kinds[lot(column, row, 11) as usize / 10], [x, y]));
        }
    }
    things
}

//! The forest's floor, painted as one picture so that no edge follows the grid that it is later cut along.

use super::canvas::{Canvas, lot, middle};
use super::layout::{self, BRIDGE, CLIFF, GARDEN, SIZE, Thing};
use super::palette::*;
use super::props;
use crate::kit::{Vec2, mix, noise, sin, vec2};

/// The frames in the water's loop.
pub const FRAMES: i32 = 4;

/// A smooth function of place, worked out only at every fourth pixel.
struct Field(Vec<f32>);

impl Field {
    const COLUMNS: i32 = SIZE[0] / 4 + 1;

    fn new(value: impl Fn(Vec2) -> f32) -> Self {
        let place = |index: i32| middle(index % Self::COLUMNS * 4, index / Self::COLUMNS * 4);
        Self((0..Self::COLUMNS * (SIZE[1] / 4 + 1)).map(|index| value(place(index))).collect())
    }

    fn at(&self, x: i32, y: i32) -> f32 {
        let (x, y) = (x.clamp(0, SIZE[0] - 1), y.clamp(0, SIZE[1] - 1));
        let along = |row: i32| {
            let index = (row * Self::COLUMNS + x / 4) as usize;
            mix(self.0[index], self.0[index + 1], (x % 4) as f32 / 4.0)
        };
        mix(along(y / 4), along(y / 4 + 1), (y % 4) as f32 / 4.0)
    }
}

/// How far a column of pixels is shifted to turn a smooth edge into blades of grass.
fn blade(x: i32) -> i32 {
    [0, 2, 1, 0, 0, -1, -1, 1, 2, 0, 0, 1, 1, 0, -1, 0, 2, 0, 1][(x % 19) as usize]
}

/// The floor of the whole map.
pub struct Ground {
    /// All that is not water, which is left clear.
    pub land: Canvas,
    water: Field,
    /// Clear where the sun reaches.
    shade: Canvas,
    brinks: Vec<i32>,
}

impl Ground {
    /// Paints the floor under `things`.
    pub fn new(things: &[(Thing, [i32; 2])]) -> Self {
        let (water, path) = (Field::new(layout::off_water), Field::new(layout::off_path));
        let lush = Field::new(|p| noise(p.x / 46.0, p.y / 30.0, 4) + 0.4 * noise(p.x / 13.0, p.y / 9.0, 5));
        let brinks: Vec<_> = (0..SIZE[0]).map(layout::brink).collect();
        let mut land = Canvas::painted(SIZE[0], SIZE[1], |x, y| {
            let (below, ragged) = (y - brinks[x as usize], y + blade(x));
            if (0..CLIFF).contains(&below) {
                return if water.at(x, y - below) < 0.0 { CLEAR } else { cliff(x, y, below) };
            }
            let shore = water.at(x, y);
            if shore < 0.0 {
                // A bank shows only where it faces the camera.
                let bank =
                    (1..6).find(|&up| water.at(x, y - up) >= 0.0 && !(CLIFF..CLIFF + 6).contains(&below));
                return bank.map_or(CLEAR, |up| match up - blade(x).max(0) / 2 {
                    ..=1 => GRASS[1],
                    2 => EARTH[1],
                    _ => EARTH[if up == 5 { 1 } else { 2 + usize::from(lot(x / 2, 0, 12) > 70) }],
                });
            }
            if path.at(x, ragged) < 0.0 && shore > 2.0 {
                let rut = path.at(x, y) > -2.5 || lot((x + y * 5) / 3, y, 13) < 4;
                let worn = path.at(x, y) < -5.0 && noise(x as f32 / 7.0, y as f32 / 2.5, 6) > 0.55;
                return EARTH[if path.at(x, ragged - 1) >= 0.0 {
                    2
                } else if rut {
                    3
                } else {
                    4 + usize::from(worn)
                }];
            }
            match lush.at(x, ragged) {
                _ if shore < 1.2 || path.at(x, ragged + 1) < 0.0 => GRASS[2],
                _ if shore < 3.0 || (-3..0).contains(&(below + blade(x) / 2)) => GRASS[4],
                0.3.. => GRASS[4],
                _ => GRASS[3],
            }
        });
        strew(&mut land, &lush);
        land.stand(&props::garden(), GARDEN[0], GARDEN[1]);
        let shade = shade(things, &brinks);
        let mut land = Canvas::painted(SIZE[0], SIZE[1], |x, y| in_shade(&shade, x, y, land.get(x, y)));
        land.stand(&props::bridge(), BRIDGE[0], BRIDGE[1]);
        for (index, [x, y]) in
            [[158, 152], [166, 160], [219, 150], [210, 164], [228, 157]].into_iter().enumerate()
        {
            land.stand(&props::lily(index % 2 == 0), x, y);
        }
        Self { land, water, shade, brinks }
    }

    /// The colour of the water at a pixel, in one frame of its loop.
    pub fn water(&self, x: i32, y: i32, frame: i32) -> Ink {
        let (below, turn) = (y - self.brinks[x as usize], (frame * 360 / FRAMES) as f32);
        let foam = (middle(x, below) - vec2(190.0, CLIFF as f32 + 1.0)) / vec2(21.0, 7.0);
        let churn = foam.length()
            + 0.11 * sin(x as f32 * 47.0 + turn) * sin(x as f32 * 19.0 + y as f32 * 40.0 - turn);
        if churn < 1.0 {
            return if churn < 0.75 { WHITE } else { WATER[5] };
        }
        if (0..CLIFF).contains(&below) {
            let streak = (below + 160 - frame * 4 + lot(x / 2, 0, 14)) % 16;
            let level = 3 + i32::from(streak > 7) + i32::from(streak > 12) + i32::from(below < 3);
            return tone(&WATER, level - i32::from(lot(x / 3, 1, 15) < 30));
        }
        let depth = -self.water.at(x, y).max(self.water.at(x, y - 5));
        let lap = sin(turn + (x + y) as f32 * 9.0);
        let ring = below > 0 && churn < 2.6 && (churn * 1.4 + 4.0 - frame as f32 / 4.0).fract() < 0.16;
        // Each cell of a staggered grid has one glint, which grows and shrinks.
        let (row, shifted) = (y / 5, x + y / 5 * 7);
        let age = (lot(shifted / 14, row, 16) + frame) % FRAMES;
        let glint = y % 5 == 0
            && lot(shifted / 14, row, 17) < 55
            && (shifted % 14 - 5 - age).abs() < [1, 3, 2, 0][age as usize];
        let deep = depth + 1.5 * sin(y as f32 * 80.0 + turn);
        let level = match depth {
            _ if depth < 1.3 + 0.7 * lap => 5,
            _ if depth < 2.8 + lap || ring => 4,
            _ => 3 - i32::from(deep > 7.0) - i32::from(deep > 19.0) + 2 * i32::from(glint),
        };
        in_shade(&self.shade, x, y, tone(&WATER, level))
    }
}

/// A pixel of the rock face, `below` its brink: upright stones, each lit on its upper left, under a fringe of turf.
fn cliff(x: i32, y: i32, below: i32) -> Ink {
    match below - blade(x) - lot(x / 5, 0, 18) / 40 {
        ..1 => return GRASS[3],
        1 => return GRASS[2],
        2 => return GRASS[0],
        _ => {}
    }
    let stone = |x: i32, y: i32| {
        let cells = (-1..2).flat_map(|i| (-1..2).map(move |j| (x / 11 + i, y / 13 + j)));
        cells.min_by_key(|&(i, j)| {
            let (across, down) = (i * 11 + lot(i, j, 19) / 11 - x, j * 13 + lot(i, j, 20) / 8 - y);
            3 * across * across + 2 * down * down
        })
    };
    let own = stone(x, y);
    let level = match () {
        () if stone(x + 1, y) != own || stone(x, y + 1) != own => 0,
        () if stone(x + 3, y + 2) != own => 1,
        () if stone(x - 1, y - 2) != own => 3,
        () => 2,
    };
    tone(&STONE, 1 + level - i32::from(level > 0 && !(7..CLIFF - 5 + blade(x)).contains(&below)))
}

fn in_shade(shade: &Canvas, x: i32, y: i32, ink: Ink) -> Ink {
    match shade.get(x, y) {
        CLEAR => ink,
        // Pale grass would otherwise take the colour of plain grass in the sun, and break the shadow's shape.
        _ if ink == GRASS[4] => GRASS[2],
        _ => shaded(ink),
    }
}

/// Where the shadows of things and of the cliff lie.
fn shade(things: &[(Thing, [i32; 2])], brinks: &[i32]) -> Canvas {
    let mut shade = Canvas::new(SIZE[0], SIZE[1]);
    for (x, brink) in (0..).zip(brinks) {
        shade.fill([x, brink + CLIFF, 1, 5 + blade(x)], NIGHT);
    }
    shade.fill([BRIDGE[0] - 24, BRIDGE[1] - 8, 50, 9], NIGHT);
    for &(thing, [x, y]) in things {
        let (width, height) = match thing {
            Thing::Cottage | Thing::Hut => {
                let width = if thing == Thing::Hut { 76 } else { 104 };
                shade.paint([x - width / 2 + 5, y - 44, width + 6, 46], |i, j| {
                    if (i - width).max(0) > j.min(45 - j) { CLEAR } else { NIGHT }
                });
                continue;
            }
            Thing::Oak | Thing::OldOak | Thing::Maple | Thing::Cherry => (62, 28),
            Thing::Fir | Thing::YoungFir | Thing::Sapling => (42, 18),
            Thing::Bush | Thing::Berries | Thing::Boulder => (26, 10),
            Thing::Fence => (34, 4),
            Thing::Reeds | Thing::Fire => continue,
            _ => (16, 6),
        };
        let (half, corner) =
            (vec2(width as f32, height as f32) / 2.0, [x - width * 2 / 5, y - height * 3 / 5 - 1]);
        shade.paint([corner[0] - 4, corner[1] - 4, width + 8, height + 8], |i, j| {
            let dapple = noise((x + i) as f32 / 3.5, (y + j) as f32 / 2.0, 7) * height as f32 / 190.0;
            if ((middle(i - 4, j - 4) - half) / half).length() + dapple < 1.0 { NIGHT } else { CLEAR }
        });
    }
    shade
}

/// Scatters tufts and flowers on the grass, and pebbles on the paths.
fn strew(land: &mut Canvas, lush: &Field) {
    let tufts = [
        "+...+ -.+.- .-.-. .---.",
        "..+.. -.-.. .--.- ..--.",
        "..... +.+.. -.-.. .-...",
        "...+. +..-. -.-.. .....",
    ];
    for (column, row) in (0..SIZE[0] / 9).flat_map(|column| (0..SIZE[1] / 8).map(move |row| (column, row))) {
        let (x, y) = (column * 9 + lot(column, row, 21) / 16, row * 8 + lot(column, row, 22) / 20);
        let (under, chance) = (land.get(x, y), lot(column, row, 23));
        if [(-3, 1), (3, 1), (0, -5)].iter().any(|(i, j)| land.get(x + i, y + j) != under) {
            continue;
        }
        let meadow = noise(x as f32 / 30.0, y as f32 / 24.0, 8);
        let picture = match GRASS.iter().position(|&ink| ink == under) {
            None if under == EARTH[4] && chance < 25 => props::pebble(),
            Some(3..) if meadow.abs() > 0.6 && chance > 45 => props::flower(
                [WHITE, WHITE, FIRE[5], BLOSSOM[4]][usize::from(meadow > 0.0) * 2 + chance as usize % 2],
            ),
            Some(3) if chance == 99 => props::toadstools(),
            Some(level @ 3..) if (chance as f32) < 42.0 - 45.0 * lush.at(x, y) => Canvas::typed(
                tufts[chance as usize % 4],
                &[(b'+', GRASS[level + 1]), (b'-', GRASS[level - 1])],
            ),
            _ => continue,
        };
        land.stand(&picture, x, y);
    }
}

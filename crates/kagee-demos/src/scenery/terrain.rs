//! The village's own land and sea, in the scene's coordinates. Wherever people walk, the ground is at y = 0.

use super::palette::*;
use super::snow::rock;
use super::trees::grass;
use crate::kit::math::{distance_to_line, nearest, pace};
use crate::kit::*;

/// The height of the sea.
pub const SEA_LEVEL: f32 = -1.0;

/// The top of the bank as x and z, from west to east. The land is on the north side.
pub const SHORE: [Vec2; 14] = [
    vec2(-9.0, 24.0),
    vec2(-7.6, 12.0),
    vec2(-8.6, 8.5),
    vec2(-8.2, 5.6),
    vec2(-6.6, 3.8),
    vec2(1.0, 2.6),
    vec2(6.6, -1.2),
    vec2(8.4, -1.4),
    vec2(9.8, 0.6),
    vec2(12.4, 1.4),
    vec2(14.4, -0.2),
    vec2(14.6, -4.0),
    vec2(17.5, -8.0),
    vec2(34.0, -13.0),
];

/// The corners of [`SHORE`] between which the bank is walled.
pub const QUAY: std::ops::RangeInclusive<usize> = 4..=6;

/// Trodden ways, each with its half width.
const PATHS: [(&[Vec2], f32); 7] = [
    (&[vec2(-3.4, -0.9), vec2(0.4, -1.3)], 2.9),
    (&[vec2(-6.0, 2.7), vec2(0.8, 1.6), vec2(6.0, -2.1), vec2(8.6, -2.9), vec2(10.2, -1.4)], 0.85),
    (&[vec2(-0.8, -2.0), vec2(-0.6, -5.5)], 0.9),
    (&[vec2(-4.0, -1.5), vec2(-7.8, -3.4), vec2(-10.2, -6.2)], 0.85),
    (&[vec2(-4.0, 0.5), vec2(-7.5, 1.7), vec2(-10.4, 1.5)], 0.75),
    (&[vec2(1.0, -2.0), vec2(4.6, -3.6), vec2(6.4, -6.4)], 0.8),
    (&[vec2(-7.5, 1.7), vec2(-10.4, 4.6), vec2(-15.0, 5.6), vec2(-28.0, 4.0)], 0.6),
];

/// The middle, radius and height of the shrine's knoll.
const KNOLL: (Vec2, f32, f32) = (vec2(-14.6, -13.2), 6.2, 1.4);

/// Metres inland; negative at sea.
fn inland(point: Vec2) -> f32 {
    let mut closest = (f32::MAX, 0.0);
    for ends in SHORE.windows(2) {
        let away = point - nearest(ends[0], ends[1], point);
        let side = away.perp_dot((ends[1] - ends[0]).normalize());
        // Past a corner two stretches are equally near, and the one that faces the point knows its side.
        let rank = away.length() - side.abs() * 1e-3;
        if rank < closest.0 {
            closest = (rank, away.length().copysign(side));
        }
    }
    closest.1
}

/// Metres from the ragged edge of the nearest path; negative on one.
fn off_path(point: Vec2) -> f32 {
    let nearest =
        PATHS.iter().map(|(line, half)| distance_to_line(line, point) - half).fold(f32::MAX, f32::min);
    nearest + 0.22 * noise(point.x * 1.2, point.y * 1.2, 1)
}

fn height(point: Vec2) -> f32 {
    let (inland, off_path) = (inland(point), off_path(point));
    let dunes =
        0.17 * noise(point.x * 0.42, point.y * 0.55, 2) + 0.05 * noise(point.x * 1.1, point.y * 1.4, 3);
    let lying = step(0.0, 0.6, off_path) * 0.12 + step(0.2, 2.0, off_path) * dunes;
    let knoll = KNOLL.2 * step(KNOLL.1 + 1.0, KNOLL.1 - 0.6, point.distance(KNOLL.0));
    (lying + knoll) * step(-0.2, 0.7, inland) - 1.5 * step(0.0, -1.1, inland)
}

fn on_ground(piece: Mesh, point: Vec2) -> Mesh {
    piece.at(point.x, height(point), point.y)
}

/// A level grid over the whole map, finest in the middle of the picture.
fn map(columns: usize, rows: usize, height: impl Fn(Vec2) -> f32) -> Mesh {
    let spread = |share: f32| {
        let centred = 2.0 * share - 1.0;
        centred * (0.62 + 0.38 * centred * centred * centred * centred)
    };
    sheet(columns, rows, |u, v| {
        let point = vec2(spread(u) * 32.0, -3.0 - spread(v) * 26.0);
        vec3(point.x, height(point), point.y)
    })
}

/// The snow, with its paths, cobbles and footprints.
pub fn ground() -> Mesh {
    let snow =
        map(128, 104, height).trimmed(|p| p.y > SEA_LEVEL - 0.1).surface(Surface::Snow).paint(|vertex| {
            let (p, point) = (vertex.position, vec2(vertex.position.x, vertex.position.z));
            let lying = SNOW.lerp(SNOW_HOLLOW, 0.45 * step(-0.2, 0.9, noise(p.x * 0.3, p.z * 0.5, 4)));
            let worn = step(0.25, -0.35, off_path(point)) * (0.8 + 0.2 * noise(p.x * 1.3, p.z * 1.3, 5));
            lying.lerp(TRODDEN, worn).lerp(STONE_WET, step(-0.45, -0.8, p.y))
        });
    snow + cobbles() + footprints()
}

/// Paving that shows in patches where the square's snow has worn through.
fn cobbles() -> Mesh {
    let dice = &mut Dice::new(30);
    let mut paving = Mesh::default();
    for (column, row) in (-18..16_i8).flat_map(|column| (-14..9_i8).map(move |row| (column, row))) {
        let point = vec2(f32::from(column) * 0.46 + f32::from(row & 1) * 0.23, f32::from(row) * 0.37)
            + dice.spot(0.04);
        let bare =
            step(-0.2, -0.9, off_path(point)) * step(-0.45, 0.45, noise(point.x * 0.6, point.y * 0.7, 6));
        if bare > dice.between(0.15, 0.6) {
            let stone = disc(8, 1.0)
                .facing(22.5)
                .warped(|p| p.map(|along| along * (1.4 - 0.43 * along.abs())))
                .scaled(dice.between(0.17, 0.22), 1.0, dice.between(0.14, 0.17))
                .facing(dice.within(9.0));
            paving +=
                stone.color(TRODDEN.lerp(weathered(hex(0xb0b2cc), dice), bare)).at(point.x, 0.012, point.y);
        }
    }
    paving
}

/// Tracks along the paths.
fn footprints() -> Mesh {
    let dice = &mut Dice::new(31);
    let paces = PATHS[1..].iter().flat_map(|(line, _)| pace(line, 0.36)).enumerate();
    let print = |(index, (point, turn)): (usize, (Vec2, f32))| {
        let aside = [0.1, -0.1][index % 2] + 0.25 * noise(point.x * 0.5, point.y * 0.5, 7);
        let sole = disc(6, 0.1).scaled(0.6, 1.0, 1.1).facing(dice.within(12.0)).at(aside, 0.016, 0.0);
        on_ground(sole.color(hex(0xb0bce0)).facing(turn), point)
    };
    paces.map(print).sum()
}

/// The boulders of the shore and the knoll.
pub fn rocks() -> Mesh {
    let dice = &mut Dice::new(32);
    let boulder = |point: Vec2, y: f32, size: f32, dice: &mut Dice| {
        let stone = rock(dice.seed()).scaled(size, size * dice.between(0.85, 1.2), size);

        stone.facing(dice.within(180.0)).at(point.x, y, point.y)
    };
    let mut rocks = Mesh::default();
    for (point, turn) in pace(&SHORE[1..=*QUAY.start()], 1.2).chain(pace(&SHORE[*QUAY.end()..], 1.2)) {
        if point.x > 23.0 {
            break;
        }
        let seaward = vec2(-cos(turn), sin(turn));
        rocks += boulder(point + seaward * 0.65 + dice.spot(0.2), -0.8, dice.between(0.6, 1.05), dice);
        if dice.between(0.0, 1.0) < 0.55 {
            rocks +=
                boulder(point + seaward * 1.7 + dice.spot(0.4), SEA_LEVEL, dice.between(0.25, 0.5), dice);
        }
    }
    // The gap in the knoll's ring is for its steps.
    for turn in [-38.0, -26.0, -15.0, -4.0, 7.0, 18.0, 47.0, 58.0, 70.0, 82.0, 95.0] {
        let point = KNOLL.0 + vec2(sin(turn), cos(turn)) * (KNOLL.1 + 0.35);
        rocks += boulder(point, 0.4, dice.between(0.8, 1.1), dice);
    }
    rocks
}

/// The dry grass that pokes through the snow.
pub fn grasses() -> Mesh {
    let (dice, mut tufts) = (&mut Dice::new(33), Mesh::default());
    for _ in 0..300 {
        let point = dice.spot(1.0) * vec2(19.0, 13.0) - Vec2::Y * 2.0;
        if inland(point) > 0.2 && (0.5..3.5).contains(&off_path(point)) {
            tufts += on_ground(grass(dice), point);
        }
    }
    tufts
}

/// The sea: one flat sheet at y = 0, paler towards the shore.
pub fn sea() -> Mesh {
    map(56, 46, |_| 0.0).trimmed(|p| inland(vec2(p.x, p.z)) < 0.0).paint(|vertex| {
        let point = vec2(vertex.position.x, vertex.position.z);
        let out = -inland(point) + 1.1 * noise(point.x * 0.3, point.y * 0.5, 8);
        SEA_SHALLOW.lerp(SEA_DEEP, step(-1.0, 8.0, out))
    })
}

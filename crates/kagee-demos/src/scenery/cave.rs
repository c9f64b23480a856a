//! The ice cave, in its scene's coordinates: three floors, the columns that wall them, and crystals.

use super::lights::pool;
use super::palette::*;
use super::snow::{drift, snowy};
use crate::kit::math::{distance_to_line, pace};
use crate::kit::*;

const ABYSS: Rgb = hex(0x0c1238);
const DEEP: Rgb = hex(0x1d3f8c);
const GLACIER: Rgb = hex(0x3f93d6);
const FROST: Rgb = hex(0xb4ecf8);

/// The height of the high floor.
const TERRACE: f32 = 1.6;
/// The ramp climbs from the first corner to the second, which give x and z.
const RAMP: [Vec2; 2] = [vec2(-2.0, 0.0), vec2(3.0, -3.0)];
/// The edge of the high floor, from the top of the ramp round to the right wall.
const LEDGE: [Vec2; 5] = [vec2(3.0, 0.2), vec2(3.3, 1.6), vec2(5.0, 2.6), vec2(8.0, 2.4), vec2(11.5, 3.6)];
/// The foot of the wall, from the left round the back to the right. The cave is on the south side.
const WALL: [Vec2; 9] = [
    vec2(-13.0, 1.0),
    vec2(-10.5, -3.4),
    vec2(-6.5, -5.2),
    vec2(-2.6, -4.4),
    vec2(2.0, -4.0),
    vec2(3.6, -6.4),
    vec2(8.0, -6.6),
    vec2(11.0, -3.0),
    vec2(12.0, 8.0),
];
/// The low rim that closes the cave towards the camera.
const RIM: [Vec2; 6] =
    [vec2(12.0, 8.0), vec2(5.0, 8.8), vec2(-1.0, 8.4), vec2(-6.0, 6.8), vec2(-10.5, 4.0), vec2(-13.0, 1.0)];

/// Colours a floor: clouded blue, and darker towards the walls.
fn glazed(floor: Mesh) -> Mesh {
    floor.paint(|vertex| {
        let point = vec2(vertex.position.x, vertex.position.z);
        let open = distance_to_line(&WALL, point).min(distance_to_line(&RIM, point));
        let cloud =
            0.6 * noise(point.x * 0.35, point.y * 0.5, 1) + 0.4 * noise(point.x * 0.9, point.y * 1.2, 2);
        let ice = DEEP.lerp(
            GLACIER,
            0.3 + 0.25 * cloud + 0.16 * vertex.position.y + 0.3 * step(0.99, 0.96, vertex.normal.y),
        );
        ABYSS.lerp(ice, 0.35 + 0.65 * step(-0.5, 4.0, open))
    })
}

/// The low floor, at y = 0.
pub fn low_floor() -> Mesh {
    glazed(sheet(44, 26, |u, v| vec3(mix(-14.0, 13.0, u), 0.0, mix(10.0, -6.0, v))))
}

/// The ramp's slope.
pub fn ramp() -> Mesh {
    glazed(sheet(8, 5, |u, v| vec3(mix(RAMP[0].x, RAMP[1].x, u), TERRACE * u, mix(RAMP[0].y, RAMP[1].y, v))))
}

/// The high floor.
pub fn high_floor() -> Mesh {
    glazed(lattice(12, 16, |column, row| {
        let front = LEDGE[1..][(column / 4).min(2)]
            .lerp(LEDGE[2..][(column / 4).min(2)], [column % 4, 4][column / 12] as f32 / 4.0);
        let x = if column == 0 { RAMP[1].x } else { front.x };
        vec3(x, TERRACE, mix(front.y, -7.5, row as f32 / 16.0))
    }))
}

/// A six-sided column of ice that stands on the origin, with each facet in a tone of its own.
fn column(radius: f32, height: f32, dice: &mut Dice) -> Mesh {
    let rows = [
        (1.08, 0.0),
        (1.0, 0.3),
        (0.97, 0.65),
        (0.92, 1.0 - 0.25 * radius / height.max(0.5)),
        (0.74, 1.0),
        (0.0, 1.0),
    ];
    let seed = dice.seed();
    let shaft = lathe(6, &rows.map(|(out, up)| (out * radius, up * height))).warped(|p| {
        let girth = 1.0 + 0.13 * noise(p.x * 2.0 + p.y * 0.6, p.z * 2.0, seed);
        vec3(p.x * girth, p.y * (1.0 + p.x * if height < 2.0 { 0.1 } else { 0.7 } / height), p.z * girth)
    });
    let tone = dice.within(0.14);
    shaft.flat().facing(dice.within(30.0)).paint(|vertex| {
        let lit = vertex.position.y / height
            + tone
            + 0.16 * noise(vertex.normal.x * 3.0, vertex.normal.z * 3.0, seed);
        DEEP.lerp(GLACIER, step(-0.2, 0.7, lit)).lerp(FROST, 0.75 * step(0.5, 1.25, lit))
    })
}

/// A column under a cap of snow.
fn capped(radius: f32, height: f32, dice: &mut Dice) -> Mesh {
    let cap = blob(9, 0.2, dice.seed()).scaled(radius * 0.86, 0.1 + radius * 0.1, radius * 0.86);
    column(radius, height, dice) + snowy(cap).at(0.0, height + 0.02, 0.0)
}

fn floor_height(point: Vec2) -> f32 {
    if point.y > 3.4 { 0.0 } else { TERRACE * step(1.5, 3.0, point.x) }
}

/// The walls, and the sides of the ramp and the high floor.
pub fn walls() -> Mesh {
    let dice = &mut Dice::new(60);
    let mut walls = Mesh::default();
    // Each rank stands behind the last, taller and deeper in the dark.
    for (back, gap, radius, height) in [(0.0, 1.0, 0.55, 1.1), (0.9, 1.2, 0.85, 3.2), (2.1, 1.5, 1.2, 7.5)] {
        for (point, turn) in pace(&WALL, gap) {
            let place = point + vec2(cos(turn), -sin(turn)) * back + dice.spot(0.25);
            let (radius, height) = (radius * dice.between(0.8, 1.2), height * dice.between(0.55, 1.35));
            let shape = if height < 2.0 { capped } else { column };
            let gloom =
                |vertex: &Vertex| 0.2 * back * step(0.0, 1.0, back) + 0.6 * step(2.5, 6.5, vertex.position.y);
            let dimmed = shape(radius, height, dice).paint(|v| {
                (v.color * Rgb::ONE.lerp(GLACIER, (gloom(v) * 1.4).min(1.0)))
                    .lerp(ABYSS, gloom(v).min(0.95) * 0.8)
            });
            walls += dimmed.at(place.x, floor_height(point) - 0.05, place.y);
        }
    }
    for (point, _) in pace(&LEDGE, 0.62) {
        let place = point + dice.spot(0.08);
        walls += capped(dice.between(0.4, 0.5), TERRACE + dice.between(0.03, 0.22), dice)
            .at(place.x, 0.0, place.y);
        if dice.between(0.0, 1.0) < 0.5 {
            walls += capped(0.34, dice.between(0.3, 1.0), dice).at(place.x - 0.3, 0.0, place.y + 0.55);
        }
    }
    walls += capped(0.6, TERRACE + 0.5, dice).at(2.5, 0.0, -3.9);
    for z in [RAMP[0].y + 0.15, RAMP[1].y - 0.2] {
        for (point, _) in pace(&[vec2(RAMP[0].x, z), vec2(RAMP[1].x + 0.2, z)], 0.52) {
            let height = TERRACE * (point.x - RAMP[0].x) / (RAMP[1].x - RAMP[0].x) + dice.between(0.12, 0.24);
            walls += capped(dice.between(0.32, 0.38), height, dice).at(point.x, 0.0, z);
        }
    }
    for (point, _) in pace(&WALL, 2.3).filter(|(point, _)| !(RAMP[0].x..RAMP[1].x + 1.0).contains(&point.x)) {
        let bank = drift(dice.between(2.4, 3.6), 0.5, dice.between(1.6, 2.2), dice.seed())
            .rounded()
            .graded(GLACIER, SNOW);
        walls += bank.at(point.x, floor_height(point), point.y + 0.2);
    }
    walls
}

/// Dark ice that frames the picture from in front.
pub fn rim() -> Mesh {
    let dice = &mut Dice::new(61);
    let mut rim = Mesh::default();
    for (back, gap, size) in [(0.0, 0.9, 0.6), (1.1, 1.3, 1.0), (2.6, 1.8, 1.4)] {
        for (point, turn) in pace(&RIM, gap) {
            let place = point + vec2(cos(turn), -sin(turn)) * back + dice.spot(0.3);
            let ice = column(size * dice.between(0.8, 1.15), size * dice.between(0.5, 1.7), dice);
            rim +=
                ice.paint(|v| (v.color * GLACIER).lerp(ABYSS, 0.15 + 0.4 * size)).at(place.x, 0.0, place.y);
        }
    }
    rim
}

/// A clump of stalagmites.
pub fn stalagmites() -> Mesh {
    let dice = &mut Dice::new(62);
    let spike = |(x, z, height): (f32, f32, f32)| {
        let profile = [(0.24, 0.0), (0.15, 0.14), (0.1, 0.5), (0.0, 1.0)];
        let cone = lathe(5, &profile.map(|(out, up)| (out * (0.5 + height * 0.5), up * height))).flat();
        cone.graded(GLACIER, FROST * 1.1).facing(dice.within(180.0)).at(x, 0.0, z)
    };
    [(0.0, 0.0, 2.2), (0.45, 0.15, 1.3), (-0.38, 0.22, 0.95), (0.15, 0.5, 0.55)].into_iter().map(spike).sum()
}

/// Rays that slant down to the origin from a hole in the roof, and the pool of light that they make.
pub fn light_shaft() -> Mesh {
    let ray = |(x, width, strength): (f32, f32, f32)| {
        let band =
            sheet(4, 4, |u, v| vec3((x + (u - 0.5) * width) * (1.0 - 0.4 * v) - 4.5 * v, 9.0 * v, 0.0));
        band.paint(|vertex| hex(0x6cb0ff) * strength * sin(vertex.uv.x * 180.0) * step(0.0, 0.5, vertex.uv.y))
    };
    let rays: Mesh =
        [(0.0, 4.2, 0.4), (-0.9, 0.7, 0.35), (0.2, 1.1, 0.4), (1.2, 0.45, 0.35)].into_iter().map(ray).sum();
    rays.surface(Surface::Halo) + pool(3.4, hex(0x58a8d0)).at(0.0, 0.02, 0.0)
}

/// A cluster of glowing crystals about 2 m tall, in tones from `deep` through `bright` to white.
pub fn crystals(deep: Rgb, bright: Rgb, seed: u32) -> Mesh {
    let dice = &mut Dice::new(seed);
    let mut cluster = Mesh::default();
    for index in 0..9_u8 {
        let (length, lean, out) = match index {
            0 => (2.1, 5.0, 0.0),
            1..4 => (dice.between(1.1, 1.55), dice.between(18.0, 28.0), 0.2),
            _ => (dice.between(0.5, 0.9), dice.between(35.0, 55.0), 0.36),
        };
        let radius = 0.07 + length * 0.1;
        let shard = lathe(6, &[(radius * 0.7, -0.1), (radius, length - radius * 1.7), (0.0, length)]).flat();
        let turn = f32::from(index) * if index < 4 { 120.0 } else { 72.0 } + dice.within(20.0);
        cluster +=
            shard.facing(dice.within(30.0)).turned(lean, 0.0, 0.0).at(0.0, 0.0, out).facing(turn).paint(
                |v| {
                    let glow =
                        0.3 + 0.5 * v.position.length() / length + 0.33 * v.normal.dot(vec3(-0.9, 0.5, 0.2));
                    deep.lerp(bright, step(0.0, 0.75, glow)).lerp(Rgb::ONE, 0.85 * step(0.7, 1.25, glow))
                },
            );
    }
    cluster.surface(Surface::Glow)
        + pool(2.6, bright * 0.5).at(0.0, 0.03, 0.0)
        + pool(1.7, bright * 0.5).turned(55.0, 0.0, 0.0).at(0.0, 1.2, 0.3)
}

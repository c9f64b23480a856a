//! Timber-and-plaster houses. Each is one or more gabled wings, whose walls are spelt out bay by bay.

use super::lights::{lantern, lit};
use super::palette::*;
use super::props::firewood;
use super::snow::{drift, icicles, layer, snowy};
use crate::kit::{math::angle, *};

const PLINTH: f32 = 0.4;
const STOREY: f32 = 1.75;
/// How far an upper storey juts out over the one below, on each side.
const JETTY: f32 = 0.16;

/// A block of a house, with its gables towards ±Z.
struct Wing {
    width: f32,
    depth: f32,
    /// From the top of the walls to the ridge.
    rise: f32,
    /// From the ground up, the bays of the front and of both sides: `W` is a window, `D` a door,
    /// `/`, `\` and `X` are braces, and a space is bare plaster.
    storeys: &'static [[&'static str; 2]],
    plaster: Rgb,
    /// The colour of shingles, doors and shutters.
    trim: Rgb,
}

/// A steep little house with its gable to the front.
pub fn cottage() -> Mesh {
    let wing =
        Wing { width: 3.5, depth: 3.6, rise: 1.9, storeys: &[["WDW", "/W\\"]], plaster: PLASTER, trim: TEAL };
    wing.build(1) + chimney(4.5, 1).at(0.85, 0.0, -0.6) + firewood().sized(0.85).at(-2.45, 0.0, 1.3)
}

/// A low house with its eaves to the front and a gabled porch.
pub fn longhouse() -> Mesh {
    let (plaster, trim) = (hex(0xffdcb0), hex(0xb04a38));
    let hall = Wing { width: 3.3, depth: 5.2, rise: 1.6, storeys: &[["/W\\", "WW  W"]], plaster, trim };
    let porch = Wing { width: 1.9, depth: 2.4, rise: 1.05, storeys: &[["D", "  "]], plaster, trim };
    hall.build(2).facing(90.0) + porch.build(3).at(0.55, 0.0, 1.2) + chimney(4.4, 2).at(-1.5, 0.0, -0.3)
}

/// A narrow house of two storeys.
pub fn townhouse() -> Mesh {
    let storeys = &[["WD", "/W\\"], ["/W\\", "WXW"]];
    let wing = Wing { width: 2.8, depth: 3.2, rise: 1.7, storeys, plaster: hex(0xfff4e4), trim: SLATE };
    wing.build(4) + chimney(6.0, 3).at(-0.7, 0.0, -0.5)
}

/// The inn: a tall cross wing on a long hall, with a sign over the street.
pub fn inn() -> Mesh {
    let (plaster, trim) = (PLASTER, hex(0xa83c34));
    let hall = Wing { width: 3.6, depth: 6.6, rise: 1.8, storeys: &[["/W\\", "WW  WW"]], plaster, trim };
    let storeys = &[["WDW", "W  "], ["WXW", "/W\\"]];
    let tower = Wing { width: 3.2, depth: 3.8, rise: 1.75, storeys, plaster, trim };
    let board = lathe(10, &[(0.0, -0.04), (0.32, -0.04), (0.32, 0.04), (0.0, 0.04)]).flat().color(TEAL)
        + disc(5, 0.19).color(GOLD).at(0.0, 0.05, 0.0);
    let sign = beam(vec3(0.0, 0.42, 0.0), vec3(1.0, 0.42, 0.0), 0.08).color(IRON)
        + board.turned(90.0, 0.0, 0.0).at(0.6, 0.06, 0.0);
    hall.build(5).facing(90.0)
        + tower.build(6).at(0.0, 0.0, 0.9)
        + sign.at(1.7, 2.5, 2.95)
        + chimney(4.9, 4).at(2.6, 0.0, -0.3)
}

impl Wing {
    fn build(&self, seed: u32) -> Mesh {
        let dice = &mut Dice::new(seed);
        let (mut width, mut depth, mut floor) = (self.width, self.depth, PLINTH);
        let mut wing = block(width, PLINTH + 0.4, depth).color(STONE_WET).at(0.0, -0.4, 0.0);
        for (level, [front, side]) in self.storeys.iter().enumerate() {
            let jetty = if level == 0 { 0.0 } else { 2.0 * JETTY };
            (width, depth) = (width + jetty, depth + jetty);
            let walls = block(width, STOREY, depth).color(self.plaster);
            wing += walls.at(0.0, floor, 0.0);
            for (turn, bays) in [(0.0, *front), (90.0, *side), (180.0, "/ \\"), (270.0, *side)] {
                let (length, across) = if turn % 180.0 == 0.0 { (width, depth) } else { (depth, width) };
                let mut wall = self.wall(length, bays, dice).at(0.0, floor, 0.0);
                if level == 0 && turn != 180.0 {
                    wall += footing(length, bays, dice);
                }
                wing += wall.at(0.0, 0.0, across / 2.0).facing(turn);
            }
            floor += STOREY;
        }
        let gable = self.gable(width).at(0.0, 0.0, depth / 2.0);
        wing + (gable.clone().facing(180.0) + gable + self.roof(width, depth + 0.7, dice)).at(0.0, floor, 0.0)
    }

    /// The timbers and openings of one storey of a wall, in the plane z = 0.
    fn wall(&self, length: f32, bays: &str, dice: &mut Dice) -> Mesh {
        let bay = length / bays.len() as f32;
        let rail = |y| block(length + 0.16, 0.15, 0.15).color(TIMBER).at(0.0, y, 0.0);
        let mut wall = rail(-0.03) + rail(STOREY - 0.13);
        for (index, kind) in bays.chars().enumerate() {
            let brace = |lean: f32| {
                beam(vec3(-lean * bay / 2.0, 0.1, 0.0), vec3(lean * bay / 2.0, STOREY - 0.1, 0.0), 0.1)
                    .color(TIMBER)
            };
            let filling = match kind {
                'W' => self.window(dice.seed()).at(0.0, 0.55, 0.0),
                'D' => self.door(),
                '/' => brace(1.0),
                '\\' => brace(-1.0),
                'X' => brace(1.0) + brace(-1.0),
                _ => Mesh::default(),
            };
            let post = block(0.14, STOREY, 0.14).color(weathered(TIMBER, dice)).at(-bay / 2.0, 0.0, 0.0);
            wall += (filling + post).at((index as f32 + 0.5) * bay - length / 2.0, 0.0, 0.0);
        }
        wall
    }

    fn window(&self, seed: u32) -> Mesh {
        let bars = block(0.04, 0.7, 0.14) + block(0.56, 0.04, 0.14).at(0.0, 0.38, 0.0);
        (block(0.66, 0.82, 0.08).at(0.0, -0.06, 0.0) + bars + block(0.8, 0.06, 0.34).at(0.0, -0.1, 0.0))
            .color(TIMBER)
            + lit(block(0.55, 0.7, 0.11))
            + block(0.15, 0.76, 0.1).color(self.trim).at(0.41, -0.03, 0.0).paired()
            + layer(0.74, 0.07, 0.16, seed).at(0.0, -0.05, 0.12)
    }

    fn door(&self) -> Mesh {
        let plank = |x: f32| block(0.22, 1.5, 0.22).graded(self.trim * 0.7, self.trim).at(x, -0.1, 0.0);
        block(0.88, 1.62, 0.18).color(TIMBER).at(0.0, -0.1, 0.0)
            + plank(0.24).paired()
            + plank(0.0)
            + lit(block(0.3, 0.3, 0.25)).at(0.0, 0.92, 0.0)
            + ball(5, 0.045).color(GOLD).at(0.24, 0.6, 0.13)
            + (bevelled(1.1, 0.3, 0.5, 0.05).at(0.0, 0.0, 0.25)
                + bevelled(1.3, 0.15, 0.9, 0.05).at(0.0, 0.0, 0.42))
            .color(STONE)
            .at(0.0, -PLINTH, 0.0)
            + lantern().sized(0.65).at(0.6, 1.45, 0.3)
    }

    /// The triangle of wall under the roof, with a round window.
    fn gable(&self, width: f32) -> Mesh {
        let (half, rise) = (width / 2.0, self.rise);
        let pane = |radius, out| disc(10, radius).turned(90.0, 0.0, 0.0).at(0.0, rise * 0.3, out);
        let timbers = beam(vec3(-half * 0.42, rise * 0.58, 0.0), vec3(half * 0.42, rise * 0.58, 0.0), 0.12)
            + block(0.04, rise, 0.2)
            + block(0.11, rise * 0.58, 0.11).at(half * 0.36, 0.0, 0.0).paired()
            + pane(rise * 0.2, 0.06);
        sheet(1, 1, |u, v| vec3((u - 0.5) * width * (1.0 - v), v * rise, 0.0)).color(self.plaster)
            + timbers.color(TIMBER)
            + lit(pane(rise * 0.15, 0.08))
    }

    /// Two slopes of shingles under one blanket of snow, which leaves the lowest rows bare.
    fn roof(&self, width: f32, depth: f32, dice: &mut Dice) -> Mesh {
        let (slope, reach) = (self.rise / (width / 2.0), width / 2.0 + 0.42);
        let pitch = angle(slope, 1.0);
        let length = reach / cos(pitch);
        let mut roof = Mesh::default();
        for turn in [0.0, 180.0] {
            let mut side = block(length, 0.1, depth - 0.1).color(self.trim * 0.6).at(length / 2.0, 0.0, 0.0);
            for end in [-0.5, 0.5] {
                side += block(length, 0.22, 0.1).color(TIMBER * 1.15).at(length / 2.0, -0.1, end * depth);
            }
            for row in [0.0, 1.0, 2.0] {
                let count = (depth / 0.34) as u32 - row as u32 % 2;
                for index in 0..count {
                    let shingle =
                        block(0.36, 0.04, 0.31).color(weathered(self.trim, dice)).turned(0.0, 0.0, 9.0);
                    let z = (index as f32 - (count - 1) as f32 / 2.0) * 0.34;
                    side += shingle.at(length - 0.1 - row * 0.26 + dice.within(0.03), 0.12, z);
                }
            }
            let drips = icicles(depth, dice).facing(90.0).at(reach, self.rise - reach * slope + 0.04, 0.0);
            roof += (side.turned(0.0, 0.0, -pitch).at(0.0, self.rise, 0.0) + drips).facing(turn);
        }
        let seed = dice.seed();
        // The blanket slumps into folds as it creeps down the slope, and their hollows hold the sky's blue.
        let fold = |p: Vec3| noise(p.x * 1.9, p.z * 0.7, seed ^ 2);
        let blanket = cushion(2.0 * reach - 0.5, 0.4, depth + 0.12, seed).warped(|p| {
            let x = p.x * (1.0 + 0.1 * noise(p.z * 0.9, p.x.signum(), seed));
            let ridge = (x * x + 0.09).sqrt();

            vec3(x, p.y * (1.15 + 0.3 * fold(p)) + self.rise + (0.17 - ridge * sin(pitch)) / cos(pitch), p.z)
        });
        roof + snowy(blanket).paint(|v| v.color.lerp(SNOW_HOLLOW, 0.7 * step(0.2, -0.8, fold(v.position))))
    }
}

/// The stones of a wall's plinth, and the snow that has blown against it.
fn footing(length: f32, bays: &str, dice: &mut Dice) -> Mesh {
    let count = (length / 0.55) as u32;
    let place = |index: f32, count: f32| ((index + 0.5) / count - 0.5) * length;
    let mut footing = Mesh::default();
    for index in 0..count {
        let stone = block(length / count as f32 - 0.04, PLINTH - 0.04, dice.between(0.14, 0.22));
        footing += stone.color(weathered(STONE, dice)).at(place(index as f32, count as f32), 0.0, 0.0);
    }
    for (index, _) in bays.match_indices(|kind| kind != 'D') {
        let x = place(index as f32, bays.len() as f32);
        footing += drift(1.9, dice.between(0.15, 0.4), 1.2, dice.seed()).at(x, 0.0, 0.1);
    }
    footing
}

/// A stone stack whose pot's mouth is `height` above the ground.
fn chimney(height: f32, seed: u32) -> Mesh {
    let dice = &mut Dice::new(seed);
    let course = |index: u8| {
        let size = if index == 0 { 0.74 } else { dice.between(0.56, 0.62) };
        let stone = bevelled(size, 0.25, size, 0.04).color(weathered(hex(0xa0847c), dice));
        stone.facing(dice.within(4.0)).at(0.0, -0.55 - f32::from(index) * 0.25, 0.0)
    };
    let pot = lathe(8, &[(0.17, -0.3), (0.15, 0.0), (0.11, 0.0), (0.0, -0.1)]).graded(hex(0xb5603f), IRON);
    ((0..7).map(course).sum::<Mesh>() + layer(0.76, 0.14, 0.76, seed).at(0.0, -0.31, 0.0) + pot)
        .at(0.0, height, 0.0)
}

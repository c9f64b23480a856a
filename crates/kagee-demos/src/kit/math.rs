//! Angles, easing, noise and chance that give the same bits on every platform. Angles are in degrees.

use glam::{Mat3, Vec2, Vec3, vec2, vec3};

/// The sine of `degrees`.
pub fn sin(degrees: f32) -> f32 {
    libm::sinf(degrees.to_radians())
}

/// The cosine of `degrees`.
pub fn cos(degrees: f32) -> f32 {
    libm::cosf(degrees.to_radians())
}

/// The angle from the `x` axis to the point `(x, y)`.
pub fn angle(y: f32, x: f32) -> f32 {
    libm::atan2f(y, x).to_degrees()
}

/// The level direction that +Z has after a turn about Y.
pub fn heading(degrees: f32) -> Vec3 {
    vec3(sin(degrees), 0.0, cos(degrees))
}

/// Ry·Rx·Rz, as in a scene file.
pub fn rotation(Vec3 { x, y, z }: Vec3) -> Mat3 {
    let about_x = Mat3::from_cols(Vec3::X, vec3(0.0, cos(x), sin(x)), vec3(0.0, -sin(x), cos(x)));
    let about_y = Mat3::from_cols(vec3(cos(y), 0.0, -sin(y)), Vec3::Y, heading(y));
    let about_z = Mat3::from_cols(vec3(cos(z), sin(z), 0.0), vec3(-sin(z), cos(z), 0.0), Vec3::Z);
    about_y * about_x * about_z
}

/// `from` at 0 and `to` at 1.
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Eases from 0 at `from` to 1 at `to`, which may be the smaller.
pub fn step(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Eases from each of `keys`, a time and a value, to the next.
pub fn eased(keys: &[(f32, f32)], time: f32) -> f32 {
    keys.windows(2).fold(keys[0].1, |value, pair| mix(value, pair[1].1, step(pair[0].0, pair[1].0, time)))
}

/// Smooth noise from −1 to 1, with bumps about 1 apart.
pub fn noise(x: f32, y: f32, seed: u32) -> f32 {
    let (column, row) = (x.floor(), y.floor());
    let corner = |right: i32, up: i32| {
        let cell =
            (column as i32 + right).wrapping_mul(73_856_093) ^ (row as i32 + up).wrapping_mul(19_349_663);
        let bits = (cell as u32 ^ seed.wrapping_mul(0x9e37_79b9)).wrapping_mul(0x85eb_ca6b);
        ((bits ^ (bits >> 15)).wrapping_mul(0xc2b2_ae35) >> 16) as f32 / 32767.5 - 1.0
    };
    let along = |up| mix(corner(0, up), corner(1, up), step(0.0, 1.0, x - column));
    mix(along(0), along(1), step(0.0, 1.0, y - row))
}

/// The point between `from` and `to` that is nearest to `point`.
pub fn nearest(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
    from + (to - from) * share.clamp(0.0, 1.0)
}

/// How far `point` is from a line through `corners`.
pub fn distance_to_line(corners: &[Vec2], point: Vec2) -> f32 {
    let squares = corners.windows(2).map(|ends| nearest(ends[0], ends[1], point).distance_squared(point));
    squares.fold(f32::MAX, f32::min).sqrt()
}

/// Points about `gap` apart on a level line through `corners`, each with the line's heading there.
pub fn pace(corners: &[Vec2], gap: f32) -> impl Iterator<Item = (Vec2, f32)> {
    corners.windows(2).flat_map(move |ends| {
        let way = ends[1] - ends[0];
        let count = (way.length() / gap).round().max(1.0);
        (0..count as u32)
            .map(move |index| (ends[0] + way * ((index as f32 + 0.5) / count), angle(way.x, way.y)))
    })
}

/// Seeded chance.
pub struct Dice(fastrand::Rng);

impl Dice {
    /// Dice that always fall the same way for one `seed`.
    pub fn new(seed: u32) -> Self {
        Self(fastrand::Rng::with_seed(seed.into()))
    }

    /// A number between `low` and `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        mix(low, high, f32::from(self.0.u16(..)) / 65535.0)
    }

    /// A number within `reach` of 0.
    pub fn within(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    /// A point within `reach` of the origin along both axes.
    pub fn spot(&mut self, reach: f32) -> Vec2 {
        vec2(self.within(reach), self.within(reach))
    }

    /// A seed for something else.
    pub fn seed(&mut self) -> u32 {
        self.0.u32(..)
    }
}

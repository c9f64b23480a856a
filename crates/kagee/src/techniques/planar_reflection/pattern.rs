//! The built-in tiling texture of water and ice. Red and green: slope. Blue: height. Alpha: cracks.

use glam::{IVec2, Vec2};
use kagee_data::Image;
use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

const PATTERN_SIZE: u32 = 256;
/// Each wave's period count across the tile in x and y, and its phase. Most share a direction, like wind waves.
const WAVES: [(i32, i32, f32); 9] = [
    (1, 4, 0.3),
    (-2, 5, 2.1),
    (3, 3, 4.4),
    (-1, 8, 1.2),
    (2, 9, 5.3),
    (-4, 7, 3.6),
    (5, 1, 0.9),
    (-3, 13, 2.8),
    (4, 12, 5.9),
];
/// Voronoi cells along each side of the tile. Their borders are the cracks.
const CELL_COUNT: i32 = 5;

pub(super) static PATTERN: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(generate_pattern()));

/// The distance from `uv` to the nearest Voronoi border, in cells.
fn get_crack_distance(uv: Vec2) -> f32 {
    let point = uv * CELL_COUNT as f32;
    // The two nearest sites, each with its squared distance.
    let mut nearest = [(f32::MAX, Vec2::ZERO); 2];
    for offset in (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)) {
        let cell = point.floor().as_ivec2() + offset;
        let index = cell.rem_euclid(IVec2::splat(CELL_COUNT)).dot(IVec2::new(1, CELL_COUNT)) as f32;
        let site = cell.as_vec2() + (Vec2::new(0.754_877_7, 0.569_840_3) * index * index).fract() * 0.8 + 0.1;
        let candidate = (site.distance_squared(point), site);
        if candidate.0 < nearest[0].0 {
            nearest = [candidate, nearest[0]];
        } else if candidate.0 < nearest[1].0 {
            nearest[1] = candidate;
        }
    }
    (nearest[1].0 - nearest[0].0) / (2.0 * nearest[0].1.distance(nearest[1].1))
}

fn generate_pattern() -> Image {
    let cosine_sine: Vec<Vec2> =
        (0..PATTERN_SIZE).map(|step| Vec2::from_angle(step as f32 / PATTERN_SIZE as f32 * TAU)).collect();
    Image::from_fn(PATTERN_SIZE, PATTERN_SIZE, |x, y| {
        let mut slope = Vec2::ZERO;
        let mut height = 0.0;
        for (x_frequency, y_frequency, phase) in WAVES {
            let step =
                x_frequency * x as i32 + y_frequency * y as i32 + (phase / TAU * PATTERN_SIZE as f32) as i32;
            let wave = cosine_sine[step.rem_euclid(PATTERN_SIZE as i32) as usize];
            let direction = Vec2::new(x_frequency as f32, y_frequency as f32).normalize();
            slope += direction * wave.x * 0.16;
            height += wave.y * 0.16;
        }
        // The slope displaces the cracks, and a low-frequency wave erases some, so that they are not a regular grid.
        let get_sine = |x_frequency: u32, y_frequency: u32| {
            cosine_sine[((x_frequency * x + y_frequency * y) % PATTERN_SIZE) as usize].y
        };
        let erosion = (get_sine(2, 1) + get_sine(PATTERN_SIZE - 1, 3) * 0.7 + 0.5).max(0.0) * 0.2;
        let uv = (Vec2::new(x as f32, y as f32) + slope * 2.2) / PATTERN_SIZE as f32;
        let crack = 1.0 - erosion - get_crack_distance(uv) * 8.0;
        [slope.x * 0.5 + 0.5, slope.y * 0.5 + 0.5, height * 0.5 + 0.5, crack]
            .map(|value| (value * 255.0 + 0.5) as u8)
    })
}

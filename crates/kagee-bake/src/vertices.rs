//! Bakes sky occlusion and bounce into a part's vertices.
//!
//! Light is not gathered at the vertices, which lie in corners and inside neighbours. It is gathered all
//! over the visible surface, and each vertex takes the mean over the area that it colours. So a wall does
//! not go black from its foot, and a thing that touches a huge face barely changes it.

use crate::baker::Baker;
use crate::paint::Spot;
use crate::sky::{self, Sky};
use crate::world::{Placed, Point};
use glam::{Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;

const RAYS_A_POINT: usize = 8;
const POINTS_A_SQUARE_METRE: f32 = 48.0;
const FEWEST_POINTS: f32 = 3.0;
const MOST_POINTS: usize = 64;
/// Points in a whole scene, beyond which they are thinned, down to one for each triangle.
const BUDGET: f32 = 1_500_000.0;
/// A vertex spreads the shade of a crevice over a whole face, which at full strength dulls sunlit walls.
const STRENGTH: f32 = 0.65;

/// How many points each triangle gets, and the rays that they share.
pub(crate) struct Sampling {
    thinning: f32,
    /// By the number of points.
    directions: Vec<Vec<Vec3A>>,
}

impl Sampling {
    pub fn new(parts: &[&Placed]) -> Self {
        let directions = (0..=MOST_POINTS).map(|points| sky::directions(points * RAYS_A_POINT)).collect();
        let full = Self { thinning: 1.0, directions };
        let points = parts.iter().map(|part| full.work(part)).sum::<u64>() / RAYS_A_POINT as u64;
        Self { thinning: (BUDGET / points as f32).min(1.0), ..full }
    }

    /// What [`bake`] reports in all.
    pub fn work(&self, part: &Placed) -> u64 {
        self.rays(part, part.piece().triangles())
    }

    fn rays(&self, part: &Placed, triangles: &[[u32; 3]]) -> u64 {
        triangles.iter().map(|&triangle| (self.points(part, triangle) * RAYS_A_POINT) as u64).sum()
    }

    fn points(&self, part: &Placed, triangle: [u32; 3]) -> usize {
        let points =
            (part.area(triangle).length() * POINTS_A_SQUARE_METRE).clamp(FEWEST_POINTS, MOST_POINTS as f32);
        ((points * self.thinning).round() as usize).max(1)
    }

    /// For each corner, the loss summed over the triangle's visible area, and that area.
    fn gather(&self, sky: &Sky, part: &Placed, corners: [u32; 3]) -> [Vec4; 3] {
        let count = self.points(part, corners);
        let share = part.area(corners).length() / count as f32;
        let mut sums = [Vec4::ZERO; 3];
        for index in 0..count {
            let weights = scattered(index, count);
            let seen = part.point(Spot { corners, weights }).and_then(|point| visible_side(sky, part, point));
            let Some(point) = seen else { continue };
            let directions = self.directions[count][index..].iter().step_by(count).copied();
            let loss = sky.loss(point, directions).extend(1.0) * share;
            sums.iter_mut().zip(weights.to_array()).for_each(|(sum, weight)| *sum += loss * weight);
        }
        sums
    }
}

/// The corners' weights for one of `count` points that spread evenly over a triangle.
fn scattered(index: usize, count: usize) -> Vec3 {
    if count == 1 {
        return Vec3::splat(1.0 / 3.0);
    }
    // Each three points are turns of one, so no corner is favoured.
    let step = (index / 3) as f32;
    let square = Vec2::new((step + 0.5) / count.div_ceil(3) as f32, (0.5 + step * 0.618_034).fract());
    // One of the three triangles between the centre and an edge.
    let out = square.x.sqrt();
    let weights = Vec3::splat((1.0 - out) / 3.0) + Vec3::new(square.y, 1.0 - square.y, 0.0) * out;
    Vec3::from_array(std::array::from_fn(|corner| weights[(corner + index) % 3]))
}

/// Both sides of a sheet share their vertices, so the one more likely to be seen is taken.
fn visible_side(sky: &Sky, part: &Placed, point: Point) -> Option<Point> {
    let sides = match (part.piece().duties.double_sided, point.face.y < -0.3) {
        (false, _) => &[point][..],
        (true, false) => &[point, point.flipped()],
        (true, true) => &[point.flipped(), point],
    };
    sides.iter().copied().find(|&side| !sky.is_buried(side))
}

/// The light of each vertex, or none if it is all but full everywhere.
pub(crate) fn bake(baker: &Baker, sampling: &Sampling, part: &Placed) -> Option<Vec<[u8; 3]>> {
    let triangles = part.piece().triangles();
    let gather = |triangles: &[[u32; 3]]| {
        let sums: Vec<_> =
            triangles.iter().map(|&triangle| sampling.gather(&baker.sky, part, triangle)).collect();
        baker.progress.add(sampling.rays(part, triangles));
        sums
    };
    let gathered: Vec<_> = triangles.par_chunks(128).flat_map_iter(gather).collect();
    let mut vertices = vec![(Vec4::ZERO, Vec3A::ZERO); part.positions.len()];
    for (&triangle, sums) in triangles.iter().zip(gathered) {
        for (vertex, sum) in triangle.into_iter().zip(sums) {
            let (total, facing) = &mut vertices[vertex as usize];
            (*total, *facing) = (*total + sum, *facing + part.area(triangle));
        }
    }
    vertices.iter_mut().for_each(|(_, facing)| *facing = facing.normalize_or_zero());
    let sums = weld(part, &vertices);
    // A vertex with nothing visible around it can still colour a sliver that the points missed.
    let whole: Vec4 = sums.iter().sum();
    let loss = |sum: Vec4| if sum.w > 0.0 { Some(Vec3A::from_vec4(sum) / sum.w) } else { None };
    let light = |&sum| baker.tone.bytes(0.0, loss(sum).or(loss(whole)).unwrap_or_default() * STRENGTH);
    let light: Vec<_> = sums.iter().map(light).collect();
    light.as_flattened().iter().any(|&byte| byte < 254).then_some(light)
}

/// Pools the sums of vertices that lie in one place and face alike, so that UV seams and flat shading
/// do not show in the light. Sharp creases still do.
fn weld(part: &Placed, vertices: &[(Vec4, Vec3A)]) -> Vec<Vec4> {
    const MOST_POOLED: usize = 128;
    let place = |position: &Vec3A| (position * 4096.0).round().as_i64vec3();
    let mut places: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, position) in part.positions.iter().enumerate() {
        places.entry(place(position)).or_default().push(index);
    }
    let pooled = |(position, &(_, facing)): (&Vec3A, &(Vec4, Vec3A))| {
        let others = &places[&place(position)];
        let others = others.iter().step_by(others.len().div_ceil(MOST_POOLED)).map(|&other| vertices[other]);
        others.map(|(sum, other)| sum * (facing.dot(other) * 2.0 - 0.6).clamp(0.0, 1.0)).sum()
    };
    part.positions.iter().zip(vertices).map(pooled).collect()
}

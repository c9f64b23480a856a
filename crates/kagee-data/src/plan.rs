//! Triangles seen from above, in a grid: how high the ground is at a point, and whether anything is near it.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

type Triangle = [Vec3; 3];

/// Triangles seen from above, sorted into a grid for questions about a point.
pub struct Plan {
    triangles: Vec<Triangle>,
    grid: Grid,
    /// For each cell, the triangles whose rectangles come within the margin of it.
    cells: Vec<Vec<u32>>,
}

#[derive(Clone, Copy)]
struct Grid {
    min: Vec2,
    size: Vec2,
    side: u32,
}

impl Grid {
    fn cell(self, point: Vec2) -> UVec2 {
        ((point - self.min) / self.size * self.side as f32).as_uvec2().min(UVec2::splat(self.side - 1))
    }
}

impl Plan {
    /// Answers for points from `min` to `max`, about what lies within `margin` of them.
    pub fn new(triangles: impl Iterator<Item = Triangle>, [min, max]: [Vec2; 2], margin: f32) -> Self {
        let rectangle = |triangle: &Triangle| {
            let [a, b, c] = triangle.map(Vec3::xz);
            [a.min(b).min(c) - margin, a.max(b).max(c) + margin]
        };
        let in_reach = |[low, high]: [Vec2; 2]| low.cmple(max).all() && high.cmpge(min).all();
        let triangles: Vec<_> = triangles.filter(|triangle| in_reach(rectangle(triangle))).collect();

        let side = (triangles.len().isqrt() as u32).clamp(1, 2048);
        let mut grid = Grid { min, size: (max - min).max(Vec2::splat(1e-6)), side };
        let covered = |grid: Grid, triangle| rectangle(triangle).map(|corner| grid.cell(corner));
        // Long thin triangles would each fill a fine grid, so it is coarsened until memory is linear.
        let entries = |grid| -> usize {
            let cells = triangles.iter().map(|triangle| covered(grid, triangle));
            cells.map(|[low, high]| (high - low + 1).element_product() as usize).sum()
        };
        while entries(grid) > 32 * triangles.len() {
            grid.side /= 2;
        }
        let mut cells = vec![Vec::new(); (grid.side * grid.side) as usize];
        for (index, triangle) in triangles.iter().enumerate() {
            let [low, high] = covered(grid, triangle);
            for y in low.y..=high.y {
                (low.x..=high.x).for_each(|x| cells[(y * grid.side + x) as usize].push(index as u32));
            }
        }
        Self { triangles, grid, cells }
    }

    /// The triangles whose rectangles may hold `point`, counted among those that are within its reach.
    pub fn near(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let cell = self.grid.cell(point);
        self.cells[(cell.y * self.grid.side + cell.x) as usize].iter().map(|&index| index as usize)
    }

    fn around(&self, point: Vec2) -> impl Iterator<Item = &Triangle> {
        self.near(point).map(|index| &self.triangles[index])
    }

    /// Each triangle over `point`, with its height there.
    pub fn surfaces(&self, point: Vec2) -> impl Iterator<Item = (f32, &Triangle)> {
        self.around(point).filter_map(move |triangle| Some((height(triangle, point)?, triangle)))
    }

    /// The highest surface over `point`.
    pub fn height(&self, point: Vec2) -> Option<f32> {
        self.surfaces(point).map(|surface| surface.0).reduce(f32::max)
    }

    /// Whether a triangle is over `point`, or less than `distance` from it.
    pub fn is_within(&self, point: Vec2, distance: f32) -> bool {
        let [low, high] = [point - distance, point + distance].map(|corner| self.grid.cell(corner));
        let cells = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| y * self.grid.side + x));
        cells.flat_map(|cell| &self.cells[cell as usize]).any(|&index| {
            let triangle = &self.triangles[index as usize];
            let [a, b, c] = triangle.map(|corner| corner.xz() - point);
            let is_edge_near = |(from, to): (Vec2, Vec2)| {
                let fraction = (from.dot(from - to) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0);
                from.lerp(to, fraction).length() < distance
            };
            height(triangle, point).is_some() || [(a, b), (b, c), (c, a)].into_iter().any(is_edge_near)
        })
    }
}

fn height(triangle: &Triangle, point: Vec2) -> Option<f32> {
    let [a, b, c] = triangle.map(|corner| corner.xz() - point);
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = areas / areas.element_sum();
    // A wall has no area from above, and its weights are not numbers.
    let inside = weights.is_finite() && weights.min_element() >= 0.0;
    inside.then(|| weights.dot(triangle.map(|corner| corner.y).into()))
}

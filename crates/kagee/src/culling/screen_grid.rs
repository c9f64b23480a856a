//! A coarse coverage mask of the viewport.

use glam::{UVec2, Vec2};
use std::ops::RangeInclusive;

const CELLS_PER_SIDE: usize = 64;

/// Answers which rectangles overlap in time that is independent of their count. A rectangle is its minimum and
/// maximum corner in normalised device coordinates.
pub(crate) struct ScreenGrid([[u32; CELLS_PER_SIDE]; CELLS_PER_SIDE]);

impl Default for ScreenGrid {
    fn default() -> Self {
        Self([[0; CELLS_PER_SIDE]; CELLS_PER_SIDE])
    }
}

/// Returns the columns and the rows of a rectangle. Half a cell of margin covers outlines and soft edges.
fn get_cell_ranges([min, max]: [Vec2; 2]) -> [RangeInclusive<usize>; 2] {
    let half_side = CELLS_PER_SIDE as f32 / 2.0;
    let [min, max] = [min * half_side + half_side - 0.5, max * half_side + half_side + 0.5]
        .map(|corner| corner.as_uvec2().min(UVec2::splat(CELLS_PER_SIDE as u32 - 1)));
    [min.x as usize..=max.x.max(min.x) as usize, min.y as usize..=max.y.max(min.y) as usize]
}

impl ScreenGrid {
    /// Sets `bits` in every cell that `rectangle` overlaps.
    pub fn insert(&mut self, rectangle: [Vec2; 2], bits: u32) {
        let [columns, rows] = get_cell_ranges(rectangle);
        for cell in self.0[rows].iter_mut().flat_map(|row| &mut row[columns.clone()]) {
            *cell |= bits;
        }
    }

    /// Returns the union of the bits of every rectangle that may overlap `rectangle`.
    pub fn get_bits(&self, rectangle: [Vec2; 2]) -> u32 {
        let [columns, rows] = get_cell_ranges(rectangle);
        self.0[rows].iter().flat_map(|row| &row[columns.clone()]).fold(0, |bits, cell| bits | cell)
    }
}

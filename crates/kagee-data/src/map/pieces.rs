//! The base of a tree or a house that is painted as several tiles.
//!
//! Two tiles are pieces of one thing when their shapes touch and they are neighbours in their sheet too.
//! A tile also carries on into the one below when that one's top edge is cut off square, as a wall's is
//! and a crown's is not. Sideways that would join a whole fence to its lowest corner. Each piece takes
//! the lowest row that it is joined to.

use super::catalogue::SOLID;
use super::cells::{SIDE, between};
use super::{TileMap, TileRef};
use glam::{IVec2, Vec2};

/// The rows that the pieces in one block stand on.
pub(super) struct Bases {
    first: IVec2,
    rows: Vec<Option<i32>>,
}

/// The block is worked out with a block's width to each side and below, and pieces look no farther.
const WINDOW: IVec2 = IVec2::new(3 * SIDE, 2 * SIDE);

impl Bases {
    /// `piece` gives the tile in a cell, if it is a piece of something that stands.
    pub fn new(map: &TileMap, block: IVec2, piece: impl Fn(IVec2) -> Option<TileRef>) -> Self {
        let first = (block - IVec2::X) * SIDE;
        let tiles: Vec<_> = between(first, first + WINDOW - 1).map(piece).collect();
        let mut rows = vec![None; tiles.len()];
        let width = WINDOW.x as usize;
        for y in (0..WINDOW.y).rev() {
            let (start, end) = (y as usize * width, (y as usize + 1) * width);
            for at in start..end {
                rows[at] = tiles[at].map(|tile| match tiles.get(at + width).copied().flatten() {
                    Some(below) if map.joins(tile, below, IVec2::Y) => rows[at + width].unwrap_or(0),
                    _ => first.y + y,
                });
            }
            let mut run = start;
            for at in start..end {
                let pair = tiles[at].zip(tiles[..end].get(at + 1).copied().flatten());
                if !pair.is_some_and(|(left, right)| map.joins(left, right, IVec2::X)) {
                    let lowest = rows[run..=at].iter().copied().max().flatten();
                    rows[run..=at].fill(lowest);
                    run = at + 1;
                }
            }
        }
        Self { first, rows }
    }

    /// The cell that a piece in the block stands on.
    pub fn of(&self, cell: IVec2) -> Option<IVec2> {
        let at = cell - self.first;
        Some(cell.with_y(self.rows[(at.y * WINDOW.x + at.x) as usize]?.min(cell.y + SIDE)))
    }
}

impl TileMap {
    /// Whether `next`, one `step` right of or below `tile`, is part of the same thing.
    fn joins(&self, tile: TileRef, next: TileRef, step: IVec2) -> bool {
        let [mine, theirs] = [(tile, 1.0), (next, 0.0)].map(|(tile, at)| self.line(tile, step, at));
        if mine & theirs == 0 {
            return false;
        }
        match self.step_in_sheet(tile, next) {
            Some(apart) if apart == step => true,
            // The same stamp starts again.
            Some(apart) if apart.x == 0 && apart.y < 0 => false,
            _ => step == IVec2::Y && theirs.count_ones() * 10 >= self.line(next, step, 0.15).count_ones() * 9,
        }
    }

    /// From one tile to another in their sheet, flipped as they both are.
    fn step_in_sheet(&self, from: TileRef, to: TileRef) -> Option<IVec2> {
        let [a, b] = [from, to].map(|tile| tile.index() as usize);
        let (facts, tiles) = (&self.catalogue.facts, &self.catalogue.tiles);
        let alike = facts[a].tileset == facts[b].tileset && from.flips() == to.flips();
        let apart = tiles[b].place.filter(|_| alike)? - tiles[a].place?;
        let [x, y, diagonal] = from.flips();
        let apart = if diagonal { IVec2::new(apart.y, apart.x) } else { apart };
        Some(IVec2::select([x, y].into(), -apart, apart))
    }

    /// A bit for each of 32 points that are in a tile's shape, on a line across it at `at` along `axis`.
    fn line(&self, tile: TileRef, axis: IVec2, at: f32) -> u32 {
        let frame = &self.catalogue.frames[tile.index() as usize];
        let [x, y, diagonal] = tile.flips();
        (0..32).fold(0, |bits, point| {
            let across = (point as f32 + 0.5) / 32.0;
            let shown = if axis == IVec2::X { Vec2::new(at, across) } else { Vec2::new(across, at) };
            let own = Vec2::select([x, y].into(), 1.0 - shown, shown);
            let own = if diagonal { Vec2::new(own.y, own.x) } else { own };
            let texel = (own * frame.size.as_vec2()).as_uvec2().min(frame.size.saturating_sub([1, 1].into()));
            bits << 1 | u32::from(frame.alpha(texel.x, texel.y) > SOLID)
        })
    }
}

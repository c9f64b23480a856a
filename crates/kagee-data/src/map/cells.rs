//! A tile layer's cells, in square blocks: empty space costs nothing, and a copy of the map shares
//! every block that neither has changed.

use super::TileRef;
use glam::IVec2;
use std::{collections::HashMap, fmt, sync::Arc};

/// Cells along each side of a block.
pub(super) const SIDE: i32 = 16;

type Block = [Option<TileRef>; (SIDE * SIDE) as usize];

/// The tiles of one layer, at four bytes a cell. It has no edges but [`Cells::REACH`].
#[derive(Clone, Default)]
pub struct Cells {
    pub(super) blocks: HashMap<IVec2, Arc<Block>>,
    /// The first and last of the blocks' places.
    pub(super) span: Option<[IVec2; 2]>,
}

impl Cells {
    /// The farthest that a cell may be from (0, 0), in columns or rows.
    pub const REACH: i32 = 1_000_000;

    /// The tile in a cell.
    pub fn get(&self, cell: IVec2) -> Option<TileRef> {
        self.blocks.get(&block_of(cell))?[index_of(cell)]
    }

    /// Puts a tile in a cell, or empties it. A cell beyond [`Cells::REACH`] stays empty.
    pub fn set(&mut self, cell: IVec2, tile: Option<TileRef>) {
        self.fill(cell, cell, |_| tile);
    }

    /// Sets each cell from `first` to `last`, both included, looking each block up once.
    pub fn fill(&mut self, first: IVec2, last: IVec2, mut tile: impl FnMut(IVec2) -> Option<TileRef>) {
        let (first, last) = (first.max(IVec2::splat(-Self::REACH)), last.min(IVec2::splat(Self::REACH)));
        for place in between(block_of(first), block_of(last)) {
            let mut block = self.blocks.get(&place).map_or([None; _], |block| **block);
            for cell in between(first.max(place * SIDE), last.min(place * SIDE + SIDE - 1)) {
                block[index_of(cell)] = tile(cell);
            }
            if block.iter().any(Option::is_some) {
                self.blocks.insert(place, Arc::new(block));
                self.span = Some(widened(self.span, place));
            } else {
                self.blocks.remove(&place);
            }
        }
    }

    /// Every cell that holds a tile, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, TileRef)> {
        self.blocks.keys().flat_map(|&place| self.block(place))
    }

    pub(super) fn block(&self, place: IVec2) -> impl Iterator<Item = (IVec2, TileRef)> {
        let tiles = self.blocks.get(&place).into_iter().flat_map(|block| block.iter().zip(0..));
        tiles.filter_map(move |(tile, at)| Some((place * SIDE + IVec2::new(at % SIDE, at / SIDE), (*tile)?)))
    }
}

impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Cells({} blocks)", self.blocks.len())
    }
}

pub(super) fn block_of(cell: IVec2) -> IVec2 {
    cell.div_euclid(IVec2::splat(SIDE))
}

fn index_of(cell: IVec2) -> usize {
    (cell.y.rem_euclid(SIDE) * SIDE + cell.x.rem_euclid(SIDE)) as usize
}

/// Every place from `first` to `last`, both included, row by row.
pub(super) fn between(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// `span`, grown to hold `place`.
pub(super) fn widened(span: Option<[IVec2; 2]>, place: IVec2) -> [IVec2; 2] {
    span.map_or([place; 2], |[first, last]| [first.min(place), last.max(place)])
}

//! Tiles, the sets that they come in, and the four bytes that place one in a cell.

use super::{MapObject, Properties};
use crate::{Frame, Object};
use glam::{IVec2, Vec2};
use std::num::NonZeroU32;

/// One of a map's tiles, possibly flipped: what a cell or a tile object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileRef(NonZeroU32);

impl TileRef {
    const INDEX_BITS: u32 = 28;
    const TURNED: u32 = 1 << Self::INDEX_BITS;

    /// The tile at `index` of [`TileMap::tiles`](super::TileMap::tiles), as it is drawn in its sheet.
    pub fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index.min(Self::TURNED - 2)))
    }

    /// The same tile with its axes swapped if `diagonal`, and then mirrored in `x` and `y`. In a
    /// hexagonal map, `diagonal` turns it by 60° instead.
    #[must_use]
    pub fn flipped(self, x: bool, y: bool, diagonal: bool) -> Self {
        let flips = u32::from(x) << 31 | u32::from(y) << 30 | u32::from(diagonal) << 29;
        Self(Self::new(self.index()).0 | flips | self.0.get() & Self::TURNED)
    }

    /// The same tile, turned by a further 120° in a hexagonal map.
    #[must_use]
    pub fn turned(self) -> Self {
        Self(self.0 | Self::TURNED)
    }

    /// Its index among the map's tiles.
    pub fn index(self) -> u32 {
        self.0.get() % Self::TURNED - 1
    }

    /// Whether it is flipped in x, in y and diagonally.
    pub fn flips(self) -> [bool; 3] {
        [31, 30, 29].map(|bit| self.0.get() >> bit & 1 == 1)
    }

    /// Whether it is [`turned`](Self::turned).
    pub fn is_turned(self) -> bool {
        self.0.get() & Self::TURNED != 0
    }
}

/// What the tiles of one set share.
#[derive(Clone, Debug, Default)]
pub struct Tileset {
    /// Its name.
    pub name: String,
    /// Pixels that its tiles are drawn right of and below their place.
    pub offset: Vec2,
    /// Whether its tiles are drawn at the size of a cell, whatever their own.
    pub fills_cell: bool,
    /// Whether a resized tile keeps its proportions.
    pub keeps_aspect: bool,
    /// Its custom properties.
    pub properties: Properties,
    /// Those of its properties that are an object's keys. They lie under each tile's own.
    pub keys: Option<Box<Object>>,
}

/// A picture that cells and objects can show.
#[derive(Clone, Debug)]
pub struct Tile {
    /// Its picture.
    pub frame: Frame,
    /// Its number in its tileset.
    pub id: u32,
    /// Its class in Tiled, or nothing.
    pub class: String,
    /// Its column and row, if it is cut from a sheet. Neighbours there may be parts of one tree.
    pub place: Option<IVec2>,
    /// The `id` of each tile that it shows in turn, with its seconds. A frame of 0 seconds holds forever.
    pub animation: Vec<(u32, f64)>,
    /// Its collision shapes, in pixels from its top left corner.
    pub shapes: Vec<MapObject>,
    /// Its custom properties.
    pub properties: Properties,
    /// Those of its properties that are an object's keys.
    pub keys: Option<Box<Object>>,
}

impl Tile {
    /// A still tile with no properties.
    pub fn new(id: u32, frame: Frame) -> Self {
        let (class, animation, shapes, properties) = Default::default();
        Self { frame, id, class, place: None, animation, shapes, properties, keys: None }
    }
}

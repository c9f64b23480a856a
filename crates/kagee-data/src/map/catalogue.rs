//! Every picture of a map, with what is worked out about each only once. A tile's index is its frame's.

use super::standing::Keys;
use super::{Grid, PlacedTile, Tile, TileRef, Tileset};
use crate::{Error, Frame, error::require};
use glam::{IVec2, Vec2};
use std::collections::HashMap;

/// The most tiles in all of a map's tilesets.
pub const MAX_TILES: usize = 1 << 20;

/// Alpha above this is part of a tile's shape: a tenth, as for silhouettes.
pub(super) const SOLID: u8 = 25;

#[derive(Clone, Debug, Default)]
pub(super) struct Catalogue {
    pub tilesets: Vec<Tileset>,
    pub tiles: Vec<Tile>,
    pub frames: Vec<Frame>,
    pub facts: Vec<Facts>,
    /// Each tile's index, by its tileset's index and its `id`.
    pub indices: HashMap<(usize, u32), u32>,
    /// The farthest that a tile in a cell reaches beyond it, in pixels.
    pub overhang: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Facts {
    pub tileset: usize,
    pub keys: Keys,
    /// Whether its shape rises well above its cell.
    pub tall: bool,
    /// Each frame of its animation, with the time that it ends.
    pub timeline: Vec<(u32, f64)>,
}

impl Catalogue {
    pub fn add(&mut self, grid: &Grid, tileset: Tileset, tiles: Vec<Tile>) -> Result<usize, Error> {
        require(self.tiles.len() + tiles.len() <= MAX_TILES, "tiles", "1,048,576 or fewer in one map")?;
        require(tileset.offset.is_finite(), "offset", "two numbers")?;
        tiles.iter().try_for_each(|tile| tile.frame.check())?;
        let (set, first) = (self.tilesets.len(), self.tiles.len() as u32);
        self.tilesets.push(tileset);
        self.indices.extend(tiles.iter().zip(first..).map(|(tile, index)| ((set, tile.id), index)));
        for tile in tiles {
            let shown = tile.animation.iter().filter(|(_, seconds)| *seconds >= 0.0);
            let timeline = shown.filter_map(|&(id, seconds)| Some((*self.indices.get(&(set, id))?, seconds)));
            // As in Tiled, a frame of duration 0 holds forever, so later frames are never reached.
            let timeline = timeline.scan(0.0, |end: &mut f64, (frame, seconds)| {
                let start = *end;
                *end += if seconds == 0.0 { f64::INFINITY } else { seconds };
                start.is_finite().then_some((frame, *end))
            });
            let keys = Keys::of(tile.keys.as_deref()).over(Keys::of(self.tilesets[set].keys.as_deref()));
            let facts = Facts { tileset: set, keys, tall: false, timeline: timeline.collect() };
            let plain = TileRef::new(self.tiles.len() as u32);
            self.facts.push(facts);
            self.frames.push(tile.frame.clone());
            self.tiles.push(tile);
            self.measure(grid, plain);
        }
        Ok(set)
    }

    fn measure(&mut self, grid: &Grid, tile: TileRef) {
        let PlacedTile { corner, size, .. } = self.in_cell(grid, tile, IVec2::ZERO);
        let corner = corner - grid.corner(IVec2::ZERO);
        // Flipped or turned, a tile stays within its diagonal of where it was.
        let reach = (-corner).max(corner + size - grid.size()).max_element().max(0.0);
        self.overhang = self.overhang.max(reach + size.length() - size.min_element());
        // Tufts and rims rise a little above their cells and still lie flat.
        let frame = &self.frames[tile.index() as usize];
        let rows = (-corner.y - grid.size().y / 4.0) / size.y * frame.size.y as f32;
        let solid = |y| (0..frame.size.x).any(|x| frame.alpha(x, y) > SOLID);
        self.facts[tile.index() as usize].tall = (0..(rows as u32).min(frame.size.y)).any(solid);
    }

    /// The size that a tile takes up in a cell.
    pub fn size_in_cell(&self, grid: &Grid, tile: TileRef) -> Vec2 {
        let index = tile.index() as usize;
        let fills = self.tilesets[self.facts[index].tileset].fills_cell;
        if fills { grid.cell } else { self.frames[index].size.as_vec2() }
    }

    pub fn frame_at(&self, frame: u32, time: f64) -> u32 {
        let timeline = self.facts.get(frame as usize).map_or(&[][..], |facts| &facts.timeline);
        let Some(&(last, period)) = timeline.last() else { return frame };
        // Sums of milliseconds are not exact, and a frame starts at its time, not just after.
        let time = (time + 1e-9).rem_euclid(period);
        timeline.get(timeline.partition_point(|&(_, end)| end <= time)).map_or(last, |&(frame, _)| frame)
    }
}

//! A map in pieces, so that a frame costs what is in view whatever the map's size.
//!
//! A chunk is a block of a tile layer, the objects whose middles lie in one square, or one copy of an
//! image layer's picture. Each is found by its place, so nothing is searched.

use super::cells::{SIDE, between, block_of, widened};
use super::grid::{around, corners};
use super::pieces::Bases;
use super::standing::Keys;
use super::{Cells, Content, Figure, Layer, PlacedTile, TileMap, TileRef};
use glam::{BVec2, IVec2, Vec2};
use std::{cell::LazyCell, collections::HashMap, sync::Arc};

/// A repeating picture has this many copies at most to each side of the view's centre.
const MOST_COPIES: i32 = 64;

/// A piece of a map that is placed and drawn as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkId {
    layer: usize,
    place: IVec2,
}

/// What is worked out about a layer when it is added.
#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    pub keys: Keys,
    /// Whether its tall tiles and objects are left flat.
    pub flat: bool,
    /// An image layer's frame.
    pub frame: u32,
    pub squares: Arc<Squares>,
}

/// The indices of a layer's tile objects, by the square that their middle is in.
#[derive(Debug, Default)]
pub(super) struct Squares {
    objects: HashMap<IVec2, Vec<usize>>,
    span: Option<[IVec2; 2]>,
    /// Half the size of the largest.
    reach: Vec2,
}

impl Squares {
    pub fn new(map: &TileMap, layer: &Layer) -> Self {
        let mut squares = Self::default();
        for (index, object) in layer.objects().iter().enumerate().filter(|(_, object)| object.visible) {
            let Some(placed) = map.catalogue.of_object(&map.grid, object) else { continue };
            let [min, max] = placed.bounds();
            let place = map.square_of(min.midpoint(max));
            squares.objects.entry(place).or_default().push(index);
            squares.span = Some(widened(squares.span, place));
            squares.reach = squares.reach.max((max - min) / 2.0);
        }
        squares
    }
}

/// The keys of `table` from `first` to `last`, by whichever is fewer: the places or the entries.
fn visit_places<T>(
    table: &HashMap<IVec2, T>,
    span: Option<[IVec2; 2]>,
    [first, last]: [IVec2; 2],
    visit: impl FnMut(IVec2),
) {
    let Some(span) = span else { return };
    let (first, last) = (first.max(span[0]), last.min(span[1]));
    if first.cmpgt(last).any() {
    } else if (last.as_dvec2() - first.as_dvec2() + 1.0).element_product() <= table.len() as f64 {
        between(first, last).filter(|place| table.contains_key(place)).for_each(visit);
    } else {
        table.keys().copied().filter(|place| place.clamp(first, last) == *place).for_each(visit);
    }
}

impl TileMap {
    /// Visits the chunks that may show between two corners, in no order.
    pub fn visit_chunks(&self, view: [Vec2; 2], mut visit: impl FnMut(ChunkId)) {
        let view = view.map(|corner| corner.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)));
        for (index, (layer, plan)) in self.layers.iter().zip(&self.plans).enumerate() {
            if !layer.visible {
                continue;
            }
            let (parallax, lag) = self.scrolling(layer);
            let shift = lag + (1.0 - parallax) * view[0].midpoint(view[1]);
            // Half a pixel is what a tile may move to lie on whole ones.
            let [min, max] = [view[0] - shift - 0.5, view[1] - shift + 0.5];
            let mut visit = |place| visit(ChunkId { layer: index, place });
            match &layer.content {
                Content::Tiles(cells) => {
                    let grid = self.get_layer_grid(layer);
                    // `overhang` is measured against the map's grid.
                    let margin =
                        self.catalogue.overhang + layer.grid.map_or(0.0, |_| self.grid.cell.max_element());
                    let [min, max] = [min - layer.offset - margin, max - layer.offset + margin];
                    let [first, last] = around(corners([min, max]).map(|pixel| grid.unproject(pixel)));
                    let range = [first - 2.0, last + 2.0].map(|cell| block_of(cell.floor().as_ivec2()));
                    visit_places(&cells.blocks, cells.span, range, |place| {
                        let [low, high] = grid.bounds(place * SIDE, place * SIDE + SIDE - 1);
                        if low.cmplt(max).all() && high.cmpgt(min).all() {
                            visit(place);
                        }
                    });
                }
                Content::Objects(_) => {
                    let Squares { objects, span, reach } = &*plan.squares;
                    visit_places(
                        objects,
                        *span,
                        [min - reach, max + reach].map(|at| self.square_of(at)),
                        visit,
                    );
                }
                Content::Image(_, repeats) => {
                    let size = self.frames()[plan.frame as usize].size.as_vec2();
                    let copy = |pixel: Vec2| ((pixel - layer.offset) / size).floor().as_ivec2();
                    let middle = IVec2::select(*repeats, copy(min.midpoint(max)), IVec2::ZERO);
                    let reach = IVec2::from(*repeats) * MOST_COPIES;
                    let (first, last) = (middle.saturating_sub(reach), middle.saturating_add(reach));
                    between(copy(min).max(first), copy(max).min(last)).for_each(visit);
                }
            }
        }
    }

    /// A number that changes when a chunk would be placed differently, in this map or a copy of it.
    pub fn revision(&self, chunk: ChunkId) -> u64 {
        let tiled = self.layers.get(chunk.layer).and_then(Layer::cells).is_some();
        self.changes.get(&chunk.place).filter(|_| tiled).map_or(self.revision, |&changed| changed)
    }

    /// What a chunk holds.
    pub fn chunk(&self, chunk: ChunkId) -> Vec<PlacedTile> {
        let Some(layer) = self.layers.get(chunk.layer).filter(|layer| layer.visible) else {
            return Vec::new();
        };
        let plan = &self.plans[chunk.layer];
        let above = self.sorted_ranges.get(&layer.map_index).is_some_and(|range| chunk.layer > range[1]);
        let (parallax, lag) = self.scrolling(layer);
        let mut tiles = Vec::new();
        let mut add = |mut placed: PlacedTile, order: u64, keys: Keys, foot: Option<Vec2>| {
            // Tiled shows a picture of its own size on whole pixels, where it stays sharp.
            if placed.turn.is_none() && placed.size.fract() == Vec2::ZERO {
                placed.corner = (placed.corner + 0.5).floor();
            }
            placed.tint = placed.tint * layer.tint;
            if !self.plain {
                keys.apply(&mut placed, foot, above);
            }
            if self.plain || !keys.hidden {
                let order = (chunk.layer as u64) << 48 | order;
                let base = placed.base.map(|base| base + lag);
                tiles.push(PlacedTile { parallax, order, base, ..placed.shifted(lag) });
            }
        };
        match &layer.content {
            Content::Tiles(cells) => self.place_cells(chunk, cells, above, add),
            Content::Objects(objects) => {
                for &index in plan.squares.objects.get(&chunk.place).into_iter().flatten() {
                    let object = &objects[index];
                    let (Figure::Tile { tile, .. }, Some(mut placed)) =
                        (&object.figure, self.catalogue.of_object(&self.grid, object))
                    else {
                        continue;
                    };
                    let keys = Keys::of(object.keys.as_deref()).over(self.keys(*tile, plan.keys));
                    placed.tint = placed.tint.with_alpha(object.opacity);
                    add(
                        placed,
                        index as u64,
                        keys,
                        keys.stands().unwrap_or(!plan.flat).then(|| bottom(&placed)),
                    );
                }
            }
            Content::Image(_, repeats) => {
                let size = self.frames()[plan.frame as usize].size.as_vec2();
                let placed = PlacedTile::new(plan.frame, layer.offset + chunk.place.as_vec2() * size, size);
                let stands = plan.keys.stands() == Some(true) && *repeats == BVec2::FALSE;
                add(placed, 0, plan.keys, stands.then(|| bottom(&placed)));
                // A picture over everything is usually fog or light, which hides nobody.
                tiles.iter_mut().for_each(|tile| tile.occluder &= plan.keys.stands() == Some(true));
            }
        }
        tiles
    }

    fn place_cells(
        &self,
        chunk: ChunkId,
        cells: &Cells,
        above: bool,
        mut add: impl FnMut(PlacedTile, u64, Keys, Option<Vec2>),
    ) {
        let (own_layer, plan) = (&self.layers[chunk.layer], &self.plans[chunk.layer]);
        let (offset, grid) = (own_layer.offset, self.get_layer_grid(own_layer));
        let is_piece =
            |tile: TileRef, keys| self.keys(tile, keys).stands() == Some(true) && !self.is_tall(tile);
        let bases_in = |layer: usize| {
            let (cells, keys) =
                (self.layers[layer].cells().filter(|_| self.layers[layer].visible)?, self.plans[layer].keys);
            let piece = |cell| cells.get(cell).filter(|&tile| is_piece(tile, keys));
            let any = cells.block(chunk.place).any(|(_, tile)| is_piece(tile, keys));
            any.then(|| (Bases::new(self, chunk.place, piece), self.layers[layer].offset))
        };
        // This layer's pieces, then those of the layers under it: a window painted over a wall stands with it.
        let sorted_range = self.sorted_ranges.get(&own_layer.map_index).filter(|_| !above);
        let lowest = sorted_range.map_or(chunk.layer, |range| range[0].min(chunk.layer));
        let lower_layers =
            (lowest..=chunk.layer).rev().filter(|&index| self.layers[index].grid == own_layer.grid);
        let bases = LazyCell::new(|| lower_layers.filter_map(bases_in).collect::<Vec<_>>());
        let upright = matches!(grid.layout, super::Layout::Rectangular { .. });
        for (cell, tile) in cells.block(chunk.place) {
            let keys = self.keys(tile, plan.keys);
            let own = grid.foot(cell) + offset;
            let foot = match keys.stands() {
                _ if self.plain => None,
                Some(false) => None,
                Some(true) if !upright || self.is_tall(tile) => Some(own),
                None if self.is_tall(tile) && !plan.flat => Some(own),
                None if !upright || plan.flat => None,
                stands => {
                    (bases.iter().filter_map(|(bases, offset)| Some(grid.foot(bases.of(cell)?) + offset)))
                        .reduce(|a, b| if stands.is_none() && b.y > a.y { b } else { a })
                }
            };
            add(self.catalogue.in_cell(grid, tile, cell).shifted(offset), grid.order(cell), keys, foot);
        }
    }

    /// A layer's parallax, and the shift that leaves it in place when the view is on the parallax origin.
    fn scrolling(&self, layer: &Layer) -> (Vec2, Vec2) {
        let parallax = if self.plain { Vec2::ONE } else { layer.parallax };
        (parallax, (parallax - 1.0) * self.parallax_origin)
    }

    fn square_of(&self, pixel: Vec2) -> IVec2 {
        (pixel / (self.grid.cell * SIDE as f32)).floor().as_ivec2()
    }
}

/// The middle of the bottom of the rectangle around a tile.
pub(super) fn bottom(placed: &PlacedTile) -> Vec2 {
    let [min, max] = placed.bounds();
    min.midpoint(max).with_y(max.y)
}

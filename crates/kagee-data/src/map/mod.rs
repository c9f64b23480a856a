//! Tile maps: layers of tiles, objects and pictures, as Tiled and LDtk make them.
//!
//! Everything here is in the map's pixels, which run right and down from its top left corner. A map
//! stores four bytes a cell, and hands the renderer [`PlacedTile`]s only for the chunks in view.

mod actors;
mod bounds;
mod catalogue;
mod cells;
mod chunks;
mod grid;
mod layer;
mod object;
mod pieces;
mod placing;
mod standing;
#[cfg(test)]
mod tests;
mod tile;

pub use actors::MapActor;
pub use catalogue::MAX_TILES;
pub use cells::Cells;
pub use chunks::ChunkId;
pub use grid::{Grid, Layout};
pub use layer::{Content, Layer};
pub use object::{Figure, MapObject, Properties, Property};
pub use placing::PlacedTile;
pub use tile::{Tile, TileRef, Tileset};

use crate::{Color, Error, Frame, Image, Model, Object, Sprite, error::require};
use catalogue::Catalogue;
use chunks::{Plan, Squares};
use glam::{Affine2, BVec2, IVec2, UVec2, Vec2};
use standing::Keys;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most layers in a map.
pub const MAX_LAYERS: usize = 4096;

/// Layers of tiles, objects and pictures. A clone shares all but what is then changed.
#[derive(Clone, Debug)]
pub struct TileMap {
    /// Its custom properties.
    pub properties: Properties,
    /// Those of its properties that are an object's keys. They apply to the whole map.
    pub keys: Option<Box<Object>>,
    /// What its file holds that is not drawn as Tiled draws it.
    pub notices: Vec<String>,
    /// The colour that its editor shows behind it. It is not drawn as part of the map.
    pub background_color: Option<Color>,
    grid: Grid,
    size: Option<UVec2>,
    explicit_bounds: Option<[Vec2; 2]>,
    parallax_origin: Vec2,
    catalogue: Arc<Catalogue>,
    layers: Vec<Layer>,
    plans: Vec<Plan>,
    /// The lowest and highest layers with something that stands among the actors, by [`Layer::map_index`].
    sorted_ranges: HashMap<usize, [usize; 2]>,
    plain: bool,
    /// Pixels that its picture is slid to the right.
    slide: f32,
    revision: u64,
    /// The revisions of the blocks that have changed since, in every tile layer alike.
    changes: HashMap<IVec2, u64>,
}

/// Revisions are unique among all maps, as two copies of one may be changed differently.
fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl TileMap {
    /// An empty map of `size` columns and rows. With no size it is as large as its tiles make it.
    pub fn new(grid: Grid, size: Option<UVec2>) -> Result<Self, Error> {
        grid.validate()?;
        let sized =
            size.is_none_or(|size| size.min_element() >= 1 && size.max_element() <= Cells::REACH as u32);
        require(sized, "map size", "from 1 to 1,000,000 tiles")?;
        Ok(Self {
            properties: Properties::new(),
            keys: None,
            notices: Vec::new(),
            background_color: None,
            grid,
            size,
            explicit_bounds: None,
            parallax_origin: Vec2::ZERO,
            catalogue: Arc::default(),
            layers: Vec::new(),
            plans: Vec::new(),
            sorted_ranges: HashMap::new(),
            plain: false,
            slide: 0.0,
            revision: next_revision(),
            changes: HashMap::new(),
        })
    }

    /// Adds a tileset and returns its index. Its tiles follow those already in [`TileMap::tiles`].
    pub fn add_tileset(&mut self, tileset: Tileset, tiles: Vec<Tile>) -> Result<usize, Error> {
        Arc::make_mut(&mut self.catalogue).add(&self.grid, tileset, tiles)
    }

    /// Adds a layer on top and returns its index.
    pub fn add_layer(&mut self, layer: Layer) -> Result<usize, Error> {
        require(self.layers.len() < MAX_LAYERS, "layers", "4,096 or fewer")?;
        require(layer.offset.is_finite() && layer.parallax.is_finite(), "offset and parallax", "numbers")?;
        layer.grid.as_ref().map_or(Ok(()), Grid::validate)?;
        let mut plan = Plan { keys: Keys::of(layer.keys.as_deref()), ..Plan::default() };
        match &layer.content {
            Content::Tiles(cells) => cells.iter().try_for_each(|(_, tile)| self.require_tile(tile))?,
            Content::Objects(objects) => objects.iter().try_for_each(|object| {
                let Figure::Tile { tile, corner, size } = object.figure else { return Ok(()) };
                let placed = object.map_from_figure.is_finite() && (corner + size).is_finite();
                require(placed, "an object's position, size and rotation", "numbers")?;
                self.require_tile(tile)
            })?,
            Content::Image(image, repeats) => {
                plan.frame = self.tiles().len() as u32;
                let frame = Frame::whole(widened_by_repeating(image, *repeats));
                // A picture is in no cell, so it must not widen the search for tiles that overhang.
                let tileset = Tileset { name: layer.name.clone(), fills_cell: true, ..Tileset::default() };
                self.add_tileset(tileset, vec![Tile::new(0, frame)])?;
            }
        }
        plan.squares = Arc::new(Squares::new(self, &layer));
        plan.flat = self.lies_flat(&layer);
        let index = self.layers.len();
        if self.is_sorted(&layer, plan.flat) {
            self.sorted_ranges.entry(layer.map_index).or_insert([index; 2])[1] = index;
        }
        self.layers.push(layer);
        self.plans.push(plan);
        self.change_all();
        Ok(index)
    }

    /// Sets the point that the view is centred on when layers with parallax are in their places.
    pub fn set_parallax_origin(&mut self, origin: Vec2) {
        self.parallax_origin = origin;
        self.change_all();
    }

    /// The same map as Tiled exports its picture: layer over layer with nothing sorted, no parallax, and
    /// no keys applied.
    #[must_use]
    pub fn plain(mut self) -> Self {
        (self.plain, self.keys) = (true, None);
        self.slide = self.slide_as_exported();
        self.change_all();
        self
    }

    /// A model to spawn, one tile to a metre, with the map's top left corner at its origin.
    pub fn into_model(self) -> Model {
        let mut model = Sprite::card();
        model.nodes[0].extras = self.keys.clone();
        Model { map: Some(Arc::new(self)), ..model }
    }

    /// Its cells' size and pattern, which convert between cells and pixels.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The grid of the cells of `layer`: its own, or else the map's.
    pub fn get_layer_grid<'a>(&'a self, layer: &'a Layer) -> &'a Grid {
        layer.grid.as_ref().unwrap_or(&self.grid)
    }

    /// Its columns and rows, unless it is infinite.
    pub fn size(&self) -> Option<UVec2> {
        self.size
    }

    /// Pixels in a metre.
    pub fn tile_width(&self) -> f32 {
        self.grid.cell.x
    }

    /// Its layers, the lowest first.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The index of the layer called `name`.
    pub fn layer(&self, name: &str) -> Result<usize, Error> {
        crate::model::find("layer", name, self.layers.iter().map(|layer| layer.name.as_str()))
    }

    /// The objects of every layer.
    pub fn objects(&self) -> impl Iterator<Item = &MapObject> + Clone {
        self.layers.iter().flat_map(Layer::objects)
    }

    /// The first object called `name`.
    pub fn object(&self, name: &str) -> Result<&MapObject, Error> {
        let objects: Vec<_> = self.objects().collect();
        Ok(objects[crate::model::find("object", name, objects.iter().map(|object| object.name.as_str()))?])
    }

    /// Its tilesets. Each image layer has one too.
    pub fn tilesets(&self) -> &[Tileset] {
        &self.catalogue.tilesets
    }

    /// The tiles of every tileset, which [`TileRef::index`] counts.
    pub fn tiles(&self) -> &[Tile] {
        &self.catalogue.tiles
    }

    /// The tile that Tiled numbers `id` in the tileset at an index.
    pub fn find_tile(&self, tileset: usize, id: u32) -> Option<TileRef> {
        self.catalogue.indices.get(&(tileset, id)).copied().map(TileRef::new)
    }

    /// The tile in a cell of a layer.
    pub fn tile(&self, layer: usize, cell: impl Into<IVec2>) -> Option<TileRef> {
        self.layers.get(layer)?.cells()?.get(cell.into())
    }

    /// Puts a tile in a cell of a tile layer, or empties the cell.
    pub fn set_tile(
        &mut self,
        layer: usize,
        cell: impl Into<IVec2>,
        tile: Option<TileRef>,
    ) -> Result<(), Error> {
        let cell = cell.into();
        tile.map_or(Ok(()), |tile| self.require_tile(tile))?;
        let reach = IVec2::splat(Cells::REACH);
        // `size` counts the cells of the map's grid.
        let size = self.size.filter(|_| self.layers.get(layer).is_none_or(|layer| layer.grid.is_none()));
        let [first, last] = size.map_or([-reach, reach], |size| [IVec2::ZERO, size.as_ivec2() - 1]);
        require(cell.clamp(first, last) == cell, "cell", "inside the map")?;
        let Some(Content::Tiles(cells)) = self.layers.get_mut(layer).map(|layer| &mut layer.content) else {
            return require(false, "layer", "the index of a tile layer");
        };
        if cells.get(cell) != tile {
            cells.set(cell, tile);
            // The pieces above and beside it may now stand on another row.
            let (block, revision) = (cells::block_of(cell), next_revision());
            let spread = if self.sorted_ranges.is_empty() { IVec2::ZERO } else { IVec2::ONE };
            self.changes
                .extend(cells::between(block - spread, block + spread.with_y(0)).map(|at| (at, revision)));
        }
        Ok(())
    }

    /// Shows or hides a layer, such as a roof.
    pub fn set_layer_visible(&mut self, layer: usize, visible: bool) -> Result<(), Error> {
        require(layer < self.layers.len(), "layer", "the index of a layer")?;
        if std::mem::replace(&mut self.layers[layer].visible, visible) != visible {
            self.change_all();
        }
        Ok(())
    }

    /// The collision shapes of the tile in a cell, each with what takes its figure to the map's pixels.
    pub fn shapes_at(
        &self,
        layer: usize,
        cell: impl Into<IVec2>,
    ) -> impl Iterator<Item = (&MapObject, Affine2)> {
        let cell = cell.into();
        self.shapes(self.tile(layer, cell).map(|tile| {
            let layer = &self.layers[layer];
            self.catalogue.in_cell(self.get_layer_grid(layer), tile, cell).shifted(layer.offset)
        }))
    }

    /// The same for one of its tile objects.
    pub fn shapes_of(&self, object: &MapObject) -> impl Iterator<Item = (&MapObject, Affine2)> {
        let known = matches!(object.figure, Figure::Tile { tile, .. } if self.require_tile(tile).is_ok());
        self.shapes(known.then(|| self.catalogue.of_object(&self.grid, object)).flatten())
    }

    fn shapes(&self, placed: Option<PlacedTile>) -> impl Iterator<Item = (&MapObject, Affine2)> {
        placed.into_iter().flat_map(|placed| {
            let tile = &self.tiles()[placed.frame as usize];
            let map_from_tile =
                placed.map_from_picture() * Affine2::from_scale(tile.frame.size.as_vec2().recip());
            tile.shapes.iter().map(move |shape| (shape, map_from_tile * shape.map_from_figure))
        })
    }

    /// The picture of every tile and image layer.
    pub fn frames(&self) -> &[Frame] {
        &self.catalogue.frames
    }

    /// Whether a tile shows other frames as time passes.
    pub fn is_animated(&self, frame: u32) -> bool {
        self.catalogue.facts.get(frame as usize).is_some_and(|facts| !facts.timeline.is_empty())
    }

    /// The frame that a tile shows after `time` seconds.
    pub fn frame_at(&self, frame: u32, time: f64) -> u32 {
        self.catalogue.frame_at(frame, time)
    }

    fn require_tile(&self, tile: TileRef) -> Result<(), Error> {
        require((tile.index() as usize) < self.tiles().len(), "tile", "one of the map's tiles")
    }

    fn change_all(&mut self) {
        self.revision = next_revision();
        self.changes.clear();
    }
}

/// A small picture repeated until it is worth a chunk of its own.
fn widened_by_repeating(image: &Arc<Image>, repeats: BVec2) -> Arc<Image> {
    const WORTHWHILE: u32 = 256;
    let size = UVec2::new(image.width(), image.height());
    let wide = UVec2::select(repeats, size.map(|side| side * (WORTHWHILE / side).max(1)), size);
    if wide == size {
        return image.clone();
    }
    Arc::new(Image::from_fn(wide.x, wide.y, |x, y| image.pixel(x % size.x, y % size.y)))
}

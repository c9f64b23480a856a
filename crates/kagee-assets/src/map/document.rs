//! A map as its files describe it, in any format, before images and cells are decoded.

use super::cells::EncodedCells;
use crate::Error;
use glam::{BVec2, IVec2, UVec2, Vec2};
use kagee_data::Color;
use kagee_data::map::{Cells, Content, Grid, Layer, MapObject, Properties, Tileset};
use std::sync::Arc;

pub(crate) struct Document {
    pub grid: Grid,
    /// Columns and rows, or `None` for an infinite map or a world.
    pub size: Option<UVec2>,
    /// The rectangle in pixels, where it does not follow from `size` and the layers.
    pub bounds: Option<[Vec2; 2]>,
    pub parallax_origin: Vec2,
    pub background_color: Option<Color>,
    pub properties: Properties,
    pub tilesets: Vec<TilesetData>,
    /// The indices of the tilesets that come first in the map, in order. The others are added on first use.
    pub listed_tilesets: Vec<usize>,
    pub gid_tables: Vec<GidTable>,
    /// The lowest first.
    pub layers: Vec<LayerData>,
}

impl Document {
    pub fn new(grid: Grid, size: Option<UVec2>) -> Self {
        let (bounds, parallax_origin, background_color, properties) = Default::default();
        let (tilesets, listed_tilesets, gid_tables, layers) = Default::default();
        Self {
            grid,
            size,
            bounds,
            parallax_origin,
            background_color,
            properties,
            tilesets,
            listed_tilesets,
            gid_tables,
            layers,
        }
    }

    /// Grows `bounds` to contain the rectangle from `min` to `max`.
    pub fn extend_bounds(&mut self, [min, max]: [Vec2; 2]) {
        self.bounds = Some(self.bounds.map_or([min, max], |bounds| [bounds[0].min(min), bounds[1].max(max)]));
    }
}

pub(crate) struct LayerData {
    /// Everything but its `content`.
    pub layer: Layer,
    pub content: ContentData,
}

/// A layer with default attributes and no content.
pub(crate) fn create_empty_layer(name: impl Into<String>) -> Layer {
    Layer::new(name, Content::Tiles(Cells::default()))
}

pub(crate) enum ContentData {
    /// The cells, and the index of the [`GidTable`] that resolves them.
    Tiles(EncodedCells, usize),
    Objects(Vec<ObjectData>),
    /// The image, and whether it repeats along x and y.
    Image(ImageKey, BVec2),
}

#[derive(Clone)]
pub(crate) struct ObjectData {
    pub object: MapObject,
    /// Replaces the figure of `object` if the tile exists.
    pub tile: Option<TileFigure>,
}

#[derive(Clone, Copy)]
pub(crate) struct TileFigure {
    pub tile: TileId,
    /// A component of 0 stands for the tile's own size.
    pub size: Vec2,
    /// The object's origin, as fractions of `size` from the top left corner.
    pub anchor: Vec2,
}

/// The bits of a global tile ID (GID) that are not flip or rotation flags.
pub(crate) const GID_MASK: u32 = u32::MAX >> 4;

#[derive(Clone, Copy)]
pub(crate) struct TileId {
    /// An index into [`Document::tilesets`].
    pub tileset: usize,
    pub id: u32,
    /// The top four bits of a GID: flip in x, flip in y, flip diagonally, rotate by 120°.
    pub flags: u32,
}

/// The first GID and the index of each tileset of one file, sorted by GID.
#[derive(Default)]
pub(crate) struct GidTable(pub Vec<(u32, usize)>);

impl GidTable {
    pub fn resolve_gid(&self, gid: u32) -> Option<TileId> {
        let (flags, gid) = (gid & !GID_MASK, Some(gid & GID_MASK).filter(|&gid| gid != 0)?);
        let index = self.0.partition_point(|&(first_gid, _)| first_gid <= gid).checked_sub(1)?;
        let (first_gid, tileset) = self.0[index];
        Some(TileId { tileset, id: gid - first_gid, flags })
    }
}

#[derive(Default)]
pub(crate) struct TilesetData {
    pub tileset: Tileset,
    /// `None` for a collection of images.
    pub sheet: Option<Sheet>,
    pub tiles: Vec<TileData>,
    /// The default [`TileFigure::anchor`] of its tile objects.
    pub object_anchor: Option<Vec2>,
    /// Set if the tileset's own file is missing.
    pub missing_file: Option<Error>,
    /// Whether a missing image is a notice even if a visible layer uses it.
    pub is_optional: bool,
}

/// One image that is cut into a grid of tiles.
pub(crate) struct Sheet {
    pub image: ImageKey,
    pub tile_size: UVec2,
    pub margin: u32,
    pub spacing: u32,
    /// Its columns and rows, if they do not depend on the image's size.
    pub tile_counts: Option<UVec2>,
}

impl Sheet {
    /// The distance in pixels from one tile to the next.
    pub fn get_stride(&self) -> UVec2 {
        self.tile_size.saturating_add(UVec2::splat(self.spacing)).max(UVec2::ONE)
    }

    /// The columns and rows of whole tiles in an image of `image_size` pixels.
    pub fn count_tiles(&self, image_size: UVec2) -> UVec2 {
        let [margin, spacing] = [self.margin, self.spacing].map(UVec2::splat);
        self.tile_counts
            .unwrap_or(image_size.saturating_sub(margin).saturating_add(spacing) / self.get_stride())
    }
}

#[derive(Default)]
pub(crate) struct TileData {
    pub id: u32,
    pub class: String,
    pub image: Option<ImageKey>,
    /// The corner and size of its part of `image`. A size of 0 stands for the image's.
    pub rectangle: [IVec2; 2],
    /// The ID and the seconds of each frame.
    pub animation: Vec<(u32, f64)>,
    pub shapes: Vec<MapObject>,
    pub properties: Properties,
}

impl TileData {
    /// The corner and size of `rectangle`, clamped to an image of `image_size` pixels.
    pub fn clamp_rectangle(&self, image_size: UVec2) -> [UVec2; 2] {
        let (image_size, [corner, size]) = (image_size.as_ivec2().max(IVec2::ONE), self.rectangle);
        let corner = corner.clamp(IVec2::ZERO, image_size - 1);
        let size = IVec2::select(size.cmpgt(IVec2::ZERO), size, image_size).min(image_size - corner);
        [corner.as_uvec2(), size.as_uvec2()]
    }
}

/// Identifies a decoded image. Equal keys share one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ImageKey {
    pub source: ImageSource,
    pub transparent_color: Option<[u8; 3]>,
    /// A smaller image is padded to this size with transparent pixels.
    pub min_size: [u32; 2],
}

impl From<ImageSource> for ImageKey {
    fn from(source: ImageSource) -> Self {
        Self { source, transparent_color: None, min_size: [0; 2] }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ImageSource {
    File(Arc<str>),
    /// The bytes of an image file.
    Embedded(Arc<[u8]>),
    /// One pixel of an sRGB colour.
    Solid([u8; 4]),
}

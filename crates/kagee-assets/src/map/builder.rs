//! Converts a [`Document`] to a [`TileMap`].

use super::cells::EncodedCells;
use super::context::{Context, format_label};
use super::document::{
    ContentData, Document, GID_MASK, GidTable, LayerData, ObjectData, TileId, TilesetData,
};
use super::images::{Images, load_images};
use super::keys::{MAP_KEYS, TILE_KEYS};
use super::tiles::{MissingFiles, build_tiles};
use crate::Error;
use glam::Vec2;
use kagee_data::map::{Cells, Content, Figure, Layer, MapObject, TileMap, TileRef};

pub(super) fn build_map(context: &Context, document: Document) -> Result<TileMap, Error> {
    let mut map = TileMap::new(document.grid, document.size).map_err(|error| context.create_error(error))?;
    let images = load_images(context, &document)?;
    map.keys = context.read_keys(&document.properties, MAP_KEYS, || "the map".to_owned());
    (map.properties, map.background_color) = (document.properties, document.background_color);
    map.set_parallax_origin(document.parallax_origin);
    if let Some(bounds) = document.bounds {
        map.set_bounds(bounds).map_err(|error| context.create_error(error))?;
    }
    let tilesets = document.tilesets.into_iter().map(TilesetSlot::new).collect();
    let mut builder = Builder { context, map, images, tilesets };
    for index in document.listed_tilesets {
        builder.add_tileset(index)?;
    }
    for layer in document.layers {
        builder.add_layer(layer, &document.gid_tables)?;
    }
    Ok(builder.map)
}

struct Builder<'a> {
    context: &'a Context<'a>,
    map: TileMap,
    images: Images,
    tilesets: Vec<TilesetSlot>,
}

struct TilesetSlot {
    /// `None` once the tileset is in the map.
    data: Option<TilesetData>,
    index_in_map: usize,
    is_optional: bool,
    missing_files: MissingFiles,
}

impl TilesetSlot {
    fn new(data: TilesetData) -> Self {
        let (index_in_map, missing_files) = Default::default();
        Self { is_optional: data.is_optional, data: Some(data), index_in_map, missing_files }
    }
}

impl Builder<'_> {
    /// Adds the document's tileset at `index` to the map, unless it is already there.
    fn add_tileset(&mut self, index: usize) -> Result<(), Error> {
        let slot = &mut self.tilesets[index];
        let Some(data) = slot.data.take() else { return Ok(()) };
        let (tileset, tiles, missing_files) = build_tiles(self.context, &self.images, data);
        let label = format_label("tileset", &tileset.name);
        let added = self.map.add_tileset(tileset, tiles);
        slot.index_in_map = added.map_err(|error| self.context.create_error(format!("{label}: {error}")))?;
        slot.missing_files = missing_files;
        Ok(())
    }

    /// Looks up a tile. A missing file is an error if the tile `is_visible`.
    fn resolve_tile(&mut self, tile_id: TileId, is_visible: bool) -> Result<TileLookup, Error> {
        self.add_tileset(tile_id.tileset)?;
        let slot = &self.tilesets[tile_id.tileset];
        let tile = self.map.find_tile(slot.index_in_map, tile_id.id);
        if tile.is_none()
            && let Some(error) = slot.missing_files.get_error(tile_id.id)
        {
            return if is_visible && !slot.is_optional {
                Err(error.clone())
            } else {
                Ok(TileLookup::MissingFile)
            };
        }
        let Some(tile) = tile else { return Ok(TileLookup::Unknown) };
        let [x, y, diagonal, is_rotated] = [31, 30, 29, 28].map(|bit| tile_id.flags >> bit & 1 == 1);
        let tile = tile.flipped(x, y, diagonal);
        Ok(TileLookup::Found(if is_rotated { tile.turned() } else { tile }))
    }

    fn add_layer(&mut self, data: LayerData, gid_tables: &[GidTable]) -> Result<(), Error> {
        let LayerData { layer, content } = data;
        let label = format_label("layer", &layer.name);
        let content = match content {
            ContentData::Tiles(encoded, table_index) => {
                Content::Tiles(self.build_cells(encoded, &gid_tables[table_index], &label, layer.visible)?)
            }
            ContentData::Objects(objects) => {
                let objects = objects.into_iter().map(|object| self.build_object(object, layer.visible));
                Content::Objects(objects.collect::<Result<_, _>>()?)
            }
            ContentData::Image(key, repeats) => match &self.images[&key] {
                Ok(image) => Content::Image(image.clone(), repeats),
                Err(error) if layer.visible => return Err(error.clone()),
                Err(error) => {
                    self.context.add_notice(format!("{label}: {error}"));
                    Content::Objects([].into())
                }
            },
        };
        let added = self.map.add_layer(Layer { content, ..layer });
        added.map(drop).map_err(|error| self.context.create_error(format!("{label}: {error}")))
    }

    fn build_cells(
        &mut self,
        mut encoded: EncodedCells,
        gid_table: &GidTable,
        label: &str,
        is_visible: bool,
    ) -> Result<Cells, Error> {
        let (mut cells, mut unknown_cell, mut first_error) = (Cells::default(), None, None);
        // Maps repeat a few tiles, so a direct-mapped cache avoids nearly every lookup.
        let mut cache = [(0, None); 1024];
        for chunk in std::mem::take(&mut encoded.chunks) {
            let gids = encoded.decode_chunk(&chunk).map_err(|problem| {
                let message = format!("{}: {label}: {problem}; {}", encoded.location, crate::tiled::ADVICE);
                Error::invalid(&encoded.file_name, message)
            })?;
            cells.fill(chunk.origin, chunk.origin + chunk.size - 1, |cell| {
                let position = cell - chunk.origin;
                let gid = gids[(position.y * chunk.size.x + position.x) as usize];
                let entry = &mut cache[(gid ^ gid >> 22) as usize % 1024];
                if entry.0 != gid && first_error.is_none() {
                    *entry = (gid, None);
                    match gid_table.resolve_gid(gid).map(|tile_id| self.resolve_tile(tile_id, is_visible)) {
                        Some(Ok(TileLookup::Found(tile))) => entry.1 = Some(tile),
                        Some(Ok(TileLookup::MissingFile)) => {}
                        Some(Err(error)) => first_error = Some(error),
                        _ => unknown_cell = unknown_cell.or((gid & GID_MASK != 0).then_some(cell)),
                    }
                }
                entry.1
            });
        }
        if let Some(cell) = unknown_cell {
            let message =
                format!("{label}: cell {cell} holds a tile that is in no tileset, and is left empty");
            self.context.add_notice(message);
        }
        first_error.map_or(Ok(cells), Err)
    }

    fn build_object(&mut self, data: ObjectData, is_layer_visible: bool) -> Result<MapObject, Error> {
        let mut object = data.object;
        let get_label = || format_label(&format!("object {}", object.id), &object.name);
        object.keys = self.context.read_keys(&object.properties, TILE_KEYS, get_label);
        let Some(figure) = data.tile else { return Ok(object) };
        match self.resolve_tile(figure.tile, is_layer_visible && object.visible)? {
            TileLookup::Found(tile) => {
                let source = &self.map.tiles()[tile.index() as usize];
                let size =
                    Vec2::select(figure.size.cmpeq(Vec2::ZERO), source.frame.size.as_vec2(), figure.size);
                object.figure = Figure::Tile { tile, corner: -figure.anchor * size, size };
                if object.class.is_empty() {
                    self.context.reserve_bytes(source.class.len())?;
                    object.class.clone_from(&source.class);
                }
            }
            TileLookup::MissingFile => {}
            TileLookup::Unknown => {
                self.context
                    .add_notice(format!("{}: its tile is in no tileset, and is not drawn", get_label()));
            }
        }
        Ok(object)
    }
}

enum TileLookup {
    Found(TileRef),
    /// Its image or its tileset's file is missing, which has been reported.
    MissingFile,
    Unknown,
}

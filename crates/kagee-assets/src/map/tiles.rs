//! The tiles of one tileset, cut from its decoded images.

use super::context::{Context, format_label};
use super::document::{Sheet, TilesetData};
use super::images::{Images, get_image_size};
use super::keys::TILE_KEYS;
use crate::Error;
use glam::UVec2;
use kagee_data::map::{Tile, Tileset};
use kagee_data::{Frame, Image};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The missing files of one tileset. They are errors only if a visible layer uses an affected tile.
#[derive(Default)]
pub(super) struct MissingFiles {
    /// The tileset's own file, or its sheet.
    tileset: Option<Error>,
    tiles: BTreeMap<u32, Error>,
}

impl MissingFiles {
    pub fn get_error(&self, tile_id: u32) -> Option<&Error> {
        self.tiles.get(&tile_id).or(self.tileset.as_ref())
    }
}

pub(super) fn build_tiles(
    context: &Context,
    images: &Images,
    data: TilesetData,
) -> (Tileset, Vec<Tile>, MissingFiles) {
    let label = format_label("tileset", &data.tileset.name);
    let mut missing_files = MissingFiles { tileset: data.missing_file, tiles: BTreeMap::new() };
    let mut tiles = BTreeMap::new();
    if let Some(sheet) = &data.sheet {
        match &images[&sheet.image] {
            Ok(image) => tiles = cut_sheet(sheet, image),
            Err(error) => missing_files.tileset = Some(error.clone()),
        }
    }
    for tile_data in data.tiles {
        let id = tile_data.id;
        match tile_data.image.as_ref().map(|key| &images[key]) {
            Some(Ok(image)) => {
                let [corner, size] = tile_data.clamp_rectangle(get_image_size(image));
                tiles.insert(id, Tile::new(id, Frame::new(image.clone(), corner, size)));
            }
            Some(Err(error)) => drop(missing_files.tiles.insert(id, error.clone())),
            None => {}
        }
        let Some(tile) = tiles.get_mut(&id) else { continue };
        tile.keys = context.read_keys(&tile_data.properties, TILE_KEYS, || format!("{label}, tile {id}"));
        (tile.class, tile.animation) = (tile_data.class, tile_data.animation);
        (tile.shapes, tile.properties) = (tile_data.shapes, tile_data.properties);
    }
    for error in missing_files.tileset.iter().chain(missing_files.tiles.values()) {
        context.add_notice(format!("{label}: {error}"));
    }
    let keys = context.read_keys(&data.tileset.properties, TILE_KEYS, || label.clone());
    (Tileset { keys, ..data.tileset }, tiles.into_values().collect(), missing_files)
}

fn cut_sheet(sheet: &Sheet, image: &Arc<Image>) -> BTreeMap<u32, Tile> {
    let tile_counts = sheet.count_tiles(get_image_size(image));
    let create_tile = |id: u32| {
        let position = UVec2::new(id % tile_counts.x, id / tile_counts.x);
        let corner = UVec2::splat(sheet.margin).saturating_add(position * sheet.get_stride());
        let frame = Frame::new(image.clone(), corner, sheet.tile_size);
        (id, Tile { place: Some(position.as_ivec2()), ..Tile::new(id, frame) })
    };
    (0..tile_counts.element_product()).map(create_tile).collect()
}

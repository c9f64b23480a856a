//! A `.world` file: several maps, each at an offset, merged into one.

use super::properties::decode_properties;
use super::tree::{File, Node};
use super::{Decoder, decode_grid, decode_size};
use crate::Error;
use crate::map::context::Context;
use crate::map::document::{ContentData, Document, LayerData, create_empty_layer};
use glam::{IVec2, Vec2};
use kagee_data::map::{Grid, Layer};

pub(crate) fn read_world(context: &Context, bytes: &[u8]) -> Result<Document, Error> {
    const PATTERN_ADVICE: &str = "`patterns` is not supported; list each map under `maps`";
    let world_file = File::parse(context, context.path, bytes, "world")?;
    let world = world_file.get_root();
    let has_patterns = world.get_items("patterns")?.next().is_some();
    let mut decoder: Option<Decoder> = None;
    for (map_index, entry) in world.get_items("maps")?.enumerate() {
        let path =
            entry.get_path("fileName")?.ok_or_else(|| entry.create_member_error("fileName", "a path"))?;
        let bytes = context.read_file(&path)?;
        let file = File::parse(context, &path, &bytes, "map")?;
        let decoder = match &mut decoder {
            Some(decoder) => decoder,
            None => decoder.insert(Decoder::new(context, file.get_root())?),
        };
        decoder.add_world_map(file.get_root(), map_index, entry.get_vector(["x", "y"], Vec2::ZERO)?)?;
    }
    let Some(Decoder { document, .. }) = decoder else {
        return Err(context.create_error(if has_patterns {
            PATTERN_ADVICE
        } else {
            "`maps` is empty; add a map"
        }));
    };
    if has_patterns {
        context.add_notice(PATTERN_ADVICE);
    }
    Ok(Document { size: None, properties: decode_properties(world)?, ..document })
}

impl Decoder<'_> {
    fn add_world_map(&mut self, map: Node, map_index: usize, offset: Vec2) -> Result<(), Error> {
        let (grid, first_layer) = (decode_grid(map)?, self.document.layers.len());
        let own_grid = (grid != self.document.grid).then_some(grid);
        self.add_map(map, &Layer { offset, grid: own_grid, map_index, ..create_empty_layer("") })?;
        let file_name = map.file.path.rsplit('/').next().unwrap_or_default();
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let layers = &mut self.document.layers[first_layer..];
        for data in layers.iter_mut() {
            data.layer.name = format!("{stem}/{}", data.layer.name);
        }
        let rectangles = match decode_size(map)? {
            Some(size) => {
                vec![grid.bounds(IVec2::ZERO, size.clamp([1; 2].into(), [1 << 20; 2].into()).as_ivec2() - 1)]
            }
            None => layers.iter().flat_map(|data| list_chunk_bounds(data, grid)).collect(),
        };
        for rectangle in rectangles {
            self.document.extend_bounds(rectangle.map(|corner| corner + offset));
        }
        Ok(())
    }
}

fn list_chunk_bounds(data: &LayerData, grid: Grid) -> impl Iterator<Item = [Vec2; 2]> {
    let chunks = if let ContentData::Tiles(cells, _) = &data.content { &cells.chunks[..] } else { &[] };
    chunks.iter().map(move |chunk| grid.bounds(chunk.origin, chunk.origin + chunk.size - 1))
}

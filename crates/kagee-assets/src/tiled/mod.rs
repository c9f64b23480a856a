//! Tiled's maps, tilesets, templates and worlds, in XML or JSON.
//!
//! Each file is parsed once into a [`tree::Value`], and decoded from that into a [`Document`].

mod json;
mod layers;
mod objects;
mod properties;
#[cfg(test)]
mod tests;
mod tilesets;
mod tree;
mod world;
mod xml;

pub(crate) use world::read_world;

use crate::Error;
use crate::map::context::Context;
use crate::map::document::{Document, GidTable, create_empty_layer};
use glam::{BVec2, UVec2, Vec2};
use kagee_data::map::{Grid, Layer, Layout};
use std::collections::HashMap;
use std::rc::Rc;
use tree::{File, Node};

pub(crate) const ADVICE: &str = "correct it, or open the file in Tiled and save it again";

pub(crate) fn read_map(context: &Context, bytes: &[u8]) -> Result<Document, Error> {
    let file = File::parse(context, context.path, bytes, "map")?;
    let mut decoder = Decoder::new(context, file.get_root())?;
    decoder.add_map(file.get_root(), &create_empty_layer(""))?;
    Ok(decoder.document)
}

/// Decodes one map, or all the maps of a world, with the tilesets and templates that they share.
struct Decoder<'a> {
    context: &'a Context<'a>,
    document: Document,
    /// The index of each external tileset in the document, by path.
    tileset_indices: HashMap<String, usize>,
    templates: HashMap<String, Rc<objects::ObjectFields>>,
    /// The paths of the external files that are being decoded, to detect a cycle.
    open_paths: Vec<String>,
}

/// What the layers of one map share.
#[derive(Clone, Copy)]
struct MapScope {
    grid: Grid,
    gid_table_index: usize,
}

impl<'a> Decoder<'a> {
    /// The document takes its grid, size and properties from the root node `map`.
    fn new(context: &'a Context<'a>, map: Node) -> Result<Self, Error> {
        let document = Document {
            parallax_origin: map.get_vector(["parallaxoriginx", "parallaxoriginy"], Vec2::ZERO)?,
            background_color: map.get_text("backgroundcolor")?.and_then(properties::parse_color),
            properties: properties::decode_properties(map)?,
            ..Document::new(decode_grid(map)?, decode_size(map)?)
        };
        let (tileset_indices, templates, open_paths) = Default::default();
        Ok(Self { context, document, tileset_indices, templates, open_paths })
    }

    /// Adds the tilesets and layers of `map`, whose layers inherit from `parent`.
    fn add_map(&mut self, map: Node, parent: &Layer) -> Result<(), Error> {
        let mut gid_table = GidTable::default();
        for node in map.get_items("tilesets")? {
            let entry = self.add_tileset_reference(node)?;
            gid_table.0.push(entry);
            self.document.listed_tilesets.push(entry.1);
            if gid_table.0.len() > crate::map::context::MAX_TILESETS {
                return Err(tilesets::create_tileset_limit_error(node));
            }
        }
        gid_table.0.sort_by_key(|&(first_gid, _)| first_gid);
        let scope = MapScope { grid: decode_grid(map)?, gid_table_index: self.document.gid_tables.len() };
        self.document.gid_tables.push(gid_table);
        self.load_templates(map, true)?;
        self.add_layers(map, "$", parent, scope)
    }

    /// Parses the external tileset or template at `path`, and passes its root to `decode`.
    fn decode_external_file<T>(
        &mut self,
        path: &str,
        bytes: &[u8],
        root_name: &str,
        decode: impl FnOnce(&mut Self, Node) -> Result<T, Error>,
    ) -> Result<T, Error> {
        /// A map uses a template, which uses a tileset, whose collision shapes use a template.
        const MAX_OPEN_FILES: usize = 8;
        if self.open_paths.len() == MAX_OPEN_FILES || self.open_paths.iter().any(|open| open == path) {
            let message = format!("it references itself through a template; {ADVICE}");
            return Err(Error::invalid(self.context.source.describe(path), message));
        }
        let file = File::parse(self.context, path, bytes, root_name)?;
        self.open_paths.push(path.to_owned());
        let decoded = decode(self, file.get_root());
        self.open_paths.pop();
        decoded
    }
}

/// Columns and rows, or `None` for an infinite map.
fn decode_size(map: Node) -> Result<Option<UVec2>, Error> {
    let size = UVec2::new(map.require_integer("width")?, map.require_integer("height")?);
    Ok((map.get_bool("infinite")? != Some(true)).then_some(size))
}

fn decode_grid(map: Node) -> Result<Grid, Error> {
    const RENDER_ORDERS: &[(&str, BVec2)] = &[
        ("right-down", BVec2::new(false, false)),
        ("right-up", BVec2::new(false, true)),
        ("left-down", BVec2::new(true, false)),
        ("left-up", BVec2::new(true, true)),
    ];
    let cell = UVec2::new(map.require_integer("tilewidth")?, map.require_integer("tileheight")?).as_vec2();
    let backwards = map.get_enum("renderorder", RENDER_ORDERS)?.unwrap_or_default();
    let columns = map.get_enum("staggeraxis", &[("x", true), ("y", false)])?.unwrap_or(false);
    let even = map.get_enum("staggerindex", &[("even", true), ("odd", false)])?.unwrap_or(false);
    let side = map.get_integer::<i32>("hexsidelength")?.unwrap_or(0).max(0) as f32;
    let skew = map.get_vector(["skewx", "skewy"], Vec2::ZERO)?;
    let apex = (map.require_integer::<u32>("height")? as f32 * cell.x / 2.0).floor();
    let layouts = [
        ("orthogonal", Layout::Rectangular { skew: Vec2::ZERO, backwards }),
        ("oblique", Layout::Rectangular { skew, backwards }),
        ("isometric", Layout::Isometric { apex }),
        ("staggered", Layout::Staggered { columns, even, side: None }),
        ("hexagonal", Layout::Staggered { columns, even, side: Some(side) }),
    ];
    let layout = map.get_enum("orientation", &layouts)?;
    Ok(Grid { cell, layout: layout.ok_or_else(|| map.create_member_error("orientation", "non-empty"))? })
}

/// The class of an object or a tile. Tiled 1.9 wrote `class`, and other versions write `type`.
fn decode_class<'a>(node: Node<'a>) -> Result<Option<&'a str>, Error> {
    Ok(node.get_text("type")?.filter(|class| !class.is_empty()).or(node.get_text("class")?))
}

fn decode_opacity(node: Node) -> Result<Option<f32>, Error> {
    Ok(node.get_float("opacity")?.map(|opacity| if opacity.is_nan() { 1.0 } else { opacity.clamp(0.0, 1.0) }))
}

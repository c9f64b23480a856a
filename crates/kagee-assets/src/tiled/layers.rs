//! Layers. A group's attributes are merged into the layers that it contains.

use super::properties::{decode_properties, parse_color};
use super::tilesets::decode_image;
use super::tree::{Node, Value};
use super::{Decoder, MapScope, decode_opacity};
use crate::Error;
use crate::map::cells::{Chunk, ChunkData, EncodedCells};
use crate::map::context::format_label;
use crate::map::document::{ContentData, LayerData, create_empty_layer};
use crate::map::keys::{TILE_KEYS, estimate_size};
use glam::{BVec2, IVec2, Vec2};
use kagee_data::Color;
use kagee_data::map::{Layer, MAX_LAYERS};

#[derive(Clone, Copy, PartialEq)]
enum LayerType {
    Tiles,
    Objects,
    Image,
    Group,
}

const LAYER_TYPES: &[(&str, LayerType)] = &[
    ("tilelayer", LayerType::Tiles),
    ("objectgroup", LayerType::Objects),
    ("imagelayer", LayerType::Image),
    ("group", LayerType::Group),
];

impl Decoder<'_> {
    /// Adds the layers of the map or group `owner`, which inherit from `parent`. `json_path` is the path of `owner`.
    pub fn add_layers(
        &mut self,
        owner: Node,
        json_path: &str,
        parent: &Layer,
        scope: MapScope,
    ) -> Result<(), Error> {
        for (index, node) in owner.get_items("layers")?.enumerate() {
            let json_path = format!("{json_path}.layers[{index}]");
            let layer_type = node.get_enum("type", LAYER_TYPES)?;
            let layer_type = layer_type.ok_or_else(|| node.create_member_error("type", "non-empty"))?;
            let layer = self.decode_layer(node, layer_type, parent)?;
            let content = match layer_type {
                LayerType::Group => {
                    self.add_layers(node, &json_path, &layer, scope)?;
                    continue;
                }
                LayerType::Tiles => {
                    ContentData::Tiles(self.decode_cells(node, json_path)?, scope.gid_table_index)
                }
                LayerType::Objects => ContentData::Objects(self.decode_objects(node, layer.offset, scope)?),
                LayerType::Image => {
                    let is_repeated = |key| node.get_bool(key).map(Option::unwrap_or_default);
                    let repeats = BVec2::new(is_repeated("repeatx")?, is_repeated("repeaty")?);
                    let image = decode_image(node)?;
                    image.map_or(ContentData::Objects(Vec::new()), |image| ContentData::Image(image, repeats))
                }
            };
            if self.document.layers.len() == MAX_LAYERS {
                return Err(self
                    .context
                    .create_error(format!("it has more than {MAX_LAYERS} layers; split it")));
            }
            self.document.layers.push(LayerData { layer, content });
        }
        Ok(())
    }

    /// Everything but the layer's content.
    fn decode_layer(&self, node: Node, layer_type: LayerType, parent: &Layer) -> Result<Layer, Error> {
        let name = node.get_text("name")?.unwrap_or_default();
        let get_label = || format_label("layer", name);
        if let Some(mode) = node.get_text("mode")?.filter(|&mode| mode != "normal") {
            self.context
                .add_notice(format!("{}: its blend mode, {mode:.40}, is drawn as normal", get_label()));
        }
        // Before Tiled 0.15 an image layer had a position instead of an offset.
        let has_offset = node.get_member("offsetx").or(node.get_member("offsety")).is_some();
        let offset_keys =
            if layer_type == LayerType::Image && !has_offset { ["x", "y"] } else { ["offsetx", "offsety"] };
        let mut properties = decode_properties(node)?;
        let keys = self.context.read_keys(&properties, TILE_KEYS, get_label);
        self.context.reserve_bytes(estimate_size(&parent.properties))?;
        for (name, value) in &parent.properties {
            properties.entry(name.clone()).or_insert_with(|| value.clone());
        }
        Ok(Layer {
            class: node.get_text("class")?.unwrap_or_default().to_owned(),
            visible: node.get_bool("visible")? != Some(false) && parent.visible,
            offset: parent.offset + node.get_vector(offset_keys, Vec2::ZERO)?,
            parallax: parent.parallax * node.get_vector(["parallaxx", "parallaxy"], Vec2::ONE)?,
            tint: decode_tint(node, parent.tint)?,
            properties,
            keys: match (keys, &parent.keys) {
                (Some(keys), Some(inherited)) => Some(Box::new(keys.over(inherited))),
                (keys, inherited) => keys.or_else(|| inherited.clone()),
            },
            grid: parent.grid,
            map_index: parent.map_index,
            ..create_empty_layer(name)
        })
    }

    fn decode_cells(&self, layer: Node, json_path: String) -> Result<EncodedCells, Error> {
        // XML has the encoding and the chunks on `<data>`, and JSON has them on the layer.
        let node = if layer.is_json() { layer } else { layer.get_object("data")?.unwrap_or(layer) };
        let chunks = match node.get_member("chunks").map(|member| member.value) {
            Some(Value::Chunks(chunks)) => chunks.clone(),
            Some(_) => node.get_items("chunks")?.map(decode_chunk).collect::<Result<_, _>>()?,
            None if layer.is_json() => vec![decode_chunk(layer)?],
            None => Vec::new(),
        };
        self.context.reserve_blocks(chunks.iter().map(Chunk::count_blocks).sum())?;
        Ok(EncodedCells {
            encoding: node.get_text("encoding")?.unwrap_or_default().to_owned(),
            compression: node.get_text("compression")?.unwrap_or_default().to_owned(),
            chunks,
            file_name: node.file.name.clone(),
            location: if layer.is_json() { json_path } else { node.format_location() },
        })
    }
}

/// The product of the layer's tint and opacity with `parent_tint`.
fn decode_tint(layer: Node, parent_tint: Color) -> Result<Color, Error> {
    // Tiled ignores a tint that does not start with `#`.
    let text = layer.get_text("tintcolor")?.filter(|text| text.starts_with('#'));
    let tint =
        text.map(|text| parse_color(text).ok_or_else(|| layer.create_member_error("tintcolor", "a colour")));
    let tint = tint.transpose()?.unwrap_or(Color::WHITE);
    // Tiled multiplies tints as sRGB values.
    let rgb = match tint == Color::WHITE {
        true => parent_tint.rgb(),
        false => (tint.rgb().map(Color::encode) * parent_tint.rgb().map(Color::encode)).map(Color::decode),
    };
    Ok(Color(rgb.extend(tint.alpha() * decode_opacity(layer)?.unwrap_or(1.0) * parent_tint.alpha())))
}

/// A JSON chunk, or a finite JSON layer.
fn decode_chunk(node: Node) -> Result<Chunk, Error> {
    let data = match node.get_member("data").map(|member| member.value) {
        Some(Value::Gids(gids)) => ChunkData::Gids(gids.clone()),
        Some(Value::Text(text)) => ChunkData::Text(text.to_string().into()),
        _ => return Err(node.create_member_error("data", "an array or a string")),
    };
    let origin = IVec2::new(node.get_integer("x")?.unwrap_or(0), node.get_integer("y")?.unwrap_or(0));
    let size = IVec2::new(node.require_integer("width")?, node.require_integer("height")?);
    Chunk::new(origin, size, data).map_err(|problem| node.create_error(problem))
}

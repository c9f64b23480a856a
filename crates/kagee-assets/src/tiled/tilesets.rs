//! Tilesets, embedded or external, and image references.

use super::properties::{decode_legacy_properties, decode_properties, parse_color};
use super::tree::{Node, Value};
use super::{Decoder, decode_class};
use crate::Error;
use crate::map::cells::decode_base64;
use crate::map::context::MAX_TILESETS;
use crate::map::document::{GidTable, ImageKey, ImageSource, Sheet, TileData, TilesetData};
use glam::{IVec2, UVec2, Vec2};
use kagee_data::map::Tileset;
use std::collections::BTreeMap;

const OBJECT_ANCHORS: &[(&str, Option<Vec2>)] = &[
    ("unspecified", None),
    ("topleft", Some(Vec2::new(0.0, 0.0))),
    ("top", Some(Vec2::new(0.5, 0.0))),
    ("topright", Some(Vec2::new(1.0, 0.0))),
    ("left", Some(Vec2::new(0.0, 0.5))),
    ("center", Some(Vec2::new(0.5, 0.5))),
    ("right", Some(Vec2::new(1.0, 0.5))),
    ("bottomleft", Some(Vec2::new(0.0, 1.0))),
    ("bottom", Some(Vec2::new(0.5, 1.0))),
    ("bottomright", Some(Vec2::new(1.0, 1.0))),
];

pub(super) fn create_tileset_limit_error(node: Node) -> Error {
    let message =
        format!("{}: the map has more than {MAX_TILESETS} tilesets; split it", node.format_location());
    Error::invalid(&node.file.name, message)
}

impl Decoder<'_> {
    /// Adds the tileset that `node` embeds or references. Returns its first GID and its index in the document.
    pub fn add_tileset_reference(&mut self, node: Node) -> Result<(u32, usize), Error> {
        let (first_gid, path) = (node.get_integer("firstgid")?.unwrap_or(1), node.get_path("source")?);
        if let Some(&index) = path.as_ref().and_then(|path| self.tileset_indices.get(path)) {
            return Ok((first_gid, index));
        }
        let data = match path.as_deref().map(|path| (path, self.context.read_file(path))) {
            None => self.decode_tileset(node)?,
            Some((path, Ok(bytes))) => {
                self.decode_external_file(path, &bytes, "tileset", Self::decode_tileset)?
            }
            Some((path, Err(error @ Error::Missing { .. }))) => {
                let name = path.rsplit('/').next().unwrap_or_default().to_owned();
                let tileset = Tileset { name, ..Tileset::default() };
                TilesetData { tileset, missing_file: Some(error), ..TilesetData::default() }
            }
            Some((_, Err(error))) => return Err(error),
        };
        let index = self.document.tilesets.len();
        if index == MAX_TILESETS {
            return Err(create_tileset_limit_error(node));
        }
        self.document.tilesets.push(data);
        self.tileset_indices.extend(path.map(|path| (path, index)));
        Ok((first_gid, index))
    }

    fn decode_tileset(&mut self, node: Node) -> Result<TilesetData, Error> {
        let offset = node.get_object("tileoffset")?.map(|offset| offset.get_vector(["x", "y"], Vec2::ZERO));
        let fill_modes = [("stretch", false), ("preserve-aspect-fit", true)];
        let tileset = Tileset {
            name: node.get_text("name")?.unwrap_or_default().to_owned(),
            offset: offset.transpose()?.unwrap_or_default(),
            fills_cell: node.get_enum("tilerendersize", &[("tile", false), ("grid", true)])? == Some(true),
            keeps_aspect: node.get_enum("fillmode", &fill_modes)? == Some(true),
            properties: decode_properties(node)?,
            keys: None,
        };
        Ok(TilesetData {
            tileset,
            sheet: decode_image(node)?.map(|image| decode_sheet(node, image)).transpose()?,
            tiles: self.decode_tiles(node)?,
            object_anchor: node.get_enum("objectalignment", OBJECT_ANCHORS)?.flatten(),
            ..TilesetData::default()
        })
    }

    fn decode_tiles(&mut self, tileset: Node) -> Result<Vec<TileData>, Error> {
        let mut tiles = BTreeMap::new();
        // JSON before Tiled 1.2 has objects whose keys are tile IDs, and keeps the properties separately.
        let parse_id = |key: &str, node: Node| {
            key.parse::<u32>().map_err(|_| node.create_error(format!("\"{key:.20}\" is not a tile ID")))
        };
        match tileset.get_member("tiles") {
            Some(legacy_tiles @ Node { value: Value::Object(..), .. }) => {
                for (key, node) in legacy_tiles.iter_members() {
                    tiles.insert(parse_id(key, node)?, self.decode_tile(node)?);
                }
            }
            _ => {
                for node in tileset.get_items("tiles")? {
                    tiles.insert(node.require_integer("id")?, self.decode_tile(node)?);
                }
            }
        }
        let iter_members = |key| tileset.get_member(key).into_iter().flat_map(Node::iter_members);
        let types = BTreeMap::from_iter(iter_members("tilepropertytypes"));
        for (key, values) in iter_members("tileproperties") {
            let properties = decode_legacy_properties(values, types.get(key).copied())?;
            tiles.entry(parse_id(key, values)?).or_default().properties = properties;
        }
        Ok(tiles.into_iter().map(|(id, tile)| TileData { id, ..tile }).collect())
    }

    /// Everything but the tile's ID.
    fn decode_tile(&mut self, node: Node) -> Result<TileData, Error> {
        let get_integer = |key| node.get_integer(key).map(Option::unwrap_or_default);
        let decode_frame = |frame: Node| {
            Ok((
                frame.require_integer("tileid")?,
                f64::from(frame.require_integer::<u32>("duration")?) / 1000.0,
            ))
        };
        let mut shapes = Vec::new();
        if let Some(group) = node.get_object("objectgroup")? {
            self.load_templates(group, false)?;
            for object in group.get_items("objects")? {
                shapes.push(self.decode_object(object, &GidTable::default())?.into_object());
            }
        }
        Ok(TileData {
            id: 0,
            class: decode_class(node)?.unwrap_or_default().to_owned(),
            image: decode_image(node)?,
            rectangle: [
                IVec2::new(get_integer("x")?, get_integer("y")?),
                IVec2::new(get_integer("width")?, get_integer("height")?),
            ],
            animation: node.get_items("animation")?.map(decode_frame).collect::<Result<_, Error>>()?,
            shapes,
            properties: decode_properties(node)?,
        })
    }
}

/// As in Tiled, the tile count comes from the image, which may have grown since the tileset was saved.
fn decode_sheet(tileset: Node, image: ImageKey) -> Result<Sheet, Error> {
    let get_length = |key| match tileset.require_integer(key)? {
        0 => Err(tileset.create_member_error(key, "at least 1")),
        length => Ok(length),
    };
    Ok(Sheet {
        image,
        tile_size: UVec2::new(get_length("tilewidth")?, get_length("tileheight")?),
        margin: tileset.get_integer("margin")?.unwrap_or(0),
        spacing: tileset.get_integer("spacing")?.unwrap_or(0),
        tile_counts: None,
    })
}

/// The image of a tileset, a tile or an image layer: a path, a data URI, or Base64 in a `<data>` element.
pub(super) fn decode_image(owner: Node) -> Result<Option<ImageKey>, Error> {
    let (node, source_key, color_key) = match owner.get_member("image") {
        None => return Ok(None),
        Some(_) if owner.is_json() => (owner, "image", "transparentcolor"),
        Some(element @ Node { value: Value::Object(..), .. }) => (element, "source", "trans"),
        Some(_) => return Ok(None),
    };
    let data_uri =
        node.get_text(source_key)?.and_then(|source| source.strip_prefix("data:")?.split_once(','));
    let data_element = node.get_member("data").and_then(|data| data.get_member("value")?.as_text());
    let source = if let Some(base64) = data_uri.map(|(_, data)| data).or(data_element) {
        let bytes = decode_base64(base64).map_err(|error| {
            node.create_error(format!("the embedded image is not valid Base64 ({error})"))
        })?;
        ImageSource::Embedded(bytes.into())
    } else if let Some(path) = node.get_path(source_key)? {
        ImageSource::File(path.into())
    } else {
        return Ok(None);
    };
    let parse_rgb = |text| {
        let color = parse_color(text).ok_or_else(|| node.create_member_error(color_key, "a colour"))?;
        let [red, green, blue, _] = color.to_srgba();
        Ok::<_, Error>([red, green, blue])
    };
    let transparent_color =
        node.get_text(color_key)?.filter(|text| !text.is_empty()).map(parse_rgb).transpose()?;
    Ok(Some(ImageKey { transparent_color, ..source.into() }))
}

//! Which reader a file is for: by its extension in any case, or for `.json` by its content.

use crate::map::split_level_name;
use crate::signature::{reject_unsupported, strip_bom};
use crate::{Error, Source, json, read_map, read_model, read_sprite};
use kagee_data::Model;
use serde::de::IgnoredAny;
use std::collections::HashMap;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Meshes: glTF or VRM.
    Model,
    /// An image, an Aseprite file or an atlas.
    Sprite,
    /// A Tiled map or world, or an LDtk project.
    Map,
}

impl Kind {
    /// The kind that the extension of `path` stands for, if any. A `.json` file may be of any kind, which
    /// [`Kind::detect`] finds out; here it counts as a sprite.
    pub fn of(path: &str) -> Option<Self> {
        match extension(split_level_name(path).0).as_str() {
            "gltf" | "glb" | "vrm" => Some(Self::Model),
            "aseprite" | "ase" | "json" | "png" | "jpg" | "jpeg" | "webp" | "bmp" => Some(Self::Sprite),
            // The sprite reader rejects a libGDX atlas by name.
            "atlas" => Some(Self::Sprite),
            "tmx" | "tmj" | "world" | "ldtk" => Some(Self::Map),
            _ => None,
        }
    }

    /// The kind of the file at `path`. Only a `.json` file is read, and it is an error if that holds no asset.
    pub fn detect(source: &dyn Source, path: &str) -> Result<Option<Self>, Error> {
        if extension(path) != "json" {
            return Ok(Self::of(path));
        }
        let bytes = source.read(path)?;
        detect_json_kind(&bytes).map(Some).map_err(|problem| Error::invalid(source.describe(path), problem))
    }
}

/// Tells the JSON formats apart by their top-level keys.
pub(crate) fn detect_json_kind(bytes: &[u8]) -> Result<Kind, String> {
    reject_unsupported(bytes).map_err(|problem| problem.to_string())?;
    json::check_size(bytes).map_err(|problem| format!("{problem}; split it"))?;
    let keys: HashMap<String, IgnoredAny> = serde_json::from_slice(strip_bom(bytes))
        .map_err(|error| format!("it is not a JSON object in UTF-8 ({error}); export it again"))?;
    let has_key = |key: &str| keys.contains_key(key);
    // glTF has `textures` too, so it is tested first.
    if has_key("asset") {
        Ok(Kind::Model)
    } else if has_key("frames") || has_key("textures") {
        Ok(Kind::Sprite)
    } else if has_key("layers") && has_key("tilesets") || has_key("defs") && has_key("levels") {
        Ok(Kind::Map)
    } else {
        Err("it is JSON, but not an atlas (which has `frames` or `textures`), a map or a glTF model"
            .to_owned())
    }
}

/// Reads a model, a sprite or a map, ready to be added to a renderer. A file of no known [`Kind`] is
/// read as glTF.
pub fn read(source: &dyn Source, path: &str) -> Result<Model, Error> {
    match Kind::detect(source, path)? {
        Some(Kind::Model) | None => read_model(source, path),
        Some(Kind::Sprite) => (read_sprite(source, path)?.into_model())
            .map_err(|error| Error::invalid(source.describe(path), error.to_string())),
        Some(Kind::Map) => Ok(read_map(source, path)?.into_model()),
    }
}

/// In lower case, with no dot.
pub(crate) fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Memory;

    #[test]
    fn a_json_file_is_told_apart_by_its_content() {
        let detect =
            |text: &str| Kind::detect(&Memory::from_iter([("a.JSON".to_owned(), text.into())]), "a.JSON");
        for (text, expected) in [
            (r#"{ "textures": [], "asset": { "version": "2.0" } }"#, Kind::Model),
            ("\u{feff}{ \"frames\": {} }", Kind::Sprite),
            (r#"{ "textures": [], "meta": {} }"#, Kind::Sprite),
            (r#"{ "type": "map", "layers": [], "tilesets": [] }"#, Kind::Map),
            (r#"{ "defs": {}, "levels": [] }"#, Kind::Map),
        ] {
            assert_eq!(detect(text), Ok(Some(expected)), "{text}");
        }
        assert!(detect(r#"{ "name": "game" }"#).unwrap_err().to_string().contains("not an atlas"));
        assert!(detect("{\n\"frames\": [}").unwrap_err().to_string().contains("line 2"));
    }
}

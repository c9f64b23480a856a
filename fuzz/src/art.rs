//! The files that an input can name: one of each kind, whatever it is called.

use crate::tree::merge;
use kagee_assets::{Error, Source};
use serde_json::Value;
use std::sync::{Arc, LazyLock};

macro_rules! export {
    ($name:literal) => {
        &include_bytes!(concat!("../../crates/kagee-assets/tests/exports/", $name))[..]
    };
}

/// Extensions that can be laid over any model: VRM 1.0, a VRM clip, VRM 0.x, and the rest.
pub static FRAGMENTS: LazyLock<[Value; 4]> = LazyLock::new(|| {
    let texts = [
        include_str!("../fragments/vrm-1.json"),
        include_str!("../fragments/vrma.json"),
        include_str!("../fragments/vrm-0.json"),
        include_str!("../fragments/extensions.json"),
    ];
    texts.map(|text| serde_json::from_str(text).expect("each fragment is JSON"))
});

/// An avatar, and a clip for it.
static FIGURES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    [0, 1].map(|fragment| {
        let (mut json, binary) = split_model(export!("figure.glb")).expect("it is a model");
        merge(&mut json, &FRAGMENTS[fragment]);
        join_model(&json, binary)
    })
});

/// The input, as the file called `input` with some extension, and art for every other name.
pub struct Art<'a>(pub &'a [u8]);

impl Source for Art<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        Ok(Arc::from(match path.rsplit_once('.').unwrap_or_default() {
            (_, "kageebake") => return Err(Error::missing(path)),
            ("input", _) => self.0,
            (_, "png" | "jpg" | "jpeg" | "PNG") => export!("picture.png"),
            (_, "ktx2") => export!("compressed/etc1s.ktx2"),
            (_, "bin") => &[0; 8192],
            (_, "glb" | "gltf") => export!("figure.glb"),
            (_, "vrm") => &FIGURES[0],
            (_, "vrma") => &FIGURES[1],
            (_, "tmx") => include_bytes!("../fragments/map.tmx"),
            (_, "tsx") => br#"<tileset tilewidth="8" tileheight="8"><image source="a.png"/></tileset>"#,
            (_, "tx") => br#"<template><tileset firstgid="1" source="a.tsx"/><object gid="2"/></template>"#,
            _ => return Err(Error::missing(path)),
        }))
    }
}

/// The JSON and the binary chunk of a `.glb`, or the JSON of a `.gltf`.
pub fn split_model(file: &[u8]) -> Option<(Value, &[u8])> {
    let (text, rest) = match file.strip_prefix(b"glTF") {
        Some(_) => {
            file.get(20..)?.split_at_checked(u32::from_le_bytes(*file[12..].first_chunk()?) as usize)?
        }
        None => (file, &[][..]),
    };
    Some((serde_json::from_slice(text).ok()?, rest.get(8..).unwrap_or_default()))
}

/// A `.glb`.
pub fn join_model(json: &Value, binary: &[u8]) -> Vec<u8> {
    let (text, word) = (json.to_string().into_bytes(), |number: usize| (number as u32).to_le_bytes());
    let header = [*b"glTF", word(2), word(28 + text.len() + binary.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(binary.len()), b"BIN\0", binary].concat()
}

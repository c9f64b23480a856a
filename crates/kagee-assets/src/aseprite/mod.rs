//! Aseprite's own files.
//!
//! The binary format is read here because the crates for it either cannot draw tilemap layers or
//! panic on a damaged file.

mod blend;
mod bytes;
mod compose;
mod document;
#[cfg(test)]
mod tests;

pub(crate) use blend::{blend, find_blend_mode};
pub(crate) use compose::trim_canvas;

use crate::notices::Notices;
use crate::signature::reject_unsupported;
use crate::{Error, Source, atlas, kind::extension, read_image};
use kagee_data::Sprite;

/// Reads an Aseprite file (`.aseprite`, `.ase`), an atlas (`.json`) with its images, or any other image as one
/// frame.
pub fn read_sprite(source: &dyn Source, path: &str) -> Result<Sprite, Error> {
    match extension(path).as_str() {
        "aseprite" | "ase" => read_aseprite(source, path),
        "json" => atlas::read(source, path),
        _ => read_image(source, path).map(Sprite::from),
    }
}

fn read_aseprite(source: &dyn Source, path: &str) -> Result<Sprite, Error> {
    let (bytes, file_name, notices) = (source.read(path)?, source.describe(path), Notices::default());
    reject_unsupported(&bytes).map_err(|problem| problem.in_file(file_name.clone()))?;
    let sprite = document::Document::read(&bytes).and_then(|document| compose::flatten(document, &notices));
    let sprite = sprite.map_err(|problem| Error::invalid(&file_name, problem))?;
    Ok(Sprite { notices: notices.into_messages(&file_name), ..sprite })
}

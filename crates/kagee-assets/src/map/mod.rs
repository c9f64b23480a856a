//! Tile maps. The Tiled and LDtk readers each produce a [`document::Document`], from which one builder makes
//! the [`TileMap`].

mod builder;
pub(crate) mod cells;
pub(crate) mod context;
pub(crate) mod document;
mod images;
pub(crate) mod keys;
#[cfg(test)]
pub(crate) mod test_support;
mod tiles;

pub use context::{MAX_MAP_BYTES, MAX_MAP_CELLS};

use crate::kind::extension;
use crate::{Error, Source, join, ldtk, tiled};
use context::Context;
use kagee_data::map::TileMap;

/// Reads a Tiled map (`.tmx`, `.tmj`, `.json`), a Tiled world (`.world`) or an LDtk project (`.ldtk`), with the
/// files that it references.
///
/// `game.ldtk#Cave` reads only the level or world named `Cave`.
pub fn read_map(source: &dyn Source, path: &str) -> Result<TileMap, Error> {
    let (path, level_name) = split_level_name(path);
    let path = join("", path);
    let context = Context::new(source, &path);
    let bytes = context.read_file(&path)?;
    let document = match extension(&path).as_str() {
        "ldtk" => ldtk::read_project(&context, &bytes, level_name),
        "json" if ldtk::is_project(&bytes) => ldtk::read_project(&context, &bytes, None),
        "world" => tiled::read_world(&context, &bytes),
        _ => tiled::read_map(&context, &bytes),
    }?;
    drop(bytes);
    let mut map = builder::build_map(&context, document)?;
    map.notices = context.into_notices();
    Ok(map)
}

/// Splits `game.ldtk#Cave` into the file's path and the level's name. In any other path, `#` is an ordinary
/// character.
pub fn split_level_name(path: &str) -> (&str, Option<&str>) {
    match path.rsplit_once('#') {
        Some((file, name)) if extension(file) == "ldtk" && !name.contains(['.', '/', '\\']) => {
            (file, Some(name))
        }
        _ => (path, None),
    }
}

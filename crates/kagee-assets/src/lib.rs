//! Reads glTF models, Aseprite sprites, atlases, Tiled and LDtk maps and images for the kagee renderer.
//!
//! The readers take their bytes from a [`Source`], so the same code serves a folder, art built into
//! a program and files dropped on a web page. [`Folder`] alone touches the file system.

mod aseprite;
mod atlas;
mod error;
mod folder;
mod gltf;
mod image;
mod json;
mod kind;
mod ktx2;
mod ldtk;
mod map;
mod notices;
mod shader;
mod signature;
mod source;
mod tags;
mod tiled;

pub use self::image::{MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE, MAX_MODEL_PIXELS, read_image};
pub use aseprite::read_sprite;
pub use atlas::MAX_ATLAS_PAGES;
pub use error::Error;
pub use folder::{Folder, MAX_FILE_BYTES, load, load_image, load_map, load_sprite};
pub use gltf::{
    MAX_MODEL_BYTES, MAX_MODEL_PARTS, MAX_MODEL_TRIANGLES, MAX_NODE_DEPTH, MAX_NODES, check_extras,
    read_extras, read_model,
};
pub use kind::{Kind, read};
pub use map::{MAX_MAP_BYTES, MAX_MAP_CELLS, read_map, split_level_name};
pub use shader::read_shader;
pub use source::{Memory, Source, join};

//! The pixel art of the forest: a Tiled map, its tilesets, and sprite sheets, all in one small palette.
//!
//! Light comes from the upper left. Places are in pixels, right and down from a picture's top left corner.

mod canvas;
pub mod cast;
mod ground;
mod houses;
mod layout;
pub mod map;
mod palette;
mod props;
mod trees;

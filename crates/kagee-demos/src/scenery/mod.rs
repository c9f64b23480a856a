//! Everything that stands still, one family to a file. Each model stands on the origin and faces +Z.

pub mod boats;
pub mod cave;
pub mod gallery;
pub mod garden;
pub mod harbour;
pub mod houses;
pub mod landmarks;
pub mod lights;
mod palette;
pub mod props;
pub mod snow;
pub mod terrain;
pub mod trees;

//! Bakes small scenes and reads the result as the renderer would, with no GPU.

mod file;
mod key;
mod light;
mod sun;
mod targets;

//! Headless Bevy apps, whose images are compared with kagee's rendering of the same scene file, or with Bevy's own.

mod architecture;
mod assets;
mod basic_scene;
mod cameras;
mod changes;
mod fixture;
mod images;
mod interop;
mod meshes;
mod models;
mod scenes;
mod settings;
mod sprite_modes;
mod sprites;

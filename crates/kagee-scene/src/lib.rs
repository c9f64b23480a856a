//! Reads kagee's scene files and plays them on a renderer.
//!
//! A [`Scene`] is read, loaded and checked with no GPU, so whatever is wrong with it comes back at once
//! as [`Problems`], each at its line. A [`Stage`] is a scene put on a [`kagee::Renderer`].
//!
//! ```no_run
//! # fn play(renderer: &mut kagee::Renderer) -> Result<(), Box<dyn std::error::Error>> {
//! use kagee_scene::{Scene, Stage};
//!
//! let scene = Scene::open("village.toml")?;
//! let stage = Stage::new(&scene, renderer)?;
//! // Each frame:
//! stage.seek(renderer, 1.5)?;
//! let camera = stage.camera(16.0 / 9.0);
//! # Ok(()) }
//! ```

mod attach;
mod bare;
mod cache;
mod cards;
mod cast;
mod effects;
mod file;
mod follow;
mod framing;
mod gait;
mod inapplicable;
mod library;
mod limits;
mod look;
mod problem;
mod route;
mod scatter;
mod scene;
mod shaders;
mod stage;

pub use cache::Cache;
#[cfg(feature = "schema")]
pub use file::schema::schema;
pub use limits::{MAX_OBJECTS, MAX_SCENE_BYTES};
pub use problem::{Problem, Problems};
pub use scene::Scene;
pub use stage::{Member, Stage};

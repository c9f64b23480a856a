//! Fixtures and assertions for the tests of kagee's crates. This crate is not published.
//!
//! | Cargo feature | Provides |
//! |---|---|
//! | none | the paths of test data |
//! | `bake` | `bake::BakeScene`: a scene to bake on the CPU |
//! | `gpu` | `TestRenderer` and `RenderedImage`: pixel tests through the renderer's API |
//! | `imports` | `imports::ImportRules`: checks a crate's imports against its layers |
//! | `scene` | `TestScene` and `SceneFixture`: pixel tests of scene files |

#[cfg(feature = "bake")]
pub mod bake;
#[cfg(feature = "gpu")]
mod builders;
#[cfg(feature = "imports")]
pub mod imports;
mod paths;
#[cfg(feature = "gpu")]
mod rendered_image;
#[cfg(feature = "gpu")]
mod renderer;
#[cfg(feature = "scene")]
mod scene_fixture;
#[cfg(feature = "scene")]
mod test_scene;

pub use paths::*;
#[cfg(feature = "gpu")]
pub use {builders::*, rendered_image::*, renderer::*};
#[cfg(feature = "scene")]
pub use {scene_fixture::SceneFixture, test_scene::TestScene};

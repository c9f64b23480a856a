//! kagee's toon look, shadows, silhouettes and mirrors in a Bevy game.
//!
//! Add [`KageePlugin`], and put [`KageeCamera`] on a camera. Every `Mesh3d` with a `StandardMaterial` is then
//! drawn by kagee, and each key of the scene file is a component that an entity's children inherit.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_kagee::{KageeCamera, KageePlugin, Outline, Role, Silhouette};
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, KageePlugin)).add_systems(Startup, spawn).run();
//! }
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     let view = Transform::from_xyz(0.0, 4.0, 7.0).looking_at(Vec3::ZERO, Vec3::Y);
//!     commands.spawn((Camera3d::default(), KageeCamera::default(), view));
//!     commands.spawn((WorldAssetRoot(assets.load("ground.glb#Scene0")), Role::Ground));
//!     commands.spawn((
//!         WorldAssetRoot(assets.load("hero.glb#Scene0")),
//!         Role::Actor,
//!         Outline::default(),
//!         Silhouette::default(),
//!     ));
//! }
//! ```
//!
//! There is no prelude, because Bevy's also has an `Outline` and a `Material`. An explicit import takes precedence
//! over those.

// Bevy systems declare all their data in their parameters.
#![allow(clippy::type_complexity, clippy::too_many_arguments)]

// Three layers, each of which imports only those before it: `components`, `sync` and `render`.
mod components;
mod plugin;
mod render;
mod sync;

pub use components::assets::{Clips, KageeModel, KageeShader, ModelFile, SceneFile, Sheet};
pub use components::camera::{KageeCamera, NoShortcuts, SceneCamera};
pub use components::effects::{Emitter, Lamp};
pub use components::environment::Environment;
pub use components::messages::{ClipEnded, Refused, SwayEvent};
pub use components::object::{Joint, KageeObject, ModelInstance, RenderedByKagee};
pub use components::renderer::Kagee;
pub use components::scene::{KageeScene, SceneObject, SceneObjects, SceneReady};
pub use components::schedule::{KageeSync, KageeSystems};
pub use components::settings::*;
pub use kagee;
pub use plugin::KageePlugin;

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy-assets.md")]
struct AssetsManual;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

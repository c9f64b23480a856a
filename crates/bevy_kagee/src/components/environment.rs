//! The settings of the whole scene.

use bevy::prelude::*;

/// The sun, the sky, the shadows, the atmosphere, and the materials, sways and effects that components name.
#[derive(Resource, Reflect, Deref, DerefMut, Clone, Debug, PartialEq)]
#[reflect(Resource, Default, Clone)]
#[type_path = "bevy_kagee::environment"]
pub struct Environment {
    /// The tables of a scene file. The asset server loads the paths in them.
    #[deref]
    pub settings: kagee::Environment,
    /// Whether a sun, an ambient light or a background that has its default value is taken from Bevy's
    /// `DirectionalLight`, `GlobalAmbientLight` or clear colour.
    pub from_bevy: bool,
}

impl Default for Environment {
    fn default() -> Self {
        kagee::Environment::default().into()
    }
}

impl From<kagee::Environment> for Environment {
    fn from(settings: kagee::Environment) -> Self {
        Self { settings, from_bevy: true }
    }
}

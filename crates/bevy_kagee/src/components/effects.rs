//! Point lights and particle emitters that follow an entity. Children do not inherit them.

use bevy::prelude::*;

/// A point light whose `position` is relative to its entity. It overrides a `PointLight` on the same entity.
#[derive(Component, Reflect, Deref, DerefMut, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_kagee::lamps"]
#[require(Transform, Visibility)]
#[doc(alias = "PointLight")]
pub struct Lamp(pub kagee::Lamp);

/// Plays a particle effect in its entity's local space.
///
/// The effect restarts when this component changes or the entity becomes visible. When the entity is hidden or
/// despawned, emission stops and existing particles finish their lifetimes.
#[derive(Component, Reflect, Deref, DerefMut, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_kagee::emitters"]
#[require(Transform, Visibility)]
pub struct Emitter(pub kagee::Emitter);

impl Emitter {
    /// Plays the effect called `name`: one of the environment's, or a built-in one.
    pub fn new(name: impl Into<String>) -> Self {
        Self(kagee::Emitter::new(name))
    }
}

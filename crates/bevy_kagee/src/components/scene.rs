//! The components of a scene file that plays in a game.

use super::assets::SceneFile;
use bevy::prelude::*;

/// Plays a scene file, from when it has loaded until this component is removed.
///
/// The file's sun, sky, shadows and materials replace the [`Environment`](crate::Environment). Its objects are in
/// world space, regardless of this entity's `Transform`. Each object with a `name` is a [`SceneObject`].
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_kagee::scene"]
pub struct KageeScene(pub Handle<SceneFile>);

/// Triggered on a [`KageeScene`] when its [`SceneObject`]s have been spawned, and again after each reload.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct SceneReady {
    /// The entity that has the [`KageeScene`].
    pub entity: Entity,
}

/// An object of a scene file that has a `name`, which is the entity's `Name`.
///
/// Its `Transform` follows its `path` until the game changes it. kagee's components override its keys, and
/// despawning the entity despawns the object.
#[derive(Component, Debug)]
#[relationship(relationship_target = SceneObjects)]
pub struct SceneObject(
    /// The entity that has the [`KageeScene`].
    pub Entity,
);

/// The [`SceneObject`]s of a [`KageeScene`], which are despawned with it.
#[derive(Component, Debug)]
#[relationship_target(relationship = SceneObject, linked_spawn)]
pub struct SceneObjects(Vec<Entity>);

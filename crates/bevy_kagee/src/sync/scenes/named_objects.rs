//! The entities of a scene's named objects.
//!
//! The scene writes each entity's `Transform` as the object follows its path, and records the value. Any other value
//! was written by the game, which controls the object from then on.

use super::instances::SceneInstances;
use crate::components::object::ModelInstance;
use crate::components::renderer::Kagee;
use crate::components::scene::{SceneObject, SceneObjects};
use bevy::prelude::*;
use kagee::{Object, ObjectId};
use kagee_scene::{Member, Scene, Stage};
use std::collections::{HashMap, VecDeque};

#[derive(Component)]
pub(super) struct SceneObjectState {
    scene_root: Entity,
    object: ObjectId,
    /// The last `Transform` that the scene wrote, or `None` once the game controls the object.
    scene_transform: Option<Transform>,
}

/// Spawns an entity for each named object. After a reload, entities are reused by name.
pub(super) fn spawn_named_objects(world: &mut World, scene_root: Entity, scene: &Scene, stage: &Stage) {
    let mut reusable = HashMap::<String, VecDeque<Entity>>::new();
    for entity in world.get::<SceneObjects>(scene_root).into_iter().flat_map(SceneObjects::iter) {
        let name = world.get::<Name>(entity).map(Name::to_string).unwrap_or_default();
        reusable.entry(name).or_default().push_back(entity);
    }
    for Member { name, object, keys, transform, .. } in stage.members(scene) {
        let mut entity = match reusable.get_mut(name).and_then(VecDeque::pop_front) {
            Some(entity) => world.entity_mut(entity),
            None => {
                let visibility = if keys.visible == Some(false) { Visibility::Hidden } else { default() };
                world.spawn((Name::new(name.to_owned()), SceneObject(scene_root), visibility))
            }
        };
        let is_game_controlled =
            entity.get::<SceneObjectState>().is_some_and(|state| state.scene_transform.is_none());
        let scene_transform = (!is_game_controlled).then(|| Transform::from_matrix(transform.into()));
        let transform = scene_transform.or(entity.get().copied()).unwrap_or_default();
        // The entity's `Transform` and `Visibility` replace these keys.
        let settings =
            Object { position: None, rotation: None, scale: None, visible: None, ..keys.into_owned() };
        let state = SceneObjectState { scene_root, object, scene_transform };
        entity.insert((transform, state, ModelInstance::from_object(object, settings)));
    }
    for entity in reusable.into_values().flatten() {
        _ = world.try_despawn(entity);
    }
}

/// Passes the game's transforms to each scene, advances the scenes, and copies back the transforms along paths.
pub(super) fn advance_scenes(
    mut instances: ResMut<SceneInstances>,
    kagee: Res<Kagee>,
    mut objects: Query<(&mut Transform, &mut SceneObjectState)>,
) {
    if instances.0.is_empty() {
        return;
    }
    let mut renderer = kagee.lock();
    for (transform, mut state) in &mut objects {
        if transform.is_changed() && state.scene_transform != Some(*transform) {
            state.scene_transform = None;
            if let Some(stage) = instances.get_stage(state.scene_root) {
                // A transform that is not finite is ignored, as it is for any other entity.
                _ = stage.place(&mut renderer, state.object, transform.compute_affine());
            }
        }
    }
    for stage in instances.iter_stages() {
        if let Err(error) = stage.advance(&mut renderer, kagee.time()) {
            error_once!("cannot advance a KageeScene to {} s: {error}", kagee.time());
        }
    }
    drop(renderer);
    for stage in instances.iter_stages() {
        for (object, world_from_object) in stage.walkers() {
            if let Some((mut transform, mut state)) =
                kagee.entity(object).and_then(|entity| objects.get_mut(entity).ok())
            {
                *transform = Transform::from_matrix(world_from_object.into());
                state.scene_transform = Some(*transform);
            }
        }
    }
}

/// Merging a sprite's settings resets the flip that its path direction gave it, so that is applied again.
pub(super) fn restore_sprite_flips(mut instances: ResMut<SceneInstances>, kagee: Res<Kagee>) {
    for stage in instances.iter_stages() {
        // `advance_scenes` has already logged any error.
        _ = stage.mirror_sprites(&mut kagee.lock());
    }
}

pub(super) fn release_named_object(
    event: On<Remove<SceneObjectState>>,
    states: Query<&SceneObjectState>,
    mut instances: ResMut<SceneInstances>,
    kagee: Res<Kagee>,
) {
    if let Ok(state) = states.get(event.entity)
        && let Some(stage) = instances.get_stage(state.scene_root)
    {
        stage.release(&mut kagee.lock(), state.object);
    }
}

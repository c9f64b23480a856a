//! Plays scene files in a game.
//!
//! A scene is spawned directly in the renderer, as in `kagee render`, so its objects cost Bevy nothing. Only the
//! objects that have a `name` become entities.

mod camera;
mod instances;
mod named_objects;

use crate::components::assets::SceneFile;
use crate::components::environment::Environment;
use crate::components::renderer::Kagee;
use crate::components::scene::{KageeScene, SceneObjects, SceneReady};
use crate::components::schedule::{KageeSync, KageeSystems};
use bevy::camera::CameraUpdateSystems;
use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use instances::{SceneInstance, SceneInstances};
use kagee_scene::{Scene, Stage};
use std::sync::Arc;

pub(super) fn plugin(app: &mut App) {
    let systems = (spawn_loaded_scenes, named_objects::advance_scenes, camera::update_scene_cameras)
        .chain()
        .run_if(resource_exists::<Kagee>);
    app.init_resource::<SceneInstances>()
        .add_systems(PostUpdate, systems.before(TransformSystems::Propagate).before(CameraUpdateSystems))
        .add_systems(KageeSync, named_objects::restore_sprite_flips.in_set(KageeSystems::CallRenderer))
        .add_observer(despawn_scene)
        .add_observer(named_objects::release_named_object);
}

fn despawn_scene(
    event: On<Remove<KageeScene>>,
    mut commands: Commands,
    mut instances: ResMut<SceneInstances>,
    kagee: If<Res<Kagee>>,
) {
    instances.remove_instance(event.entity, &mut kagee.lock());
    commands
        .entity(event.entity)
        .queue_silenced(|mut root: EntityWorldMut| _ = root.despawn_related::<SceneObjects>());
}

/// Spawns each scene whose asset has loaded or changed.
fn spawn_loaded_scenes(
    mut commands: Commands,
    roots: Query<(Entity, &KageeScene)>,
    instances: Res<SceneInstances>,
    assets: Res<Assets<SceneFile>>,
) {
    for (root, KageeScene(handle)) in &roots {
        let Some(SceneFile(scene)) = assets.get(handle).cloned() else { continue };
        if !instances.0.iter().any(|instance| instance.root == root && Arc::ptr_eq(&instance.scene, &scene)) {
            let asset_id = handle.id();
            commands.queue(move |world: &mut World| spawn_scene(world, root, asset_id, scene));
        }
    }
}

fn spawn_scene(world: &mut World, root: Entity, asset_id: AssetId<SceneFile>, scene: Arc<Scene>) {
    if world.get::<KageeScene>(root).is_none() {
        return;
    }
    let shared = world.resource::<Kagee>().shared.clone();
    let previous = world.resource_mut::<SceneInstances>().remove_instance(root, &mut shared.lock_renderer());
    // A reload of the same asset continues from the same time, with the same entities.
    let reloaded = previous.filter(|previous| previous.asset_id == asset_id);
    let start_time =
        reloaded.as_ref().map_or(world.resource::<Kagee>().time(), |previous| previous.start_time);
    let result = Stage::starting_at(&scene, &mut shared.lock_renderer(), start_time);
    if reloaded.is_none() || result.is_err() {
        world.entity_mut(root).despawn_related::<SceneObjects>();
    }
    match &result {
        Ok(stage) => {
            world.insert_resource(Environment { settings: scene.environment().clone(), from_bevy: false });
            named_objects::spawn_named_objects(world, root, &scene, stage);
        }
        Err(error) => match world.resource::<AssetServer>().get_path(asset_id) {
            Some(path) => error!("cannot spawn scene {path}: {error}"),
            None => error!("cannot spawn the KageeScene of entity {root}: {error}"),
        },
    }
    let is_spawned = result.is_ok();
    let stage = result.ok().map(SyncCell::new);
    world.resource_mut::<SceneInstances>().0.push(SceneInstance { root, asset_id, scene, start_time, stage });
    if is_spawned {
        world.trigger(SceneReady { entity: root });
    }
}

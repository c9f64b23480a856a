//! Layer 1: the systems that copy the main world into the renderer.
//!
//! A module imports only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `dirty`, `change_detection` | finds the entities that changed |
//! | `inheritance` | collects an entity's settings from its ancestors |
//! | `convert`, `asset_paths`, `loaders` | converts Bevy's assets, and loads kagee's |
//! | `cameras`, `clock`, `scene_mode` | camera overrides, time and events, 2D or 3D |
//! | `meshes`, `sprites`, `model_assets`, `scenes` | gives each entity a model |
//! | `environment` | copies the environment |
//! | `model_registry`, `transforms`, `objects` | spawns, updates and moves objects |
//! | `attachments`, `lights`, `emitters` | attaches objects, and copies lights and effects |

mod asset_paths;
mod attachments;
mod cameras;
mod change_detection;
mod clock;
mod convert;
mod dirty;
mod emitters;
mod environment;
mod inheritance;
mod lights;
mod loaders;
mod meshes;
mod model_assets;
mod model_registry;
mod objects;
mod scene_mode;
mod scenes;
mod sprites;
mod transforms;

pub(crate) use environment::EnvironmentState;
pub(crate) use objects::PrecompileQueue;

use crate::components::renderer::Kagee;
use crate::components::schedule::{KageeSync, KageeSystems};
use crate::components::settings::{SettingVisitor, visit_settings};
use asset_paths::PathAssets;
use bevy::prelude::*;
use bevy::time::TimeSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<dirty::DirtyEntities>()
        .init_resource::<convert::ConvertedAssets>()
        .init_resource::<PathAssets>()
        .init_resource::<scene_mode::SceneMode>()
        .init_resource::<EnvironmentState>()
        .init_resource::<model_registry::ModelRegistry>();
    // Extras are registered first, so that every other component overrides them.
    let mut registrar = inheritance::SettingRegistrar(app.world_mut());
    registrar.visit_setting::<meshes::ExtrasSettings>();
    visit_settings(&mut registrar);

    let prepare_components = (
        meshes::parse_gltf_extras,
        convert::invalidate_changed_assets,
        scene_mode::update_scene_mode,
        (sprites::sync_sprites, model_assets::sync_model_assets),
        sprites::assign_sprite_layers,
    );
    let sync_objects = (
        asset_paths::detect_path_asset_changes,
        dirty::invalidate_external_references.run_if(|assets: Res<PathAssets>| assets.changed),
        environment::sync_environment,
        change_detection::collect_dirty_entities,
        meshes::sync_mesh_groups,
        objects::sync_objects,
    );
    let sync_transforms = (
        transforms::sync_transforms,
        transforms::sync_visibility,
        meshes::sync_poses,
        lights::sync_lights,
        emitters::sync_emitters,
    );
    app.add_plugins((cameras::plugin, loaders::plugin, meshes::plugin, objects::plugin, scenes::plugin))
        .add_observer(sprites::remove_sprite_instance)
        .add_observer(model_assets::remove_model_instance)
        .add_systems(
            KageeSync,
            (
                prepare_components.chain().in_set(KageeSystems::PrepareComponents),
                sync_objects.chain().in_set(KageeSystems::SyncObjects),
                sync_transforms.chain().in_set(KageeSystems::SyncTransforms),
                attachments::sync_attachments.in_set(KageeSystems::CallRenderer),
                (clock::advance_renderer, model_registry::evict_unused_models)
                    .chain()
                    .in_set(KageeSystems::AdvanceTime),
                clock::write_renderer_events.in_set(KageeSystems::WriteMessages),
            ),
        );
}

/// Inserts `kagee`, and completes the setup that depends on it or on other plugins.
pub(crate) fn insert_renderer(app: &mut App, kagee: Kagee) {
    if let Some(plugin) = app.get_added_plugins::<ImagePlugin>().first() {
        let sampler = plugin.default_sampler.clone();
        app.world_mut().resource_mut::<convert::ConvertedAssets>().set_default_sampler(&sampler);
    }
    app.insert_resource(kagee).add_systems(First, clock::read_virtual_time.after(TimeSystems));
}

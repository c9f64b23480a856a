//! Spawns, updates and despawns the renderer's object for each dirty entity.

use super::asset_paths::{PathStatus, resolve_asset_paths};
use super::change_detection::{Invalidation, track_changes};
use super::dirty::{DirtyEntities, HasExternalReferences};
use super::environment::EnvironmentState;
use super::inheritance::collect_inherited_settings;
use super::meshes::MeshGroup;
use super::model_registry::ModelRegistry;
use super::transforms::{set_object_transform, set_object_visibility};
use crate::components::camera::get_layer_mask;
use crate::components::environment::Environment;
use crate::components::messages::Refused;
use crate::components::object::{KageeObject, ModelInstance, ObjectSource};
use crate::components::renderer::Kagee;
use crate::components::setting_stack::MergedSettings;
use bevy::camera::visibility::RenderLayers;
use bevy::math::Affine3A;
use bevy::prelude::*;
use kagee::{Error, Model, Object, ObjectId, Renderer};
use kagee_data::declaration::Sharing;
use std::sync::Arc;

/// The number of distinct settings that [`SettingsInterner`] remembers.
const MAX_INTERNED_SETTINGS: usize = 8;

/// The objects whose pipelines each camera precompiles before its next frame.
#[derive(Resource, Default)]
pub(crate) struct PrecompileQueue(pub Vec<ObjectId>);

/// The objects whose [`KageeObject`] was removed or replaced, each with its model. They are despawned later,
/// because the code that removed the component may hold the renderer's lock.
#[derive(Resource, Default)]
struct DespawnQueue(Vec<(ObjectId, Option<Arc<Model>>)>);

/// Shares equal settings between objects that are spawned together, since an `Object` takes about a kilobyte.
#[derive(Resource, Default)]
struct SettingsInterner(Vec<Arc<Object>>);

impl SettingsInterner {
    fn intern_settings(&mut self, settings: Object) -> Arc<Object> {
        if let Some(interned) = self.0.iter().find(|interned| ***interned == settings) {
            return interned.clone();
        }
        self.0.truncate(MAX_INTERNED_SETTINGS - 1);
        self.0.insert(0, Arc::new(settings));
        self.0[0].clone()
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PrecompileQueue>()
        .init_resource::<DespawnQueue>()
        .init_resource::<SettingsInterner>()
        .add_observer(queue_despawn);
    track_changes::<ModelInstance>(app.world_mut(), Invalidation::Object);
    track_changes::<RenderLayers>(app.world_mut(), Invalidation::Object);
}

fn queue_despawn(
    event: On<Discard<KageeObject>>,
    objects: Query<&KageeObject>,
    mut queue: ResMut<DespawnQueue>,
) {
    if let Ok(object) = objects.get(event.entity) {
        queue.0.push((object.id, object.model.clone()));
    }
}

pub(super) fn sync_objects(world: &mut World) {
    let shared = world.resource::<Kagee>().shared.clone();
    let renderer = &mut *shared.lock_renderer();
    // The queue is kept until a camera has drawn a frame, and so has processed it.
    if !shared.lock_stats().is_empty() {
        world.resource_mut::<PrecompileQueue>().0.clear();
    }
    // Objects may name the environment's materials and sways, so they wait until it has loaded.
    if !world.resource::<EnvironmentState>().is_loading {
        let mut dirty = std::mem::take(&mut world.resource_mut::<DirtyEntities>().objects);
        for entity in dirty.drain(..) {
            match world.get_entity(entity).map(get_object_source) {
                Ok(Some(source)) => sync_object(world, renderer, entity, &source),
                Ok(None) => _ = world.entity_mut(entity).remove::<KageeObject>(),
                Err(_) => {}
            }
        }
        world.resource_mut::<DirtyEntities>().objects = dirty;
    }
    // This is last, so that the meshes and textures that new objects share with old ones stay on the GPU.
    despawn_queued_objects(world, renderer);
}

fn get_object_source(entity: EntityRef) -> Option<ObjectSource> {
    match entity.get::<ModelInstance>() {
        Some(instance) => Some(instance.source.clone()),
        None => entity.get::<MeshGroup>().map(|group| ObjectSource::Model(group.model.clone())),
    }
}

fn despawn_queued_objects(world: &mut World, renderer: &mut Renderer) {
    for (id, model) in std::mem::take(&mut world.resource_mut::<DespawnQueue>().0) {
        let owner = world.resource::<Kagee>().entity(id).and_then(|entity| world.get::<KageeObject>(entity));
        if owner.is_none_or(|object| object.id != id) {
            _ = renderer.despawn(id);
            world.resource_mut::<Kagee>().entity_by_object.remove(&id);
        }
        if let Some(model) = model {
            world.resource_mut::<ModelRegistry>().release_model(&model);
        }
    }
}

fn sync_object(world: &mut World, renderer: &mut Renderer, entity: Entity, source: &ObjectSource) {
    let previous =
        world.get::<KageeObject>(entity).map(|object| (object.id, object.structural_settings.clone()));
    let stack = collect_inherited_settings(world, entity);
    let precompile_pipelines = stack.precompile_pipelines;
    let is_2d_model =
        matches!(source, ObjectSource::Model(model) if model.sprite.is_some() || model.map.is_some());
    let MergedSettings { object: mut settings, uses_named_material } =
        stack.merge(&world.resource::<Environment>().materials, !is_2d_model);
    let Object { role, casts, receives, .. } = settings;
    let status = resolve_asset_paths(world, &mut settings);
    if uses_named_material || status.has_paths() {
        world.entity_mut(entity).insert(HasExternalReferences);
    }
    let result = match status {
        PathStatus::Loading => return,
        PathStatus::Failed(error) => Err(error),
        PathStatus::NoPaths | PathStatus::Loaded => {
            spawn_or_update_object(world, renderer, entity, source, settings)
                .map_err(|error| error.to_string())
        }
    };
    if let Err(error) = result {
        Refused::report_error(world, entity, error);
        // The settings may name a material or a sway that is defined later.
        world.entity_mut(entity).insert(HasExternalReferences);
        // An invalid setting must not hide the object, so a new one is spawned with fallback settings.
        if !world.get::<KageeObject>(entity).is_some_and(|object| object.has_source(source)) {
            let base = world.get::<ModelInstance>(entity).map(|instance| instance.settings.clone());
            let fallback = Object { role, casts, receives, ..default() }.over(&base.unwrap_or_default());
            _ = spawn_or_update_object(world, renderer, entity, source, fallback);
        }
    }
    let Some(object) = world.get::<KageeObject>(entity) else { return };
    copy_spatial_components(renderer, object, world.entity(entity));
    let id = object.id;
    if precompile_pipelines
        && previous
            .is_none_or(|(previous_id, settings)| previous_id != id || settings != object.structural_settings)
    {
        world.resource_mut::<PrecompileQueue>().0.push(id);
    }
}

/// Copies the transform, the visibility and the render layers of `entity` to `object`.
fn copy_spatial_components(renderer: &mut Renderer, object: &KageeObject, entity: EntityRef) {
    if let Some(transform) = entity.get() {
        set_object_transform(renderer, object, transform);
    }
    let is_visible = entity.get::<InheritedVisibility>().is_none_or(|visibility| visibility.get());
    set_object_visibility(renderer, object, is_visible);
    let layer_mask =
        entity.get::<MeshGroup>().map_or_else(|| get_layer_mask(entity.get()), |group| group.layer_mask);
    _ = renderer.set_layers(object.id, layer_mask);
}

fn spawn_or_update_object(
    world: &mut World,
    renderer: &mut Renderer,
    entity: Entity,
    source: &ObjectSource,
    settings: Object,
) -> Result<(), Error> {
    let entity_from_object =
        Some(settings.transform()).filter(|transform| *transform != Affine3A::IDENTITY).map(Box::new);
    let visible = settings.visible != Some(false);
    let structural_settings =
        world.resource_mut::<SettingsInterner>().intern_settings(extract_structural_settings(&settings));
    if let Some(mut object) = world.get_mut::<KageeObject>(entity).filter(|object| object.has_source(source))
    {
        update_object(renderer, object.id, &object.structural_settings, &structural_settings, settings)?;
        object.entity_from_object = entity_from_object;
        object.visible = visible;
        object.structural_settings = structural_settings;
        return Ok(());
    }
    let (id, model) = match source {
        ObjectSource::Model(model) => {
            let mut registry = world.resource_mut::<ModelRegistry>();
            let model_id = registry.acquire_model(renderer, model)?;
            let id = renderer.spawn(model_id, &settings).inspect_err(|_| registry.release_model(model))?;
            (id, Some(model.clone()))
        }
        ObjectSource::Existing(id) => {
            let instance = world.get::<ModelInstance>(entity);
            let initial = instance.map(|instance| extract_structural_settings(&instance.settings));
            update_object(renderer, *id, &initial.unwrap_or_default(), &structural_settings, settings)?;
            (*id, None)
        }
    };
    world.resource_mut::<Kagee>().entity_by_object.insert(id, entity);
    world.entity_mut(entity).insert(KageeObject {
        id,
        visible,
        entity_from_object,
        model,
        structural_settings,
    });
    Ok(())
}

/// The keys of `settings` that only `Renderer::set_object` can change.
fn extract_structural_settings(settings: &Object) -> Object {
    settings.select_keys(|key| key.sharing != Sharing::Instance)
}

/// Applies `settings` to the object `id`, whose structural settings change from `previous` to `current`.
fn update_object(
    renderer: &mut Renderer,
    id: ObjectId,
    previous: &Object,
    current: &Object,
    mut settings: Object,
) -> Result<(), Error> {
    if previous != current {
        // Setting an unchanged animation would restart it.
        settings.animation.take_if(|animation| previous.animation.as_ref() == Some(animation));
        return renderer.set_object(id, &settings);
    }
    renderer.set_color(id, settings.tint())?;
    renderer.set_flash(id, settings.flash.unwrap_or(kagee::Color::CLEAR))?;
    renderer.set_frame(id, settings.frame.unwrap_or(0))?;
    renderer.set_flip(id, [settings.flip_x, settings.flip_y].map(|flip| flip == Some(true)))?;
    renderer.set_layer(id, settings.layer.unwrap_or(0))?;
    renderer.set_lift(id, settings.lift.unwrap_or(0.0))
}

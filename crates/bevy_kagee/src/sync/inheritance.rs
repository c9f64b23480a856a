//! Collects the settings of an entity and of its ancestors.

use super::change_detection::{Invalidation, track_changes};
use crate::components::object::ModelInstance;
use crate::components::setting_stack::SettingStack;
use crate::components::settings::{SettingComponent, SettingVisitor};
use bevy::ecs::component::ComponentId;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;

type ApplySetting = fn(EntityRef, &mut SettingStack);

/// Every [`SettingComponent`], in ascending order of precedence on one entity.
#[derive(Resource, Default)]
struct SettingRegistry(Vec<(ComponentId, ApplySetting)>);

/// Adds setting components to a world's [`SettingRegistry`], and tracks their changes.
pub(super) struct SettingRegistrar<'a>(pub &'a mut World);

impl SettingVisitor for SettingRegistrar<'_> {
    fn visit_setting<T: SettingComponent>(&mut self) {
        let apply_setting: ApplySetting = |entity, stack| {
            if let Some(setting) = entity.get::<T>() {
                setting.apply_to(stack);
            }
        };
        let component = self.0.register_component::<T>();
        self.0.get_resource_or_init::<SettingRegistry>().0.push((component, apply_setting));
        let invalidation = if T::is_per_instance() {
            Invalidation::SubtreeInstanceKeys
        } else {
            Invalidation::SubtreeStructure
        };
        track_changes::<T>(self.0, invalidation);
    }
}

/// Applies the setting components of each of `entities`, in order.
pub(super) fn apply_settings<'a>(
    world: &World,
    entities: impl IntoIterator<Item = &'a EntityRef<'a>>,
    stack: &mut SettingStack,
) {
    let registry = world.resource::<SettingRegistry>();
    for entity in entities {
        for (component, apply_setting) in &registry.0 {
            if entity.archetype().contains(*component) {
                apply_setting(*entity, stack);
            }
        }
    }
}

/// Yields `entity` and then its ancestors, nearest first.
pub(super) fn iter_self_and_ancestors(world: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let get_parent = |entity: &EntityRef| world.get_entity(entity.get::<ChildOf>()?.parent()).ok();
    std::iter::successors(world.get_entity(entity).ok(), get_parent)
}

/// Whether `entity` is the root of a spawned glTF scene, or a kagee model.
pub(super) fn is_model_root(entity: EntityRef) -> bool {
    entity.contains::<WorldInstance>() || entity.contains::<ModelInstance>()
}

/// The settings of the object at `entity`: its own and its ancestors' components, over [`ModelInstance::settings`].
pub(super) fn collect_inherited_settings(world: &World, entity: Entity) -> SettingStack {
    let path: Vec<_> = iter_self_and_ancestors(world, entity).collect();
    let mut model_roots = path.iter().enumerate().filter(|(_, entity)| is_model_root(**entity));
    // The index in `path` of the model that `entity` is attached to. A mesh is part of the nearest glTF scene above
    // it, but is only attached to a kagee model.
    let parent_model_index = match model_roots.next() {
        Some((index, root)) if index > 0 && root.contains::<ModelInstance>() => Some(index),
        _ => model_roots.next().map(|(index, _)| index),
    };
    let (own_path, parent_path) = path.split_at(parent_model_index.unwrap_or(path.len()));
    let mut stack = SettingStack::default();
    if !parent_path.is_empty() {
        apply_settings(world, parent_path.iter().rev(), &mut stack);
        stack.retain_inherited_by_attachments();
    }
    if let Some(instance) = own_path.first().and_then(EntityRef::get::<ModelInstance>) {
        let inherited = std::mem::take(&mut stack.object);
        stack.push_object(instance.settings.clone());
        stack.push_object(inherited);
    }
    apply_settings(world, own_path.iter().rev(), &mut stack);
    stack
}

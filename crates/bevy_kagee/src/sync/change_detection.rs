//! Turns component changes into [`DirtyEntities`].
//!
//! Each tracked component has its own query, which reads one column of change ticks in the tables that have the
//! component. A single query over all of them would test every component on every entity.

use super::dirty::{DirtyEntities, MeshGroupMember};
use crate::components::object::{KageeObject, ModelInstance};
use bevy::ecs::component::ComponentId;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::lifecycle::RemovedComponentEntity;
use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;

/// What a change of a component invalidates.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Invalidation {
    /// Any key in the entity's subtree, and the grouping of its meshes.
    SubtreeStructure,
    /// The per-instance keys in the entity's subtree.
    SubtreeInstanceKeys,
    /// The entity's own mesh.
    Mesh,
    /// The settings of the entity's own object.
    Object,
}

struct ChangeTracker {
    component: ComponentId,
    invalidation: Invalidation,
    collect_changed: Box<dyn FnMut(&World, &mut Vec<Entity>) + Send + Sync>,
    removal_cursor: MessageCursor<RemovedComponentEntity>,
}

#[derive(Resource, Default)]
pub(super) struct ChangeTrackers {
    trackers: Vec<ChangeTracker>,
    /// Scratch buffers, kept between frames for their capacity.
    changed: Vec<Entity>,
    visited: EntityHashSet,
}

/// Tracks insertions, changes and removals of `T`.
pub(super) fn track_changes<T: Component>(world: &mut World, invalidation: Invalidation) {
    let mut query = world.query_filtered::<Entity, Changed<T>>();
    let tracker = ChangeTracker {
        component: world.register_component::<T>(),
        invalidation,
        // `for_each` iterates table by table, which is faster than `extend`.
        collect_changed: Box::new(move |world, changed| {
            query.iter(world).for_each(|entity| changed.push(entity));
        }),
        removal_cursor: MessageCursor::default(),
    };
    world.get_resource_or_init::<ChangeTrackers>().trackers.push(tracker);
}

impl ChangeTrackers {
    /// Appends to `self.changed` the entities that trackers of `invalidation` report.
    fn collect_changes(&mut self, world: &World, invalidation: Invalidation) {
        for tracker in self.trackers.iter_mut().filter(|tracker| tracker.invalidation == invalidation) {
            (tracker.collect_changed)(world, &mut self.changed);
            if let Some(removals) = world.removed_components().get(tracker.component) {
                self.changed.extend(tracker.removal_cursor.read(removals).cloned().map(Entity::from));
            }
        }
    }

    /// Drains `self.changed` and visits each entity's subtree in pre-order, skipping entities that were visited
    /// earlier in this frame.
    fn visit_subtrees(&mut self, world: &World, mut visit: impl FnMut(EntityRef, &EntityHashSet)) {
        // Objects are spawned in visiting order, and spawn order breaks ties in sorting.
        self.changed.reverse();
        while let Some(entity) = self.changed.pop() {
            if let Ok(entity) = world.get_entity(entity)
                && self.visited.insert(entity.id())
            {
                visit(entity, &self.visited);
                self.changed.extend(entity.get::<Children>().into_iter().flatten().rev());
            }
        }
    }

    fn mark_dirty(&mut self, world: &World, dirty: &mut DirtyEntities) {
        self.visited.clear();
        self.collect_changes(world, Invalidation::Mesh);
        dirty.meshes.extend(self.changed.drain(..));
        self.collect_changes(world, Invalidation::Object);
        dirty.objects.extend(self.changed.drain(..));

        self.changed.append(&mut dirty.subtrees);
        self.collect_changes(world, Invalidation::SubtreeStructure);
        self.visit_subtrees(world, |entity, _| {
            if entity.contains::<Mesh3d>() {
                dirty.meshes.insert(entity.id());
            }
            if entity.contains::<ModelInstance>() {
                dirty.objects.insert(entity.id());
            }
        });

        self.collect_changes(world, Invalidation::SubtreeInstanceKeys);
        self.visit_subtrees(world, |entity, visited| {
            if entity.contains::<KageeObject>() {
                dirty.objects.insert(entity.id());
            }
            // A key that is set below a group's root is stored in the group's model.
            if let Some(&MeshGroupMember(root)) = entity.get()
                && !visited.contains(&root)
            {
                dirty.mesh_groups.insert(root);
            }
        });
    }
}

pub(super) fn collect_dirty_entities(world: &mut World) {
    world.resource_scope(|world, mut trackers: Mut<ChangeTrackers>| {
        world.resource_scope(|world, mut dirty: Mut<DirtyEntities>| trackers.mark_dirty(world, &mut dirty));
    });
}

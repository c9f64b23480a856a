//! The entities that must be synchronised in this frame.

use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// The work queues of this frame. Processing each queue fills those below it.
#[derive(Resource, Default)]
pub(super) struct DirtyEntities {
    /// Roots of subtrees whose settings must be merged again.
    pub subtrees: Vec<Entity>,
    /// Meshes that may now belong to another mesh group, or to none.
    pub meshes: EntityIndexSet,
    /// Roots of mesh groups that may need another model.
    pub mesh_groups: EntityIndexSet,
    /// Objects whose settings may have changed.
    pub objects: EntityIndexSet,
}

/// Marks an entity whose merged settings contain a loaded file or a copy of a named material. Its subtree becomes
/// dirty when any of those changes.
#[derive(Component)]
pub(super) struct HasExternalReferences;

/// On a mesh that kagee draws: the root entity of its mesh group. Removing or replacing it marks that group dirty.
#[derive(Component)]
#[component(on_discard = mark_group_dirty)]
pub(super) struct MeshGroupMember(pub Entity);

fn mark_group_dirty(mut world: DeferredWorld, context: HookContext) {
    if let Some(&MeshGroupMember(root)) = world.get(context.entity) {
        world.resource_mut::<DirtyEntities>().mesh_groups.insert(root);
    }
}

/// Marks dirty every entity that has [`HasExternalReferences`].
pub(super) fn invalidate_external_references(
    mut dirty: ResMut<DirtyEntities>,
    entities: Query<Entity, With<HasExternalReferences>>,
) {
    dirty.subtrees.extend(&entities);
}

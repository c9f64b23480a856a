//! Finds the mesh group that a mesh belongs to.

use crate::components::camera::get_layer_mask;
use crate::components::object::ModelInstance;
use crate::components::setting_stack::SettingStack;
use crate::sync::convert::ConvertedAssets;
use crate::sync::dirty::MeshGroupMember;
use crate::sync::inheritance::{
    apply_settings, collect_inherited_settings, is_model_root, iter_self_and_ancestors,
};
use bevy::camera::visibility::{RenderLayers, VisibilityRange};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

/// Returns the root of the group of `mesh`, or `None` if Bevy draws it.
///
/// The root is the first of these that exists:
/// 1. the root of the glTF scene that contains `mesh`, if it has or inherits a setting that merges meshes;
/// 2. the highest ancestor inside that scene with such a setting;
/// 3. `mesh` itself.
pub(super) fn find_group_root(
    world: &World,
    converted: &mut ConvertedAssets,
    mesh: Entity,
) -> Option<Entity> {
    let entity = world.get_entity(mesh).ok().filter(|entity| entity.contains::<Mesh3d>())?;
    let mut root = mesh;
    let mut model_root = None;
    for ancestor in iter_self_and_ancestors(world, mesh) {
        let mut stack = SettingStack::default();
        apply_settings(world, [&ancestor], &mut stack);
        if stack.rendered_by_bevy {
            return None;
        }
        if model_root.is_none() && is_model_root(ancestor) {
            model_root = Some(ancestor);
        } else if model_root.is_none() && stack.requires_merged_meshes() {
            root = ancestor.id();
        }
    }
    if let Some(scene_root) = model_root.filter(|root| !root.contains::<ModelInstance>())
        && collect_inherited_settings(world, scene_root.id()).requires_merged_meshes()
    {
        root = scene_root.id();
    }
    // A group has one visibility and one layer mask, which is that of its first mesh.
    let first_mesh = iter_model_subtree(world, root).find(EntityRef::contains::<Mesh3d>);
    let has_other_layers =
        first_mesh.is_some_and(|first| get_layer_mask(first.get()) != get_layer_mask(entity.get()));
    if has_other_layers || entity.contains::<VisibilityRange>() {
        root = mesh;
    }
    is_mesh_supported(world, converted, entity).then_some(root)
}

/// Whether the assets of `entity` have loaded, and kagee can draw them.
fn is_mesh_supported(world: &World, converted: &mut ConvertedAssets, entity: EntityRef) -> bool {
    let (Some(mesh), Some(material)) =
        (entity.get::<Mesh3d>(), entity.get::<MeshMaterial3d<StandardMaterial>>())
    else {
        return false;
    };
    // Both are always requested, so that the load of either marks the entity dirty.
    let has_mesh = converted.get_or_convert_mesh(mesh.id(), world.resource()).is_some();
    let has_material = converted.get_or_convert_material(material.id(), world).is_some();
    let bindposes = world.resource::<Assets<SkinnedMeshInverseBindposes>>();
    let has_bindposes =
        entity.get::<SkinnedMesh>().is_none_or(|skin| bindposes.contains(&skin.inverse_bindposes));
    // Bevy's glTF loader culls the front faces of a mesh with a negative scale. kagee flips the winding itself.
    let is_for_negative_scale =
        material.0.path().and_then(|path| path.label()).is_some_and(|label| label.contains("inverted"));
    let cull_mode = world
        .resource::<Assets<StandardMaterial>>()
        .get(material.id())
        .and_then(|material| material.cull_mode);
    let culls_front_faces = cull_mode == Some(wgpu::Face::Front) && !is_for_negative_scale;
    let exceeds_layer_mask =
        entity.get::<RenderLayers>().is_some_and(|layers| layers.iter().any(|layer| layer >= 64));
    has_mesh
        && has_material
        && has_bindposes
        && !culls_front_faces
        && !exceeds_layer_mask
        && !entity.contains::<ModelInstance>()
}

/// Yields the subtree of `root` in pre-order, without the subtrees of nested models.
fn iter_model_subtree(world: &World, root: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        loop {
            if let Ok(entity) = world.get_entity(pending.pop()?)
                && (entity.id() == root || !is_model_root(entity))
            {
                pending.extend(entity.get::<Children>().into_iter().flatten().rev());
                return Some(entity);
            }
        }
    })
}

/// The meshes of the group at `root`, in pre-order.
pub(super) fn collect_group_members(world: &World, root: Entity) -> Vec<EntityRef<'_>> {
    iter_model_subtree(world, root)
        .filter(|entity| entity.get::<MeshGroupMember>().is_some_and(|member| member.0 == root))
        .collect()
}

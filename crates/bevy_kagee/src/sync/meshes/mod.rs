//! Draws the entities that have a `Mesh3d` and a `StandardMaterial`.
//!
//! A mesh is normally one object, so that a door can move or change colour without affecting the rest of its level.
//! But a character's silhouette, shadow, face and footprints apply to all its meshes together. The meshes under an
//! entity with such a setting form a *mesh group*, which is one model and one object. Any other mesh is a group of one.
//!
//! | Module | Job |
//! |---|---|
//! | `extras` | reads the settings in glTF extras |
//! | `grouping` | finds the group of a mesh |
//! | `pose` | copies a group's node transforms and morph weights |
//! | `model_builder` | builds a group's model from its entities |
//! | `model_cache` | shares one model between equal groups |

mod extras;
mod grouping;
mod model_builder;
mod model_cache;
mod pose;

pub(super) use extras::{ExtrasSettings, parse_gltf_extras};
pub(super) use pose::sync_poses;

use super::change_detection::{Invalidation, track_changes};
use super::convert::ConvertedAssets;
use super::dirty::{DirtyEntities, HasExternalReferences, MeshGroupMember};
use crate::components::object::RenderedByKagee;
use bevy::camera::visibility::{RenderLayers, VisibilityRange};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use model_builder::{ModelBuilder, ModelStructure};
use model_cache::ModelCache;
use pose::{PoseBindings, PoseNode};
use std::sync::Arc;

/// On the root of a mesh group.
#[derive(Component)]
pub(super) struct MeshGroup {
    pub model: Arc<kagee::Model>,
    pub layer_mask: u64,
    structure: Arc<ModelStructure>,
}

pub(super) fn plugin(app: &mut App) {
    let world = app.init_resource::<ModelCache>().world_mut();
    track_changes::<Mesh3d>(world, Invalidation::Mesh);
    track_changes::<MeshMaterial3d<StandardMaterial>>(world, Invalidation::Mesh);
    track_changes::<SkinnedMesh>(world, Invalidation::Mesh);
    track_changes::<RenderLayers>(world, Invalidation::Mesh);
    track_changes::<VisibilityRange>(world, Invalidation::Mesh);
    track_changes::<ChildOf>(world, Invalidation::SubtreeStructure);
}

/// Finds the group of each dirty mesh, and then the model of each dirty group.
pub(super) fn sync_mesh_groups(
    world: &mut World,
    toggled_nodes: &mut QueryState<&PoseNode, Changed<Visibility>>,
) {
    let mut meshes = std::mem::take(&mut world.resource_mut::<DirtyEntities>().meshes);
    if !meshes.is_empty() {
        world.resource_scope(|world, mut converted: Mut<ConvertedAssets>| {
            meshes.drain(..).for_each(|mesh| assign_mesh_to_group(world, &mut converted, mesh));
        });
    }
    let mut groups = std::mem::take(&mut world.resource_mut::<DirtyEntities>().mesh_groups);
    groups.extend(toggled_nodes.iter(world).map(|node| node.group_root));
    groups.drain(..).for_each(|root| rebuild_group(world, root));
    // The sets are returned for their capacity.
    let mut dirty = world.resource_mut::<DirtyEntities>();
    dirty.meshes = meshes;
    dirty.mesh_groups = groups;
}

fn assign_mesh_to_group(world: &mut World, converted: &mut ConvertedAssets, mesh: Entity) {
    let root = grouping::find_group_root(world, converted, mesh);
    let Ok(mut entity) = world.get_entity_mut(mesh) else { return };
    if root != entity.get::<MeshGroupMember>().map(|member| member.0) {
        match root {
            Some(root) => entity.insert((MeshGroupMember(root), RenderedByKagee)),
            None => entity.remove::<(MeshGroupMember, RenderedByKagee)>(),
        };
    }
    world.resource_mut::<DirtyEntities>().mesh_groups.extend(root);
}

fn rebuild_group(world: &mut World, root: Entity) {
    if world.get_entity(root).is_err() {
        return;
    }
    world.resource_mut::<DirtyEntities>().objects.insert(root);
    let Some(builder) = ModelBuilder::from_group(world, root) else {
        world.entity_mut(root).remove::<MeshGroup>();
        pose::remove_pose_bindings(&mut world.entity_mut(root));
        return;
    };
    let ModelBuilder { model, structure, bindings, layer_mask, has_external_references, .. } = builder;
    if has_external_references {
        world.entity_mut(root).insert(HasExternalReferences);
    }
    // A group whose nodes have only moved keeps its model, and therefore its object and its trail.
    let (structure, model) = match world.get::<MeshGroup>(root) {
        Some(group) if *group.structure == structure => (group.structure.clone(), group.model.clone()),
        _ => world.resource_mut::<ModelCache>().get_or_insert_model(structure, model),
    };
    world.entity_mut(root).insert(MeshGroup { model: model.clone(), layer_mask, structure });
    pose::insert_pose_bindings(world, root, PoseBindings { model: Some(model), ..bindings });
}

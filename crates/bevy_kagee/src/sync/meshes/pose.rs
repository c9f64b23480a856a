//! Copies the node transforms and morph weights of the mesh groups that Bevy has animated.

use crate::components::object::KageeObject;
use crate::components::renderer::Kagee;
use bevy::ecs::entity::EntityIndexSet;
use bevy::math::Affine3A;
use bevy::mesh::morph::{MeshMorphWeights, MorphWeights};
use bevy::prelude::*;
use std::sync::Arc;

/// On the root of a mesh group: the entity of each node of its model. A single rigid mesh has none.
#[derive(Component, Default)]
pub(in crate::sync) struct PoseBindings {
    /// The model that the indices refer to.
    pub(super) model: Option<Arc<kagee::Model>>,
    pub(super) nodes: Vec<NodeBinding>,
    /// The index and the mesh entity of each node that has morph targets.
    pub(super) morphed_nodes: Vec<(usize, Entity)>,
}

pub(super) struct NodeBinding {
    pub entity: Entity,
    /// `None` for the group's root, and for a joint outside its subtree.
    pub parent_index: Option<usize>,
}

/// On a node inside the subtree of a mesh group.
#[derive(Component)]
pub(in crate::sync) struct PoseNode {
    pub(super) group_root: Entity,
}

/// Marks a group that may share a joint or morph weights with other groups. A [`PoseNode`] on those could name
/// only one group, so this group polls their change ticks in every frame.
#[derive(Component)]
pub(in crate::sync) struct PollsSharedPose;

pub(super) fn insert_pose_bindings(world: &mut World, group_root: Entity, bindings: PoseBindings) {
    for node in bindings.nodes.iter().filter(|node| node.parent_index.is_some()) {
        if world.get::<PoseNode>(node.entity).is_none_or(|node| node.group_root != group_root) {
            world.entity_mut(node.entity).insert(PoseNode { group_root });
        }
    }
    let has_external_joints = bindings.nodes[1..].iter().any(|node| node.parent_index.is_none());
    let mut root = world.entity_mut(group_root);
    if has_external_joints || !bindings.morphed_nodes.is_empty() {
        root.insert((bindings, PollsSharedPose));
    } else if bindings.nodes.len() > 1 {
        root.insert(bindings).remove::<PollsSharedPose>();
    } else {
        remove_pose_bindings(&mut root);
    }
}

pub(super) fn remove_pose_bindings(group_root: &mut EntityWorldMut) {
    if group_root.contains::<PoseBindings>() {
        group_root.remove::<(PoseBindings, PollsSharedPose)>();
    }
}

pub(in crate::sync) fn sync_poses(
    kagee: Res<Kagee>,
    groups: Query<(&KageeObject, &PoseBindings, &GlobalTransform)>,
    rebuilt_groups: Query<Entity, (With<PoseBindings>, Or<(Changed<PoseBindings>, Changed<KageeObject>)>)>,
    polling_groups: Query<(Entity, &PoseBindings), With<PollsSharedPose>>,
    moved_nodes: Query<&PoseNode, Changed<Transform>>,
    (local_transforms, global_transforms): (Query<&Transform>, Query<Ref<GlobalTransform>>),
    (mesh_weights, shared_weights): (Query<Ref<MeshMorphWeights>>, Query<Ref<MorphWeights>>),
    mut dirty_groups: Local<EntityIndexSet>,
    mut model_from_nodes: Local<Vec<Affine3A>>,
) {
    // Returns the morph weights of `mesh`, and whether they have changed.
    let get_weights = |mesh: Entity| -> (&[f32], bool) {
        let Ok(component) = mesh_weights.get(mesh) else { return (&[], false) };
        let is_changed = component.is_changed();
        match component.into_inner() {
            MeshMorphWeights::Value { weights } => (weights, is_changed),
            MeshMorphWeights::Reference(owner) => {
                shared_weights.get(*owner).map_or((&[], is_changed), |shared| {
                    let is_changed = is_changed || shared.is_changed();
                    (shared.into_inner().weights(), is_changed)
                })
            }
        }
    };
    let has_shared_changes = |bindings: &PoseBindings| {
        let mut parentless_nodes = bindings.nodes.iter().filter(|node| node.parent_index.is_none());
        bindings.morphed_nodes.iter().any(|&(_, mesh)| get_weights(mesh).1)
            || parentless_nodes
                .any(|node| global_transforms.get(node.entity).is_ok_and(|joint| joint.is_changed()))
    };
    dirty_groups.extend(&rebuilt_groups);
    dirty_groups.extend(
        polling_groups.iter().filter(|(_, bindings)| has_shared_changes(bindings)).map(|(root, _)| root),
    );
    dirty_groups.extend(moved_nodes.iter().map(|node| node.group_root));

    let mut renderer = kagee.lock();
    for (object, bindings, world_from_model) in groups.iter_many(dirty_groups.drain(..)).matched() {
        // An object whose new settings wait for a file still has the group's previous model.
        if !bindings.model.as_ref().is_some_and(|model| object.has_model(model)) {
            continue;
        }
        let model_from_world = world_from_model.affine().inverse();
        model_from_nodes.clear();
        model_from_nodes.push(Affine3A::IDENTITY);
        for &NodeBinding { entity, parent_index } in &bindings.nodes[1..] {
            let model_from_node = match parent_index {
                Some(index) => {
                    model_from_nodes[index]
                        * local_transforms.get(entity).map_or(default(), Transform::compute_affine)
                }
                None => {
                    global_transforms.get(entity).map_or(default(), |joint| model_from_world * joint.affine())
                }
            };
            model_from_nodes.push(model_from_node);
        }
        let weights = bindings.morphed_nodes.iter().map(|&(index, mesh)| (index, get_weights(mesh).0));
        _ = renderer.set_pose(object.id(), &model_from_nodes, weights);
    }
}

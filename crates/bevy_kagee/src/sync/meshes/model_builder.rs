//! Builds the model of a mesh group from its entities.

use super::grouping::collect_group_members;
use super::pose::{NodeBinding, PoseBindings};
use crate::components::camera::get_layer_mask;
use crate::components::environment::Environment;
use crate::components::messages::Refused;
use crate::components::setting_stack::{MergedSettings, SettingStack};
use crate::sync::asset_paths::{PathStatus, resolve_asset_paths};
use crate::sync::convert::ConvertedAssets;
use crate::sync::dirty::DirtyEntities;
use crate::sync::inheritance::{apply_settings, iter_self_and_ancestors};
use bevy::ecs::entity::EntityHashMap;
use bevy::gltf::{GltfMaterialName, GltfMeshName};
use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use kagee::{Model, Node, Object, Primitive, Skin};
use kagee_data::SettingsKey;
use std::sync::Arc;

/// Everything that distinguishes the models of two groups, except the transforms of their nodes.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct ModelStructure {
    /// The parent index and the name of each node after the root.
    nodes: Vec<(Option<usize>, String)>,
    primitives: Vec<PrimitiveKey>,
    /// For each joint of each skin: its node index, and the bits of its inverse bind matrix.
    skins: Vec<Vec<(usize, [u32; 12])>>,
    /// The node index and the settings of each part that has any.
    part_settings: Vec<(usize, SettingsKey<Object>)>,
}

#[derive(PartialEq, Eq, Hash)]
struct PrimitiveKey {
    node_index: usize,
    skin_index: Option<usize>,
    /// The model holds an `Arc` of the mesh and of the material, so their addresses are not reused.
    mesh_address: usize,
    material_address: usize,
    node_name: String,
    mesh_name: String,
    material_name: String,
}

/// A group's model, before it is looked up in the cache.
#[derive(Default)]
pub(super) struct ModelBuilder {
    pub model: Model,
    pub structure: ModelStructure,
    pub bindings: PoseBindings,
    pub layer_mask: u64,
    /// Whether a part's settings contain a loaded file or a copy of a named material.
    pub has_external_references: bool,
    node_indices: EntityHashMap<usize>,
}

impl ModelBuilder {
    /// Returns `None` if the group at `root` has no meshes.
    pub fn from_group(world: &mut World, root: Entity) -> Option<Self> {
        let members = collect_group_members(world, root);
        let mut builder = Self { layer_mask: get_layer_mask(members.first()?.get()), ..default() };
        builder.model.nodes.push(Node::default());
        builder.bindings.nodes.push(NodeBinding { entity: root, parent_index: None });
        builder.node_indices.insert(root, 0);
        let mut parts = Vec::new();
        for &member in &members {
            if let Some(node_index) = builder.add_mesh(world, member, members.len() > 1) {
                let merged = merge_part_settings(world, member.id(), root);
                builder.has_external_references |= merged.uses_named_material;
                if merged.object != Object::default() {
                    parts.push((member.id(), node_index, merged.object));
                }
            }
        }
        // When the first mesh changes its layers, the others must leave the group.
        let mismatched = members.iter().filter(|member| get_layer_mask(member.get()) != builder.layer_mask);
        let mismatched: Vec<_> = mismatched.map(EntityRef::id).collect();
        world.resource_mut::<DirtyEntities>().subtrees.extend(mismatched);
        for (entity, node_index, settings) in parts {
            if let Err(error) = builder.set_part_settings(world, node_index, settings) {
                Refused::report_error(world, entity, error);
            }
        }
        Some(builder)
    }

    /// A part is hidden until the files that its `settings` name have loaded.
    fn set_part_settings(
        &mut self,
        world: &mut World,
        node_index: usize,
        mut settings: Object,
    ) -> Result<(), String> {
        let status = resolve_asset_paths(world, &mut settings);
        self.has_external_references |= status.has_paths();
        if let PathStatus::Failed(error) = status {
            return Err(error);
        }
        settings.check().map_err(|error| error.to_string())?;
        if let PathStatus::Loading = status {
            settings = Object::default().visible(false);
        }
        self.structure.part_settings.push((node_index, SettingsKey(settings.clone())));
        self.model.nodes[node_index].primitives[0].extras = Some(Arc::new(settings));
        Ok(())
    }

    /// Returns the index of the node of `entity`. Without `use_entity_name` its `Name` is omitted: no pattern needs
    /// it, and it would prevent equal groups from sharing a model.
    fn add_mesh(&mut self, world: &World, entity: EntityRef, use_entity_name: bool) -> Option<usize> {
        let (mesh, material) = world.resource::<ConvertedAssets>().get_cached_primitive(entity)?;
        let node_index = self.get_or_add_node(world, entity.id());
        let skin = entity.get::<SkinnedMesh>().filter(|_| !mesh.joints.is_empty());
        let skin_index = skin.and_then(|skin| self.get_or_add_skin(world, skin));
        if !mesh.morph_targets.is_empty() {
            self.bindings.morphed_nodes.push((node_index, entity.id()));
        }
        let mesh_name = entity.get::<GltfMeshName>().map(|name| name.0.clone()).unwrap_or_default();
        let material_name = entity.get::<GltfMaterialName>().map(|name| name.0.clone()).unwrap_or_default();
        // Bevy spawns each glTF primitive as a child of its node, with a generated name.
        let is_gltf_primitive = !mesh_name.is_empty() || !material_name.is_empty();
        let node_name = match self.model.nodes[node_index].parent {
            Some(parent_index) if is_gltf_primitive => self.model.nodes[parent_index].name.clone(),
            _ => entity.get::<Name>().filter(|_| use_entity_name).map(Name::to_string).unwrap_or_default(),
        };
        self.structure.primitives.push(PrimitiveKey {
            node_index,
            skin_index,
            mesh_address: Arc::as_ptr(&mesh).addr(),
            material_address: Arc::as_ptr(&material).addr(),
            node_name: node_name.clone(),
            mesh_name: mesh_name.clone(),
            material_name: material_name.clone(),
        });
        let node = &mut self.model.nodes[node_index];
        node.name = node_name;
        node.skin = skin_index;
        node.primitives = vec![Primitive { mesh_name, material_name, mesh, material, extras: None }];
        Some(node_index)
    }

    /// Returns the index of the node of `entity`, adding it and its missing ancestors. A joint may be outside the
    /// group's subtree. A despawned joint maps to the root.
    fn get_or_add_node(&mut self, world: &World, entity: Entity) -> usize {
        let mut missing = Vec::new();
        let mut parent_index = None;
        for ancestor in iter_self_and_ancestors(world, entity) {
            parent_index = self.node_indices.get(&ancestor.id()).copied();
            if parent_index.is_some() {
                break;
            }
            missing.push(ancestor);
        }
        // A joint outside the subtree is bound by its `GlobalTransform`, so it needs no ancestors.
        let is_outside_subtree =
            parent_index.is_none_or(|index| index != 0 && self.bindings.nodes[index].parent_index.is_none());
        if is_outside_subtree && !missing.is_empty() {
            missing.truncate(1);
            parent_index = None;
        }
        for &entity in missing.iter().rev() {
            parent_index = Some(self.add_node(world, entity, parent_index));
        }
        parent_index.unwrap_or(0)
    }

    fn add_node(&mut self, world: &World, entity: EntityRef, parent_index: Option<usize>) -> usize {
        let transform = if parent_index.is_some() {
            entity.get::<Transform>().copied()
        } else {
            let world_from_root = world.get::<GlobalTransform>(self.bindings.nodes[0].entity);
            entity
                .get::<GlobalTransform>()
                .zip(world_from_root)
                .map(|(joint, root)| joint.reparented_to(root))
        };
        let Transform { translation, rotation, scale } =
            transform.filter(Transform::is_finite).unwrap_or_default();
        let name = entity.get::<Name>().map(Name::to_string).unwrap_or_default();
        let node_index = self.model.nodes.len();
        self.structure.nodes.push((parent_index, name.clone()));
        self.model.nodes.push(Node { name, parent: parent_index, translation, rotation, scale, ..default() });
        self.bindings.nodes.push(NodeBinding { entity: entity.id(), parent_index });
        self.node_indices.insert(entity.id(), node_index);
        node_index
    }

    fn get_or_add_skin(&mut self, world: &World, skin: &SkinnedMesh) -> Option<usize> {
        let bindposes =
            world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes)?;
        let joints: Vec<_> = std::iter::zip(&skin.joints, bindposes.iter())
            .map(|(&joint, bindpose)| (self.get_or_add_node(world, joint), Affine3A::from_mat4(*bindpose)))
            .collect();
        if let Some(skin_index) = self.model.skins.iter().position(|skin| skin.joints == joints) {
            return Some(skin_index);
        }
        let key = joints.iter().map(|(index, bindpose)| (*index, bindpose.to_cols_array().map(f32::to_bits)));
        self.structure.skins.push(key.collect());
        self.model.skins.push(Skin { joints });
        Some(self.model.skins.len() - 1)
    }
}

/// Merges the settings on the path from `root`, exclusive, down to `mesh`.
fn merge_part_settings(world: &World, mesh: Entity, root: Entity) -> MergedSettings {
    let path: Vec<_> =
        iter_self_and_ancestors(world, mesh).take_while(|entity| entity.id() != root).collect();
    let mut stack = SettingStack::default();
    apply_settings(world, path.iter().rev(), &mut stack);
    let mut visibilities = path.iter().filter_map(EntityRef::get::<Visibility>);
    if visibilities.find(|visibility| **visibility != Visibility::Inherited) == Some(&Visibility::Hidden) {
        stack.object.visible = Some(false);
    }
    stack.merge(&world.resource::<Environment>().materials, false)
}

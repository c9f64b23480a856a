//! One joint palette for a whole model, so that its parts can be merged into one mesh.
//!
//! A character arrives as a dozen meshes: some skinned, some rigidly parented to a joint, each in its own
//! space. Transformed into model space and bound to one palette, those that share a material cost one
//! instance and one draw.

use crate::Error;
use glam::{Affine3A, Vec2, Vec3, Vec4};
use kagee_data::animation::Pose;
use kagee_data::{Bounds, Color, Mesh, Model, MorphTarget, Part, Topology};
use std::collections::HashMap;

/// Rigid parts beyond this count are not bound to the palette, and get instances of their own.
const MAX_RIGID_PARTS: usize = 256;

pub(super) struct Joint {
    pub node: usize,
    pub joint_from_model: Affine3A,
    /// Of the vertices that it influences, before skinning.
    pub bounds: Bounds,
}

struct PartBinding {
    model_from_mesh: Affine3A,
    /// Whether its triangles are clockwise from the front.
    flips_winding: bool,
    /// The palette entry of each of the skin's joints that is used, or the one entry of a rigid part.
    entries: HashMap<u16, u16>,
}

#[derive(Default)]
pub(super) struct Skeleton {
    pub palette: Vec<Joint>,
    /// By node and primitive.
    bindings: HashMap<(usize, usize), PartBinding>,
}

/// Returns a vertex's joints and weights. A rigid part has only joint 0.
fn get_influences(mesh: &Mesh, skinned: bool, vertex: usize) -> ([u16; 4], [f32; 4]) {
    if skinned { (mesh.joints[vertex], mesh.weights[vertex]) } else { ([0; 4], [1.0, 0.0, 0.0, 0.0]) }
}

fn is_skinned(model: &Model, node: usize, mesh: &Mesh) -> bool {
    model.nodes[node].skin.is_some() && !mesh.joints.is_empty()
}

impl Skeleton {
    pub fn new(model: &Model, rest: &Pose) -> Result<Self, Error> {
        let mut skeleton = Self::default();
        let mut in_skeleton = vec![false; model.nodes.len()];
        model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| in_skeleton[joint.0] = true);
        let mut entries_by_node = vec![Vec::new(); model.nodes.len()];
        let mut rigid_part_count = 0;
        for (index, node) in model.nodes.iter().enumerate() {
            in_skeleton[index] |= node.parent.is_some_and(|parent| in_skeleton[parent]);
            for (primitive_index, primitive) in node.primitives.iter().enumerate() {
                let mesh = &primitive.mesh;
                let rigid_joints = [(index, Affine3A::IDENTITY)];
                let skinned = is_skinned(model, index, mesh);
                let joints =
                    node.skin.filter(|_| skinned).map_or(&rigid_joints[..], |skin| &model.skins[skin].joints);
                let rest_transform = rest.model_from_node()[joints[0].0] * joints[0].1;
                let is_invertible = rest_transform.inverse().is_finite();
                if !skinned {
                    if !in_skeleton[index] || !is_invertible || rigid_part_count == MAX_RIGID_PARTS {
                        continue;
                    }
                    rigid_part_count += 1;
                }
                let model_from_mesh = if is_invertible { rest_transform } else { Affine3A::IDENTITY };
                let mut joint_bounds = vec![Bounds::EMPTY; joints.len()];
                for (vertex, &position) in mesh.positions.iter().enumerate() {
                    let point = Bounds::of([model_from_mesh.transform_point3(position)]);
                    let (joints, weights) = get_influences(mesh, skinned, vertex);
                    for (joint, _) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                        joint_bounds[usize::from(joint)] = joint_bounds[usize::from(joint)].union(point);
                    }
                }
                let mut entries = HashMap::new();
                for (joint, (&(node, joint_from_mesh), bounds)) in
                    (0..=u16::MAX).zip(joints.iter().zip(joint_bounds))
                {
                    if !bounds.is_empty() {
                        let joint_from_model = joint_from_mesh * model_from_mesh.inverse();
                        entries.insert(
                            joint,
                            skeleton.insert_joint(
                                &mut entries_by_node[node],
                                Joint { node, joint_from_model, bounds },
                            )?,
                        );
                    }
                }
                // A skinned mesh's node does not transform it, but in glTF it still determines the winding order.
                // Blender bakes a mirrored armature into the vertices, and relies on that.
                let flips_winding = [model_from_mesh, rest.model_from_node()[index]]
                    .iter()
                    .any(|transform| transform.matrix3.determinant() < 0.0);
                skeleton.bindings.insert(
                    (index, primitive_index),
                    PartBinding { model_from_mesh, flips_winding, entries },
                );
            }
        }
        Ok(skeleton)
    }

    /// Returns the palette index of `joint`, adding it if necessary. `node_entries` lists those of its node.
    fn insert_joint(&mut self, node_entries: &mut Vec<u16>, joint: Joint) -> Result<u16, Error> {
        let size = joint.joint_from_model.matrix3.x_axis.length();
        let is_same = |other: &Joint| other.joint_from_model.abs_diff_eq(joint.joint_from_model, size * 1e-5);
        if let Some(&entry) = node_entries.iter().find(|&&entry| is_same(&self.palette[usize::from(entry)])) {
            let other = &mut self.palette[usize::from(entry)];
            other.bounds = other.bounds.union(joint.bounds);
            return Ok(entry);
        }
        let entry = u16::try_from(self.palette.len())
            .map_err(|_| Error::Limit("a model with over 65,535 joints".into()))?;
        self.palette.push(joint);
        node_entries.push(entry);
        Ok(entry)
    }

    /// Returns whether `part` is transformed by the palette, as opposed to an instance transform of its own.
    pub fn is_bound(&self, model: &Model, part: &Part) -> bool {
        let is_in_node_space =
            part.node_from_part == Affine3A::IDENTITY || is_skinned(model, part.node, &part.of(model).mesh);
        is_in_node_space && self.bindings.contains_key(&(part.node, part.primitive))
    }

    /// Returns `parts` as one mesh that is bound to the palette, with each part's colour as its vertex colour.
    /// Morph targets are supported only for a single part.
    pub fn merge_parts(&self, model: &Model, parts: &[(&Part, Color)]) -> Mesh {
        let iter_meshes = || parts.iter().map(|(part, _)| &part.of(model).mesh);
        let has_colors = parts.iter().any(|(_, color)| *color != Color::WHITE)
            || iter_meshes().any(|mesh| !mesh.colors.is_empty());
        let has_uvs = [0, 1].map(|set| iter_meshes().any(|mesh| !mesh.uvs[set].is_empty()));
        let has_sway_weights = iter_meshes().any(|mesh| !mesh.sway.is_empty());
        let mut merged = Mesh::default();
        for ((part, color), mesh) in parts.iter().zip(iter_meshes()) {
            let PartBinding { model_from_mesh, flips_winding, entries } =
                &self.bindings[&(part.node, part.primitive)];
            let normal_matrix = model_from_mesh.matrix3.inverse().transpose()
                * model_from_mesh.matrix3.determinant().abs().cbrt();
            let first_vertex = merged.positions.len() as u32;
            let first_index = merged.indices.len();
            merged.topology = mesh.topology;
            merged.indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
            if mesh.topology == Topology::Triangles && *flips_winding {
                merged.indices[first_index..].chunks_mut(3).for_each(<[u32]>::reverse);
            }
            merged
                .positions
                .extend(mesh.positions.iter().map(|&position| model_from_mesh.transform_point3(position)));
            merged.normals.extend(mesh.normals.iter().map(|&normal| normal_matrix * normal));
            let skinned = is_skinned(model, part.node, mesh);
            let palette_indices: Vec<u16> = (0..=entries.keys().copied().max().unwrap_or(0))
                .map(|joint| entries.get(&joint).copied().unwrap_or(0))
                .collect();
            for vertex in 0..mesh.positions.len() {
                let (joints, weights) = get_influences(mesh, skinned, vertex);
                merged
                    .joints
                    .push(joints.map(|joint| palette_indices.get(usize::from(joint)).copied().unwrap_or(0)));
                merged.weights.push(weights);
                merged.sway.extend(has_sway_weights.then(|| mesh.sway.get(vertex).copied().unwrap_or(-1.0)));
                for set in (0..2).filter(|&set| has_uvs[set]) {
                    merged.uvs[set].push(mesh.uvs[set].get(vertex).copied().unwrap_or(Vec2::ZERO));
                }
                if has_colors {
                    merged.colors.push(mesh.colors.get(vertex).unwrap_or(&Vec4::ONE) * color.0);
                }
            }
            let transform_deltas =
                |deltas: &[Vec3], matrix: glam::Mat3A| deltas.iter().map(|&delta| matrix * delta).collect();
            merged.morph_targets.extend(mesh.morph_targets.iter().map(|target| MorphTarget {
                name: String::new(),
                positions: transform_deltas(&target.positions, model_from_mesh.matrix3),
                normals: transform_deltas(&target.normals, normal_matrix),
            }));
        }
        merged
    }
}

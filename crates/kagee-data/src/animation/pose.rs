//! Where a model's nodes are, and what that does to its vertices.
//!
//! Everything that a clip can set is a slot of four floats in one flat list: for each node its
//! translation, rotation and scale, then its morph weights four at a time. Sampling and blending
//! are then one SIMD loop, whatever is animated.

use super::Clip;
use crate::avatar::MaterialShift;
use crate::{Model, Node, Part};
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};

pub(super) type Slot = [f32; 4];

pub(super) const TRANSLATION: u32 = 0;
pub(super) const ROTATION: u32 = 1;
pub(super) const SCALE: u32 = 2;
pub(super) const WEIGHTS: u32 = 3;

/// One of a node's slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub node: u32,
    pub slot: u32,
}

impl Place {
    #[inline]
    pub fn index(self, starts: &[u32]) -> usize {
        (starts[self.node as usize] + self.slot) as usize
    }
}

pub(super) fn slot_count(node: &Node) -> u32 {
    let targets = node.primitives.iter().map(|primitive| primitive.mesh.morph_targets.len());
    WEIGHTS + targets.fold(node.weights.len(), usize::max).div_ceil(4) as u32
}

/// The first four of `values`, with zeros for those that it lacks.
pub(super) fn padded(values: &[f32]) -> Slot {
    std::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0))
}

/// Sets every slot as the model was saved.
fn reset(model: &Model, starts: &[u32], slots: &mut [Slot]) {
    for (node, range) in model.nodes.iter().zip(starts.windows(2)) {
        let (transform, weights) = slots[range[0] as usize..range[1] as usize].split_at_mut(WEIGHTS as usize);
        let rotation = Vec4::from(node.rotation).normalize_or(Vec4::W);
        let rest = [node.translation.extend(0.0), rotation, node.scale.extend(0.0)];
        transform.copy_from_slice(&rest.map(Slot::from));
        weights.fill([0.0; 4]);
        weights.as_flattened_mut()[..node.weights.len()].copy_from_slice(&node.weights);
    }
}

/// Where every node of a model is.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// Each node's first slot, then the number of slots.
    pub(super) starts: Vec<u32>,
    pub(super) slots: Vec<Slot>,
    model_from_node: Vec<Affine3A>,
    pub(super) shifts: Vec<MaterialShift>,
}

impl Pose {
    /// The model as it was saved. It must have passed [`Model::check`].
    pub fn rest(model: &Model) -> Self {
        let mut starts = Vec::with_capacity(model.nodes.len() + 1);
        let mut count = 0;
        for node in &model.nodes {
            starts.push(count);
            count += slot_count(node);
        }
        starts.push(count);
        let mut slots = vec![[0.0; 4]; count as usize];
        reset(model, &starts, &mut slots);
        let shifts = vec![MaterialShift::default(); model.avatar.materials.len()];
        let mut pose =
            Self { starts, slots, model_from_node: vec![Affine3A::IDENTITY; model.nodes.len()], shifts };
        pose.propagate(model);
        pose
    }

    /// Each node's transform, by its index.
    pub fn model_from_node(&self) -> &[Affine3A] {
        &self.model_from_node
    }

    /// The node's morph weights. There is at least one for each target; any beyond those are 0.
    pub fn weights(&self, node: usize) -> &[f32] {
        self.slots[(self.starts[node] + WEIGHTS) as usize..self.starts[node + 1] as usize].as_flattened()
    }

    /// Each node's transform, for a program that poses the model by itself. Children do not follow their parents.
    pub fn model_from_node_mut(&mut self) -> &mut [Affine3A] {
        &mut self.model_from_node
    }

    /// The node's morph weights, to change.
    pub fn weights_mut(&mut self, node: usize) -> &mut [f32] {
        self.slots[(self.starts[node] + WEIGHTS) as usize..self.starts[node + 1] as usize].as_flattened_mut()
    }

    /// What expressions and clips are doing to each of the avatar's `materials`.
    pub fn material_shifts(&self) -> &[MaterialShift] {
        &self.shifts
    }

    /// The part's vertices in the model's space, as the renderer deforms them: positions, and normals if it has any.
    pub fn vertices(&self, model: &Model, part: &Part) -> (Vec<Vec3>, Vec<Vec3>) {
        let mesh = &part.of(model).mesh;
        let (mut positions, mut normals) = (mesh.positions.clone(), mesh.normals.clone());
        let targets = mesh.morph_targets.iter().zip(self.weights(part.node));
        for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
            for (values, shifts) in [(&mut positions, &target.positions), (&mut normals, &target.normals)] {
                values.iter_mut().zip(shifts).for_each(|(value, &shift)| *value += shift * weight);
            }
        }
        let skin = model.nodes[part.node].skin.filter(|_| !mesh.joints.is_empty());
        let joints: Vec<Mat4> = (skin.iter().flat_map(|&skin| &model.skins[skin].joints))
            .map(|&(node, bind)| (part.node_from_part * self.model_from_node[node] * bind).into())
            .collect();
        let rigid = Mat4::from(self.model_from_node[part.node] * part.node_from_part);
        for (vertex, position) in positions.iter_mut().enumerate() {
            let model_from_mesh = skin.map_or(rigid, |_| {
                let pulls = mesh.joints[vertex].into_iter().zip(mesh.weights[vertex]);
                pulls.map(|(joint, weight)| joints[usize::from(joint)] * weight).sum()
            });
            *position = (model_from_mesh * position.extend(1.0)).truncate();
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = turn_normal(Mat3A::from_mat4(model_from_mesh), *normal);
            }
        }
        (positions, normals)
    }

    /// Adds what clips do to materials to `shifts`, which must hold only what expressions do.
    pub(super) fn apply_material_drivers(&mut self, model: &Model) {
        let mut shifts = std::mem::take(&mut self.shifts);
        for driver in &model.avatar.material_drivers {
            driver.apply(model, self, &mut shifts[driver.material]);
        }
        self.shifts = shifts;
    }

    /// Works out every node's transform from the slots.
    pub(super) fn propagate(&mut self, model: &Model) {
        for (index, node) in model.nodes.iter().enumerate() {
            let local = self.local(index);
            self.model_from_node[index] = match node.parent {
                Some(parent) => self.model_from_node[parent] * local,
                None => local,
            };
        }
    }
}

/// Single nodes, straight from the slots, for the stages that work on a pose before it is propagated.
impl Pose {
    /// How many weights a pose has for `node`.
    pub(crate) fn weight_count(node: &Node) -> usize {
        (slot_count(node) - WEIGHTS) as usize * 4
    }

    /// Sets what `clip` keys, as it is at `seconds`.
    pub(crate) fn play(&mut self, model: &Model, clip: &Clip, seconds: f32) {
        clip.sample(seconds, &self.starts, &mut self.slots);
        self.propagate(model);
    }

    pub(crate) fn translation(&self, node: usize) -> Vec3 {
        Vec3::from_slice(&self.slots[(self.starts[node] + TRANSLATION) as usize])
    }

    pub(crate) fn get_scale(&self, node: usize) -> Vec3 {
        Vec3::from_slice(&self.slots[(self.starts[node] + SCALE) as usize])
    }

    #[inline]
    pub(crate) fn rotation(&self, node: usize) -> Quat {
        Quat::from_array(self.slots[(self.starts[node] + ROTATION) as usize])
    }

    #[inline]
    pub(crate) fn set_rotation(&mut self, node: usize, rotation: Quat) {
        self.slots[(self.starts[node] + ROTATION) as usize] = rotation.to_array();
    }

    /// `parent_from_node`.
    #[inline]
    pub(super) fn local(&self, node: usize) -> Affine3A {
        let slots = &self.slots[self.starts[node] as usize..][..WEIGHTS as usize];
        Affine3A::from_scale_rotation_translation(
            Vec3::from_slice(&slots[SCALE as usize]),
            Quat::from_array(slots[ROTATION as usize]),
            Vec3::from_slice(&slots[TRANSLATION as usize]),
        )
    }

    /// `model_from_node`, by walking up its parents.
    pub(crate) fn walk(&self, model: &Model, node: usize) -> Affine3A {
        lineage(model, node).fold(Affine3A::IDENTITY, |below, node| self.local(node) * below)
    }

    /// Its rotation in the model's space.
    pub(crate) fn orientation(&self, model: &Model, node: usize) -> Quat {
        lineage(model, node).fold(Quat::IDENTITY, |below, node| self.rotation(node) * below)
    }

    /// The rotation that `node` would have after a `turn` about the model's axes.
    pub(crate) fn turned_in_model(&self, model: &Model, node: usize, turn: Quat) -> Quat {
        let orientation = self.orientation(model, node);
        (self.rotation(node) * orientation.inverse() * turn * orientation).normalize()
    }
}

/// A node, then each of its ancestors.
fn lineage(model: &Model, node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| model.nodes[node].parent)
}

/// By the cofactors: the inverse transpose's direction, which a flattened matrix still has.
fn turn_normal(matrix: Mat3A, normal: Vec3) -> Vec3 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let turned = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3A::from(normal);
    Vec3::from(if matrix.determinant() < 0.0 { -turned } else { turned }).normalize_or(normal)
}

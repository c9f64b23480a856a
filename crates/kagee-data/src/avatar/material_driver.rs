//! Material animation by clips.
//!
//! A clip can only key nodes, so each animated material property has an undrawn node that holds its value.
//! Clips then blend, fade and layer material values with no code of their own.

use super::{ColorKey, MaterialShift};
use crate::Model;
use crate::animation::Pose;
use glam::{Affine2, Vec3, Vec4};

/// A node whose animated values change one material.
///
/// The difference between the node's pose and its rest values is added to the material's value, so a
/// model at rest keeps whatever a scene has made of its material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialDriver {
    /// An index into the avatar's `materials`.
    pub material: usize,
    /// The node that holds the value. It must have at least one weight.
    pub node: usize,
    /// The material's property.
    pub property: MaterialProperty,
}

/// What a [`MaterialDriver`] animates, and how its node stores the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialProperty {
    /// A colour: the node's first four weights are linear RGBA, and `scale.x` multiplies them.
    Color(ColorKey),
    /// The transform of every UV-mapped texture: the node's `translation.xy` is the offset, `scale.xy` is the
    /// scale, and its first weight is the rotation in radians, counter-clockwise in the image.
    UvTransform,
}

impl MaterialDriver {
    pub(super) fn is_valid(&self, model: &Model) -> bool {
        self.material < model.avatar.materials.len()
            && model.nodes.get(self.node).is_some_and(|node| !node.weights.is_empty())
    }

    /// Adds the animated change to `shift`, beneath the expressions that `shift` already holds.
    pub(crate) fn apply(&self, model: &Model, pose: &Pose, shift: &mut MaterialShift) {
        let (rest, weights) = (&model.nodes[self.node], pose.weights(self.node));
        let scale = pose.get_scale(self.node);
        match self.property {
            MaterialProperty::Color(key) => {
                let delta = get_color(weights, scale) - get_color(&rest.weights, rest.scale);
                shift.offset_base_color(key, delta);
            }
            MaterialProperty::UvTransform => {
                let posed = get_uv_transform(pose.translation(self.node), scale, weights);
                let at_rest = get_uv_transform(rest.translation, rest.scale, &rest.weights);
                shift.offset_base_uv_transform(Affine2::from_mat2_translation(
                    posed.matrix2 - at_rest.matrix2,
                    posed.translation - at_rest.translation,
                ));
            }
        }
    }
}

fn get_color(weights: &[f32], scale: Vec3) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|index| weights.get(index).copied().unwrap_or(0.0))) * scale.x
}

fn get_uv_transform(translation: Vec3, scale: Vec3, weights: &[f32]) -> Affine2 {
    // V points down, so a rotation that is counter-clockwise in the image is a negative angle.
    Affine2::from_scale_angle_translation(scale.truncate(), -weights[0], translation.truncate())
}

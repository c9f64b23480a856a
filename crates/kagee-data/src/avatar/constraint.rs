//! Nodes that turn as others do: twist bones, sleeves, a skirt that gets out of a leg's way.

use crate::Model;
use crate::animation::Pose;
use glam::{Quat, Vec3};

/// Sets a node's rotation from another node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    /// The node that it turns.
    pub node: usize,
    /// The node that it follows.
    pub source: usize,
    /// How.
    pub kind: ConstraintKind,
    /// How far from its rest it goes, from 0 to 1.
    pub weight: f32,
}

/// How a [`Constraint`] follows its source. Axes are unit vectors in the node's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstraintKind {
    /// It takes only the source's twist about this axis.
    Roll(Vec3),
    /// It points this axis at the source.
    Aim(Vec3),
    /// It turns about its own axes as the source does about its.
    Rotation,
}

impl Constraint {
    pub(super) fn is_finite(&self) -> bool {
        match self.kind {
            ConstraintKind::Roll(axis) | ConstraintKind::Aim(axis) if !axis.is_normalized() => false,
            _ => self.weight.is_finite(),
        }
    }

    pub(crate) fn apply(&self, model: &Model, pose: &mut Pose) {
        let [rest, source_rest] = [self.node, self.source].map(|node| model.nodes[node].rotation);
        let source = pose.rotation(self.source);
        let turn = match self.kind {
            ConstraintKind::Rotation => source_rest.inverse() * source,
            ConstraintKind::Roll(axis) => {
                let whole = rest.inverse() * source * source_rest.inverse() * rest;
                Quat::from_rotation_arc((whole * axis).normalize_or(axis), axis) * whole
            }
            ConstraintKind::Aim(axis) => {
                pose.set_rotation(self.node, rest);
                let target = pose.walk(model, self.source).translation.into();
                let toward = pose.walk(model, self.node).inverse().transform_point3(target);
                Quat::from_rotation_arc(axis, (toward * model.nodes[self.node].scale).normalize_or(axis))
            }
        };
        pose.set_rotation(self.node, (rest * Quat::IDENTITY.slerp(turn, self.weight)).normalize());
    }
}

//! The bones that every human figure shares, and how one stands when nothing moves it.

use crate::Model;
use crate::animation::Pose;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Quat;
use std::collections::BTreeMap;

/// A skeleton whose rest pose is a T, facing +Z, with the palms down.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Humanoid {
    /// Each bone's node, by its name in VRM 1.0: `hips`, `head`, `leftUpperArm`, `rightIndexDistal`.
    pub bones: BTreeMap<String, usize>,
}

keyword! {
    /// How a humanoid holds the joints that no clip moves.
    pub enum Stance {
        /// With its arms down, and its elbows and fingers a little bent.
        #[default]
        Relaxed,
        /// As it was saved: in a T.
        Rest,
    }
}

/// Degrees below the horizontal. Any lower, and hands sink into hips and skirts.
const ARM_DROP: f32 = 68.0;
const ELBOW_BEND: f32 = 16.0;
/// Degrees at each knuckle. A slack hand closes towards its little finger.
const CURLS: [(&str, f32); 4] = [("Index", 9.0), ("Middle", 13.0), ("Ring", 17.0), ("Little", 21.0)];

impl Humanoid {
    /// The node of the bone called `name`.
    pub fn bone(&self, name: &str) -> Option<usize> {
        self.bones.get(name).copied()
    }

    /// The nodes that [`Stance::Relaxed`] turns, each with its new rotation.
    pub(crate) fn relaxed(&self, model: &Model, rest: &Pose) -> Vec<(usize, Quat)> {
        let mut turned = Vec::new();
        let mut turn = |bone: Option<usize>, by: Quat| {
            turned.extend(bone.map(|node| (node, rest.turned_in_model(model, node, by))));
        };
        for (side, sign) in [("left", 1.0_f32), ("right", -1.0)] {
            let bone = |name: &str| self.bone(&format!("{side}{name}"));
            let Some((shoulder, elbow)) = bone("UpperArm").zip(bone("LowerArm")) else { continue };
            let [from, to] = [shoulder, elbow].map(|node| rest.model_from_node()[node].translation);
            // Some avatars are saved with their arms part of the way down already.
            let dropped = (from.y - to.y).atan2((to.x - from.x) * sign);
            turn(Some(shoulder), Quat::from_rotation_z(-sign * (ARM_DROP.to_radians() - dropped).max(0.0)));
            turn(Some(elbow), Quat::from_rotation_y(-sign * ELBOW_BEND.to_radians()));
            for (finger, curl) in CURLS {
                for knuckle in ["Proximal", "Intermediate", "Distal"] {
                    turn(
                        bone(&format!("{finger}{knuckle}")),
                        Quat::from_rotation_z(-sign * curl.to_radians()),
                    );
                }
            }
        }
        turned
    }
}

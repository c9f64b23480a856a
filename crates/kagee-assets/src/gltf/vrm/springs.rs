//! Springs and colliders. 1.0 lists each chain's joints; 0.x names a root, and all under it swings.

use super::{Reader, index, items, number, numbers, old_vector};
use crate::gltf::fault::Result;
use glam::Vec3;
use kagee_data::animation::Pose;
use kagee_data::avatar::{Avatar, Collider, ColliderShape, Spring, SpringJoint};
use serde_json::Value;

/// How far past the last node of a 0.x chain its end lies, in metres.
const LAST_BONE: f32 = 0.07;

impl Reader<'_> {
    pub(super) fn springs(&self, json: &Value, avatar: &mut Avatar) -> Result<()> {
        if items(&json["springs"]).is_empty() {
            return Ok(());
        }
        let mut add = |json: &Value| {
            let extended = shape(&json["extensions"]["VRMC_springBone_extended_collider"]["shape"]);
            let shape = extended.or_else(|| shape(&json["shape"]))?;
            avatar.colliders.push(Collider { node: self.node(&json["node"])?, shape });
            Some(avatar.colliders.len() - 1)
        };
        let colliders: Vec<_> = items(&json["colliders"]).iter().map(&mut add).collect();
        let group = |json: &Value| {
            items(&json["colliders"])
                .iter()
                .filter_map(|collider| *colliders.get(index(collider)?)?)
                .collect()
        };
        let groups: Vec<_> = items(&json["colliderGroups"]).iter().map(group).collect();
        let rest = Pose::rest(self.model);
        for json in items(&json["springs"]) {
            let joint = |pair: &[Value]| {
                let (node, next, keys) =
                    (self.node(&pair[0]["node"])?, self.node(&pair[1]["node"])?, &pair[0]);
                let tail = in_space_of(&rest, node, origin(&rest, next))?;
                let down = numbers(&keys["gravityDir"], Vec3::NEG_Y.into()).into();
                Some(joint(node, tail, keys, &keys["stiffness"], down))
            };
            let joints = items(&json["joints"]).windows(2).filter_map(joint).collect();
            self.add_spring(json, joints, &groups, avatar)?;
        }
        Ok(())
    }

    pub(super) fn old_springs(&self, json: &Value, avatar: &mut Avatar) -> Result<()> {
        let mut group = |json: &Value| {
            let (first, node) = (avatar.colliders.len(), self.node(&json["node"]));
            avatar.colliders.extend(items(&json["colliders"]).iter().filter_map(|json| {
                let (centre, radius) =
                    (old_vector(&json["offset"], Vec3::ZERO), number(&json["radius"], 0.0));
                Some(Collider {
                    node: node?,
                    shape: ColliderShape::Capsule { ends: [centre; 2], radius, inside: false },
                })
            }));
            (first..avatar.colliders.len()).collect()
        };
        let groups: Vec<_> = items(&json["colliderGroups"]).iter().map(&mut group).collect();
        let (nodes, rest) = (&self.document.root.nodes, Pose::rest(self.model));
        let placed = |node: usize| Some(self.tree.placed.get(node)?.as_ref()?.index);
        let mut taken = vec![false; nodes.len()];
        for keys in items(&json["boneGroups"]) {
            // Gravity is in the world's space, in which the avatar has been turned round.
            let down = old_vector(&keys["gravityDir"], Vec3::NEG_Y) * Vec3::new(-1.0, 1.0, -1.0);
            let (mut joints, mut waiting) =
                (Vec::new(), Vec::from_iter(items(&keys["bones"]).iter().filter_map(index)));
            while let Some(own) = waiting.pop() {
                let Some(node) = placed(own).filter(|_| !std::mem::replace(&mut taken[own], true)) else {
                    continue;
                };
                waiting.extend(nodes[own].children.iter().map(|child| child.0));
                let end = nodes[own].children.first().and_then(|child| placed(child.0)).map_or_else(
                    || {
                        let from =
                            self.model.nodes[node].parent.map_or(Vec3::ZERO, |parent| origin(&rest, parent));
                        origin(&rest, node) + (origin(&rest, node) - from).normalize_or_zero() * LAST_BONE
                    },
                    |child| origin(&rest, child),
                );
                // The misspelling is the format's.
                joints.extend(
                    in_space_of(&rest, node, end)
                        .map(|tail| joint(node, tail, keys, &keys["stiffiness"], down)),
                );
            }
            self.add_spring(keys, joints, &groups, avatar)?;
        }
        Ok(())
    }

    fn add_spring(
        &self,
        json: &Value,
        joints: Vec<SpringJoint>,
        groups: &[Vec<usize>],
        avatar: &mut Avatar,
    ) -> Result<()> {
        if joints.is_empty() {
            return Ok(());
        }
        let mut spring = Spring { joints, colliders: Vec::new(), centre: self.node(&json["center"]) };
        for group in items(&json["colliderGroups"]).iter().filter_map(|group| groups.get(index(group)?)) {
            self.document.spend(group.len(), spring.joints.len() * size_of::<Collider>())?;
            spring.colliders.extend(group);
        }
        avatar.springs.push(spring);
        Ok(())
    }
}

fn origin(rest: &Pose, node: usize) -> Vec3 {
    rest.model_from_node()[node].translation.into()
}

/// Nothing, if the node is scaled flat or `point` is its own origin: such a joint has no way to point.
fn in_space_of(rest: &Pose, node: usize, point: Vec3) -> Option<Vec3> {
    let tail = rest.model_from_node()[node].matrix3.inverse() * (point - origin(rest, node));
    (tail.is_finite() && tail != Vec3::ZERO).then_some(tail)
}

fn joint(node: usize, tail: Vec3, keys: &Value, stiffness: &Value, down: Vec3) -> SpringJoint {
    SpringJoint {
        node,
        tail,
        stiffness: number(stiffness, 1.0).max(0.0),
        gravity: down * number(&keys["gravityPower"], 0.0),
        drag: number(&keys["dragForce"], 0.5).clamp(0.0, 1.0),
        radius: number(&keys["hitRadius"], 0.0).max(0.0),
    }
}

fn shape(json: &Value) -> Option<ColliderShape> {
    let point = |json: &Value| Vec3::from(numbers(json, [0.0; 3]));
    let rounded = |keys: &Value, end: &str| ColliderShape::Capsule {
        ends: [point(&keys["offset"]), point(&keys[end])],
        radius: number(&keys["radius"], 0.0),
        inside: keys["inside"] == true,
    };
    let plane = |keys: &Value| ColliderShape::Plane {
        point: point(&keys["offset"]),
        normal: numbers(&keys["normal"], Vec3::Z.into()).into(),
    };
    let sphere = json.get("sphere").map(|keys| rounded(keys, "offset"));
    sphere.or(json.get("capsule").map(|keys| rounded(keys, "tail"))).or(json.get("plane").map(plane))
}

//! What a program sets by hand, after the clips have had their say.

use super::pose::{ROTATION, SCALE, Slot, TRANSLATION, WEIGHTS};
use crate::{Error, Model, error::require};
use glam::{Quat, Vec3, Vec4};
use std::collections::{BTreeMap, BTreeSet};

/// A change to a joint, relative to its parent. What it leaves out follows the clips.
///
/// ```
/// # use kagee_data::{animation::JointOverride, glam::Quat};
/// let nod = JointOverride::add().rotation(Quat::from_rotation_x(0.3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointOverride {
    adds: bool,
    translation: Option<Vec3>,
    rotation: Option<Quat>,
    scale: Option<Vec3>,
}

impl JointOverride {
    /// Its values take the place of the clips'.
    pub fn replace() -> Self {
        Self { adds: false, translation: None, rotation: None, scale: None }
    }

    /// Its translation adds to the clips', its rotation turns the joint about its own axes, and its
    /// scale multiplies.
    pub fn add() -> Self {
        Self { adds: true, ..Self::replace() }
    }

    /// Moves the joint.
    #[must_use]
    pub fn translation(self, translation: impl Into<Vec3>) -> Self {
        Self { translation: Some(translation.into()), ..self }
    }

    /// Turns the joint.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation: Some(rotation), ..self }
    }

    /// Scales the joint.
    #[must_use]
    pub fn scale(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: Some(scale.into()), ..self }
    }

    fn apply(&self, slots: &mut [Slot]) {
        let mut change = |slot: u32, value: Option<Vec4>, add: fn(Vec4, Vec4) -> Vec4| {
            let slot = &mut slots[slot as usize];
            if let Some(value) = value {
                *slot = if self.adds { add((*slot).into(), value) } else { value }.into();
            }
        };
        let rotation = self.rotation.map(|rotation| Vec4::from(rotation).normalize_or(Vec4::W));
        change(TRANSLATION, self.translation.map(|shift| shift.extend(0.0)), |a, b| a + b);
        change(ROTATION, rotation, |a, b| (Quat::from_vec4(a) * Quat::from_vec4(b)).into());
        change(SCALE, self.scale.map(|scale| scale.extend(0.0)), |a, b| a * b);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Overrides {
    joints: BTreeMap<usize, JointOverride>,
    /// By node and target.
    morphs: BTreeMap<(usize, usize), f32>,
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty() && self.morphs.is_empty()
    }

    pub fn set_joint(&mut self, node: usize, change: Option<JointOverride>) -> Result<(), Error> {
        let finite = change.is_none_or(|change| {
            change.translation.into_iter().chain(change.scale).all(Vec3::is_finite)
                && change.rotation.is_none_or(Quat::is_finite)
        });
        require(finite, "joint", "moved, turned and scaled by numbers")?;
        assign(&mut self.joints, node, change);
        Ok(())
    }

    /// A face is often several meshes, each with a target of the same name; all of them are set.
    pub fn set_morph(&mut self, model: &Model, name: &str, weight: Option<f32>) -> Result<(), Error> {
        require(weight.is_none_or(f32::is_finite), "weight", "a number")?;
        let mut found = false;
        for (place, _) in morph_targets(model).filter(|(_, other)| *other == name) {
            assign(&mut self.morphs, place, weight);
            found = true;
        }
        if found {
            return Ok(());
        }
        let known: BTreeSet<_> = morph_targets(model).map(|(_, name)| name.to_owned()).collect();
        Err(Error::Unknown { kind: "morph target", name: name.to_owned(), known: Vec::from_iter(known) })
    }

    pub fn apply(&self, starts: &[u32], slots: &mut [Slot]) {
        for (&node, change) in &self.joints {
            change.apply(&mut slots[starts[node] as usize..]);
        }
        for (&(node, target), &weight) in &self.morphs {
            slots[(starts[node] + WEIGHTS) as usize..].as_flattened_mut()[target] = weight;
        }
    }
}

fn assign<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}

/// Each target's node and index, and its name.
pub(super) fn morph_targets(model: &Model) -> impl Iterator<Item = ((usize, usize), &str)> {
    model.nodes.iter().enumerate().flat_map(|(index, node)| {
        let targets =
            node.primitives.iter().flat_map(|primitive| primitive.mesh.morph_targets.iter().enumerate());
        targets.map(move |(place, target)| ((index, place), target.name.as_str()))
    })
}

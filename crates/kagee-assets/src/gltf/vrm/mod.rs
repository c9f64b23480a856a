//! VRM 0.x and 1.0, and `.vrma` clips: the extensions that make a glTF model an avatar.
//!
//! Both versions become one [`Avatar`], in 1.0's terms. They are read as loose JSON, since exporters
//! write −1, `null` or a stale index for whatever is absent, and every other viewer passes over those.
//! An entry that points at nothing is left out, and the rest of the avatar still works.

mod constraints;
mod expressions;
mod humanoid;
pub(super) mod materials;
mod springs;

pub(super) use expressions::{clear_bound_weights, list_bound_emissions};

use super::document::Document;
use super::fault::{Result, within};
use super::list::Whole;
use super::primitive::Materials;
use super::tree::Tree;
use glam::Vec3;
use kagee_data::Model;
use kagee_data::avatar::Avatar;
use serde_json::Value;

/// A model that has been read but for its avatar.
struct Reader<'a> {
    document: &'a Document<'a>,
    tree: &'a Tree,
    model: &'a Model,
}

pub(super) fn read(document: &Document, tree: &Tree, model: &Model, materials: &Materials) -> Result<Avatar> {
    let (reader, extensions) = (Reader { document, tree, model }, &document.root.extensions);
    let mut avatar = Avatar::default();
    if let Some(old) = extensions.old_vrm() {
        avatar.humanoid = reader.old_humanoid(old);
        avatar.look_at = Some(humanoid::old_look_at(&old["firstPerson"]));
        within("its expressions", || reader.old_expressions(old, materials, &mut avatar))?;
        within("its springs", || reader.old_springs(&old["secondaryAnimation"], &mut avatar))?;
    } else {
        let new = if extensions.vrm.is_null() { &extensions.animation } else { &extensions.vrm };
        avatar.humanoid = reader.humanoid(new);
        avatar.look_at = extensions.vrm.get("lookAt").map(humanoid::look_at);
        avatar.gaze_driver = reader.node(&extensions.animation["lookAt"]["node"]);
        within("its expressions", || reader.expressions(new, materials, &mut avatar))?;
        within("its springs", || reader.springs(&extensions.springs, &mut avatar))?;
    }
    avatar.constraints = reader.constraints();
    Ok(avatar)
}

impl Reader<'_> {
    /// The model's node for one of the file's.
    fn node(&self, json: &Value) -> Option<usize> {
        Some(self.tree.placed.get(index(json)?)?.as_ref()?.index)
    }
}

fn index(json: &Value) -> Option<usize> {
    Some(Whole::try_from(json.as_f64()?).ok()?.0)
}

fn number(json: &Value, default: f32) -> f32 {
    json.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
}

fn numbers<const N: usize>(json: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|place| number(&json[place], default[place]))
}

/// VRM 0.x writes vectors as Unity has them, with Z the other way.
fn old_vector(json: &Value, default: Vec3) -> Vec3 {
    Vec3::new(number(&json["x"], default.x), number(&json["y"], default.y), -number(&json["z"], -default.z))
}

fn items(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn entries(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json.as_object().into_iter().flatten()
}

//! Expressions, which VRM 0.x calls blend shape groups.

use super::materials::{old_color, old_placement};
use super::{Reader, entries, index, items, number, numbers};
use crate::gltf::cost;
use crate::gltf::fault::Result;
use crate::gltf::json;
use crate::gltf::list::Whole;
use crate::gltf::primitive::Materials;
use kagee_data::avatar::{Avatar, ColorBind, ColorKey, Expression, MorphBind, Override, UvBind};
use kagee_data::{Color, Model, Shading};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// Each preset's name in 0.x, and in 1.0.
const PRESETS: [(&str, &str); 18] = [
    ("neutral", "neutral"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("blink", "blink"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("joy", "happy"),
    ("angry", "angry"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("surprised", "surprised"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

/// Each colour, with its name in 1.0 and in 0.x.
const COLORS: [(ColorKey, &str, &str); 6] = [
    (ColorKey::Albedo, "color", "_Color"),
    (ColorKey::Emission, "emissionColor", "_EmissionColor"),
    (ColorKey::Shade, "shadeColor", "_ShadeColor"),
    (ColorKey::Matcap, "matcapColor", "_MatcapColor"),
    (ColorKey::Rim, "rimColor", "_RimColor"),
    (ColorKey::Outline, "outlineColor", "_OutlineColor"),
];

/// Lists in the avatar each material that is drawn and that an expression changes.
struct Bound<'a> {
    drawn: &'a Materials,
    places: HashMap<usize, usize>,
    avatar: &'a mut Avatar,
}

impl Bound<'_> {
    fn material(&mut self, index: Option<usize>) -> Option<usize> {
        let material = self.drawn.get(&Whole(index?))?;
        Some(*self.places.entry(index?).or_insert_with(|| {
            self.avatar.materials.push(material.clone());
            self.avatar.materials.len() - 1
        }))
    }

    /// A bind of the file's material at `index`, unless the specification lists `key` as unused by that material.
    fn bind_color(&mut self, index: Option<usize>, key: ColorKey, mut color: Color) -> Option<ColorBind> {
        let drawn = self.drawn.get(&Whole(index?))?;
        let is_used = match key {
            ColorKey::Albedo => true,
            ColorKey::Emission => drawn.shading != Some(Shading::Unlit),
            _ => drawn.shading == Some(Shading::Mtoon),
        };
        if key == ColorKey::Emission {
            // The bind replaces `emissiveFactor`, which the material's strength still multiplies.
            color.0 *= drawn.emission_strength.unwrap_or(1.0);
        }
        if !(is_used && color.0.is_finite()) {
            return None;
        }
        Some(ColorBind { material: self.material(index)?, key, color })
    }
}

/// The index of each material whose emission an expression changes.
pub(in crate::gltf) fn list_bound_emissions(root: &json::Root) -> Vec<usize> {
    if let Some(vrm) = root.extensions.old_vrm() {
        let material_indices = index_materials_by_name(root);
        let groups = items(&vrm["blendShapeMaster"]["blendShapeGroups"]);
        let binds = groups.iter().flat_map(|group| items(&group["materialValues"]));
        let emission_binds = binds.filter(|bind| bind["propertyName"] == "_EmissionColor");
        return emission_binds
            .filter_map(|bind| material_indices.get(bind["materialName"].as_str()?).copied())
            .collect();
    }
    let binds =
        list_expressions(&root.extensions.vrm).flat_map(|(_, json)| items(&json["materialColorBinds"]));
    binds.filter(|bind| bind["type"] == "emissionColor").filter_map(|bind| index(&bind["material"])).collect()
}

/// Expressions start from a weight of 0 on each morph target that they bind, whatever the mesh's default is.
pub(in crate::gltf) fn clear_bound_weights(avatar: &Avatar, model: &mut Model) {
    for bind in avatar.expressions.iter().flat_map(|expression| &expression.morphs) {
        if let Some(weight) = model.nodes[bind.node].weights.get_mut(bind.target) {
            *weight = 0.0;
        }
    }
}

fn list_expressions(vrm: &Value) -> impl Iterator<Item = (&String, &Value)> {
    ["preset", "custom"].into_iter().flat_map(|set| entries(&vrm["expressions"][set]))
}

/// The first material of each name.
fn index_materials_by_name(root: &json::Root) -> HashMap<&str, usize> {
    root.materials.iter().enumerate().rev().map(|(index, json)| (json.name.as_str(), index)).collect()
}

/// The 1.0 name of the 0.x preset that `json` names.
fn find_preset(json: &Value) -> Option<&'static str> {
    let name = json.as_str()?;
    PRESETS.iter().find(|names| names.0.eq_ignore_ascii_case(name)).map(|names| names.1)
}

impl Reader<'_> {
    pub(super) fn expressions(&self, vrm: &Value, drawn: &Materials, avatar: &mut Avatar) -> Result<()> {
        let mut bound = Bound { drawn, places: HashMap::new(), avatar };
        for (name, json) in list_expressions(vrm) {
            let rule = |key: &str| match json[key].as_str() {
                Some("block") => Override::Block,
                Some("blend") => Override::Blend,
                _ => Override::None,
            };
            let mut expression = Expression {
                name: name.clone(),
                binary: json["isBinary"] == true,
                override_blink: rule("overrideBlink"),
                override_look: rule("overrideLookAt"),
                override_mouth: rule("overrideMouth"),
                driver: self.node(&json["node"]),
                ..Expression::default()
            };
            for bind in items(&json["morphTargetBinds"]) {
                self.bind_morph(index(&bind["node"]), bind, 1.0, &mut expression)?;
            }
            expression.colors.extend(items(&json["materialColorBinds"]).iter().filter_map(|bind| {
                let key = COLORS.iter().find(|names| bind["type"] == names.1)?.0;
                let color = Color(numbers(&bind["targetValue"], [1.0; 4]).into());
                bound.bind_color(index(&bind["material"]), key, color)
            }));
            expression.uvs.extend(items(&json["textureTransformBinds"]).iter().filter_map(|bind| {
                let (scale, offset) = (numbers(&bind["scale"], [1.0; 2]), numbers(&bind["offset"], [0.0; 2]));
                let material = bound.material(index(&bind["material"]))?;
                Some(UvBind { material, scale: scale.into(), offset: offset.into() })
            }));
            bound.avatar.expressions.push(expression);
        }
        Ok(())
    }

    pub(super) fn old_expressions(&self, vrm: &Value, drawn: &Materials, avatar: &mut Avatar) -> Result<()> {
        let (root, mut taken) = (self.document.root, HashSet::new());
        let mut bound = Bound { drawn, places: HashMap::new(), avatar };
        let mut nodes_of: HashMap<usize, Vec<usize>> = HashMap::new();
        for (node, json) in root.nodes.iter().enumerate() {
            json.mesh.into_iter().for_each(|mesh| nodes_of.entry(mesh.0).or_default().push(node));
        }
        let named = index_materials_by_name(root);
        let groups = items(&vrm["blendShapeMaster"]["blendShapeGroups"]);
        let declared_presets: HashSet<_> =
            groups.iter().filter_map(|json| find_preset(&json["presetName"])).collect();
        for json in groups {
            let own = json["name"].as_str().unwrap_or_default();
            // UniVRM takes a group with no preset for the preset that its name spells, such as "Joy".
            let implied_preset =
                find_preset(&json["name"]).filter(|preset| !declared_presets.contains(preset));
            let preset = find_preset(&json["presetName"]).or(implied_preset);
            let Some(name) =
                preset.into_iter().chain([own]).find(|name| !name.is_empty() && taken.insert(*name))
            else {
                continue;
            };
            let mut expression = Expression {
                name: name.to_owned(),
                binary: json["isBinary"] == true,
                ..Expression::default()
            };
            for bind in items(&json["binds"]) {
                for &node in index(&bind["mesh"]).and_then(|mesh| nodes_of.get(&mesh)).into_iter().flatten() {
                    self.bind_morph(Some(node), bind, 100.0, &mut expression)?;
                }
            }
            let mut uv_axes = HashSet::new();
            for bind in items(&json["materialValues"]) {
                let material = bind["materialName"].as_str().and_then(|name| named.get(name)).copied();
                let (property, value) =
                    (bind["propertyName"].as_str().unwrap_or_default(), &bind["targetValue"]);
                if let Some(&(key, ..)) = COLORS.iter().find(|names| names.2 == property) {
                    let color = Color(old_color(property, value, [1.0; 4]).into());
                    expression.colors.extend(bound.bind_color(material, key, color));
                } else if let Some(axes @ ("" | "_S" | "_T")) = property.strip_prefix("_MainTex_ST") {
                    // Only the first bind of each axis counts, as two would add up.
                    let bound_axes = if axes.is_empty() { &["_S", "_T"][..] } else { &[axes] };
                    if bound_axes.iter().any(|&axis| uv_axes.contains(&(material, axis))) {
                        continue;
                    }
                    uv_axes.extend(bound_axes.iter().map(|&axis| (material, axis)));
                    let [mut wide, mut high, mut right, mut up] = numbers(value, [1.0, 1.0, 0.0, 0.0]);
                    match axes {
                        "_S" => (high, up) = (1.0, 0.0),
                        "_T" => (wide, right) = (1.0, 0.0),
                        _ => {}
                    }
                    let (scale, offset) = old_placement([right, up, wide, high]);
                    expression.uvs.extend(bound.material(material).map(|material| UvBind {
                        material,
                        scale,
                        offset,
                    }));
                }
            }
            bound.avatar.expressions.push(expression);
        }
        Ok(())
    }

    /// `node` is the file's, and `full` the weight that stands for 1.
    fn bind_morph(&self, node: Option<usize>, bind: &Value, full: f32, into: &mut Expression) -> Result<()> {
        let placed = node.and_then(|node| self.tree.placed.get(node)?.as_ref());
        // Each copy's primitives are searched, and a bind that comes to nothing has still taken time.
        let primitives = node.map_or(0, |node| cost::primitives(self.document.root, Whole(node)));
        let copies = placed.map_or(0, |placed| placed.drawn_by.len());
        self.document.spend(1 + copies, size_of::<MorphBind>() + primitives * size_of::<usize>())?;
        let Some((placed, target)) = placed.zip(index(&bind["index"])) else { return Ok(()) };
        let has_it = |&node: &usize| {
            self.model.nodes[node]
                .primitives
                .iter()
                .any(|primitive| target < primitive.mesh.morph_targets.len())
        };
        let weight = number(&bind["weight"], full) / full;
        into.morphs.extend(placed.drawn_by.clone().filter(has_it).map(|node| MorphBind {
            node,
            target,
            weight,
        }));
        Ok(())
    }
}

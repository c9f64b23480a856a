//! The nodes through which clips animate materials; see [`MaterialDriver`].

use super::accessor::Elements;
use super::document::Document;
use super::fault::Result;
use super::json;
use super::list::Whole;
use super::material;
use super::pointer::{MaterialTarget, Target, TextureSlot, TransformComponent};
use super::primitive::Materials;
use super::tree::Tree;
use glam::{Vec2, Vec3};
use kagee_data::animation::Keys;
use kagee_data::avatar::{Avatar, ColorKey, MaterialDriver, MaterialProperty};
use kagee_data::{Model, Node};
use std::collections::HashMap;
use std::sync::Arc;

/// The driver nodes of a model. They follow the file's own nodes.
pub(super) struct DriverNodes {
    first_node: usize,
    properties: Vec<(Whole, MaterialProperty)>,
    indices: HashMap<(Whole, MaterialProperty), usize>,
}

impl DriverNodes {
    /// Assigns a node to each animated property of a material that is drawn.
    pub fn new(root: &json::Root, tree: &Tree, is_drawn: impl Fn(Whole) -> bool) -> Self {
        let mut nodes = Self { first_node: tree.node_count, properties: Vec::new(), indices: HashMap::new() };
        for channel in root.animations.iter().flat_map(|animation| animation.channels.iter()) {
            let Target::Material(index, target) = Target::parse(&channel.target) else { continue };
            let Some(json) = root.materials.get(index).ok().filter(|_| is_drawn(index)) else { continue };
            if let Some(property) = get_property(json, target) {
                nodes.indices.entry((index, property)).or_insert_with(|| {
                    nodes.properties.push((index, property));
                    nodes.properties.len() - 1
                });
            }
        }
        nodes
    }

    /// The node that a channel for `target` of `material` keys. There is none if that is not drawn.
    pub fn find_node(&self, root: &json::Root, material: Whole, target: MaterialTarget) -> Option<usize> {
        let property = get_property(root.materials.get(material).ok()?, target)?;
        Some(self.first_node + self.indices.get(&(material, property))?)
    }

    /// Appends the nodes to `model`, and their drivers to `avatar`.
    pub fn append_to(
        &self,
        document: &Document,
        materials: &Materials,
        model: &mut Model,
        avatar: &mut Avatar,
    ) {
        let mut material_indices: HashMap<_, _> = avatar.materials.iter().map(Arc::as_ptr).zip(0..).collect();
        for &(index, property) in &self.properties {
            let drawn = &materials[&index];
            let material = *material_indices.entry(Arc::as_ptr(drawn)).or_insert_with(|| {
                avatar.materials.push(drawn.clone());
                avatar.materials.len() - 1
            });
            avatar.material_drivers.push(MaterialDriver { material, node: model.nodes.len(), property });
            model.nodes.push(make_rest_node(&document.root.materials[index.0], property));
        }
    }
}

/// `None` if the material does not draw `target`.
fn get_property(json: &json::Material, target: MaterialTarget) -> Option<MaterialProperty> {
    match target {
        MaterialTarget::BaseColor => Some(MaterialProperty::Color(ColorKey::Albedo)),
        MaterialTarget::EmissiveFactor | MaterialTarget::EmissiveStrength => {
            material::emits(json).then_some(MaterialProperty::Color(ColorKey::Emission))
        }
        MaterialTarget::TextureTransform(slot, _) => {
            get_texture(json, slot).map(|_| MaterialProperty::UvTransform)
        }
    }
}

pub(super) fn get_texture(json: &json::Material, slot: TextureSlot) -> Option<&json::TextureUse> {
    let [base_color, emissive] = material::core_textures(json);
    match slot {
        TextureSlot::BaseColor => base_color,
        TextureSlot::Emissive => emissive,
    }
}

/// A driver node that holds the values of `json`.
fn make_rest_node(json: &json::Material, property: MaterialProperty) -> Node {
    match property {
        MaterialProperty::Color(ColorKey::Emission) => Node {
            weights: json.emissive_factor.to_vec(),
            scale: Vec3::splat(material::get_emissive_strength(json).unwrap_or(1.0)),
            ..Node::default()
        },
        MaterialProperty::Color(_) => Node {
            weights: material::albedo(json).base_color_factor.unwrap_or([1.0; 4]).to_vec(),
            ..Node::default()
        },
        MaterialProperty::UvTransform => {
            let texture = material::core_textures(json).into_iter().flatten().next();
            let transform = &texture.expect("a UV driver is made only for a texture").extensions.transform;
            Node {
                translation: Vec2::from(transform.offset).extend(0.0),
                scale: transform.scale.map_or(Vec2::ONE, Vec2::from).extend(1.0),
                weights: vec![transform.rotation],
                ..Node::default()
            }
        }
    }
}

/// The keys of a driver node, from the `output` of a sampler for `target`.
pub(super) fn read_keys(target: MaterialTarget, output: &Elements) -> Result<Keys> {
    Ok(match target {
        MaterialTarget::BaseColor => {
            Keys::Weights(output.floats(None, |rgba: [f32; 4]| rgba)?.into_flattened())
        }
        MaterialTarget::EmissiveFactor => {
            Keys::Weights(output.floats(None, |rgb: [f32; 3]| rgb)?.into_flattened())
        }
        MaterialTarget::EmissiveStrength => {
            Keys::Scale(output.floats(None, |[strength]| Vec3::splat(strength))?)
        }
        MaterialTarget::TextureTransform(_, TransformComponent::Offset) => {
            Keys::Translation(output.floats(None, |offset| Vec2::from(offset).extend(0.0))?)
        }
        MaterialTarget::TextureTransform(_, TransformComponent::Scale) => {
            Keys::Scale(output.floats(None, |scale| Vec2::from(scale).extend(0.0))?)
        }
        MaterialTarget::TextureTransform(_, TransformComponent::Rotation) => {
            Keys::Weights(output.floats(None, |[radians]| radians)?)
        }
    })
}

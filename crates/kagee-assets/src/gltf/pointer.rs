//! `KHR_animation_pointer`: what a channel's JSON pointer names, among the properties that kagee can animate.

use super::json::{self, Property};
use super::list::Whole;

/// What a channel animates.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    /// A node's translation, rotation, scale or morph weights.
    Node(Whole, Property),
    /// One morph weight of a node, by the index of its morph target.
    MorphWeight(Whole, usize),
    Material(Whole, MaterialTarget),
    Unsupported,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum MaterialTarget {
    BaseColor,
    EmissiveFactor,
    EmissiveStrength,
    /// A component of the `KHR_texture_transform` of the texture in a slot.
    TextureTransform(TextureSlot, TransformComponent),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TextureSlot {
    BaseColor,
    Emissive,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum TransformComponent {
    Offset,
    Scale,
    Rotation,
}

impl Target {
    pub fn parse(json: &json::Target) -> Self {
        match (&json.extensions.pointer, json.node) {
            (Some(extension), _) => parse_pointer(&extension.pointer).unwrap_or(Self::Unsupported),
            (None, Some(node)) if json.path != Property::Other => Self::Node(node, json.path),
            (None, _) => Self::Unsupported,
        }
    }
}

fn parse_pointer(pointer: &str) -> Option<Target> {
    let segments: Vec<_> = pointer.split('/').take(10).collect();
    let ["", collection, index, property @ ..] = &segments[..] else { return None };
    let index = Whole(index.parse().ok()?);
    Some(match (*collection, property) {
        ("nodes", ["translation"]) => Target::Node(index, Property::Translation),
        ("nodes", ["rotation"]) => Target::Node(index, Property::Rotation),
        ("nodes", ["scale"]) => Target::Node(index, Property::Scale),
        ("nodes", ["weights"]) => Target::Node(index, Property::Weights),
        ("nodes", ["weights", morph_target]) => Target::MorphWeight(index, morph_target.parse().ok()?),
        ("materials", property) => Target::Material(index, parse_material_property(property)?),
        _ => return None,
    })
}

fn parse_material_property(segments: &[&str]) -> Option<MaterialTarget> {
    Some(match segments {
        ["pbrMetallicRoughness", "baseColorFactor"] => MaterialTarget::BaseColor,
        ["emissiveFactor"] => MaterialTarget::EmissiveFactor,
        ["extensions", "KHR_materials_emissive_strength", "emissiveStrength"] => {
            MaterialTarget::EmissiveStrength
        }
        [texture @ .., "extensions", "KHR_texture_transform", component] => {
            let slot = match texture {
                ["pbrMetallicRoughness", "baseColorTexture"] => TextureSlot::BaseColor,
                ["emissiveTexture"] => TextureSlot::Emissive,
                _ => return None,
            };
            let component = match *component {
                "offset" => TransformComponent::Offset,
                "scale" => TransformComponent::Scale,
                "rotation" => TransformComponent::Rotation,
                _ => return None,
            };
            MaterialTarget::TextureTransform(slot, component)
        }
        _ => return None,
    })
}

/// The index of each material whose `emissiveFactor` a clip animates.
pub(super) fn list_animated_emissions(root: &json::Root) -> impl Iterator<Item = usize> {
    let channels = root.animations.iter().flat_map(|animation| animation.channels.iter());
    channels.filter_map(|channel| match Target::parse(&channel.target) {
        Target::Material(material, MaterialTarget::EmissiveFactor) => Some(material.0),
        _ => None,
    })
}

//! Converts the albedo, emission, alpha mode and culling of a `StandardMaterial`.

use crate::components::color::convert_color;
use bevy::mesh::UvChannel;
use bevy::prelude::*;
use kagee::{Blend, Shading, Texture};

/// Returns `None` if `get_texture` does so for one of the textures of `material`.
pub(super) fn convert_material(
    material: &StandardMaterial,
    get_texture: &mut dyn FnMut(&Handle<Image>) -> Option<Texture>,
) -> Option<kagee::Material> {
    // The outer `None` is an unavailable texture, and the inner one an empty slot.
    let mut convert_slot = |handle: Option<&Handle<Image>>, channel: &UvChannel| {
        let Some(handle) = handle else { return Some(None) };
        let uv_set = u8::from(*channel == UvChannel::Uv1);
        Some(Some(Texture { uv_set, image_from_uv: material.uv_transform, ..get_texture(handle)? }))
    };
    let emission = convert_color(material.emissive.into()).rgb();
    let is_emissive = emission != Vec3::ZERO && !material.unlit;
    // kagee's emission colour is at most 1, so any excess goes into the strength.
    let emission_strength = emission.max_element().max(1.0);
    // Both slots are requested before either can return early, so that both images are tracked.
    let texture = convert_slot(material.base_color_texture.as_ref(), &material.base_color_channel);
    let emission_texture =
        convert_slot(material.emissive_texture.as_ref().filter(|_| is_emissive), &material.emissive_channel);
    let (blend, alpha_cutoff) = match material.alpha_mode {
        AlphaMode::Opaque => (Blend::Opaque, None),
        AlphaMode::Mask(cutoff) => (Blend::Cutout, Some(cutoff.max(0.0))),
        AlphaMode::AlphaToCoverage => (Blend::Cutout, None),
        AlphaMode::Blend | AlphaMode::Premultiplied => (Blend::Alpha, None),
        AlphaMode::Add => (Blend::Add, None),
        AlphaMode::Multiply => (Blend::Multiply, None),
    };
    Some(kagee::Material {
        color: Some(convert_color(material.base_color)),
        texture: texture?,
        shading: material.unlit.then_some(Shading::Unlit),
        emission: is_emissive.then(|| kagee::Color((emission / emission_strength).extend(1.0))),
        emission_strength: is_emissive.then_some(emission_strength),
        emission_texture: emission_texture?,
        blend: Some(blend),
        alpha_cutoff,
        double_sided: Some(material.cull_mode.is_none()),
        ..default()
    })
}

//! What a toon surface takes from a glTF material: its albedo, emission, alpha and sidedness.

use super::document::Document;
use super::fault::{Fault, Result};
use super::images::Images;
use super::json::{self, Albedo, AlphaMode, TextureUse};
use super::list::Whole;
use super::{pointer, transmission, vrm};
use glam::{Affine2, Vec2, Vec3, Vec4};
use kagee_data::{Blend, Color, Filter, Material, Sampler, Shading, Texture, Wrap};
use std::collections::HashSet;

pub(super) fn read(document: &Document, json: &json::Material, images: &Images) -> Result<Material> {
    let read = |used: Option<&TextureUse>| {
        let Some(used) = used else { return Ok(None) };
        read_texture(document, used, u8::from(uv_sets(json)[0] != uv_set(used)), images)
    };
    let [texture, emission_texture] = core_textures(json).map(read);
    let mut material = Material {
        color: albedo(json).base_color_factor.map(|factor| Color(Vec4::from(factor).max(Vec4::ZERO))),
        texture: texture?,
        shading: json.extensions.unlit.map(|_| Shading::Unlit),
        emission: emits(json).then(|| Color(Vec3::from(json.emissive_factor).max(Vec3::ZERO).extend(1.0))),
        emission_strength: get_emissive_strength(json),
        emission_texture: emission_texture?,
        blend: Some(match json.alpha_mode {
            AlphaMode::Opaque => Blend::Opaque,
            AlphaMode::Mask => Blend::Cutout,
            AlphaMode::Blend => Blend::Alpha,
        }),
        alpha_cutoff: json.alpha_cutoff.filter(|_| matches!(json.alpha_mode, AlphaMode::Mask)),
        double_sided: Some(json.double_sided),
        ..Material::default()
    };
    vrm::materials::apply(json, &mut material, read)?;
    transmission::apply(document, json, read(transmission::get_mask(json))?, &mut material)?;
    if !material.color.iter().chain(&material.emission).all(|color| color.0.is_finite()) {
        return Err(Fault::damaged("a colour is too large to be a number"));
    }
    material.check()?;
    Ok(material)
}

/// The images that [`read`] will ask for.
pub(super) fn images(document: &Document, json: &json::Material) -> Result<Vec<Whole>> {
    let images = textures(json).map(|used| document.root.textures.get(used.index).map(image));
    images.filter_map(Result::transpose).collect()
}

/// Whether a texture of the material reads the UV set with index `set`.
pub(super) fn uses_uv_set(json: &json::Material, set: usize) -> bool {
    textures(json).any(|texture| uv_set(texture) == set)
}

/// Which of a primitive's UV sets become its mesh's two: the first and second, unless a texture
/// reads a later one.
pub(super) fn uv_sets(json: &json::Material) -> [usize; 2] {
    let wanted: Vec<_> = textures(json).map(uv_set).collect();
    let mut sets = [0, 1];
    for &set in &wanted {
        if !sets.contains(&set) {
            let spare = usize::from(!wanted.contains(&sets[1]));
            sets[spare] = set;
        }
    }
    sets
}

/// Marks the materials whose emission an expression or a clip changes. They keep their emissive texture even if
/// their own factor is black.
pub(super) fn mark_animated_emissions(root: &mut json::Root) {
    let indices: HashSet<_> =
        pointer::list_animated_emissions(root).chain(vrm::list_bound_emissions(root)).collect();
    for (index, json) in root.materials.iter_mut().enumerate() {
        json.has_animated_emission = indices.contains(&index);
    }
}

pub(super) fn get_emissive_strength(json: &json::Material) -> Option<f32> {
    json.extensions.emission.emissive_strength.or(json.extensions.old_emission.emissive_multiplier)
}

pub(super) fn albedo(json: &json::Material) -> &Albedo {
    json.extensions.specular_glossiness.as_ref().unwrap_or(&json.pbr_metallic_roughness)
}

/// An unlit material's emission is only a stand-in, for viewers that lack the extension; and MToon is
/// marked unlit for those that lack that.
pub(super) fn emits(json: &json::Material) -> bool {
    (json.emissive_factor != [0.0; 3] || json.has_animated_emission)
        && (json.extensions.unlit.is_none() || json.extensions.mtoon.is_some())
}

fn textures(json: &json::Material) -> impl Iterator<Item = &TextureUse> {
    core_textures(json)
        .into_iter()
        .chain(vrm::materials::textures(json))
        .flatten()
        .chain(transmission::get_mask(json))
}

/// The albedo's texture, then the emission's.
pub(super) fn core_textures(json: &json::Material) -> [Option<&TextureUse>; 2] {
    [albedo(json).base_color_texture.as_ref(), json.emissive_texture.as_ref().filter(|_| emits(json))]
}

fn uv_set(used: &TextureUse) -> usize {
    used.extensions.transform.tex_coord.unwrap_or(used.tex_coord).0
}

fn image(texture: &json::Texture) -> Option<Whole> {
    texture.extensions.webp.source.or(texture.extensions.basis.source).or(texture.source)
}

fn read_texture(
    document: &Document,
    used: &TextureUse,
    uv_set: u8,
    images: &Images,
) -> Result<Option<Texture>> {
    document.root.textures.with(used.index, |texture| {
        let sampler = texture.sampler.map(|index| document.root.samplers.get(index)).transpose()?;
        let transform = &used.extensions.transform;
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        // V points down, so a turn that is counter-clockwise in the image is a negative angle.
        let image_from_uv =
            Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
        if !image_from_uv.is_finite() {
            return Err(Fault::damaged("its transform is not a number"));
        }
        Ok(image(texture).map(|image| Texture {
            image: images[&image].clone().into(),
            sampler: sampler.map(read_sampler).unwrap_or_default(),
            uv_set,
            image_from_uv,
        }))
    })
}

fn read_sampler(json: &json::Sampler) -> Sampler {
    // NEAREST, NEAREST_MIPMAP_NEAREST and NEAREST_MIPMAP_LINEAR.
    let filter =
        |Whole(code)| if matches!(code, 9728 | 9984 | 9986) { Filter::Nearest } else { Filter::Linear };
    let wrap = |Whole(code)| match code {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Sampler {
        magnify: filter(json.mag_filter),
        minify: filter(json.min_filter),
        mipmap: if matches!(json.min_filter.0, 9728 | 9729 | 9984 | 9985) {
            Filter::Nearest
        } else {
            Filter::Linear
        },
        // NEAREST and LINEAR.
        base_level_only: matches!(json.min_filter.0, 9728 | 9729),
        wrap: [json.wrap_s, json.wrap_t].map(wrap),
    }
}

//! The overrides that expressions and clips apply to a model's materials.
//!
//! They are stored in the instance data, so objects with different expressions still share draws. Each value
//! becomes `own × scale + offset`.
//!
//! | Texel | Holds |
//! |---|---|
//! | 0 | The matrix that is added to each texture's UV transform. |
//! | 1 | xy: the translation that is added. z: the scale of the texture's own transform. w: a cutout's alpha. |
//! | 2 to 7 | For each [`ColorKey`], rgb: the offset, and w: the scale. |

use crate::gpu::Texel;
use crate::pipeline::ShaderDefs;
use glam::{Vec3, Vec4};
use kagee_data::animation::Pose;
use kagee_data::avatar::{ColorKey, MaterialProperty};
use kagee_data::{Blend, Color, Material, Model, Part};
use std::sync::Arc;

const UV_TEXEL_COUNT: usize = 2;
pub(crate) const OVERRIDE_TEXEL_COUNT: usize = UV_TEXEL_COUNT + ColorKey::ALL.len();

/// An emission that is invisible, but that keeps a material in the bloom pass.
const MIN_ANIMATED_EMISSION: f32 = 1e-9;

/// How expressions and clips affect the material of one part.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MaterialOverride {
    /// An index into the avatar's materials.
    material_index: usize,
    has_uvs: bool,
    has_colors: bool,
    has_emission: bool,
    blend: Blend,
    /// The alpha of the material's colour in the model.
    base_alpha: f32,
}

impl MaterialOverride {
    /// Returns `None` if the material of `part` is not one of the avatar's.
    pub fn find(model: &Model, part: &Part) -> Option<Self> {
        let material = &part.of(model).material;
        let material_index = model.avatar.materials.iter().position(|other| Arc::ptr_eq(other, material))?;
        let is_animated = |property| model.avatar.animates_material(material_index, property);
        Some(Self {
            material_index,
            has_uvs: is_animated(MaterialProperty::UvTransform),
            has_colors: ColorKey::ALL.into_iter().map(MaterialProperty::Color).any(is_animated),
            has_emission: is_animated(MaterialProperty::Color(ColorKey::Emission)),
            blend: part.material.blend.unwrap_or_default(),
            base_alpha: material.color.map_or(1.0, Color::alpha),
        })
    }

    /// Includes `MTOON_RIM`, as an expression can add a rim to a material that has none.
    pub fn get_defs(self) -> ShaderDefs {
        ShaderDefs::OVERRIDE_UVS.when(self.has_uvs)
            | (ShaderDefs::OVERRIDE_COLORS | ShaderDefs::MTOON_RIM).when(self.has_colors)
    }

    /// The number of texels that it uses, from the start of `MaterialCache::override_field`.
    pub fn get_texel_count(self) -> usize {
        if self.has_colors { OVERRIDE_TEXEL_COUNT } else { UV_TEXEL_COUNT }
    }

    /// Returns `color` with the alpha that `pose` gives it, if the material is blended.
    pub fn apply_alpha(self, pose: &Pose, color: Color) -> Color {
        if self.blend != Blend::Alpha {
            return color;
        }
        let overridden = pose.material_shifts()[self.material_index].color(ColorKey::Albedo, color);
        color.with_alpha(overridden.alpha().clamp(0.0, 1.0))
    }

    /// `texels` starts at `MaterialCache::override_field`.
    pub fn write_texels(self, pose: &Pose, texels: &mut [Texel]) {
        let shift = &pose.material_shifts()[self.material_index];
        let (uv_texels, color_texels) = texels[..self.get_texel_count()].split_at_mut(UV_TEXEL_COUNT);
        let (uv_scale, uv_offset) = shift.uv;
        let cutout_alpha = shift.color(ColorKey::Albedo, Color::WHITE.with_alpha(self.base_alpha)).alpha();
        uv_texels[0] = bytemuck::cast(uv_offset.matrix2.to_cols_array());
        uv_texels[1] = bytemuck::cast(Vec4::from((uv_offset.translation, uv_scale, cutout_alpha)));
        for (texel, (scale, offset)) in color_texels.iter_mut().zip(shift.colors) {
            *texel = bytemuck::cast(offset.with_w(scale));
        }
    }

    /// Returns a copy of `material` that the overrides can be applied to.
    fn adapt_material(self, material: &Material) -> Material {
        let mut material = material.clone();
        // The shader reads the overrides through MToon's code.
        material.mtoon.get_or_insert_default();
        if self.has_colors && self.blend == Blend::Cutout {
            // The shader multiplies by the instance's cutout alpha, so the cutoff must not include the material's.
            material.color = material.color.map(|color| color.with_alpha(1.0));
        }
        if self.has_emission && material.emitted() == Vec3::ZERO {
            material.emission = Some(Color(Vec3::splat(MIN_ANIMATED_EMISSION).extend(1.0)));
            material.emission_strength = None;
        }
        material
    }
}

/// Adapts the materials and colours of `parts` to MToon and to overrides. Also sorts blended parts last, by their
/// `order`, as the parts of an object at one depth are drawn in list order.
pub(crate) fn adapt_parts(model: &Model, parts: &mut [Part]) {
    for part in &mut *parts {
        if let Some(material_override) = MaterialOverride::find(model, part) {
            part.material = material_override.adapt_material(&part.material).into();
        }
        if super::is_mtoon_material(&part.material) {
            part.color = part.keys.tint().with_alpha(part.color.alpha());
        }
    }
    parts.sort_by_key(|part| {
        let is_blended = !matches!(part.material.blend, Some(Blend::Opaque | Blend::Cutout));
        is_blended.then(|| part.material.order.unwrap_or(0))
    });
}

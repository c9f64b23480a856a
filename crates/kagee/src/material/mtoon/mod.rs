//! MToon, the material of VRM avatars, according to version 1.0 of its specification.
//!
//! An avatar with another shading still has MToon's uniform, which its outline and UV animation need.
//!
//! The shade colour is multiplied by the object's colour but not by the material's. So unlike other materials,
//! MToon stores its colour in its uniform and not in the instance data.

mod overrides;

pub(super) use overrides::OVERRIDE_TEXEL_COUNT;
pub(crate) use overrides::{MaterialOverride, adapt_parts};

use super::uniform::UvTransform;
use crate::gpu::{TextureEncoding, uniform_struct};
use crate::pipeline::ShaderDefs;
use glam::{Vec2, Vec3};
use kagee_data::{Blend, Color, MToon, Material, Shading, Texture};

/// The default shade colour, as a factor of the albedo.
const DEFAULT_SHADE_FACTOR: Vec3 = Vec3::new(0.45, 0.45, 0.62);

/// The binding name prefix, def and encoding of each of [`MToon::textures`].
const TEXTURE_SLOTS: [(&str, ShaderDefs, TextureEncoding); 7] = [
    ("shade", ShaderDefs::SHADE_TEXTURE, TextureEncoding::Srgb),
    ("shift", ShaderDefs::SHIFT_TEXTURE, TextureEncoding::Linear),
    ("normal", ShaderDefs::NORMAL_TEXTURE, TextureEncoding::Linear),
    ("matcap", ShaderDefs::MATCAP, TextureEncoding::Srgb),
    ("rim", ShaderDefs::RIM_TEXTURE, TextureEncoding::Srgb),
    ("outline", ShaderDefs::OUTLINE_TEXTURE, TextureEncoding::Linear),
    ("motion", ShaderDefs::MOTION_TEXTURE, TextureEncoding::Linear),
];

uniform_struct! {
    pub(super) struct MToonUniform {
        /// In the order of [`TEXTURE_SLOTS`].
        uv_transforms: [UvTransform; 7],
        albedo: Vec3,
        shift: f32,
        shade: Vec3,
        shift_scale: f32,
        matcap: Vec3,
        /// The range of dot(N, L) over which shade blends to light.
        feather: f32,
        rim: Vec3,
        rim_power: f32,
        /// UV scroll (xy) and rotation in radians (z), for each second.
        motion: Vec3,
        normal_scale: f32,
        rim_lift: f32,
        rim_lighting: f32,
        outline_lighting: f32,
        padding: f32,
    }
}

/// What MToon adds to a material.
pub(super) struct MToonBindings {
    pub uniform: MToonUniform,
    pub defs: ShaderDefs,
    /// The textures that are sampled, with their binding name prefixes.
    pub textures: Vec<(&'static str, Texture, TextureEncoding)>,
}

fn is_mtoon_material(material: &Material) -> bool {
    material.mtoon.is_some() || material.shading == Some(Shading::Mtoon)
}

impl MToonBindings {
    /// Returns `None` if `material` does not use MToon.
    pub fn new(material: &Material, has_outline: bool) -> Option<Self> {
        if !is_mtoon_material(material) {
            return None;
        }
        let mtoon = material.mtoon.clone().unwrap_or_default();
        let is_shaded = material.shading == Some(Shading::Mtoon);
        let is_lit = material.shading != Some(Shading::Unlit);
        let is_opaque = material.blend.unwrap_or_default() == Blend::Opaque;
        let has_default_shade = mtoon.shade_color.is_none() && mtoon.shade_texture.is_none();
        // Most avatars use the albedo texture as their shade texture; it is then sampled once.
        let shares_texture = has_default_shade || mtoon.shade_texture == material.texture;
        let has_motion = mtoon.scroll.unwrap_or_default() != Vec2::ZERO || mtoon.spin.unwrap_or(0.0) != 0.0;
        let has_rim = mtoon.rim_color.is_some_and(|color| color.rgb() != Vec3::ZERO);
        let outline_lighting = mtoon.outline_lighting.filter(|_| has_outline);
        let has_lit_outline = outline_lighting.is_some_and(|factor| factor > 0.0);
        let can_sample_at_vertices = shares_texture && is_opaque && !has_motion && material.texture.is_some();
        let mut defs = ShaderDefs::MTOON_MATERIAL
            | ShaderDefs::MTOON.when(is_shaded)
            | ShaderDefs::SHADE_PAINTED.when(is_shaded && shares_texture)
            | ShaderDefs::MTOON_RIM.when(is_shaded && has_rim)
            | ShaderDefs::MOVING_UVS.when(has_motion)
            | ShaderDefs::OUTLINE_BY_NORMALS.when(outline_lighting.is_some())
            | ShaderDefs::LIT_OUTLINE.when(has_lit_outline)
            | ShaderDefs::OUTLINE_PAINT.when(has_lit_outline && can_sample_at_vertices);

        let is_sampled =
            [is_shaded && !shares_texture, is_shaded, is_lit, is_shaded, is_shaded, has_outline, has_motion];
        let mut textures = Vec::new();
        for (index, (name, def, encoding)) in TEXTURE_SLOTS.into_iter().enumerate() {
            if is_sampled[index]
                && let Some(texture) = mtoon.textures()[index]
            {
                defs |= def;
                textures.push((name, texture.clone(), encoding));
            }
        }

        let albedo = material.color.unwrap_or(Color::WHITE).rgb();
        let shade = if has_default_shade {
            albedo * DEFAULT_SHADE_FACTOR
        } else {
            mtoon.shade_color.unwrap_or(Color::WHITE).rgb()
        };
        Some(Self { uniform: MToonUniform::new(&mtoon, albedo, shade), defs, textures })
    }
}

impl MToonUniform {
    fn new(mtoon: &MToon, albedo: Vec3, shade: Vec3) -> Self {
        Self {
            uv_transforms: mtoon.textures().map(|texture| UvTransform::new(texture.as_ref())),
            albedo,
            shift: mtoon.shift.unwrap_or(0.0),
            shade,
            shift_scale: mtoon.shift_scale.unwrap_or(1.0),
            matcap: mtoon.matcap_color.unwrap_or(Color::WHITE).rgb(),
            feather: 2.0 * (1.0 - mtoon.toony.unwrap_or(0.9)),
            rim: mtoon.rim_color.unwrap_or(Color::BLACK).rgb(),
            rim_power: mtoon.rim_power.unwrap_or(5.0).max(1e-5),
            motion: mtoon.scroll.unwrap_or_default().extend(mtoon.spin.unwrap_or(0.0).to_radians()),
            normal_scale: mtoon.normal_scale.unwrap_or(1.0),
            rim_lift: mtoon.rim_lift.unwrap_or(0.0),
            rim_lighting: mtoon.rim_lighting.unwrap_or(1.0),
            outline_lighting: mtoon.outline_lighting.unwrap_or(0.0),
            padding: 0.0,
        }
    }
}

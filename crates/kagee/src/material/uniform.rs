//! The uniform that every material has.

use super::custom::MAX_PARAM_COUNT;
use crate::gpu::uniform_struct;
use glam::{UVec4, Vec2, Vec3, Vec4};
use kagee_data::{Blend, Color, Material, Outline, OutlineWidth, Texture};

uniform_struct! {
    /// An affine map from both UV sets, (u0, v0, u1, v1), to a texture's coordinates.
    pub(super) struct UvTransform {
        u_row: Vec4,
        v_row: Vec4,
        offset: Vec2,
        /// The index of the UV set that the rows read.
        uv_set: u32,
        padding: f32,
    }

    pub(super) struct MaterialUniform {
        pub albedo_uv: UvTransform,
        pub emission_uv: UvTransform,
        pub emission: Vec3,
        pub alpha_cutoff: f32,
        /// Up to four tones and the three stops between them; see `ramp::pack_steps`.
        pub ramp_tones: UVec4,
        pub ramp_stops: UVec4,
        /// Each is a colour, and the threshold of its dot product.
        pub rim: Vec4,
        pub highlight: Vec4,
        pub outline_color: Vec4,
        /// In metres (x) or in pixels (y).
        pub outline_width: Vec2,
        /// The outline width as a fraction of the viewport height, if it is specified that way.
        pub outline_screen_fraction: f32,
        pub ramp_table_address: u32,
        /// The scale and offset that map the sum of a tone's channels to 0 at the ramp's start and 1 at its end.
        pub ramp_range: Vec2,
        pub ramp_bias: f32,
        /// The bloom intensity; negative to derive it from the emission.
        pub glow: f32,
        /// The colour, and the number of glints in a metre.
        pub sparkle: Vec4,
        pub sparkle_size: f32,
        /// The limit of a vertex hook's displacement, in metres.
        pub max_displacement: f32,
        pub padding: Vec2,
        /// The parameters of the custom shader.
        pub params: [Vec4; MAX_PARAM_COUNT],
    }
}

impl UvTransform {
    pub fn new(texture: Option<&Texture>) -> Self {
        let Some(texture) = texture else { return Self::default() };
        let [u_row, v_row] = [0, 1].map(|index| {
            let row = texture.image_from_uv.matrix2.row(index);
            Vec4::from(if texture.uv_set == 0 { (row, Vec2::ZERO) } else { (Vec2::ZERO, row) })
        });
        Self {
            u_row,
            v_row,
            offset: texture.image_from_uv.translation,
            uv_set: texture.uv_set.into(),
            padding: 0.0,
        }
    }
}

/// The width of `outline` in metres (x), in pixels (y) or as a fraction of the viewport height (z).
pub(super) fn get_outline_widths(outline: Option<Outline>) -> Vec3 {
    outline.map_or(Vec3::ZERO, |outline| match outline.width {
        OutlineWidth::Metres(metres) => Vec3::X * metres,
        OutlineWidth::Pixels(pixels) => Vec3::Y * pixels,
        OutlineWidth::Screen(fraction) => Vec3::Z * fraction,
    })
}

impl MaterialUniform {
    /// Leaves the fields of the ramp's tones and of the custom shader zeroed.
    pub fn new(material: &Material, outline: Option<Outline>) -> Self {
        let premultiply = |color: Color, w: f32| (color.rgb() * color.alpha()).extend(w);
        // The shader's alpha test excludes the instance's alpha, which includes that of the material's colour.
        let alpha = material.color.map_or(1.0, Color::alpha).max(1e-6);
        let alpha_cutoff = material.alpha_cutoff.unwrap_or(Material::ALPHA_CUTOFF) / alpha;
        let outline_widths = get_outline_widths(outline);
        Self {
            albedo_uv: UvTransform::new(material.texture.as_ref()),
            emission_uv: UvTransform::new(material.emission_texture.as_ref()),
            emission: material.emitted(),
            alpha_cutoff: if material.blend == Some(Blend::Cutout) { alpha_cutoff } else { 0.0 },
            rim: material.rim.map_or(Vec4::ZERO, |rim| premultiply(rim.color, rim.width)),
            highlight: (material.highlight).map_or(Vec4::ZERO, |highlight| {
                premultiply(highlight.color, 1.0 - highlight.size * highlight.size)
            }),
            outline_color: outline.map_or(Vec4::ZERO, |outline| outline.color.0),
            outline_width: outline_widths.truncate(),
            outline_screen_fraction: outline_widths.z,
            sparkle: material
                .sparkle
                .map_or(Vec4::ZERO, |sparkle| premultiply(sparkle.color, sparkle.spacing.recip())),
            sparkle_size: material.sparkle.map_or(0.0, |sparkle| sparkle.size),
            glow: material.glow.unwrap_or(-1.0),
            ramp_bias: material.ramp_bias.unwrap_or(Material::RAMP_BIAS),
            ..Self::default()
        }
    }
}

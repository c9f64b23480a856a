//! The keys that MToon, VRM's material, adds to a [`Material`](crate::Material).

use crate::declaration::conditions::*;
use crate::{Color, Texture};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Vec2;

settings! {
    /// The keys of `shading = "mtoon"`. The outline, normal map and UV animation keys also apply under other shading.
    /// A key that is not set keeps the model's value, or else takes its default.
    pub struct MToon(prefix = "mtoon.") {
        /// The colour of the unlit side. Defaults to a darker, bluer albedo, or to white with a `shade_texture`.
        shade_color: Color => requires(&[MTOON, BUILTIN_LIGHTING]),
        /// A texture that multiplies `shade_color`.
        shade_texture: Texture => requires(&[MTOON, BUILTIN_LIGHTING]),
        /// Added to `dot(N, L)`. At 1 the whole surface is lit, and at −1 none of it.
        shift: f32 = 0.0 => requires(&[MTOON, BUILTIN_LIGHTING]),
        /// A texture whose red channel, multiplied by `shift_scale`, is added to `shift`.
        shift_texture: Texture => requires(&[MTOON, BUILTIN_LIGHTING]),
        /// Multiplies `shift_texture`.
        shift_scale: f32 = 1.0 => requires(&[MTOON, BUILTIN_LIGHTING, SHIFT_TEXTURE]),
        /// The hardness of the edge between light and shade.
        toony: f32 = 0.9 => range(0.0, 1.0).requires(&[MTOON, BUILTIN_LIGHTING]),
        /// A tangent-space normal map, as in glTF.
        normal_texture: Texture => requires(&[UVS, LIT]),
        /// Multiplies the x and y components of `normal_texture`.
        normal_scale: f32 = 1.0 => requires(&[UVS, LIT, NORMAL_TEXTURE]),
        /// A sphere map that is sampled by the view-space normal and added to the surface.
        matcap: Texture => requires(&[MTOON, BUILTIN_LIGHTING]),
        /// Multiplies `matcap`.
        matcap_color: Color = Color::WHITE => requires(&[MTOON, BUILTIN_LIGHTING, MATCAP]),
        /// The rim light. It is multiplied by `(1 − dot(N, V) + rim_lift) ^ rim_power`.
        rim_color: Color = Color::BLACK => requires(&[MTOON, BUILTIN_LIGHTING]),
        /// The rim's exponent. A higher value gives a thinner rim.
        rim_power: f32 = 5.0 => min(0.0).requires(&[MTOON, BUILTIN_LIGHTING, RIM_COLOR]),
        /// The rim's bias. A higher value gives a wider rim.
        rim_lift: f32 = 0.0 => requires(&[MTOON, BUILTIN_LIGHTING, RIM_COLOR]),
        /// A texture that multiplies the rim and the matcap.
        rim_texture: Texture => requires(&[MTOON, BUILTIN_LIGHTING, RIM_OR_MATCAP]),
        /// How much the light multiplies the rim and the matcap.
        rim_lighting: f32 = 1.0 => range(0.0, 1.0).requires(&[MTOON, BUILTIN_LIGHTING, RIM_OR_MATCAP]),
        /// A texture whose green channel multiplies the outline's width.
        outline_texture: Texture => requires(&[MESH, VOLUME, OUTLINE]),
        /// How much the shaded surface multiplies the outline's colour.
        outline_lighting: f32 = 0.0 => range(0.0, 1.0).requires(&[MESH, VOLUME, OUTLINE]),
        /// The UV offset per second.
        scroll: Vec2 = Vec2::ZERO => requires(&[UVS, TEXTURED]),
        /// The rotation of the UVs about (0.5, 0.5), in degrees per second.
        spin: f32 = 0.0 => requires(&[UVS, TEXTURED]),
        /// A texture whose blue channel multiplies `scroll` and `spin`.
        motion_texture: Texture => requires(&[UVS, UV_ANIMATION]),
    }
}

impl MToon {
    /// Its textures, in the order of their keys.
    pub fn textures(&self) -> [&Option<Texture>; 7] {
        [
            &self.shade_texture,
            &self.shift_texture,
            &self.normal_texture,
            &self.matcap,
            &self.rim_texture,
            &self.outline_texture,
            &self.motion_texture,
        ]
    }

    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let textures = [
            &mut self.shade_texture,
            &mut self.shift_texture,
            &mut self.normal_texture,
            &mut self.matcap,
            &mut self.rim_texture,
            &mut self.outline_texture,
            &mut self.motion_texture,
        ];
        textures.into_iter().flatten()
    }
}

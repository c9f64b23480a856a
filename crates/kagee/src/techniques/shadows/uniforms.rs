//! The uniform blocks of the shadow shaders.

use super::cascades::MAX_CASCADES;
use super::layer::ShadowLayer;
use crate::gpu::uniform_struct;
use glam::{Vec2, Vec4};

uniform_struct! {
    /// A parallel projection of eye-relative positions into nested cascades.
    pub(super) struct ShadowProjectionUniform {
        pub x_plane: Vec4,
        pub y_plane: Vec4,
        /// Gives the height above the lowest receiver.
        pub height_plane: Vec4,
        /// Finest first. xy: UV offset. z: UV scale. w: texel size in metres.
        pub cascades: [Vec4; MAX_CASCADES],
    }
}

uniform_struct! {
    /// `frame.shadows`.
    pub(super) struct ShadowUniform {
        pub sun: ShadowProjectionUniform,
        pub top_down: ShadowProjectionUniform,
        /// For each layer. x: its index in the texture array. y: the widest penumbra of its casters, in metres.
        pub layers: [Vec4; ShadowLayer::COUNT],
        /// Scale (xy) and offset (zw) from shadow coordinates to the cloud texture.
        pub cloud_transform: Vec4,
        /// Cloud coverage is `saturate(texel × x + y) × z`.
        pub cloud_remap: Vec4,
        /// The size of one cascade, as a fraction of the texture.
        pub cascade_uv_size: Vec2,
        /// The penumbra width gained for each metre between caster and receiver, and its maximum.
        pub spread: f32,
        pub max_spread: f32,
        /// The minimum penumbra width, in metres.
        pub blur: f32,
        pub cascade_count: u32,
        /// The border of a cascade that the blur makes unusable, as a fraction of the cascade.
        pub cascade_margin: f32,
        /// The height that a sun ray loses in each metre.
        pub sun_elevation_sine: f32,
        /// Multiplies the biases that are given in metres.
        pub scene_scale: f32,
        /// The height of the painted shadows of a 2D scene.
        pub painted_height_2d: f32,
        pub padding_b: Vec2,
    }
}

uniform_struct! {
    /// The parameters of one blur pass.
    pub(super) struct ShadowBlurUniform {
        /// In UV units.
        pub source_texel_size: Vec2,
        pub source_layer: u32,
        /// How far the blur has spread a caster by this level, in source texels.
        pub radius: f32,
    }
}

use crate::declaration::conditions::*;
use crate::{Color, ImageRef};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Vec2;

settings_table! {
    /// Makes an object's flat faces reflect. With `(rgb, a)` the premultiplied image of what is in front of a face, the
    /// surface becomes `surface × (1 − strength × a) + strength × rgb`.
    pub struct Mirror(
        alias = "planar reflection",
        prefix = "mirror.",
        short_forms(MirrorPreset, bool),
        presets(preset: MirrorPreset),
    ) {
        /// How much the reflection replaces the surface.
        strength: f32 = 0.5 => range(0.0, 1.0),
        /// The reflection's resolution along each side, as a fraction of the view's.
        resolution: f32 = 0.5 => above(0.0).max(2.0),
        /// The normal map that distorts the reflection. Defaults to built-in ripples.
        normal_map: Option<ImageRef> => requires(&[DISTORTION]),
        /// How far a normal that is tilted by 45° shifts the reflection, in metres.
        distortion: f32 = 0.0 => min(0.0),
        /// The velocity of the ripples, in metres per second.
        scroll: Vec2 = Vec2::ZERO => requires(&[RIPPLES]),
        /// The size of one tile of ripples, in metres.
        size: f32 = 6.0 => above(0.0).requires(&[RIPPLES]),
        /// The width of the reflection's blur, in metres.
        blur: f32 = 0.0 => min(0.0),
        /// How much weaker the reflection is when viewed head-on than at a grazing angle.
        fresnel: f32 = 0.0 => range(0.0, 1.0),
        /// The distance from the plane, in metres, at which a reflected object has faded out. 0 disables fading.
        fade: f32 = 0.0 => min(0.0),
        /// An image whose grey level and alpha multiply `strength`, as for puddles. It is mapped by the first UV set.
        mask: Option<ImageRef>,
        /// The width of the foam where objects cross a horizontal surface, in metres.
        foam: f32 = 0.0 => min(0.0),
        /// The brightness of the streaks of light on the ripples.
        glints: f32 = 0.0 => range(0.0, 1.0),
        /// The brightness of the cracks in the surface.
        cracks: f32 = 0.0 => range(0.0, 1.0),
        /// The colour of a surface that would otherwise be plain white.
        color: Option<Color> => requires(&[PLAIN_WHITE]),
        /// Whether, in a mesh that has a horizontal face with banks around it, only the lowest such face reflects.
        basin: bool = false,
        /// Whether a `sky` background is reflected.
        sky: bool = true,
    }
}

/// A built-in mirror, which supplies the defaults of a mirror's other keys.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum MirrorPreset {
    /// Rippling water with foam at its shores.
    Water,
    /// Still, slightly blurred ice with cracks.
    Ice,
}

#[cfg(feature = "serde")]
impl From<MirrorPreset> for Mirror {
    fn from(preset: MirrorPreset) -> Self {
        match preset {
            MirrorPreset::Water => Self::water(),
            MirrorPreset::Ice => Self::ice(),
        }
    }
}

impl Mirror {
    /// The default of the world's `mirror_views`.
    pub const VIEWS: u32 = 32;
    /// The most that `mirror_views` can be.
    pub const MOST_VIEWS: u32 = 64;

    /// Rippling water with foam at its shores.
    pub fn water() -> Self {
        let color = Some(Color::srgb(0x1f, 0x74, 0x94));
        Self {
            strength: 0.5,
            distortion: 0.36,
            scroll: Vec2::new(0.16, 0.1),
            fresnel: 0.4,
            fade: 12.0,
            foam: 0.32,
            glints: 0.45,
            basin: true,
            color,
            ..Self::default()
        }
    }

    /// Still, slightly blurred ice with cracks.
    pub fn ice() -> Self {
        let color = Some(Color::srgb(0x6c, 0xb4, 0xe4));
        Self {
            strength: 0.65,
            distortion: 0.04,
            size: 9.0,
            blur: 0.03,
            fresnel: 0.3,
            fade: 6.0,
            cracks: 0.5,
            color,
            ..Self::default()
        }
    }
}

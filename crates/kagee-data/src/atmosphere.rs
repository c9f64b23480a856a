//! Fog, sky and post-processing.

use crate::Color;
use crate::declaration::conditions::*;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// The shortest and longest length in metres, for a key that the renderer divides by.
const MIN_LENGTH: f32 = 0.001;
const MAX_LENGTH: f32 = 1e9;

settings_table! {
    /// `[atmosphere]`: fog and post-processing. Each effect is off by default, and then costs nothing.
    pub struct Atmosphere(derive(Copy),) {
        /// Distance fog.
        fog: Option<Fog>,
        /// Height fog.
        mist: Option<Mist>,
        /// The light on unlit sprites and tiles where no lamp reaches.
        night: Option<Color> => requires(&[SCENE_2D]),
        /// A glow around emissive surfaces and lamps.
        bloom: Option<Bloom>,
        /// Blurs what is nearer or farther than the camera's `look_at`.
        tilt_shift: Option<TiltShift>,
        /// Darkens the image's corners.
        vignette: Option<Vignette>,
        /// Colour grading.
        grade: Option<Grade>,
    }
}

settings_table! {
    /// Distance fog. It covers `opacity × (1 − exp(−((distance − start) / depth)²))` of a surface.
    pub struct Fog(derive(Copy), prefix = "fog.", short_forms(bool),) {
        /// The fog's colour. Defaults to the sky's horizon colour, or to a pale colour derived from the sun.
        color: Option<Color>,
        /// The distance from the camera at which the fog begins, in metres. Defaults to the distance to `look_at`.
        start: Option<f32>,
        /// The distance beyond `start` at which the fog covers 63%, in metres. Defaults to 0.7 of the distance to
        /// `look_at`, and grows to 40 m as the horizon comes into view.
        depth: Option<f32> => range(MIN_LENGTH, MAX_LENGTH),
        /// The maximum coverage.
        opacity: f32 = 1.0 => range(0.0, 1.0),
    }
}

settings_table! {
    /// Height fog. Its density at height `y` is `density × exp((level − y) / thickness)`.
    pub struct Mist(derive(Copy), alias = "height fog", prefix = "mist.", short_forms(bool),) {
        /// The mist's colour. It has the same default as the fog's.
        color: Option<Color>,
        /// The height at which the density is `density`, in metres.
        level: f32 = 0.0,
        /// The height over which the density falls to 37%, in metres.
        thickness: f32 = 1.2 => range(MIN_LENGTH, MAX_LENGTH),
        /// The optical depth per metre of the view ray.
        density: f32 = 0.06 => range(0.0, 1000.0),
    }
}

settings_table! {
    /// A background gradient that stays aligned with the horizon as the camera turns.
    pub struct Sky(derive(Copy),) {
        /// The colour from 30° above the horizon upwards.
        zenith: Color = Color::srgb(0x4f, 0x86, 0xd0),
        /// The colour at the horizon.
        horizon: Color = Color::srgb(0xdc, 0xe8, 0xf2),
        /// The colour from 30° below the horizon downwards. Defaults to `horizon`.
        ground: Option<Color>,
    }
}

settings_table! {
    /// Glints that twinkle on the pale, upward faces of a surface. They are fixed in world space.
    pub struct Sparkle(derive(Copy), prefix = "sparkle.", short_forms(bool),) {
        /// The light that is added in full sun. It is multiplied by its alpha.
        color: Color = Color::WHITE,
        /// The distance between glints, in metres.
        spacing: f32 = 0.45 => range(MIN_LENGTH, MAX_LENGTH),
        /// The radius of a glint, in metres.
        size: f32 = 0.035 => min(0.0),
    }
}

settings_table! {
    /// A glow around emission, lamps and materials with `glow`. A surface does not bloom just by being bright.
    pub struct Bloom(derive(Copy), prefix = "bloom.", short_forms(bool),) {
        /// Multiplies the glow.
        strength: f32 = 1.0 => range(0.0, 100.0),
        /// The glow's width, from narrow (0) to wide (1).
        spread: f32 = 0.6 => range(0.0, 1.0),
    }
}

settings_table! {
    /// Depth of field with a vertical plane of focus, so that a character is equally sharp from head to foot.
    pub struct TiltShift(derive(Copy), prefix = "tilt_shift.", short_forms(bool),) {
        /// The maximum blur radius, as a fraction of the image's height.
        blur: f32 = 0.006 => range(0.0, 0.05),
        /// The fraction of the image's height over which level ground is sharp.
        band: f32 = 0.3 => range(0.0, 1.0),
        /// The distance in focus along the view direction, in metres. Defaults to the distance to `look_at`.
        focus: Option<f32> => range(MIN_LENGTH, MAX_LENGTH),
    }
}

settings_table! {
    /// Multiplies the image by a colour, increasingly towards its corners.
    pub struct Vignette(derive(Copy), prefix = "vignette.", short_forms(bool),) {
        /// The colour that multiplies the corners at a `strength` of 1.
        color: Color = Color::srgb(0x30, 0x48, 0x90),
        /// How much of `color` is applied at the corners.
        strength: f32 = 0.5 => range(0.0, 1.0),
        /// The unaffected radius, as a fraction of the distance from the centre to a corner.
        radius: f32 = 0.4 => range(0.0, 1.0),
    }
}

settings_table! {
    /// Colour grading, applied in the order of its keys. The defaults change nothing; see [`Grade::storybook`].
    pub struct Grade(derive(Copy), prefix = "grade.", short_forms(bool),) {
        /// The exposure adjustment, in stops.
        exposure: f32 = 0.0 => range(-10.0, 10.0),
        /// Above 1, darkens dark tones and brightens light tones. Black and white do not change.
        contrast: f32 = 1.0 => range(0.0, 2.0),
        /// Multiplies the saturation. 0 gives greyscale.
        saturation: f32 = 1.0 => range(0.0, 4.0),
        /// The colour that black is mapped to.
        shadows: Color = Color::BLACK,
        /// The colour that white is mapped to.
        highlights: Color = Color::WHITE,
    }
}

impl Grade {
    /// `grade = true`: a little more contrast and saturation, with blue shadows and cream highlights.
    pub fn storybook() -> Self {
        let (shadows, highlights) = (Color::srgb(0x08, 0x0c, 0x22), Color::srgb(0xff, 0xfb, 0xf2));
        Self { contrast: 1.15, saturation: 1.1, shadows, highlights, ..Self::default() }
    }
}

//! Ways to show an object that an occluder hides: silhouettes, and holes in the occluder.

use crate::Color;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

settings_table! {
    /// Tints the pixels where an occluder hides an object.
    pub struct Silhouette(derive(Copy), prefix = "silhouette.", short_forms(Color, bool),) {
        /// The colour that is blended over the occluder by its alpha, once per pixel.
        color: Color = Color::srgba([0x20, 0x30, 0x80, 0x80]),
        /// Draws only an outline of this width in pixels. At 0 the shape is filled.
        outline: f32 = 0.0 => min(0.0),
    }
}

impl From<Color> for Silhouette {
    fn from(color: Color) -> Self {
        Self { color, ..Self::default() }
    }
}

settings_table! {
    /// Makes the occluders in front of an object translucent.
    pub struct Reveal(derive(Copy), alias = "occluder fade", prefix = "reveal.", short_forms(RevealMethod),) {
        /// Which region of an occluder becomes translucent.
        method: RevealMethod = RevealMethod::Hole,
        /// The radius of the hole, in metres. Defaults to a little more than the object's size.
        radius: Option<f32> => min(0.0),
        /// The occluder's remaining opacity.
        opacity: f32 = 0.2 => range(0.0, 1.0),
    }
}

impl From<RevealMethod> for Reveal {
    fn from(method: RevealMethod) -> Self {
        Self { method, ..Self::default() }
    }
}

keyword! {
    /// Which region of an occluder becomes translucent.
    pub enum RevealMethod {
        /// A soft, round hole around the object.
        #[default]
        Hole,
        /// The whole occluder, in proportion to how far the object is behind it.
        Fade,
    }
}

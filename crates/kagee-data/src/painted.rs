//! Shadows that are pictures.

use crate::{Error, Frame, ImageRef};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{UVec2, Vec2};

settings_table! {
    /// An image of a shadow, projected straight down under an object. It counts as a low shadow.
    pub struct PaintedShadow(
        alias = "blob shadow",
        prefix = "painted_shadow.",
        short_forms(crate::schema::Blob),
        validate = validate_frames,
    ) {
        /// The shadow's image, in which dark, opaque pixels are shadow. Defaults to a soft, round blob.
        image: Option<ImageRef>,
        /// The size along x and z, in metres. Defaults to a little more than the object's width.
        size: Option<Vec2> => min(0.0),
        /// The offset of the image's centre from the object's x and z, in metres.
        offset: Vec2 = Vec2::ZERO,
        /// Multiplies the shadow's coverage.
        intensity: f32 = 1.0 => min(0.0),
        /// Rotates the image's top edge away from the sun, and stretches it as the sun gets lower. `size` and `offset`
        /// then describe a sun that is 45° high and shines towards −Z.
        follow_sun: bool = false,
        /// The columns and rows of a flipbook, which plays once in each loop of the object's clip.
        frames: UVec2 = UVec2::ONE => range(1.0, 256.0).with_key("image"),
    }
}

fn validate_frames(shadow: &PaintedShadow) -> Result<(), Error> {
    Frame::check_grid(shadow.image.as_ref(), shadow.frames, "painted_shadow.frames")
}

impl PaintedShadow {
    /// A soft round shadow that fits the object.
    pub fn blob() -> Self {
        Self::default()
    }

    /// `image`, laid over `size` metres of ground.
    pub fn image(image: impl Into<ImageRef>, size: impl Into<Vec2>) -> Self {
        Self { image: Some(image.into()), size: Some(size.into()), ..Self::default() }
    }
}

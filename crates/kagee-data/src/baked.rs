//! What the baker hands to the renderer.

use crate::Image;
use glam::Vec2;
use std::sync::Arc;

/// The light baked for one object.
///
/// Having it, even with no parts, says that the object's shadow is in everyone's baked images. While
/// that is true of all scenery, parts with an image leave out the live scenery shadow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakedLight {
    /// The parts that were baked, each as its node's index, its primitive's index and its light.
    pub parts: Vec<(usize, usize, BakedPart)>,
}

/// The light baked for one part.
#[derive(Clone, Debug, PartialEq)]
pub enum BakedPart {
    /// The `lightmap` of the shadow formula: sun shadow, sky occlusion and bounce. Toon parts stay toon.
    Image {
        /// Light, as `rgb²`, to be read bilinearly, without mipmaps and clamped to its edge: a wide
        /// ground reaches past its image. Parts that share one image are still drawn together.
        atlas: Arc<Image>,
        /// What places the part in it.
        mapping: BakedMapping,
        /// `atlas UV = mapping × scale + offset`.
        scale: Vec2,
        /// See `scale`.
        offset: Vec2,
        /// Whether the image holds only occlusion and bounce, so that the live scenery shadow must
        /// still fall on the part. So it is where texels are too large to hold a shadow's edge.
        live_sun: bool,
    },
    /// Sky occlusion and bounce for each vertex, as `rgb²`, which multiplies the albedo. Vertices are too
    /// far apart to hold the edge of a sun shadow, so that stays live.
    Vertices(Arc<[[u8; 3]]>),
}

/// The coordinates that place a part in a baked image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BakedMapping {
    /// The mesh's second UV set.
    SecondUvs,
    /// World x and z, less those of the object's origin.
    TopDown,
}

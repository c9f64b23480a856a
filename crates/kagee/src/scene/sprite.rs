//! Sprites and tiles: a frame of an atlas on a quad.
//!
//! A quad is an ordinary instance whose data names its frame, so every technique applies to it as to a mesh, and
//! any number of quads on one atlas page take one draw. Its edges come from alpha, not from MSAA.
//!
//! Two texels of its instance data differ from a mesh's:
//!
//! | Texel | Holds |
//! |---|---|
//! | `LINKS` | the frame's corner and size in the atlas; the object's heights, or a tile's parallax; [`SpriteFlags`] |
//! | `RECT` | the quad's left, top, width and height in its local space, which is measured in texels |

use crate::Error;
use crate::atlas::{AtlasAllocation, AtlasCache, Recolor, SpriteFlags};
use crate::gpu::GpuContext;
use glam::{Affine3A, BVec2, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::{Billboard, Bounds, Color, Filter, Frame, Object, Sprite};
use std::sync::Arc;

/// The settings of a sprite that can change without changing its batch.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SpriteState {
    pub frame: u32,
    pub flip: BVec2,
    pub layer: i16,
    /// In metres.
    pub lift: f32,
}

impl SpriteState {
    pub fn from_settings(settings: &Object) -> Self {
        Self {
            frame: settings.frame.unwrap_or(0),
            flip: BVec2::new(settings.flip_x == Some(true), settings.flip_y == Some(true)),
            layer: settings.layer.unwrap_or(0),
            lift: settings.lift.unwrap_or(0.0),
        }
    }
}

/// The frames of a sprite or a map, with an object's settings applied.
pub(crate) struct SpriteQuad {
    pub allocation: Arc<AtlasAllocation>,
    pub flags: SpriteFlags,
    /// Each frame's left, top, width and height relative to the pivot, in texels with y up.
    rects: Vec<Vec4>,
    pub metres_per_texel: f32,
    is_billboard: bool,
}

impl SpriteQuad {
    pub fn new(
        gpu: &GpuContext,
        atlas: &mut AtlasCache,
        frames: &[Frame],
        settings: &Object,
        default_texels_per_metre: f32,
    ) -> Result<Self, Error> {
        let palette = settings.palette.iter().flatten().map(|&(from, to)| [from, to].map(Color::to_srgba));
        let get_rect = |frame: &Frame| {
            let pivot = frame.get_pivot(settings.pivot);
            let untrimmed_size = frame.whole.as_vec2();
            let offset = frame.offset.as_vec2();
            let corner = Vec2::new(offset.x, untrimmed_size.y - offset.y) - pivot * untrimmed_size;
            Vec4::from((corner, frame.size.as_vec2()))
        };
        Ok(Self {
            allocation: atlas.get_allocation(gpu, frames, Recolor::Palette(palette.collect()))?,
            flags: if settings.filter == Some(Filter::Linear) {
                SpriteFlags::LINEAR
            } else {
                SpriteFlags::empty()
            },
            rects: frames.iter().map(get_rect).collect(),
            metres_per_texel: settings.pixels_per_unit.unwrap_or(default_texels_per_metre).recip(),
            is_billboard: settings.billboard.unwrap_or_default() != Billboard::None,
        })
    }

    /// Returns whether any texel of `sprite` is neither fully transparent nor fully opaque.
    pub fn has_soft_alpha(sprite: &Sprite) -> bool {
        sprite.frames.iter().any(|Frame { image, corner, size, .. }| {
            let is_soft = |x, y| !matches!(image.pixel(corner.x + x, corner.y + y)[3], 0 | 255);
            (0..size.y).any(|y| (0..size.x).any(|x| is_soft(x, y)))
        })
    }

    /// Returns the index of the frame to show. A playing clip sets `weights[0]` to its frame index plus 1.
    #[inline]
    pub fn get_frame_index(&self, state: SpriteState, weights: &[f32]) -> usize {
        let played_index = weights.first().and_then(|weight| (weight.round() as usize).checked_sub(1));
        played_index.unwrap_or(state.frame as usize).min(self.rects.len().saturating_sub(1))
    }

    /// Returns the transform from the quad's texels to world space.
    #[inline]
    pub fn get_transform(&self, world_from_model: &Affine3A, state: SpriteState) -> Affine3A {
        let scale = Vec2::select(state.flip, Vec2::NEG_ONE, Vec2::ONE).extend(1.0) * self.metres_per_texel;
        let Affine3A { matrix3, translation } = *world_from_model;
        Affine3A::from_cols(
            matrix3.x_axis * scale.x,
            matrix3.y_axis * scale.y,
            matrix3.z_axis * scale.z,
            translation + Vec3A::Y * state.lift,
        )
    }

    #[inline]
    pub fn get_rect(&self, frame_index: usize) -> Vec4 {
        self.rects[frame_index]
    }

    /// Returns the world bounds of a frame, for any rotation of a billboard.
    #[inline]
    pub fn get_bounds(&self, transform: &Affine3A, frame_index: usize) -> Bounds {
        let bounds = get_quad_bounds(self.rects[frame_index]).transformed(transform);
        if !self.is_billboard {
            return bounds;
        }
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - transform.translation).abs());
        let radius = low.max(high).length();
        Bounds {
            min: transform.translation - Vec3A::new(radius, low.y, radius),
            max: transform.translation + Vec3A::new(radius, high.y, radius),
        }
    }

    /// Returns the width of the first frame, in metres before the object's scale.
    pub fn get_width(&self) -> f32 {
        self.rects.first().map_or(0.0, |rect| rect.z * self.metres_per_texel)
    }
}

/// Returns the bounds of a quad that is given as left, top, width and height.
#[inline]
pub(crate) fn get_quad_bounds(rect: Vec4) -> Bounds {
    let corner = Vec3::new(rect.x, rect.y - rect.w, 0.0);
    Bounds { min: corner.into(), max: (corner + Vec3::new(rect.z, rect.w, 0.0)).into() }
}

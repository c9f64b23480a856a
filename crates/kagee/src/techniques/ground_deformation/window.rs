//! The rectangles of ground that a view's deformation map covers.
//!
//! They fit the visible stamps, not the ground, so the cost does not depend on the size of the map. Texel sizes are
//! powers of two on a world-aligned grid, so nothing shimmers as the camera moves.

use super::patches::VERTEX_SPACING_TEXELS;
use crate::visibility::ViewCamera;
use glam::{UVec2, Vec2, Vec3Swizzles};
use kagee_data::Bounds;

/// The most texels along a window's side.
const MAX_RESOLUTION: u32 = 1024;
/// In metres.
const MIN_TEXEL_SIZE: f32 = 1.0 / 64.0;
/// The largest ratio of the far window's texel size to the near one's.
const MAX_TEXEL_RATIO: f32 = 16.0;
/// The margin around the stamps.
const BORDER_TEXELS: f32 = 16.0;
/// The fraction of a cropped window over which deformation fades out at its edge.
pub(super) const FADE_FRACTION: f32 = 0.08;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MapWindow {
    /// The minimum x and z.
    pub origin: Vec2,
    /// In metres.
    pub texel_size: f32,
    pub resolution: UVec2,
    /// Whether there are visible stamps outside it.
    pub is_cropped: bool,
}

fn round_up_to_power_of_two(value: f32) -> f32 {
    value.log2().ceil().exp2()
}

impl MapWindow {
    /// Returns its size in metres.
    pub fn get_extent(&self) -> Vec2 {
        self.resolution.as_vec2() * self.texel_size
    }

    pub fn overlaps(&self, bounds: Bounds) -> bool {
        bounds.max.xz().cmpgt(self.origin).all()
            && bounds.min.xz().cmplt(self.origin + self.get_extent()).all()
    }

    /// Returns a window with about one texel for each pixel at `min_depth` and, if that cannot contain `bounds`, a
    /// coarser one of the same resolution. `nearest_point` is the stamp endpoint that is least far along
    /// [`get_ground_forward`].
    pub fn fit_to_stamps(
        camera: &ViewCamera,
        bounds: Bounds,
        min_depth: f32,
        nearest_point: Vec2,
    ) -> (Self, Option<Self>) {
        let extent = bounds.max.xz() - bounds.min.xz();
        let bounds_centre = bounds.min.xz().midpoint(bounds.max.xz());
        let forward = get_ground_forward(camera);
        let eye = camera.eye.xz();
        let near_texel_size =
            round_up_to_power_of_two(camera.get_metres_per_pixel(min_depth).max(MIN_TEXEL_SIZE));
        let covering_texel_size =
            round_up_to_power_of_two(extent.max_element() / (MAX_RESOLUTION as f32 - 2.0 * BORDER_TEXELS));
        let create_window = |texel_size: f32, resolution: UVec2| {
            let window_extent = resolution.as_vec2() * texel_size;
            let is_cropped = texel_size < covering_texel_size;
            let preferred_centre = eye
                + forward
                    * ((nearest_point - eye).dot(forward) + window_extent.x * (0.5 - 2.0 * FADE_FRACTION));
            let max_offset = (extent / 2.0 + window_extent * (FADE_FRACTION - 0.5)).max(Vec2::ZERO)
                * f32::from(is_cropped);
            let origin = preferred_centre.max(bounds_centre - max_offset).min(bounds_centre + max_offset)
                - window_extent / 2.0;
            // Patch vertices must also stay fixed in the world.
            let vertex_spacing = VERTEX_SPACING_TEXELS * texel_size;
            Self {
                origin: (origin / vertex_spacing).round() * vertex_spacing,
                texel_size,
                resolution,
                is_cropped,
            }
        };
        if covering_texel_size <= near_texel_size {
            let min_resolution = (extent / near_texel_size + 2.0 * BORDER_TEXELS).as_uvec2();
            let resolution =
                min_resolution.map(|texel_count| texel_count.clamp(64, MAX_RESOLUTION).next_power_of_two());
            return (create_window(near_texel_size, resolution), None);
        }
        let resolution = UVec2::splat(MAX_RESOLUTION);
        let far_texel_size = covering_texel_size.min(near_texel_size * MAX_TEXEL_RATIO);
        (create_window(near_texel_size, resolution), Some(create_window(far_texel_size, resolution)))
    }
}

/// Returns the direction along the ground that points up the screen.
pub(super) fn get_ground_forward(camera: &ViewCamera) -> Vec2 {
    -camera.axes.x_axis.xz().normalize_or(Vec2::X).perp()
}

//! How a camera's image is placed in its viewport, which matters under a pixel camera.
//!
//! A 3D scene is rendered at the low resolution from a camera that is snapped to the pixel grid, and the remainder of
//! the camera's movement offsets the enlarged image. That cannot keep a followed sprite still, because the sprite
//! snaps too. So a 2D scene is rendered at full resolution, and each sprite quantises its own pixels; see
//! `atlas/sample.wgsl`.

use super::ViewCamera;
use crate::scene::SceneMode;
use glam::{UVec2, Vec2};
use kagee_data::Camera;

/// Where the rendered image lies in the viewport. All values are in viewport pixels.
#[derive(Clone, Copy)]
pub(crate) struct ScreenPlacement {
    /// Of the viewport.
    pub size: Vec2,
    /// The image's top left corner.
    pub corner: Vec2,
    /// The centre and half the size of the area inside the letterbox bars.
    pub centre: Vec2,
    pub half_size: Vec2,
    /// Viewport pixels in one image pixel.
    pub scale: f32,
}

impl ScreenPlacement {
    fn from_centred_area(viewport_size: UVec2, area_size: UVec2) -> Self {
        let size = viewport_size.as_vec2();
        let corner = ((size - area_size.as_vec2()) / 2.0).floor();
        let half_size = area_size.as_vec2() / 2.0;
        Self { size, corner, centre: corner + half_size, half_size, scale: 1.0 }
    }
}

/// Returns the camera that renders the image for a viewport of `size`, and where that image goes.
pub(crate) fn fit_camera(settings: &Camera, mode: SceneMode, size: UVec2) -> (ViewCamera, ScreenPlacement) {
    let Some(resolution) = settings.pixels else {
        return (ViewCamera::new(settings, size), ScreenPlacement::from_centred_area(size, size));
    };
    let scale = (size / resolution).min_element().max(1);
    let mut placement = ScreenPlacement::from_centred_area(size, resolution * scale);
    if mode.is_2d() {
        return (
            ViewCamera { pixel_scale: scale as f32, ..ViewCamera::new(settings, resolution * scale) },
            placement,
        );
    }
    let mut camera = ViewCamera::new(settings, resolution);
    placement.scale = scale as f32;
    if !camera.is_perspective {
        let pixel_size = camera.get_metres_per_pixel(1.0);
        let [x, y] = [camera.axes.x_axis, camera.axes.y_axis].map(|axis| {
            let pixels = camera.eye.as_dvec3().dot(axis.as_dvec3()) / f64::from(pixel_size);
            (pixels - pixels.round()) as f32
        });
        camera.eye -= camera.axes * Vec2::new(x, y).extend(0.0) * pixel_size;
        // A border of one pixel holds the part of the image that the offset brings into view.
        camera.size = resolution + 2;
        camera.half_extent += pixel_size;
        placement.corner += ((Vec2::new(-x, y) - 1.0) * placement.scale).round();
    }
    (camera, placement)
}

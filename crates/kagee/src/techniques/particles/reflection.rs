//! How a reflection view differs from the main view, for screen-aligned quads.

use crate::gpu::uniform_struct;
use crate::visibility::ViewCamera;
use glam::{Vec2, Vec3, Vec4};

uniform_struct! {
    /// `particle_reflection` in `particle.wgsl`.
    pub(super) struct ParticleReflectionUniform {
        /// The mirror's plane, relative to the main camera's eye and positive on the reflected side.
        pub plane: Vec4,
        /// The NDC offsets of one main-view pixel along a particle's own x and y axes.
        pub x_axis: Vec2,
        pub y_axis: Vec2,
        /// The size of one of the reflection's pixels, in main-view pixels.
        pub pixel_size: f32,
        pub padding_0: f32,
        pub padding_1: Vec2,
    }
}

impl ParticleReflectionUniform {
    /// `plane` is the clip plane of `camera`, which is a reflection of `main_camera`.
    pub fn new(camera: &ViewCamera, plane: Vec4, main_camera: &ViewCamera) -> Self {
        let project_direction = |direction: Vec3| (camera.axes.transpose() * direction).truncate();
        // A particle is upright in the world, so a floor turns it upside down and a wall does not. The second term
        // decides for a camera that looks straight down.
        let y_axis = project_direction(Vec3::Y + main_camera.axes.y_axis * 0.05).normalize_or(Vec2::Y);
        let x_axis =
            y_axis.perp() * 1_f32.copysign(y_axis.perp().dot(project_direction(main_camera.axes.x_axis)));
        let [min_ndc, max_ndc] = camera.ndc_rect;
        let ndc_per_pixel = 4.0 / (main_camera.size.as_vec2() * (max_ndc - min_ndc));
        Self {
            plane: plane.with_w(plane.w + plane.truncate().dot(main_camera.eye - camera.eye)),
            x_axis: x_axis * ndc_per_pixel,
            y_axis: y_axis * ndc_per_pixel,
            pixel_size: (main_camera.size.y as f32 / camera.size.y as f32).max(1.0),
            ..Self::default()
        }
    }
}

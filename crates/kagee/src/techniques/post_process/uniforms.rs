//! The settings of the effects and of the blit, as shaders read them.

use crate::gpu::uniform_struct;
use crate::techniques::ViewContext;
use crate::visibility::ScreenPlacement;
use glam::{Vec2, Vec3, Vec4};

/// The focus of a level camera falls off as if the sine of its pitch were this.
const MIN_PITCH_SINE: f32 = 0.4;

uniform_struct! {
    /// `frame.blit`. See [`ScreenPlacement`].
    pub(super) struct BlitUniform {
        pub view_size: Vec2,
        pub origin: Vec2,
        pub content_centre: Vec2,
        pub content_half_size: Vec2,
        pub scale: f32,
        pub bar_alpha: f32,
        pub padding: Vec2,
    }
}

impl BlitUniform {
    pub fn new(placement: &ScreenPlacement, bar_alpha: f32) -> Self {
        let &ScreenPlacement {
            size: view_size,
            corner: origin,
            centre: content_centre,
            half_size: content_half_size,
            scale,
        } = placement;
        Self { view_size, origin, content_centre, content_half_size, scale, bar_alpha, padding: Vec2::ZERO }
    }
}

uniform_struct! {
    /// `frame.post`.
    pub(super) struct PostUniform {
        /// Vertical, and positive behind the focus.
        pub focus_plane: Vec4,
        /// For a distance `d` from that plane, `d / (x + y × d)` is 1 where level ground leaves the viewport.
        pub focus_range: Vec2,
        /// The value of that ratio below which the image is sharp.
        pub sharp_band: f32,
        /// In texels at half resolution.
        pub max_blur_radius: f32,
        /// Alpha is the strength.
        pub vignette_color: Vec4,
        /// The square root of the colour that black maps to.
        pub grade_shadows: Vec3,
        pub contrast: f32,
        /// The square root of the colour that white maps to.
        pub grade_highlights: Vec3,
        pub saturation: f32,
        pub exposure: f32,
        pub vignette_radius: f32,
        pub bloom_strength: f32,
        pub bloom_spread: f32,
    }
}

impl PostUniform {
    pub fn new(view: &ViewContext) -> Self {
        let &ViewContext { environment, camera, .. } = view;
        let bloom = environment.atmosphere.bloom.unwrap_or_default();
        let tilt_shift = environment.atmosphere.tilt_shift.unwrap_or_default();
        let vignette = environment.atmosphere.vignette.unwrap_or_default();
        let grade = environment.atmosphere.grade.unwrap_or_default();

        let forward = camera.forward();
        let up = camera.axes.y_axis;
        let focus_distance = tilt_shift.focus.unwrap_or(camera.focus_distance);
        // The direction along the ground that points up the screen. The ground of a 2D scene is the screen plane.
        let ground_axis = if view.scene.mode().is_2d() {
            up
        } else {
            Vec3::Y.cross(camera.axes.x_axis).normalize_or(forward)
        };
        let half_range = camera.half_extent.y / ground_axis.dot(up).abs().max(MIN_PITCH_SINE);
        let depth_terms =
            if camera.is_perspective { Vec2::new(focus_distance, ground_axis.dot(forward)) } else { Vec2::X };
        Self {
            focus_plane: ground_axis.extend(-ground_axis.dot(forward) * focus_distance),
            focus_range: half_range * depth_terms,
            sharp_band: tilt_shift.band,
            max_blur_radius: tilt_shift.blur * camera.size.y as f32 / 2.0,
            vignette_color: vignette.color.rgb().extend(vignette.strength * vignette.color.alpha()),
            grade_shadows: grade.shadows.rgb().map(f32::sqrt),
            contrast: grade.contrast,
            grade_highlights: grade.highlights.rgb().map(f32::sqrt),
            saturation: grade.saturation,
            exposure: grade.exposure.exp2(),
            vignette_radius: vignette.radius,
            bloom_strength: bloom.strength * 1.5,
            bloom_spread: 0.2 + 0.7 * bloom.spread,
        }
    }
}

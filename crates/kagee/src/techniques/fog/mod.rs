//! Distance fog and height fog (`mist` in a scene file).
//!
//! Each surface applies fog as it is shaded. A pass over the depth buffer could not do that for translucent
//! surfaces or with MSAA on WebGL2, and would cost a full-resolution pass.

use super::{Technique, ViewContext, ViewOutput};
use crate::gpu::uniform_struct;
use crate::pipeline::{FrameUniformBlock, Registry, ShaderDefs, shader_defs, shader_files};
use crate::scene::BatchKey;
use crate::visibility::estimate_scene_scale;
use glam::{Vec3, Vec4};
use kagee_data::{Background, Color, Environment};

/// The default depth for a camera that looks down, as a fraction of the distance to `look_at`.
const DEPTH_PER_FOCUS_DISTANCE: f32 = 0.7;
/// The default depth with the horizon in view, in metres, in a scene of human scale.
const HORIZON_DEPTH: f32 = 40.0;

shader_defs! {
    struct FogDefs {
        distance: "DISTANCE_FOG" [NEEDS_POSITION, ON_OUTLINES],
        height: "HEIGHT_FOG" [NEEDS_POSITION, ON_OUTLINES]
    }
}

uniform_struct! {
    /// `frame.fog`.
    struct FogUniform {
        /// Alpha is the maximum opacity.
        pub distance_color: Vec4,
        /// Alpha is the density.
        pub height_color: Vec4,
        /// The direction in which distance grows without perspective. In a 2D scene it is up the screen.
        pub distance_axis: Vec3,
        /// 1 in a 2D scene, and otherwise 0.
        pub is_2d: f32,
        pub start: f32,
        pub inverse_depth: f32,
        /// The level of the height fog, relative to the eye.
        pub base_height: f32,
        /// The reciprocal of its thickness.
        pub height_falloff: f32,
    }
}

pub(crate) struct Fog {
    defs: FogDefs,
    uniform: FrameUniformBlock<FogUniform>,
}

impl Fog {
    /// Returns the defs that apply the fog of `environment`.
    pub fn get_environment_defs(&self, environment: &Environment) -> ShaderDefs {
        let atmosphere = &environment.atmosphere;
        self.defs.distance.when(atmosphere.fog.is_some_and(|fog| fog.opacity > 0.0))
            | self.defs.height.when(atmosphere.mist.is_some_and(|mist| mist.density > 0.0))
    }
}

impl Technique for Fog {
    /// The defs of the prepared frame.
    type ViewState = ShaderDefs;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/fog/environment.wgsl",
            "techniques/fog/fog.wgsl",
            "techniques/fog/forward.wgsl"
        ]);
        registry.add_extension("forward", "techniques/fog/forward.wgsl");
        registry.add_extension("environment", "techniques/fog/environment.wgsl");
        Self { defs: FogDefs::register(registry), uniform: registry.add_frame_uniform("fog") }
    }

    fn prepare_view(&self, state: &mut ShaderDefs, view: &ViewContext, output: &mut ViewOutput) {
        *state = self.get_environment_defs(view.environment);
        if !state.is_empty() {
            output.uniforms.write(self.uniform, &create_uniform(view));
        }
    }

    fn get_shader_defs(&self, state: &ShaderDefs, _: &BatchKey) -> ShaderDefs {
        *state
    }
}

fn create_uniform(view: &ViewContext) -> FogUniform {
    let &ViewContext { environment, camera, camera_settings, .. } = view;
    let fog = environment.atmosphere.fog.unwrap_or_default();
    let mist = environment.atmosphere.mist.unwrap_or_default();
    let is_2d = view.scene.mode().is_2d();
    let focus_distance = camera_settings.position.distance(camera_settings.look_at);
    let pack_color = |color: Option<Color>, amount: f32| {
        let color = color.unwrap_or_else(|| get_default_color(environment, is_2d));
        color.rgb().extend(color.alpha() * amount)
    };
    FogUniform {
        distance_color: pack_color(fog.color, fog.opacity),
        height_color: pack_color(mist.color, mist.density),
        distance_axis: if is_2d { Vec3::Y } else { camera.forward() },
        is_2d: f32::from(is_2d),
        start: fog.start.unwrap_or(if is_2d { 0.0 } else { focus_distance }),
        inverse_depth: fog.depth.unwrap_or_else(|| get_default_depth(view, focus_distance)).recip(),
        base_height: mist.level - camera.eye.y,
        height_falloff: mist.thickness.recip(),
    }
}

/// Returns the depth of a fog that sets none.
///
/// A camera that looks down sees only the ground near `look_at`, so the fog must be short to show at all. A
/// third-person or first-person camera is close to `look_at` but sees far beyond it. The depth therefore grows with
/// the distance to the ground at the top of the view.
fn get_default_depth(view: &ViewContext, focus_distance: f32) -> f32 {
    let camera = view.camera;
    if !camera.is_perspective {
        // The position of an orthographic camera is arbitrary, so its distance does not indicate the scene's scale.
        return camera.half_extent.y * 3.0;
    }
    let min_depth = focus_distance * DEPTH_PER_FOCUS_DISTANCE;
    if view.scene.mode().is_2d() {
        return min_depth;
    }
    let pitch = (-camera.forward().y).clamp(-1.0, 1.0).asin();
    let top_ray_pitch = pitch - camera.half_extent.y.atan();
    // Where the top of the view meets level ground through `look_at`, in focus distances.
    let ground_distance = if top_ray_pitch > 0.0 { pitch.sin() / top_ray_pitch.sin() } else { f32::INFINITY };
    let horizon_depth = HORIZON_DEPTH * estimate_scene_scale(view.scene, view.query_batches());
    (min_depth * (ground_distance - 1.0)).min(horizon_depth).max(min_depth)
}

/// The horizon colour if the background has one, and otherwise that of a white surface in half shadow.
fn get_default_color(environment: &Environment, is_2d: bool) -> Color {
    let Environment { world, sun, shadows, atmosphere, .. } = environment;
    let horizon = match &world.background {
        Background::Sky(sky) => Some(sky.horizon),
        Background::Gradient(colors) => colors.last().copied(),
        Background::Color(_) | Background::Image(_) => None,
    };
    let light = atmosphere.night.filter(|_| is_2d).unwrap_or(sun.color).rgb();
    let half_shadow = shadows.color.rgb().lerp(Vec3::ONE, 0.5) * light + world.ambient.rgb();
    Color(horizon.map_or(half_shadow.min(Vec3::ONE), Color::rgb).extend(1.0))
}

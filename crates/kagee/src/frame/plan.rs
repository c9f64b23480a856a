//! Chooses the targets, the sample count and the render phases of one drawing call. It has no side effects.

use crate::gpu::is_srgb_in_shader;
use crate::queue::RenderPhase;
use crate::scene::SceneMode;
use crate::view::Backdrop;
use kagee_data::BlendSpace;
use wgpu::TextureFormat;

/// The part of a frame that the caller asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrameScope {
    Whole,
    /// A host draws its own geometry between these two.
    Opaque,
    Translucent,
    /// Follows `Translucent` with the view's own depth and stencil. It is empty unless the overlay is late.
    LateOverlay,
}

#[derive(Clone, Copy)]
pub(super) struct PlanInputs {
    pub scope: FrameScope,
    pub mode: SceneMode,
    pub blend_space: BlendSpace,
    pub view_format: TextureFormat,
    pub view_sample_count: u32,
    pub target_sample_count: u32,
    pub backdrop: Backdrop,
    pub has_pixel_camera: bool,
    pub has_post_effects: bool,
    /// Whether the opaque phases have draws.
    pub has_opaque_draws: bool,
    pub has_translucent_draws: bool,
    pub has_halos: bool,
    /// Whether the overlay phase must follow the translucent one.
    pub is_overlay_late: bool,
}

impl PlanInputs {
    /// Returns whether the frame is drawn in one piece even for a host, whose geometry cannot join it.
    pub fn is_indivisible(mode: SceneMode, has_pixel_camera: bool) -> bool {
        mode.is_2d() || has_pixel_camera
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct FramePlan {
    pub phases: &'static [RenderPhase],
    /// If set, the pass renders to an intermediate target of this format, which is then blitted to the caller's.
    pub intermediate_format: Option<TextureFormat>,
    pub sample_count: u32,
    pub draws_background: bool,
    pub draws_halos: bool,
    pub applies_post_effects: bool,
    pub clears_depth: bool,
    /// Whether no later pass reads the depth buffer or the multisampled colour.
    pub is_last_pass: bool,
}

/// Returns the format in which blending happens in `blend_space`: `view_format` itself, if it does.
fn get_blend_format(view_format: TextureFormat, blend_space: BlendSpace) -> TextureFormat {
    match (blend_space, is_srgb_in_shader(view_format)) {
        (BlendSpace::Srgb, false) => TextureFormat::Rgba8Unorm,
        (BlendSpace::Linear, true) => TextureFormat::Rgba8UnormSrgb,
        _ => view_format,
    }
}

impl FramePlan {
    /// Returns `None` if there is nothing to draw.
    pub fn new(inputs: &PlanInputs) -> Option<Self> {
        let is_indivisible = PlanInputs::is_indivisible(inputs.mode, inputs.has_pixel_camera);
        let shared_pass = Self {
            phases: if inputs.is_overlay_late {
                &RenderPhase::OPAQUE
            } else {
                &[RenderPhase::Opaque, RenderPhase::LateOpaque, RenderPhase::Overlay]
            },
            intermediate_format: None,
            sample_count: inputs.view_sample_count,
            draws_background: inputs.backdrop == Backdrop::Background,
            draws_halos: false,
            applies_post_effects: false,
            clears_depth: true,
            is_last_pass: false,
        };
        match inputs.scope {
            FrameScope::Translucent | FrameScope::LateOverlay if is_indivisible => None,
            FrameScope::LateOverlay => inputs.is_overlay_late.then_some(Self {
                phases: &[RenderPhase::Overlay],
                draws_background: false,
                clears_depth: false,
                ..shared_pass
            }),
            FrameScope::Translucent => (inputs.has_translucent_draws || inputs.has_halos).then_some(Self {
                phases: &[RenderPhase::Translucent],
                draws_background: false,
                draws_halos: true,
                clears_depth: false,
                ..shared_pass
            }),
            FrameScope::Opaque if !is_indivisible => Some(shared_pass),
            FrameScope::Opaque | FrameScope::Whole => Some(Self::for_whole_frame(inputs, &shared_pass)),
        }
    }

    fn for_whole_frame(inputs: &PlanInputs, shared_pass: &Self) -> Self {
        let blend_format = get_blend_format(inputs.view_format, inputs.blend_space);
        let needs_intermediate =
            inputs.has_pixel_camera || inputs.has_post_effects || blend_format != inputs.view_format;
        // Sprites anti-alias their own edges.
        let has_only_sprites =
            inputs.mode.is_2d() && !inputs.has_opaque_draws && !inputs.has_translucent_draws;
        let needs_msaa = !inputs.has_pixel_camera && !has_only_sprites;
        let direct_sample_count = if needs_intermediate { 1 } else { inputs.target_sample_count };
        Self {
            phases: &RenderPhase::ALL,
            intermediate_format: needs_intermediate.then_some(blend_format),
            sample_count: if needs_msaa { inputs.view_sample_count } else { direct_sample_count },
            draws_halos: true,
            applies_post_effects: inputs.has_post_effects,
            is_last_pass: true,
            ..*shared_pass
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN_3D: PlanInputs = PlanInputs {
        scope: FrameScope::Whole,
        mode: SceneMode::ThreeD,
        blend_space: BlendSpace::Linear,
        view_format: TextureFormat::Rgba8UnormSrgb,
        view_sample_count: 4,
        target_sample_count: 1,
        backdrop: Backdrop::Background,
        has_pixel_camera: false,
        has_post_effects: false,
        has_opaque_draws: true,
        has_translucent_draws: false,
        has_halos: false,
        is_overlay_late: false,
    };
    const SPRITES_2D: PlanInputs = PlanInputs {
        mode: SceneMode::TwoD { sort_axis: glam::Vec3::Y },
        blend_space: BlendSpace::Srgb,
        has_opaque_draws: false,
        ..PLAIN_3D
    };

    #[test]
    fn a_plain_frame_is_one_multisampled_pass_into_the_target() {
        let plan = FramePlan::new(&PLAIN_3D).unwrap();
        assert_eq!(
            (plan.phases, plan.intermediate_format, plan.sample_count),
            (&RenderPhase::ALL[..], None, 4)
        );
        assert!(plan.draws_background && plan.is_last_pass && !plan.applies_post_effects);
    }

    #[test]
    fn effects_a_pixel_camera_and_another_blend_space_each_need_an_intermediate_target() {
        let get_format = |inputs| FramePlan::new(&inputs).unwrap().intermediate_format;
        assert_eq!(
            get_format(PlanInputs { has_post_effects: true, ..PLAIN_3D }),
            Some(TextureFormat::Rgba8UnormSrgb)
        );
        assert_eq!(
            get_format(PlanInputs { has_pixel_camera: true, ..PLAIN_3D }),
            Some(TextureFormat::Rgba8UnormSrgb)
        );
        assert_eq!(get_format(SPRITES_2D), Some(TextureFormat::Rgba8Unorm));
        assert_eq!(get_format(PlanInputs { view_format: TextureFormat::Bgra8Unorm, ..SPRITES_2D }), None);
    }

    #[test]
    fn sprites_and_pixel_cameras_skip_msaa_unless_the_target_itself_has_it() {
        let get_sample_count = |inputs| FramePlan::new(&inputs).unwrap().sample_count;
        assert_eq!(get_sample_count(SPRITES_2D), 1);
        assert_eq!(get_sample_count(PlanInputs { has_opaque_draws: true, ..SPRITES_2D }), 4);
        assert_eq!(get_sample_count(PlanInputs { has_pixel_camera: true, ..PLAIN_3D }), 1);
        let direct =
            PlanInputs { view_format: TextureFormat::Rgba8Unorm, target_sample_count: 4, ..SPRITES_2D };
        assert_eq!(get_sample_count(direct), 4);
    }

    #[test]
    fn a_host_gets_a_3d_frame_in_two_passes_that_keep_depth() {
        let inputs = PlanInputs { has_post_effects: true, has_translucent_draws: true, ..PLAIN_3D };
        let opaque = FramePlan::new(&PlanInputs { scope: FrameScope::Opaque, ..inputs }).unwrap();
        assert!(!opaque.phases.contains(&RenderPhase::Translucent));
        assert!(opaque.intermediate_format.is_none() && !opaque.applies_post_effects && !opaque.is_last_pass);
        let translucent = FramePlan::new(&PlanInputs { scope: FrameScope::Translucent, ..inputs }).unwrap();
        assert_eq!(translucent.phases, [RenderPhase::Translucent]);
        assert!(!translucent.clears_depth && !translucent.draws_background);
        assert_eq!(FramePlan::new(&PlanInputs { scope: FrameScope::Translucent, ..PLAIN_3D }), None);
    }

    #[test]
    fn a_host_gets_the_overlay_last_if_it_depends_on_translucent_occluders() {
        let get_phases = |scope, is_overlay_late| {
            FramePlan::new(&PlanInputs { scope, is_overlay_late, ..PLAIN_3D })
                .map_or(&[][..], |plan| plan.phases)
        };
        assert!(get_phases(FrameScope::Opaque, false).contains(&RenderPhase::Overlay));
        assert_eq!(get_phases(FrameScope::LateOverlay, false), []);
        assert_eq!(get_phases(FrameScope::Opaque, true), RenderPhase::OPAQUE);
        assert_eq!(get_phases(FrameScope::LateOverlay, true), [RenderPhase::Overlay]);
    }

    #[test]
    fn a_host_gets_a_2d_frame_whole_with_the_opaque_call() {
        let inputs = PlanInputs { has_translucent_draws: true, ..SPRITES_2D };
        assert_eq!(
            FramePlan::new(&PlanInputs { scope: FrameScope::Opaque, ..inputs }),
            FramePlan::new(&inputs)
        );
        assert_eq!(FramePlan::new(&PlanInputs { scope: FrameScope::Translucent, ..inputs }), None);
    }
}

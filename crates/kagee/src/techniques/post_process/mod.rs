//! Bloom, tilt-shift, vignette and colour grading, and the blit of the intermediate target.
//!
//! The scene is drawn to an intermediate target, and the one blit from there to the final target composites every
//! effect. Nothing else runs at full resolution.
//!
//! Bloom and tilt-shift read a prepass of emission and circle of confusion: the scene drawn again, unlit, at half
//! resolution and without MSAA. The depth buffer cannot replace it, as WebGL2 cannot read a multisampled one and
//! blended sprites are not in it. Nor can a brightness threshold, which cannot tell a lit window from sunlit snow.
//!
//! | Pass | Resolution | Needed for |
//! |---|---|---|
//! | prepass | 1/2 | both |
//! | depth-of-field downsample, blur and, for a wide blur, fill | 1/2 | tilt-shift; twice if the image has alpha |
//! | bloom downsample and upsample | 1/4 and lower | bloom |

mod chain;
mod prepass;
mod uniforms;

use super::{Technique, ViewContext, ViewOutput};
use crate::cache::Cached;
use crate::gpu::BindingSet;
use crate::pipeline::{
    Attachments, BindGroupSlot, BlendMode, FrameUniformBlock, FrameUniforms, PassRecorder, PipelineKey,
    Registry, RenderPass, ShaderDefs, shader_defs, shader_files,
};
use crate::queue::RenderQueue;
use crate::scene::{Resources, Scene};
use crate::visibility::ScreenPlacement;
use chain::PassChain;
use kagee_data::{Environment, Grade};
use uniforms::{BlitUniform, PostUniform};

/// The largest blur radius, in half-resolution texels, that one pass of `dof_blur.wgsl` samples without gaps.
const MAX_SINGLE_PASS_RADIUS: f32 = 6.5;

shader_defs! {
    struct PostDefs {
        bloom: "BLOOM" [],
        tilt_shift: "TILT_SHIFT" [],
        vignette: "VIGNETTE" [],
        grade: "GRADE" [],
        /// The blit composites at least one effect.
        composite: "POST_COMPOSITE" [],
        /// The image has an alpha channel to blur.
        alpha: "POST_ALPHA" [],
        /// The pass writes the finest level of the bloom.
        finest_level: "BLOOM_FINEST_LEVEL" [],
        /// The blur is too wide for its taps to cover every texel.
        wide_blur: "DOF_WIDE" [],
        /// The pass is the second, narrow blur that fills the gaps between those taps.
        fill: "DOF_FILL" [],
    }
}

/// The frame that effects are applied to.
pub(crate) struct PostInputs<'a> {
    pub resources: &'a Resources,
    pub scene: &'a Scene,
    pub queue: &'a RenderQueue,
    pub frame_bindings: &'a BindingSet,
    pub view_bindings: &'a BindingSet,
    /// The intermediate target.
    pub source: &'a wgpu::TextureView,
    /// From [`PostProcess::get_effect_defs`], or empty for a plain blit.
    pub effects: ShaderDefs,
    /// Whether `source` may be translucent.
    pub has_alpha: bool,
    pub fog_defs: ShaderDefs,
    /// Draws what adds to the prepass's emission besides meshes.
    pub draw_halos: &'a dyn Fn(&mut RenderPass),
}

#[derive(Default)]
pub(crate) struct PostViewState {
    /// By its source texture and its defs.
    chain: Cached<(wgpu::TextureView, ShaderDefs), PassChain>,
    has_wide_blur: bool,
}

pub(crate) struct PostProcess {
    defs: PostDefs,
    post_uniform: FrameUniformBlock<PostUniform>,
    blit_uniform: FrameUniformBlock<BlitUniform>,
}

impl PostProcess {
    /// Returns one def for each effect that `environment` enables.
    pub fn get_effect_defs(&self, environment: &Environment) -> ShaderDefs {
        let atmosphere = &environment.atmosphere;
        self.defs.bloom.when(atmosphere.bloom.is_some_and(|bloom| bloom.strength > 0.0))
            | self.defs.tilt_shift.when(atmosphere.tilt_shift.is_some_and(|tilt_shift| tilt_shift.blur > 0.0))
            | self.defs.vignette.when(atmosphere.vignette.is_some_and(|vignette| vignette.strength > 0.0))
            | self.defs.grade.when(atmosphere.grade.is_some_and(|grade| grade != Grade::default()))
    }

    /// `bar_alpha` is the opacity of the letterbox bars.
    pub fn write_blit_uniform(
        &self,
        uniforms: &mut FrameUniforms,
        placement: &ScreenPlacement,
        bar_alpha: f32,
    ) {
        uniforms.write(self.blit_uniform, &BlitUniform::new(placement, bar_alpha));
    }

    /// Records the passes between drawing the intermediate target and [`Self::blit`].
    pub fn record_effects(&self, state: &mut PostViewState, recorder: &mut PassRecorder, inputs: PostInputs) {
        let composite_defs = self.defs.composite
            | self.defs.alpha.when(inputs.has_alpha)
            | self.defs.wide_blur.when(state.has_wide_blur);
        let defs = inputs.effects | composite_defs.when(!inputs.effects.is_empty());
        let create_chain = |_: &_| PassChain::new(inputs.resources, self.defs, inputs.source, defs);
        let chain = state.chain.get_or_update((inputs.source.clone(), defs), create_chain);
        if let Some(targets) = &chain.prepass_targets {
            prepass::record_prepass(recorder, targets, &inputs, self.defs);
        }
        for filter in &chain.filters {
            let mut pass = recorder.begin_pass("kagee effect", Attachments::color(&filter.target, true));
            pass.set_pipeline(filter.pipeline);
            pass.set_bindings(BindGroupSlot::Frame, inputs.frame_bindings);
            pass.set_bindings(BindGroupSlot::Material, &filter.bindings);
            pass.draw_rectangles(0..1);
        }
    }

    /// Draws the source of the last `record_effects` with its effects. The frame bindings must be set.
    pub fn blit(&self, state: &PostViewState, pass: &mut RenderPass, blend: BlendMode) {
        if let Some(chain) = state.chain.get() {
            pass.set_pipeline(PipelineKey { blend, ..chain.blit_pipeline });
            pass.set_bindings(BindGroupSlot::Material, &chain.blit_bindings);
            pass.draw_rectangles(0..1);
        }
    }
}

impl Technique for PostProcess {
    type ViewState = PostViewState;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/post_process/blit.wgsl",
            "techniques/post_process/bloom_downsample.wgsl",
            "techniques/post_process/bloom_upsample.wgsl",
            "techniques/post_process/composite.wgsl",
            "techniques/post_process/dof_blur.wgsl",
            "techniques/post_process/dof_downsample.wgsl",
            "techniques/post_process/emission.wgsl",
            "techniques/post_process/fullscreen.wgsl",
            "techniques/post_process/inputs.wgsl",
            "techniques/post_process/prepass.wgsl"
        ]);
        registry.add_program(&prepass::PREPASS_PROGRAM);
        chain::register_programs(registry);
        Self {
            defs: PostDefs::register(registry),
            post_uniform: registry.add_frame_uniform("post"),
            blit_uniform: registry.add_frame_uniform("blit"),
        }
    }

    fn prepare_view(&self, state: &mut PostViewState, view: &ViewContext, output: &mut ViewOutput) {
        let uniform = PostUniform::new(view);
        state.has_wide_blur = uniform.max_blur_radius > MAX_SINGLE_PASS_RADIUS;
        output.uniforms.write(self.post_uniform, &uniform);
    }
}

//! The textures and the full-screen passes for one source texture and one set of effects.

use super::PostDefs;
use super::prepass::PrepassTargets;
use crate::gpu::{BindingSet, describe_render_texture, is_srgb_in_shader, name_binding};
use crate::pipeline::{PipelineKey, Program, ProgramDescriptor, Registry, ShaderDefs};
use crate::scene::Resources;
use glam::UVec2;
use wgpu::TextureFormat::{Depth24Plus, Rgba8Unorm, Rgba16Float};
use wgpu::{TextureFormat, TextureView};

/// The largest height of the coarsest bloom level, in texels.
const MAX_COARSEST_HEIGHT: u32 = 24;

static BLIT: ProgramDescriptor = ProgramDescriptor::without_vertices("techniques/post_process/blit.wgsl");
static BLOOM_DOWNSAMPLE: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/post_process/bloom_downsample.wgsl");
static BLOOM_UPSAMPLE: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/post_process/bloom_upsample.wgsl");
static DOF_DOWNSAMPLE: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/post_process/dof_downsample.wgsl");
static DOF_BLUR: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/post_process/dof_blur.wgsl");

pub(super) fn register_programs(registry: &mut Registry) {
    for program in [&BLIT, &BLOOM_DOWNSAMPLE, &BLOOM_UPSAMPLE, &DOF_DOWNSAMPLE, &DOF_BLUR] {
        registry.add_program(program);
    }
}

/// A binding name in `inputs.wgsl`, and its texture.
type Input<'a> = (&'static str, &'a TextureView);

/// One full-screen pass.
pub(super) struct FilterPass {
    pub pipeline: PipelineKey,
    pub bindings: BindingSet,
    pub target: TextureView,
}

pub(super) struct PassChain {
    pub prepass_targets: Option<PrepassTargets>,
    pub filters: Vec<FilterPass>,
    pub blit_pipeline: PipelineKey,
    pub blit_bindings: BindingSet,
}

struct ChainBuilder<'a> {
    resources: &'a Resources,
    defs: PostDefs,
    filters: Vec<FilterPass>,
}

fn halve_size(size: UVec2) -> UVec2 {
    (size + 1) / 2
}

impl ChainBuilder<'_> {
    fn create_target(&self, format: TextureFormat, size: UVec2) -> TextureView {
        self.resources.gpu.create_texture(&describe_render_texture("kagee effect", format, size.into()))
    }

    fn create_bindings<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> BindingSet {
        let sampler = name_binding("linear_sampler", &self.resources.textures.clamped_sampler);
        BindingSet::new(
            inputs.into_iter().map(|(name, texture)| name_binding(name, texture)).chain([sampler]),
        )
    }

    /// Adds a pass, and returns its target.
    fn add_filter(
        &mut self,
        program: Program,
        defs: ShaderDefs,
        inputs: &[Input],
        format: TextureFormat,
        size: UVec2,
    ) -> TextureView {
        let target = self.create_target(format, size);
        let bindings = self.create_bindings(inputs.iter().copied());
        self.filters.push(FilterPass {
            pipeline: PipelineKey::for_rectangles(program, defs),
            bindings,
            target: target.clone(),
        });
        target
    }

    fn add_depth_of_field(&mut self, defs: ShaderDefs, inputs: &[Input], size: UVec2) -> TextureView {
        let downsampled = self.add_filter(&DOF_DOWNSAMPLE, defs, inputs, Rgba8Unorm, size);
        let blurred = self.add_filter(
            &DOF_BLUR,
            ShaderDefs::empty(),
            &[("source_texture", &downsampled)],
            Rgba8Unorm,
            size,
        );
        if !defs.contains(self.defs.wide_blur) {
            return blurred;
        }
        self.add_filter(&DOF_BLUR, self.defs.fill, &[("source_texture", &blurred)], Rgba8Unorm, size)
    }

    /// Adds the bloom level of `size` and every coarser one, and returns their combination.
    fn add_bloom_levels(&mut self, defs: ShaderDefs, inputs: &[Input], size: UVec2) -> TextureView {
        let level = self.add_filter(&BLOOM_DOWNSAMPLE, defs, inputs, Rgba16Float, size);
        let is_finest = defs.contains(self.defs.finest_level);
        if size.y <= MAX_COARSEST_HEIGHT && !is_finest {
            return level;
        }
        let coarser =
            self.add_bloom_levels(ShaderDefs::empty(), &[("source_texture", &level)], halve_size(size));
        let format = if is_finest { Rgba8Unorm } else { Rgba16Float };
        let inputs = [("source_texture", &level), ("bloom_texture", &coarser)];
        self.add_filter(&BLOOM_UPSAMPLE, defs & self.defs.finest_level, &inputs, format, size)
    }
}

impl PassChain {
    pub fn new(
        resources: &Resources,
        defs: PostDefs,
        source: &TextureView,
        enabled_defs: ShaderDefs,
    ) -> Self {
        let mut builder = ChainBuilder { resources, defs, filters: Vec::new() };
        let half_size = halve_size(UVec2::new(source.texture().width(), source.texture().height()));
        let source_def = ShaderDefs::SOURCE_SRGB.when(is_srgb_in_shader(source.texture().format()));
        let prepass_targets = enabled_defs.intersects(defs.bloom | defs.tilt_shift).then(|| PrepassTargets {
            color: builder.create_target(Rgba8Unorm, half_size),
            depth: builder.create_target(Depth24Plus, half_size),
        });
        let mut blit_inputs = vec![("source_texture", source.clone())];
        if let Some(prepass) = &prepass_targets {
            let inputs = [("source_texture", source), ("prepass_texture", &prepass.color)];
            let wide_def = enabled_defs & defs.wide_blur;
            if enabled_defs.contains(defs.tilt_shift) {
                blit_inputs.push((
                    "dof_color_texture",
                    builder.add_depth_of_field(source_def | wide_def, &inputs, half_size),
                ));
            }
            if enabled_defs.contains(defs.tilt_shift | defs.alpha) {
                blit_inputs.push((
                    "dof_alpha_texture",
                    builder.add_depth_of_field(defs.alpha | wide_def, &inputs, half_size),
                ));
            }
            if enabled_defs.contains(defs.bloom) {
                let bloom =
                    builder.add_bloom_levels(source_def | defs.finest_level, &inputs, halve_size(half_size));
                blit_inputs.push(("bloom_texture", bloom));
            }
        }
        Self {
            prepass_targets,
            blit_pipeline: PipelineKey::for_rectangles(&BLIT, enabled_defs | source_def),
            blit_bindings: builder
                .create_bindings(blit_inputs.iter().map(|(name, texture)| (*name, texture))),
            filters: builder.filters,
        }
    }
}

//! Blurs a layer into a mip chain. Each level has half the resolution and twice the penumbra of the previous one.
//!
//! A receiver gets a penumbra of any width from one trilinear tap, without noise. Only the rectangles that casters
//! touch are blurred.
//!
//! A device that cannot render to one mip level while it samples another draws each level twice: into the chain,
//! and into a separate texture that the next level samples.

use super::MAP_FORMAT;
use super::defs::{BLUR_PROGRAM, ShadowDefs};
use super::dirty_rects::DirtyRects;
use super::uniforms::ShadowBlurUniform;
use crate::gpu::{BindingSet, GpuContext, describe_render_texture, name_binding};
use crate::pipeline::{Attachments, BindGroupSlot, PassRecorder, PipelineKey};
use glam::{UVec2, Vec2};

/// The mip levels that `spread` selects from.
pub(super) const MAX_MIP_LEVELS: u32 = 6;
/// The penumbra width of mip level 0, from 10% to 90% coverage. Must match `sample.wgsl`.
pub(super) const PENUMBRA_TEXELS: f32 = 2.5;

pub(super) fn create_array_texture(
    gpu: &GpuContext,
    label: &'static str,
    size: UVec2,
    layer_count: usize,
    mip_level_count: u32,
) -> wgpu::TextureView {
    let mut descriptor = describe_render_texture(label, MAP_FORMAT, size.into());
    // A mutable GL texture's levels above 0 can be attached only if it is mipmap complete.
    let needs_full_chain = mip_level_count > 1 && !gpu.capabilities.has_immutable_textures;
    descriptor.mip_level_count =
        if needs_full_chain { descriptor.size.max_mips(descriptor.dimension) } else { mip_level_count };
    // GL creates an array of one layer as a 2D texture, which cannot be sampled as an array.
    descriptor.size.depth_or_array_layers = layer_count.max(2) as u32;
    let view = wgpu::TextureViewDescriptor { mip_level_count: Some(mip_level_count), ..Default::default() };
    gpu.device.create_texture(&descriptor).create_view(&view)
}

/// The mip levels that a blur chain fills and samples.
pub(super) struct BlurLevels {
    count: u32,
    /// A two-layer texture for each level that the next one is computed from. Empty if the device can sample the
    /// level itself.
    copies: Vec<wgpu::TextureView>,
}

impl BlurLevels {
    pub fn new(gpu: &GpuContext, size: UVec2, count: u32) -> Self {
        let copy_count = if gpu.capabilities.has_immutable_textures { 0 } else { count - 1 };
        let create_copy = |mip_level| create_array_texture(gpu, "kagee shadow blur", size >> mip_level, 2, 1);
        Self { count, copies: (0..copy_count).map(create_copy).collect() }
    }
}

/// One layer of a texture array.
#[derive(Clone, Copy)]
pub(super) struct ArrayLayer<'a> {
    pub texture: &'a wgpu::Texture,
    pub index: u32,
}

impl ArrayLayer<'_> {
    pub fn create_attachment_view(self, mip_level: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_mip_level: mip_level,
            mip_level_count: Some(1),
            base_array_layer: self.index,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    /// The view has every layer of the array, because GL cannot sample a subset.
    fn create_sampled_view(self, mip_level: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            base_mip_level: mip_level,
            mip_level_count: Some(1),
            ..Default::default()
        })
    }

    fn get_mip_size(self, mip_level: u32) -> Vec2 {
        Vec2::new((self.texture.width() >> mip_level) as f32, (self.texture.height() >> mip_level) as f32)
    }
}

struct BlurPass {
    bindings: BindingSet,
    /// The mip level, and its copy if there is one.
    targets: Vec<wgpu::TextureView>,
    target_size: Vec2,
    /// How far the blur has spread a caster by this level, in target texels.
    radius: f32,
}

/// The passes that fill every mip level of one blurred layer.
pub(super) struct BlurChain {
    passes: Vec<BlurPass>,
}

impl BlurChain {
    /// The copies of `levels` use the same array layer as `unfiltered`.
    pub fn new(
        gpu: &GpuContext,
        sampler: &wgpu::Sampler,
        unfiltered: ArrayLayer,
        blurred: ArrayLayer,
        levels: &BlurLevels,
    ) -> Self {
        let get_copy = |mip_level: u32| {
            let view = levels.copies.get(mip_level as usize)?;
            Some(ArrayLayer { texture: view.texture(), index: unfiltered.index })
        };
        let create_pass = |mip_level: u32| {
            let (source, source_level) = match mip_level.checked_sub(1) {
                None => (unfiltered, 0),
                Some(previous_level) => {
                    get_copy(previous_level).map_or((blurred, previous_level), |copy| (copy, 0))
                }
            };
            let source_size = source.get_mip_size(source_level);
            let target_size = blurred.get_mip_size(mip_level);
            let radius = if mip_level == 0 { 2.0 } else { 4.0 };
            let uniform = ShadowBlurUniform {
                source_texel_size: 1.0 / source_size,
                source_layer: source.index,
                radius: radius * source_size.x / target_size.x,
            };
            let bindings = BindingSet::new([
                name_binding("blur", &gpu.create_uniform_buffer(&uniform)),
                name_binding("blur_source", &source.create_sampled_view(source_level)),
                name_binding("blur_sampler", sampler),
            ]);
            let mut targets = vec![blurred.create_attachment_view(mip_level)];
            targets.extend(get_copy(mip_level).map(|copy| copy.create_attachment_view(0)));
            BlurPass { bindings, targets, target_size, radius }
        };
        Self { passes: (0..levels.count).map(create_pass).collect() }
    }

    /// Blurs `dirty_rects`. The rest of each level is cleared if `should_clear`, and otherwise kept.
    pub fn record(
        &self,
        recorder: &mut PassRecorder,
        defs: &ShadowDefs,
        dirty_rects: &DirtyRects,
        should_clear: bool,
    ) {
        for (mip_level, blur) in self.passes.iter().enumerate() {
            for target in &blur.targets {
                let mut pass =
                    recorder.begin_pass("kagee shadow blur", Attachments::color(target, should_clear));
                pass.set_pipeline(PipelineKey::for_rectangles(
                    &BLUR_PROGRAM,
                    defs.blur_first_level.when(mip_level == 0),
                ));
                pass.set_bindings(BindGroupSlot::Material, &blur.bindings);
                dirty_rects.draw(&mut pass, blur.target_size, blur.radius);
            }
        }
    }
}

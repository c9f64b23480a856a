//! Visualisation of a frame's intermediate buffers.
//!
//! WebGL2 cannot read a stencil buffer, so it is visualised by one stencil-tested draw for each use.

use crate::gpu::{DEPTH_STENCIL_FORMAT, GpuContext, describe_render_texture};
use crate::pipeline::StencilState;
use crate::techniques::shadows::ShadowLayer;
use crate::{Error, Renderer, View};
use std::collections::HashMap;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A buffer that a frame may be made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Buffer {
    /// The shadows of actors, from the sun. Like every layer of shadow, it is black on white.
    LowShadows,
    /// The shadows that fall on actors too.
    HighShadows,
    /// The shadows of translucent high casters and scenery.
    TranslucentShadows,
    /// The cached shadows of scenery.
    SceneryShadows,
    /// Painted shadows, from straight above.
    PaintedShadows,
    /// What the mirrors show, each plane in a rectangle of its own.
    ReflectionColor,
    /// White where the mirrors show something.
    ReflectionAlpha,
    /// White for occluders, blue for an id, red for what hair covers and green for brows that show.
    Stencil,
    /// From above, and white at full depth.
    Dents,
}

/// The fragment entry point, the stencil bits that are tested, and the sample count.
type VisualizerKey = (&'static str, u32, u32);

/// Draws images of a view's buffers, and owns the textures that hold them.
#[derive(Default)]
#[doc(alias = "BufferVisualizer")]
pub struct BufferPictures {
    pipelines: HashMap<VisualizerKey, wgpu::RenderPipeline>,
    /// By buffer and sample count.
    targets: HashMap<(Buffer, u32), wgpu::TextureView>,
}

impl View {
    /// The buffers that its last frame used. The stencil is among them only if the view is inspected.
    pub fn buffers_in_use(&self) -> impl Iterator<Item = Buffer> {
        self.iter_sources().map(|source| source.0)
    }

    /// Iterates over the buffers in use, each with its texture and its array layer.
    fn iter_sources(&self) -> impl Iterator<Item = (Buffer, &wgpu::TextureView, u32)> {
        let states = &self.frame.techniques;
        let shadows = states.shadows.iter_layers().map(|(layer, texture, index)| {
            let buffer = match layer {
                ShadowLayer::Low => Buffer::LowShadows,
                ShadowLayer::High => Buffer::HighShadows,
                ShadowLayer::Translucent => Buffer::TranslucentShadows,
                ShadowLayer::Scenery => Buffer::SceneryShadows,
                ShadowLayer::Painted => Buffer::PaintedShadows,
            };
            (buffer, texture, index)
        });
        let others = [
            (Buffer::ReflectionColor, states.planar_reflection.get_texture()),
            (Buffer::ReflectionAlpha, states.planar_reflection.get_texture()),
            (Buffer::Stencil, self.frame.attachments.get_depth().filter(|_| self.log.is_enabled)),
            (Buffer::Dents, states.ground_deformation.get_map()),
        ];
        shadows.chain(others.into_iter().filter_map(|(buffer, texture)| Some((buffer, texture?, 0))))
    }
}

impl BufferPictures {
    /// Records an image of a buffer as `view`'s last frame left it, and returns the `Rgba8Unorm` texture,
    /// holding sRGB, that it goes into.
    pub fn draw(
        &mut self,
        renderer: &Renderer,
        view: &View,
        buffer: Buffer,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<wgpu::TextureView, Error> {
        renderer.check_owner(view.renderer_id, "view")?;
        let found = view.iter_sources().find(|source| source.0 == buffer);
        let (_, source, layer) =
            found.ok_or(Error::Usage("the view's last frame did not use this buffer"))?;
        let (gpu, sample_count) = (&renderer.resources.gpu, source.texture().sample_count());
        let [image, target] = [1, sample_count]
            .map(|sample_count| self.get_target(gpu, buffer, source.texture(), sample_count));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("kagee buffer"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target,
                depth_slice: None,
                resolve_target: (sample_count > 1).then_some(&image),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() },
            })],
            depth_stencil_attachment: (buffer == Buffer::Stencil).then_some(
                wgpu::RenderPassDepthStencilAttachment {
                    view: source,
                    depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() }),
                    stencil_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() }),
                },
            ),
            ..Default::default()
        });
        let (shader, binding) = match buffer {
            Buffer::Stencil => {
                let techniques = &renderer.techniques;
                let masks = [
                    techniques.stencil_bits.occluder,
                    renderer.resources.registry.get_stencil_id_mask(),
                    techniques.hair_stencil.hair_bit,
                    techniques.hair_stencil.part_bit,
                ];
                for (bits, instance) in masks.into_iter().zip(0..) {
                    pass.set_pipeline(self.get_pipeline(gpu, ("stencil", bits, sample_count)));
                    pass.draw(0..3, instance..instance + 1);
                }
                return Ok(image);
            }
            Buffer::ReflectionColor => ("color", 0),
            Buffer::ReflectionAlpha => ("alpha", 0),
            Buffer::Dents => ("dents", 0),
            _ => ("shadow", 1),
        };
        let pipeline = self.get_pipeline(gpu, (shader, 0, 1));
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("kagee buffer"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::TextureView(source),
            }],
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, layer..layer + 1);
        Ok(image)
    }

    fn get_target(
        &mut self,
        gpu: &GpuContext,
        buffer: Buffer,
        source: &wgpu::Texture,
        sample_count: u32,
    ) -> wgpu::TextureView {
        let mut descriptor =
            describe_render_texture("kagee buffer", FORMAT, [source.width(), source.height()]);
        descriptor.sample_count = sample_count;
        descriptor.usage = match sample_count {
            1 => descriptor.usage | wgpu::TextureUsages::COPY_SRC,
            _ => wgpu::TextureUsages::RENDER_ATTACHMENT,
        };
        let cached =
            self.targets.entry((buffer, sample_count)).or_insert_with(|| gpu.create_texture(&descriptor));
        if cached.texture().size() != descriptor.size {
            *cached = gpu.create_texture(&descriptor);
        }
        cached.clone()
    }

    fn get_pipeline(
        &mut self,
        gpu: &GpuContext,
        key @ (shader, bits, sample_count): VisualizerKey,
    ) -> &wgpu::RenderPipeline {
        self.pipelines.entry(key).or_insert_with(|| {
            let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("buffers.wgsl"));
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("kagee buffer"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(shader),
                    compilation_options: Default::default(),
                    targets: &[Some(FORMAT.into())],
                }),
                primitive: Default::default(),
                depth_stencil: (bits != 0).then(|| wgpu::DepthStencilState {
                    format: DEPTH_STENCIL_FORMAT,
                    depth_write_enabled: Some(false),
                    depth_compare: Some(wgpu::CompareFunction::Always),
                    stencil: StencilState::IGNORE.differing(bits).to_wgpu(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: sample_count, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

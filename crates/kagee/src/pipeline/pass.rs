//! Render passes that resolve pipelines and bind groups, and count their draws.

use super::cache::GroupLayouts;
use super::{AttachmentFormats, BindGroupSlot, CustomShaderCode, PipelineCache, PipelineKey, Registry};
use crate::gpu::{BindingSet, GpuContext};
use crate::stats::{PassLog, Stats};
use glam::UVec2;
use std::ops::Range;
use std::sync::Arc;

/// Everything that recording a pass needs.
pub(crate) struct PassRecorder<'a> {
    pub gpu: &'a GpuContext,
    pub pipelines: &'a mut PipelineCache,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub stats: &'a mut Stats,
    pub log: &'a mut PassLog,
}

/// The attachments of a pass, with their load and store operations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attachments<'a> {
    pub color: Option<&'a wgpu::TextureView>,
    /// The format of the `color` view, if it differs from that of its texture.
    pub format: Option<wgpu::TextureFormat>,
    pub resolve: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    /// `None` loads the existing colour.
    pub clear_color: Option<wgpu::Color>,
    /// `None` loads the existing depth and stencil.
    pub clear_depth: Option<f32>,
    /// The colour is not read after the pass, except by its resolve.
    pub discard_color: bool,
    pub discard_depth: bool,
}

impl<'a> Attachments<'a> {
    /// One colour attachment, cleared to zero if `clear` and otherwise loaded.
    pub fn color(view: &'a wgpu::TextureView, clear: bool) -> Self {
        Self { color: Some(view), clear_color: clear.then_some(wgpu::Color::TRANSPARENT), ..Self::default() }
    }
}

pub(crate) struct RenderPass<'a> {
    pub raw: wgpu::RenderPass<'a>,
    pub formats: AttachmentFormats,
    /// Whether the camera is mirrored, which reverses the winding of every triangle.
    pub flips_winding: bool,
    pub gpu: &'a GpuContext,
    pipelines: &'a mut PipelineCache,
    stats: &'a mut Stats,
    /// With the ID of its custom shader.
    current_key: Option<(PipelineKey, Option<u64>)>,
    /// The groups that the current pipeline needs. `None` if it could not be created, which skips its draws.
    required_groups: Option<GroupLayouts>,
    /// The groups of `raw` that are up to date with `binding_sets`.
    bound_groups: GroupLayouts,
    binding_sets: [Option<BindingSet>; BindGroupSlot::COUNT],
}

fn create_operations<V>(clear_value: Option<V>, discard: bool) -> wgpu::Operations<V> {
    let store = if discard { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
    wgpu::Operations { load: clear_value.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store }
}

impl PassRecorder<'_> {
    pub fn begin_pass(&mut self, label: &'static str, attachments: Attachments) -> RenderPass<'_> {
        let Attachments { color, depth, clear_depth, discard_depth, .. } = attachments;
        let get_format = |view: &wgpu::TextureView| view.texture().format();
        let color_attachment = color.map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: attachments.resolve,
            ops: create_operations(attachments.clear_color, attachments.discard_color),
        });
        let depth_stencil_attachment = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(create_operations(clear_depth, discard_depth)),
            stencil_ops: (get_format(view).has_stencil_aspect())
                .then(|| create_operations(clear_depth.map(|_| 0), discard_depth)),
        });
        let formats = AttachmentFormats {
            color: attachments.format.or(color.map(get_format)),
            depth: depth.map(get_format),
            samples: color.or(depth).map_or(1, |view| view.texture().sample_count()),
        };
        self.stats.passes += 1;
        let raw = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[color_attachment][..usize::from(color.is_some())],
            depth_stencil_attachment,
            timestamp_writes: self.log.begin_pass(label, *self.stats),
            ..Default::default()
        });
        RenderPass {
            raw,
            formats,
            flips_winding: false,
            gpu: self.gpu,
            pipelines: self.pipelines,
            stats: self.stats,
            current_key: None,
            required_groups: None,
            bound_groups: GroupLayouts::default(),
            binding_sets: Default::default(),
        }
    }
}

impl RenderPass<'_> {
    pub fn registry(&self) -> &Arc<Registry> {
        self.pipelines.registry()
    }

    /// Sets the viewport and the scissor rectangle.
    pub fn set_viewport(&mut self, origin: UVec2, size: UVec2) {
        self.raw.set_viewport(origin.x as f32, origin.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
        self.raw.set_scissor_rect(origin.x, origin.y, size.x, size.y);
    }

    pub fn set_pipeline(&mut self, key: PipelineKey) {
        self.set_custom_pipeline(key, None);
    }

    /// Sets the pipeline of a material, which may have a custom shader.
    pub fn set_custom_pipeline(
        &mut self,
        mut key: PipelineKey,
        custom_shader: Option<&Arc<CustomShaderCode>>,
    ) {
        if self.flips_winding {
            key.front_face = match key.front_face {
                wgpu::FrontFace::Ccw => wgpu::FrontFace::Cw,
                wgpu::FrontFace::Cw => wgpu::FrontFace::Ccw,
            };
        }
        let requested_key = Some((key, custom_shader.map(|shader| shader.id)));
        if self.current_key == requested_key {
            return;
        }
        self.current_key = requested_key;
        let pipeline = self.pipelines.get_pipeline(self.gpu, key, custom_shader, self.formats, self.stats);
        self.required_groups = pipeline.map(|pipeline| pipeline.groups);
        if let Some(pipeline) = pipeline {
            self.raw.set_pipeline(&pipeline.raw);
        }
    }

    /// Supplies the resources of `slot` for the following draws, with any pipeline.
    #[inline]
    pub fn set_bindings(&mut self, slot: BindGroupSlot, bindings: &BindingSet) {
        let current = &mut self.binding_sets[slot as usize];
        if current.as_ref() != Some(bindings) {
            *current = Some(bindings.clone());
            for group in &mut self.bound_groups {
                group.take_if(|(bound_slot, _)| *bound_slot == slot);
            }
        }
    }

    /// Draws a four-vertex triangle strip for each instance.
    pub fn draw_rectangles(&mut self, instances: Range<u32>) {
        if self.prepare_draw(2 * instances.len()) {
            self.raw.draw(0..4, instances);
        }
    }

    pub fn draw_indexed(&mut self, indices: Range<u32>, instances: Range<u32>) {
        let topology = self.current_key.as_ref().map(|(key, _)| key.topology);
        let has_triangles = topology == Some(wgpu::PrimitiveTopology::TriangleList);
        let triangle_count = if has_triangles { indices.len() / 3 * instances.len() } else { 0 };
        if self.prepare_draw(triangle_count) {
            // WebGL2 has no base vertex, so every mesh has its own buffers.
            self.raw.draw_indexed(indices, 0, instances);
        }
    }

    /// Binds the groups that changed and counts the draw. Returns false if there is no pipeline to draw with.
    fn prepare_draw(&mut self, triangle_count: usize) -> bool {
        let Some(required_groups) = &self.required_groups else { return false };
        for (index, (required, bound)) in (0..).zip(required_groups.iter().zip(&mut self.bound_groups)) {
            if let Some((slot, layout_index)) = *required
                && bound != required
            {
                let Some(bindings) = &self.binding_sets[slot as usize] else {
                    panic!("no bindings are set for the {slot:?} group of {:?}", self.current_key);
                };
                bindings.bind(
                    &self.gpu.device,
                    &mut self.raw,
                    index,
                    self.pipelines.get_layout(layout_index),
                );
                *bound = *required;
            }
        }
        self.stats.draw_calls += 1;
        self.stats.triangles += triangle_count as u64;
        true
    }
}

//! The textures that a view owns: depth, multisampled colour, and the intermediate target.

use super::target::get_texture_size;
use super::{HostDepth, Target};
use crate::cache::Cached;
use crate::gpu::{DEPTH_STENCIL_FORMAT, GpuContext, describe_render_texture};
use crate::pipeline::Attachments;
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureView};

/// Each texture is created when it is first needed, and again when its key changes.
#[derive(Default)]
pub(crate) struct ViewAttachments {
    depth: Cached<(UVec2, u32), TextureView>,
    multisampled_color: Cached<(TextureFormat, UVec2, u32), TextureView>,
    intermediate: Cached<(TextureFormat, UVec2), TextureView>,
}

fn create_attachment(gpu: &GpuContext, format: TextureFormat, size: UVec2, sample_count: u32) -> TextureView {
    gpu.create_texture(&wgpu::TextureDescriptor {
        sample_count,
        usage: TextureUsages::RENDER_ATTACHMENT,
        ..describe_render_texture("kagee view", format, size.into())
    })
}

impl ViewAttachments {
    pub fn get_depth(&self) -> Option<&TextureView> {
        self.depth.get()
    }

    /// Returns the texture that is rendered to when the caller's target has the wrong size or colour space, or when
    /// post-processing must read the image.
    pub fn get_intermediate_target(
        &mut self,
        gpu: &GpuContext,
        format: TextureFormat,
        size: UVec2,
    ) -> TextureView {
        let texture = self.intermediate.get_or_update((format, size), |_| {
            let mut descriptor = describe_render_texture("kagee intermediate", format, size.into());
            descriptor.usage |= TextureUsages::COPY_DST;
            gpu.create_texture(&descriptor)
        });
        texture.clone()
    }

    /// Returns attachments that load and store, for drawing into `target` with `sample_count` samples. `host_depth`
    /// replaces the view's own depth buffer. After the last pass only the image is stored.
    pub fn get_attachments<'a>(
        &'a mut self,
        gpu: &GpuContext,
        target: &Target<'a>,
        format: TextureFormat,
        sample_count: u32,
        host_depth: Option<&HostDepth<'a>>,
        is_last_pass: bool,
    ) -> Attachments<'a> {
        let size = get_texture_size(target.color);
        let depth = match host_depth {
            Some(host_depth) => host_depth.view,
            None => self.depth.get_or_update((size, sample_count), |_| {
                create_attachment(gpu, DEPTH_STENCIL_FORMAT, size, sample_count)
            }),
        };
        let mut attachments = Attachments {
            format: Some(format),
            resolve: target.resolve,
            depth: Some(depth),
            discard_depth: is_last_pass,
            ..Attachments::color(target.color, false)
        };
        if target.color.texture().sample_count() != sample_count {
            let key = (format, size, sample_count);
            let color = self
                .multisampled_color
                .get_or_update(key, |_| create_attachment(gpu, format, size, sample_count));
            attachments.color = Some(color);
            attachments.resolve = Some(target.color);
            attachments.discard_color = is_last_pass;
        }
        attachments
    }
}

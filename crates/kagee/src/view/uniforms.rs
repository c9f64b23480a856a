//! One camera's `frame` bind group.

use crate::cache::Cached;
use crate::gpu::{BindingSet, name_binding};
use crate::pipeline::FrameUniforms;
use crate::scene::Resources;
use wgpu::util::DeviceExt;

#[derive(Default)]
pub(crate) struct FrameUniformBuffer {
    buffer: Option<wgpu::Buffer>,
    uploaded_bytes: Vec<u8>,
    /// By the data texture, which is replaced when it grows.
    bindings: Cached<wgpu::TextureView, BindingSet>,
}

impl FrameUniformBuffer {
    /// Uploads `uniforms` if they have changed, and returns the buffer and the data texture as bindings.
    pub fn write(&mut self, resources: &Resources, uniforms: &FrameUniforms) -> BindingSet {
        let contents = uniforms.as_bytes();
        if contents != self.uploaded_bytes {
            if let Some(buffer) = &self.buffer {
                resources.gpu.queue.write_buffer(buffer, 0, contents);
            }
            contents.clone_into(&mut self.uploaded_bytes);
        }
        let buffer = &*self.buffer.get_or_insert_with(|| {
            resources.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("kagee frame"),
                contents,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            })
        });
        let bindings = self.bindings.get_or_update(resources.data.view().clone(), |data| {
            BindingSet::new([name_binding("frame", buffer), name_binding("data", data)])
        });
        bindings.clone()
    }
}

use super::GpuContext;
use crate::Stats;

/// A vertex buffer that is rebuilt every frame, and uploaded only when its contents changed.
pub(crate) struct InstanceBuffer<T> {
    pub items: Vec<T>,
    uploaded: Vec<T>,
    buffer: Option<wgpu::Buffer>,
}

impl<T> Default for InstanceBuffer<T> {
    fn default() -> Self {
        Self { items: Vec::new(), uploaded: Vec::new(), buffer: None }
    }
}

impl<T: bytemuck::Pod> InstanceBuffer<T> {
    pub fn upload(&mut self, gpu: &GpuContext, stats: &mut Stats) {
        let bytes: &[u8] = bytemuck::cast_slice(&self.items);
        if bytes.is_empty() || bytes == bytemuck::cast_slice::<T, u8>(&self.uploaded) {
            return;
        }
        let size = bytes.len() as u64;
        self.buffer.take_if(|buffer| buffer.size() < size);
        let buffer = self.buffer.get_or_insert_with(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("kagee instances"),
                size: size.next_power_of_two().max(256),
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        gpu.queue.write_buffer(buffer, 0, bytes);
        stats.list_bytes += size;
        self.uploaded.clone_from(&self.items);
    }

    /// Binds it to vertex buffer slot 0.
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        if let Some(buffer) = &self.buffer {
            pass.set_vertex_buffer(0, buffer.slice(..));
        }
    }
}

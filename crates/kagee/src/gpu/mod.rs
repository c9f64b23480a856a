//! Thin layers over wgpu's resources, independent of any technique.

mod bindings;
mod data_texture;
mod instance_buffer;
mod mipmaps;
mod range_allocator;
mod textures;
mod uniform;

pub(crate) use bindings::{BindingKind, BindingLayout, BindingSet, NamedBinding, name_binding};
pub(crate) use data_texture::{DataBlock, DataTexture, Texel};
pub(crate) use instance_buffer::InstanceBuffer;
pub(crate) use mipmaps::downsample_image;
pub(crate) use textures::{GpuTexture, TextureCache, TextureEncoding};
pub(crate) use uniform::{WgslField, WgslStruct, WgslType, uniform_struct};

use crate::Error;
use wgpu::util::DeviceExt;

/// The format of a view's depth and stencil attachment.
pub(crate) const DEPTH_STENCIL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth24PlusStencil8;

/// The device limits that the renderer adapts to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    /// The width or height of a 2D texture, in texels.
    pub max_texture_size: u32,
    /// In bytes.
    pub max_buffer_size: u64,
    /// Textures, samplers and inter-stage variables in one pipeline.
    pub max_texture_slots: u32,
    pub max_sampler_slots: u32,
    pub max_varying_locations: u32,
    /// False before OpenGL 4.2. A mip level of a mutable texture can be attached only while the texture is mipmap
    /// complete and no view without that level is sampled.
    pub has_immutable_textures: bool,
}

impl Capabilities {
    pub fn new(limits: &wgpu::Limits) -> Self {
        Self {
            has_immutable_textures: true,
            max_texture_size: limits.max_texture_dimension_2d,
            max_buffer_size: limits.max_buffer_size,
            max_texture_slots: limits.max_sampled_textures_per_shader_stage,
            max_sampler_slots: limits.max_samplers_per_shader_stage,
            max_varying_locations: limits.max_inter_stage_shader_variables,
        }
    }
}

/// `driver_info` is `GL_VERSION`, which starts with the version number only on desktop OpenGL.
fn is_before_opengl_4_2(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.backend == wgpu::Backend::Gl
        && ["3.", "4.0", "4.1"].iter().any(|version| adapter.driver_info.starts_with(version))
}

/// The caller's device and queue.
pub(crate) struct GpuContext {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
}

impl GpuContext {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            capabilities: Capabilities {
                has_immutable_textures: !is_before_opengl_4_2(&device.adapter_info()),
                ..Capabilities::new(&device.limits())
            },
        }
    }

    /// Fails if a vertex or index buffer of `byte_count` bytes exceeds the device limit.
    pub fn check_buffer_size(&self, byte_count: usize) -> Result<(), Error> {
        if byte_count as u64 + wgpu::COPY_BUFFER_ALIGNMENT > self.capabilities.max_buffer_size {
            return Err(Error::Limit(format!("a mesh of {} MB; split it or simplify it", byte_count >> 20)));
        }
        Ok(())
    }

    /// Creates a vertex or index buffer.
    pub fn create_buffer<T: bytemuck::Pod>(
        &self,
        usage: wgpu::BufferUsages,
        items: &[T],
    ) -> Result<wgpu::Buffer, Error> {
        let contents: &[u8] = bytemuck::cast_slice(items);
        self.check_buffer_size(contents.len())?;
        Ok(self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("kagee mesh"),
            contents,
            usage,
        }))
    }

    pub fn create_uniform_buffer<T: bytemuck::NoUninit>(&self, value: &T) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("kagee uniform"),
            contents: bytemuck::bytes_of(value),
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
        })
    }

    pub fn create_texture(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
        self.device.create_texture(descriptor).create_view(&wgpu::TextureViewDescriptor::default())
    }

    /// Copies tightly packed `bytes` into a rectangle of one mip level.
    pub fn write_texture(
        &self,
        view: &wgpu::TextureView,
        mip_level: u32,
        [x, y]: [u32; 2],
        [width, height]: [u32; 2],
        bytes: &[u8],
    ) {
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level,
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..view.texture().as_image_copy()
            },
            bytes,
            wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some((bytes.len() / height as usize) as u32),
                ..Default::default()
            },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }
}

/// Whether a target of `format` stores sRGB values that the shader must encode itself.
pub(crate) fn is_srgb_in_shader(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
    matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)
}

/// Describes a texture that is written from the CPU.
pub(crate) fn describe_sampled_texture(
    label: &'static str,
    format: wgpu::TextureFormat,
    [width, height]: [u32; 2],
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

/// Describes a texture that one pass renders to and a later pass samples.
pub(crate) fn describe_render_texture(
    label: &'static str,
    format: wgpu::TextureFormat,
    size: [u32; 2],
) -> wgpu::TextureDescriptor<'static> {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
    wgpu::TextureDescriptor { usage, ..describe_sampled_texture(label, format, size) }
}

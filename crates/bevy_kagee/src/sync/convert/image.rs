//! Converts images and samplers.

use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSamplerDescriptor};
use bevy::prelude::*;
use kagee::{Filter, Sampler, Wrap};
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

/// Returns `None` if `image` is compressed, is not a single 2D layer, or is written on the GPU.
pub(super) fn convert_image(image: &Image) -> Option<kagee::Image> {
    let descriptor = &image.texture_descriptor;
    let is_2d = descriptor.dimension == TextureDimension::D2 && descriptor.size.depth_or_array_layers == 1;
    let is_gpu_written =
        descriptor.usage.intersects(TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING);
    if !is_2d || is_gpu_written || image.is_compressed() {
        return None;
    }
    let bytes = image.data.as_ref()?;
    let [width, height] = image.size().to_array();
    if descriptor.format == TextureFormat::Rgba8UnormSrgb {
        // Any further bytes are mip levels, which kagee generates itself.
        let base_level = bytes.get(..width as usize * height as usize * 4)?;
        return kagee::Image::new(width, height, base_level.to_vec()).ok();
    }
    let read_pixel = |x, y| image.get_color_at(x, y).ok().map(|color| color.to_srgba().to_u8_array());
    // Reading the last pixel fails for an unsupported format and for truncated data.
    read_pixel(width.checked_sub(1)?, height.checked_sub(1)?)?;
    Some(kagee::Image::from_fn(width, height, |x, y| read_pixel(x, y).unwrap_or_default()))
}

pub(super) fn convert_sampler(sampler: &ImageSamplerDescriptor) -> Sampler {
    let convert_filter = |mode| match mode {
        ImageFilterMode::Nearest => Filter::Nearest,
        ImageFilterMode::Linear => Filter::Linear,
    };
    Sampler {
        magnify: convert_filter(sampler.mag_filter),
        minify: convert_filter(sampler.min_filter),
        mipmap: convert_filter(sampler.mipmap_filter),
        base_level_only: false,
        wrap: [sampler.address_mode_u, sampler.address_mode_v].map(|mode| match mode {
            ImageAddressMode::Repeat => Wrap::Repeat,
            ImageAddressMode::MirrorRepeat => Wrap::Mirror,
            ImageAddressMode::ClampToEdge | ImageAddressMode::ClampToBorder => Wrap::Clamp,
        }),
    }
}

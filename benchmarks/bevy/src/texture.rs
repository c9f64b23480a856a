//! Textures with mipmaps, which the other contestants make as they load and Bevy does not.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use contest::Error;
use image::imageops::{FilterType, resize};
use std::path::Path;

/// A square image that tiles.
pub fn load(path: &Path) -> Result<Image, Error> {
    let mut level = image::open(path)?.into_rgba8();
    let size = Extent3d { width: level.width(), height: level.height(), depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    let (mut image, mut bytes) =
        (Image::new_uninit(size, TextureDimension::D2, format, usage), level.to_vec());
    while level.width() > 1 {
        level = resize(&level, level.width() / 2, level.height() / 2, FilterType::Triangle);
        bytes.extend_from_slice(&level);
        image.texture_descriptor.mip_level_count += 1;
    }
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    Ok(Image { data: Some(bytes), sampler: ImageSampler::Descriptor(sampler), ..image })
}

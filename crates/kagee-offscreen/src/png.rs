use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use kagee::Image;
use std::io;

/// A picture as a PNG file: sRGB, with straight alpha.
pub fn png(picture: &Image) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Level(2), FilterType::Adaptive)
        .write_image(picture.rgba(), picture.width(), picture.height(), ExtendedColorType::Rgba8)
        .map_err(io::Error::other)?;
    Ok(bytes)
}

//! PNG, JPEG, WebP, BMP and KTX2 files, told apart by their contents rather than their names.

use crate::{Error, Source, ktx2::Ktx2, signature::reject_unsupported};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};
use kagee_data::Image;
use std::io::Cursor;

/// The most pixels along either side of an image.
pub const MAX_IMAGE_SIDE: u32 = 32_768;
/// The most pixels in an image: 16,384 × 8,192, which is 512 MiB once decoded.
pub const MAX_IMAGE_PIXELS: u64 = 1 << 27;
/// The most pixels in all of one model's or map's images: thirty-two of 4,096 × 4,096.
pub const MAX_MODEL_PIXELS: u64 = 1 << 29;

/// Reads a PNG, JPEG, WebP, BMP or KTX2 file of any bit depth as eight-bit RGBA, turned as its Exif data says.
pub fn read_image(source: &dyn Source, path: &str) -> Result<Image, Error> {
    decode_upright(&source.read(path)?).map_err(|problem| problem.in_file(source.describe(path)))
}

/// Why some bytes are not an image.
pub(crate) struct Problem {
    pub what: String,
    pub advice: &'static str,
}

impl Problem {
    pub fn damaged(how: &str) -> Self {
        Self { what: format!("the image is damaged or cut off ({how})"), advice: "save or copy it again" }
    }

    pub fn in_file(self, path: String) -> Error {
        Error::invalid(path, self.to_string())
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}; {}", self.what, self.advice)
    }
}

impl From<ImageError> for Problem {
    fn from(error: ImageError) -> Self {
        let how = error.to_string();
        let (what, advice) = match error {
            ImageError::Unsupported(_) => {
                ("kagee reads PNG, JPEG, WebP, BMP and KTX2 images", "save it as one")
            }
            ImageError::Limits(_) => ("the image is too large", "scale it down"),
            _ => return Self::damaged(how.trim_end()),
        };
        Self { what: format!("{what} ({})", how.trim_end()), advice }
    }
}

/// The pixels as they are stored, which is how a model's UVs address them.
pub(crate) fn decode(bytes: &[u8]) -> Result<Image, Problem> {
    match Ktx2::new(bytes) {
        Some(file) => wrap(size(bytes)?, file.rgba()?),
        None => into_rgba(DynamicImage::from_decoder(open(bytes)?)?),
    }
}

/// The pixels as a viewer of photos shows them.
pub(crate) fn decode_upright(bytes: &[u8]) -> Result<Image, Problem> {
    if Ktx2::new(bytes).is_some() {
        return decode(bytes);
    }
    let mut decoder = open(bytes)?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    into_rgba(image)
}

/// Reads only the header.
pub(crate) fn size(bytes: &[u8]) -> Result<UVec2, Problem> {
    match Ktx2::new(bytes) {
        Some(file) => within_limits(file.size()?),
        None => Ok(open(bytes)?.dimensions().into()),
    }
}

fn into_rgba(image: DynamicImage) -> Result<Image, Problem> {
    let rgba = image.into_rgba8();
    wrap(rgba.dimensions().into(), rgba.into_raw())
}

fn wrap(size: UVec2, rgba: Vec<u8>) -> Result<Image, Problem> {
    Image::new(size.x, size.y, rgba).map_err(|_| Problem::damaged("it has no pixels"))
}

fn open(bytes: &[u8]) -> Result<impl ImageDecoder, Problem> {
    reject_unsupported(bytes)?;
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(ImageError::from)?;
    // This is for all but the pixels. A PNG's colour profile is compressed, and is unpacked with the header.
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some((4 << 20) + 4 * bytes.len() as u64);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    within_limits(decoder.dimensions().into())?;
    Ok(decoder)
}

fn within_limits(size: UVec2) -> Result<UVec2, Problem> {
    if size.max_element() > MAX_IMAGE_SIDE || size.as_u64vec2().element_product() > MAX_IMAGE_PIXELS {
        let most = format!("{MAX_IMAGE_SIDE} pixels a side and {MAX_IMAGE_PIXELS} in all");
        let what = format!("the image is {} × {}, and the most is {most}", size.x, size.y);
        return Err(Problem { what, advice: "scale it down" });
    }
    Ok(size)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::Memory;
    use image::{GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb};

    pub(crate) fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    /// A PNG whose header gives this size, and whose pixels are missing.
    pub(crate) fn claiming(width: u32, height: u32) -> Vec<u8> {
        let mut png = encode(GrayImage::new(1, 1), ImageFormat::Png);
        png[16..24].copy_from_slice([width, height].map(u32::to_be_bytes).as_flattened());
        let mut checksum = flate2::Crc::new();
        checksum.update(&png[12..29]);
        png[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
        png
    }

    fn read(bytes: Vec<u8>) -> Result<Image, Error> {
        read_image(&Memory::from_iter([("a.PNG".to_owned(), bytes)]), "a.PNG")
    }

    #[test]
    fn every_format_and_depth_becomes_rgba_whatever_its_name() {
        let grey = || GrayImage::from_pixel(3, 5, Luma([128]));
        let deep = ImageBuffer::from_pixel(3, 5, Rgb([0x8080_u16; 3]));
        let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Bmp];
        for bytes in
            formats.map(|format| encode(grey(), format)).into_iter().chain([encode(deep, formats[0])])
        {
            assert_eq!(read(bytes).unwrap(), Image::from_fn(3, 5, |_, _| [128, 128, 128, 255]));
        }
    }

    #[test]
    fn a_photo_is_turned_upright_but_a_models_texture_is_not() {
        // One Exif entry: the orientation, 6, which is a quarter turn.
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        let mut bytes = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        encoder.encode_image(&GrayImage::new(3, 5)).unwrap();
        assert_eq!(decode(&bytes).ok().map(|image| image.width()), Some(3));
        assert_eq!(read(bytes).unwrap().width(), 5);
    }

    #[test]
    fn bad_images_say_what_to_do() {
        let message = |bytes| read(bytes).unwrap_err().to_string();
        let png = encode(GrayImage::new(MAX_IMAGE_SIDE + 1, 1), ImageFormat::Png);
        assert!(message(png[..30].to_vec()).starts_with("a.PNG: the image is damaged or cut off"));
        assert!(message(png).contains("32769 × 1"));
        assert!(message(claiming(20_000, 20_000)).contains("20000 × 20000, and the most is"));
        assert!(message(b"GIF89a".to_vec()).contains("PNG, JPEG, WebP, BMP and KTX2"));
    }
}

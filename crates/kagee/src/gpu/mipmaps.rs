//! Generates mipmaps on the CPU, so that adding a model needs no command encoder and works on every format.

use super::TextureEncoding;
use kagee_data::{Color, Image};
use std::sync::LazyLock;

const ENCODE_STEP_COUNT: usize = 8192;

/// Lookup tables between bytes and linear values.
struct TransferTables {
    decode: [f32; 256],
    encode: Vec<u8>,
}

static SRGB: LazyLock<TransferTables> = LazyLock::new(|| TransferTables::new(Color::decode, Color::encode));
static LINEAR: LazyLock<TransferTables> = LazyLock::new(|| TransferTables::new(|value| value, |value| value));

impl TransferTables {
    fn new(decode: fn(f32) -> f32, encode: fn(f32) -> f32) -> Self {
        Self {
            decode: std::array::from_fn(|byte| decode(byte as f32 / 255.0)),
            encode: (0..=ENCODE_STEP_COUNT)
                .map(|step| (encode(step as f32 / ENCODE_STEP_COUNT as f32) * 255.0 + 0.5) as u8)
                .collect(),
        }
    }
}

/// The next mip level: each texel is the mean, in linear light, of those it covers.
pub(crate) fn downsample_image(image: &Image, encoding: TextureEncoding) -> Image {
    let tables: &TransferTables = if encoding.is_srgb() { &SRGB } else { &LINEAR };
    let (width, height) = ((image.width() / 2).max(1), (image.height() / 2).max(1));
    // With an odd size a texel covers slightly more than two; a proportional start avoids shifting the image.
    let start = |index: u32, source_size: u32, size: u32| {
        ((index as f32 + 0.5) * source_size as f32 / size as f32 - 0.5) as u32
    };
    let has_alpha = matches!(encoding, TextureEncoding::SrgbWithAlpha | TextureEncoding::SrgbCutout { .. });
    let columns: Vec<u32> = (0..width).map(|x| start(x, image.width(), width)).collect();
    let level = Image::from_fn(width, height, |x, y| {
        let (x, y) = (columns[x as usize], start(y, image.height(), height));
        let mut texels =
            [image.pixel(x, y), image.pixel(x + 1, y), image.pixel(x, y + 1), image.pixel(x + 1, y + 1)];
        if let TextureEncoding::SrgbCutout { min_alpha } = encoding {
            for [.., alpha] in &mut texels {
                *alpha = if u16::from(*alpha) >= min_alpha { u8::MAX } else { 0 };
            }
        }
        if texels == [texels[0]; 4] {
            return texels[0];
        }
        let (mut sum, mut alpha) = (glam::Vec4::ZERO, 2);
        for [r, g, b, a] in texels {
            // The colour of a transparent texel is arbitrary, and must not tint its neighbours.
            let weight = if has_alpha { f32::from(a) + 0.01 } else { 1.0 };
            let [r, g, b] = [r, g, b].map(|byte| tables.decode[usize::from(byte)]);
            sum += glam::Vec4::new(r, g, b, 1.0) * weight;
            alpha += u32::from(a);
        }
        let [r, g, b, _] = (sum * (ENCODE_STEP_COUNT as f32 / sum.w) + 0.5)
            .to_array()
            .map(|step| tables.encode[(step as usize).min(ENCODE_STEP_COUNT)]);
        [r, g, b, (alpha / 4) as u8]
    });
    if matches!(encoding, TextureEncoding::SrgbCutout { .. }) { dilate_colors(&level) } else { level }
}

/// Gives each transparent texel the colour of its most opaque neighbour, which filtering mixes it with.
fn dilate_colors(image: &Image) -> Image {
    Image::from_fn(image.width(), image.height(), |x, y| {
        let texel = image.pixel(x, y);
        if texel[3] > 0 {
            return texel;
        }
        let neighbors = (0..9)
            .map(|index| image.pixel((x + index % 3).saturating_sub(1), (y + index / 3).saturating_sub(1)));
        let [r, g, b, _] = neighbors.fold(texel, |best, other| if other[3] > best[3] { other } else { best });
        [r, g, b, 0]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_stripes(a: [u8; 4], b: [u8; 4]) -> Image {
        Image::from_fn(2, 2, |x, _| if x == 0 { a } else { b })
    }

    #[test]
    fn black_and_white_average_in_linear_space() {
        let image = create_stripes([0, 0, 0, 255], [255; 4]);
        assert_eq!(downsample_image(&image, TextureEncoding::Srgb).pixel(0, 0), [188, 188, 188, 255]);
        assert_eq!(downsample_image(&image, TextureEncoding::Linear).pixel(0, 0), [128, 128, 128, 255]);
    }

    #[test]
    fn a_cutout_stores_the_fraction_of_texels_that_pass() {
        let image = create_stripes([255, 0, 0, 20], [255, 0, 0, 60]);
        let get_alpha =
            |min_alpha| downsample_image(&image, TextureEncoding::SrgbCutout { min_alpha }).pixel(0, 0)[3];
        assert_eq!([10, 40, 90].map(get_alpha), [255, 128, 0]);
    }

    #[test]
    fn transparent_texels_of_a_cutout_take_the_color_of_their_neighbors() {
        let image = Image::from_fn(4, 2, |x, _| if x < 2 { [255, 0, 0, 255] } else { [0; 4] });
        let level = downsample_image(&image, TextureEncoding::SrgbCutout { min_alpha: 128 });
        assert_eq!(level.pixel(1, 0), [255, 0, 0, 0]);
    }

    #[test]
    fn transparent_texels_contribute_no_color() {
        let image = create_stripes([0, 255, 0, 0], [255, 0, 0, 255]);
        assert_eq!(downsample_image(&image, TextureEncoding::SrgbWithAlpha).pixel(0, 0), [255, 0, 0, 128]);
    }
}

//! Image comparison that tolerates the differences between rasterisers.

use kagee::Image;
use rendiff::imgref::ImgRef;
use std::fmt;
use std::path::Path;

/// Each entry is a difference in 8-bit luma, and the number of pixels that may exceed it. `rendiff` compares each
/// pixel with the closest of the other image's 3 × 3 neighbourhood, so an edge that moves by a pixel is free.
///
/// The first limit lies between the largest difference of OpenGL from Vulkan on llvmpipe (102 pixels, `portrait`)
/// and the least visible technique (200 pixels, sparkle in `village`).
const TOLERANCES: [(u8, usize); 3] = [(3, 150), (12, 30), (48, 5)];

/// The result of comparing two images.
pub struct Comparison(rendiff::Difference);

impl Comparison {
    pub fn new(actual: &Image, expected: &Image) -> Self {
        let actual = discard_edge_differences(actual, expected);
        let [actual, expected] = [&actual, expected].map(|image| {
            ImgRef::new(image.rgba().as_chunks().0, image.width() as usize, image.height() as usize)
        });
        Self(rendiff::diff(actual, expected))
    }

    fn count_pixels_above(&self, difference: u8) -> usize {
        self.0.histogram().0[usize::from(difference) + 1..].iter().sum()
    }

    pub fn is_within_tolerance(&self) -> bool {
        TOLERANCES.iter().all(|&(difference, max_count)| self.count_pixels_above(difference) <= max_count)
    }

    /// Writes the expected image in red with the differences in cyan.
    pub fn save_difference_image(&self, path: &Path) {
        let pixels = self.0.diff_image().expect("the sizes are equal");
        let bytes = Vec::from_iter(pixels.pixels().flatten());
        image::save_buffer(
            path,
            &bytes,
            pixels.width() as u32,
            pixels.height() as u32,
            image::ColorType::Rgba8,
        )
        .unwrap();
    }
}

/// Returns `actual` with the colour of `expected` wherever the two differ only in antialiasing: where each image's
/// pixel could be a blend of the other's neighbouring pixels.
fn discard_edge_differences(actual: &Image, expected: &Image) -> Image {
    let get_size = |image: &Image| (image.width(), image.height());
    assert_eq!(get_size(actual), get_size(expected), "the image sizes differ");
    Image::from_fn(actual.width(), actual.height(), |x, y| {
        let (actual_color, expected_color) = (actual.pixel(x, y), expected.pixel(x, y));
        let is_equivalent = actual_color == expected_color
            || is_blend_of_neighbours(actual_color, expected, x, y)
                && is_blend_of_neighbours(expected_color, actual, x, y);
        if is_equivalent { expected_color } else { actual_color }
    })
}

/// Returns whether each channel of `color` is within the range of the 3 × 3 pixels of `image` around `x` and `y`.
fn is_blend_of_neighbours(color: [u8; 4], image: &Image, x: u32, y: u32) -> bool {
    let get_range = |centre: u32, size: u32| centre.saturating_sub(1)..(centre + 2).min(size);
    let neighbours = get_range(y, image.height())
        .flat_map(|y| get_range(x, image.width()).map(move |x| image.pixel(x, y)));
    (0..4).all(|channel| {
        let mut values = neighbours.clone().map(|neighbour| neighbour[channel]);
        values.clone().any(|value| value <= color[channel]) && values.any(|value| value >= color[channel])
    })
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lines = TOLERANCES.map(|(difference, max_count)| {
            format!(
                "{} pixels differ by over {difference} (limit {max_count})",
                self.count_pixels_above(difference)
            )
        });
        formatter.write_str(&lines.join(", "))
    }
}

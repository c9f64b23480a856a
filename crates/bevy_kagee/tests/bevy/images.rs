//! Comparisons of rendered images.

use kagee::Image;
use kagee_test_support::{max_channel_difference, parse_color};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

/// The largest difference in an 8-bit channel at which two pixels count as equal.
const COLOR_TOLERANCE: u8 = 3;

fn iter_pixels(image: &Image) -> impl Iterator<Item = [u8; 4]> {
    image.rgba().as_chunks().0.iter().copied()
}

#[track_caller]
pub fn count_differences(a: &Image, b: &Image) -> usize {
    assert_eq!([a.width(), a.height()], [b.width(), b.height()]);
    iter_pixels(a)
        .zip(iter_pixels(b))
        .filter(|&(a, b)| max_channel_difference(a, b) > COLOR_TOLERANCE)
        .count()
}

/// Counts the pixels of the hexadecimal `color`.
pub fn count_color(image: &Image, color: &str) -> usize {
    let color = parse_color(color).to_srgba();
    iter_pixels(image).filter(|&pixel| max_channel_difference(pixel, color) <= COLOR_TOLERANCE).count()
}

/// One pixel in 1,000 may differ: Bevy and kagee round a camera's matrix differently, which can move an edge across
/// a sample.
#[track_caller]
pub fn assert_images_match(actual: &Image, expected: &Image) {
    save_debug_image("actual", actual);
    save_debug_image("expected", expected);
    let difference_count = count_differences(actual, expected);
    assert!(difference_count <= iter_pixels(actual).count() / 1000, "{difference_count} pixels differ");
}

/// Saves `image` in the directory that `KAGEE_PICTURES` names, if it is set.
pub fn save_debug_image(label: &str, image: &Image) {
    static NEXT_INDEX: AtomicU32 = AtomicU32::new(0);
    let Some(output_directory) = std::env::var_os("KAGEE_PICTURES") else { return };
    let test_name = std::thread::current().name().unwrap_or_default().replace("::", "-");
    let index = NEXT_INDEX.fetch_add(1, Ordering::Relaxed);
    let path = Path::new(&output_directory).join(format!("{test_name}-{index:03}-{label}.png"));
    std::fs::write(path, encode_png(image)).unwrap();
}

pub fn encode_png(image: &Image) -> Vec<u8> {
    use image::ImageEncoder;
    let mut bytes = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    encoder
        .write_image(image.rgba(), image.width(), image.height(), image::ExtendedColorType::Rgba8)
        .unwrap();
    bytes
}

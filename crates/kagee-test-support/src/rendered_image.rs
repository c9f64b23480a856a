//! Queries and assertions on a rendered frame.

use crate::parse_color;
use kagee::glam::{Vec2, Vec3};
use kagee::{Camera, Color, Image, Lens, Stats};
use std::path::Path;

/// The largest difference in an 8-bit channel at which two colours count as equal.
const COLOR_TOLERANCE: u8 = 2;

/// A frame that has been read back from the GPU.
pub struct RenderedImage {
    /// The pixels, in sRGB with straight alpha.
    pub image: Image,
    /// The frame's counts.
    pub stats: Stats,
    pub(crate) camera: Camera,
}

impl RenderedImage {
    /// Projects a world-space `point` to pixel coordinates, independently of the renderer's own projection.
    pub fn project_point(&self, point: impl Into<Vec3>) -> Vec2 {
        let view_position = self.camera.world_from_view().transpose() * (point.into() - self.camera.position);
        let view_height = match self.camera.lens {
            Lens::Fov(degrees) => -2.0 * view_position.z * (degrees.to_radians() / 2.0).tan(),
            Lens::Height(metres) => metres,
        };
        let size = self.get_size();
        size / 2.0 + Vec2::new(view_position.x, -view_position.y) / view_height * size.y
    }

    fn get_size(&self) -> Vec2 {
        Vec2::new(self.image.width() as f32, self.image.height() as f32)
    }

    /// Returns the pixel that the world-space `point` projects to.
    #[track_caller]
    pub fn sample_color(&self, point: impl Into<Vec3>) -> [u8; 4] {
        let point = point.into();
        let position = self.project_point(point);
        assert!(
            position.min_element() >= 0.0 && position.cmplt(self.get_size()).all(),
            "point {point} projects to {position}, outside the image"
        );
        self.image.pixel(position.x as u32, position.y as u32)
    }

    /// Returns the linear value of the green channel at the world-space `point`.
    #[track_caller]
    pub fn sample_linear_green(&self, point: impl Into<Vec3>) -> f32 {
        Color::srgba(self.sample_color(point)).0.y
    }

    /// Asserts that the pixel at the world-space `point` is within 2 of `expected` in each channel.
    #[track_caller]
    pub fn assert_color(&self, point: impl Into<Vec3>, expected: Color) {
        let point = point.into();
        assert_colors_match(self.sample_color(point), expected, format_args!("point {point}"));
    }

    /// Asserts that the pixel at `[x, y]`, from the top left, is within 2 of `expected` in each channel.
    #[track_caller]
    pub fn assert_pixel(&self, [x, y]: [u32; 2], expected: Color) {
        assert_colors_match(self.image.pixel(x, y), expected, format_args!("pixel ({x}, {y})"));
    }

    /// Iterates over the pixels in row-major order.
    pub fn pixels(&self) -> impl Iterator<Item = [u8; 4]> {
        self.image.rgba().as_chunks().0.iter().copied()
    }

    /// Counts the pixels that are within 2 of the hexadecimal `color` in each channel.
    pub fn count_color(&self, color: &str) -> usize {
        let color = parse_color(color).to_srgba();
        self.pixels().filter(|&pixel| max_channel_difference(pixel, color) <= COLOR_TOLERANCE).count()
    }

    /// Counts the pixels that differ from those of `other` by more than `tolerance` in any channel.
    pub fn count_differences(&self, other: &Self, tolerance: u8) -> usize {
        self.pixels().zip(other.pixels()).filter(|&(a, b)| max_channel_difference(a, b) > tolerance).count()
    }

    /// Writes the image to `path`.
    pub fn save_png(&self, path: &Path) {
        let image = &self.image;
        image::save_buffer(path, image.rgba(), image.width(), image.height(), image::ColorType::Rgba8)
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    }
}

#[track_caller]
fn assert_colors_match(actual: [u8; 4], expected: Color, location: std::fmt::Arguments) {
    let expected = expected.to_srgba();
    let difference = max_channel_difference(actual, expected);
    assert!(difference <= COLOR_TOLERANCE, "expected {expected:?} at {location}, got {actual:?}");
}

/// Returns the largest absolute difference between corresponding channels of `a` and `b`.
pub fn max_channel_difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

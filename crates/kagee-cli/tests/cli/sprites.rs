//! Bare sprites, which come out as they were painted.

use crate::CliFixture;
use image::{Rgba, RgbaImage};
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;

/// The most that any channel differs, once multiplied by its alpha.
fn distance(a: &RgbaImage, b: &RgbaImage) -> u32 {
    assert_eq!(a.dimensions(), b.dimensions());
    let shown = |Rgba([r, g, b, a]): &Rgba<u8>| {
        [r, g, b, &255].map(|&channel| u32::from(channel) * u32::from(*a) / 255)
    };
    let channels = a.pixels().zip(b.pixels()).flat_map(|(a, b)| shown(a).into_iter().zip(shown(b)));
    channels.map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[test]
fn an_image_comes_out_at_its_own_size_with_its_own_alpha() {
    let fixture = CliFixture::with_scene("");
    let image =
        RgbaImage::from_fn(37, 21, |x, y| Rgba([(x * 7) as u8, (y * 12) as u8, 200, (x * y * 11) as u8]));
    image.save_with_format(fixture.get_path("a.PNG"), image::ImageFormat::Png).unwrap();
    fixture.run_command("render a.PNG -o out.png");
    assert!(distance(&fixture.read_image("out.png"), &image) <= 1);
    fixture.run_command("render a.PNG -o out.png --size 111x63");
    assert!(
        distance(&fixture.read_image("out.png"), &RgbaImage::from_fn(111, 63, |x, y| image[(x / 3, y / 3)]))
            <= 1
    );
}

#[requires(shared_data)]
#[test]
fn an_aseprite_file_plays_its_frames_in_turn() {
    let (data, fixture) = (get_data_path("aseprite/asefile"), CliFixture::with_scene(""));
    for (file, time, image) in [
        ("layers_and_tags", 0.0, "layers_and_tags_01"),
        ("layers_and_tags", 0.25, "layers_and_tags_03"),
        ("transparency", 0.15, "transparency_02"),
        ("tilemap_multi", 0.0, "tilemap_multi"),
        ("blend_multiply", 0.0, "blend_multiply"),
    ] {
        fixture.write_file("a.aseprite", std::fs::read(data.join(format!("{file}.aseprite"))).unwrap());
        fixture.run_command(&format!("render a.aseprite -o out.png --time {time}"));
        let expected = image::open(data.join(format!("{image}.png"))).unwrap().into_rgba8();
        assert!(distance(&fixture.read_image("out.png"), &expected) <= 1, "{image}");
    }
}

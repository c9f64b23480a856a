use crate::read;
use kagee::{Image, Msaa, Renderer};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::Stage;

/// Seen from above at 16 pixels a metre. A lap of the square takes 6 seconds.
const SQUARE: &str = "camera = { position = [0, 9, 0], look_at = [0, 0, 0], height = 4 }
    [[object]]\nshape = 'plane'\nscale = 9\nrole = 'ground'\ndents = { recover = 4, color = '#000000' }
    [[object]]\nshape = 'capsule'\nrole = 'actor'\nshadow_only = true\ncasts = 'none'
    path = { speed = 2, start = 1, points = [[-1.5, 0.5, -1.5], [1.5, 0.5, -1.5], [1.5, 0.5, 1.5], [-1.5, 0.5, 1.5]] }";

fn after(gpu: &Gpu, times: impl IntoIterator<Item = f64>) -> Image {
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    let stage = Stage::new(&read(SQUARE).unwrap(), &mut renderer).unwrap();
    times.into_iter().for_each(|seconds| stage.seek(&mut renderer, seconds).unwrap());
    let mut canvas = Canvas::new(gpu, &renderer, [64, 64], Msaa::Off).unwrap();
    canvas.draw(&mut renderer, &stage.camera(1.0)).unwrap();
    canvas.read().unwrap()
}

#[test]
fn a_frame_alone_has_the_trail_that_it_has_in_a_sequence() {
    let gpu = Gpu::open().unwrap();
    let depth = |image: &Image, x, y| 1.0 - kagee::Color::srgba(image.pixel(x, y)).0.y;
    let early = after(&gpu, [2.0]);
    // The first corner was passed a second ago, and nothing before the start has been walked.
    assert!((depth(&early, 56, 7) - 0.75).abs() < 0.03 && depth(&early, 12, 8) == 0.0);

    let alone = after(&gpu, [8.0]);
    assert!(depth(&alone, 12, 8) > 0.3);
    assert!(alone.rgba() == after(&gpu, (0..=8 * 24).map(|frame| f64::from(frame) / 24.0)).rgba());
    let late = after(&gpu, [6e8 + 8.0]);
    assert!(alone.rgba().iter().zip(late.rgba()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn values_out_of_range_name_their_key() {
    for (keys, key) in [
        ("dents = { depth = -1 }", "dents.depth"),
        ("dents = { recover = -1 }", "dents.recover"),
        ("dent_radius = 1e9", "dent_radius"),
        ("footprints = { stride = 0.0001 }", "footprints.stride"),
    ] {
        let Err(problems) = read(&format!("[[object]]\nshape = 'plane'\n{keys}")) else { panic!("{keys}") };
        assert!(problems.to_string().contains(key), "{problems}");
    }
}

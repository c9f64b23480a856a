//! Random scenes of all the features together. Any validation error of wgpu's fails a test.
//!
//! The seed is fixed. For a longer search, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.

use crate::props::read;
use kagee::glam::Vec3;
use kagee::{Camera, Image, Msaa, Shortcuts};
use kagee_test_support::SceneFixture;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use std::cell::RefCell;

const SIZE: [u32; 2] = [96, 64];

const COMMON: &str = "shadows.resolution = 256
sway.wind = { offset = [0.6, 0, 0.2], gusts = true, bend = true }
effects.sparks = { repeat = true, velocity = [0, 1, 0], spread = 1 }";

/// Each row is the choices for one key of the scene.
const SURROUNDINGS: &[&[&str]] = &[
    &["sun.direction = [-0.3, -1, 0.5]", "sun.direction = [1, -0.25, 0]"],
    &["sun.color = '#ffd8b0'"],
    &["world.ambient = '#202838'"],
    &["world.background = 'sky'", "world.background = 'image.png'", "world.background = '#0000'"],
    &["world.blend = 'srgb'"],
    &["shadows.clouds = { size = 9 }"],
    &["shadows.spread = 0", "shadows.spread = 0.3"],
    &["atmosphere.fog = true"],
    &["atmosphere.mist = true"],
    &["atmosphere.bloom = true"],
    &["atmosphere.tilt_shift = true"],
    &["atmosphere.vignette = true"],
    &["atmosphere.grade = true"],
    &["atmosphere.night = '#405080'"],
    &["lamp = [{ position = [1, 1.5, 1], flicker = 0.5 }]"],
    &["emitter = [{ effect = 'snowfall' }]", "emitter = [{ effect = 'sparks', position = [-1, 1, 0] }]"],
    &["camera.pixels = [48, 32]"],
];

/// Each thing to draw, with the rows that only it can have.
const SUBJECTS: &[(&str, &[&[&str]])] = &[
    ("shape = 'box'", &[&["mirror = true", "mirror = 'ice'"], &["dents = true"]]),
    ("shape = 'sphere'", &[&["lightmap = 'image.png'"]]),
    ("shape = 'cone'", &[]),
    ("shape = 'quad'", &[&["mirror = { normal_map = 'image.png', mask = 'image.png', distortion = 0.1 }"]]),
    ("model = 'art/doll.vrm'", &[&["animation = 'art/Raise.VRMA'"]]),
    (
        "model = 'figure.gltf'",
        &[
            &["animation = 'Nod'"],
            &[
                "show_through = true",
                "show_through = 'order'",
                "show_through = 'alpha'",
                "show_through = 'offset'",
            ],
            &["face = true", "face.shadow_map = 'image.png'"],
            &["expressions.blink = 0.2"],
            &["parts.Hair.opacity = 0.6", "parts.Face.mirror = true"],
        ],
    ),
    (
        "sprite = 'image.png'\nsheet.size = [8, 8]\npixels_per_unit = 6",
        &[
            &["billboard = 'upright'", "billboard = 'camera'"],
            &["animation = 'all'"],
            &["lift = 0.5"],
            &["layer = 1"],
        ],
    ),
    ("map = 'map.tmx'", &[&["filter = 'linear'"]]),
];

const KEYS: &[&[&str]] = &[
    &["role = 'actor'", "role = 'actor'\nfootprints = true"],
    &["casts = 'low'", "casts = 'high'", "casts = 'none'"],
    &["receives = 'none'", "receives = 'high'"],
    &["opacity = 0.6"],
    &["flash = '#ff000080'"],
    &["silhouette = true", "silhouette.outline = 2"],
    &["reveal = 'hole'", "reveal = 'fade'"],
    &[
        "painted_shadow = 'blob'",
        "painted_shadow = { image = 'image.png', size = [2, 1], follow_sun = true }",
    ],
    &["shadow_only = true"],
    &["lamp = { position = [0, 1, 0] }"],
    &["sway = 'wind'"],
    &["material.shading = 'unlit'", "material.shading = 'mtoon'\nmaterial.mtoon.matcap = 'image.png'"],
    &["material.outline.width = 0.1", "material.outline.pixels = 3", "material.outline.screen = 0.05"],
    &["material.texture = 'image.png'"],
    &["material.shader = 'wave.wgsl'"],
    &["material.blend = 'cutout'", "material.blend = 'add'", "material.blend = 'multiply'"],
    &[
        "material.rim = true\nmaterial.highlight = true",
        "material.sparkle = true",
        "material.emission = '#804000'",
    ],
    &["scatter = { count = 70, area = [30, 30], seed = 5, turn = [0, 360] }"],
];

const GROUNDS: &[&str] = &["", "dents = true", "mirror = 'water'", "mirror = 'ice'\ndents = true"];

/// One choice from each of at most `most` rows.
fn some_of(rows: &'static [&'static [&'static str]], most: usize) -> impl Strategy<Value = String> {
    let rows = subsequence(rows, 0..=most.min(rows.len()));
    rows.prop_flat_map(|rows| rows.into_iter().map(select).collect::<Vec<_>>())
        .prop_map(|keys| keys.join("\n"))
}

fn point(reach: f32, heights: std::ops::Range<f32>) -> impl Strategy<Value = [f32; 3]> {
    [-reach..reach, heights, -reach..reach]
}

/// No two are placed alike, as surfaces in one place are drawn in the order of the file.
fn object() -> impl Strategy<Value = String> {
    let subject = select(SUBJECTS)
        .prop_flat_map(|(subject, rows)| some_of(rows, 3).prop_map(move |keys| format!("{subject}\n{keys}")));
    let scale =
        (0.6..2.5_f32, select(&[1.0, 1.0, -1.0][..])).prop_map(|(size, sign)| [size * sign, size, size]);
    let goal = proptest::option::weighted(0.3, point(5.0, 0.2..0.6));
    (subject, some_of(KEYS, 4), point(4.0, 0.2..1.5), point(40.0, 0.0..360.0), scale, goal).prop_map(
        |(subject, keys, position, rotation, scale, goal)| {
            // Nothing moves a map's tiles.
            let allowed =
                |key: &&str| !subject.starts_with("map") || !key.contains("wind") && !key.contains("wave");
            let keys = keys.lines().filter(allowed).collect::<Vec<_>>().join("\n");
            let place = goal.map_or(format!("position = {position:?}"), |goal| {
                format!("path = {{ points = [{position:?}, {goal:?}], footsteps = true }}")
            });
            format!("[[object]]\n{subject}\n{keys}\n{place}\nrotation = {rotation:?}\nscale = {scale:?}\n")
        },
    )
}

#[derive(Clone)]
struct Sample {
    tables: String,
    objects: Vec<String>,
    seconds: f64,
    msaa: Msaa,
}

impl Sample {
    fn text(&self) -> String {
        format!("{}\n{}", self.tables, self.objects.concat())
    }
}

impl std::fmt::Debug for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "# At {} s, with {:?}\n{}", self.seconds, self.msaa, self.text())
    }
}

fn sample() -> impl Strategy<Value = Sample> {
    let aim =
        (point(9.0, 1.5..8.0), point(2.0, 0.0..1.0), select(&["fov = 45", "fov = 20", "height = 6"][..]));
    let camera = (aim, proptest::bool::weighted(0.25)).prop_map(|((position, look_at, lens), flat)| {
        let (position, lens, world) = match flat {
            true => ([look_at[0], look_at[1], 20.0], "height = 5", "world.sort_axis = [0, 1, -1]"),
            // Far enough back that no ground is behind it.
            false if lens.starts_with("height") => (position.map(|along| along * 20.0), lens, ""),
            false => (position, lens, ""),
        };
        format!("camera.position = {position:?}\ncamera.look_at = {look_at:?}\ncamera.{lens}\n{world}")
    });
    let objects = (proptest::collection::vec(object(), 1..7), select(GROUNDS));
    (camera, some_of(SURROUNDINGS, 5), objects, 0.0..30.0, select(&[Msaa::Off, Msaa::X4][..])).prop_map(
        |(camera, surroundings, (mut objects, ground), seconds, msaa)| {
            // Maps in one layer tie, and a tie goes to the later one.
            for (index, map) in (1..).zip(&mut objects).filter(|object| object.1.contains("map.tmx")) {
                *map += &format!("layer = -{index}\n");
            }
            objects.push(format!("[[object]]\nshape = 'plane'\nrole = 'ground'\nscale = 24\n{ground}\n"));
            Sample { tables: format!("{COMMON}\n{camera}\n{surroundings}"), objects, seconds, msaa }
        },
    )
}

/// The picture at the sample's time, once the frames at `earlier` times have been drawn.
fn draw(
    fixture: &mut SceneFixture,
    sample: &Sample,
    culling: bool,
    earlier: &[f64],
) -> Result<Image, TestCaseError> {
    let picture = fixture.with_scene(&read(&sample.text())?, |fixture, stage| {
        let mut canvas = fixture.create_canvas(sample.msaa);
        canvas.view.set_shortcuts(Shortcuts { culling, ..Shortcuts::default() });
        let mut at = |seconds| {
            stage.seek(&mut fixture.renderer, seconds)?;
            fixture.render_image(&mut canvas, &stage.camera(fixture.get_aspect_ratio()))
        };
        earlier.iter().try_for_each(|&seconds| at(seconds).map(drop))?;
        at(sample.seconds)
    });
    Ok(picture?)
}

/// Depth is fitted to what is listed, so where two surfaces cross, a few pixels may go to the other one.
const MAX_DEPTH_TIE_COUNT: usize = 4;

/// Fails if `change` made more than `max_count` pixels differ between `a` and `b`.
fn assert_similar(change: &str, a: &Image, b: &Image, max_count: usize) -> Result<(), TestCaseError> {
    let pixels = a.rgba().chunks(4).zip(b.rgba().chunks(4));
    let changed_count = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8)).count();
    if let Some(output_directory) = std::env::var_os("KAGEE_PICTURES").filter(|_| changed_count > max_count) {
        let both = [a.rgba(), b.rgba()].concat();
        let file = std::path::Path::new(&output_directory).join(format!("{change}.png"));
        image::save_buffer(file, &both, a.width(), a.height() * 2, image::ColorType::Rgba8)?;
    }
    prop_assert!(changed_count <= max_count, "{change} changes {changed_count} pixels, over {max_count}");
    Ok(())
}

/// Runs `check` on 24 samples from `seed`, unless `PROPTEST_CASES` is set.
fn check_samples(seed: u64, check: impl Fn(&mut SceneFixture, Sample) -> Result<(), TestCaseError>) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (24, RngSeed::Fixed(seed));
        config.max_shrink_iters = 200;
    }
    let fixture = RefCell::new(SceneFixture::new(SIZE));
    let outcome = TestRunner::new(config).run(&sample(), |sample| check(&mut fixture.borrow_mut(), sample));
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn a_picture_does_not_depend_on_culling_on_the_order_of_objects_or_on_earlier_frames() {
    check_samples(1, |fixture, sample| {
        let image = draw(fixture, &sample, true, &[])?;
        let assert_unchanged = |change, other| assert_similar(change, &image, &other, MAX_DEPTH_TIE_COUNT);
        assert_unchanged("culling", draw(fixture, &sample, false, &[])?)?;
        let reversed = Sample { objects: sample.objects.iter().rev().cloned().collect(), ..sample.clone() };
        assert_unchanged("the order of objects", draw(fixture, &reversed, true, &[])?)?;
        let earlier = [0.0, sample.seconds + 3.0, sample.seconds * 0.9];
        assert_unchanged("drawing other frames first", draw(fixture, &sample, true, &earlier)?)
    });
}

/// Whether the pixel of `image` at `x`, `y` is outside the range of the 3 × 3 pixels of `other` around it. Motion
/// by a fraction of a pixel stays within that range.
fn is_outside_neighborhood(image: &Image, other: &Image, x: u32, y: u32) -> bool {
    let get_neighbor =
        |index: u32| other.pixel((x + index % 3).saturating_sub(1), (y + index / 3).saturating_sub(1));
    let neighbors = [0, 1, 2, 3, 4, 5, 6, 7, 8].map(get_neighbor);
    image.pixel(x, y).into_iter().enumerate().any(|(channel, value)| {
        neighbors.iter().all(|neighbor| value.saturating_sub(neighbor[channel]) > 8)
            || neighbors.iter().all(|neighbor| neighbor[channel].saturating_sub(value) > 8)
    })
}

#[test]
fn moving_the_camera_by_2_mm_changes_almost_no_pixel() {
    const MAX_CHANGED_PIXEL_COUNT: usize = (SIZE[0] * SIZE[1]) as usize / 200;
    check_samples(2, |fixture, sample| {
        let images = fixture.with_scene(&read(&sample.text())?, |fixture, stage| {
            let mut canvas = fixture.create_canvas(sample.msaa);
            stage.seek(&mut fixture.renderer, sample.seconds)?;
            let camera = stage.camera(fixture.get_aspect_ratio());
            let render_with_offset = |direction: Vec3| {
                let [position, look_at] =
                    [camera.position, camera.look_at].map(|point| point + direction * 0.002);
                fixture.render_image(&mut canvas, &Camera { position, look_at, ..camera })
            };
            let directions = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
            directions.into_iter().map(render_with_offset).collect::<Result<Vec<_>, _>>()
        })?;
        for (axis, image) in ["x", "y", "z"].iter().zip(&images[1..]) {
            let is_changed = |&(x, y): &(u32, u32)| {
                is_outside_neighborhood(image, &images[0], x, y)
                    && is_outside_neighborhood(&images[0], image, x, y)
            };
            let pixels = (0..SIZE[0]).flat_map(|x| (0..SIZE[1]).map(move |y| (x, y)));
            let changed_count = pixels.filter(is_changed).count();
            prop_assert!(
                changed_count <= MAX_CHANGED_PIXEL_COUNT,
                "moving along {axis} changes {changed_count} pixels"
            );
        }
        Ok(())
    });
}

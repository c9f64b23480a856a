//! Bloom, tilt-shift, vignette and grading.

use crate::embedding::{SRGB, create_texture, submit_and_read};
use crate::silhouettes::create_sprite_from_fn;
use kagee::glam::Vec3;
use kagee::*;
use kagee_test_support::*;

fn enable_all_effects() -> Atmosphere {
    Atmosphere {
        bloom: Some(Bloom::default()),
        tilt_shift: Some(TiltShift::default()),
        vignette: Some(Vignette::default()),
        grade: Some(Grade::storybook()),
        ..Atmosphere::default()
    }
}

fn create_emissive_material() -> Material {
    create_unlit_material("#000").emission(parse_color("#ff8000"))
}

fn create_bloom_scene(material: Material, size: u32, msaa: Msaa) -> TestRenderer {
    let mut fixture = TestRenderer::new(create_front_camera(8.0)).with_target([size; 2], msaa);
    fixture.edit_environment(|environment| {
        (environment.world.background, environment.atmosphere.bloom) =
            (Color::BLACK.into(), Some(Bloom::default()))
    });
    fixture.spawn_shape(Shape::Quad, Object::actor().material(material));
    fixture
}

const BLOOM_SAMPLE_POINT: [f32; 3] = [0.7, 0.0, 0.0];

#[test]
fn disabled_effects_add_no_passes() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.spawn_shape(Shape::Quad, Object::ground().material(create_emissive_material()));
    let (baseline, passes) = (fixture.render_image(), fixture.stats.passes);
    fixture.edit_environment(|environment| {
        environment.atmosphere = Atmosphere { bloom: None, tilt_shift: None, ..enable_all_effects() }
    });
    fixture.render_image();
    assert_eq!(fixture.stats.passes, passes + 1);
    fixture.edit_environment(|environment| {
        environment.atmosphere =
            Atmosphere { bloom: Some(Bloom { strength: 0.0, spread: 1.0 }), ..Atmosphere::default() }
    });
    assert_eq!((fixture.render_image().count_differences(&baseline, 0), fixture.stats.passes), (0, passes));
}

#[test]
fn emission_and_glow_bloom_in_their_own_colour_and_white_does_not() {
    for msaa in [Msaa::Off, Msaa::X4] {
        for material in [
            create_emissive_material(),
            create_unlit_material("#ff8000").glow(1.0),
            create_emissive_material().shading(Shading::Mtoon),
        ] {
            let [red, green, blue, _] =
                create_bloom_scene(material, 256, msaa).render_image().sample_color(BLOOM_SAMPLE_POINT);
            assert!(red > 60 && green > 15 && green < red && blue == 0, "{red} {green} {blue}");
        }
        for material in
            [create_unlit_material("#fff"), Material::default(), create_emissive_material().glow(0.0)]
        {
            create_bloom_scene(material, 256, msaa)
                .render_image()
                .assert_color(BLOOM_SAMPLE_POINT, Color::BLACK);
        }
    }
}

#[test]
fn an_occluded_emitter_does_not_bloom_and_a_lamp_does() {
    let mut fixture = create_bloom_scene(create_emissive_material(), 256, Msaa::Off);
    fixture.spawn_shape(
        Shape::Quad,
        Object::actor().position([0.0, 0.0, 1.0]).scale(1.1).material(create_unlit_material("#fff")),
    );
    fixture.render_image().assert_color(BLOOM_SAMPLE_POINT, Color::BLACK);
    fixture.renderer.add_lamp(Lamp::at([0.0, 2.0, 3.0])).unwrap();
    assert!(fixture.render_image().sample_color([0.75, 2.0, 0.0])[0] > 8);
}

#[test]
fn bloom_has_about_the_same_shape_at_any_size() {
    let [small, large] = [360, 1440]
        .map(|size| create_bloom_scene(create_emissive_material(), size, Msaa::Off).render_image());
    for x in [0.6, 0.8, 1.1] {
        let [small, large] = [&small, &large].map(|rendered| rendered.sample_color([x, 0.0, 0.0])[0]);
        assert!(small.abs_diff(large) < 20, "{small} and {large} at {x}");
    }
}

#[test]
fn bloom_is_visible_over_a_transparent_background() {
    let mut fixture = create_bloom_scene(create_emissive_material(), 256, Msaa::X4);
    fixture.edit_environment(|environment| environment.world.background = Color::CLEAR.into());
    let rendered = fixture.render_image();
    assert!((5..200).contains(&rendered.sample_color(BLOOM_SAMPLE_POINT)[3]));
    assert_eq!(rendered.sample_color([3.9, 3.9, 0.0])[3], 0);
}

fn create_tilt_shift() -> Option<TiltShift> {
    Some(TiltShift { blur: 0.025, band: 0.2, focus: None })
}

/// Creates a disc with a one-texel red and black checkerboard, and transparent corners.
fn create_checkered_sprite(soft: bool) -> Model {
    create_sprite_from_fn(move |x, y| match (x - 15.5).hypot(y - 15.5) {
        radius if radius < 14.0 => [255 * ((x + y) % 2.0) as u8, 0, 0, 255],
        radius if radius < 15.0 && soft => [0, 0, 0, 230],
        _ => [0; 4],
    })
}

/// Creates ground with green and blue stripes, and a sprite in focus whose top is outside the focus band.
fn create_striped_scene(soft: bool, billboard: Billboard, msaa: Msaa) -> TestRenderer {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 10.0, 14.0], [0.0; 3])).with_target([256; 2], msaa);
    let stripes = Image::from_fn(256, 1, |x, _| if x % 2 == 0 { [0, 255, 0, 255] } else { [0, 0, 255, 255] });
    let ground = create_unlit_material("#fff").texture(Texture::from(ImageRef::from(stripes)));
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(40.0).material(ground).receives(Receives::None));
    fixture.spawn_model(
        create_checkered_sprite(soft),
        Object::actor().billboard(billboard).pixels_per_unit(7.5).material(create_unlit_material("#fff")),
    );
    fixture
}

/// Returns the range of the green channel over `columns` of `row`.
fn measure_contrast(rendered: &RenderedImage, columns: std::ops::Range<u32>, row: u32) -> u8 {
    let greens = columns.map(|x| rendered.image.pixel(x, row)[1]);
    greens.clone().max().unwrap() - greens.min().unwrap()
}

#[test]
fn a_sprite_in_focus_is_entirely_sharp_with_no_rectangle_or_halo() {
    for (soft, billboard, msaa) in [
        (false, Billboard::Camera, Msaa::X4),
        (true, Billboard::Camera, Msaa::Off),
        (false, Billboard::Upright, Msaa::Off),
    ] {
        let mut fixture = create_striped_scene(soft, billboard, msaa);
        let sharp = fixture.render_image();
        fixture.edit_environment(|environment| environment.atmosphere.tilt_shift = create_tilt_shift());
        let blurred = fixture.render_image();
        let mut rows = Vec::new();
        for (index, (before, after)) in sharp.pixels().zip(blurred.pixels()).enumerate() {
            // The half-resolution prepass leaves a border of up to two pixels.
            let red = |dx: usize, dy: usize| {
                sharp.image.rgba().get((index + dy * 256 + dx - 514) * 4).is_some_and(|&red| red > 0)
            };
            if before[0] > 200 {
                assert!(max_channel_difference(before, after) <= 3, "{before:?} became {after:?} at {index}");
                rows.push(index as u32 / 256);
            } else if index >= 514 && !(0..25).any(|near| red(near % 5, near / 5)) {
                assert!(after[0] <= 4, "a halo of {after:?} at {index}");
            }
        }
        // Beside the top of the disc, inside the sprite's quad, the ground is far behind the sprite.
        assert!(rows[0] < 45 && rows[rows.len() - 1] > 115, "{:?}", (rows[0], rows.last()));
        let measure_contrast_beside_sprite = |rendered| measure_contrast(rendered, 75..95, rows[0]);
        assert!(
            measure_contrast_beside_sprite(&sharp) > 100 && measure_contrast_beside_sprite(&blurred) < 50,
            "{} {}",
            measure_contrast_beside_sprite(&sharp),
            measure_contrast_beside_sprite(&blurred)
        );
        assert!(measure_contrast(&blurred, 10..40, 250) < measure_contrast(&sharp, 10..40, 250) / 2);
        assert_eq!(measure_contrast(&blurred, 10..40, 130), measure_contrast(&sharp, 10..40, 130));
    }
}

#[test]
fn in_2d_a_sprites_blur_depends_on_its_base_position() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| environment.world.sort_axis = Some(Vec3::Y));
    for position in [[-2.0, 0.0, 0.0], [2.0, -4.0, 0.0]] {
        fixture.spawn_model(
            create_checkered_sprite(false),
            Object::actor().position(position).pixels_per_unit(8.0),
        );
    }
    let sharp = fixture.render_image();
    fixture.edit_environment(|environment| environment.atmosphere.tilt_shift = create_tilt_shift());
    let blurred = fixture.render_image();
    let is_unchanged = |y: f32, x: f32| {
        max_channel_difference(
            sharp.sample_color([x + 0.06, y, 0.0]),
            blurred.sample_color([x + 0.06, y, 0.0]),
        ) <= 2
    };
    assert_eq!(
        [
            is_unchanged(0.56, -2.0),
            is_unchanged(3.44, -2.0),
            is_unchanged(-3.44, 2.0),
            is_unchanged(-0.56, 2.0)
        ],
        [true, true, false, false]
    );
}

#[test]
fn blur_spreads_alpha_over_a_transparent_background_and_keeps_the_colour() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| {
        (environment.world.background, environment.atmosphere.tilt_shift) =
            (Color::CLEAR.into(), create_tilt_shift())
    });
    for (x, z) in [(-2.0, -15.0), (2.0, 15.0)] {
        fixture.spawn_shape(
            Shape::Quad,
            Object::actor().position([x, 0.0, z]).scale(2.0).material(create_unlit_material("#ff8000")),
        );
    }
    let rendered = fixture.render_image();
    for x in [-3.05, 3.05] {
        let edge @ [.., alpha] = rendered.sample_color([x, 0.0, 0.0]);
        assert!(
            (30..128).contains(&alpha) && max_channel_difference(edge, [255, 128, 0, alpha]) <= 6,
            "{edge:?}"
        );
    }
}

#[test]
fn a_vignette_multiplies_the_corners_and_leaves_the_centre_unchanged() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    let vignette = Vignette { color: parse_color("#804000"), strength: 1.0, radius: 0.5 };
    fixture.edit_environment(|environment| {
        (environment.world.background, environment.atmosphere.vignette) =
            (Color::WHITE.into(), Some(vignette))
    });
    let rendered = fixture.render_image();
    rendered.assert_color([0.45, 0.45, 0.0], Color::WHITE);
    assert!(
        max_channel_difference(rendered.sample_color([0.999, -0.999, 0.0]), [0x80, 0x40, 0x10, 255]) <= 16
    );
}

#[test]
fn each_colour_grading_setting_follows_its_formula() {
    let baseline = Grade::default();
    for (grade, before, after) in [
        (Grade { exposure: -1.0, ..baseline }, "#ffffff", "#bcbcbc"),
        (Grade { saturation: 0.0, ..baseline }, "#00ff00", "#bdbdbd"),
        (Grade { contrast: 2.0, ..baseline }, "#ff4000", "#ff2300"),
        (Grade { shadows: parse_color("#102040"), ..baseline }, "#000000", "#102040"),
        (Grade { highlights: parse_color("#ffe0c0"), ..baseline }, "#ffffff", "#ffe0c0"),
        (Grade { exposure: -1.0, ..baseline }, "#ffffff80", "#bcbcbc80"),
    ] {
        for blend in [BlendSpace::Linear, BlendSpace::Srgb] {
            let mut fixture = TestRenderer::new(create_front_camera(2.0));
            fixture.edit_environment(|environment| {
                (environment.world.background, environment.world.blend, environment.atmosphere.grade) =
                    (parse_color(before).into(), Some(blend), Some(grade))
            });
            fixture.render_image().assert_color([0.0; 3], parse_color(after));
        }
    }
}

#[test]
fn effects_keep_the_pixel_grid_of_a_pixel_camera() {
    let mut fixture = create_striped_scene(false, Billboard::Camera, Msaa::X4);
    fixture.camera = fixture.camera.pixels([64, 64]);
    fixture.spawn_shape(
        Shape::Box,
        Object::actor().position([3.0, 0.5, 0.0]).material(create_emissive_material()),
    );
    let baseline = fixture.render_image();
    fixture.edit_environment(|environment| environment.atmosphere = enable_all_effects());
    let rendered = fixture.render_image();
    assert!(rendered.count_differences(&baseline, 8) > 1000);
    assert!(
        (0..256 * 256)
            .map(|index| (index % 256, index / 256))
            .all(|(x, y)| rendered.image.pixel(x, y) == rendered.image.pixel(x & !3, y & !3))
    );
}

#[test]
fn effects_stay_in_their_viewport_and_phased_rendering_gets_only_halos() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| {
        (environment.world.background, environment.lamps) =
            (parse_color("#808080").into(), vec![Lamp::default()]);
        environment.atmosphere =
            Atmosphere { grade: Some(Grade { exposure: -10.0, ..Grade::default() }), ..enable_all_effects() };
    });
    let (renderer, target) = (&mut fixture.renderer, create_texture(SRGB, [64, 32], 1));
    let [mut phased_view, mut single_call_view] = [(); 2].map(|()| renderer.view(SRGB, [32; 2]).unwrap());
    [&mut phased_view, &mut single_call_view].into_iter().for_each(|view| view.set_msaa(Msaa::Off));
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let [left, right] = [0, 32].map(|x| Target::new(&target).viewport([x, 0]));
    renderer.prepare(&mut phased_view, &create_front_camera(2.0), &mut encoder).unwrap();
    renderer.draw_opaque(&mut phased_view, &mut encoder, left).unwrap();
    renderer.draw_translucent(&mut phased_view, &mut encoder, left, None).unwrap();
    renderer.render(&mut single_call_view, &create_front_camera(2.0), &mut encoder, right).unwrap();
    let image = submit_and_read(encoder, &target);
    assert_eq!(image.pixel(31, 0), [128, 128, 128, 255]);
    assert!(image.pixel(16, 16)[0] > 200 && image.pixel(32, 0)[0] < 4);
}

#[test]
fn the_widest_blur_spreads_a_thin_line_without_stripes() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0)).with_target([128, 1080], Msaa::Off);
    fixture.edit_environment(|environment| {
        environment.world.background = Color::BLACK.into();
        environment.atmosphere.tilt_shift = Some(TiltShift { blur: 0.05, ..TiltShift::default() });
    });
    let line = Object::default().position([0.0, 0.0, -40.0]).scale([0.025, 9.0, 1.0]);
    fixture.spawn_shape(Shape::Quad, line.material(create_unlit_material("#fff")).casts(Casts::None));
    let rendered = fixture.render_image();
    // The profile of a line that is convolved with a disc is a smooth arc.
    let profile: Vec<i32> = (28..100).step_by(2).map(|x| rendered.image.pixel(x, 540)[1].into()).collect();
    let max_step = profile.array_windows().map(|[a, b]| (a - b).abs()).max().unwrap();
    assert!(profile.iter().all(|&value| value > 30) && max_step <= 4, "{profile:?}");
}

//! Particles in mirrors, and in views that have too many of them.

use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

fn create_red_disc() -> Effect {
    Effect::default()
        .count(1_u32)
        .life(4.0)
        .size(1.0)
        .fade([0.0; 2])
        .color(parse_color("#f00"))
        .shading(Shading::Unlit)
}

fn create_perfect_mirror() -> Mirror {
    Mirror { strength: 1.0, fresnel: 0.0, ..Mirror::default() }
}

/// Creates a floor `mirror` at a height of 0, with `effect` at `position`.
fn create_mirror_scene(camera: Camera, mirror: Mirror, effect: Effect, position: [f32; 3]) -> TestRenderer {
    let mut fixture = TestRenderer::new(camera);
    fixture.edit_environment(|environment| _ = environment.effects.insert("test".into(), effect));
    fixture.spawn_shape(
        Shape::Plane,
        Object::ground().scale(12.0).material(create_unlit_material("#000")).mirror(mirror),
    );
    fixture.renderer.start_effect(&Emitter::new("test").position(position)).unwrap();
    fixture
}

fn create_floor_camera() -> Camera {
    Camera::new([0.0, 8.0, 16.0], [0.0; 3])
}

/// Returns the centroid and the size of the red pixels within 25 pixels of `centre`.
fn measure_red_region(rendered: &RenderedImage, centre: Vec2) -> (Vec2, Vec2) {
    let positions = (0..256_u32).flat_map(|y| (0..256).map(move |x| Vec2::new(x as f32, y as f32) + 0.5));
    let is_red = |position: &Vec2| rendered.image.pixel(position.x as u32, position.y as u32)[0] > 187;
    let red: Vec<_> = positions.filter(|position| position.distance(centre) < 25.0).filter(is_red).collect();
    let size =
        red.iter().fold(Vec2::MIN, |a, &b| a.max(b)) - red.iter().fold(Vec2::MAX, |a, &b| a.min(b)) + 1.0;
    (red.iter().sum::<Vec2>() / red.len() as f32, size)
}

#[test]
fn a_fire_is_reflected_in_water() {
    let text = std::fs::read_to_string(get_case_path("particles-not-reflected/scene.toml")).unwrap();
    let render = |text: &str| TestScene::from_text(text).with_time(3.0).render_image();
    let unreflected = render(&text.replace("repeat", "reflected = false\nrepeat"));
    let difference_count = render(&text).count_differences(&unreflected, 20);
    assert!(difference_count > 100, "{difference_count} pixels show the reflection");
}

#[test]
fn a_reflected_disc_is_round_and_at_the_mirrored_position() {
    for camera in [create_floor_camera(), create_floor_camera().height(10.0)] {
        for resolution in [1.0, 0.5] {
            let mirror = Mirror { resolution, ..create_perfect_mirror() };
            let rendered =
                create_mirror_scene(camera, mirror, create_red_disc(), [2.0, 1.5, 0.0]).render_image();
            let expected_centre = rendered.project_point([2.0, -1.5, 0.0]);
            let expected_size =
                rendered.project_point([2.5, -1.5, 0.0]).distance(rendered.project_point([1.5, -1.5, 0.0]));
            let (centre, size) = measure_red_region(&rendered, expected_centre);
            assert!(centre.distance(expected_centre) < 1.0, "expected {expected_centre}, got {centre}");
            assert!((size - expected_size).abs().max_element() < 2.5, "expected {expected_size}, got {size}");
        }
    }
}

#[test]
fn a_sprite_is_upside_down_in_a_floor_and_upright_in_a_wall() {
    let image = Image::from_fn(4, 4, |x, y| if x < 2 && y < 2 { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    let effect = create_red_disc().size(1.6).color(Color::WHITE).sprite(image);
    let mut fixture =
        create_mirror_scene(create_floor_camera(), create_perfect_mirror(), effect, [2.0, 1.5, 0.0]);
    let wall =
        Object::default().position([0.0, 3.0, -3.0]).scale(6.0).material(create_unlit_material("#000"));
    fixture.spawn_shape(Shape::Quad, wall.casts(Casts::None).mirror(create_perfect_mirror()));
    let rendered = fixture.render_image();
    for (image_position, expected_signs) in
        [([2.0, -1.5, 0.0], [-1.0, 1.0]), ([2.0, 1.5, -6.0], [-1.0, -1.0])]
    {
        let centre = rendered.project_point(image_position);
        let offset = measure_red_region(&rendered, centre).0 - centre;
        assert!((offset * Vec2::from(expected_signs)).min_element() > 4.0, "{offset} at {image_position:?}");
    }
}

#[test]
fn a_particle_is_not_reflected_if_it_is_behind_the_mirror_or_faded_or_excluded() {
    let fading = Mirror { fade: 1.0, ..create_perfect_mirror() };
    for (mirror, effect, height) in [
        (create_perfect_mirror(), create_red_disc(), -1.5),
        (fading, create_red_disc(), 1.5),
        (create_perfect_mirror(), create_red_disc().reflected(false), 1.5),
    ] {
        let rendered =
            create_mirror_scene(create_floor_camera(), mirror, effect, [2.0, height, 0.0]).render_image();
        rendered.assert_color([2.0, -height, 0.0], Color::BLACK);
    }
}

#[test]
fn reflected_weather_mirrors_the_visible_particles() {
    let weather = create_red_disc().count(40_u32).reach(1.5_f32).size(0.3);
    let render = |weather: Effect| {
        let camera = Camera::new([0.0, 0.8, 8.0], [0.0, 0.8, 0.0]).fov(60.0);
        let mut fixture = create_mirror_scene(camera, create_perfect_mirror(), weather, [0.0; 3]);
        fixture.renderer.update(5.0);
        fixture.render_image()
    };
    let difference_count = render(weather.clone()).count_differences(&render(weather.reflected(false)), 100);
    assert!(difference_count > 100, "{difference_count} pixels show reflected weather");
}

#[test]
fn all_sixteen_large_emitters_are_drawn_and_the_limit_is_reported() {
    let scene = TestScene::open_case("budgets/particles.toml").with_time(3.0);
    assert!(scene.scene.notices().is_empty());
    let (mut fixture, _stage) = scene.spawn_scene();
    let rendered = fixture.render_image();
    for x in [-4.5, -1.5, 1.5, 4.5] {
        for z in [-6.0, -2.0, 2.0, 6.0] {
            assert!(rendered.sample_color(Vec3::new(x, 0.0, z))[0] > 200, "no particles at ({x}, {z})");
        }
    }
    assert_eq!(fixture.stats.exceeded_limits, ExceededLimits::PARTICLES);
    assert_eq!(fixture.stats.triangles, 2 << 20);
}

#[test]
fn past_the_limit_a_small_effect_is_unchanged_and_a_large_one_keeps_its_extent() {
    let stream = create_red_disc().repeat(true).size(0.02).velocity([1.5, 0.0, 0.0]).area([0.0, 1.0, 0.0]);
    let render = |filler_count: usize| {
        let mut fixture = TestRenderer::new(create_front_camera(8.0));
        fixture.edit_environment(|environment| {
            environment.effects.insert("small".into(), stream.clone().count(500_u32));
            environment.effects.insert("large".into(), stream.clone().count(100_000_u32));
            // Transparent particles count towards the limit, but are not rasterised.
            environment
                .effects
                .insert("filler".into(), stream.clone().count(100_000_u32).color(Color::CLEAR));
        });
        let emitters = [("small", 2.0), ("large", -2.0)]
            .into_iter()
            .chain(std::iter::repeat_n(("filler", 0.0), filler_count));
        for (name, y) in emitters {
            fixture.renderer.start_effect(&Emitter::new(name).position([-3.0, y, 0.0])).unwrap();
        }
        fixture.renderer.update(9.0);
        (fixture.render_image(), fixture.stats.exceeded_limits)
    };
    let (expected, no_limits) = render(0);
    let (actual, limits) = render(20);
    assert_eq!((no_limits, limits), (ExceededLimits::empty(), ExceededLimits::PARTICLES));
    assert!(actual.pixels().zip(expected.pixels()).take(128 * 256).all(|(a, b)| a == b));
    for x in [-2.8, -1.0, 1.0, 2.8] {
        assert!(actual.sample_color([x, -2.0, 0.0])[0] > 200, "the stream has a gap at x = {x}");
    }
}

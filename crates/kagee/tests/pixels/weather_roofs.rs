//! Weather under roofs. The weather is red and everything else is not, so red pixels are its particles.

use kagee::glam::{Affine3A, Vec3};
use kagee::*;
use kagee_test_macros::requires;
use kagee_test_support::*;
use std::ops::Range;

fn create_red_weather() -> Effect {
    (Effect::default().count(3000_u32).reach(1.05_f32).size(0.1).velocity([0.3, -1.0, 0.0]))
        .color(parse_color("#f00"))
        .shading(Shading::Unlit)
}

/// Creates a side view, 8 m square, of `weather` that has set in.
fn create_weather_scene(weather: Effect) -> TestRenderer {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| _ = environment.effects.insert("weather".into(), weather));
    fixture.renderer.start_effect(&Emitter::new("weather").start(-5.0)).unwrap();
    fixture
}

/// Creates a roof over the left half of the view, at a height of 1 m.
fn create_roof() -> Object {
    Object::default().position([-3.0, 1.0, 0.0]).scale([6.0, 0.1, 30.0]).color(parse_color("#080"))
}

/// Counts the red pixels in a rectangle that is given in metres.
fn count_red_pixels(rendered: &RenderedImage, x: Range<f32>, y: Range<f32>) -> usize {
    let min = rendered.project_point([x.start, y.end, 0.0]).as_uvec2();
    let max = rendered.project_point([x.end, y.start, 0.0]).as_uvec2();
    let pixels =
        (min.y..max.y).flat_map(|row| (min.x..max.x).map(move |column| rendered.image.pixel(column, row)));
    pixels.filter(|pixel| pixel[0] > 60).count()
}

fn is_left_half_sheltered(rendered: &RenderedImage) -> bool {
    let beside_count = count_red_pixels(rendered, 0.2..3.9, -3.9..0.8);
    let above_count = count_red_pixels(rendered, -3.9..-0.2, 1.3..3.9);
    assert!(
        beside_count > 1000 && above_count > 500,
        "{beside_count} red pixels beside the roof, {above_count} above"
    );
    let below_count = count_red_pixels(rendered, -3.9..-0.2, -3.9..0.8);
    assert!(below_count == 0 || below_count > 1000, "{below_count} red pixels below the roof");
    below_count == 0
}

#[test]
fn no_snow_falls_in_a_room() {
    let count_flake_pixels = |scene: TestScene| {
        scene.with_time(3.0).render_image().pixels().filter(|pixel| pixel[0] > 150 && pixel[2] > 150).count()
    };
    let text = std::fs::read_to_string(get_case_path("snow-indoors/scene.toml")).unwrap();
    let text = text.replace("[world]", "[world]\nbackground = '#000'");
    assert_eq!(count_flake_pixels(TestScene::from_text(&text)), 0);
    assert!(
        count_flake_pixels(TestScene::from_text(&format!("{text}\n[effects.snowfall]\nunder_roofs = true")))
            > 100
    );
}

#[test]
fn solid_surfaces_stop_weather_and_skies_and_actors_do_not() {
    let unlit = || create_unlit_material("#080");
    let half_cutout = Image::from_fn(2, 2, |_, _| [0, 128, 0, 0]);
    let transparent =
        Material::default().texture(Texture::from(ImageRef::from(half_cutout))).blend(Blend::Cutout);
    for (name, shape, object, expected) in [
        ("a box", Shape::Box, create_roof(), true),
        ("a plane that faces down", Shape::Plane, create_roof().rotation([180.0, 0.0, 0.0]), true),
        ("a roof without a shadow", Shape::Box, create_roof().casts(Casts::None), true),
        ("a roof that is only a shadow", Shape::Box, create_roof().shadow_only(true), true),
        ("glass", Shape::Box, create_roof().color(parse_color("#00800040")), true),
        ("ground", Shape::Plane, create_roof().role(Role::Ground).material(unlit()), true),
        ("a sky", Shape::Box, create_roof().material(unlit()).casts(Casts::None), false),
        ("an actor", Shape::Box, create_roof().role(Role::Actor), false),
        ("a transparent cut-out", Shape::Plane, create_roof().material(transparent), false),
    ] {
        let mut fixture = create_weather_scene(create_red_weather());
        fixture.spawn_shape(shape, object);
        assert_eq!(is_left_half_sheltered(&fixture.render_image()), expected, "{name}");
    }
}

#[test]
fn roofs_stop_only_weather_that_falls_unless_under_roofs_is_set() {
    let motes = create_red_weather().velocity([0.3, 0.0, 0.0]);
    for (weather, expected) in [
        (motes.clone(), false),
        (motes.under_roofs(false), true),
        (create_red_weather().under_roofs(true), false),
    ] {
        let mut fixture = create_weather_scene(weather);
        fixture.spawn_shape(Shape::Box, create_roof());
        assert_eq!(is_left_half_sheltered(&fixture.render_image()), expected);
    }
}

#[test]
fn a_roof_stops_weather_wherever_it_moves_and_until_it_is_hidden() {
    let mut fixture = create_weather_scene(create_red_weather());
    let roof = fixture.spawn_shape(Shape::Box, create_roof());
    assert!(is_left_half_sheltered(&fixture.render_image()));
    for (step, (offset, expected)) in (1..).zip([(-20.0, false), (0.0, true)]) {
        let transform = Affine3A::from_translation(Vec3::X * offset) * create_roof().transform();
        fixture.renderer.set_transform(roof, transform).unwrap();
        fixture.renderer.update(f64::from(step));
        assert_eq!(is_left_half_sheltered(&fixture.render_image()), expected, "at an offset of {offset}");
    }
    // By then it counts as static again.
    (0..300).for_each(|_| fixture.renderer.update(3.0));
    assert!(is_left_half_sheltered(&fixture.render_image()));
    fixture.renderer.set_visible(roof, false).unwrap();
    assert!(!is_left_half_sheltered(&fixture.render_image()));
}

#[test]
fn a_roof_stops_weather_far_from_the_origin() {
    let offset = Vec3::new(5000.0, 300.0, -5000.0);
    let mut fixture = create_weather_scene(create_red_weather());
    fixture.render_image();
    fixture.camera.position += offset;
    fixture.camera.look_at += offset;
    fixture.spawn_shape(Shape::Box, create_roof().position(offset + Vec3::new(-3.0, 1.0, 0.0)));
    let rendered = fixture.render_image();
    let count_red = |columns: Range<u32>| {
        columns
            .flat_map(|x| (104..256).map(move |y| (x, y)))
            .filter(|&(x, y)| rendered.image.pixel(x, y)[0] > 60)
            .count()
    };
    assert_eq!(count_red(0..122), 0);
    assert!(count_red(134..256) > 1000);
}

#[test]
fn the_roof_map_needs_no_pass_without_weather_or_in_a_steady_frame() {
    let count_passes = |weather: Effect| {
        let mut fixture = create_weather_scene(weather);
        fixture.edit_environment(|environment| _ = environment.sway.insert("wind".into(), Sway::default()));
        fixture.spawn_shape(Shape::Box, create_roof());
        fixture.spawn_shape(Shape::Cone, Object::prop().sway("wind"));
        let actor = fixture.spawn_shape(Shape::Capsule, Object::actor());
        let hat = fixture.spawn_shape(Shape::Cone, Object::default());
        fixture.renderer.attach(hat, actor, "").unwrap();
        [0.0, 0.1, 0.2, 0.3].map(|time| {
            fixture.renderer.set_transform(actor, Affine3A::from_translation(Vec3::X * time)).unwrap();
            fixture.camera.position.x = time;
            fixture.camera.look_at.x = time;
            fixture.renderer.update(time.into());
            fixture.render_image();
            fixture.stats.passes
        })
    };
    let [first, later @ ..] = count_passes(create_red_weather());
    let [expected_first, expected_later @ ..] = count_passes(create_red_weather().under_roofs(true));
    assert_eq!((first, later), (expected_first + 1, expected_later));
}

#[requires(shared_data)]
#[test]
fn no_weather_falls_inside_a_house_or_under_a_plank_bridge() {
    for (path, object, eye) in [
        ("packs/quaternius_medieval_village_pack/House_1.glb", Object::prop().scale(6.0), [0.0, 3.0, 1.0]),
        (
            "kaykit/dungeon/floor_wood_large.gltf.glb",
            Object::prop().position([0.0, 4.0, 0.0]),
            [0.0, 1.5, 1.0],
        ),
    ] {
        let model = kagee_assets::load(get_data_path(path)).unwrap();
        let count_red = |under_roofs: bool| {
            let mut fixture = create_weather_scene(create_red_weather().size(0.02).under_roofs(under_roofs));
            fixture.camera = Camera::new(eye, Vec3::from(eye) - Vec3::Z * 2.0).fov(40.0);
            fixture.spawn_model(model.clone(), object.clone());
            fixture.render_image().pixels().filter(|pixel| pixel[0] > 200 && pixel[1] < 30).count()
        };
        assert!(count_red(true) > 1000, "{path}");
        assert_eq!(count_red(false), 0, "{path}");
    }
}

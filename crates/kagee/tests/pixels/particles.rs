use kagee::glam::{Affine3A, Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

const RED: &str = "#ff0000";
const BACKGROUND: &str = "#000040";

/// Creates an effect of one red disc, 1 m in diameter, with a lifetime of 4 s.
fn create_disc_effect() -> Effect {
    Effect::default()
        .count(1_u32)
        .life(4.0)
        .size(1.0)
        .fade([0.0; 2])
        .color(parse_color(RED))
        .shading(Shading::Unlit)
}

fn create_effect_scene(effect: Effect) -> TestRenderer {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| _ = environment.effects.insert("test".into(), effect));
    fixture
}

fn start_test_effect(fixture: &mut TestRenderer, position: [f32; 3]) -> EffectId {
    fixture.renderer.start_effect(&Emitter::new("test").position(position)).unwrap()
}

fn render_at_time(fixture: &mut TestRenderer, time: f64) -> RenderedImage {
    fixture.renderer.update(time);
    fixture.render_image()
}

/// Returns the centroid and area of the red pixels, in metres under `create_front_camera(8.0)`.
fn measure_red_region(rendered: &RenderedImage) -> (Vec2, f32) {
    let red = (0_u32..).zip(rendered.pixels()).filter(|(_, pixel)| pixel[0] > 187);
    let positions: Vec<_> =
        red.map(|(index, _)| Vec2::new((index % 256) as f32 - 127.5, 127.5 - (index / 256) as f32)).collect();
    (positions.iter().sum::<Vec2>() / positions.len() as f32 / 32.0, positions.len() as f32 / 1024.0)
}

#[test]
fn a_particle_follows_its_velocity_gravity_and_drag() {
    for drag in [0.0_f32, 0.03, 1.5] {
        let mut fixture = create_effect_scene(
            create_disc_effect().velocity([2.0, 3.0, 0.0]).gravity([0.0, -2.0, 0.0]).drag(drag),
        );
        start_test_effect(&mut fixture, [-3.0, -1.0, 0.0]);
        let (mut position, mut velocity) = (Vec2::new(-3.0, -1.0), Vec2::new(2.0, 3.0));
        for time in [1.0, 2.0, 3.0] {
            for _ in 0..1000 {
                velocity += (Vec2::new(0.0, -2.0) - velocity * drag) / 1000.0;
                position += velocity / 1000.0;
            }
            let actual = measure_red_region(&render_at_time(&mut fixture, time)).0;
            assert!(
                actual.distance(position) < 0.03,
                "expected {position}, got {actual}, at {time} s with a drag of {drag}"
            );
        }
    }
}

#[test]
fn size_and_colour_are_interpolated_over_the_lifetime() {
    let mut fixture = create_effect_scene(create_disc_effect().size([1.0, 3.0]).color([
        parse_color(RED),
        parse_color(RED),
        parse_color("#00ff00"),
    ]));
    let effect = fixture.renderer.start_effect(&Emitter::new("test").start(1.0)).unwrap();
    assert_eq!(render_at_time(&mut fixture, 0.5).count_color(BACKGROUND), 256 * 256);
    assert!((measure_red_region(&render_at_time(&mut fixture, 3.0)).1 - std::f32::consts::PI).abs() < 0.08);
    render_at_time(&mut fixture, 4.0).assert_color([0.0; 3], Color(glam::Vec4::new(0.5, 0.5, 0.0, 1.0)));
    assert!(fixture.renderer.is_playing(effect));
    assert_eq!(render_at_time(&mut fixture, 5.0).count_color(BACKGROUND), 256 * 256);
    assert!(!fixture.renderer.is_playing(effect) && fixture.stats.draw_calls == 0);
    fixture.renderer.stop_effect(effect);
}

#[test]
fn a_repeating_emitter_keeps_its_count_until_stopped() {
    let mut fixture = create_effect_scene(
        create_disc_effect()
            .repeat(true)
            .count(8_u32)
            .size(0.12)
            .velocity([1.5, 0.0, 0.0])
            .area([0.0, 7.0, 0.0]),
    );
    let effect = start_test_effect(&mut fixture, [-3.0, 0.0, 0.0]);
    let count_live_particles = |fixture: &mut TestRenderer, time| {
        measure_red_region(&render_at_time(fixture, time)).1 / (std::f32::consts::PI * 0.0036)
    };
    for (time, count) in [(2.0, 4.0), (9.0, 8.0), (4e6, 8.0)] {
        let actual = count_live_particles(&mut fixture, time);
        assert!((actual - count).abs() < 1.2, "{actual} at {time}");
    }
    fixture.renderer.stop_effect(effect);
    assert!((count_live_particles(&mut fixture, 4e6 + 2.0) - 4.0).abs() < 1.0);
    assert!(
        measure_red_region(&fixture.render_image()).0.x > 0.0,
        "the remaining particles must be the oldest"
    );
    assert_eq!(count_live_particles(&mut fixture, 4e6 + 4.0), 0.0);
}

#[test]
fn a_sprite_plays_its_frames_upright_and_shares_a_draw_with_discs() {
    let sheet = Image::from_fn(8, 4, |x, y| match (x < 4, y < 2) {
        (true, true) => [0, 255, 0, 255],
        (false, true) => [255, 255, 0, 255],
        _ => [0; 4],
    });
    let flipbook = create_disc_effect().size(2.0).color(Color::WHITE).sprite(sheet).frames([2, 1]);
    let mut fixture = create_effect_scene(
        Effect::default().layers(vec![flipbook, create_disc_effect().offset([3.0, 0.0, 0.0])]),
    );
    start_test_effect(&mut fixture, [0.0; 3]);
    for (time, color) in [(1.0, "#00ff00"), (3.0, "#ffff00")] {
        let rendered = render_at_time(&mut fixture, time);
        rendered.assert_color([0.9, 0.9, 0.0], parse_color(color));
        rendered.assert_color([0.0, -0.5, 0.0], parse_color(BACKGROUND));
        rendered.assert_color([3.0, 0.0, 0.0], parse_color(RED));
        assert_eq!(fixture.stats.draw_calls, 1);
    }
}

#[test]
fn a_thousand_bursts_of_two_effects_are_one_draw() {
    let mut fixture = create_effect_scene(create_disc_effect().size(0.05));
    for index in 0..1000 {
        let emitter = Emitter::new(["test", "footstep"][index % 2]).position([
            index as f32 / 200.0,
            0.0,
            index as f32 / 100.0,
        ]);
        fixture.renderer.start_effect(&emitter).unwrap();
    }
    assert!(render_at_time(&mut fixture, 0.2).count_color(BACKGROUND) < 65000);
    assert_eq!(fixture.stats.draw_calls, 1);
}

#[test]
fn particles_are_depth_tested_and_sorted_with_translucent_objects() {
    let mut fixture = create_effect_scene(create_disc_effect().size(6.0));
    start_test_effect(&mut fixture, [0.0; 3]);
    let mut spawn_quad = |x: f32, z: f32, color| {
        fixture.spawn_shape(
            Shape::Quad,
            Object::default()
                .position([x, 0.0, z])
                .material(create_unlit_material(color))
                .receives(Receives::None),
        )
    };
    spawn_quad(-2.0, 9.0, "#00ff00");
    spawn_quad(0.0, 9.0, "#00ff0080");
    spawn_quad(2.0, -9.0, "#00ff0080");
    let rendered = fixture.render_image();
    rendered.assert_color([-2.0, 0.0, 0.0], parse_color("#00ff00"));
    rendered.assert_color([0.0; 3], Color(glam::Vec4::new(0.498, 0.502, 0.0, 1.0)));
    rendered.assert_color([2.0, 0.0, 0.0], parse_color(RED));
}

#[test]
fn additive_particles_brighten_and_toon_particles_take_the_sun_colour() {
    let mut fixture = create_effect_scene(create_disc_effect().blend(Blend::Add));
    start_test_effect(&mut fixture, [0.0; 3]);
    fixture.render_image().assert_color([0.0; 3], parse_color("#ff0040"));
    let mut fixture = create_effect_scene(create_disc_effect().color(Color::WHITE).shading(Shading::Toon));
    fixture.edit_environment(|environment| environment.sun.color = parse_color("#804020"));
    start_test_effect(&mut fixture, [0.0; 3]);
    fixture.render_image().assert_color([0.0; 3], parse_color("#804020"));
}

#[test]
fn particles_sort_among_sprites_in_a_2d_scene() {
    let mut fixture = create_effect_scene(create_disc_effect().size(4.0));
    fixture.edit_environment(|environment| environment.world.sort_axis = Some(Vec3::new(0.0, 1.0, -1.0)));
    let green = std::sync::Arc::new(Image::from_fn(16, 16, |_, _| [0, 255, 0, 255]));
    for position in [[-1.0, -0.5, 0.0], [1.0, 0.5, 0.0]] {
        fixture.spawn_model(
            Sprite::from(green.clone()).into_model().unwrap(),
            Object::default().position(position),
        );
    }
    let effect = start_test_effect(&mut fixture, [0.0; 3]);
    let rendered = fixture.render_image();
    rendered.assert_color([-1.0, 0.0, 0.0], parse_color("#00ff00"));
    rendered.assert_color([1.0, 1.0, 0.0], parse_color(RED));
    fixture.renderer.remove_effect(effect);
    fixture.renderer.start_effect(&Emitter::new("test").layer(1_i16)).unwrap();
    fixture.render_image().assert_color([-1.0, 0.0, 0.0], parse_color(RED));
}

#[test]
fn an_attached_effect_follows_its_parent_and_outlives_it() {
    let mut fixture = create_effect_scene(create_disc_effect());
    let parent = fixture
        .spawn_shape(Shape::Box, Object::default().scale(0.01).material(create_unlit_material(BACKGROUND)));
    let effect = start_test_effect(&mut fixture, [0.0, 1.0, 0.0]);
    fixture.renderer.attach_effect(effect, parent, "").unwrap();
    let transform =
        Affine3A::from_translation(Vec3::X * 2.0) * Affine3A::from_rotation_z(std::f32::consts::PI);
    fixture.renderer.set_transform(parent, transform).unwrap();
    assert!(measure_red_region(&render_at_time(&mut fixture, 1.0)).0.distance(Vec2::new(2.0, -1.0)) < 0.1);
    fixture.renderer.move_effect(effect, [0.0, 2.0, 0.0]).unwrap();
    render_at_time(&mut fixture, 1.5).assert_color([2.0, -2.0, 0.0], parse_color(RED));
    fixture.renderer.despawn(parent).unwrap();
    render_at_time(&mut fixture, 2.0).assert_color([2.0, -2.0, 0.0], parse_color(RED));
    let error = fixture.renderer.start_effect(&Emitter::new("snwo")).unwrap_err().to_string();
    assert_eq!(error, "no effect matches \"snwo\"; the names are: footstep, snow, snowfall, test");
}

#[test]
fn a_sway_event_starts_the_effect_of_its_name_at_its_position() {
    let mut fixture = create_effect_scene(create_disc_effect().life(0.5));
    let events = vec![SwayEvent::new(1.0, "test").position([0.0, 0.5, 1.0]), SwayEvent::new(2.0, "snow")];
    fixture.edit_environment(|environment| {
        _ = environment.sway.insert("wind".into(), Sway { events, offset: Vec3::X, ..Sway::default() })
    });
    let tree = Object::default()
        .position([-2.0, 0.0, 0.0])
        .scale([0.1, 4.0, 1.0])
        .material(create_unlit_material(BACKGROUND));
    fixture.spawn_shape(Shape::Box, tree.receives(Receives::None).sway("wind").sway_id(0));
    for (time, is_playing) in
        [(0.9, false), (1.0, true), (1.4, true), (1.6, false), (2.5, false), (4001.2, true), (1.2, true)]
    {
        let rendered = render_at_time(&mut fixture, time);
        assert_eq!(rendered.count_color(BACKGROUND) < 256 * 256, is_playing, "at {time}");
        assert!(
            !is_playing || measure_red_region(&rendered).0.distance(Vec2::new(-1.0, 2.0)) < 0.03,
            "at {time}"
        );
    }
}

#[test]
fn a_single_frame_equals_that_frame_of_a_sequence() {
    let render_image = |frames: u32| {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 14.0, 24.0], [0.0, 2.0, 0.0]));
        fixture.edit_environment(|environment| {
            let events = vec![SwayEvent::new(1.0, "snow").chance(0.7)];
            environment
                .sway
                .insert("pine".into(), Sway { events, gusts: Some(Gusts::default()), ..Sway::default() });
            environment.effects.insert("snow".into(), Effect::default());
        });
        fixture.spawn_shape(Shape::Plane, Object::ground().scale(30.0).color(parse_color("#406040")));
        for index in 0..12 {
            let position = [(index % 4) as f32 * 3.0 - 4.5, 2.5, (index / 4) as f32 * 3.0 - 3.0];
            fixture.spawn_shape(
                Shape::Cone,
                Object::prop()
                    .position(position)
                    .scale([2.0, 5.0, 2.0])
                    .color(parse_color("#205030"))
                    .sway("pine"),
            );
        }
        fixture.renderer.start_effect(&Emitter::new("snowfall")).unwrap();
        (1..=frames)
            .map(|frame| render_at_time(&mut fixture, 6.0 * f64::from(frame) / f64::from(frames)))
            .last()
            .unwrap()
    };
    let single_frame = render_image(1);
    assert!(single_frame.pixels().filter(|pixel| pixel[0] > 200).count() > 200);
    assert_eq!(single_frame.count_differences(&render_image(24), 0), 0);
}

#[test]
fn weather_is_fixed_in_world_space_and_bounded_in_count_at_any_zoom() {
    let mut fixture = create_effect_scene(
        create_disc_effect().count(300_u32).reach(1.2_f32).size(0.15).velocity([0.0, -1.0, 0.0]).fits(8_f32),
    );
    start_test_effect(&mut fixture, [0.0; 3]);
    let before = render_at_time(&mut fixture, 10.0);
    assert_eq!(fixture.stats.draw_calls, 1);
    fixture.camera = Camera::new([2.0, 0.0, 20.0], [2.0, 0.0, 0.0]).height(8.0);
    let after = fixture.render_image();
    let is_different =
        |x, y| max_channel_difference(before.image.pixel(x + 64, y), after.image.pixel(x, y)) > 12;
    assert_eq!((0..192).flat_map(|x| (0..256).filter(move |&y| is_different(x, y))).count(), 0);
    assert!(before.count_color(RED) > 500 && before.count_differences(&after, 12) > 1000);

    let mut fixture = create_effect_scene(create_disc_effect().count(300_u32).reach(1.2_f32).size(0.0));
    start_test_effect(&mut fixture, [0.0; 3]);
    fixture.renderer.update(10.0);
    let triangles = [0.5, 7.0, 40.0, 900.0].map(|distance| {
        fixture.camera = Camera::new([5000.0, distance, distance], [5000.0, 0.0, 0.0]);
        fixture.render_image();
        fixture.stats.triangles
    });
    assert!(triangles.iter().all(|count| (300..12_000).contains(count)), "{triangles:?}");
}

#[test]
fn near_flakes_are_out_of_focus() {
    let count_opaque_and_translucent = |defocus: f32| {
        let mut fixture = create_effect_scene(
            create_disc_effect().count(60_u32).reach(0.2_f32).size(0.03).defocus(defocus),
        );
        fixture.camera = Camera::new([0.0, 0.0, 20.0], [0.0; 3]);
        start_test_effect(&mut fixture, [0.0; 3]);
        let rendered = render_at_time(&mut fixture, 5.0);
        (rendered.count_color(RED), 256 * 256 - rendered.count_color(BACKGROUND) - rendered.count_color(RED))
    };
    let (sharp, soft) = (count_opaque_and_translucent(0.0), count_opaque_and_translucent(1.0));
    assert!(sharp.0 > 100 && soft.0 == 0 && soft.1 > 2 * (sharp.0 + sharp.1), "{sharp:?} {soft:?}");
}

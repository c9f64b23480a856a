//! Point lights, and the shadows that actors cast from them.

use crate::silhouettes::create_sprite_from_fn;
use kagee::glam::{Affine3A, Vec3};
use kagee::*;
use kagee_test_support::*;
use std::collections::HashMap;

/// Creates a white lamp with hard bands and no halo.
fn create_white_lamp(position: impl Into<Vec3>, radius: f32) -> Lamp {
    Lamp { color: Color::WHITE, radius, softness: 0.0, halo: 0.0, ..Lamp::at(position) }
}

/// Creates a scene whose sun is black, so that only lamps light it.
fn create_sunless_scene(camera: Camera) -> TestRenderer {
    let mut fixture = TestRenderer::new(camera);
    fixture.edit_environment(|environment| environment.sun.color = Color::BLACK);
    fixture
}

fn create_ground_scene(height: f32) -> TestRenderer {
    let mut fixture = create_sunless_scene(create_top_camera(height));
    let ramp = [(0.0, Color::BLACK), (0.3, parse_color("#808080")), (0.6, Color::WHITE)];
    fixture
        .spawn_shape(Shape::Plane, Object::ground().scale(1000.0).material(Material::default().ramp(ramp)));
    fixture
}

/// Counts the colours that cover more than 150 pixels, which excludes antialiased edges.
fn count_bands(rendered: &RenderedImage) -> usize {
    let mut areas = HashMap::<_, usize>::new();
    rendered.pixels().for_each(|pixel| *areas.entry(pixel).or_default() += 1);
    areas.values().filter(|&&area| area > 150).count()
}

#[test]
fn a_lamp_has_the_ramps_bands_at_the_radii_of_the_falloff_formula() {
    let mut fixture = create_ground_scene(12.0);
    fixture.renderer.add_lamp(create_white_lamp([0.0, 2.0, 0.0], 5.0)).unwrap();
    let rendered = fixture.render_image();
    for (level, inside, outside) in [(0.6, "#fff", "#808080"), (0.3, "#808080", "#000")] {
        let edge = f32::sqrt(25.0 * (1.0 - level) - 4.0);
        rendered.assert_color([edge - 0.1, 0.0, 0.0], parse_color(inside));
        rendered.assert_color([0.0, 0.0, edge + 0.1], parse_color(outside));
    }
}

#[test]
fn more_lamps_add_no_bands_and_no_draws() {
    let mut fixture = create_ground_scene(20.0);
    fixture.render_image();
    let draw_count = fixture.stats.draw_calls;
    for x in [0.0, 1.0, -2.5, 4.0, -5.0, 0.5, 0.7, 0.2] {
        fixture.renderer.add_lamp(create_white_lamp([x, 2.0, x * x / 6.0], 5.0)).unwrap();
        assert_eq!((count_bands(&fixture.render_image()), fixture.stats.draw_calls), (3, draw_count));
    }
}

#[test]
fn each_of_256_static_lamps_lights_the_ground_and_uploads_nothing() {
    let mut fixture = create_ground_scene(64.0);
    let get_lamp_position =
        |index: u32| Vec3::new((index % 16) as f32 * 4.0 - 30.0, 0.0, (index / 16) as f32 * 4.0 - 30.0);
    let color = |index: u32| Color::srgb(255, index as u8, 255 - index as u8);
    let lamp = |index| Lamp {
        color: color(index),
        ..create_white_lamp(get_lamp_position(index) + Vec3::Y * 0.5, 1.5)
    };
    fixture.edit_environment(|environment| environment.lamps = (0..256).map(lamp).collect());
    let rendered = fixture.render_image();
    for index in 0..256 {
        rendered.assert_color(get_lamp_position(index), color(index));
        rendered.assert_color(get_lamp_position(index) + Vec3::new(1.7, 0.0, 1.7), Color::BLACK);
    }
    fixture.render_image();
    assert_eq!(fixture.stats.instance_bytes, 0);
}

#[test]
fn twenty_coincident_dim_lamps_equal_one_bright_lamp() {
    let [many, one] = [20, 1].map(|count| {
        let mut fixture = create_ground_scene(12.0);
        let lamp =
            Lamp { intensity: 1.0 / count as f32, softness: 1.0, ..create_white_lamp([0.0, 2.0, 0.0], 5.0) };
        fixture.edit_environment(|environment| environment.lamps = vec![lamp; count]);
        fixture.render_image()
    });
    assert!(one.sample_linear_green([0.0; 3]) > 0.5);
    assert_eq!(many.count_differences(&one, 1), 0);
}

#[test]
fn lamps_are_moved_changed_and_removed() {
    let mut fixture = create_ground_scene(40.0);
    let without_lamp = fixture.render_image();
    let lamp = fixture.renderer.add_lamp(create_white_lamp([0.0, 1.0, 0.0], 3.0)).unwrap();
    for x in [0.0, 0.1, 0.3, 12.0] {
        fixture.renderer.move_lamp(lamp, [x, 1.0, 0.0]).unwrap();
        let rendered = fixture.render_image();
        rendered.assert_color([x + 1.3, 0.0, 0.0], Color::WHITE);
        rendered.assert_color([x - 3.0, 0.0, 0.0], Color::BLACK);
    }
    fixture
        .renderer
        .set_lamp(lamp, Lamp { color: parse_color("#f00"), ..create_white_lamp([0.0, 1.0, 0.0], 3.0) })
        .unwrap();
    fixture.render_image().assert_color([0.0; 3], parse_color("#f00"));
    assert!(fixture.renderer.set_lamp(lamp, create_white_lamp([0.0; 3], f32::NAN)).is_err());
    fixture.renderer.remove_lamp(lamp).unwrap();
    assert_eq!(fixture.render_image().count_differences(&without_lamp, 0), 0);
    assert_eq!(fixture.renderer.move_lamp(lamp, [0.0; 3]), Err(Error::Stale("lamp")));
}

#[test]
fn an_attached_lamp_follows_its_owners_transform_and_visibility() {
    let mut fixture = create_ground_scene(20.0);
    let owner =
        fixture.spawn_shape(Shape::Capsule, Object::actor().lamp(create_white_lamp([2.0, 1.0, 0.0], 3.0)));
    let transform = Affine3A::from_translation(Vec3::X * 5.0) * Affine3A::from_rotation_y(90f32.to_radians());
    fixture.renderer.set_transform(owner, transform).unwrap();
    let rendered = fixture.render_image();
    rendered.assert_color([5.0, 0.0, -2.0], Color::WHITE);
    rendered.assert_color([2.0, 0.0, 0.0], Color::BLACK);
    let missing_joint = Object::actor().lamp(Lamp { joint: Some("Hand".into()), ..Lamp::default() });
    assert!(fixture.renderer.set_object(owner, &missing_joint).is_err());
    for visible in [false, true] {
        fixture.renderer.set_visible(owner, visible).unwrap();
        assert_eq!(fixture.render_image().count_color("#fff") > 0, visible);
    }
    fixture.renderer.despawn(owner).unwrap();
    assert_eq!(fixture.render_image().count_color("#fff"), 0);
}

#[test]
fn flicker_depends_only_on_the_time() {
    let render_last_frame = |times: &[f64]| {
        let mut fixture = create_ground_scene(12.0);
        fixture.renderer.add_lamp(Lamp { flicker: 1.0, ..create_white_lamp([0.0, 2.0, 0.0], 5.0) }).unwrap();
        let render_image = |&time: &f64| {
            fixture.renderer.update(time);
            fixture.render_image()
        };
        times.iter().map(render_image).collect::<Vec<_>>().pop().unwrap()
    };
    assert_eq!(render_last_frame(&[0.1, 0.4, 0.7]).count_differences(&render_last_frame(&[0.7]), 0), 0);
    assert!(render_last_frame(&[0.4]).count_differences(&render_last_frame(&[0.7]), 8) > 300);
}

#[test]
fn an_actor_casts_a_shadow_away_from_each_lamp() {
    let mut fixture = create_ground_scene(12.0);
    fixture.renderer.add_lamp(create_white_lamp([-2.0, 2.5, 0.0], 8.0)).unwrap();
    fixture.spawn_shape(Shape::Capsule, Object::actor().position([0.0, 0.5, 0.0]));
    let (rendered, draw_count) = (fixture.render_image(), fixture.stats.draw_calls);
    // The shadow of the capsule's top, 1 m high, falls 2 × 1 / 1.5 m beyond it.
    rendered.assert_color([0.8, 0.0, 0.0], Color::BLACK);
    for lit_point in [[1.8, 0.0, 0.0], [-0.8, 0.0, 0.0], [0.8, 0.0, 0.7], [0.0, 0.0, 0.8]] {
        rendered.assert_color(lit_point, Color::WHITE);
    }
    // Each lamp lights the other's shadow.
    fixture.renderer.add_lamp(Lamp { intensity: 0.5, ..create_white_lamp([0.0, 2.5, -2.0], 8.0) }).unwrap();
    let rendered = fixture.render_image();
    rendered.assert_color([0.8, 0.0, 0.0], parse_color("#808080"));
    rendered.assert_color([0.0, 0.0, 0.8], Color::WHITE);
    assert!(fixture.stats.draw_calls <= draw_count);
}

#[test]
fn a_lamp_lights_the_near_side_of_toon_and_mtoon_but_not_unlit_materials() {
    for (shading, near, far) in
        [(Shading::Toon, "#fff", "#000"), (Shading::Mtoon, "#fff", "#000"), (Shading::Unlit, "#fff", "#fff")]
    {
        let mut fixture = create_sunless_scene(create_front_camera(3.0));
        fixture.renderer.add_lamp(create_white_lamp([3.0, 0.0, 0.0], 9.0)).unwrap();
        fixture.spawn_shape(
            Shape::Sphere,
            Object::actor().scale(2.0).material(Material::default().shading(shading)),
        );
        let rendered = fixture.render_image();
        rendered.assert_color([0.8, 0.0, 0.0], parse_color(near));
        rendered.assert_color([-0.8, 0.0, 0.0], parse_color(far));
    }
}

#[test]
fn a_lamp_does_not_change_fully_sunlit_surfaces() {
    let mut fixture = TestRenderer::new(create_top_camera(8.0));
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(20.0).color(parse_color("#c0d0e0")));
    let sunlit = fixture.render_image();
    fixture.renderer.add_lamp(Lamp { halo: 0.0, ..Lamp::at([0.0, 1.0, 0.0]) }).unwrap();
    assert_eq!(fixture.render_image().count_differences(&sunlit, 0), 0);
}

#[test]
fn a_billboard_is_lit_from_any_side() {
    let mut fixture = create_sunless_scene(create_front_camera(4.0));
    fixture
        .spawn_model(create_sprite_from_fn(|_, _| [255; 4]), Object::actor().billboard(Billboard::Upright));
    assert_eq!(fixture.render_image().count_color("#fff"), 0);
    fixture.renderer.add_lamp(create_white_lamp([0.0, 0.5, -1.0], 9.0)).unwrap();
    fixture.render_image().assert_color([0.0, 0.5, 0.0], Color::WHITE);
}

#[test]
fn lamps_brighten_the_night_tint_of_a_2d_scene_at_any_depth() {
    for camera in [create_front_camera(16.0), create_front_camera(16.0).pixels([64, 64])] {
        let mut fixture = TestRenderer::new(camera);
        fixture.edit_environment(|environment| {
            environment.world.sort_axis = Some(Vec3::new(0.0, 1.0, -1.0));
            environment.atmosphere.night = Some(parse_color("#404080"));
        });
        fixture.spawn_model(
            create_sprite_from_fn(|_, _| [255; 4]),
            Object::ground().scale(40.0).position([0.0, -10.0, 0.0]),
        );
        fixture
            .renderer
            .add_lamp(Lamp { color: parse_color("#ffc080"), ..create_white_lamp([2.0, 3.0, 7.0], 4.0) })
            .unwrap();
        let rendered = fixture.render_image();
        rendered.assert_color([2.0, 4.5, 0.0], parse_color("#ffc080"));
        rendered.assert_color([2.0, -2.0, 0.0], parse_color("#404080"));
        let is_block_aligned =
            |x: u32, y: u32| rendered.image.pixel(x, y) == rendered.image.pixel(x & !3, y & !3);
        assert_eq!(
            (0..256 * 256).all(|index| is_block_aligned(index % 256, index / 256)),
            camera.pixels.is_some()
        );
    }
}

#[test]
fn a_mirror_shows_the_light_of_an_off_screen_lamp() {
    let mut fixture = create_sunless_scene(Camera::new([0.0, 3.0, 10.0], [0.0, -3.0, 0.0]).fov(12.0));
    let mirror = Mirror { strength: 1.0, ..Mirror::default() };
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(40.0).color(Color::BLACK).mirror(mirror));
    fixture.spawn_shape(Shape::Quad, Object::actor().position([0.0, 3.0, 0.0]));
    fixture.render_image().assert_color([0.0, -3.0, 0.0], Color::BLACK);
    fixture
        .renderer
        .add_lamp(Lamp { color: parse_color("#f80"), ..create_white_lamp([0.0, 3.0, 0.5], 1.5) })
        .unwrap();
    fixture.render_image().assert_color([0.0, -3.0, 0.0], parse_color("#f80"));
}

#[test]
fn halos_take_one_draw_and_are_occluded_by_walls() {
    let mut fixture = create_sunless_scene(create_front_camera(8.0));
    fixture.spawn_shape(
        Shape::Quad,
        Object::actor().position([2.0, 0.0, 3.0]).scale(3.0).material(create_unlit_material("#000")),
    );
    fixture.render_image();
    let draw_count = fixture.stats.draw_calls;
    fixture.edit_environment(|environment| {
        environment.lamps = [-2.0, 2.0].map(|x| Lamp::at([x, 0.0, 0.0])).into()
    });
    let rendered = fixture.render_image();
    assert!(rendered.sample_color([-2.0, 0.0, 0.0])[0] > 150);
    rendered.assert_color([-2.0, 0.75, 0.0], parse_color("#000040"));
    rendered.assert_color([2.0, 0.0, 0.0], Color::BLACK);
    assert_eq!(fixture.stats.draw_calls, draw_count + 1);
}

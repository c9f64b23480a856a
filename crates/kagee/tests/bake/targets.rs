//! Each kind of baked light, as the renderer draws it.

use kagee::{Camera, Color, Object, Shape};
use kagee_test_support::bake::{BakeScene, create_house, create_unwrapped_box};
use kagee_test_support::{create_top_camera, parse_color};

/// Creates a camera that faces the sunlit walls.
fn create_west_camera() -> Camera {
    Camera::new([-20.0, 1.0, 0.0], [0.0, 1.0, 0.0]).height(4.0)
}

fn create_black_ground_scene() -> BakeScene {
    let mut scene = BakeScene::from_ground_size(10.0).with_unlit_materials();
    scene.objects[0].1.color = Some(Color::BLACK);
    scene
}

#[test]
fn a_lightmap_on_the_second_uv_set_shows_shadow_and_ambient_occlusion() {
    let awning = Object::prop().position([-3.0, 3.7, 0.6]).scale([0.6, 1.0, 0.8]);
    let scene = create_black_ground_scene()
        .with_object(create_unwrapped_box(), create_house())
        .with_object(Shape::Plane, awning);
    let rendered = scene.spawn_baked(create_west_camera()).render_image();
    rendered.assert_color([-1.0, 1.7, 0.6], scene.environment.shadows.color);
    rendered.assert_color([-1.0, 1.7, -0.6], parse_color("#fff"));
    assert!((0.6..0.85).contains(&rendered.sample_linear_green([-1.0, 0.05, -0.6])));
}

#[test]
fn vertex_light_has_ambient_occlusion_and_receives_real_time_shadows() {
    let awning = Object::prop().position([-3.0, 3.7, 0.6]).scale([0.6, 1.0, 0.8]);
    let scene =
        create_black_ground_scene().with_object(Shape::Box, create_house()).with_object(Shape::Plane, awning);
    let rendered = scene.spawn_baked(create_west_camera()).render_image();
    let [wall_base, wall_top] = [0.05, 1.95].map(|y| rendered.sample_linear_green([-1.0, y, -0.6]));
    assert!(wall_base > 0.75 && wall_base < wall_top - 0.03, "{wall_base} {wall_top}");
    assert!(rendered.sample_linear_green([-1.0, 1.7, 0.6]) <= scene.get_shadow_color().y + 0.01);
}

#[test]
fn a_very_large_ground_is_unshadowed_outside_its_lightmap() {
    let scene =
        BakeScene::from_ground_size(3000.0).with_unlit_materials().with_object(Shape::Box, create_house());
    let rendered = scene.spawn_baked(create_top_camera(64.0)).render_image();
    rendered.assert_color([2.6, 0.0, 0.0], scene.environment.shadows.color);
    assert!(rendered.count_color("#fff") > 256 * 256 - 400);
}

#[test]
fn ground_too_long_for_a_baked_sun_receives_the_real_time_shadow() {
    let mut scene = BakeScene::from_ground_size(1.0).with_unlit_materials();
    scene.objects[0].1 = Object::ground().scale([8.0, 1.0, 400.0]);
    for z in [-195.0, 0.0, 195.0] {
        scene = scene.with_object(Shape::Box, create_house().position([0.0, 1.0, z]));
    }
    let rendered = scene.spawn_baked(create_top_camera(8.0)).render_image();
    rendered.assert_color([2.8, 0.0, 0.0], scene.environment.shadows.color);
    rendered.assert_color([3.2, 0.0, 0.0], parse_color("#fff"));
}

#[test]
fn baked_instances_share_draws() {
    let draw_counts = [2, 12].map(|count| {
        let mut scene = BakeScene::from_ground_size(8.0);
        for mesh in [Shape::Box.mesh(), create_unwrapped_box()] {
            let model = std::sync::Arc::new(mesh.into());
            for _ in 0..count {
                let index = scene.objects.len() as f32;
                let object = Object::prop().scale(0.5).position([
                    index % 5.0 - 2.0,
                    0.25,
                    (index / 5.0).floor() - 2.0,
                ]);
                scene.objects.push((std::sync::Arc::clone(&model), object));
            }
        }
        let mut fixture = scene.spawn_baked(create_top_camera(8.0));
        fixture.render_image();
        fixture.stats.draw_calls
    });
    assert_eq!(draw_counts[0], draw_counts[1]);
}

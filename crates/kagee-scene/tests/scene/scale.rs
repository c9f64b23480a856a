//! The default fog depth and shadow widths follow the scene's scale.

use kagee_test_support::{RenderedImage, TestScene};

/// A box and an actor on the ground, all `scale` metres high. `tables` is added before them.
fn create_scaled_scene(scale: f32, tables: &str) -> String {
    let scaled = |vector: [f32; 3]| vector.map(|component| component * scale);
    let [camera, look_at, cube, actor] =
        [[1.0, 2.0, 5.0], [0.3, 0.9, 0.0], [-0.6, 0.5, 0.0], [1.0, 0.5, 0.8]].map(scaled);
    let ground_size = scale * 200.0;
    format!(
        "camera = {{ position = {camera:?}, look_at = {look_at:?}, fov = 40 }}\n{tables}
        [[object]]\nshape = 'plane'\nrole = 'ground'\nscale = {ground_size}\ncolor = '#9c8'
        [[object]]\nshape = 'box'\nposition = {cube:?}\nscale = {scale}
        [[object]]\nshape = 'capsule'\nrole = 'actor'\nposition = {actor:?}\nscale = {scale}"
    )
}

fn render_scaled_scene(scale: f32, tables: &str) -> RenderedImage {
    TestScene::from_text(&create_scaled_scene(scale, tables)).with_size([128, 96]).render_image()
}

#[test]
fn a_one_centimetre_scene_has_the_shadows_and_fog_of_a_one_metre_scene() {
    let fog = "atmosphere.fog = true";
    let expected = render_scaled_scene(1.0, fog);
    let no_shadows = render_scaled_scene(1.0, "atmosphere.fog = true\nshadows.color = '#fff'");
    assert!(expected.count_differences(&no_shadows, 20) > 150);
    assert!(expected.count_differences(&render_scaled_scene(1.0, ""), 20) > 500);
    for scale in [0.01, 0.1] {
        assert_eq!(
            render_scaled_scene(scale, fog).count_differences(&expected, 20),
            0,
            "at a scale of {scale}"
        );
    }
}

#[test]
fn a_blur_that_the_file_sets_is_in_metres_at_any_scale() {
    let expected = render_scaled_scene(1.0, "shadows.blur = 0.6");
    assert_eq!(render_scaled_scene(0.1, "shadows.blur = 0.06").count_differences(&expected, 12), 0);
    assert!(render_scaled_scene(0.1, "").count_differences(&expected, 12) > 100);
}

#[test]
fn default_fog_leaves_nearby_objects_visible_to_a_third_person_camera_and_hides_the_horizon() {
    let rendered = TestScene::open_case("third-person-fog/scene.toml").render_image();
    // The fog is pale and the boxes are pure red, so green measures the fog.
    for front_face in [[-1.5, 0.5, 0.5], [0.0, 0.5, -2.5], [2.0, 0.5, -5.5], [5.0, 0.5, -9.5]] {
        assert!(rendered.sample_linear_green(front_face) < 0.06, "at {front_face:?}");
    }
    let [near_ground, far_ground] = [-2.0, -120.0].map(|z| rendered.sample_color([-2.0, 0.0, z]));
    assert!(far_ground[2] > near_ground[2] + 80, "{near_ground:?}, {far_ground:?}");
}

#[test]
fn default_fog_is_short_for_a_camera_that_looks_down() {
    let render = |fog: &str| {
        let text = format!(
            "camera = {{ position = [0, 9, 12], look_at = [0, 0, 0] }}\natmosphere.fog = {fog}
            [[object]]\nshape = 'plane'\nrole = 'ground'\nscale = 99\ncolor = '#000'"
        );
        TestScene::from_text(&text).with_size([32, 32]).render_image()
    };
    let default_fog = render("true");
    assert_eq!(default_fog.count_differences(&render("{ depth = 10.5 }"), 1), 0);
    assert!(default_fog.count_differences(&render("{ depth = 40 }"), 20) > 100);
}

#[test]
fn a_bake_of_the_first_release_still_applies_to_a_small_scene() {
    let scene =
        kagee_scene::Scene::open(kagee_test_support::get_case_path("released-bake/scene.toml")).unwrap();
    assert!(scene.is_baked(), "{:?}", scene.notices());
}

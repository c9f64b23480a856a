use crate::{FRONT, create_model_scene};
use kagee::animation::Gaze;
use kagee::glam::Vec3;
use kagee::{Camera, Object};
use kagee_assets::load;
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;

const EYE: Vec3 = Vec3::new(0.6, 1.15, 1.2);

/// These models turn red where a combination of weights is wrong.
#[requires(shared_data)]
#[test]
fn the_specifications_samples_of_binary_expressions_stay_green() {
    for name in ["Overrides", "Overridden"].map(|name| format!("VRMC_vrm_expressions_isBinary_{name}")) {
        let model = load(get_data_path("vrm/spec").join(&name).join(format!("{name}.vrm"))).unwrap();
        let mut distinct_images = std::collections::HashSet::new();
        for [happy, blink] in [[0.0, 0.0], [0.25, 0.75], [0.75, 0.25], [1.0, 1.0], [0.0, 1.0]] {
            let object = Object::default().expressions([("happy", happy), ("blink", blink)]);
            let rendered = create_model_scene(model.clone(), object, FRONT).render_image();
            let count = |strong: usize, weak: usize| {
                rendered.pixels().filter(|pixel| pixel[strong] / 3 > pixel[weak].saturating_add(8)).count()
            };
            assert!(count(0, 1) == 0 && count(1, 2) > 10_000, "{name} at {happy}, {blink}");
            distinct_images.insert(rendered.image.rgba().to_vec());
        }
        assert!(distinct_images.len() >= 3, "{name}");
    }
}

#[requires(shared_data)]
#[test]
fn gaze_follows_the_rendering_camera_without_an_update() {
    let model = load(get_data_path("vrm/humanoid/Godette.vrm")).unwrap();
    let [at_camera, at_point, ahead] = [Gaze::Camera, Gaze::At(EYE), Gaze::Ahead].map(|gaze| {
        let mut fixture = create_model_scene(model.clone(), Object::actor().gaze(gaze), FRONT);
        fixture.camera = Camera::new(EYE, [0.0, EYE.y, 0.0]);
        fixture.render_image()
    });
    assert_eq!(at_camera.count_differences(&at_point, 0), 0);
    assert!(at_camera.count_differences(&ahead, 30) > 100);
}

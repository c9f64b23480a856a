use crate::{files, read};
use glam::Vec3;
use kagee_data::{Camera, Lens};
use kagee_scene::Scene;

/// How far out `point` is in the picture: 1 at its edge.
fn reach(camera: Camera, aspect: f32, point: Vec3) -> f32 {
    let Lens::Fov(fov) = camera.lens else { panic!("{camera:?}") };
    let seen = camera.world_from_view().transpose() * (point - camera.position);
    (seen.x.abs() / aspect).max(seen.y.abs()) / -seen.z / (fov.to_radians() / 2.0).tan()
}

#[test]
fn the_whole_of_a_path_fills_a_picture_of_any_shape() {
    let scene =
        read("camera.fov = 50\n[[object]]\nshape = 'box'\npath.points = [[0, 0, 0], [30, 0, 0]]").unwrap();
    assert!(scene.bounds().min.x <= -0.5 && scene.bounds().max.x >= 30.5);
    for aspect in [0.3, 1.0, 3.0] {
        let reaches =
            scene.bounds().corners().map(|corner| reach(scene.camera(aspect), aspect, corner.into()));
        assert!((0.85..1.0).contains(&reaches.into_iter().fold(0.0, f32::max)), "{reaches:?}");
        assert_eq!(scene.camera(aspect).lens, Lens::Fov(50.0));
    }
}

#[test]
fn what_is_not_drawn_is_not_framed() {
    let far = "[[object]]\nshape = 'box'\nposition = [0, 90, 0]";
    let with = read(&format!("{far}\nshadow_only = true\n{far}\nvisible = false\n[[object]]\nshape = 'box'"));
    assert_eq!(with.unwrap().camera(1.0), read("[[object]]\nshape = 'box'").unwrap().camera(1.0));
}

#[test]
fn a_clip_and_what_it_carries_are_framed_to_the_end() {
    let hero = "[[object]]\nname = 'hero'\nmodel = 'art/arm.gltf'\nanimation = 'Raise'\n";
    assert_eq!(read(hero).unwrap().bounds().max.y, 5.0);
    let lamp = "[[object]]\nshape = 'box'\nposition = [0, 2, 0]\nattach = { to = 'hero', joint = 'Hand' }";
    assert_eq!(read(&format!("{hero}{lamp}")).unwrap().bounds().max.y, 6.5);
}

#[test]
fn keys_that_are_given_are_kept_and_the_rest_filled_in() {
    let camera = |keys: &str| {
        read(&format!("camera.{keys}\n[[object]]\nshape = 'box'\nposition = [5, 0, 0]")).unwrap().camera(1.0)
    };
    assert_eq!(camera("position = [0, 3, 9]"), Camera::new([0.0, 3.0, 9.0], [5.0, 0.0, 0.0]));
    assert_eq!(camera("height = 7").lens, Lens::Height(7.0));
    assert!(camera("look_at = [1, 2, 3]").look_at.abs_diff_eq(Vec3::new(1.0, 2.0, 3.0), 1e-5));
    assert!(camera("position = [5, 0, 0]").check().is_ok());
    assert!(read("").unwrap().camera(1.0).check().is_ok());
}

#[test]
fn a_bare_model_is_seen_from_the_front_with_its_first_clip() {
    let scene = Scene::read(&files(""), "art/arm.gltf").unwrap();
    let towards = scene.camera(1.0).world_from_view().z_axis;
    assert!(towards.z > 0.8 && towards.x > 0.0 && towards.y > 0.0, "{towards}");
    assert_eq!(scene.bounds().max.y, 5.0);
    assert_eq!(scene.bake_path(), "art/arm.gltf.kageebake");
}

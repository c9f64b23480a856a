//! The ray-traced shadow against the formula.

use glam::Vec3;
use kagee_bake::SunTracer;
use kagee_data::{Casts, Object, Shadows, Shape};
use kagee_test_support::bake::{
    BakeScene, create_half_cutout_material, create_house, iterate_centimetres, measure_penumbra_width,
};

fn trace(scene: &BakeScene, layers: &[Casts]) -> impl Fn(f32, f32) -> f32 + use<> {
    let tracer = SunTracer::new(&scene.to_input(), layers).unwrap();
    move |x, z| tracer.coverage(Vec3::new(x, 0.0, z), Vec3::Y)
}

/// A level sheet whose shadow lies over the square from the origin to (8, 8).
fn sheet(scene: &BakeScene, distance: f32) -> Object {
    let shift = -scene.environment.sun.direction.normalize() * distance;
    Object::prop().scale(8.0).position(shift + Vec3::new(4.0, 0.0, 4.0))
}

#[test]
fn an_edge_is_blur_plus_spread_wide_in_both_directions_under_any_sun() {
    for degrees in [90.0_f32, 45.0, 5.0] {
        for distance in [0.5, 4.0, 40.0] {
            let mut scene = BakeScene::from_ground_size(20.0);
            scene.environment.sun.direction =
                Vec3::new(degrees.to_radians().cos(), -degrees.to_radians().sin(), 0.0);
            let coverage =
                trace(&scene.clone().with_object(Shape::Plane, sheet(&scene, distance)), &[Casts::Scenery]);
            let Shadows { blur, spread, .. } = scene.environment.shadows;
            let wanted = blur + spread * distance.min(Shadows::SPREAD_REACH);
            let along = measure_penumbra_width(-wanted, wanted, |x| coverage(x, 4.0));
            let across = measure_penumbra_width(-wanted, wanted, |z| coverage(4.0, z));
            for width in [along, across] {
                assert!((width / wanted - 1.0).abs() < 0.1, "{degrees}°, {distance} m: {width} for {wanted}");
            }
        }
    }
}

#[test]
fn coverage_is_the_largest_alpha() {
    let scene = BakeScene::from_ground_size(20.0);
    let [low, high] = [2.0, 3.0].map(|distance| sheet(&scene, distance));
    let scene =
        scene.with_object(Shape::Plane, low.opacity(0.3)).with_object(Shape::Plane, high.opacity(0.5));
    assert!((trace(&scene, &[Casts::Scenery])(4.0, 4.0) - 0.5).abs() < 1e-4);
}

#[test]
fn light_passes_the_cut_half_of_a_texture() {
    let scene = BakeScene::from_ground_size(20.0);
    let coverage = trace(
        &scene.clone().with_object(Shape::Plane, sheet(&scene, 2.0).material(create_half_cutout_material())),
        &[Casts::Scenery],
    );
    assert_eq!([coverage(2.0, 4.0), coverage(6.0, 4.0)], [0.0, 1.0]);
}

#[test]
fn only_the_chosen_layers_cast() {
    let scene = BakeScene::from_ground_size(20.0).with_object(Shape::Box, create_house().casts(Casts::Low));
    assert_eq!(trace(&scene, &[Casts::Scenery, Casts::High])(2.0, 0.0), 0.0);
    assert_eq!(trace(&scene, &[Casts::Low])(2.0, 0.0), 1.0);
}

#[test]
fn a_wide_blur_leaks_through_a_thin_wall_in_neither_direction() {
    let mut scene =
        BakeScene::from_ground_size(20.0).with_object(Shape::Box, create_house().scale([0.02, 2.0, 8.0]));
    scene.environment.shadows.blur = 0.4;
    let coverage = trace(&scene, &[Casts::Scenery]);
    for x in iterate_centimetres(0.02, 0.4) {
        assert_eq!([coverage(-x, 0.0), coverage(x, 0.0)], [0.0, 1.0], "{x}");
    }
}

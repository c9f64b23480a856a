//! Real-time, baked and ray-traced shadows agree.

use kagee::glam::Vec3;
use kagee::{Camera, Casts, Color, Msaa, Object, Shape};
use kagee_bake::SunTracer;
use kagee_test_support::bake::{
    BakeScene, create_half_cutout_material, iterate_centimetres, measure_penumbra_width,
};
use kagee_test_support::create_top_camera;

fn create_invisible_caster(casts: Casts, position: impl Into<Vec3>) -> Object {
    Object::prop().casts(casts).shadow_only(true).position(position)
}

/// Prints its figures under `--nocapture`.
#[test]
fn real_time_penumbrae_match_ray_traced_ones_for_low_and_high_casters() {
    for layer in [Casts::Low, Casts::High, Casts::Scenery] {
        let [low, high] = [0.3, 4.0].map(|height| {
            // Its shadow is the square from the origin to (3, 3).
            let caster = create_invisible_caster(layer, [1.5 - height, height, 1.5]).scale(3.0);
            let mut scene =
                BakeScene::from_ground_size(20.0).with_unlit_materials().with_object(Shape::Plane, caster);
            let shadows = &mut scene.environment.shadows;
            (shadows.color, shadows.blur, shadows.spread) = (Color::BLACK, 0.05, 0.06);
            let camera = Camera::new([0.8, 50.0, 0.8], [0.8, 0.0, 0.8]).height(3.0);
            let rendered = scene.spawn_unbaked(camera).0.with_target([512; 2], Msaa::Off).render_image();
            let tracer = SunTracer::new(&scene.to_input(), &[layer]).unwrap();
            [("along", Vec3::X, Vec3::Z), ("across", Vec3::Z, Vec3::X)].map(|(direction, step, tangent)| {
                let get_point = |t: f32| step * t + tangent * 1.5;
                let real_time = |t| scene.sample_coverage(&rendered, get_point(t).x, get_point(t).z);
                let traced = |t| tracer.coverage(get_point(t), Vec3::Y);
                let (width, expected) =
                    (measure_penumbra_width(-0.5, 0.5, real_time), measure_penumbra_width(-0.5, 0.5, traced));
                let max_error =
                    iterate_centimetres(-0.5, 0.5).map(|t| (real_time(t) - traced(t)).abs()).fold(0.0, f32::max);
                println!(
                    "{layer:?}, {height} m up, {direction} the light: real-time {width:.3} m, traced {expected:.3} m, \
                     {:+.0}%; coverage differs by at most {max_error:.2}",
                    (width / expected - 1.0) * 100.0
                );
                assert!((1.0 / 1.5..1.5).contains(&(width / expected)) && max_error < 0.2);
                width
            })
        });
        assert!(high[0] >= 3.0 * low[0] && high[1] >= 3.0 * low[1]);
    }
}

#[test]
fn a_baked_shadow_matches_the_real_time_one() {
    // Casters that are not drawn cause no ambient occlusion, which only the bake would show.
    let mut scene = BakeScene::from_ground_size(12.0)
        .with_unlit_materials()
        .with_object(
            Shape::Box,
            create_invisible_caster(Casts::Scenery, [-3.0, 1.5, -2.5]).rotation([0.0, 30.0, 0.0]),
        )
        .with_object(Shape::Sphere, create_invisible_caster(Casts::Scenery, [-2.0, 3.5, -2.0]).scale(2.0))
        .with_object(
            Shape::Plane,
            create_invisible_caster(Casts::Scenery, [-3.5, 1.0, 2.0]).scale(2.0).opacity(0.5),
        )
        .with_object(
            Shape::Plane,
            create_invisible_caster(Casts::Scenery, [0.0, 1.0, 2.0])
                .scale(2.0)
                .material(create_half_cutout_material()),
        );
    scene.objects[0].1 = Object::ground().scale(12.0).position([1.0, 0.0, -0.7]).rotation([0.0, 15.0, 0.0]);
    let (real_time, baked) = (
        scene.spawn_unbaked(create_top_camera(8.0)).0.render_image(),
        scene.spawn_baked(create_top_camera(8.0)).render_image(),
    );
    for (x, z, coverage) in
        [(-1.5, -2.5, 1.0), (1.5, -2.0, 1.0), (-2.5, 2.0, 0.5), (0.5, 2.0, 0.0), (1.5, 2.0, 1.0)]
    {
        assert!((scene.sample_coverage(&baked, x, z) - coverage).abs() < 0.02, "at {x}, {z}");
    }
    // Lit and shadowed ground differ by 87 levels.
    let differences = [8, 24].map(|levels| real_time.count_differences(&baked, levels));
    assert!(differences[0] < 256 * 256 / 100 && differences[1] < 20, "{differences:?}");
}

//! Characters in baked light.

use kagee::{Casts, Object, PaintedShadow, Shape};
use kagee_test_support::bake::{BakeScene, create_house};
use kagee_test_support::{create_top_camera, max_channel_difference, parse_color};

#[test]
fn a_characters_shadow_does_not_darken_a_baked_shadow() {
    let actor = Object::actor().shadow_only(true).scale([1.0, 1.0, 5.0]);
    let actors = [
        actor.clone().casts(Casts::Low).position([1.0, 1.0, 0.0]),
        actor.position([2.0, 0.0, 0.0]).painted_shadow(PaintedShadow::blob()),
    ];
    for color in ["#a4a8d0", "#303030", "#f0e8f8", "#c02060", "#000000"] {
        for actor in &actors {
            let mut scene = BakeScene::from_ground_size(10.0)
                .with_unlit_materials()
                .with_object(Shape::Box, create_house());
            scene.environment.shadows.color = parse_color(color);
            let mut fixture = scene.spawn_baked(create_top_camera(8.0));
            let without_actor = fixture.render_image();
            fixture.spawn_shape(Shape::Plane, actor.clone());
            let with_actor = fixture.render_image();
            for step in 0..=160 {
                let point = [1.05 + step as f32 / 100.0, 0.0, 0.4];
                assert_eq!(
                    with_actor.sample_color(point),
                    without_actor.sample_color(point),
                    "{color} at {point:?}"
                );
            }
            let outside = [2.0, 0.0, 1.25];
            assert!(
                max_channel_difference(with_actor.sample_color(outside), without_actor.sample_color(outside))
                    > 2,
                "{color}: the actor's shadow must be visible on sunlit ground"
            );
        }
    }
}

#[test]
fn a_character_receives_the_shadow_of_a_baked_object() {
    let scene =
        BakeScene::from_ground_size(10.0).with_unlit_materials().with_object(Shape::Box, create_house());
    let mut fixture = scene.spawn_baked(create_top_camera(8.0));
    for z in [0.0, 2.5] {
        fixture.spawn_shape(Shape::Box, Object::actor().scale(0.5).position([1.6, 0.25, z]));
    }
    let rendered = fixture.render_image();
    rendered.assert_color([1.6, 0.5, 0.0], scene.environment.shadows.color);
    rendered.assert_color([1.6, 0.5, 2.5], parse_color("#fff"));
}

#[test]
fn a_swaying_objects_shadow_is_not_baked_and_moves_over_baked_ground() {
    let mut scene = BakeScene::from_ground_size(12.0)
        .with_unlit_materials()
        .with_object(Shape::Box, create_house().sway("wind").sway_id(0));
    let sway = kagee::Sway { offset: [0.0, 0.0, 3.0].into(), ..Default::default() };
    scene.environment.sway.insert("wind".into(), sway);
    let mut fixture = scene.spawn_baked(create_top_camera(10.0));
    for (time, shaded, lit) in [(0.0, 0.0, 3.0), (1.0, 3.0, 0.0)] {
        fixture.renderer.update(time);
        let rendered = fixture.render_image();
        assert!(scene.sample_coverage(&rendered, 2.7, shaded) > 0.9, "at {time}");
        assert!(scene.sample_coverage(&rendered, 2.7, lit) < 0.15, "at {time}");
    }
}

use crate::shadows::{assert_coverage, create_shadow_receiver_scene};
use crate::silhouettes::{create_disc_sprite, create_sprite_from_fn};
use kagee::glam::Vec3;
use kagee::*;
use kagee_test_support::*;

#[test]
fn a_billboard_turns_to_the_camera() {
    let measure_area = |billboard, eye: [f32; 3]| {
        let mut fixture = TestRenderer::new(Camera::new(eye, [0.0; 3]).height(8.0));
        fixture.spawn_model(
            create_sprite_from_fn(|_, _| [255; 4]),
            Object::actor().billboard(billboard).material(create_unlit_material("#fff")),
        );
        fixture.render_image().count_color("#fff") as f32 / 4096.0
    };
    // At 60° azimuth, and then at 60° elevation too.
    let (side_eye, elevated_eye) = ([8.66, 0.0, 5.0], [4.33, 8.66, 2.5]);
    for (billboard, eye, expected) in [
        (Billboard::None, side_eye, 0.5),
        (Billboard::Upright, side_eye, 1.0),
        (Billboard::Upright, elevated_eye, 0.5),
        (Billboard::Camera, elevated_eye, 1.0),
    ] {
        assert!((measure_area(billboard, eye) - expected).abs() < 0.04, "{billboard:?} from {eye:?}");
    }
}

#[test]
fn a_tilted_billboard_does_not_intersect_the_wall_behind_it() {
    for camera in
        [Camera::new([0.0, 12.0, 9.0], [0.0; 3]), Camera::new([0.0, 12.0, 9.0], [0.0; 3]).height(8.0)]
    {
        let [alone, wall_behind, wall_in_front] = [None, Some(-0.15), Some(0.15)].map(|wall| {
            let mut fixture = TestRenderer::new(camera);
            fixture.spawn_model(
                create_disc_sprite("#f00"),
                Object::actor()
                    .billboard(Billboard::Camera)
                    .material(create_unlit_material("#fff"))
                    .receives(Receives::None),
            );
            wall.map(|z| fixture.spawn_shape(Shape::Quad, Object::prop().position([0.0, 3.0, z]).scale(7.0)));
            fixture.render_image().count_color("#f00")
        });
        assert!(alone > 2000);
        assert_eq!([wall_behind, wall_in_front], [alone, 0]);
    }
}

#[test]
fn a_billboard_casts_its_full_shape_and_receives_shadows_without_self_shadowing() {
    for role in [Role::Actor, Role::Prop] {
        for billboard in [Billboard::Upright, Billboard::Camera] {
            // The sun direction is parallel to the camera-facing quad.
            let mut fixture = create_shadow_receiver_scene(
                Camera::new([0.0, 9.0, 9.0], [0.0; 3]).height(8.0),
                [1.0, -1.0, 0.0],
            );
            fixture.spawn_model(
                create_disc_sprite("#ff0"),
                Object::default()
                    .role(role)
                    .billboard(billboard)
                    .receives(Receives::Both)
                    .material(create_unlit_material("#fff")),
            );
            let rendered = fixture.render_image();
            let lit_pixel_count = rendered.count_color("#ff0");
            assert_eq!(
                rendered.pixels().filter(|pixel| pixel[0] > pixel[2].saturating_add(8)).count(),
                lit_pixel_count,
                "{role:?} {billboard:?}"
            );
            assert_coverage(&rendered, [1.3, 0.0, 0.5], 1.0);
            assert_coverage(&rendered, [1.85, 0.0, 0.85], 0.0);
            fixture.spawn_shape(
                Shape::Box,
                Object::prop()
                    .shadow_only(true)
                    .casts(Casts::Scenery)
                    .position(Vec3::new(-6.0, 7.0, 0.0))
                    .scale(4.0),
            );
            assert!(lit_pixel_count > 1500 && fixture.render_image().count_color("#ff0") == 0);
        }
    }
}

#[test]
fn a_billboard_is_toon_lit_and_a_plain_sprite_is_not() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| environment.sun.color = parse_color("#808080"));
    fixture.spawn_model(create_disc_sprite("#fff"), Object::actor().position([-2.0, -1.0, 0.0]));
    fixture.spawn_model(
        create_disc_sprite("#fff"),
        Object::actor().position([2.0, -1.0, 0.0]).billboard(Billboard::Upright),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([-2.0, 0.0, 0.0], Color::WHITE);
    rendered.assert_color([2.0, 0.0, 0.0], parse_color("#808080"));
}

#[test]
fn painted_shadows_in_2d_are_drawn_under_sprites_and_do_not_accumulate() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| {
        (environment.world.sort_axis, environment.world.blend) = (Some(Vec3::Y), Some(BlendSpace::Linear));
        (environment.world.background, environment.shadows.color) = (Color::WHITE.into(), Color::BLACK);
    });
    let top_half = std::sync::Arc::new(Image::from_fn(8, 8, |_, y| [0, 0, 0, if y < 4 { 128 } else { 0 }]));
    for x in [-1.0, 1.0] {
        fixture.spawn_model(
            create_disc_sprite("#0f0"),
            Object::actor()
                .position([x, 0.0, 0.0])
                .lift(1.0)
                .painted_shadow(PaintedShadow::image(top_half.clone(), [3.0, 4.0])),
        );
    }
    fixture.spawn_model(
        create_sprite_from_fn(|_, _| [255; 4]),
        Object::ground().position([2.0, 1.0, 0.0]).pivot([0.5, 1.0]),
    );
    let rendered = fixture.render_image();
    for (x, y, coverage) in [
        (-1.0, 0.5, 0.5),
        (0.0, 0.5, 0.5),
        (2.0, 0.5, 0.5),
        (0.0, -0.5, 0.0),
        (-1.0, 1.5, 0.0),
        (-2.8, 0.5, 0.0),
    ] {
        assert_coverage(&rendered, [x, y, 0.0], coverage);
    }
}

use crate::shadows::{SUN_STRAIGHT_DOWN, assert_coverage, create_shadow_receiver_scene};
use crate::skinning::{create_clip, create_skinned_model};
use kagee::glam::{UVec2, Vec2};
use kagee::*;
use kagee_test_support::*;

/// Creates quadrants of black, dark grey, half-transparent black and white, in row-major order.
fn create_quadrant_image() -> Image {
    Image::from_fn(32, 32, |x, y| {
        [[0, 0, 0, 255], [64, 64, 64, 255], [0, 0, 0, 128], [255; 4]][(x / 16 + y / 16 * 2) as usize]
    })
}

fn create_painted_shadow_caster(shadow: PaintedShadow, position: [f32; 3]) -> Object {
    Object::actor().shadow_only(true).position(position).painted_shadow(shadow)
}

#[test]
fn a_painted_shadow_is_directly_below_its_object_unrotated_and_unblurred() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(8.0), [1.0, -1.0, 0.3]);
    fixture.edit_environment(|environment| environment.shadows.blur = 1.0);
    let shadow = PaintedShadow {
        offset: Vec2::new(0.5, -1.0),
        intensity: 0.8,
        ..PaintedShadow::image(create_quadrant_image(), [4.0, 2.0])
    };
    fixture.spawn_shape(
        Shape::Box,
        create_painted_shadow_caster(shadow, [-0.5, 3.0, 1.0]).rotation([0.0, 70.0, 0.0]).scale(2.0),
    );
    let rendered = fixture.render_image();
    for (x, z, coverage) in [
        (-1.9, -0.9, 0.8),
        (-0.15, -0.1, 0.8),
        (1.0, -0.5, 0.6),
        (-1.0, 0.5, 0.4),
        (1.0, 0.5, 0.0),
        (-2.1, -0.5, 0.0),
        (-1.0, -1.1, 0.0),
        (2.5, 1.9, 0.0),
    ] {
        assert_coverage(&rendered, [x, 0.0, z], coverage);
    }
}

#[test]
fn painted_shadows_do_not_accumulate_or_darken_surfaces_above_them() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(8.0), SUN_STRAIGHT_DOWN);
    let create_grey_shadow = || PaintedShadow {
        intensity: 0.5,
        ..PaintedShadow::image(Image::from_fn(1, 1, |_, _| [0, 0, 0, 255]), [3.0, 3.0])
    };
    fixture.spawn_shape(Shape::Box, create_painted_shadow_caster(create_grey_shadow(), [-1.0, 0.5, 0.0]));
    fixture.spawn_shape(Shape::Box, create_painted_shadow_caster(create_grey_shadow(), [1.0, 0.5, 0.0]));
    fixture.spawn_shape(Shape::Box, Object::actor().shadow_only(true).position([0.0, 2.0, 0.0]).opacity(0.5));
    fixture.spawn_shape(Shape::Plane, Object::ground().position([2.0, 3.0, 1.0]).scale(0.5));
    fixture.spawn_shape(Shape::Box, Object::actor().position([-2.0, 0.2, 1.0]).scale(0.4).casts(Casts::None));
    let rendered = fixture.render_image();
    for (x, z, coverage) in
        [(-2.0, 0.0, 0.5), (0.0, 1.0, 0.5), (0.0, 0.0, 0.5), (2.0, 1.0, 0.0), (-2.0, 1.0, 0.0)]
    {
        assert_coverage(&rendered, [x, 0.0, z], coverage);
    }
}

#[test]
fn a_blob_shadow_is_soft_and_round_and_does_not_darken_its_caster() {
    let mut fixture =
        create_shadow_receiver_scene(Camera::new([0.0, 9.0, 9.0], [0.0; 3]).height(6.0), SUN_STRAIGHT_DOWN);
    fixture.spawn_shape(
        Shape::Sphere,
        Object::prop().position([0.0, 2.0, 0.0]).painted_shadow(PaintedShadow::blob()),
    );
    let rendered = fixture.render_image();
    assert_coverage(&rendered, [0.0; 3], 1.0);
    assert_coverage(&rendered, [0.0, 2.0, 0.5], 0.0);
    assert_coverage(&rendered, [0.6, 0.0, 0.6], 0.0);
    assert!((0.2..0.8).contains(&rendered.sample_linear_green([0.5, 0.0, 0.0])));
}

#[test]
fn any_number_of_painted_shadows_from_any_images_is_one_draw() {
    let [few, many] = [2, 400].map(|count| {
        let mut fixture = create_shadow_receiver_scene(create_top_camera(42.0), SUN_STRAIGHT_DOWN);
        for index in 0..count {
            let position = [(index % 20) as f32 * 2.0 - 19.0, 0.5, (index / 20) as f32 * 2.0 - 19.0];
            fixture.spawn_shape(
                Shape::Box,
                create_painted_shadow_caster(
                    PaintedShadow::image(create_quadrant_image(), [1.9, 1.9]),
                    position,
                ),
            );
        }
        let last = count - 1;
        assert_coverage(
            &fixture.render_image(),
            [(last % 20) as f32 * 2.0 - 19.5, 0.0, (last / 20) as f32 * 2.0 - 19.5],
            1.0,
        );
        fixture.stats.draw_calls
    });
    assert_eq!([few, many], [2, 2]);
}

#[test]
fn a_painted_shadow_turns_and_stretches_with_the_sun() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(12.0), [0.0, -1.0, -1.0]);
    let shadow = PaintedShadow {
        follow_sun: true,
        offset: Vec2::new(0.0, -1.0),
        ..PaintedShadow::image(create_quadrant_image(), [1.0, 2.0])
    };
    fixture.spawn_shape(Shape::Box, create_painted_shadow_caster(shadow, [0.0, 0.5, 0.0]));
    assert_coverage(&fixture.render_image(), [-0.25, 0.0, -1.8], 1.0);
    fixture.edit_environment(|environment| environment.sun.direction = [2.0, -1.0, 0.0].into());
    let rendered = fixture.render_image();
    for (x, z, coverage) in
        [(-0.25, -1.8, 0.0), (3.7, -0.25, 1.0), (3.7, 0.25, 0.75), (4.2, -0.25, 0.0), (1.0, -0.25, 0.5)]
    {
        assert_coverage(&rendered, [x, 0.0, z], coverage);
    }
}

#[test]
fn a_flipbook_shadow_follows_the_animation_clip() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(4.0), SUN_STRAIGHT_DOWN);
    let shadow = PaintedShadow {
        frames: UVec2::new(2, 2),
        ..PaintedShadow::image(create_quadrant_image(), [2.0, 2.0])
    };
    let static_model = Model {
        clips: vec![create_clip("wait", 2, animation::Keys::Scale(vec![glam::Vec3::ONE; 2]))],
        ..create_skinned_model()
    };
    fixture.spawn_model(static_model, create_painted_shadow_caster(shadow, [0.0; 3]).animation("wait"));
    for (time, coverage) in [(0.1, 1.0), (0.3, 0.75), (0.6, 0.5), (0.9, 0.0), (1.1, 1.0)] {
        fixture.renderer.update(time);
        let rendered = fixture.render_image();
        assert_coverage(&rendered, [-0.95, 0.0, 0.95], coverage);
        assert_coverage(&rendered, [0.95, 0.0, -0.95], coverage);
    }
}

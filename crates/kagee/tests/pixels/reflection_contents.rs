//! What a reflection shows besides props and actors, and how many planes reflect.

use crate::reflections::{
    create_elevated_camera, create_mirror_object, create_perfect_mirror, create_unlit_prop,
};
use kagee::glam::Vec3;
use kagee::*;
use kagee_test_support::*;

fn create_unlit_ground(color: &str, position: [f32; 3]) -> Object {
    Object::ground().position(position).material(create_unlit_material(color))
}

#[test]
fn ground_above_the_plane_is_reflected_unless_it_opts_out() {
    let island = create_unlit_ground("#0f0", [0.0, 0.0, -1.0]).scale([6.0, 2.0, 3.0]);
    for (island, expected) in [(island.clone(), "#0f0"), (island.reflected(false), "#000")] {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 3.0, 9.0], [0.0; 3]));
        fixture.spawn_shape(Shape::Plane, create_mirror_object([0.0; 3], 30.0));
        fixture.spawn_shape(Shape::Box, island);
        fixture.render_image().assert_color([0.0, -0.5, 0.5], parse_color(expected));
    }
}

#[test]
fn a_wall_mirror_reflects_the_floor_with_no_seam() {
    let mut fixture = TestRenderer::new(Camera::new([3.0, 1.6, 4.0], [0.0, 1.0, -1.0]).fov(40.0));
    fixture.spawn_shape(Shape::Plane, create_unlit_ground("#0f0", [0.0; 3]).scale(10.0));
    let wall = create_mirror_object([0.0, 1.25, -1.5], 1.0).scale([4.0, 2.5, 1.0]);
    fixture.spawn_shape(Shape::Quad, wall.mirror(Mirror { strength: 1.0, ..Mirror::default() }));
    let rendered = fixture.render_image();
    for x in (-15..15).map(|index| index as f32 / 10.0) {
        for y in [0.0, 0.01, 0.02, 0.2] {
            rendered.assert_color([x, y, -1.5], parse_color("#0f0"));
        }
    }
    rendered.assert_color([0.0, 2.2, -1.5], Color::BLACK);
}

#[test]
fn flat_ground_that_cannot_appear_in_a_reflection_costs_nothing() {
    let single_sided = create_unlit_material("#0f0").double_sided(false);
    let slope = [15.0, 0.0, 10.0];
    let cases = [
        ("below the plane", create_unlit_ground("#0f0", [0.0, -0.02, 0.0]), [0.0; 3]),
        ("in the plane", create_unlit_ground("#0f0", [12.0, 0.0, 0.0]), [0.0; 3]),
        ("seen from behind", create_unlit_ground("#0f0", [0.0, 0.5, -7.0]).material(single_sided), [0.0; 3]),
        ("below a sloped plane", create_unlit_ground("#0f0", [0.0, -0.02, 0.0]).rotation(slope), slope),
    ];
    for (name, ground, mirror_rotation) in cases {
        let [default_cost, unreflected_cost] = [None, Some(false)].map(|reflected| {
            let mut fixture = TestRenderer::new(create_elevated_camera());
            let mirror = create_mirror_object([0.0; 3], 12.0).rotation(mirror_rotation);
            fixture.spawn_shape(Shape::Plane, Object { reflected, ..mirror });
            fixture.spawn_shape(Shape::Plane, Object { reflected, ..ground.clone().scale(12.0) });
            fixture.spawn_shape(Shape::Box, Object::prop().position([0.0, 2.0, 0.0]));
            let stats = fixture.render_image().stats;
            assert_eq!(stats.reflection_views, 1);
            (stats.draw_calls, stats.triangles, stats.passes)
        });
        assert_eq!(default_cost, unreflected_cost, "{name}");
    }
}

#[test]
fn a_sky_is_reflected_by_direction_and_through_faded_objects() {
    let sky =
        Sky { zenith: parse_color("#f00"), horizon: parse_color("#00f"), ground: Some(parse_color("#0f0")) };
    let render = |mirror: Option<Mirror>, look_height: f32| {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 2.0, 0.0], [0.0, look_height, -6.0]).fov(30.0));
        fixture.edit_environment(|environment| environment.world.background = Background::Sky(sky));
        if let Some(mirror) = mirror {
            fixture.spawn_shape(Shape::Plane, create_mirror_object([1.0, 0.0, -7.0], 5.0).mirror(mirror));
            fixture.spawn_shape(Shape::Box, create_unlit_prop("#fff", [0.0, 4.0, -18.0], 1.0));
        }
        fixture.render_image()
    };
    let direct = render(None, 4.0);
    let reflected = render(Some(Mirror { fade: 1.0, ..create_perfect_mirror() }), 0.0);
    for [x, z] in [[0.0, -6.0], [-0.8, -4.8], [1.5, -9.0]] {
        let expected = direct.sample_color([x, 4.0, z]);
        let actual = reflected.sample_color([x, 0.0, z]);
        assert!(
            expected[0] > 100 && max_channel_difference(actual, expected) <= 3,
            "{actual:?}, not {expected:?}"
        );
    }
    render(Some(Mirror { sky: false, ..create_perfect_mirror() }), 0.0)
        .assert_color([1.5, 0.0, -9.0], Color::BLACK);
}

/// Renders `count` pools at different heights, under a white ceiling that only they can see.
fn render_pools(count: usize, mirror_views: u32) -> (RenderedImage, usize) {
    let mut fixture = TestRenderer::new(create_top_camera(10.0));
    fixture.edit_environment(|environment| environment.world.mirror_views = mirror_views);
    fixture.spawn_shape(Shape::Plane, create_unlit_prop("#fff", [0.0, 60.0, 0.0], 40.0));
    let get_position =
        |index: usize| Vec3::new((index % 9) as f32 - 4.0, index as f32 * 0.03, (index / 9) as f32 - 4.0);
    for index in 0..count {
        let size = 0.9 - index as f32 * 0.005;
        fixture.spawn_shape(Shape::Plane, create_mirror_object(get_position(index).into(), size));
    }
    let rendered = fixture.render_image();
    let reflecting_count =
        (0..count).filter(|&index| rendered.sample_linear_green(get_position(index)) > 0.99).count();
    (rendered, reflecting_count)
}

#[test]
fn every_pool_reflects_up_to_the_stated_limit() {
    for (count, mirror_views) in [(12, Mirror::VIEWS), (32, Mirror::VIEWS), (64, Mirror::MOST_VIEWS)] {
        let (rendered, reflecting_count) = render_pools(count, mirror_views);
        assert_eq!([reflecting_count, rendered.stats.reflection_views as usize], [count; 2]);
        assert!(rendered.stats.exceeded_limits.is_empty());
    }
}

#[test]
fn exceeding_the_plane_limit_is_reported_unless_reflections_are_off() {
    let stats = render_pools(33, Mirror::VIEWS).0.stats;
    assert_eq!((stats.reflection_views, stats.exceeded_limits), (32, ExceededLimits::MIRROR_PLANES));
    let stats = render_pools(3, 0).0.stats;
    assert_eq!((stats.reflection_views, stats.exceeded_limits), (0, ExceededLimits::empty()));
}

#[test]
fn many_overlapping_planes_lose_resolution_and_keep_reflecting() {
    let count_blurred_pixels = |plane_count: usize| {
        let mut fixture = TestRenderer::new(create_top_camera(4.0));
        let disc = create_unlit_prop("#fff", [0.0, 60.0, 0.0], 2.0);
        fixture.spawn_shape(Shape::Sphere, disc);
        for index in 0..plane_count {
            fixture.spawn_shape(Shape::Plane, create_mirror_object([0.0, index as f32 * -0.1, 0.0], 8.0));
        }
        let rendered = fixture.render_image();
        assert_eq!(rendered.stats.reflection_views as usize, plane_count);
        rendered.assert_color([0.0; 3], Color::WHITE);
        256 * 256 - rendered.count_color("#fff") - rendered.count_color("#000")
    };
    assert!(count_blurred_pixels(3) < 20 && count_blurred_pixels(12) > 400);
}

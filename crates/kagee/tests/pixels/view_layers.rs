//! An object outside a view's layers has no effect on that view.

use crate::silhouettes::create_disc_sprite;
use kagee::*;
use kagee_test_support::*;

/// The default view shows layer 1 only.
const HIDDEN_LAYERS: u64 = 2;

/// Renders `base_scene` without `object`, with it in the view's layers, and with it outside them, and asserts that
/// only the second differs. Returns the statistics of the second and the third frame.
#[track_caller]
fn assert_hidden_object_has_no_effect(
    camera: Camera,
    base_scene: impl Fn(&mut TestRenderer),
    shape: Shape,
    object: Object,
) -> [Stats; 2] {
    let mut fixture = TestRenderer::new(camera);
    base_scene(&mut fixture);
    let expected = fixture.render_image();
    let id = fixture.spawn_shape(shape, object);
    assert!(
        fixture.render_image().count_differences(&expected, 2) > 20,
        "the object must show in its own layers"
    );
    let shown_stats = fixture.stats;
    fixture.renderer.set_layers(id, HIDDEN_LAYERS).unwrap();
    assert_eq!(fixture.render_image().count_differences(&expected, 0), 0);
    [shown_stats, fixture.stats]
}

fn get_oblique_camera() -> Camera {
    Camera::new([0.0, 6.0, 9.0], [0.0; 3])
}

fn add_ground_and_caster(fixture: &mut TestRenderer) {
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(8.0));
    fixture.spawn_shape(Shape::Box, Object::prop().position([0.0, 1.0, 0.0]));
}

#[test]
fn hidden_reflector_takes_no_reflection_view() {
    let pool = Object::ground().position([1.5, 0.1, 1.5]).scale(3.0).mirror(Mirror::water());
    let [shown, hidden] =
        assert_hidden_object_has_no_effect(get_oblique_camera(), add_ground_and_caster, Shape::Plane, pool);
    assert_eq!([shown.reflection_views, hidden.reflection_views], [1, 0]);
}

#[test]
fn hidden_object_leaves_no_foam() {
    let add_water = |fixture: &mut TestRenderer| {
        fixture.spawn_shape(Shape::Plane, Object::ground().scale(8.0).mirror(Mirror::water()));
    };
    let rock = Object::prop().scale(2.0).casts(Casts::None);
    assert_hidden_object_has_no_effect(get_oblique_camera(), add_water, Shape::Box, rock);
}

#[test]
fn hidden_receiver_does_not_change_the_shadow_map_layout() {
    let valley = Object::ground().position([0.0, -30.0, 0.0]).scale(400.0);
    assert_hidden_object_has_no_effect(get_oblique_camera(), add_ground_and_caster, Shape::Plane, valley);
}

#[test]
fn hidden_scenery_does_not_select_a_shadow_floor_or_widen_penumbras() {
    let add_scenery = |fixture: &mut TestRenderer| {
        fixture.spawn_shape(Shape::Plane, Object::ground().scale(8.0));
        fixture.spawn_shape(Shape::Box, Object::default().position([0.0, 1.0, 0.0]));
    };
    let tower = Object::default().position([-5.0, 4.0, 0.0]).scale([3.0, 12.0, 3.0]);
    assert_hidden_object_has_no_effect(get_oblique_camera(), add_scenery, Shape::Box, tower);
}

#[test]
fn moving_a_hidden_caster_redraws_no_shadow() {
    let mut fixture = TestRenderer::new(get_oblique_camera());
    add_ground_and_caster(&mut fixture);
    let hidden = fixture.spawn_shape(Shape::Sphere, Object::prop().position([1.0, 1.0, 0.0]));
    fixture.renderer.set_layers(hidden, HIDDEN_LAYERS).unwrap();
    fixture.render_image();
    assert!(fixture.stats.passes > 1);
    fixture.renderer.set_transform(hidden, Object::prop().position([2.0, 1.0, 0.0]).transform()).unwrap();
    fixture.render_image();
    assert_eq!(fixture.stats.passes, 1);
}

#[test]
fn hidden_painted_shadow_is_not_drawn_in_a_2d_scene() {
    let mut fixture = TestRenderer::new(create_front_camera(6.0));
    fixture.edit_environment(|environment| {
        environment.world.sort_axis = Some(glam::Vec3::Y);
        environment.world.background = Color::WHITE.into();
    });
    let empty = fixture.render_image();
    let hidden = fixture
        .spawn_model(create_disc_sprite("#f00"), Object::default().painted_shadow(PaintedShadow::default()));
    fixture.render_image();
    let shown_stats = fixture.stats;
    fixture.renderer.set_layers(hidden, HIDDEN_LAYERS).unwrap();
    assert_eq!(fixture.render_image().count_differences(&empty, 0), 0);
    // The sprite, the caster and the shadow.
    assert_eq!(shown_stats.draw_calls, empty.stats.draw_calls + 3);
    assert_eq!(
        [fixture.stats.draw_calls, fixture.stats.passes],
        [empty.stats.draw_calls, empty.stats.passes]
    );
}

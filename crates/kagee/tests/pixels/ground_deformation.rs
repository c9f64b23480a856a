//! Ground deformation. The ground is white and unlit and dents are black, so darkness is the fraction of depth.

use kagee::glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use kagee::*;
use kagee_test_support::*;

pub fn create_black_dents(recover: f32) -> Dents {
    Dents { recover, color: Color::BLACK, ..Dents::default() }
}

pub fn create_deformable_ground(dents: Dents) -> Object {
    Object::ground().material(create_unlit_material("#ffffff")).receives(Receives::None).dents(dents)
}

/// Creates an actor that deforms the ground but is not drawn.
fn create_invisible_actor() -> Object {
    Object::actor().shadow_only(true).casts(Casts::None)
}

fn create_ground_scene(camera: Camera, dents: Dents) -> TestRenderer {
    let mut fixture = TestRenderer::new(camera);
    fixture.spawn_shape(Shape::Plane, create_deformable_ground(dents).scale(40.0));
    fixture
}

/// Moves an `actor` that is 1 m high so that its base is at `foot_position`, and updates to `seconds`.
fn move_actor(fixture: &mut TestRenderer, actor: ObjectId, foot_position: impl Into<Vec3>, seconds: f64) {
    fixture
        .renderer
        .set_transform(actor, Affine3A::from_translation(foot_position.into() + Vec3::Y * 0.5))
        .unwrap();
    fixture.renderer.update(seconds);
}

fn walk_actor(
    fixture: &mut TestRenderer,
    actor: Object,
    [from, to]: [Vec3; 2],
    seconds: f64,
    steps: u32,
) -> ObjectId {
    let actor = fixture.spawn_shape(Shape::Capsule, actor);
    for fraction in (0..=steps).map(|step| f64::from(step) / f64::from(steps)) {
        move_actor(fixture, actor, from.lerp(to, fraction as f32), seconds * fraction);
    }
    actor
}

const CROSSING_PATH: [Vec3; 2] = [vec3(-1.5, 0.0, 0.0), vec3(1.5, 0.0, 0.0)];

#[track_caller]
pub fn assert_depth(rendered: &RenderedImage, point: impl Into<Vec3>, expected: f32) {
    let point = point.into();
    let actual = 1.0 - rendered.sample_linear_green(point);
    assert!((actual - expected).abs() < 0.02, "expected depth fraction {expected} at {point}, got {actual}");
}

/// Creates a height field `side` metres square, with `cell_count` cells along each side.
fn create_terrain(side: f32, cell_count: u32, height: impl Fn(Vec2) -> f32) -> Model {
    let (mut mesh, row_length) = (Mesh::default(), cell_count + 1);
    for index in 0..row_length * row_length {
        let point = (Vec2::new((index % row_length) as f32, (index / row_length) as f32) / cell_count as f32
            - 0.5)
            * side;
        mesh.positions.push(vec3(point.x, height(point), point.y));
        if index % row_length < cell_count && index / row_length < cell_count {
            mesh.indices.extend([
                index,
                index + row_length,
                index + row_length + 1,
                index,
                index + row_length + 1,
                index + 1,
            ]);
        }
    }
    Model::of_mesh(mesh, Material::default())
}

#[test]
fn a_dent_has_full_depth_within_half_its_radius_and_none_outside_it() {
    let mut fixture = create_ground_scene(
        create_top_camera(4.0),
        Dents { color: parse_color("#4080c0"), ..create_black_dents(0.0) },
    );
    walk_actor(&mut fixture, create_invisible_actor().dent_radius(0.8), CROSSING_PATH, 1.0, 10);
    let rendered = fixture.render_image();
    for side in [-1.0, 1.0] {
        rendered.assert_color([0.0, 0.0, 0.38 * side], parse_color("#4080c0"));
        rendered.assert_color([0.0, 0.0, 0.83 * side], Color::WHITE);
        assert!((0.5..0.7).contains(&rendered.sample_linear_green([0.0, 0.0, 0.6 * side])));
    }
}

#[test]
fn a_fast_actor_leaves_an_unbroken_trail_with_straight_sides() {
    let mut fixture = create_ground_scene(create_top_camera(8.0), create_black_dents(0.0));
    let ends = [vec3(-3.5, 0.0, -1.3), vec3(3.5, 0.0, 1.3)];
    walk_actor(&mut fixture, create_invisible_actor().dent_radius(0.5), ends, 2.0 / 60.0, 2);
    let (rendered, direction) = (fixture.render_image(), (ends[1] - ends[0]).normalize());
    for (x, y) in (24..232).flat_map(|x| (0..256).map(move |y| (x, y))) {
        let point = vec3(x as f32 - 127.5, 0.0, y as f32 - 127.5) / 32.0;
        let side = (point.reject_from(direction).length() / 0.25 - 1.0).clamp(0.0, 1.0);
        let error = rendered.sample_linear_green(point) - side * side * (3.0 - 2.0 * side);
        assert!(error.abs() < 0.04, "off by {error} at {point}");
    }
}

#[test]
fn only_an_actor_within_five_centimetres_deforms_the_ground() {
    let cases = [
        (create_invisible_actor(), 0.04, 1.0),
        (create_invisible_actor(), -0.15, 1.0),
        (create_invisible_actor(), 0.06, 0.0),
        (create_invisible_actor(), -1.0, 0.0),
        (create_invisible_actor().role(Role::Prop), 0.0, 0.0),
        (create_invisible_actor().visible(false), 0.0, 0.0),
        (create_invisible_actor().dent_radius(0.0), 0.0, 0.0),
    ];
    for (actor, height, depth) in cases {
        let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
        walk_actor(&mut fixture, actor, CROSSING_PATH.map(|end| end.with_y(height)), 1.0, 4);
        assert_depth(&fixture.render_image(), [0.0; 3], depth);
    }
}

#[test]
fn a_rotated_sphere_makes_contact_at_its_lowest_vertex() {
    for (height, depth) in [(0.52, 1.0), (0.6, 0.0)] {
        let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
        fixture.spawn_shape(
            Shape::Sphere,
            create_invisible_actor().position([0.0, height, 0.0]).rotation([40.0, 0.0, 30.0]),
        );
        fixture.renderer.update(0.0);
        assert_depth(&fixture.render_image(), [0.0; 3], depth);
    }
}

#[test]
fn a_sprite_deforms_the_ground_unless_it_is_lifted() {
    for (lift, depth) in [(0.0, 1.0), (0.3, 0.0)] {
        let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
        let image = Image::from_fn(16, 24, |_, _| [255; 4]);
        fixture.spawn_model(
            crate::sprites::create_sprite_model(image),
            create_invisible_actor().billboard(Billboard::Upright).lift(lift),
        );
        fixture.renderer.update(0.0);
        assert_depth(&fixture.render_image(), [0.0; 3], depth);
    }
}

#[test]
fn a_trail_recovers_linearly_except_under_a_standing_actor() {
    let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(10.0));
    walk_actor(&mut fixture, create_invisible_actor(), CROSSING_PATH, 0.1, 6);
    for (seconds, depth) in [(2.55, 0.75), (5.05, 0.5), (9.05, 0.1), (10.2, 0.0), (500.0, 0.0)] {
        fixture.renderer.update(seconds);
        let rendered = fixture.render_image();
        assert_depth(&rendered, [0.0; 3], depth);
        assert_depth(&rendered, CROSSING_PATH[1], 1.0);
    }
}

#[test]
fn a_trail_persists_while_it_is_off_screen() {
    let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(10.0));
    let actor = walk_actor(&mut fixture, create_invisible_actor(), CROSSING_PATH, 0.1, 6);
    fixture.renderer.despawn(actor).unwrap();
    fixture.camera = Camera::new([500.0, 50.0, 0.0], [500.0, 0.0, 0.0]).height(4.0);
    fixture.renderer.update(3.0);
    fixture.render_image();
    fixture.camera = create_top_camera(4.0);
    fixture.renderer.update(5.05);
    assert_depth(&fixture.render_image(), [0.0; 3], 0.5);
}

#[test]
fn a_teleport_breaks_the_trail() {
    let mut fixture = create_ground_scene(create_top_camera(16.0), create_black_dents(0.0));
    let actor = walk_actor(
        &mut fixture,
        create_invisible_actor().dent_radius(0.5),
        [Vec3::X * -7.0, Vec3::X * 7.0],
        1.0 / 60.0,
        1,
    );
    fixture.renderer.break_trail(actor).unwrap();
    move_actor(&mut fixture, actor, [7.0, 0.0, 4.0], 1.0);
    let rendered = fixture.render_image();
    for (x, z, depth) in
        [(-7.0, 0.0, 1.0), (0.0, 0.0, 0.0), (7.0, 0.0, 1.0), (7.0, 2.0, 0.0), (7.0, 4.0, 1.0)]
    {
        assert_depth(&rendered, [x, 0.0, z], depth);
    }
}

#[test]
fn a_trail_follows_a_hill_and_stays_off_the_ground_below() {
    let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
    let slope = fixture.spawn_model(
        create_terrain(8.0, 2, |point| 3.0 + point.x * 0.5),
        create_deformable_ground(create_black_dents(0.0)),
    );
    walk_actor(
        &mut fixture,
        create_invisible_actor(),
        CROSSING_PATH.map(|end| end.with_y(3.0 + end.x * 0.5)),
        1.0,
        3,
    );
    let rendered = fixture.render_image();
    [-1.4, 0.0, 0.7, 1.4].into_iter().for_each(|x| assert_depth(&rendered, [x, 0.0, 0.1], 1.0));
    assert_depth(&rendered, [0.0, 0.0, 0.28], 0.0);
    fixture.renderer.despawn(slope).unwrap();
    assert_eq!(fixture.render_image().count_color("#ffffff"), 256 * 256);
}

#[test]
fn planes_and_dense_meshes_are_displaced_without_cracks() {
    let dents = Dents { depth: 0.4, color: parse_color("#808080"), ..create_black_dents(0.0) };
    let create_plane = || Model::from(Shape::Plane);
    let grounds = [
        (create_plane(), create_deformable_ground(dents).scale(40.0), true),
        (
            create_plane(),
            create_deformable_ground(dents).scale([-40.0, 1.0, 900.0]).rotation([0.0, 30.0, 0.0]),
            true,
        ),
        (create_terrain(12.0, 120, |_| 0.0), create_deformable_ground(dents), true),
        (create_terrain(12.0, 4, |_| 0.0), create_deformable_ground(dents), false),
    ];
    for (model, ground, is_displaced) in grounds {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 8.0, 6.0], [0.0; 3]).height(4.0))
            .with_target([256; 2], Msaa::X4);
        fixture.spawn_model(model, ground);
        fixture.renderer.stamp(&Stamp::disc([0.0; 3], 1.5)).unwrap();
        for (x, y) in [(-0.4, -0.38), (0.4, -0.42)] {
            let tile =
                Object::prop().material(create_unlit_material("#ff0000")).receives(Receives::None).scale(0.3);
            fixture.spawn_shape(Shape::Plane, tile.position([x, y, 0.0]));
        }
        let rendered = fixture.render_image();
        rendered
            .assert_color([-0.4, -0.38, 0.0], parse_color(if is_displaced { "#ff0000" } else { "#808080" }));
        rendered.assert_color([0.4, -0.42, 0.0], parse_color("#808080"));
        assert!(rendered.pixels().all(|pixel| pixel[0] >= 0x7e), "the background is visible through a crack");
    }
}

#[test]
fn tessellating_a_plane_preserves_its_uvs() {
    let stripes = Image::from_fn(64, 64, |x, y| [(x * 4) as u8, (y * 4) as u8, 0, 255]);
    let ground = create_deformable_ground(Dents { color: Color::WHITE, ..create_black_dents(0.0) })
        .material(create_unlit_material("#ffffff").texture(stripes));
    let mut fixture = TestRenderer::new(create_top_camera(4.0));
    fixture.spawn_shape(Shape::Plane, ground.scale([3.0, 1.0, 2.0]).rotation([0.0, 20.0, 0.0]));
    let (smooth, triangles) = (fixture.render_image(), fixture.stats.triangles);
    fixture.renderer.stamp(&Stamp::line([-0.9, 0.0, 0.3], [1.9, 0.0, -0.3], 0.6)).unwrap();
    assert!(fixture.render_image().count_differences(&smooth, 2) < 4);
    assert!(fixture.stats.triangles > triangles + 100);
}

#[test]
fn the_slope_that_faces_away_from_the_sun_is_shaded() {
    let lightmap = Image::from_fn(1, 1, |_, _| [255; 4]);
    let ground = Object::ground().scale(40.0).dents(Dents {
        color: Color::WHITE,
        roughness: 0.0,
        ..create_black_dents(0.0)
    });
    for ground in
        [ground.clone(), ground.clone().material(create_unlit_material("#ffffff")), ground.lightmap(lightmap)]
    {
        let mut fixture = TestRenderer::new(create_top_camera(2.0));
        fixture.edit_environment(|environment| environment.sun.direction = vec3(0.0, -1.0, 1.0));
        fixture.spawn_shape(Shape::Plane, ground);
        fixture.renderer.stamp(&Stamp::line(CROSSING_PATH[0], CROSSING_PATH[1], 0.25)).unwrap();
        let rendered = fixture.render_image();
        rendered.assert_color([0.0, 0.0, -0.19], Shadows::default().color);
        rendered.assert_color([0.0; 3], Color::WHITE);
        assert!(rendered.sample_linear_green([0.0, 0.0, 0.19]) > 0.7);
    }
}

#[test]
fn footprints_alternate_a_stride_apart_at_any_frame_rate() {
    for steps in [1, 7, 144] {
        let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
        let footprints = Footprints { stride: 0.7, gap: 0.5, ..Footprints::default() };
        walk_actor(&mut fixture, create_invisible_actor().footprints(footprints), CROSSING_PATH, 1.0, steps);
        let rendered = fixture.render_image();
        for (x, side) in [(-0.8, -1.0), (-0.1, 1.0), (0.6, -1.0), (1.3, 1.0)] {
            assert_depth(&rendered, [x, 0.0, 0.25 * side], 1.0);
            assert_depth(&rendered, [x, 0.0, -0.25 * side], 0.0);
            assert_depth(&rendered, [x, 0.0, 0.0], 0.0);
        }
    }
}

#[test]
fn an_image_stamp_has_the_right_orientation() {
    let top_left = Image::from_fn(32, 32, |x, y| [0, 0, 0, if x < 16 && y < 16 { 255 } else { 0 }]);
    let top_left = Stamp::image(top_left, [0.0; 3], [2.0, 2.0]).strength(0.5);
    for degrees in [0.0_f32, 90.0] {
        let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
        assert!(fixture.renderer.stamp(&top_left.clone().turn(degrees)).unwrap());
        let (rendered, rotation) = (fixture.render_image(), Quat::from_rotation_y(degrees.to_radians()));
        for (x, z, depth) in [(-0.9, -0.9, 0.5), (0.5, -0.5, 0.0), (-0.5, 0.5, 0.0), (-1.1, -0.5, 0.0)] {
            assert_depth(&rendered, rotation * vec3(x, 0.0, z), depth);
        }
        fixture.renderer.clear_dents();
        assert_eq!(fixture.render_image().count_color("#ffffff"), 256 * 256);
    }
}

#[test]
fn invalid_stamps_and_routes_are_rejected() {
    let mut fixture = create_ground_scene(create_top_camera(4.0), create_black_dents(0.0));
    assert_eq!(fixture.renderer.stamp(&Stamp::disc([100.0, 0.0, 0.0], 1.0)), Ok(false));
    assert!(fixture.renderer.stamp(&Stamp::disc([f32::NAN; 3], 1.0)).is_err());
    assert!(fixture.renderer.stamp(&Stamp::disc([0.0; 3], -1.0)).is_err());
    let actor = fixture.spawn_shape(Shape::Capsule, create_invisible_actor());
    for times in [&[0.0][..], &[0.0, 0.0], &[0.0, 2.0, 1.0], &[0.0, f64::INFINITY]] {
        let waypoints: Vec<_> = times.iter().map(|&time| (time, Vec3::ZERO)).collect();
        assert!(fixture.renderer.set_trail_route(actor, &waypoints).is_err());
    }
}

#[test]
fn a_routed_trail_is_independent_of_update_history() {
    let waypoints = [(0.0, -3.0, -2.0), (2.3, 3.0, -1.0), (3.7, 0.0, 3.0), (6.1, -3.0, -2.0)];
    let waypoints = waypoints.map(|(time, x, z)| (time, vec3(x, 0.5, z)));
    for (recover, actor) in [
        (4.0, create_invisible_actor()),
        (0.0, create_invisible_actor()),
        (20.0, create_invisible_actor().footprints(Footprints::default())),
    ] {
        let render_sequence = |times: &mut dyn Iterator<Item = f64>| {
            let mut fixture = TestRenderer::new(Camera::new([0.0, 9.0, 9.0], [0.0; 3]));
            fixture.spawn_shape(
                Shape::Plane,
                Object::ground().scale(40.0).dents(Dents { recover, ..Dents::default() }),
            );
            let actor = fixture.spawn_shape(Shape::Capsule, actor.clone());
            fixture.renderer.set_trail_route(actor, &waypoints).unwrap();
            times.for_each(|time| fixture.renderer.update(time));
            fixture.renderer.update(15.0);
            fixture.render_image()
        };
        let single_frame = render_sequence(&mut [].into_iter());
        assert!(
            single_frame.pixels().filter(|pixel| (150..240).contains(&pixel[0]) && pixel[2] > 0x80).count()
                > 300
        );
        for rate in [10, 144] {
            let frames = &mut (0..15 * rate).map(|frame| f64::from(frame) / f64::from(rate));
            assert_eq!(
                render_sequence(frames).count_differences(&single_frame, 0),
                0,
                "at {rate} frames a second"
            );
        }
        assert_eq!(
            render_sequence(&mut [1e9].into_iter()).count_differences(&single_frame, 0),
            0,
            "after seeking backwards"
        );
    }
}

#[test]
fn a_trail_that_runs_into_the_distance_is_sharp_nearby() {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 2.0, 3.0], [0.0, 0.0, -3.0]).fov(60.0))
        .with_target([512; 2], Msaa::Off);
    fixture.spawn_shape(
        Shape::Plane,
        create_deformable_ground(Dents { depth: 0.0, ..create_black_dents(0.0) }).scale(400.0),
    );
    fixture.renderer.stamp(&Stamp::line([0.0, 0.0, 9.0], [0.0, 0.0, -60.0], 0.5)).unwrap();
    let rendered = fixture.render_image();
    (0..30).for_each(|metres| assert_depth(&rendered, [0.0, 0.0, -metres as f32], 1.0));
    assert_depth(&rendered, [0.23, 0.0, 0.0], 1.0);
    assert_depth(&rendered, [0.52, 0.0, 0.0], 0.0);
}

#[test]
fn cost_depends_on_visible_dents_and_not_on_ground_size() {
    let measure_counts = |side: f32, distant_stamp_count: u16| {
        let mut fixture = TestRenderer::new(create_top_camera(4.0));
        fixture.spawn_shape(Shape::Plane, create_deformable_ground(create_black_dents(0.0)).scale(side));
        fixture.render_image();
        assert_eq!((fixture.stats.passes, fixture.stats.draw_calls), (1, 1));
        for offset in (0..distant_stamp_count).map(|index| 10.0 + f32::from(index)) {
            assert!(fixture.renderer.stamp(&Stamp::disc([offset, 0.0, offset], 0.5)).unwrap());
        }
        walk_actor(&mut fixture, create_invisible_actor(), CROSSING_PATH, 1.0, 60);
        assert_depth(&fixture.render_image(), [0.0; 3], 1.0);
        let first = fixture.stats;
        fixture.render_image();
        assert_eq!((first.passes, fixture.stats.passes), (2, 1), "an unchanged map is not drawn again");
        (first.draw_calls, first.triangles, first.list_bytes)
    };
    assert_eq!(measure_counts(10.0, 0), measure_counts(10_000.0, 4000));
}

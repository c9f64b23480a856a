use kagee::glam::{Affine3A, Vec3};
use kagee::*;
use kagee_test_support::*;

const RED: &str = "#ff0000";

/// Creates a sway whose curve is the constant 1.
fn create_constant_sway(offset: [f32; 3]) -> Sway {
    Sway { curve: vec![[0.0, 1.0]], offset: offset.into(), ..Sway::default() }
}

fn create_wind_scene(camera: Camera, sway: Sway) -> TestRenderer {
    let mut fixture = TestRenderer::new(camera);
    fixture.edit_environment(|environment| _ = environment.sway.insert("wind".into(), sway));
    fixture
}

/// Creates the settings of a red pole from y = −2 to y = 2.
fn create_pole() -> Object {
    Object::default()
        .scale([0.2, 4.0, 0.2])
        .material(create_unlit_material(RED))
        .receives(Receives::None)
        .sway("wind")
}

/// Returns the mean x of the red pixels at height `y`, under `create_front_camera(8.0)`.
#[track_caller]
fn measure_centre_x(rendered: &RenderedImage, y: f32) -> f32 {
    let row = rendered.project_point([0.0, y, 0.0]).y as u32;
    let red: Vec<_> = (0..256).filter(|&x| rendered.image.pixel(x, row)[0] > 200).collect();
    assert!(!red.is_empty(), "no red pixel at height {y}");
    (red.iter().sum::<u32>() as f32 / red.len() as f32 - 127.5) / 32.0
}

#[track_caller]
fn assert_lean(rendered: &RenderedImage, base_x: f32, lean: f32) {
    for y in [-1.98, 0.02, 1.99] {
        let (actual, expected) = (measure_centre_x(rendered, y), base_x + lean * (y + 2.0) / 4.0);
        assert!((actual - expected).abs() < 0.035, "expected x = {expected} at height {y}, got {actual}");
    }
}

fn create_pole_sprite() -> Model {
    Sprite::from(std::sync::Arc::new(Image::from_fn(4, 64, |_, _| [255, 0, 0, 255]))).into_model().unwrap()
}

#[test]
fn the_top_moves_by_offset_times_value_in_world_space_and_the_base_is_fixed() {
    let sway = Sway { offset: Vec3::X * 1.5, ..Sway::default() };
    let mut fixture = create_wind_scene(create_front_camera(8.0), sway.clone());
    fixture.spawn_shape(Shape::Box, create_pole().sway_id(0).rotation([0.0, 120.0, 0.0]));
    for (time, value) in
        [(0.0, 0.0), (1.0, 1.0), (3.0, -1.0), (4e6 + 1.0, 1.0), (1.5, sway.smoothed().value(1.5))]
    {
        fixture.renderer.update(time);
        assert_lean(&fixture.render_image(), 0.0, 1.5 * value);
    }
}

#[test]
fn a_sway_id_shifts_the_phase_without_splitting_the_draw() {
    for (phases, id, value) in [(4, 1, 1.0), (4, 7, -1.0), (4, -1, -1.0), (64, 16, 1.0), (5000, 3750, -1.0)] {
        let mut fixture =
            create_wind_scene(create_front_camera(8.0), Sway { offset: Vec3::X, phases, ..Sway::default() });
        let object = fixture.spawn_shape(Shape::Box, create_pole().sway_id(id));
        assert_lean(&fixture.render_image(), 0.0, value);
        fixture.renderer.set_color(object, parse_color("#ffffffff") * parse_color("#fe0000")).unwrap();
        fixture.spawn_shape(Shape::Box, create_pole().sway_id(id + 1).position([0.0, 5.5, 0.0]));
        assert_lean(&fixture.render_image(), 0.0, value);
        assert_eq!((fixture.stats.draw_calls, fixture.stats.triangles), (1, 24));
    }
}

#[test]
fn weight_follows_the_height_of_the_whole_object() {
    let create_half = |y: f32| Node {
        translation: Vec3::Y * y,
        scale: Vec3::new(1.0, 0.5, 1.0),
        ..Model::from(Shape::Box).nodes.remove(0)
    };
    let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([2.0, 0.0, 0.0]));
    fixture.spawn_model(
        Model { nodes: vec![create_half(-0.25), create_half(0.25)], ..Model::default() },
        create_pole(),
    );
    assert_lean(&fixture.render_image(), 0.0, 2.0);
}

#[test]
fn a_tilted_object_is_measured_by_its_vertices() {
    let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([3.0, 0.0, 0.0]));
    fixture.spawn_shape(Shape::Sphere, create_pole().scale(4.0).rotation([0.0, 0.0, 45.0]));
    let rendered = fixture.render_image();
    assert!(
        (measure_centre_x(&rendered, 1.5) - 3.0 * 3.5 / 4.0).abs() < 0.1,
        "{}",
        measure_centre_x(&rendered, 1.5)
    );
}

#[test]
fn skinned_meshes_and_sprites_sway() {
    let mut mesh = Shape::Box.mesh();
    (mesh.joints, mesh.weights) = mesh.positions.iter().map(|_| ([0; 4], [1.0, 0.0, 0.0, 0.0])).unzip();
    let mut skinned = Model::from(mesh);
    skinned.nodes[0].skin = Some(0);
    skinned.nodes.push(Node::default());
    skinned.skins.push(Skin { joints: vec![(1, Affine3A::IDENTITY)] });
    let sprite = Object::default().position([0.0, -2.0, 0.0]).sway("wind").receives(Receives::None);
    let billboard = sprite.clone().billboard(Billboard::Camera).material(create_unlit_material("#ffffff"));
    for (model, object) in
        [(skinned, create_pole()), (create_pole_sprite(), sprite), (create_pole_sprite(), billboard)]
    {
        let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([-1.5, 0.0, 0.0]));
        fixture.spawn_model(model, object);
        assert_lean(&fixture.render_image(), 0.0, -1.5);
    }
}

#[test]
fn vertex_weights_replace_height_and_are_preserved_by_lod() {
    // A planar grid whose inner vertices differ only in weight: its centre moves and its ends do not.
    let mut mesh = Mesh::default();
    for (row, column) in (0..=32).flat_map(|row| (0..=32).map(move |column| (row, column))) {
        mesh.positions.push(Vec3::new(column as f32 / 32.0 - 0.5, row as f32 / 32.0 - 0.5, 0.0));
        mesh.sway.push(f32::from((8..=24).contains(&row) && (8..=24).contains(&column)));
        let corner = row * 33 + column;
        let cell = [0, 1, 34, 0, 34, 33].map(|step| corner + step);
        mesh.indices.extend(cell.into_iter().filter(|_| row < 32 && column < 32));
    }
    let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([3.0, 0.0, 0.0]));
    fixture.spawn_model(mesh, create_pole().scale([1.0, 4.0, 1.0]));
    let rendered = fixture.render_image();
    assert!(fixture.stats.triangles < 2048, "a coarser level is drawn");
    rendered.assert_color([3.1, 0.0, 0.0], parse_color(RED));
    assert!(measure_centre_x(&rendered, 1.8).abs() < 0.03);
}

#[test]
fn sway_applies_to_shadow_outline_silhouette_and_reflection() {
    let render_image = |sheared: bool, casts| {
        let mut fixture = create_wind_scene(
            Camera::new([0.0, 7.0, 14.0], [0.0, 0.5, 0.0]),
            Sway { offset: Vec3::X * 1.5, ..Sway::default() },
        );
        fixture.spawn_shape(Shape::Plane, Object::ground().scale(12.0).mirror(Mirror::default()));
        fixture.spawn_shape(
            Shape::Box,
            Object::prop()
                .position([0.0, 2.2, 2.5])
                .scale([5.0, 0.6, 0.1])
                .casts(Casts::None)
                .receives(Receives::None),
        );
        let outlined = create_unlit_material(RED).outline(Outline::pixels(3.0));
        let object = Object::default()
            .material(outlined)
            .casts(casts)
            .receives(Receives::None)
            .silhouette(parse_color("#00ff00"));
        let mut mesh =
            merge_shapes(&[(Shape::Box, Object::default().position([0.0, 1.0, 0.0]).scale([0.5, 2.0, 0.5]))]);
        if sheared {
            mesh.positions.iter_mut().for_each(|position| position.x += position.y * 0.75);
        }
        fixture.spawn_model(mesh, if sheared { object } else { object.sway("wind").sway_id(0) });
        [0.0, 2.5, 1.0].map(|time| {
            fixture.renderer.update(time);
            fixture.render_image()
        })
    };
    for casts in [Casts::Scenery, Casts::Low] {
        let ([upright, _, swayed], [.., sheared]) = (render_image(false, casts), render_image(true, casts));
        assert!(swayed.count_color("#00ff00") > 100);
        assert!(swayed.count_differences(&upright, 24) > 3000);
        assert!(swayed.count_differences(&sheared, 24) < 350, "{}", swayed.count_differences(&sheared, 24));
    }
}

#[test]
fn an_object_that_sways_in_from_off_screen_is_drawn() {
    let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([-4.0, 0.0, 0.0]));
    fixture.spawn_shape(Shape::Box, create_pole().position([6.0, 0.0, 0.0]));
    fixture.render_image().assert_color([2.1, 1.9, 0.0], parse_color(RED));
}

#[test]
fn a_hundred_or_a_hundred_thousand_plants_cost_the_same_draws_and_bytes() {
    let measure_counts = |count: u32| {
        let sway = Sway { gusts: Some(Gusts::default()), bend: Some(Bend::default()), ..Sway::default() };
        let mut fixture = create_wind_scene(Camera::new([0.0, 40.0, 30.0], [0.0; 3]).height(50.0), sway);
        fixture.spawn_shape(Shape::Plane, Object::ground().scale(44.0));
        fixture.spawn_shape(Shape::Box, Object::prop().position([0.0, 0.5, 0.0]));
        let side = count.isqrt() + 1;
        for index in 0..count {
            let [x, z] = [index % side, index / side].map(|cell| cell as f32 / side as f32 * 30.0 - 15.0);
            fixture.spawn_shape(Shape::Quad, Object::prop().position([x, 0.1, z]).scale(0.2).sway("wind"));
        }
        // A large batch is sorted into clusters once it has been static for a frame.
        for frame in 0..4 {
            fixture.renderer.update(f64::from(frame) / 60.0);
            fixture.render_image();
        }
        assert!(!fixture.stats.scenery_redrawn && fixture.stats.triangles > u64::from(count) * 4);
        (fixture.stats.draw_calls, fixture.stats.instance_bytes, fixture.stats.list_bytes)
    };
    let few = measure_counts(100);
    assert_eq!(few, measure_counts(100_000));
    assert_eq!((few.1, few.2), (67 * 16, 0));
}

#[test]
fn swaying_and_static_sprites_of_a_2d_scene_share_one_draw() {
    let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([1.0, 0.0, 0.0]));
    fixture.edit_environment(|environment| environment.world.sort_axis = Some(Vec3::new(0.0, 1.0, -1.0)));
    let mut fixture = fixture.with_target([256; 2], Msaa::Off);
    let model = fixture.renderer.add_model(create_pole_sprite()).unwrap();
    for index in 0..6 {
        let object = Object::default().position([index as f32 - 3.0, -2.0, index as f32 * 0.1]);
        fixture.renderer.spawn(model, &if index % 2 == 0 { object.sway("wind") } else { object }).unwrap();
    }
    let rendered = fixture.render_image();
    assert_eq!(fixture.stats.draw_calls, 1);
    for (x, y) in [(-2.5, 0.0), (-2.0, 0.0), (-0.5, 0.0), (0.0, 0.0), (2.0, 0.0)] {
        rendered.assert_color([x, y, 0.0], parse_color(RED));
    }
}

#[test]
fn a_gust_travels_in_the_direction_of_the_offset() {
    let gusts = Some(Gusts { strength: 2.0, spacing: 20.0, speed: 4.0 });
    let lean = |x: f32, time: f64| {
        let mut fixture = create_wind_scene(
            create_front_camera(8.0),
            Sway { curve: vec![[0.0, 0.0]], offset: Vec3::X * 0.5, gusts, ..Sway::default() },
        );
        fixture.spawn_model(create_pole_sprite(), Object::default().position([x, -2.0, 0.0]).sway("wind"));
        fixture.renderer.update(time);
        measure_centre_x(&fixture.render_image(), 1.99) - x
    };
    let leans = [0.0, 0.5, 1.0, 2.0, 3.0, 4.0].map(|time| {
        assert!((lean(-2.0, time) - lean(2.0, time + 1.0)).abs() < 0.035, "at {time}");
        lean(-2.0, time)
    });
    assert!(leans.iter().any(|lean| lean.abs() < 0.03) && leans.iter().any(|&lean| lean > 0.35), "{leans:?}");
    assert!(leans.iter().all(|lean| (-0.03..=1.03).contains(lean)), "{leans:?}");
}

#[test]
fn plants_bend_away_from_an_actor_among_them_and_rise_again() {
    let bend = Some(Bend { radius: 2.0, distance: 1.0 });
    let mut fixture =
        create_wind_scene(create_front_camera(8.0), Sway { bend, ..create_constant_sway([0.0; 3]) });
    fixture.spawn_shape(Shape::Box, create_pole());
    let body = Object::actor().material(create_unlit_material("#00ff00")).casts(Casts::None).scale(0.3);
    let actor = fixture.spawn_shape(Shape::Box, body.clone());
    for index in 0..200 {
        fixture.spawn_shape(Shape::Box, body.clone().position([index as f32 * 4.0 + 8.0, 0.0, 0.0]));
    }
    for (position, lean) in
        [([-0.5, -1.8, 0.0], 1.0), ([0.5, -1.8, 0.0], -1.0), ([2.5, -1.8, 0.0], 0.0), ([0.5, 3.0, 0.0], 0.0)]
    {
        let transform = body.clone().position(position).transform();
        fixture.renderer.set_transform(actor, transform).unwrap();
        let actual = measure_centre_x(&fixture.render_image(), 1.8);
        assert!((actual - lean).abs() < 0.06, "{actual} with the actor at {position:?}");
    }
}

#[test]
fn changing_a_sway_updates_its_objects_and_an_unknown_name_is_rejected() {
    let mut fixture = create_wind_scene(create_front_camera(8.0), create_constant_sway([1.0, 0.0, 0.0]));
    let object = fixture.spawn_shape(Shape::Box, create_pole());
    assert_lean(&fixture.render_image(), 0.0, 1.0);
    fixture.edit_environment(|environment| {
        _ = environment.sway.insert("wind".into(), create_constant_sway([-2.0, 0.0, 0.0]))
    });
    assert_lean(&fixture.render_image(), 0.0, -2.0);
    let error = fixture.renderer.set_object(object, &create_pole().sway("wnid")).unwrap_err();
    assert_eq!(error.to_string(), "no sway matches \"wnid\"; the names are: wind");
    fixture.renderer.set_object(object, &create_pole().sway("none")).unwrap();
    assert_lean(&fixture.render_image(), 0.0, 0.0);
    fixture.renderer.update(1.0);
    fixture.render_image();
}

fn create_tree_scene(events: Vec<SwayEvent>, trees: i32) -> (TestRenderer, Vec<ObjectId>) {
    let mut fixture =
        create_wind_scene(create_front_camera(8.0), Sway { events, phases: 16, ..Sway::default() });
    let trees = (0..trees).map(|id| fixture.spawn_shape(Shape::Cone, create_pole().sway_id(id))).collect();
    (fixture, trees)
}

/// Updates to each of `times`, and returns each event's time, name and index in `trees`.
fn collect_events(
    fixture: &mut TestRenderer,
    trees: &[ObjectId],
    times: impl Iterator<Item = f64>,
) -> Vec<(f64, String, usize)> {
    let mut events = Vec::new();
    for time in times {
        fixture.renderer.update(time);
        let tree = |id| trees.iter().position(|&tree| tree == id).unwrap();
        events.extend(
            fixture.renderer.events().map(|event| (event.time, event.name.to_owned(), tree(event.object))),
        );
    }
    events
}

#[test]
fn each_event_fires_once_per_loop_for_each_object_at_its_phase() {
    let (mut fixture, trees) =
        create_tree_scene(vec![SwayEvent::new(1.0, "snow"), SwayEvent::new(4.0, "end")], 20);
    let fired = collect_events(&mut fixture, &trees, [8.0].into_iter());
    assert!(fired.is_sorted_by(|a, b| a.0 <= b.0));
    assert_eq!(fired.len(), 20 * 2 * 2);
    for (tree, name, expected) in [
        (0, "snow", [1.0, 5.0]),
        (0, "end", [4.0, 8.0]),
        (1, "snow", [0.75, 4.75]),
        (4, "snow", [4.0, 8.0]),
        (19, "end", [3.25, 7.25]),
    ] {
        let times: Vec<_> =
            fired.iter().filter(|event| event.1 == name && event.2 == tree).map(|event| event.0).collect();
        assert_eq!(times, expected, "{name} of {tree}");
    }
}

#[test]
fn the_same_events_fire_at_any_frame_rate() {
    let collect_at_frame_rate = |fps: f64| {
        let (mut fixture, trees) = create_tree_scene(
            vec![SwayEvent::new(0.1, "snow").chance(0.25), SwayEvent::new(0.0, "loop")],
            100,
        );
        collect_events(&mut fixture, &trees, (0..=(40.0 * fps) as u32).map(|frame| f64::from(frame) / fps))
    };
    let expected_events = collect_at_frame_rate(10.0);
    for fps in [60.0, 144.0, 0.025] {
        assert_eq!(collect_at_frame_rate(fps), expected_events, "at {fps}");
    }
    let count = |name| expected_events.iter().filter(|event| event.1 == name).count();
    assert_eq!(count("loop"), 1000);
    assert!((200..300).contains(&count("snow")), "{}", count("snow"));
}

#[test]
fn only_live_visible_swaying_objects_fire_events() {
    let (mut fixture, mut trees) = create_tree_scene(vec![SwayEvent::new(1.0, "snow")], 4);
    fixture.renderer.update(4.0);
    trees.push(fixture.spawn_shape(Shape::Cone, create_pole().sway_id(8)));
    fixture.renderer.despawn(trees[0]).unwrap();
    fixture.renderer.set_visible(trees[1], false).unwrap();
    fixture.renderer.set_object(trees[2], &create_pole().sway("none")).unwrap();
    fixture.renderer.set_object(trees[3], &create_pole().sway_id(0)).unwrap();
    let fired = collect_events(&mut fixture, &trees, [8.0, 8.0, 2.0].into_iter());
    assert_eq!(fired, [(5.0, "snow".into(), 3), (7.0, "snow".into(), 4)]);
    assert!(fixture.renderer.events_between(0.0, 4.0).all(|event| event.object != trees[4]));
}

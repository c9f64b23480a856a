use kagee::glam::{Affine3A, Vec3};
use kagee::*;
use kagee_test_support::*;

fn create_sphere_grid_scene(count: u32) -> (TestRenderer, Vec<ObjectId>) {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 150.0, 120.0], [0.0; 3]));
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(110.0));
    let spawn_sphere = |index: u32| {
        let position = [(index + 50) % 100, (index / 100 + 50) % 100].map(|cell| cell as f32 - 50.0);
        fixture.spawn_shape(
            Shape::Sphere,
            Object::actor().position([position[0], 0.5, position[1]]).color(Color::srgb(
                index as u8,
                (index >> 8) as u8,
                200,
            )),
        )
    };
    let objects = (0..count).map(spawn_sphere).collect();
    (fixture, objects)
}

#[test]
fn draw_count_is_independent_of_the_number_of_tinted_instances() {
    let [one, many] = [1, 10_000].map(|count| {
        let (mut fixture, _) = create_sphere_grid_scene(count);
        fixture.camera.lens = Lens::Height(130.0);
        let colors: std::collections::HashSet<_> = fixture.render_image().pixels().collect();
        assert!(colors.len() > count as usize / 4);
        fixture.stats
    });
    assert_eq!((one.draw_calls, one.passes), (many.draw_calls, many.passes));
}

#[test]
fn materials_that_differ_only_in_colour_share_a_draw() {
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    for (x, color) in [(-1.0, "#f00"), (1.0, "#0f0")] {
        fixture.spawn_shape(
            Shape::Box,
            Object::prop().casts(Casts::None).position([x, 0.0, 0.0]).material(create_unlit_material(color)),
        );
    }
    let rendered = fixture.render_image();
    rendered.assert_color([-1.0, 0.0, 0.0], parse_color("#f00"));
    rendered.assert_color([1.0, 0.0, 0.0], parse_color("#0f0"));
    assert_eq!((fixture.stats.draw_calls, fixture.stats.passes), (1, 1));
}

#[test]
fn only_changed_instance_data_is_uploaded() {
    let (mut fixture, objects) = create_sphere_grid_scene(2000);
    fixture.render_image();
    assert!(fixture.stats.instance_bytes > 2000 * 48);
    fixture.render_image();
    assert_eq!((fixture.stats.instance_bytes, fixture.stats.list_bytes, fixture.stats.passes), (0, 0, 1));
    fixture.camera.position.x += 30.0;
    fixture.renderer.update(1.0);
    fixture.render_image();
    assert_eq!(fixture.stats.instance_bytes, 0);
    fixture.renderer.set_transform(objects[7], Affine3A::from_translation(Vec3::Y)).unwrap();
    fixture.render_image();
    assert!((1..=96).contains(&fixture.stats.instance_bytes));
}

#[test]
fn objects_outside_the_frustum_are_culled() {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 0.0, 10.0], [0.0; 3]));
    for position in [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [6.0, 0.0, 0.0], [0.0, -6.0, 0.0], [0.0, 0.0, 12.0]] {
        fixture.spawn_shape(
            Shape::Box,
            Object::prop().casts(Casts::None).position(position).material(create_unlit_material("#fff")),
        );
    }
    fixture.render_image().assert_color([2.6, 0.0, 0.0], Color::WHITE);
    assert_eq!(fixture.stats.triangles, 24);
}

#[test]
fn a_small_sphere_uses_a_coarse_lod_and_stays_round() {
    let mut fixture = TestRenderer::new(create_front_camera(12.8));
    fixture.spawn_shape(
        Shape::Sphere,
        Object::prop().casts(Casts::None).material(create_unlit_material("#fff")),
    );
    let area = fixture.render_image().count_color("#fff");
    assert!(area.abs_diff(314) < 20, "{area}");
    assert!(
        fixture.stats.triangles < Shape::Sphere.mesh().indices.len() as u64 / 3 / 4,
        "{}",
        fixture.stats.triangles
    );
}

#[test]
fn clip_planes_include_very_near_and_very_far_objects() {
    let mut fixture = TestRenderer::new(Camera::new([0.0; 3], [0.0, 0.0, -1.0]));
    for (x, depth, color) in [(-0.1, 0.15, "#f00"), (0.1, 5000.0, "#0f0")] {
        fixture.spawn_shape(
            Shape::Quad,
            Object::prop()
                .casts(Casts::None)
                .position([x * depth, 0.0, -depth])
                .scale(depth * 0.1)
                .material(create_unlit_material(color)),
        );
    }
    let rendered = fixture.render_image();
    rendered.assert_color([-0.1, 0.0, -1.0], parse_color("#f00"));
    rendered.assert_color([0.1, 0.0, -1.0], parse_color("#0f0"));
}

#[test]
fn an_incrementally_edited_scene_matches_a_rebuilt_one() {
    let mut random = fastrand::Rng::with_seed(7);
    let camera = Camera::new([0.0, 14.0, 12.0], [0.0; 3]);
    let ground = Object::ground().scale(12.0).position([-0.5, -0.5, -0.5]);
    let create_random_object = |random: &mut fastrand::Rng, slot: usize| {
        let position =
            [(slot % 5) as f32 * 1.3 + random.f32() * 0.1, random.f32() * 0.2, (slot / 5) as f32 * 1.3];
        let object =
            [Object::actor(), Object::prop(), Object::prop().casts(Casts::High)][random.usize(..3)].clone();
        let object = object
            .position(position)
            .scale([[1.0, -1.0][random.usize(..2)], 1.0, 1.0])
            .visible(random.u8(..5) > 0);
        object.color(Color::srgb(random.u8(..), random.u8(..), 90)).opacity([1.0, 0.5][random.usize(..2)])
    };
    let mut edited = TestRenderer::new(camera);
    edited.spawn_shape(Shape::Plane, ground.clone());
    let mut slots: Vec<Option<(ObjectId, Object)>> = vec![None; 20];
    for step in 0..300 {
        let slot = random.usize(..slots.len());
        let object = create_random_object(&mut random, slot);
        slots[slot] = match slots[slot].take() {
            None => Some((edited.spawn_shape(Shape::Box, object.clone()), object)),
            Some((id, _)) if random.u8(..4) == 0 => edited.renderer.despawn(id).map(|()| None).unwrap(),
            Some((id, _)) => edited.renderer.set_object(id, &object).map(|()| Some((id, object))).unwrap(),
        };
        if step % 3 == 0 {
            edited.renderer.update(f64::from(step));
        }
        if step % 30 == 29 {
            let mut rebuilt = TestRenderer::new(camera);
            rebuilt.spawn_shape(Shape::Plane, ground.clone());
            slots
                .iter()
                .flatten()
                .for_each(|(_, object)| _ = rebuilt.spawn_shape(Shape::Box, object.clone()));
            assert_eq!(
                edited.render_image().count_differences(&rebuilt.render_image(), 2),
                0,
                "after step {step}"
            );
        }
    }
}

#[test]
fn stale_and_foreign_handles_are_errors() {
    let (mut fixture, mut other) =
        (TestRenderer::new(create_front_camera(2.0)), TestRenderer::new(create_front_camera(2.0)));
    let model = fixture.renderer.add_model(Model::from(Shape::Box)).unwrap();
    let object = fixture.renderer.spawn(model, &Object::prop()).unwrap();
    other.spawn_shape(Shape::Box, Object::prop());
    assert_eq!(other.renderer.despawn(object), Err(Error::Stale("object")));
    assert!(fixture.renderer.set_transform(object, Affine3A::NAN).is_err());
    fixture.renderer.remove_model(model).unwrap();
    assert_eq!(fixture.renderer.set_visible(object, false), Err(Error::Stale("object")));
    assert_eq!(fixture.renderer.spawn(model, &Object::prop()), Err(Error::Stale("model")));
    assert_eq!(fixture.render_image().count_color("#000040"), 256 * 256);
}

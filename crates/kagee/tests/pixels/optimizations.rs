use kagee::glam::Affine3A;
use kagee::*;
use kagee_test_support::*;

/// Creates a grid of spheres, spawned in scrambled order, with a few near the camera and many far from it.
fn create_sphere_grid_scene(side: u32) -> (TestRenderer, Vec<ObjectId>) {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 5.0, 12.0], [0.0, 0.0, 4.0]));
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(200.0));
    let spawn = |index: u32| {
        let scattered = index * 7919 % (side * side);
        let [x, z] = [scattered % side, scattered / side].map(|cell| (cell as f32 - (side / 2) as f32) * 2.0);
        fixture.spawn_shape(Shape::Sphere, Object::prop().position([x, 0.5, z]).color(parse_color("#c86")))
    };
    let spheres = (0..side * side).map(spawn).collect();
    (fixture, spheres)
}

fn update_until_static(fixture: &mut TestRenderer) {
    (0..3).for_each(|_| fixture.renderer.update(0.0));
}

#[test]
fn cluster_culling_changes_no_pixel() {
    let (mut fixture, spheres) = create_sphere_grid_scene(24);
    let unsorted = fixture.render_image();
    let triangles = fixture.stats.triangles;
    update_until_static(&mut fixture);
    fixture.renderer.set_transform(spheres[0], Affine3A::from_translation([9e3; 3].into())).unwrap();
    fixture
        .renderer
        .set_transform(spheres[0], Affine3A::from_translation([-24.0, 0.5, -24.0].into()))
        .unwrap();
    assert_eq!(fixture.render_image().count_differences(&unsorted, 0), 0);

    // Clustering has reordered the instances, so these calls must resolve the new locations.
    for (index, &sphere) in spheres.iter().enumerate().step_by(5) {
        match index % 2 {
            0 => fixture.renderer.despawn(sphere).unwrap(),
            _ => fixture
                .renderer
                .set_transform(
                    sphere,
                    Affine3A::from_translation([index as f32 / 50.0 - 5.0, 2.0, 0.0].into()),
                )
                .unwrap(),
        }
    }
    let culled = fixture.render_image();
    assert!(culled.count_differences(&unsorted, 8) > 200);
    fixture.canvas.view.set_shortcuts(Shortcuts { culling: false, ..Shortcuts::default() });
    assert_eq!(fixture.render_image().count_differences(&culled, 0), 0);
    assert!(fixture.stats.triangles > triangles);
}

#[test]
fn far_instances_of_a_batch_take_fewer_triangles_than_near_ones() {
    let triangles = |depths: &[f32]| {
        let mut fixture = TestRenderer::new(Camera::new([0.0; 3], [0.0, 0.0, -1.0]));
        for &depth in depths {
            fixture.spawn_shape(
                Shape::Sphere,
                Object::prop().casts(Casts::None).position([depth * 0.2, 0.0, -depth]),
            );
        }
        fixture.render_image();
        fixture.stats.triangles
    };
    let [near, far] = [2.0, 60.0].map(|depth| triangles(&[depth]));
    assert!(far * 4 < near);
    assert_eq!(triangles(&[2.0, 60.0]), near + far);
}

#[test]
fn optimizations_change_under_one_percent_of_pixels() {
    let (mut fixture, _) = create_sphere_grid_scene(24);
    let optimized = fixture.render_image();
    let triangles = fixture.stats.triangles;
    fixture.canvas.view.set_shortcuts(Shortcuts::NONE);
    let exact = fixture.render_image();
    assert!(fixture.stats.triangles > triangles * 4);
    let fraction = optimized.count_differences(&exact, 24) as f32 / exact.pixels().count() as f32;
    assert!(fraction < 0.01, "{fraction}");
}

#[test]
fn lod_transitions_do_not_pop_as_the_camera_recedes() {
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    fixture.spawn_shape(
        Shape::Sphere,
        Object::prop().casts(Casts::None).material(create_unlit_material("#0f0")),
    );
    let mut levels = Vec::new();
    for step in 0..60 {
        fixture.camera = Camera::new([0.0, 0.0, 1.6 * 1.05_f32.powi(step)], [0.0; 3]);
        let [exact, optimized] = [Shortcuts::NONE, Shortcuts::default()].map(|shortcuts| {
            fixture.canvas.view.set_shortcuts(shortcuts);
            fixture.render_image().count_color("#0f0") as f32
        });
        levels.push(fixture.stats.triangles);
        let radius = |area: f32| (area / std::f32::consts::PI).sqrt();
        assert!(
            (radius(exact) - radius(optimized)).abs() < 0.63,
            "step {step}: {exact} and {optimized} pixels"
        );
    }
    levels.dedup();
    assert!(levels.len() > 3, "{levels:?}");
}

#[test]
fn lod_preserves_the_contour_of_a_mesh_with_duplicated_back_faces() {
    let rim =
        (0..24).map(|step| glam::Vec2::from_angle(step as f32 / 24.0 * std::f32::consts::TAU).extend(0.0));
    let fan = (1..23).flat_map(|step| [0, step, step + 1, 0, step + 1, step]);
    let leaf = Mesh { positions: rim.collect(), indices: fan.collect(), ..Mesh::default() };
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    fixture.spawn_model(leaf, Object::prop().material(create_unlit_material("#0f0")));
    let area = fixture.render_image().count_color("#0f0") as f32 / (64.0 * 64.0);
    assert!((area - 3.1).abs() < 0.05, "{area}");
}

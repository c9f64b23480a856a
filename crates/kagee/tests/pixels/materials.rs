use kagee::glam::Vec4;
use kagee::*;
use kagee_test_support::*;

fn create_object_at_depth(material: Material, z: f32) -> Object {
    Object::prop().position([0.0, 0.0, z]).material(material).casts(Casts::None)
}

#[test]
fn an_unlit_colour_is_exact_on_every_face() {
    let mut fixture =
        TestRenderer::new(Camera::new([3.0, -2.0, -4.0], [0.0; 3])).with_target([128; 2], Msaa::X4);
    fixture.spawn_shape(Shape::Box, Object::prop().material(create_unlit_material("#336699")));
    let rendered = fixture.render_image();
    for side in [[0.5, 0.0, 0.0], [0.0, -0.5, 0.0], [0.0, 0.0, -0.5]] {
        assert_eq!(rendered.sample_color(side), [0x33, 0x66, 0x99, 255]);
    }
}

#[test]
fn blends_follow_their_formulas_in_linear_light() {
    let (destination, source) = (parse_color("#804020").rgb(), parse_color("#4080c0").rgb());
    for (blend, expected) in [
        (Blend::Alpha, destination.lerp(source, 0.5)),
        (Blend::Add, destination + source * 0.5),
        (Blend::Multiply, destination.lerp(destination * source, 0.5)),
    ] {
        let mut fixture = TestRenderer::new(create_front_camera(2.0));
        fixture.spawn_shape(
            Shape::Quad,
            create_object_at_depth(create_unlit_material("#4080c0").blend(blend), 1.0).opacity(0.5),
        );
        fixture.spawn_shape(Shape::Quad, create_object_at_depth(create_unlit_material("#804020"), 0.0));
        fixture.render_image().assert_color([0.0; 3], Color(expected.extend(1.0)));
    }
}

#[test]
fn translucent_objects_are_drawn_back_to_front_across_batches() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| environment.world.background = Color::BLACK.into());
    for (shape, color, z) in
        [(Shape::Quad, "#f00", 4.0), (Shape::Quad, "#00f", 0.0), (Shape::Box, "#0f0", 2.0)]
    {
        fixture.spawn_shape(shape, create_object_at_depth(create_unlit_material(color), z).opacity(0.5));
    }
    fixture.render_image().assert_color([0.0; 3], Color(Vec4::new(0.5, 0.25, 0.125, 1.0)));
}

#[test]
fn a_flash_tints_one_object_and_ends() {
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    let [flashed, _] = [-1.0, 1.0].map(|x| {
        fixture.spawn_shape(
            Shape::Quad,
            Object::actor().position([x, 0.0, 0.0]).material(create_unlit_material("#000")),
        )
    });
    fixture.renderer.set_flash(flashed, parse_color("#f00").with_alpha(0.25)).unwrap();
    let rendered = fixture.render_image();
    rendered.assert_color([-1.0, 0.0, 0.0], Color(Vec4::new(0.25, 0.0, 0.0, 1.0)));
    rendered.assert_color([1.0, 0.0, 0.0], Color::BLACK);
    fixture.renderer.set_flash(flashed, Color::CLEAR).unwrap();
    fixture.render_image().assert_color([-1.0, 0.0, 0.0], Color::BLACK);
}

#[test]
fn a_transparent_background_gives_straight_alpha() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0)).with_target([64; 2], Msaa::X4);
    fixture.edit_environment(|environment| environment.world.background = Color::CLEAR.into());
    fixture.spawn_shape(
        Shape::Quad,
        create_object_at_depth(create_unlit_material("#ff804080"), 0.0).rotation([0.0, 0.0, 20.0]),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([0.0; 3], parse_color("#ff804080"));
    assert_eq!(rendered.sample_color([0.9, 0.9, 0.0]), [0; 4]);
    let edge: Vec<_> = rendered.pixels().filter(|pixel| (1..120).contains(&pixel[3])).collect();
    assert!(
        edge.len() > 50 && edge.iter().all(|pixel| pixel[0] > 245 && pixel[1].abs_diff(128) < 8),
        "{edge:?}"
    );
}

#[test]
fn a_minified_texture_converges_to_its_mean_colour() {
    let checkerboard =
        Image::from_fn(512, 512, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let mut fixture = TestRenderer::new(create_front_camera(7.0));
    fixture.spawn_shape(
        Shape::Quad,
        create_object_at_depth(create_unlit_material("#fff").texture(checkerboard), 0.0),
    );
    assert!(fixture.render_image().count_color("#bcbcbc") >= 36 * 36);
}

#[test]
fn a_texture_wider_than_the_device_allows_is_scaled_down() {
    let width = GPU.device.limits().max_texture_dimension_2d * 2 + 3;
    let halves =
        Image::from_fn(width, 3, |x, _| if x < width / 2 { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    let mut fixture = TestRenderer::new(create_front_camera(1.0));
    fixture
        .spawn_shape(Shape::Quad, create_object_at_depth(create_unlit_material("#fff").texture(halves), 0.0));
    let rendered = fixture.render_image();
    rendered.assert_color([-0.25, 0.0, 0.0], parse_color("#f00"));
    rendered.assert_color([0.25, 0.0, 0.0], parse_color("#0f0"));
}

#[test]
fn plane_and_quad_uvs_are_as_documented() {
    let corners =
        std::sync::Arc::new(Image::from_fn(8, 8, |x, y| [(x / 4 * 255) as u8, (y / 4 * 255) as u8, 0, 255]));
    for (shape, camera, [origin, u]) in [
        (Shape::Plane, create_top_camera(1.0), [[-0.25, 0.0, -0.25], [0.25, 0.0, -0.25]]),
        (Shape::Quad, create_front_camera(1.0), [[-0.25, 0.25, 0.0], [0.25, 0.25, 0.0]]),
    ] {
        let mut fixture = TestRenderer::new(camera);
        fixture.spawn_shape(
            shape,
            create_object_at_depth(create_unlit_material("#fff").texture(corners.clone()), 0.0),
        );
        let rendered = fixture.render_image();
        rendered.assert_color(origin, parse_color("#000"));
        rendered.assert_color(u, parse_color("#f00"));
    }
}

#[test]
fn a_background_image_fills_the_view_and_keeps_its_aspect_ratio() {
    let stripes = Image::from_fn(64, 16, |x, _| {
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]][x as usize / 16]
    });
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| environment.world.background = Background::Image(stripes.into()));
    let rendered = fixture.render_image();
    rendered.assert_color([-0.99, 0.99, 0.0], parse_color("#0f0"));
    rendered.assert_color([0.99, -0.99, 0.0], parse_color("#00f"));
}

#[test]
fn changing_a_named_material_updates_its_objects_atomically() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| {
        _ = environment.materials.insert("paint".into(), create_unlit_material("#f00"))
    });
    fixture.spawn_shape(Shape::Quad, Object::prop().material("paint"));
    fixture.render_image().assert_color([0.0; 3], parse_color("#f00"));
    fixture.edit_environment(|environment| {
        _ = environment.materials.insert("paint".into(), create_unlit_material("#0f0"))
    });
    let error = fixture.renderer.set_environment(Environment::default()).unwrap_err();
    assert!(error.to_string().contains("\"paint\""), "{error}");
    fixture.render_image().assert_color([0.0; 3], parse_color("#0f0"));
}

#[test]
fn a_faded_model_shows_only_its_nearest_surface() {
    let create_node = |z: f32, color| {
        let primitive = Primitive {
            mesh: Shape::Box.mesh().into(),
            material: create_unlit_material(color).into(),
            ..Primitive::default()
        };
        Node { translation: [0.0, 0.0, z].into(), primitives: vec![primitive], ..Node::default() }
    };
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| environment.world.background = Color::BLACK.into());
    let model = Model { nodes: vec![create_node(0.0, "#f00"), create_node(2.0, "#0f0")], ..Model::default() };
    fixture.spawn_model(
        model,
        Object::actor()
            .opacity(0.5)
            .material(Material::default().outline(Outline::metres(0.1).color(parse_color("#00f")))),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([0.0; 3], Color(Vec4::new(0.0, 0.5, 0.0, 1.0)));
    rendered.assert_color([0.55, 0.0, 0.0], Color(Vec4::new(0.0, 0.0, 0.5, 1.0)));
}

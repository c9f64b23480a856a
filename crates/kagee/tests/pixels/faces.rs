use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

const SKIN: &str = "#ffd0b0";
const HAIR: &str = "#2040ff";
const BROW: &str = "#802000";
const METHODS: [ShowMethod; 3] = [ShowMethod::Order, ShowMethod::Stencil, ShowMethod::Alpha];
const BROW_POSITION: Vec3 = Vec3::new(0.0, 0.2, 0.52);

fn create_node(name: &str, shape: Shape, position: Vec3, scale: [f32; 3], material: Material) -> Node {
    let primitive = Primitive {
        mesh: shape.mesh().into(),
        material: material.into(),
        material_name: name.into(),
        ..Primitive::default()
    };
    Node { translation: position, scale: scale.into(), primitives: vec![primitive], ..Node::default() }
}

/// Creates a cubic head with one long brow, and thick outlined hair over its upper half.
fn create_head(brow: Material) -> Model {
    let nodes = vec![
        create_node("Face", Shape::Box, Vec3::ZERO, [1.0; 3], create_unlit_material(SKIN)),
        create_node(
            "Hair_Brown",
            Shape::Box,
            Vec3::Y * 0.35,
            [1.4, 0.7, 1.4],
            create_unlit_material(HAIR).outline(Outline::metres(0.03)),
        ),
        create_node("Eyebrows", Shape::Quad, BROW_POSITION, [0.6, 0.12, 1.0], brow.double_sided(true)),
    ];
    Model { nodes, ..Model::default() }
}

fn create_show_through_actor(show: impl Into<ShowThrough>) -> Object {
    Object::actor().casts(Casts::None).show_through(show)
}

#[test]
fn brows_show_through_their_own_hair_from_every_angle_that_sees_the_face() {
    for method in METHODS {
        let mut fixture = TestRenderer::new(create_front_camera(3.0)).with_target([128; 2], Msaa::X4);
        fixture.spawn_model(create_head(create_unlit_material(BROW)), create_show_through_actor(method));
        for (azimuth, elevation) in [
            (0.0, 0.0),
            (65.0, 0.0),
            (-65.0, 20.0),
            (0.0, 55.0),
            (30.0, -45.0),
            (110.0, 0.0),
            (180.0, 0.0),
            (200.0, 50.0),
        ] {
            let [azimuth, elevation] =
                [azimuth, elevation].map(|degrees: f32| Vec2::from_angle(degrees.to_radians()));
            fixture.camera = Camera::new(
                Vec3::new(azimuth.y * elevation.x, elevation.y, azimuth.x * elevation.x) * 5.0,
                [0.0; 3],
            );
            let rendered = fixture.render_image();
            if azimuth.x > 0.0 {
                [-0.2, 0.0, 0.2]
                    .into_iter()
                    .for_each(|x| rendered.assert_color(BROW_POSITION + Vec3::X * x, parse_color(BROW)));
            } else {
                assert_eq!(rendered.count_color(BROW), 0, "{method:?} from behind");
            }
        }
    }
}

#[test]
fn brows_never_show_through_another_object_or_another_instances_hair() {
    for method in METHODS {
        let mut fixture = TestRenderer::new(create_front_camera(3.0));
        let model = fixture.renderer.add_model(create_head(create_unlit_material(BROW))).unwrap();
        fixture.renderer.spawn(model, &create_show_through_actor(method)).unwrap();
        // Only the second instance's hair covers the right end of the brow.
        fixture.renderer.spawn(model, &create_show_through_actor(method).position([0.8, -0.4, 3.0])).unwrap();
        // The first box is inside the hair, just in front of the brow.
        fixture.spawn_shape(
            Shape::Box,
            Object::actor().position([-0.25, 0.2, 0.56]).scale(0.05).material(create_unlit_material("#0f0")),
        );
        fixture.spawn_shape(
            Shape::Box,
            Object::actor().position([-0.12, 0.2, 2.0]).scale(0.08).material(create_unlit_material("#0f0")),
        );
        let rendered = fixture.render_image();
        for (x, y, color) in
            [(0.0, 0.2, BROW), (0.2, 0.2, HAIR), (-0.25, 0.2, HAIR), (-0.12, 0.2, "#0f0"), (0.8, -0.2, BROW)]
        {
            rendered.assert_color([x, y, 0.0], parse_color(color));
        }
    }
}

#[test]
fn more_overlapping_heads_than_stencil_ids_all_show_their_brows() {
    for method in METHODS {
        let mut fixture = TestRenderer::new(create_front_camera(40.0)).with_target([1024; 2], Msaa::Off);
        // A long, thin pole in each head's hair makes the bounds of all heads overlap.
        let mut head = create_head(create_unlit_material(BROW));
        let hair = create_unlit_material(HAIR);
        head.nodes.push(create_node("Hair_X", Shape::Box, Vec3::Y * 0.65, [80.0, 0.02, 0.02], hair.clone()));
        head.nodes.push(create_node("Hair_Y", Shape::Box, Vec3::X * 0.65, [0.02, 80.0, 0.02], hair));
        let model = fixture.renderer.add_model(head).unwrap();
        let positions = (0..80).map(|index| {
            Vec3::new((index % 9) as f32 * 3.0 - 12.0, (index / 9) as f32 * 3.0 - 12.0, index as f32 * -0.1)
        });
        for position in positions.clone() {
            fixture.renderer.spawn(model, &create_show_through_actor(method).position(position)).unwrap();
        }
        let rendered = fixture.render_image();
        for position in positions {
            rendered.assert_color(position + BROW_POSITION, parse_color(BROW));
            rendered.assert_color(position + Vec3::Y * 0.45, parse_color(HAIR));
        }
    }
}

#[test]
fn three_hundred_heads_each_show_only_their_own_brows_in_few_draws() {
    let mut fixture = TestRenderer::new(create_front_camera(42.0)).with_target([1260; 2], Msaa::Off);
    let model = fixture.renderer.add_model(create_head(create_unlit_material(BROW))).unwrap();
    let positions = (0..150)
        .map(|index| Vec3::new((index % 13) as f32 * 3.0 - 19.0, (index / 13) as f32 * 3.0 - 18.0, 0.0));
    for position in positions.clone().flat_map(|position| [position, position + Vec3::new(0.8, -0.4, 3.0)]) {
        fixture
            .renderer
            .spawn(model, &create_show_through_actor(ShowMethod::Stencil).position(position))
            .unwrap();
    }
    let rendered = fixture.render_image();
    for position in positions {
        for (x, y, color) in [(-0.1, 0.2, BROW), (0.2, 0.2, HAIR), (0.8, -0.2, BROW)] {
            rendered.assert_color(position + Vec3::new(x, y, 0.0), parse_color(color));
        }
    }
    assert!(fixture.stats.draw_calls <= 50, "{}", fixture.stats.draw_calls);
}

#[test]
fn each_method_blends_as_documented() {
    let mix_colors = |base: &str, overlay: &str, factor: f32| {
        Color(parse_color(base).0.lerp(parse_color(overlay).0, factor))
    };
    let half = Image::from_fn(1, 1, |_, _| [255, 255, 255, 128]);
    let create_translucent_material =
        || create_unlit_material(BROW).texture(half.clone()).blend(Blend::Alpha);
    let create_settings = |method, color: Option<&str>| ShowThrough {
        method,
        opacity: 0.5,
        color: color.map(parse_color),
        ..ShowThrough::default()
    };
    for (brow, show, expected) in [
        (create_unlit_material(BROW), create_settings(ShowMethod::Order, None), parse_color(BROW)),
        (
            create_translucent_material(),
            create_settings(ShowMethod::Order, None),
            mix_colors(SKIN, BROW, 0.5),
        ),
        (
            create_unlit_material(BROW),
            create_settings(ShowMethod::Stencil, None),
            mix_colors(HAIR, BROW, 0.5),
        ),
        (
            create_translucent_material(),
            create_settings(ShowMethod::Stencil, Some("#0f0")),
            mix_colors(HAIR, "#0f0", 0.5),
        ),
        (
            create_translucent_material(),
            create_settings(ShowMethod::Alpha, None),
            mix_colors(HAIR, BROW, 0.25),
        ),
        (
            create_unlit_material(BROW),
            ShowThrough { distance: 0.25, ..ShowMethod::Offset.into() },
            parse_color(BROW),
        ),
        (
            create_unlit_material(BROW),
            ShowThrough { distance: 0.1, ..ShowMethod::Offset.into() },
            parse_color(HAIR),
        ),
        (create_unlit_material(BROW), ShowMethod::None.into(), parse_color(HAIR)),
    ] {
        let mut fixture = TestRenderer::new(create_front_camera(3.0));
        fixture.edit_environment(|environment| environment.world.background = Color::CLEAR.into());
        fixture.spawn_model(create_head(brow), create_show_through_actor(show));
        let rendered = fixture.render_image();
        rendered.assert_color(BROW_POSITION, expected);
        rendered.assert_color([0.0, 0.4, 0.0], parse_color(HAIR));
    }
}

#[test]
fn the_colour_applies_only_under_the_hair_and_its_outline_does_not_cut_the_brow() {
    let mut model = create_head(create_unlit_material(BROW));
    // The hair covers the left half of the brow, and its outline crosses the brow.
    (model.nodes[1].translation, model.nodes[1].scale) =
        (Vec3::new(-0.3, 0.2, 0.7), Vec3::new(0.6, 0.6, 0.1));
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.spawn_model(
        model,
        create_show_through_actor(ShowThrough { color: Some(parse_color("#0f0")), ..ShowThrough::default() }),
    );
    let rendered = fixture.render_image();
    for (x, y, color) in [
        (-0.15, 0.2, parse_color("#0f0")),
        (0.015, 0.2, parse_color("#0f0")),
        (0.15, 0.2, parse_color(BROW)),
        (0.015, 0.4, Outline::default().color),
    ] {
        rendered.assert_color([x, y, 0.0], color);
    }
}

#[test]
fn an_alpha_tested_brow_follows_skinning_and_morph_targets() {
    let left_half = Image::from_fn(16, 1, |x, _| [255, 255, 255, if x < 8 { 255 } else { 0 }]);
    let mut model = create_head(create_unlit_material(BROW).texture(left_half).blend(Blend::Cutout));
    for node in &mut model.nodes {
        let mut mesh = (*node.primitives[0].mesh).clone();
        mesh.positions.iter_mut().for_each(|position| *position = *position * node.scale + node.translation);
        let count = mesh.positions.len();
        (mesh.joints, mesh.weights) = (vec![[0; 4]; count], vec![[1.0, 0.0, 0.0, 0.0]; count]);
        mesh.morph_targets.extend(
            (count == 4).then(|| MorphTarget { positions: vec![Vec3::Y * 0.2; 4], ..MorphTarget::default() }),
        );
        (node.primitives[0].mesh, node.skin, node.weights) = (mesh.into(), Some(0), vec![1.0]);
    }
    model.nodes.push(Node::default());
    model.skins = vec![Skin { joints: vec![(3, glam::Affine3A::IDENTITY)] }];
    model.clips = vec![crate::skinning::create_clip(
        "slide",
        3,
        animation::Keys::Translation(vec![Vec3::ZERO, Vec3::X]),
    )];
    for method in METHODS {
        let mut fixture = TestRenderer::new(create_front_camera(3.0));
        fixture.spawn_model(model.clone(), create_show_through_actor(method).animation("slide"));
        fixture.renderer.update(0.5);
        let rendered = fixture.render_image();
        for (x, y, color) in [(0.35, 0.4, BROW), (0.65, 0.4, HAIR), (0.35, 0.2, HAIR), (-0.15, 0.4, HAIR)] {
            rendered.assert_color([x, y, 0.0], parse_color(color));
        }
    }
}

#[test]
fn brows_can_fade_as_the_head_turns() {
    let red_values = [0.0, 60.0, 82.0].map(|degrees| {
        let mut fixture = TestRenderer::new(create_front_camera(2.0));
        let rotated = create_show_through_actor(ShowThrough { fade: true, ..ShowThrough::default() })
            .rotation([0.0, degrees, 0.0]);
        let brow_position = rotated.transform().transform_point3(BROW_POSITION);
        fixture.spawn_model(create_head(create_unlit_material(BROW)), rotated);
        fixture.render_image().sample_color(brow_position)[0]
    });
    assert!(
        red_values[0] == 0x80 && (0x40..0x78).contains(&red_values[1]) && red_values[2] == 0x20,
        "{red_values:?}"
    );
}

#[test]
fn a_mask_selects_regions_of_a_merged_material() {
    let mut mesh = merge_shapes(&[
        (Shape::Quad, Object::prop()),
        (Shape::Quad, Object::prop().position([0.0, 0.0, 0.3])),
    ]);
    // The face has the left half of the texture, with a brow in its upper half; the hair has the right.
    mesh.uvs[0] = [0.0, 0.5]
        .into_iter()
        .flat_map(|left| {
            Shape::Quad.mesh().uvs[0].clone().into_iter().map(move |uv| Vec2::new(left + uv.x / 2.0, uv.y))
        })
        .collect();
    let image = |colors: [&str; 3]| {
        Image::from_fn(64, 64, |x, y| {
            parse_color(colors[if x >= 32 { 2 } else { usize::from(y < 32) }]).to_srgba()
        })
    };
    let mut fixture = TestRenderer::new(create_front_camera(1.0));
    let show = ShowThrough { mask: Some(image(["#000", "#f00", "#0f0"]).into()), ..ShowThrough::default() };
    fixture.spawn_model(
        Model::of_mesh(mesh, create_unlit_material("#fff").texture(image([SKIN, BROW, HAIR]))),
        create_show_through_actor(show),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([0.0, 0.25, 0.0], parse_color(BROW));
    rendered.assert_color([0.0, -0.25, 0.0], parse_color(HAIR));
}

#[test]
fn brows_show_through_hair_in_a_mirror() {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 0.0, -1.0], [0.0, 0.0, 9.0]).fov(40.0));
    fixture.spawn_shape(
        Shape::Quad,
        Object::ground().position([0.0, 0.0, 1.0]).scale(5.0).mirror(Mirror {
            strength: 1.0,
            resolution: 1.0,
            ..Mirror::default()
        }),
    );
    fixture.spawn_model(
        create_head(create_unlit_material(BROW)),
        create_show_through_actor(ShowMethod::Stencil).position([0.0, 0.0, -2.0]),
    );
    fixture.render_image().assert_color([0.0, 0.2, 3.48], parse_color(BROW));
}

#[test]
fn a_pattern_that_matches_nothing_lists_the_names() {
    let mut fixture = TestRenderer::new(create_front_camera(3.0));
    let model = fixture.renderer.add_model(create_head(create_unlit_material(BROW))).unwrap();
    let error = fixture
        .renderer
        .spawn(
            model,
            &create_show_through_actor(ShowThrough {
                parts: vec!["*lash*".into()],
                ..ShowThrough::default()
            }),
        )
        .unwrap_err();
    assert!(error.to_string().contains("\"*lash*\"; the names are: Eyebrows, Face, Hair_Brown"), "{error}");
    let hairless_model = fixture.renderer.add_model(Model::from(Shape::Box)).unwrap();
    assert!(fixture.renderer.spawn(hairless_model, &create_show_through_actor(ShowMethod::Stencil)).is_err());
}

/// Renders a spherical two-tone face with a nose, lit from above and from the model's left.
fn render_portrait(face: Face, fringe: bool) -> RenderedImage {
    let toon = || Material::default().ramp([(0.0, parse_color("#808080")), (0.45, Color::WHITE)]);
    let mut nodes = vec![
        create_node("Face", Shape::Sphere, Vec3::ZERO, [1.0; 3], toon()),
        create_node("Face", Shape::Sphere, Vec3::new(0.15, -0.1, 0.45), [0.2; 3], toon()),
    ];
    nodes.extend(fringe.then(|| {
        create_node(
            "Hair",
            Shape::Box,
            Vec3::new(0.0, 0.4, 0.55),
            [1.0, 0.3, 0.05],
            create_unlit_material(HAIR),
        )
    }));
    let mut fixture = TestRenderer::new(create_front_camera(1.2));
    fixture.edit_environment(|environment| environment.sun.direction = Vec3::new(-1.0, -1.0, -0.3));
    fixture.spawn_model(Model { nodes, ..Model::default() }, Object::actor().face(face));
    fixture.render_image()
}

/// Returns the columns at which the row at height `y` changes between lit and shaded.
fn find_terminator_columns(rendered: &RenderedImage, y: f32) -> Vec<u32> {
    let row = rendered.project_point([0.0, y, 0.0]).y as u32;
    let is_lit = |x| rendered.image.pixel(x, row)[0] > 200;
    (50..206).filter(|&x| is_lit(x) != is_lit(x + 1)).collect()
}

#[test]
fn a_faces_terminator_is_one_vertical_edge_that_the_nose_does_not_break() {
    let (plain, smoothed) = (
        render_portrait(Face { enabled: false, ..Face::default() }, false),
        render_portrait(Face::default(), false),
    );
    assert!(find_terminator_columns(&plain, -0.12).len() > 1);
    let [upper, lower] = [0.12, -0.12].map(|y| find_terminator_columns(&smoothed, y));
    assert!(upper.len() == 1 && lower.len() == 1 && upper[0].abs_diff(lower[0]) <= 1, "{upper:?} {lower:?}");
    smoothed.assert_color([0.3, -0.3, 0.0], Color::WHITE);
}

#[test]
fn a_face_can_have_its_own_light_and_a_threshold_map() {
    let create_lit_face = |x: f32| Face { light: Some(Vec3::new(x, 0.0, -0.2)), ..Face::default() };
    let rendered = render_portrait(create_lit_face(1.0), false);
    assert_eq!([-0.35, 0.35].map(|x| rendered.sample_color([x, 0.1, 0.0])[0]), [255, 128]);
    // The light's azimuth is 79°, or 0.44 of 180°. The map's threshold is higher in its upper right quadrant.
    let map = Image::from_fn(64, 64, |x, y| [if x >= 32 && y < 32 { 140 } else { 90 }; 4]);
    for side in [1.0, -1.0] {
        let rendered =
            render_portrait(Face { shadow_map: Some(map.clone().into()), ..create_lit_face(-side) }, false);
        assert_eq!(
            [(side, 0.2), (-side, 0.2), (side, -0.3)]
                .map(|(x, y)| rendered.sample_color([x * 0.3, y, 0.0])[0]),
            [255, 128, 128]
        );
    }
}

#[test]
fn a_fringe_shades_the_face_just_under_it() {
    for (fringe, expected) in [(0.1, [128, 255]), (0.0, [255, 255])] {
        let rendered = render_portrait(Face { fringe, ..Face::default() }, true);
        assert_eq!([0.21, 0.12].map(|y| rendered.sample_color([0.25, y, 0.0])[0]), expected);
        rendered.assert_color([0.25, 0.3, 0.0], parse_color(HAIR));
    }
}

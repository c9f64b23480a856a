//! Multi-part avatars: blend order, fading, and expressions that change materials.

use kagee::avatar::{Avatar, ColorBind, ColorKey, Expression, UvBind};
use kagee::glam::{Affine2, Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;
use std::sync::Arc;

/// Creates an avatar with one node for each entry of `parts`: a shape, its z position and its material.
fn create_avatar(parts: Vec<(Shape, f32, Material)>) -> Model {
    let create_node = |(shape, z, material): (Shape, f32, Material)| Node {
        translation: Vec3::Z * z,
        primitives: vec![Primitive {
            mesh: shape.mesh().into(),
            material: material.into(),
            ..Primitive::default()
        }],
        ..Node::default()
    };
    let mut avatar = Avatar::default();
    avatar.humanoid.bones.insert("hips".to_owned(), 0);
    Model { nodes: parts.into_iter().map(create_node).collect(), avatar: avatar.into(), ..Model::default() }
}

fn create_blended_material(color: &str) -> Material {
    create_unlit_material(color).blend(Blend::Alpha)
}

fn render_model(model: Model, object: Object) -> RenderedImage {
    let mut fixture = TestRenderer::new(create_front_camera(3.0));
    fixture.spawn_model(model, object.casts(Casts::None));
    fixture.render_image()
}

#[test]
fn blended_parts_keep_their_order_whatever_their_depth() {
    let sample_front_color = |near: Material, far: Material| {
        render_model(
            create_avatar(vec![(Shape::Quad, 0.2, near), (Shape::Quad, 0.0, far)]),
            Object::default(),
        )
        .sample_color([0.0; 3])
    };
    let [red, green] = ["#ff0000", "#00ff00"];
    assert_eq!(
        sample_front_color(create_blended_material(red), create_blended_material(green)),
        parse_color(green).to_srgba()
    );
    assert_eq!(
        sample_front_color(create_blended_material(red), create_blended_material(green).order(-1_i16)),
        parse_color(red).to_srgba()
    );
    assert_eq!(
        sample_front_color(
            create_blended_material(red).depth_write(true),
            create_blended_material(green).order(1_i16)
        ),
        parse_color(red).to_srgba()
    );
}

#[test]
fn a_fading_avatar_blends_as_a_single_layer() {
    let iris =
        Image::from_fn(64, 64, |x, y| [0, 255, 0, if x.min(y) > 36 && x.max(y) < 50 { 255 } else { 0 }]);
    let skin = create_unlit_material("#ffc0a0")
        .outline(Outline::metres(0.1))
        .mtoon(MToon::default().outline_lighting(1.0));
    let create_head = || {
        create_avatar(vec![
            (Shape::Quad, 0.6, create_blended_material("#ffffff").texture(iris.clone())),
            (Shape::Sphere, 0.0, skin.clone()),
            (Shape::Quad, -2.0, create_blended_material("#ff00ff40")),
            (Shape::Cone, -0.6, create_unlit_material("#ffffff")),
        ])
    };
    let (opaque, faded) = (
        render_model(create_head(), Object::default()),
        render_model(create_head(), Object::default().opacity(0.5)),
    );
    // The iris, the skin with teeth behind it, and the outline.
    for [x, y] in [[0.17, -0.17], [-0.1, -0.2], [0.0, 0.55]] {
        let blended_color =
            Color::srgba(opaque.sample_color([x, y, 0.0])).0.lerp(parse_color("#000040").0, 0.5);
        faded.assert_color([x, y, 0.0], Color(blended_color));
    }
    opaque.assert_color([0.17, -0.17, 0.0], parse_color("#00ff00"));
}

#[test]
fn expressions_change_materials_per_instance_without_splitting_the_draw() {
    let atlas = Texture {
        image_from_uv: Affine2::from_scale(Vec2::new(0.0, 1.0)),
        sampler: Sampler { magnify: Filter::Nearest, ..Sampler::default() },
        ..Image::from_fn(2, 1, |x, _| if x == 0 { [255; 4] } else { [0, 255, 0, 255] }).into()
    };
    let mut model = create_avatar(vec![(Shape::Quad, 0.0, create_unlit_material("#ffff00").texture(atlas))]);
    let create_expression = |name: &str| Expression { name: name.to_owned(), ..Expression::default() };
    let create_bind = |key, color| ColorBind { material: 0, key, color: parse_color(color) };
    let avatar = Arc::make_mut(&mut model.avatar);
    avatar.materials.push(model.nodes[0].primitives[0].material.clone());
    avatar.expressions = vec![
        Expression {
            colors: vec![
                create_bind(ColorKey::Albedo, "#ff0000"),
                create_bind(ColorKey::Emission, "#0000ff"),
            ],
            ..create_expression("angry")
        },
        Expression {
            uvs: vec![UvBind { material: 0, scale: Vec2::Y, offset: Vec2::X * 0.75 }],
            ..create_expression("sad")
        },
    ];
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    let model = fixture.renderer.add_model(model).unwrap();
    let mut spawn = |x: f32, name| {
        let object = Object::default().casts(Casts::None).position([x, 0.0, 0.0]).expressions([(name, 1.0)]);
        fixture.renderer.spawn(model, &object).unwrap()
    };
    let [angry, _] = [spawn(-1.0, "angry"), spawn(1.0, "sad")];
    let rendered = fixture.render_image();
    rendered.assert_color([-1.0, 0.0, 0.0], parse_color("#ff00ff"));
    rendered.assert_color([1.0, 0.0, 0.0], parse_color("#00ff00"));
    assert_eq!(fixture.stats.draw_calls, 1);
    fixture.renderer.player(angry).unwrap().fade_expression("angry", 0.0, 0.5).unwrap();
    fixture.renderer.update(1.0);
    fixture.render_image().assert_color([-1.0, 0.0, 0.0], parse_color("#ffff00"));
}

#[test]
fn an_expression_can_raise_the_alpha_of_a_transparent_material() {
    let mut model = create_avatar(vec![(Shape::Quad, 0.0, create_blended_material("#ff000000"))]);
    let colors = vec![ColorBind { material: 0, key: ColorKey::Albedo, color: parse_color("#ff0000") }];
    let avatar = Arc::make_mut(&mut model.avatar);
    avatar.materials.push(model.nodes[0].primitives[0].material.clone());
    avatar.expressions.push(Expression { name: "shy".to_owned(), colors, ..Expression::default() });
    render_model(model.clone(), Object::default()).assert_color([0.0; 3], parse_color("#000040"));
    render_model(model, Object::default().expressions([("shy", 1.0)]))
        .assert_color([0.0; 3], parse_color("#ff0000"));
}

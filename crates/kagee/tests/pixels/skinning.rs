use crate::shadows::{SUN_STRAIGHT_DOWN, assert_coverage, create_shadow_receiver_scene};
use kagee::animation::{Animation, Channel, Clip, Interpolation, Keys, Repeat};
use kagee::glam::{Affine3A, Vec3};
use kagee::*;
use kagee_test_support::*;
use std::sync::Arc;

/// Creates a clip that animates `node` linearly for one second.
pub fn create_clip(name: &str, node: usize, keyframes: Keys) -> Arc<Clip> {
    Arc::new(
        Clip::new(
            name,
            &[Channel { node, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys: keyframes }],
        )
        .unwrap(),
    )
}

/// Creates a white cube in centimetres, skinned to the joint "hand", with a red cube of half the size 1 m above
/// it. "slide" moves the joint 100 m along X; "swell" morphs the white cube to three times its width.
pub fn create_skinned_model() -> Model {
    let mut mesh = Shape::Box.mesh();
    mesh.positions.iter_mut().for_each(|position| *position *= 100.0);
    (mesh.joints, mesh.weights) = (vec![[0; 4]; 24], vec![[1.0, 0.0, 0.0, 0.0]; 24]);
    let positions = mesh.positions.iter().map(|position| Vec3::X * position.x * 2.0).collect();
    mesh.morph_targets = vec![MorphTarget { name: "wide".into(), positions, normals: Vec::new() }];
    let create_primitives = |mesh: Mesh, color| {
        vec![Primitive {
            mesh: mesh.into(),
            material: create_unlit_material(color).into(),
            ..Primitive::default()
        }]
    };
    Model {
        nodes: vec![
            Node { name: "hand".into(), ..Node::default() },
            Node {
                name: "body".into(),
                primitives: create_primitives(mesh, "#fff"),
                skin: Some(0),
                ..Node::default()
            },
            Node {
                name: "hat".into(),
                parent: Some(0),
                translation: Vec3::Y,
                scale: Vec3::new(-0.5, 0.5, 0.5),
                primitives: create_primitives(Shape::Box.mesh(), "#f00"),
                ..Node::default()
            },
        ],
        skins: vec![Skin { joints: vec![(0, Affine3A::from_scale(Vec3::splat(0.01)))] }],
        clips: vec![
            create_clip("slide", 0, Keys::Translation(vec![Vec3::ZERO, Vec3::X * 100.0])),
            create_clip("swell", 1, Keys::Weights(vec![0.0, 1.0])),
        ],
        ..Model::default()
    }
}

#[test]
fn two_characters_that_share_a_mesh_keep_their_own_poses_and_outlines() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    let model = fixture.renderer.add_model(create_skinned_model()).unwrap();
    for (y, start, outline) in [
        (-3.0, 0.02, Outline::metres(0.1).color(parse_color("#0f0"))),
        (1.0, 0.0, Outline::metres(0.3).color(parse_color("#00f"))),
    ] {
        let object = Object::actor().position([0.0, y, 0.0]).animation(Animation::new("slide").start(start));
        fixture.renderer.spawn(model, &object.material(Material::default().outline(outline))).unwrap();
    }
    let rendered = fixture.render_image();
    for (x, y, color) in [
        (2.0, -3.0, "#fff"),
        (2.0, -2.0, "#f00"),
        (2.55, -3.0, "#0f0"),
        (2.7, -3.0, "#000040"),
        (0.0, -3.0, "#000040"),
        (0.0, 1.0, "#fff"),
        (0.7, 1.0, "#00f"),
        (0.5, 2.0, "#00f"),
    ] {
        rendered.assert_color([x, y, 0.0], parse_color(color));
    }
}

#[test]
fn a_character_far_from_its_bind_pose_is_drawn_and_casts_a_shadow() {
    let mut fixture =
        create_shadow_receiver_scene(Camera::new([90.0, 6.0, 12.0], [90.0, 1.0, 0.0]), SUN_STRAIGHT_DOWN);
    fixture.spawn_model(
        create_skinned_model(),
        Object::actor().position([0.0, 2.0, 0.0]).animation("slide").color(parse_color("#ff0")),
    );
    fixture.renderer.update(0.9);
    let rendered = fixture.render_image();
    rendered.assert_color([90.0, 2.0, 0.5], parse_color("#ff0"));
    assert_coverage(&rendered, [90.0, 0.0, 0.0], 1.0);
}

#[test]
fn a_morph_that_extends_into_the_frustum_is_not_culled() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture
        .spawn_model(create_skinned_model(), Object::actor().position([1.75, 0.0, 0.0]).animation("swell"));
    assert_eq!(fixture.render_image().count_color("#fff"), 0);
    fixture.renderer.update(0.75);
    let rendered = fixture.render_image();
    rendered.assert_color([0.55, 0.0, 0.0], Color::WHITE);
    rendered.assert_color([0.45, 0.0, 0.0], parse_color("#000040"));
}

#[test]
fn three_hundred_morphing_characters_take_the_draws_of_one() {
    let [one, many] = [1, 300].map(|count| {
        let mut fixture = TestRenderer::new(create_front_camera(64.0));
        let model = fixture.renderer.add_model(create_skinned_model()).unwrap();
        for index in 0..count {
            let position = [(index % 15) as f32 * 4.0 - 28.0, (index / 15) as f32 * 3.0 - 30.0, 0.0];
            let swell = Animation::new("swell").start(index as f32 / 300.0);
            fixture.renderer.spawn(model, &Object::actor().position(position).animation(swell)).unwrap();
        }
        // Each covers 16 pixels at rest, and 32 on average over the clip.
        let area = fixture.render_image().count_color("#fff") as f32 / count as f32;
        assert!((area - if count == 1 { 16.0 } else { 32.0 }).abs() < 2.0, "{area}");
        fixture.stats.draw_calls
    });
    assert_eq!(one, many);
}

#[test]
fn an_attached_object_follows_its_joint_and_stays_when_the_parent_despawns() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    let sword = fixture.spawn_shape(
        Shape::Box,
        Object::prop().position([0.0, -1.5, 0.0]).material(create_unlit_material("#0f0")).casts(Casts::None),
    );
    let character = fixture
        .spawn_model(create_skinned_model(), Object::actor().position([-1.0, 0.0, 0.0]).animation("slide"));
    fixture.renderer.attach(sword, character, "hand").unwrap();
    assert!(
        fixture
            .renderer
            .attach(sword, character, "foot")
            .unwrap_err()
            .to_string()
            .contains("hand, body, hat")
    );
    assert!(fixture.renderer.attach(character, character, "hand").is_err());
    fixture.renderer.update(0.03);
    assert!(
        fixture
            .renderer
            .joint(character, "hand")
            .unwrap()
            .translation
            .abs_diff_eq([2.0, 0.0, 0.0].into(), 1e-4)
    );
    fixture.render_image().assert_color([2.0, -1.5, 0.0], parse_color("#0f0"));
    fixture.renderer.set_visible(character, false).unwrap();
    assert_eq!(fixture.render_image().count_color("#0f0"), 0);
    fixture.renderer.despawn(character).unwrap();
    fixture.renderer.update(0.5);
    fixture.render_image().assert_color([2.0, -1.5, 0.0], parse_color("#0f0"));
}

#[test]
fn a_clip_that_plays_once_reports_its_end_once() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    let character = fixture.spawn_model(create_skinned_model(), Object::actor());
    fixture.renderer.update(2.0);
    fixture.renderer.player(character).unwrap().play(Animation::new("swell").repeat(Repeat::Hold)).unwrap();
    let ends = [2.5, 9.0, 10.0].map(|time| {
        fixture.renderer.update(time);
        fixture
            .renderer
            .ended_clips()
            .map(|end| (end.object, end.clip.to_owned(), end.time))
            .collect::<Vec<_>>()
    });
    assert_eq!(ends, [vec![], vec![(character, "swell".to_owned(), 3.0)], vec![]]);
    fixture.render_image().assert_color([1.4, 0.0, 0.0], Color::WHITE);
}

#[test]
fn parts_can_override_settings() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.spawn_model(
        create_skinned_model(),
        Object::actor().position([-2.0, 0.0, 0.0]).part("H?T", Object::default().visible(false)),
    );
    fixture.spawn_model(
        create_skinned_model(),
        Object::actor()
            .position([2.0, 0.0, 0.0])
            .part("bo*", Object::default().color(parse_color("#0ff")))
            .part("hat", Object::default().scale(2.0)),
    );
    let rendered = fixture.render_image();
    for (x, y, color) in [(-2.0, 0.0, "#fff"), (-2.0, 1.0, "#000040"), (2.0, 0.0, "#0ff"), (2.4, 1.0, "#f00")]
    {
        rendered.assert_color([x, y, 0.0], parse_color(color));
    }
}

#[test]
fn a_skin_on_a_mirrored_node_shows_its_front() {
    // Blender exports a mirrored armature so: mirrored vertices, unchanged winding, and joints that cancel the scale.
    let mirror = Vec3::new(-1.0, 1.0, 1.0);
    let mesh = Mesh {
        indices: vec![0, 1, 2],
        positions: [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]]
            .map(|position| Vec3::from(position) * mirror)
            .into(),
        joints: vec![[0; 4]; 3],
        weights: vec![[1.0, 0.0, 0.0, 0.0]; 3],
        ..Mesh::default()
    };
    let mut model = Model::of_mesh(mesh, create_unlit_material("#fff").double_sided(false));
    (model.nodes[0].scale, model.nodes[0].skin) = (mirror, Some(0));
    model.skins = vec![Skin { joints: vec![(0, Affine3A::from_scale(mirror))] }];
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    fixture.spawn_model(model, Object::default());
    fixture.render_image().assert_color(Vec3::ZERO, Color::WHITE);
}

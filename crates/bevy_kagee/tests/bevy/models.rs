//! glTF scenes that Bevy loads, spawns and animates.

use crate::fixture::{BACKGROUND, BevyFixture, create_mesh};
use crate::images::{count_color, count_differences};
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::prelude::*;
use bevy_kagee::{
    Face, KageeObject, Opacity, Outline, PaintedShadow, Parts, Role, ShowThrough, Silhouette, Whole,
};
use kagee::Shape;
use kagee_test_macros::requires;
use kagee_test_support::{get_data_path, parse_color};

fn spawn_demo_model(fixture: &mut BevyFixture, file: &str, components: impl Bundle) -> Entity {
    fixture.files.copy_demo_file(file);
    let scene = fixture.load_asset(&format!("{file}#Scene0"));
    fixture.spawn_entity((WorldAssetRoot(scene), components))
}

fn find_descendants<C: Component>(fixture: &mut BevyFixture, root: Entity) -> Vec<Entity> {
    let world = fixture.world_mut();
    let entities: Vec<_> = world.query::<&Children>().query(world).iter_descendants(root).collect();
    entities.into_iter().filter(|&entity| world.get::<C>(entity).is_some()).collect()
}

/// Starts `clip` at `seconds` in Bevy's `AnimationPlayer`s under `root`.
pub fn seek_bevy_animation(fixture: &mut BevyFixture, root: Entity, file: &str, clip: &str, seconds: f32) {
    let gltf = fixture.load_asset::<Gltf>(file);
    fixture.render_image();
    let clip =
        fixture.world_mut().resource::<Assets<Gltf>>().get(&gltf).unwrap().named_animations[clip].clone();
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph = AnimationGraphHandle(fixture.world_mut().add_asset(graph));
    for entity in find_descendants::<AnimationPlayer>(fixture, root) {
        let mut entity = fixture.entity_mut(entity);
        entity.insert(graph.clone()).get_mut::<AnimationPlayer>().unwrap().start(node).set_seek_time(seconds);
    }
}

#[test]
fn a_walking_character_is_one_object_whose_meshes_inherit_its_components() {
    let camera = "[camera]\nposition = [1, 2, 4]\nlook_at = [0, 0.7, 0]\n";
    let mut fixture = BevyFixture::new([80, 96]);
    let camera_entity = fixture.spawn_scene_camera(camera);
    let ground = fixture.create_shape(Shape::Plane, "#fff");
    fixture.spawn_entity((ground, Role::Ground, Transform::from_scale(Vec3::splat(8.0))));
    let occluder = fixture.create_shape(Shape::Box, "#fff");
    fixture.spawn_entity((occluder, Transform::from_xyz(-0.3, 0.3, 1.0).with_scale(Vec3::splat(0.9))));
    // The usual hierarchy: the components are on the player entity, and the model is its child.
    let settings = (Role::Actor, Outline(kagee::Outline::pixels(1.0)), Silhouette::default());
    let player = fixture.spawn_entity((
        settings,
        Transform::from_rotation(Quat::from_rotation_y(0.5)),
        Visibility::default(),
    ));
    let model = spawn_demo_model(&mut fixture, "heroine.glb", ChildOf(player));
    let format_toml = |keys: &str| {
        format!(
            "{camera}[[object]]\nshape = \"plane\"\nrole = \"ground\"\nscale = 8\n[[object]]\nshape = \"box\"\nscale = 0.9\n\
             position = [-0.3, 0.3, 1]\n[[object]]\nmodel = \"heroine.glb\"\nrole = \"actor\"\nsilhouette = {{}}\n\
             material = {{ outline = {{ pixels = 1 }} }}\nrotation = [0, {}, 0]\n{keys}",
            0.5f32.to_degrees()
        )
    };
    let standing = fixture.assert_matches_scene(&format_toml(""));
    assert_eq!(fixture.count_entities_with::<KageeObject>(), 3);

    seek_bevy_animation(&mut fixture, model, "heroine.glb", "walk", 0.2);
    let walk = "animation = { clip = \"walk\", start = 0.2 }\n";
    assert!(count_differences(&fixture.assert_matches_scene(&format_toml(walk)), &standing) > 100);
    let single_draw_count = fixture.get_stats(camera_entity).draw_calls;

    fixture.entity_mut(player).insert((Opacity(0.6), PaintedShadow::default()));
    fixture.assert_matches_scene(&format_toml(&format!("{walk}opacity = 0.6\npainted_shadow = \"blob\"")));

    // A second instance shares the model, and so is batched with the first.
    fixture.entity_mut(player).remove::<(Opacity, PaintedShadow)>();
    spawn_demo_model(&mut fixture, "heroine.glb", (ChildOf(player), Transform::from_xyz(0.4, 0.0, -0.3)));
    fixture.render_image();
    let pair_draw_count = fixture.get_stats(camera_entity).draw_calls;
    assert!(
        fixture.count_entities_with::<KageeObject>() == 4 && pair_draw_count < single_draw_count * 3 / 2,
        "{single_draw_count} draw calls for one instance, {pair_draw_count} for two"
    );
}

#[test]
fn brows_faces_and_parts_find_their_meshes_by_name() {
    let camera = "[camera]\nposition = [0, 1.2, 6]\nlook_at = [0, 1.2, 0]\nheight = 0.7\n";
    let mut fixture = BevyFixture::new([96, 96]);
    // The two loaders round vertices differently, which changes the levels of detail of this dense mesh.
    let camera_entity = fixture.spawn_scene_camera(camera);
    fixture.entity_mut(camera_entity).insert(bevy_kagee::NoShortcuts);
    let model = spawn_demo_model(&mut fixture, "heroine-close-up.glb", Role::Actor);
    let format_toml = |keys: &str| {
        format!("{camera}[[object]]\nmodel = \"heroine-close-up.glb\"\nrole = \"actor\"\n{keys}")
    };
    let mut before = fixture.assert_matches_scene(&format_toml(""));
    let green = kagee::Object::default().color(parse_color("#4f4"));
    let mut keys = String::new();
    for step in 0..3 {
        let mut model = fixture.entity_mut(model);
        match step {
            0 => model.insert(ShowThrough::default()),
            1 => model.insert(Face::default()),
            _ => model.insert(Parts(kagee::Parts(vec![("Face".into(), green.clone())]))),
        };
        keys += ["show_through = true\n", "face = true\n", "parts = { Face = { color = '#4f4' } }"][step];
        let after = fixture.assert_matches_scene(&format_toml(&keys));
        assert!(count_differences(&before, &after) > 12, "{keys}");
        before = after;
    }
}

#[test]
fn a_prop_has_one_object_per_mesh_unless_it_is_whole() {
    let camera =
        "[camera]\nposition = [9, 8, 14]\nlook_at = [0, 2, 0]\n[materials.default]\noutline = true\n";
    let mut fixture = BevyFixture::new([96, 96]);
    fixture.spawn_scene_camera(camera);
    let model = spawn_demo_model(&mut fixture, "cottage.glb", Transform::from_scale(vec3(-1.0, 1.0, 1.0)));
    let toml = format!("{camera}[[object]]\nmodel = \"cottage.glb\"\nscale = [-1, 1, 1]");
    fixture.assert_matches_scene(&toml);
    assert_eq!(
        fixture.count_entities_with::<KageeObject>(),
        find_descendants::<Mesh3d>(&mut fixture, model).len()
    );
    fixture.entity_mut(model).insert(Whole);
    fixture.assert_matches_scene(&toml);
    assert_eq!(fixture.count_entities_with::<KageeObject>(), 1);
    fixture.world_mut().despawn(model);
    assert_eq!(
        (count_color(&fixture.render_image(), BACKGROUND), fixture.count_entities_with::<KageeObject>()),
        (96 * 96, 0)
    );
}

#[test]
fn a_skinned_mesh_follows_joints_that_are_not_under_it() {
    let camera = "[camera]\nposition = [3, 1.5, 2]\nlook_at = [0, 0.3, 0]\n";
    let mut fixture = BevyFixture::new([96, 64]);
    fixture.spawn_scene_camera(camera);
    let model = spawn_demo_model(
        &mut fixture,
        "fox.glb",
        (Transform::from_xyz(0.2, 0.0, 0.0), bevy_kagee::Casts::None),
    );
    let toml = format!("{camera}[[object]]\nmodel = \"fox.glb\"\nposition = [0.2, 0, 0]\ncasts = \"none\"\n");
    let standing = fixture.assert_matches_scene(&toml);
    seek_bevy_animation(&mut fixture, model, "fox.glb", "walk", 0.15);
    let walking =
        fixture.assert_matches_scene(&format!("{toml}animation = {{ clip = \"walk\", start = 0.15 }}"));
    assert!(count_differences(&standing, &walking) > 30);
}

#[test]
fn the_parts_of_a_mesh_group_move_hide_and_morph() {
    let camera = "[camera]\nposition = [0, 0, 9]\nlook_at = [0, 0, 0]\n";
    let mut fixture = BevyFixture::new([96, 64]);
    fixture.spawn_scene_camera(camera);
    let root = fixture.spawn_entity((Role::Actor, Transform::default(), Visibility::default()));
    let sphere = (fixture.create_shape(Shape::Sphere, "#f00"), ChildOf(root));
    let sphere = fixture.spawn_entity(sphere);
    let (_, blue) = fixture.create_shape(Shape::Box, "#00f");
    let cube = create_mesh(Shape::Box);
    let morph_target = vec![MorphAttributes::new(Vec3::Y, Vec3::ZERO, Vec3::ZERO); cube.count_vertices()];
    let cube = Mesh3d(fixture.world_mut().add_asset(cube.with_morph_targets(morph_target)));
    let create_weights = |weight| MeshMorphWeights::Value { weights: vec![weight] };
    let cube = fixture.spawn_entity((
        cube,
        blue,
        create_weights(0.0),
        Transform::from_xyz(1.5, 0.0, 0.0),
        ChildOf(root),
    ));
    let format_toml = |sphere: &str, height: f32| {
        format!(
            "{camera}[[object]]\nshape = \"sphere\"\nrole = \"actor\"\ncolor = \"#f00\"\n{sphere}\n\
             [[object]]\nshape = \"box\"\nrole = \"actor\"\ncolor = \"#00f\"\nposition = [1.5, {height}, 0]"
        )
    };
    fixture.assert_matches_scene(&format_toml("", 0.0));
    let id = fixture.world_mut().get::<KageeObject>(root).unwrap().id();
    fixture.entity_mut(cube).insert(create_weights(0.75));
    fixture.world_mut().get_mut::<Transform>(sphere).unwrap().translation.x = -1.0;
    fixture.assert_matches_scene(&format_toml("position = [-1, 0, 0]", 0.75));
    assert_eq!(fixture.world_mut().get::<KageeObject>(root).unwrap().id(), id);

    fixture.entity_mut(sphere).insert(Visibility::Hidden);
    fixture.assert_matches_scene(&format_toml("visible = false", 0.75));
    fixture.entity_mut(sphere).insert(Visibility::Inherited).remove::<ChildOf>().insert(Role::Actor);
    fixture.assert_matches_scene(&format_toml("position = [-1, 0, 0]", 0.75));
    assert_eq!(fixture.count_entities_with::<KageeObject>(), 2);
}

#[test]
fn gltf_extras_set_keys_as_in_a_scene_file() {
    let mut fixture = BevyFixture::new([64, 64]);
    let corners = [[-1.0f32, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    fixture.files.write_file(
        "art/sign.bin",
        corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>(),
    );
    let gltf = r##"{
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "sign.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }], "extras": { "material": "another tool's" } }],
        "nodes": [
            { "children": [1, 2], "extras": { "color": [1, 0, 0], "material": { "shading": "unlit" } } },
            { "mesh": 0 },
            { "mesh": 0, "translation": [0, 0, 1], "extras": { "visible": 0 } }
        ],
        "scenes": [{ "nodes": [0] }]
    }"##;
    fixture.files.write_file("art/sign.gltf", gltf);
    let toml = "[camera]\nposition = [0, 0, 9]\nlook_at = [0, 0, 0]\n[[object]]\nmodel = \"art/sign.gltf\"";
    let (_, scene) = (fixture.spawn_scene_camera(toml), fixture.load_asset("art/sign.gltf#Scene0"));
    fixture.spawn_entity(WorldAssetRoot(scene));
    assert!(count_color(&fixture.assert_matches_scene(toml), "#f00") > 200);
}

#[requires(shared_data)]
#[test]
fn sample_models_match_their_scene_files() {
    let directory = get_data_path("gltf/khronos");
    let mut fixture = BevyFixture::new([96, 96]);
    for name in SAMPLES {
        let file = format!("{name}.glb");
        let bytes = std::fs::read(directory.join(name).join("glTF-Binary").join(&file)).unwrap();
        fixture.files.write_file(&file, enable_mipmaps(bytes));
        let toml = format!("[[object]]\nmodel = \"{file}\"\nrole = \"actor\"");
        let (camera, scene) =
            (fixture.spawn_scene_camera(&toml), fixture.load_asset(&format!("{file}#Scene0")));
        fixture.entity_mut(camera).insert(bevy_kagee::NoShortcuts);
        let model = fixture.spawn_entity((WorldAssetRoot(scene), Role::Actor));
        assert!(count_color(&fixture.assert_matches_scene(&toml), BACKGROUND) < 96 * 90, "{name}");
        [camera, model].into_iter().for_each(|entity| _ = fixture.world_mut().despawn(entity));
    }
}

/// Replaces a GLB's `minFilter` of `LINEAR` with `LINEAR_MIPMAP_NEAREST`. Bevy's loader gives both the same sampler.
fn enable_mipmaps(mut bytes: Vec<u8>) -> Vec<u8> {
    let [linear, mipmapped] = [br#""minFilter":9729"#, br#""minFilter":9985"#];
    while let Some(offset) = bytes.windows(linear.len()).position(|window| window == linear) {
        bytes[offset..][..linear.len()].copy_from_slice(mipmapped);
    }
    bytes
}

const SAMPLES: &[&str] = &[
    "AlphaBlendModeTest",
    "AnimatedMorphCube",
    "BoxVertexColors",
    "CesiumMan",
    "MorphPrimitivesTest",
    "NegativeScaleTest",
    "TextureSettingsTest",
    "UnlitTest",
];

use super::*;
use glam::{Affine3A, Mat4, Quat, Vec3};
use kagee_data::Lens;
use kagee_data::animation::{Player, Pose};
use std::sync::Arc;

fn names(model: &Model) -> Vec<&str> {
    model.nodes.iter().map(|node| node.name.as_str()).collect()
}

#[test]
fn only_the_default_scene_and_its_joints_are_kept_parents_first() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([
        { "name": "body", "mesh": 0, "skin": 0 },
        { "name": "other", "mesh": 0, "children": [2, 4] },
        { "name": "joint", "mesh": 0 },
        { "name": "top", "children": [0], "camera": 0 },
        { "name": "unused", "mesh": 99 },
    ]);
    file.json["scenes"] = json!([{}, { "nodes": [3, 3] }]);
    file.json["skins"] = json!([{ "joints": [2] }]);
    file.json["cameras"] = json!([{ "orthographic": { "ymag": 2 } }]);
    assert!(file.model().nodes.is_empty());
    file.json["scene"] = 1.into();
    let model = file.model();
    assert_eq!(names(&model), ["top", "body", "other", "joint"]);
    assert_eq!(Vec::from_iter(model.nodes.iter().map(|node| node.primitives.len())), [0, 1, 0, 0]);
    assert_eq!(model.skins[0].joints, [(3, Affine3A::IDENTITY)]);
    assert_eq!((model.cameras[0].node, model.cameras[0].lens), (0, Lens::Height(4.0)));
}

#[test]
fn matrices_survive_mirroring_and_flattening() {
    let mut file = File::triangle();
    let rotation = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 2.5);
    for index in 0..27 {
        let scale = Vec3::from([1, 3, 9].map(|place| [-2.0, 0.0, 0.5][index / place % 3]));
        let matrix = Mat4::from_scale_rotation_translation(scale, rotation, Vec3::X);
        file.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        assert!(
            Mat4::from(Pose::rest(&file.model()).model_from_node()[0]).abs_diff_eq(matrix, 1e-5),
            "{scale}"
        );
    }
}

#[test]
fn instances_and_repeated_primitives_share_their_mesh_and_material() {
    let mut file = File::triangle();
    let scales = file.accessor("VEC3", F32, &[[2.0_f32; 3]; 3]);
    let attributes = json!({ "TRANSLATION": 0, "SCALE": scales });
    file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.push("meshes", file.json["meshes"][0].clone());
    file.push("nodes", json!({ "mesh": 1 }));
    file.json["nodes"][0]["children"] = json!([1]);
    let nodes = file.model().nodes;
    assert_eq!((nodes.len(), nodes[0].primitives.len()), (5, 0));
    assert_eq!((nodes[3].parent, nodes[3].translation, nodes[3].scale), (Some(0), Vec3::Y, Vec3::splat(2.0)));
    for node in &nodes[2..] {
        assert!(Arc::ptr_eq(&node.primitives[0].mesh, &nodes[1].primitives[0].mesh));
        assert!(Arc::ptr_eq(&node.primitives[0].material, &nodes[1].primitives[0].material));
    }
    file.json["accessors"][scales]["count"] = 1_000_000.into();
    file.assert_refused("more than 1000000 nodes");
}

#[test]
fn clips_get_distinct_names_and_skip_what_kagee_does_not_animate() {
    let mut file = File::triangle();
    let times = file.accessor("SCALAR", F32, &[0.0_f32, 1.0, 2.0]);
    let channels = json!([
        { "sampler": 0, "target": { "path": "pointer" } },
        { "sampler": 0, "target": { "node": 0, "path": "weights" } },
        { "sampler": 0, "target": { "node": 0, "path": "translation" } },
    ]);
    let clip =
        |name| json!({ "name": name, "channels": channels, "samplers": [{ "input": times, "output": 0 }] });
    file.json["animations"] = json!([clip("Walk"), clip(""), clip("Walk")]);
    let model = file.model();
    assert_eq!(Vec::from_iter(model.clips.iter().map(|clip| &clip.name)), ["Walk", "1", "Walk.2"]);
    let mut player = Player::new(model.into(), 0.0);
    player.play("1").unwrap();
    player.advance(1.5);
    assert_eq!(player.joint("Sword").unwrap().translation, [0.5, 0.5, 0.0].into());
}

#[test]
fn a_clip_morphs_a_mesh_whose_first_primitive_has_no_targets() {
    let mut file = File::triangle();
    file.json["meshes"][0]["primitives"] =
        json!([file.primitive(), { "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 0 }] }]);
    let ramp = file.accessor("SCALAR", F32, &[0.0_f32, 1.0]);
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    file.json["animations"] =
        json!([{ "channels": [channel], "samplers": [{ "input": ramp, "output": ramp }] }]);
    let mut player = Player::new(file.model().into(), 0.0);
    player.play("0").unwrap();
    player.advance(0.25);
    assert_eq!(player.pose().weights(0)[0], 0.25);
}

#[test]
fn a_hidden_node_hides_what_is_under_it() {
    let mut file = File::triangle();
    let parts = |file: &File| {
        kagee_data::Part::list(&file.model(), &Default::default(), &Default::default()).unwrap().len()
    };
    file.json["nodes"] = json!([{ "children": [1] }, { "mesh": 0 }]);
    assert_eq!(parts(&file), 1);
    file.json["nodes"][0]["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    assert_eq!(parts(&file), 0);
}

#[test]
fn inverse_binds_beyond_a_skins_joints_are_not_read() {
    let mut file = File::triangle();
    let binds = file.accessor("MAT4", F32, &[Mat4::IDENTITY, Mat4::NAN]);
    (file.json["skins"], file.json["nodes"][0]["skin"]) =
        (json!([{ "joints": [0], "inverseBindMatrices": binds }]), json!(0));
    assert_eq!(file.model().skins[0].joints, [(0, Affine3A::IDENTITY)]);
}

#[test]
fn the_last_of_a_repeated_key_wins_and_null_is_absent() {
    let text = r#"{ "asset": { "version": "2.1" }, "nodes": [{ "name": "first", "name": "last", "children": null }] }"#;
    assert_eq!(names(&File::triangle().read_as(text.into()).unwrap()), ["last"]);
}

#[test]
fn uris_may_be_padded_and_wrapped() {
    let mut file = File::triangle();
    let expected = file.mesh();
    file.beside.insert("art/頂点 1/b.bin", &file.binary[..]);
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &file.binary);
    for uri in
        [" %E9%A0%82点%201\\b.bin\r\n".to_owned(), format!(" DATA:;BASE64,{}\r\n{}", &data[..8], &data[8..])]
    {
        file.json["buffers"][0]["uri"] = uri.into();
        assert_eq!(file.mesh(), expected);
    }
}

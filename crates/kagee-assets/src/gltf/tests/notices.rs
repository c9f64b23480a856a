//! Defects in what is not drawn.

use super::*;

/// Sets `path` under the file's root, creating a last key or appending to a list as needed.
fn set_value(file: &mut File, path: &str, value: Value) {
    let (parent, key) = path.rsplit_once('/').unwrap();
    match file.json.pointer_mut(parent).unwrap() {
        Value::Array(items) => items.push(value),
        members => members[key] = value,
    }
}

#[test]
fn a_defect_that_nothing_draws_is_a_notice() {
    let expected_mesh = File::triangle().mesh();
    let make_clip = |sampler: Value| json!([{ "channels": [{ "sampler": 0, "target": { "node": 0, "path": "scale" } }], "samplers": [sampler] }]);
    for (path, value, expected) in [
        (
            "/meshes/-",
            json!({ "name": "Old", "primitives": [{ "indices": -1 }] }),
            "mesh 1 \"Old\": primitive 0: -1.0",
        ),
        ("/nodes/-", json!({ "translation": [0] }), "node 1: invalid length 1"),
        ("/nodes/-", json!({ "children": [9] }), "node 1: a child is ignored: there is no node 9"),
        ("/nodes/-", json!({ "children": [1] }), "node 1 is ignored: its parents form a cycle"),
        ("/scenes/-", json!({ "nodes": "all" }), "scene 1: invalid type"),
        ("/accessors/-", json!({}), "accessor 1: missing field"),
        ("/bufferViews/-", json!({ "buffer": 0 }), "buffer view 1: missing field"),
        ("/buffers/-", json!({ "uri": 3 }), "buffer 1: invalid type"),
        ("/images", json!([{ "bufferView": -1 }]), "image 0: -1.0"),
        ("/textures", json!([{ "source": -1 }]), "texture 0: -1.0"),
        ("/samplers", json!([{ "wrapS": "repeat" }]), "sampler 0: invalid type"),
        ("/materials", json!([{ "alphaMode": "ADD" }]), "material 0: unknown variant"),
        ("/skins", json!([{ "joints": [-1] }]), "skin 0: -1.0"),
        ("/cameras", json!([{ "perspective": {} }]), "camera 0: missing field"),
        ("/nodes/0/camera", json!(2), "node 0 \"Sword\": its camera is ignored: there is no camera 2"),
        ("/animations", make_clip(json!({ "input": 0 })), "animation 0: sampler 0: missing field"),
        (
            "/animations",
            make_clip(json!({ "input": 7, "output": 0 })),
            "channel 0 is ignored: sampler 0: there is no accessor 7",
        ),
        (
            "/meshes/0/primitives/0/attributes/TEXCOORD_1",
            json!(0),
            "a UV set that no texture reads is ignored",
        ),
    ] {
        let mut file = File::triangle();
        set_value(&mut file, path, value);
        file.assert_noticed(expected);
        assert_eq!(file.mesh(), expected_mesh, "{path}");
    }
}

#[test]
fn what_is_never_read_costs_nothing_against_the_limits() {
    let mut file = File::triangle();
    file.push("accessors", json!({ "count": u32::MAX, "type": "MAT4", "componentType": F32 }));
    file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 1 } }] }));
    file.push(
        "nodes",
        json!({ "mesh": 1, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 9 } } } }),
    );
    assert_eq!(file.mesh(), File::triangle().mesh());
}

#[test]
fn the_scenes_own_parent_wins_a_child_that_an_unused_node_also_lists() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{ "children": [2] }, { "name": "parent", "children": [2] }, { "mesh": 0 }]);
    file.json["scenes"] = json!([{ "nodes": [1] }]);
    file.assert_noticed("node 0: a child is ignored: node 2 is already a child of node 1");
    let nodes = file.model().nodes;
    assert_eq!((nodes.len(), nodes[0].name.as_str(), nodes[1].parent), (2, "parent", Some(0)));
}

#[test]
fn a_clip_keeps_its_valid_channels() {
    let mut file = File::triangle();
    let [rising, falling] =
        [[0.0_f32, 1.0, 2.0], [2.0, 1.0, 0.0]].map(|times| file.accessor("SCALAR", F32, &times));
    let make_channel = |sampler, path| json!({ "sampler": sampler, "target": { "node": 0, "path": path } });
    file.json["animations"] = json!([{
        "name": "Swing",
        "channels": [make_channel(0, "scale"), make_channel(1, "translation")],
        "samplers": [{ "input": falling, "output": 0 }, { "input": rising, "output": 0 }],
    }]);
    file.assert_noticed("animation 0 \"Swing\": channel 0 is ignored");
    assert_eq!(
        file.play_first_clip(1.0).joint("Sword").unwrap(),
        glam::Affine3A::from_translation(glam::Vec3::X)
    );
}

#[test]
fn a_clip_may_morph_a_primitive_that_has_nothing_to_draw() {
    let mut file = File::triangle();
    *file.primitive() = json!({ "targets": [{ "POSITION": 0 }] });
    let ramp = file.accessor("SCALAR", F32, &[0.0_f32, 1.0]);
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    file.json["animations"] =
        json!([{ "channels": [channel], "samplers": [{ "input": ramp, "output": ramp }] }]);
    assert_eq!(file.play_first_clip(0.5).pose().weights(0)[0], 0.5);
}

#[test]
fn a_defect_in_a_uv_set_that_a_texture_reads_is_an_error() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["TEXCOORD_0"] = 0.into();
    file.primitive()["material"] = 0.into();
    file.json["textures"] = json!([{}]);
    file.json["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    file.assert_refused("TEXCOORD_0: its elements have 3 numbers, not 2");
}

#[test]
fn a_texture_index_of_minus_one_is_absent() {
    let mut file = File::triangle();
    file.primitive()["material"] = 0.into();
    file.json["materials"] = json!([{ "normalTexture": { "index": -1 }, "doubleSided": true }]);
    assert_eq!(file.model().nodes[0].primitives[0].material.double_sided, Some(true));
}

#[test]
fn notices_are_capped() {
    let mut file = File::triangle();
    file.json["nodes"] = vec![json!({ "mesh": 0, "extras": { "role": "enemy" } }); 500].into();
    file.json["scenes"] = json!([]);
    let notices = file.model().notices;
    assert_eq!(
        (notices.len(), notices[20].as_str()),
        (21, "art/a.glb: only the first 20 of its notices are shown")
    );
}

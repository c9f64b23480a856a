use super::*;

#[test]
fn each_fault_is_reported_with_its_place() {
    let faults = [
        ("/asset/version", json!("1.0"), "it is glTF 1.0; export it as glTF 2.0"),
        ("/asset", json!({ "version": "2.1", "minVersion": "2.1" }), "it needs a reader of glTF 2.1"),
        ("/nodes/0", json!({ "mesh": 0, "weights": [1e39] }), "node 0: a morph weight is not a number"),
        ("/scenes/0/nodes/0", json!(4), "scene 0: there is no node 4"),
        ("/nodes/0/mesh", json!(7), "node 0 \"Sword\": there is no mesh 7"),
        ("/nodes/0/mesh", json!(-1), "node 0 \"Sword\": -1.0 should be a whole number"),
        ("/nodes", json!([{ "children": [1] }, { "children": [0] }]), "node 0: its parents form a cycle"),
        ("/nodes", json!([{ "children": [1, 1] }, {}]), "node 1 is already a child of node 0"),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(3),
            "mesh 0: primitive 0: POSITION: there is no accessor 3",
        ),
        ("/accessors/0/type", json!("VEC2"), "POSITION: its elements have 2 numbers, not 3"),
        ("/accessors/0/count", json!(99), "accessor 0: its 99 elements need"),
        (
            "/accessors/0",
            json!({ "count": u32::MAX, "type": "VEC3", "componentType": F32 }),
            "more than 768 MiB",
        ),
        ("/accessors/0", json!({}), "accessor 0: missing field `componentType`"),
        ("/bufferViews/0/byteLength", json!(99), "buffer 0: it is cut off after 36 of 99 bytes"),
        ("/buffers/0", json!({ "uri": "b.bin" }), "cannot find art/b.bin"),
        ("/buffers/0", json!({ "uri": "data:;base64,!" }), "buffer 0: its data URI is not base64"),
    ];
    for (pointer, value, expected) in faults {
        let mut file = File::triangle();
        *file.json.pointer_mut(pointer).unwrap() = value;
        file.assert_refused(expected);
    }
}

#[test]
fn vertices_that_do_not_add_up_are_refused() {
    let mut file = File::triangle();
    file.attribute("NORMAL", "VEC3", F32, &[[1.0_f32; 3]; 2]);
    file.assert_refused("NORMAL: it has 2 values for 3 vertices");
    file.primitive()["indices"] = file.accessor("SCALAR", U8, &[0_u8, 1, 3]).into();
    file.assert_refused("it uses vertex 3 but has only 3");
}

#[test]
fn required_extensions_that_kagee_lacks_are_named() {
    let mut file = File::triangle();
    file.json["extensionsRequired"] = json!(["KHR_materials_unlit", "EXT_texture_avif"]);
    file.assert_refused("it requires EXT_texture_avif, which kagee does not read");
}

#[test]
fn a_file_cut_off_anywhere_says_so() {
    let file = File::triangle();
    for bytes in [file.glb(), file.json.to_string().into_bytes()] {
        for length in 4..bytes.len() {
            let message = file.read_as(bytes[..length].to_vec()).unwrap_err().to_string();
            assert!(message.starts_with("art/a.glb: it is cut off"), "{message}");
        }
    }
}

#[test]
fn other_files_are_told_from_gltf() {
    let others = [
        ("", "neither"),
        ("solid cube", "neither"),
        ("{}", "not glTF"),
        ("version https://git-lfs", "git lfs pull"),
    ];
    for (text, expected) in others {
        assert!(File::triangle().read_as(text.into()).unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn a_position_that_is_not_a_number_is_named_and_other_attributes_are_mended() {
    let mut file = File::triangle();
    file.attribute("TEXCOORD_0", "VEC2", F32, &[[f32::NAN, 2.0]; 3]);
    file.attribute("COLOR_0", "VEC3", F32, &[[f32::NAN, -1.0, 255.0]; 3]);
    file.attribute("NORMAL", "VEC3", F32, &[[f32::NAN; 3]; 3]);
    let mesh = file.mesh();
    assert_eq!((mesh.uvs[0][0].to_array(), mesh.colors[0].to_array()), ([0.0, 2.0], [0.0, 0.0, 1.0, 1.0]));
    assert!(mesh.normals[0].is_normalized());
    file.primitive()["targets"] =
        json!([{ "POSITION": file.accessor("VEC3", F32, &[[0.0; 3], [f32::INFINITY; 3], [0.0; 3]]) }]);
    file.assert_refused("mesh 0: primitive 0: morph target 0: the position of vertex 1 is not a number");
}

use super::*;
use base64::Engine;
use glam::{Vec2, Vec3, Vec4};
use kagee_data::Topology;

#[test]
fn a_gltf_as_people_save_it_equals_the_glb() {
    let mut file = File::triangle();
    let expected = file.mesh();
    assert_eq!((&expected.indices[..], expected.positions[1]), (&[0, 1, 2][..], Vec3::X));
    assert!(expected.normals.is_empty());
    file.beside.insert("art/剣 1/b.bin", file.binary.clone());
    file.json["accessors"][0]["count"] = 3.0.into();
    let embedded = base64::engine::general_purpose::STANDARD.encode(&file.binary);
    for uri in
        ["%E5%89%A3%201/b.bin", "剣 1\\b.bin", &format!("data:application/gltf-buffer;base64,{embedded}")]
    {
        file.json["buffers"][0]["uri"] = uri.into();
        let text = format!("\u{feff}{:#}", file.json).replace('\n', "\r\n");
        assert_eq!(*file.read_as(text.into()).unwrap().nodes[0].primitives[0].mesh, expected);
    }
}

#[test]
fn quantised_and_interleaved_attributes_become_floats() {
    let mut file = File::triangle();
    file.attribute("POSITION", "VEC3", I16, &[[-5_i16, 6, 7, 0, -32768, 32767]; 3]);
    file.json["bufferViews"][1]["byteStride"] = 12.into();
    let uvs = json!({ "bufferView": 1, "byteOffset": 8, "componentType": I16, "normalized": true, "count": 3, "type": "VEC2" });
    file.primitive()["attributes"]["TEXCOORD_1"] = file.push("accessors", uvs).into();
    file.attribute("COLOR_0", "VEC3", U8, &[[255_u8, 51, 0]; 3])["normalized"] = true.into();
    file.attribute("NORMAL", "VEC3", F32, &[[0.0_f32, 0.0, 3.0]; 3]);
    let mesh = file.mesh();
    assert_eq!((mesh.positions[2], mesh.uvs[1][2]), (Vec3::new(-5.0, 6.0, 7.0), Vec2::new(-1.0, 1.0)));
    assert_eq!((mesh.colors[2], mesh.normals[2]), (Vec4::new(1.0, 0.2, 0.0, 1.0), Vec3::Z));
}

#[test]
fn sparse_values_lie_over_stored_ones_or_over_zeros() {
    let mut file = File::triangle();
    let (indices, values) = (file.view(&[2_u8]), file.view(&[[0.0_f32, 0.0, 9.0]]));
    file.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": U8 }, "values": { "bufferView": values } });
    assert_eq!(file.mesh().positions, [Vec3::ZERO, Vec3::X, Vec3::Z * 9.0]);
    file.json["accessors"][0]["bufferView"] = Value::Null;
    assert_eq!(file.mesh().positions, [Vec3::ZERO, Vec3::ZERO, Vec3::Z * 9.0]);
    file.json["accessors"][0]["count"] = 2.into();
    file.assert_refused("accessor 0: it replaces element 2 but has only 2");
}

#[test]
fn strips_fans_and_loops_become_lists() {
    let mut file = File::triangle();
    file.attribute("POSITION", "VEC3", F32, &[[0.0_f32; 3]; 5]);
    let lists: [(_, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3, 4]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0]),
    ];
    for (mode, expected) in lists.into_iter().enumerate() {
        file.primitive()["mode"] = mode.into();
        let mesh = file.mesh();
        assert_eq!((mesh.topology, &mesh.indices[..]), expected);
    }
}

#[test]
fn a_primitive_keeps_only_the_vertices_that_it_uses() {
    let mut file = File::triangle();
    file.attribute("POSITION", "VEC3", F32, &[0.0_f32, 1.0, 2.0, 3.0, 4.0].map(|x| [x; 3]));
    file.primitive()["indices"] = file.accessor("SCALAR", U16, &[4_u16, 1, 3, 4, 3, 1]).into();
    let mesh = file.mesh();
    assert_eq!(mesh.positions, [1.0, 3.0, 4.0].map(Vec3::splat));
    assert_eq!(mesh.indices, [2, 0, 1, 2, 1, 0]);
}

#[test]
fn the_four_heaviest_joints_are_kept_and_sum_to_one() {
    let mut file = File::triangle();
    file.attribute("JOINTS_0", "VEC4", U8, &[[0_u8, 1, 2, 3], [7, 255, 255, 255], [5, 9, 9, 9]]);
    file.attribute("WEIGHTS_0", "VEC4", F32, &[[1.0_f32, 8.0, 0.5, 2.0], [0.5, 0.0, 0.0, 0.0], [0.0; 4]]);
    file.attribute("JOINTS_1", "VEC4", U16, &[[4_u16, 5, 6, 7]; 3]);
    file.attribute("WEIGHTS_1", "VEC4", F32, &[[4.0_f32, 0.25, 2.0, 0.0], [0.0; 4], [0.0; 4]]);
    let mesh = file.mesh();
    assert_eq!(mesh.joints, [[6, 1, 4, 3], [7, 0, 0, 0], [5, 0, 0, 0]]);
    assert_eq!(mesh.weights, [[0.125, 0.5, 0.25, 0.125], [1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
}

#[test]
fn morph_targets_have_names_and_rest_weights() {
    let mut file = File::triangle();
    let still = file.accessor("VEC3", F32, &[[0.0_f32; 3]; 3]);
    file.primitive()["targets"] =
        json!([{ "POSITION": 0 }, { "POSITION": still, "NORMAL": -1, "extras": {} }]);
    file.json["meshes"][0]["extras"] = json!({ "targetNames": ["笑い"] });
    file.json["meshes"][0]["weights"] = json!([0.5, 0]);
    let targets = file.mesh().morph_targets;
    assert_eq!([&targets[0].name, &targets[1].name], ["笑い", "1"]);
    assert_eq!([targets[0].positions.len(), targets[1].positions.len()], [3, 0]);
    assert_eq!(file.model().nodes[0].weights, [0.5, 0.0]);
    file.json["nodes"][0]["weights"] = json!([0, 1]);
    assert_eq!(file.model().nodes[0].weights, [0.0, 1.0]);
}

#[test]
fn meshopt_views_are_decoded_and_unfiltered_under_either_name() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut file = File::triangle();
        let positions = [[0.0, 0.5, -8.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
        let filtered = meshopt::encode_filter_exp(&positions, 12, meshopt::EncodeExpMode::Separate);
        let normals = meshopt::encode_filter_oct::<i16>(&[[0.0, 0.0, -1.0, 0.0]; 3], 12);
        file.attribute("NORMAL", "VEC3", I16, &normals)["normalized"] = true.into();
        file.primitive()["indices"] = file.accessor("SCALAR", U16, &[2_u16, 0, 1]).into();
        file.push("buffers", json!({ "byteLength": 1000 }));
        let streams = [
            (meshopt::encode_vertex_buffer(&filtered), "ATTRIBUTES", 12, "EXPONENTIAL"),
            (meshopt::encode_vertex_buffer(&normals), "ATTRIBUTES", 8, "OCTAHEDRAL"),
            (meshopt::encode_index_sequence(&[2, 0, 1], 3), "INDICES", 2, "NONE"),
        ];
        for (view, (bytes, mode, stride, filter)) in streams.into_iter().enumerate() {
            let stored = file.view(&bytes.unwrap());
            let mut packed = file.json["bufferViews"][stored].clone();
            let more = json!({ "mode": mode, "byteStride": stride, "filter": filter, "count": 3 });
            packed.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            file.json["bufferViews"][view] = json!({ "buffer": 1, "byteLength": stride * 3, "byteStride": stride, "extensions": { extension: packed } });
        }
        let mesh = file.mesh();
        assert_eq!((mesh.positions, mesh.indices), (positions.map(Vec3::from).to_vec(), vec![2, 0, 1]));
        assert!(mesh.normals[1].abs_diff_eq(Vec3::NEG_Z, 1e-3));
        file.json["bufferViews"][0]["extensions"][extension]["byteStride"] = 6.into();
        file.assert_refused("meshopt has no ATTRIBUTES with 3 elements of 6 bytes");
        file.json["bufferViews"][0]["extensions"][extension]["count"] = u32::MAX.into();
        file.assert_refused("more than 768 MiB");
    }
}

#[test]
fn sway_weights_are_a_number_or_the_red_of_a_colour() {
    let mut file = File::triangle();
    assert!(file.mesh().sway.is_empty());
    file.attribute("_sway", "VEC4", F32, &[[0.0_f32, 1.0, 1.0, 1.0], [0.5, 0.0, 0.0, 1.0], [1.0; 4]]);
    assert_eq!(file.mesh().sway, [0.0, 0.5, 1.0]);
    file.attribute("_SWAY", "SCALAR", F32, &[-1.0_f32, 0.25, 7.0]);
    assert_eq!(file.mesh().sway, [0.0, 0.25, 1.0]);
}

#[test]
fn meshopt_at_its_tightest_is_not_taken_for_a_false_size() {
    let mut file = File::triangle();
    let bytes = meshopt::encode_vertex_buffer(&vec![[1.0_f32; 3]; 300_000]).unwrap();
    let view = file.view(&bytes);
    let packed = json!({ "buffer": 0, "byteOffset": 36, "byteLength": bytes.len(), "byteStride": 12, "count": 300_000, "mode": "ATTRIBUTES" });
    file.json["bufferViews"][view]["extensions"] = json!({ "KHR_meshopt_compression": packed });
    file.json["accessors"][0]["bufferView"] = view.into();
    assert_eq!(file.mesh().positions, [Vec3::ONE; 3]);
}

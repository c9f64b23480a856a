use super::*;
use crate::image::tests::claiming;

impl File {
    /// It is refused having taken little memory, on this thread or any other.
    #[track_caller]
    fn assert_refused_cheaply(&self, expected: &str) {
        let (bytes, mut message) = (self.glb(), String::new());
        let peak = on_one_thread(|| message = self.read_as(bytes).unwrap_err().to_string()).bytes_max;
        assert!(message.contains(expected) && peak < 50 << 20, "{message:.300}: {peak} bytes");
    }

    /// An accessor of `count` zeros, which takes no room in the file.
    fn zeros(&mut self, shape: &str, count: usize) -> usize {
        self.push("accessors", json!({ "componentType": F32, "count": count, "type": shape }))
    }

    fn copy_nodes(&mut self, count: usize) {
        (self.json["nodes"], self.json["scenes"]) = (vec![json!({ "mesh": 0 }); count].into(), json!([]));
    }
}

fn on_one_thread(work: impl FnOnce() + Send) -> allocation_counter::AllocationInfo {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| allocation_counter::measure(work))
}

const TOO_LARGE: &str = "more than 768 MiB";

#[test]
fn one_accessor_counts_for_every_target_and_channel_that_uses_it() {
    let mut file = File::triangle();
    let large = file.zeros("VEC3", 900_000);
    file.primitive()["attributes"]["POSITION"] = large.into();
    file.primitive()["targets"] = vec![json!({ "POSITION": large }); 100].into();
    file.assert_refused_cheaply(TOO_LARGE);

    file.primitive()["targets"] = json!([]);
    let (times, channel) =
        (file.zeros("SCALAR", 900_000), json!({ "sampler": 0, "target": { "node": 0, "path": "scale" } }));
    let clip = json!({ "channels": [channel], "samplers": [{ "input": times, "output": large }] });
    file.json["animations"] = vec![clip; 20].into();
    file.assert_refused_cheaply(TOO_LARGE);
}

#[test]
fn compressed_views_count_by_the_size_that_they_claim() {
    let mut file = File::triangle();
    let packed =
        json!({ "buffer": 0, "byteLength": 36, "byteStride": 256, "count": 4_000_000, "mode": "ATTRIBUTES" });
    file.json["bufferViews"][0]["extensions"] = json!({ "EXT_meshopt_compression": packed });
    file.assert_refused_cheaply("buffer view 0: the model would take more than 768 MiB");
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = 3_000_000.into();
    file.assert_refused_cheaply("36 bytes of meshopt data cannot hold 3000000 elements");
}

#[test]
fn a_mesh_counts_for_every_node_that_draws_it() {
    let mut file = File::triangle();
    file.copy_nodes(5000);
    file.json["meshes"][0]["name"] = "a".repeat(200_000).into();
    file.assert_refused_cheaply(TOO_LARGE);
    file.json["meshes"][0]["name"] = "".into();
    file.json["meshes"][0]["extras"] = json!({ "material": "a".repeat(200_000) });
    file.assert_refused_cheaply(TOO_LARGE);
    file.json["meshes"][0] = json!({ "primitives": vec![file.primitive().clone(); 5000] });
    file.assert_refused_cheaply("more than 1000000 primitives");
    file.json["meshes"][0] =
        json!({ "primitives": [{ "attributes": { "POSITION": file.zeros("VEC3", 300_000) } }] });
    file.assert_refused_cheaply("more than 300000000 triangles");
}

#[test]
fn json_of_very_many_small_things_is_not_parsed() {
    for filler in ["{},".repeat(2_000_001), "0,".repeat(16_000_001)] {
        let text =
            format!(r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "extras": [{filler}0] }}] }}"#);
        let message = File::triangle().read_as(text.into()).unwrap_err().to_string();
        assert!(message.contains("its JSON has more than"), "{message}");
    }
    let deep = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "extras": {} }}] }}"#,
        "[".repeat(100_000)
    );
    assert!(File::triangle().read_as(deep.into()).unwrap_err().to_string().contains("recursion limit"));
}

#[test]
fn textures_and_the_images_of_extras_are_measured_together_before_any_is_decoded() {
    let mut file = File::triangle();
    (0..9).for_each(|index| file.beside.insert(&format!("art/{index}.png"), claiming(8192, 8192)));
    file.json["nodes"] =
        (1..9).map(|index| json!({ "mesh": 0, "extras": { "lightmap": format!("{index}.png") } })).collect();
    file.json["scenes"] = json!([]);
    (file.json["images"], file.json["textures"]) = (json!([{ "uri": "0.png" }]), json!([{ "source": 0 }]));
    file.json["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    file.primitive()["material"] = 0.into();
    file.assert_refused_cheaply("pixels in all");
}

#[test]
fn nodes_nest_deeply_but_not_without_end() {
    let mut file = File::triangle();
    let chain = |length| (1..length).map(|child| json!({ "children": [child] })).chain([json!({})]).collect();
    file.json["nodes"] = chain(4097);
    assert_eq!(file.model().nodes[4096].parent, Some(4095));
    file.json["nodes"] = chain(4098);
    file.assert_refused_cheaply("node 4097: it is nested more than 4096 deep");
}

#[test]
fn ten_times_the_vertices_and_nodes_take_ten_times_the_memory() {
    let [usual, tenfold] = [1, 10].map(|size| {
        let mut file = File::triangle();
        file.attribute("POSITION", "VEC3", F32, &vec![[1.0_f32; 3]; 9000 * size]);
        file.copy_nodes(200 * size);
        let bytes = file.glb();
        on_one_thread(|| drop(file.read_as(bytes).unwrap()))
    });
    assert!(
        tenfold.bytes_max < 12 * usual.bytes_max && tenfold.count_total < 11 * usual.count_total,
        "{usual:?} {tenfold:?}"
    );
}

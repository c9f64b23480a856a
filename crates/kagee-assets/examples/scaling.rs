//! Times reading models and maps of a usual size and of ten times that, and refusing some that are past the
//! limits, on one thread. Memory is the most that is allocated at once, beside the file itself.
//!
//! `cargo run --release -p kagee-assets --example scaling`

use kagee_assets::{Memory, read};
use serde_json::{Value, json};
use std::time::Instant;

/// `nodes` of one mesh of `vertices`, with a clip of `channels` of 100 keys each.
fn model(vertices: usize, targets: usize, nodes: usize, channels: usize) -> Memory {
    let accessor =
        |shape, count| json!({ "bufferView": 0, "componentType": 5126, "type": shape, "count": count });
    let channel = |node| json!({ "sampler": 0, "target": { "node": node % nodes, "path": "scale" } });
    let numbers: Vec<f32> = (0..vertices.max(100) * 3).map(|number| number as f32).collect();
    let primitive = json!({ "attributes": { "POSITION": 0, "NORMAL": 0 }, "targets": vec![json!({ "POSITION": 0 }); targets] });
    let json = json!({
        "asset": { "version": "2.0" },
        "nodes": vec![json!({ "mesh": 0, "translation": [1, 2, 3] }); nodes],
        "meshes": [{ "primitives": [primitive] }],
        "animations": [{ "channels": Value::from_iter((0..channels).map(channel)), "samplers": [{ "input": 1, "output": 2 }] }],
        "accessors": [accessor("VEC3", vertices), accessor("SCALAR", 100), accessor("VEC3", 100)],
        "bufferViews": [{ "buffer": 0, "byteLength": numbers.len() * 4 }],
        "buffers": [{ "uri": "a.bin" }],
    });
    let files =
        [("a.gltf", json.to_string().into_bytes()), ("a.bin", bytemuck::cast_slice(&numbers).to_vec())];
    files.into_iter().map(|(name, bytes)| (name.to_owned(), bytes)).collect()
}

/// `layers` of 500 × 500 cells, and `objects`.
fn map(layers: usize, objects: usize) -> Memory {
    let layer = format!(
        r#"<layer width="500" height="500"><data encoding="csv">{}</data></layer>"#,
        "1,2,".repeat(125_000)
    );
    let text = format!(
        r#"<map orientation="orthogonal" width="500" height="500" tilewidth="8" tileheight="8">
        <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="a.png"/></tileset>
        {}<objectgroup>{}</objectgroup></map>"#,
        layer.repeat(layers),
        r#"<object gid="1" name="pot" x="30" y="20"/>"#.repeat(objects),
    );
    let mut files = Memory::default();
    files.insert("a.tmx", text.as_bytes());
    files.insert("a.png", &include_bytes!("../tests/exports/picture.png")[..]);
    files
}

fn report(what: &str, path: &str, files: &Memory) {
    let mut outcome = "";
    let memory = allocation_counter::measure(|| outcome = read(files, path).map_or("refused", |_| "read"));
    let time = |_| {
        let start = Instant::now();
        let _kept = read(files, path);
        start.elapsed()
    };
    let least = (0..5).map(time).min().unwrap_or_default().as_secs_f64();
    println!("{what:<36} {outcome:<8} {:>8.1} ms {:>8.1} MB", least * 1000.0, memory.bytes_max as f64 / 1e6);
}

fn main() -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        for size in [1, 10] {
            report(&format!("{} vertices", 300_000 * size), "a.gltf", &model(300_000 * size, 0, 1, 0));
            report(&format!("{} nodes", 10_000 * size), "a.gltf", &model(3, 0, 10_000 * size, 0));
            report(&format!("{} channels", 2000 * size), "a.gltf", &model(3, 0, 100, 2000 * size));
            report(&format!("{} cells", 1_000_000 * size), "a.tmx", &map(4 * size, 0));
            report(&format!("{} map objects", 10_000 * size), "a.tmx", &map(0, 10_000 * size));
        }
        report("1,000 targets of 300,000 vertices", "a.gltf", &model(300_000, 1000, 1, 0));
        report("1,000,001 nodes", "a.gltf", &model(3, 0, 1_000_001, 0));
        report("200,000 channels", "a.gltf", &model(3, 0, 100, 200_000));
        report("270 layers of 500 × 500", "a.tmx", &map(270, 0));
        report("1,100,000 map objects", "a.tmx", &map(0, 1_100_000));
    });
    Ok(())
}

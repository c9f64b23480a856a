//! Scene files, from text to problems, placements and pictures.

mod applicability;
mod atmosphere;
mod avatars;
mod dents;
mod flat;
mod framing;
mod limits;
mod model_files;
mod nonsense;
mod playing;
mod problems;
mod props;
mod random;
#[cfg(feature = "schema")]
mod reference;
mod scale;
mod scatter;
#[cfg(feature = "schema")]
mod schema;
mod shaders;
mod sprite_files;
mod wind;

use kagee_assets::Memory;
use kagee_scene::{Problems, Scene};

/// One triangle, `Blade`, on a joint, `Hand`, which the clip `Raise` lifts from y = 0 to y = 4 in a second.
const ARM: &str = r#"{
  "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
  "nodes": [{ "name": "Hand", "mesh": 0 }],
  "meshes": [{ "name": "Blade", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
  "animations": [{ "name": "Raise", "samplers": [{ "input": 1, "output": 2 }],
    "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] }],
  "buffers": [{ "uri": "arm.bin", "byteLength": 68 }],
  "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
  "accessors": [
    { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
    { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1] },
    { "bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3" }]
}"#;

/// `text` as `scene.toml`, with `art/arm.gltf` beside it.
fn files(text: &str) -> Memory {
    let numbers: [&[f32]; 3] = [&[0., 0., 0., 1., 0., 0., 0., 1., 0.], &[0., 1.], &[0., 0., 0., 0., 4., 0.]];
    let buffer = numbers.concat().iter().flat_map(|number| number.to_le_bytes()).collect();
    let files = [("scene.toml", text.into()), ("art/arm.gltf", ARM.into()), ("art/arm.bin", buffer)];
    files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes)).collect()
}

fn read(text: &str) -> Result<Scene, Problems> {
    Scene::read(&files(text), "scene.toml")
}

//! A few small files of every kind for generated scenes to name.

use kagee::Shape;
use kagee_assets::Memory;
use kagee_scene::{Problems, Scene};
use std::sync::LazyLock;

/// Every mesh is one box. The body is skinned to two joints and has a morph target, `blink`; the head has
/// parts with the usual names; and `Nod` tips the neck over in a second.
const FIGURE: &str = r#"{
  "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 5] }],
  "nodes": [
    { "name": "Hips", "children": [1] },
    { "name": "Neck", "translation": [0, 0.8, 0], "children": [2, 3, 4] },
    { "name": "Face", "mesh": 0, "scale": [0.6, 0.6, 0.6] },
    { "name": "Eyebrow", "mesh": 0, "translation": [0, 0.1, 0.3], "scale": [0.4, 0.1, 0.1] },
    { "name": "Hair", "mesh": 0, "translation": [0, 0.2, 0.05], "scale": [0.7, 0.36, 0.7] },
    { "name": "Body", "mesh": 1, "skin": 0 }],
  "skins": [{ "joints": [0, 1] }],
  "meshes": [
    { "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3 }] },
    { "extras": { "targetNames": ["blink"] }, "primitives": [{ "indices": 3, "targets": [{ "POSITION": 1 }],
      "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "JOINTS_0": 4, "WEIGHTS_0": 5 } }] }],
  "animations": [{ "name": "Nod", "samplers": [{ "input": 6, "output": 7 }],
    "channels": [{ "sampler": 0, "target": { "node": 1, "path": "rotation" } }] }],
  BUFFERS
}"#;

/// Four tiles, one of them animated, and a tile object that is an actor.
const MAP: &str = r##"<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">
  <tileset firstgid="1" tilewidth="8" tileheight="8" tilecount="4" columns="2">
    <image source="image.png" width="16" height="16"/>
    <tile id="0"><animation><frame tileid="1" duration="100"/><frame tileid="2" duration="100"/></animation></tile>
  </tileset>
  <layer width="2" height="2"><data encoding="csv">1,2,3,4</data></layer>
  <objectgroup><object name="guard" gid="2" x="3" y="11" width="8" height="8">
    <properties><property name="silhouette" type="color" value="#ff0000ff"/></properties>
  </object></objectgroup></map>"##;

/// Stays within its `reach`.
const SHADER: &str = "var<uniform> reach = 0.2;
var<uniform> subdivisions = 2;
var<uniform> tint = vec3(1.0, 0.8, 0.6);
fn vertex(v: Vertex) -> Vertex { var out = v; out.position.x += reach * sin(time + v.uv.y); return out; }
fn surface(s: Surface) -> Surface { var out = s; out.albedo *= tint; return out; }";

fn figure() -> (String, Vec<u8>) {
    let mesh = Shape::Box.mesh();
    let floats = |numbers: Vec<f32>| numbers.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>();
    let (vertices, indices) = (mesh.positions.len(), mesh.indices.len());
    let weights = |top: bool| if top { [0.8, 0.2, 0.0, 0.0] } else { [1.0, 0.0, 0.0, 0.0] };
    let lists = [
        ("VEC3", 5126, vertices, floats(mesh.positions.iter().flat_map(|at| at.to_array()).collect())),
        ("VEC3", 5126, vertices, floats(mesh.normals.iter().flat_map(|way| way.to_array()).collect())),
        ("VEC2", 5126, vertices, floats(mesh.uvs[0].iter().flat_map(|uv| uv.to_array()).collect())),
        ("SCALAR", 5125, indices, mesh.indices.iter().flat_map(|index| index.to_le_bytes()).collect()),
        ("VEC4", 5121, vertices, [0, 1, 0, 0].repeat(vertices)),
        ("VEC4", 5126, vertices, floats(mesh.positions.iter().flat_map(|at| weights(at.y > 0.0)).collect())),
        ("SCALAR", 5126, 2, floats(vec![0.0, 1.0])),
        ("VEC4", 5126, 2, floats(vec![0.0, 0.0, 0.0, 1.0, 0.28, 0.0, 0.0, 0.96])),
    ];
    let (mut buffer, mut accessors) = (Vec::new(), Vec::new());
    for (kind, component, count, bytes) in lists {
        let place = format!(r#""bufferView": 0, "byteOffset": {}"#, buffer.len());
        accessors.push(format!(
            r#"{{ {place}, "componentType": {component}, "count": {count}, "type": "{kind}" }}"#
        ));
        buffer.extend(bytes);
    }
    let (length, accessors) = (buffer.len(), accessors.join(", "));
    let buffers = format!(
        r#""buffers": [{{ "uri": "figure.bin", "byteLength": {length} }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": {length} }}], "accessors": [{accessors}]"#
    );
    (FIGURE.replace("BUFFERS", &buffers), buffer)
}

/// 16 × 16, in four colours, with clear corners.
fn png() -> Vec<u8> {
    let image = image::RgbaImage::from_fn(16, 16, |x, y| {
        let clear = x % 8 == 0 && y % 8 == 0;
        [90 + x as u8 / 8 * 150, 90 + y as u8 / 8 * 150, 160, if clear { 0 } else { 255 }].into()
    });
    let mut png = std::io::Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// `text` as `scene.toml`, beside `figure.gltf`, `image.png`, `map.tmx`, `wave.wgsl`, `art/arm.gltf` and `art/doll.vrm`.
pub fn files(text: &str) -> Memory {
    static FILES: LazyLock<Memory> = LazyLock::new(|| {
        let (mut files, (gltf, buffer)) = (crate::avatars::files(""), figure());
        files.insert("figure.gltf", gltf.into_bytes());
        files.insert("figure.bin", buffer);
        files.insert("image.png", png());
        files.insert("wave.wgsl", SHADER.as_bytes());
        files.insert("map.tmx", MAP.as_bytes());
        files
    });
    let mut files = FILES.clone();
    files.insert("scene.toml", text.as_bytes());
    files
}

pub fn read(text: &str) -> Result<Scene, Problems> {
    Scene::read(&files(text), "scene.toml")
}

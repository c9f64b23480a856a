//! The files that the scenes of the matrix use.

use glam::Vec3;
use kagee_assets::Memory;
use kagee_data::Shape;
use serde_json::{Value, json};

/// 2 × 2 tiles, from `sheet.png`.
const MAP: &str = r#"<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">
  <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="sheet.png"/></tileset>
  <layer width="2" height="2"><properties><property name="role" value="prop"/></properties>
    <data encoding="csv">1,2,2,1</data></layer></map>"#;
const SURFACE_SHADER: &str = "var<uniform> level = 0.9;
fn surface(s: Surface) -> Surface { var out = s; out.albedo.r *= level; return out; }";
const LIGHTING_SHADER: &str = "var<uniform> level = 0.5;
fn lighting(s: Surface, light: Light) -> vec3f {
    return s.albedo * light.shadow * (level + 0.4 * s.normal.y) + s.emission;
}";

/// Returns `scene.toml` with `text`, and every file that a scene of the matrix can name.
pub fn create_files(text: &str) -> Memory {
    thread_local! {
        static FILES: Vec<(&'static str, Vec<u8>)> = list_files();
    }
    let files = FILES.with(Vec::clone).into_iter().chain([("scene.toml", text.into())]);
    files.map(|(path, bytes)| (path.to_owned(), bytes)).collect()
}

fn list_files() -> Vec<(&'static str, Vec<u8>)> {
    // Two frames with transparent borders, white interiors, and one red texel each.
    let sheet = encode_png(16, |x, y| match (x % 8, y) {
        (0 | 7, _) | (_, 0) => [0; 4],
        (column, 2) if column == 1 + x / 8 * 3 => [255, 0, 0, 255],
        _ => [255; 4],
    });
    let pattern = encode_png(8, |x, y| if x < 3 || y < 2 { [250, 40, 30, 255] } else { [40, 110, 160, 100] });
    let mut files = vec![
        ("sheet.png", sheet),
        ("pattern.png", pattern),
        ("map.tmx", MAP.into()),
        ("surface.wgsl", SURFACE_SHADER.into()),
        ("lighting.wgsl", LIGHTING_SHADER.into()),
    ];
    for (path, buffer_path, kind) in [
        ("rigid.gltf", "rigid.bin", ModelKind::Rigid),
        ("skinned.gltf", "skinned.bin", ModelKind::Skinned),
        ("avatar.vrm", "avatar.bin", ModelKind::Avatar),
    ] {
        let (document, buffer) = create_model(kind, buffer_path);
        files.extend([(path, document.to_string().into_bytes()), (buffer_path, buffer)]);
    }
    files
}

fn encode_png(width: u32, get_pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, 8, |x, y| get_pixel(x, y).into());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

#[derive(Clone, Copy, PartialEq)]
enum ModelKind {
    Rigid,
    Skinned,
    Avatar,
}

#[derive(Default)]
struct Accessors {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Accessors {
    /// Adds an accessor, and returns its index.
    fn add(
        &mut self,
        bytes: impl Iterator<Item = u8>,
        count: usize,
        kind: &str,
        component_type: u32,
    ) -> usize {
        let (index, offset) = (self.views.len(), self.bytes.len());
        self.bytes.extend(bytes);
        self.views
            .push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": self.bytes.len() - offset }));
        self.accessors.push(
            json!({ "bufferView": index, "count": count, "type": kind, "componentType": component_type }),
        );
        index
    }

    fn add_floats<const N: usize>(&mut self, items: impl IntoIterator<Item = [f32; N]>) -> usize {
        let items = Vec::from_iter(items);
        let bytes = items.iter().flatten().flat_map(|number| number.to_le_bytes());
        self.add(bytes, items.len(), ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1], 5126)
    }
}

/// A head of boxes, whose hair hides its eyebrow, and an arm. The clip `move` raises them.
fn create_model(kind: ModelKind, buffer_path: &str) -> (Value, Vec<u8>) {
    const HIPS: u8 = 0;
    const LOWER_ARM: u8 = 2;
    const EYE: u8 = 4;
    let mut nodes = vec![
        json!({ "name": "Hips", "children": [1, 4] }),
        json!({ "name": "UpperArm", "translation": [0.3, 0, 0], "children": [2] }),
        json!({ "name": "LowerArm", "translation": [0.2, 0, 0], "children": [3] }),
        json!({ "name": "Hand", "translation": [0.4, 0, 0] }),
        json!({ "name": "Socket" }),
        json!({ "name": "Body", "children": [6, 7, 8, 9] }),
    ];
    let boxes = [
        ("Arm", [0.8, 0.0, 0.0], [0.6, 0.25, 0.25], LOWER_ARM),
        ("Hair", [0.0, 0.3, 0.6], [0.9, 0.4, 0.06], HIPS),
        ("Eyebrow", [0.0, 0.25, 0.53], [1.3, 0.2, 0.04], EYE),
        ("Face", [0.0; 3], [1.0; 3], HIPS),
    ];
    let (cube, mut data, mut meshes) = (Shape::Box.mesh(), Accessors::default(), Vec::new());
    let vertex_count = cube.positions.len();
    for (index, (name, centre, size, joint)) in boxes.into_iter().enumerate() {
        let positions =
            cube.positions.iter().map(|&position| (position * Vec3::from(size) + Vec3::from(centre)).into());
        let index_bytes = cube.indices.iter().flat_map(|index| index.to_le_bytes());
        let mut primitive = json!({
            "material": usize::from(name != "Face"),
            "indices": data.add(index_bytes, cube.indices.len(), "SCALAR", 5125),
            "attributes": {
                "POSITION": data.add_floats::<3>(positions),
                "NORMAL": data.add_floats(cube.normals.iter().map(|normal| normal.to_array())),
                "TEXCOORD_0": data.add_floats(cube.uvs[0].iter().map(|uv| uv.to_array())),
            },
        });
        let mut node = json!({ "name": name, "mesh": index });
        if kind != ModelKind::Rigid {
            let joints = [joint, 0, 0, 0].repeat(vertex_count).into_iter();
            primitive["attributes"]["JOINTS_0"] = data.add(joints, vertex_count, "VEC4", 5121).into();
            primitive["attributes"]["WEIGHTS_0"] =
                data.add_floats(vec![[1.0, 0.0, 0.0, 0.0]; vertex_count]).into();
            node["skin"] = 0.into();
        }
        if kind == ModelKind::Avatar && name == "Arm" {
            primitive["targets"] =
                json!([{ "POSITION": data.add_floats(vec![[0.3, 0.5, 0.0]; vertex_count]) }]);
        }
        meshes.push(json!({ "primitives": [primitive] }));
        nodes.push(node);
    }
    let sampler = json!({ "input": data.add_floats([[0.0], [4.0]]), "output": data.add_floats([[0.0; 3], [0.0, 1.0, 0.0]]) });
    let target = json!({ "node": if kind == ModelKind::Rigid { 5 } else { 0 }, "path": "translation" });
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 5] }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": [{}, { "pbrMetallicRoughness": { "baseColorFactor": [0.9, 0.6, 0.4, 1] } }],
        "animations": [{ "name": "move", "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] }],
    });
    if kind != ModelKind::Rigid {
        let inverse_binds =
            [0.0, 0.3, 0.5, 0.9, 0.0].map(|x| glam::Mat4::from_translation(Vec3::X * -x).to_cols_array());
        let bytes = inverse_binds.iter().flatten().flat_map(|number| number.to_le_bytes());
        document["skins"] =
            json!([{ "joints": [0, 1, 2, 3, 4], "inverseBindMatrices": data.add(bytes, 5, "MAT4", 5126) }]);
    }
    if kind == ModelKind::Avatar {
        add_avatar_extensions(&mut document);
    }
    document["buffers"] = json!([{ "uri": buffer_path, "byteLength": data.bytes.len() }]);
    document["bufferViews"] = data.views.into();
    document["accessors"] = data.accessors.into();
    (document, data.bytes)
}

fn add_avatar_extensions(document: &mut Value) {
    let expression = json!({ "morphTargetBinds": [{ "node": 6, "index": 0, "weight": 1 }] });
    let range = json!({ "inputMaxValue": 30, "outputScale": 30 });
    let bones = json!({
        "hips": { "node": 0 }, "head": { "node": 0 }, "leftEye": { "node": 4 },
        "leftUpperArm": { "node": 1 }, "leftLowerArm": { "node": 2 },
    });
    let spring_joints =
        [2, 3].map(|node| json!({ "node": node, "gravityPower": 2, "gravityDir": [1, 1, 0] }));
    document["extensions"] = json!({
        "VRMC_vrm": {
            "humanoid": { "humanBones": bones },
            "expressions": { "preset": { "happy": expression, "aa": expression, "blink": expression } },
            "lookAt": {
                "type": "bone", "rangeMapHorizontalInner": range, "rangeMapHorizontalOuter": range,
                "rangeMapVerticalUp": range, "rangeMapVerticalDown": range,
            },
        },
        "VRMC_springBone": { "springs": [{ "joints": spring_joints }] },
    });
    for material in document["materials"].as_array_mut().unwrap() {
        material["extensions"] = json!({ "VRMC_materials_mtoon": { "shadeColorFactor": [0.3, 0.2, 0.4] } });
    }
}

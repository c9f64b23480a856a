//! Writes a mesh as an ordinary .glb, so that the demos go through the same loader as users' files.

use super::math::rotation;
use super::rig::{Clip, Joint, MORPHS, Pose, Rig};
use super::{Mesh, Surface, Vertex};
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const KEYS_PER_SECOND: f32 = 40.0;
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// A model that does not move.
pub fn still(mesh: Mesh) -> Vec<u8> {
    let mut file = File::default();
    let primitives = file.primitives(&mesh, false).into_iter().map(|(_, primitive)| primitive);
    let meshes = json!([{ "primitives": primitives.collect::<Value>() }]);
    file.finish(json!({ "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "meshes": meshes }))
}

/// A skinned model with its clips.
pub fn rigged(mesh: Mesh, rig: &Rig) -> Vec<u8> {
    let mut file = File::default();
    let count = rig.joints.len();
    let mut nodes: Vec<Value> = (0..count).map(|index| joint_node(rig.joints, index)).collect();
    // Every primitive of a glTF mesh must have the same morph targets, so features are a mesh apart.
    let (features, body): (Vec<_>, Vec<_>) =
        file.primitives(&mesh, true).into_iter().partition(|(surface, _)| surface.morphs());
    let listed = |group: Vec<(Surface, Value)>| group.into_iter().map(|entry| entry.1).collect::<Value>();
    let mut meshes = vec![json!({ "primitives": listed(body) })];
    nodes.push(json!({ "name": "Body", "mesh": 0, "skin": 0 }));
    let morphed = (!features.is_empty()).then_some(nodes.len());
    if morphed.is_some() {
        meshes.push(json!({ "primitives": listed(features), "extras": { "targetNames": MORPHS } }));
        nodes.push(json!({ "name": "Features", "mesh": 1, "skin": 0 }));
    }
    let binds = rig.joints.iter().map(|joint| Mat4::from_translation(-joint.rest).to_cols_array());
    let skin = json!({ "joints": (0..count).collect::<Value>(), "inverseBindMatrices": file.floats(binds) });
    let clips: Value = rig.clips.iter().map(|clip| file.clip(clip, rig.joints, morphed)).collect();
    let roots: Value = [0].into_iter().chain(count..nodes.len()).collect();
    file.finish(json!({
        "scenes": [{ "nodes": roots }], "nodes": nodes, "meshes": meshes, "skins": [skin], "animations": clips,
    }))
}

fn joint_node(joints: &[Joint], index: usize) -> Value {
    let joint = &joints[index];
    let origin = if index == 0 { Vec3::ZERO } else { joints[usize::from(joint.parent)].rest };
    let mut node = json!({ "name": joint.name, "translation": (joint.rest - origin).to_array() });
    let children: Vec<_> =
        (1..joints.len()).filter(|&child| usize::from(joints[child].parent) == index).collect();
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}

/// The binary chunk, and the lists that grow along with it.
#[derive(Default)]
struct File {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
}

impl File {
    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], component: u32, kind: &str) -> usize {
        let (index, bytes) = (self.accessors.len(), bytemuck::cast_slice::<T, u8>(items));
        self.views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.accessors.push(
            json!({ "bufferView": index, "componentType": component, "count": items.len(), "type": kind }),
        );
        self.binary.extend_from_slice(bytes);
        index
    }

    fn floats<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]>) -> usize
    where
        [f32; N]: bytemuck::Pod,
    {
        let kind = match N {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        // Adding zero turns −0 into 0: `min` and `max` may return either, depending on the processor.
        self.accessor(&items.map(|item| item.map(|number| number + 0.0)).collect::<Vec<_>>(), FLOAT, kind)
    }

    fn points(&mut self, points: impl Iterator<Item = Vec3> + Clone) -> usize {
        let index = self.floats(points.clone().map(Vec3::into));
        self.accessors[index]["min"] = json!((points.clone().fold(Vec3::MAX, Vec3::min) + 0.0).to_array());
        self.accessors[index]["max"] = json!((points.fold(Vec3::MIN, Vec3::max) + 0.0).to_array());
        index
    }

    /// One primitive for each surface, holding only the vertices that it uses.
    fn primitives(&mut self, mesh: &Mesh, skinned: bool) -> Vec<(Surface, Value)> {
        let mut groups: BTreeMap<Surface, (Vec<&Vertex>, Vec<u32>)> = BTreeMap::new();
        let mut renumbered = vec![None; mesh.vertices.len()];
        for triangle in mesh.triangles.iter().filter(|&&triangle| mesh.shows(triangle)) {
            let (vertices, indices) = groups.entry(mesh.vertices[triangle[0] as usize].surface).or_default();
            indices.extend(triangle.map(|corner| {
                *renumbered[corner as usize].get_or_insert_with(|| {
                    vertices.push(&mesh.vertices[corner as usize]);
                    vertices.len() as u32 - 1
                })
            }));
        }
        let sways = mesh.vertices.iter().any(|vertex| vertex.sway > 0.0);
        let written = groups.into_iter().map(|(surface, (vertices, indices))| {
            let mut primitive = self.primitive(surface, &vertices, &indices, skinned);
            if sways {
                primitive["attributes"]["_SWAY"] =
                    json!(self.floats(vertices.iter().map(|vertex| [vertex.sway])));
            }
            (surface, primitive)
        });
        written.collect()
    }

    fn primitive(&mut self, surface: Surface, vertices: &[&Vertex], indices: &[u32], skinned: bool) -> Value {
        let light: [f32; 256] = std::array::from_fn(|byte| linear(byte as f32 / 255.0));
        let color = |vertex: &&Vertex| {
            let [r, g, b] =
                vertex.color.to_array().map(|channel| light[usize::from((channel * 255.0 + 0.5) as u8)]);
            [r, g, b, 1.0 - vertex.clearness]
        };
        let mut attributes = json!({
            "POSITION": self.points(vertices.iter().map(|vertex| vertex.position)),
            "NORMAL": self.floats(vertices.iter().map(|vertex| vertex.normal.to_array())),
            "COLOR_0": self.floats(vertices.iter().map(color)),
        });
        if surface == Surface::Leaves {
            attributes["TEXCOORD_0"] = json!(self.floats(vertices.iter().map(|vertex| vertex.uv.to_array())));
        }
        if skinned {
            let (joints, weights): (Vec<_>, Vec<_>) =
                vertices.iter().map(|vertex| influences(vertex)).unzip();
            attributes["JOINTS_0"] = json!(self.accessor(&joints, UNSIGNED_BYTE, "VEC4"));
            attributes["WEIGHTS_0"] = json!(self.floats(weights.into_iter()));
        }
        let indices = self.accessor(indices, UNSIGNED_INT, "SCALAR");
        let mut primitive =
            json!({ "attributes": attributes, "indices": indices, "material": self.materials.len() });
        if surface.morphs() {
            let target = |morph| json!({ "POSITION": self.points(vertices.iter().map(|v| v.morphs[morph])) });
            primitive["targets"] = (0..MORPHS.len()).map::<Value, _>(target).collect();
        }
        let mut material = surface.material();
        if vertices.iter().any(|vertex| vertex.clearness > 0.0) {
            material["alphaMode"] = json!("BLEND");
        }
        self.materials.push(material);
        primitive
    }

    fn clip(&mut self, clip: &Clip, joints: &[Joint], morphed: Option<usize>) -> Value {
        let keys = (clip.seconds * KEYS_PER_SECOND).round() as usize;
        let poses: Vec<Pose> = (0..=keys).map(|key| (clip.pose)((key % keys) as f32 / keys as f32)).collect();
        let times = self.floats((0..=keys).map(|key| [key as f32 / keys as f32 * clip.seconds]));
        self.accessors[times]["min"] = json!([0.0]);
        self.accessors[times]["max"] = json!([clip.seconds]);
        let shifts = poses.iter().map(|pose| (joints[0].rest + pose.shift).to_array());
        let mut tracks = vec![(0, "translation", self.floats(shifts))];
        for joint in 0..joints.len() {
            let turns = poses.iter().map(|pose| Quat::from_mat3(&rotation(pose.turns[joint])).to_array());
            tracks.push((joint, "rotation", self.floats(turns)));
        }
        if let Some(node) = morphed {
            tracks.push((
                node,
                "weights",
                self.floats(poses.iter().flat_map(|pose| pose.morphs.map(|w| [w]))),
            ));
        }
        let samplers: Value =
            tracks.iter().map(|track| json!({ "input": times, "output": track.2 })).collect();
        let channels = tracks.iter().enumerate().map(|(sampler, (node, path, _))| {
            json!({ "sampler": sampler, "target": { "node": node, "path": path } })
        });
        json!({ "name": clip.name, "samplers": samplers, "channels": channels.collect::<Value>() })
    }

    fn finish(self, mut root: Value) -> Vec<u8> {
        root["asset"] = json!({ "version": "2.0", "generator": "kagee-demos" });
        root["scene"] = json!(0);
        if self.materials.iter().any(|material| material.get("extensions").is_some()) {
            root["extensionsUsed"] = json!(["KHR_materials_unlit"]);
        }
        root["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        root["bufferViews"] = self.views.into();
        root["accessors"] = self.accessors.into();
        root["materials"] = self.materials.into();
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }
}

/// A vertex's joints and weights. glTF wants joint 0 wherever the weight is 0.
fn influences(vertex: &Vertex) -> ([u8; 4], [f32; 4]) {
    let weights = [1.0 - vertex.weight, vertex.weight, 0.0, 0.0];
    (std::array::from_fn(|slot| if weights[slot] > 0.0 { vertex.joints[slot] } else { 0 }), weights)
}

/// sRGB to linear light, through libm so that every platform agrees to the last bit.
fn linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

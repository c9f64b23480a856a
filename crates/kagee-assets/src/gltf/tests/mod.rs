//! Small files, built here, that each use one feature or have one fault.

mod avatars;
mod faults;
mod geometry;
mod limits;
mod notices;
mod pointers;
mod scene;
mod surfaces;

use crate::{Error, Memory, read_model};
use kagee_data::animation::Player;
use kagee_data::{Mesh, Model};
use serde_json::{Value, json};

const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const F32: u32 = 5126;

struct File {
    json: Value,
    binary: Vec<u8>,
    beside: Memory,
}

impl File {
    /// One node, called Sword, with one triangle.
    fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "Sword", "mesh": 0 }],
            "meshes": [{ "primitives": [{}] }],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut file = Self { json, binary: Vec::new(), beside: Memory::default() };
        file.attribute("POSITION", "VEC3", F32, &[[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(values) });
        self.binary.extend_from_slice(bytemuck::cast_slice(values));
        self.push("bufferViews", view)
    }

    fn accessor<T: bytemuck::Pod>(&mut self, shape: &str, component: u32, values: &[T]) -> usize {
        let (view, count) = (self.view(values), values.len());
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": count, "type": shape }),
        )
    }

    /// Adds an attribute to the primitive, and returns its accessor.
    fn attribute<T: bytemuck::Pod>(
        &mut self,
        semantic: &str,
        shape: &str,
        component: u32,
        values: &[T],
    ) -> &mut Value {
        let accessor = self.accessor(shape, component, values);
        self.primitive()["attributes"][semantic] = accessor.into();
        &mut self.json["accessors"][accessor]
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn glb(&self) -> Vec<u8> {
        let text = self.json.to_string().into_bytes();
        let word = |number: usize| (number as u32).to_le_bytes();
        let (length, binary) = (28 + text.len() + self.binary.len(), &self.binary[..]);
        [
            b"glTF",
            &word(2),
            &word(length),
            &word(text.len()),
            b"JSON",
            &text[..],
            &word(binary.len()),
            b"BIN\0",
            binary,
        ]
        .concat()
    }

    fn read_as(&self, bytes: Vec<u8>) -> Result<Model, Error> {
        let mut source = self.beside.clone();
        source.insert("art/a.glb", bytes);
        read_model(&source, "art/a.glb")
    }

    #[track_caller]
    fn model(&self) -> Model {
        self.read_as(self.glb()).unwrap()
    }

    #[track_caller]
    fn mesh(&self) -> Mesh {
        Mesh::clone(&self.model().nodes[0].primitives[0].mesh)
    }

    #[track_caller]
    fn play_first_clip(&self, time: f64) -> Player {
        let model = self.model();
        let (clip, mut player) = (model.clips[0].name.clone(), Player::new(model.into(), 0.0));
        player.play(clip).unwrap();
        player.advance(time);
        player
    }

    /// The file loads with one notice, which names it and contains `expected`.
    #[track_caller]
    fn assert_noticed(&self, expected: &str) {
        let notices = self.read_as(self.glb()).expect(expected).notices;
        assert!(
            matches!(&notices[..], [notice] if notice.starts_with("art/a.glb: ") && notice.contains(expected)),
            "{notices:?} lacks {expected:?}"
        );
    }

    #[track_caller]
    fn assert_refused(&self, expected: &str) {
        let message = self.read_as(self.glb()).expect_err(expected).to_string();
        assert!(
            message.contains("art/a.glb") && message.contains(expected),
            "{message:?} lacks {expected:?}"
        );
    }
}

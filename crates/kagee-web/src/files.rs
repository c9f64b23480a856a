//! Files that the page hands over. Nothing here fetches or uploads.

use kagee_assets::{Error, Kind, Memory, Source};
use kagee_viewer::Input;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use wasm_bindgen::prelude::*;

/// Files by path.
#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Files {
    memory: Memory,
    paths: Vec<String>,
    /// The paths of the loose files, by their names in lower case.
    loose: HashMap<String, String>,
    missing: Arc<Mutex<BTreeSet<String>>>,
}

#[wasm_bindgen]
impl Files {
    /// None yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the file at `path`.
    pub fn add(&mut self, path: &str, bytes: Vec<u8>) {
        self.memory.insert(path, bytes);
        self.paths.push(path.to_owned());
    }

    /// Adds a file that was picked by itself. A browser does not say which folder that was in, so it is
    /// found under any.
    #[wasm_bindgen(js_name = addLoose)]
    pub fn add_loose(&mut self, name: &str, bytes: Vec<u8>) {
        self.add(name, bytes);
        self.loose.insert(name.to_lowercase(), name.to_owned());
    }

    /// The file that the others most likely belong to: a scene, or else a model, a map or a sprite.
    pub fn main(&self) -> Option<String> {
        let rank = |path: &String| {
            let lower = path.to_lowercase();
            let ends = |endings: &[&str]| endings.iter().any(|ending| lower.ends_with(ending));
            let kind = match Kind::detect(self, path).unwrap_or(None) {
                None if ends(&[".toml"]) && !ends(&["cargo.toml"]) => 0,
                Some(Kind::Model) => 1,
                Some(Kind::Map) => 2,
                Some(Kind::Sprite) if ends(&[".aseprite", ".ase", ".json"]) => 3,
                Some(Kind::Sprite) => 4,
                None => 5,
            };
            (kind, path.matches('/').count(), lower)
        };
        self.paths.iter().min_by_key(|path| rank(path)).cloned()
    }

    /// Returns the path of every file, in the order that they were added.
    #[wasm_bindgen(js_name = listPaths)]
    pub fn list_paths(&self) -> Vec<String> {
        self.paths.clone()
    }

    /// Returns a copy of the file at `path`.
    #[wasm_bindgen(js_name = readFile)]
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>, JsError> {
        Ok(self.memory.read(path)?.to_vec())
    }

    /// Collects a scene file that has `scene_bytes`, and those of `paths` that its source has.
    pub(crate) fn collect_scene(scene: &Input, paths: &[String], scene_bytes: &[u8]) -> Self {
        let mut files = Self::new();
        files.add(&scene.path, scene_bytes.to_vec());
        for path in paths.iter().filter(|path| **path != scene.path) {
            if let Ok(bytes) = scene.source.read(path) {
                files.memory.insert(path, bytes);
                files.paths.push(path.clone());
            }
        }
        files
    }

    /// The paths that have been asked for in vain.
    pub fn missing(&self) -> Vec<String> {
        self.missing.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// Where `input` is: one of these files, or `demo:NAME`.
    pub(crate) fn locate(&self, input: &str) -> Result<Input, JsError> {
        let Some(name) = input.strip_prefix("demo:") else {
            return Ok(Input { source: Arc::new(self.clone()), path: input.to_owned() });
        };
        let known = || kagee_demos::NAMES.join(", demo:");
        let unknown = || JsError::new(&format!("there is no {input}; try demo:{}", known()));
        kagee_demos::open(name)
            .map(|(source, path)| Input { source: source.into(), path })
            .ok_or_else(unknown)
    }
}

impl Source for Files {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        self.memory.read(path).or_else(|missing| {
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
            self.loose.get(&name).map_or_else(
                || {
                    self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
                    Err(missing)
                },
                |loose| self.memory.read(loose),
            )
        })
    }
}

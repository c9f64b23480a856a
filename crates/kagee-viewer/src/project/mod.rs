//! What is open: its files as they were last read, its document, and the last scene that had no mistakes.

use crate::Input;
use crate::document::{Document, Edit, Place, number};
use kagee_assets::{Error, Kind, Source};
use kagee_scene::{Cache, Problems, Scene};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Read = Result<Arc<[u8]>, Error>;

/// Reads each file once, since a scene is read again at every step of a slider.
struct Snapshot {
    source: Arc<dyn Source>,
    files: Mutex<HashMap<String, Read>>,
    /// The path and the text of an edited document, which stands in for its file.
    edited: Option<(String, Arc<[u8]>)>,
}

impl Snapshot {
    fn files(&self) -> MutexGuard<'_, HashMap<String, Read>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stored(&self, path: &str) -> Read {
        let kept = self.files().get(path).cloned();
        kept.unwrap_or_else(|| {
            let read = self.source.read(path);
            self.files().entry(path.to_owned()).or_insert(read).clone()
        })
    }

    /// Reads every file again, and returns the paths of those that have changed.
    fn refresh(&self) -> Vec<String> {
        let mut changed = Vec::new();
        for (path, kept) in &mut *self.files() {
            let now = self.source.read(path);
            if now != *kept {
                *kept = now;
                changed.push(path.clone());
            }
        }
        changed
    }
}

impl Source for Snapshot {
    fn read(&self, path: &str) -> Read {
        let edited = self.edited.as_ref().filter(|edited| edited.0 == path);
        edited.map_or_else(|| self.stored(path), |edited| Ok(edited.1.clone()))
    }

    fn describe(&self, path: &str) -> String {
        self.source.describe(path)
    }
}

pub struct Project {
    /// The scene file. For a bare model it is one that does not exist yet.
    pub input: Input,
    /// The model, map or sprite that was opened by itself, until a scene around it is saved.
    bare: Option<String>,
    snapshot: Snapshot,
    cache: Cache,
    document: Option<Document>,
    /// Whether the file is not TOML just now. The document waits, with its edits, for it to be mended.
    is_unreadable: bool,
    pub scene: Option<Scene>,
    pub problems: Option<Problems>,
    /// Counts the scenes that have been read.
    pub revision: u64,
}

impl Project {
    pub fn open(mut input: Input) -> Self {
        let snapshot = Snapshot { source: input.source.clone(), files: Mutex::default(), edited: None };
        let bare = Kind::of(&input.path).map(|_| input.path.clone());
        if let Some((stem, _)) = bare.as_ref().and_then(|path| path.rsplit_once('.')) {
            let names = (1..100).map(|count| {
                if count == 1 { format!("{stem}.toml") } else { format!("{stem}-{count}.toml") }
            });
            let mut free = names.filter(|name| input.source.read(name).is_err());
            input.path = free.next().unwrap_or_else(|| format!("{stem}-scene.toml"));
        }
        let (cache, document, scene, problems) = Default::default();
        let mut project = Self {
            input,
            bare,
            snapshot,
            cache,
            document,
            is_unreadable: false,
            scene,
            problems,
            revision: 0,
        };
        project.follow_file();
        project.read();
        project
    }

    /// What the file is called, without its folders.
    pub fn name(&self) -> &str {
        let path = self.bare.as_ref().unwrap_or(&self.input.path);
        path.rsplit(['/', '\\']).next().unwrap_or(path)
    }

    /// The document, while it can be edited.
    pub fn document(&self) -> Option<&Document> {
        self.document.as_ref().filter(|_| !self.is_unreadable)
    }

    /// The document's keys, or those that it last had.
    pub fn tree(&self) -> &Value {
        self.document.as_ref().map_or(&Value::Null, Document::tree)
    }

    pub fn is_saved(&self) -> bool {
        self.document.as_ref().is_none_or(Document::is_saved)
    }

    /// The document's text, including unsaved edits, even while the file is unreadable.
    pub fn text(&self) -> Option<&str> {
        self.document.as_ref().map(Document::text)
    }

    /// The values whose unsaved edits the file overrides.
    pub fn conflicts(&self) -> &[Place] {
        self.document.as_ref().map_or(&[], Document::conflicts)
    }

    /// Every file whose change could change the picture.
    pub fn files(&self) -> Vec<String> {
        let mut files: Vec<_> = self.snapshot.files().keys().cloned().collect();
        files.sort_unstable();
        files
    }

    pub fn edit(&mut self, edits: &[Edit], continues: bool) -> bool {
        self.change(|document| document.apply(edits, continues))
    }

    pub fn retrace(&mut self, again: bool) -> bool {
        self.change(|document| {
            document.retrace(again);
            true
        })
    }

    fn change(&mut self, change: impl FnOnce(&mut Document) -> bool) -> bool {
        let changed = self.document.as_mut().filter(|_| !self.is_unreadable).is_some_and(change);
        if changed {
            self.read();
        }
        changed
    }

    /// Whether the scene file differs from what was last read.
    pub fn has_scene_file_changed(&self) -> bool {
        self.input.source.read(&self.input.path) != self.snapshot.stored(&self.input.path)
    }

    /// Reads the files again, and returns whether the scene was reloaded.
    pub fn reload(&mut self) -> bool {
        let changed = self.snapshot.refresh();
        if changed.is_empty() {
            return false;
        }
        let shown = self.snapshot.edited.clone().filter(|_| changed.len() == 1);
        // A save from here brings the file up to what is already shown.
        let is_own =
            shown.is_some_and(|(path, text)| changed[0] == path && self.snapshot.stored(&path) == Ok(text));
        self.follow_file();
        if is_own {
            self.snapshot.edited = None;
        } else {
            self.read();
        }
        !is_own
    }

    /// Gives the document to `write`. Call [`Self::reload`] just before, so that it has every outside edit.
    pub fn save(
        &mut self,
        write: impl FnOnce(&Input, &[String], &[u8]) -> Result<String, String>,
    ) -> Result<String, String> {
        let refusal =
            format!("{} cannot be read, so it is left as it is; mend it, and save again", self.name());
        let files = self.files();
        let document = self.document.as_mut().filter(|_| !self.is_unreadable).ok_or(refusal)?;
        let saved = write(&self.input, &files, document.text().as_bytes())?;
        document.mark_saved();
        // If this waited for the watcher, an undo made meanwhile would lose to the file as to an outside edit.
        self.reload();
        Ok(saved)
    }

    /// Brings the document up to date with its file.
    fn follow_file(&mut self) {
        let is_readable = match (self.snapshot.stored(&self.input.path), &mut self.document) {
            // A writer truncates or removes a file before it writes. Edits outlive both, and Save restores it.
            (Ok(bytes), Some(document)) if bytes.is_empty() && document.is_edited() => true,
            (Err(Error::Missing { .. }), Some(document)) if document.is_edited() => true,
            (Ok(bytes), Some(document)) => {
                let is_toml = document.rebase(&bytes);
                self.bare.take_if(|_| is_toml);
                is_toml
            }
            (Ok(bytes), None) => {
                self.document = Document::new(&bytes);
                self.document.is_some()
            }
            (Err(_), _) => self.bare.is_some(),
        };
        self.is_unreadable = !is_readable;
    }

    fn read(&mut self) {
        let edited = self.document().filter(|document| document.is_edited());
        self.snapshot.edited =
            edited.map(|document| (self.input.path.clone(), document.text().as_bytes().into()));
        let path = self.bare.as_ref().filter(|_| self.snapshot.edited.is_none()).unwrap_or(&self.input.path);
        match Scene::read_again(&self.snapshot, path, &self.cache) {
            Ok(scene) => {
                self.snapshot
                    .files()
                    .retain(|path, _| *path == self.input.path || scene.files().contains(path));
                if self.document.is_none() && self.bare.is_some() {
                    self.document = around(&scene, self.name());
                }
                (self.scene, self.problems, self.revision) = (Some(scene), None, self.revision + 1);
            }
            Err(problems) => self.problems = Some(problems),
        }
    }
}

/// A scene file that shows `file` as its bare `scene` does, for edits to start from.
fn around(scene: &Scene, file: &str) -> Option<Document> {
    let (model, environment) = (scene.bare_model()?, scene.environment());
    let mut tables = Vec::new();
    let mut object = match (&model.sprite, &model.map) {
        (Some(_), _) => json!({ "sprite": file }),
        (_, Some(_)) => json!({ "map": file }),
        _ => json!({ "model": file }),
    };
    if let Some(axis) = environment.world.sort_axis {
        (object["pixels_per_unit"], object["pivot"]) = (json!(1), json!([0, 1]));
        tables.push(("world", json!({ "background": "#00000000", "sort_axis": vector(axis) })));
    } else {
        let camera = scene.camera(1.0);
        tables.push((
            "camera",
            json!({ "position": vector(camera.position), "look_at": vector(camera.look_at) }),
        ));
        tables.push(("sun", json!({ "direction": vector(environment.sun.direction) })));
        tables.push(("shadows", json!({ "blur": rounded(environment.shadows.blur) })));
    }
    if !model.avatar.humanoid.bones.is_empty() {
        object["role"] = json!("actor");
    }
    if let Some(clip) = model.clips.get(model.clip(kagee::Sprite::EVERY_FRAME).unwrap_or(0)) {
        object["animation"] = json!(clip.name);
    }
    tables.push(("object", json!([object])));
    let edits: Vec<_> = tables.into_iter().map(|(key, table)| Edit(Place::top(key), Some(table))).collect();
    let mut document = Document::new(b"")?;
    document.apply(&edits, false);
    Document::new(document.text().trim_start().as_bytes())
}

/// To the thousandth, or to three figures if that is finer: as a person would write it.
pub fn rounded(value: f32) -> Value {
    let figures = if value.abs() < 1e-6 { 0 } else { (2 - value.abs().log10().floor() as i32).max(3) };
    number((f64::from(value) * 10_f64.powi(figures)).round() / 10_f64.powi(figures))
}

/// A point or a direction as a document holds it.
pub fn vector(value: glam::Vec3) -> Value {
    value.to_array().map(rounded).into_iter().collect()
}

#[cfg(test)]
pub mod tests;

//! What a command is run on: a file, or a demo that is built in.

use crate::{Error, terminal};
use kagee_assets::{Folder, Source, split_level_name};
use kagee_scene::{Problems, Scene};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Input {
    source: Box<dyn Source>,
    path: String,
    folder: Option<Folder>,
}

impl Input {
    pub fn new(argument: &Path) -> Result<Self, Error> {
        let Some(name) = argument.to_str().and_then(|text| text.strip_prefix("demo:")) else {
            let (folder, path) = Folder::holding(argument);
            return Ok(Self { source: Box::new(folder.clone()), path, folder: Some(folder) });
        };
        let (source, path) = kagee_demos::open(name).ok_or_else(|| {
            Error::Failed(format!("there is no demo:{name}; try demo:{}", kagee_demos::NAMES.join(", demo:")))
        })?;
        Ok(Self { source, path, folder: None })
    }

    /// The folder that its paths are relative to. A demo has none.
    pub fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }

    /// Whether its first file is there to be read.
    pub fn exists(&self) -> bool {
        self.folder.as_ref().is_none_or(|folder| folder.locate(split_level_name(&self.path).0).is_file())
    }

    /// Its files, and its path among them.
    pub fn into_source(self) -> (Arc<dyn Source>, String) {
        (self.source.into(), self.path)
    }

    /// Reads the scene, and prints its notices.
    pub fn load(&self) -> Result<Scene, Problems> {
        self.read().inspect(|scene| scene.notices().iter().for_each(|notice| terminal::notice(notice)))
    }

    pub fn read(&self) -> Result<Scene, Problems> {
        Scene::read(&*self.source, &self.path)
    }

    /// The files on disk that `scene` is made from, with its bake.
    pub fn files(&self, scene: &Scene) -> impl Iterator<Item = PathBuf> {
        scene.files().iter().filter_map(|path| Some(self.folder.as_ref()?.locate(path)))
    }
}

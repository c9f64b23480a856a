//! `kagee new` and `kagee schema`: a scene to start from, and what lets an editor complete and check one.

use crate::{Error, arguments::New, terminal};
use std::io::Write;
use std::path::PathBuf;
use std::{fs, sync::Arc};

const SCENE: &str = include_str!("scene.toml");
/// The demos' models that the scene names.
const ART: [&str; 4] = ["cottage.glb", "heroine.glb", "pine.glb", "snowman.glb"];

pub fn print_schema() -> Result<(), Error> {
    terminal::print(&schema())
}

fn schema() -> String {
    format!("{:#}", kagee_scene::schema())
}

pub fn run(New { folder }: &New) -> Result<(), Error> {
    let (demos, _) = kagee_demos::open(kagee_demos::NAMES[0]).expect("every name is a demo");
    let art = ART.map(|name| (folder.join("art").join(name), demos.read(name).expect("the demos have it")));
    let scene = folder.join("scene.toml");
    let texts = [(scene.clone(), SCENE.to_owned()), (folder.join("kagee.schema.json"), schema() + "\n")];
    let files: Vec<_> =
        texts.map(|(file, text)| (file, text.into_bytes().into())).into_iter().chain(art).collect();

    if let Some((taken, _)) = files.iter().find(|(file, _)| file.symlink_metadata().is_ok()) {
        return Err(Error::Failed(format!("{} is already there; name another folder", taken.display())));
    }
    write_all_or_none(&files)?;
    terminal::print(&format!("Made {0}. See it with:\n\n    kagee view {0:?}", scene.display()))
}

fn write_all_or_none(files: &[(PathBuf, Arc<[u8]>)]) -> Result<(), Error> {
    let mut made = Vec::new();
    let written = files.iter().try_for_each(|(file, bytes)| {
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        let new = folder.and_then(|()| fs::File::create_new(file)).inspect(|_| made.push(file));
        new.and_then(|mut new| new.write_all(bytes)).map_err(|error| Error::writing(file, error.kind()))
    });
    written.inspect_err(|_| made.iter().for_each(|file| _ = fs::remove_file(file)))
}

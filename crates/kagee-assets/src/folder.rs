//! The file system, which nothing else in this crate touches.

use crate::{Error, Source, read, read_image, read_map, read_sprite, source::require_local};
use kagee_data::{Image, Model, Sprite, map::TileMap};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::{fs, sync::Arc};
use unicode_normalization::UnicodeNormalization;

/// The largest file that a [`Folder`] reads.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The files under a folder, and those that `..` or an absolute path reaches from it.
///
/// It reads only regular files, so that a model cannot make a program wait on a pipe or a device.
#[derive(Clone, Debug, Default)]
pub struct Folder(PathBuf);

impl Folder {
    /// Reads paths relative to `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The folder that holds `file`, and the file's path in it.
    pub fn holding(file: &Path) -> (Self, String) {
        match file.parent().zip(file.file_name()) {
            Some((folder, name)) => (Self::new(folder), name.to_string_lossy().into_owned()),
            None => (Self::default(), file.to_string_lossy().into_owned()),
        }
    }

    /// Where `path` is on disk.
    pub fn locate(&self, path: &str) -> PathBuf {
        let path = path.replace('\\', "/");
        let named = self.0.join(&path);
        // macOS spells が as か and a mark. To Unicode that is the same name, but not to other systems' disks.
        if path.is_ascii() || require_local(&path).is_err() || named.exists() {
            return named;
        }
        let spellings: [String; 2] = [path.nfc().collect(), path.nfd().collect()];
        spellings.into_iter().map(|path| self.0.join(path)).find(|file| file.exists()).unwrap_or(named)
    }
}

impl Source for Folder {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        require_local(path)?;
        let (file, shown) = (self.locate(path), self.describe(path));
        let refuse = |problem: &str| Error::invalid(&shown, problem);
        let failed = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => {
                Error::Missing { path: shown.clone(), wanted_by: None, similar: in_another_case(&file) }
            }
            _ => refuse(&format!("it cannot be read: {error}")),
        };
        // Asked before opening, since opening a pipe already waits.
        let facts = fs::metadata(&file).map_err(failed)?;
        if !facts.is_file() {
            return Err(refuse("it is a folder, a device or a pipe; name an ordinary file"));
        }
        if facts.len() > MAX_FILE_BYTES {
            return Err(refuse(&format!("it is larger than {} GiB; split it", MAX_FILE_BYTES >> 30)));
        }
        // Read in place: turning a `Vec` into an `Arc` would copy the whole file.
        let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, facts.len() as usize).collect();
        fs::File::open(&file)
            .and_then(|mut file| file.read_exact(Arc::make_mut(&mut bytes)))
            .map_err(failed)?;
        Ok(bytes)
    }

    fn length(&self, path: &str) -> Option<u64> {
        require_local(path).ok()?;
        Some(fs::metadata(self.locate(path)).ok()?.len())
    }

    fn describe(&self, path: &str) -> String {
        self.locate(path).display().to_string()
    }
}

/// Files saved on Windows or macOS often name one another in the wrong case.
fn in_another_case(file: &Path) -> Option<String> {
    let wanted = file.file_name()?.to_str()?.to_lowercase();
    let entries = fs::read_dir(Path::new(".").join(file.parent()?)).ok()?;
    let mut names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    names.find(|name| name.to_lowercase() == wanted && Some(name.as_ref()) != file.file_name())
}

/// Reads a model, a sprite or a map from disk, by its extension, with the files that it names.
pub fn load(file: impl AsRef<Path>) -> Result<Model, Error> {
    let (folder, name) = Folder::holding(file.as_ref());
    read(&folder, &name)
}

/// Reads an Aseprite file, a JSON atlas or an image from disk.
pub fn load_sprite(file: impl AsRef<Path>) -> Result<Sprite, Error> {
    let (folder, name) = Folder::holding(file.as_ref());
    read_sprite(&folder, &name)
}

/// Reads a Tiled map or world, or an LDtk project, from disk. See [`read_map`].
pub fn load_map(file: impl AsRef<Path>) -> Result<TileMap, Error> {
    let (folder, name) = Folder::holding(file.as_ref());
    read_map(&folder, &name)
}

/// Reads a PNG, JPEG, WebP, BMP or KTX2 file from disk.
pub fn load_image(file: impl AsRef<Path>) -> Result<Image, Error> {
    let (folder, name) = Folder::holding(file.as_ref());
    read_image(&folder, &name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder() -> (tempfile::TempDir, Folder) {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("絵 1")).unwrap();
        fs::write(dir.path().join("絵 1/Skin.PNG"), [1, 2, 3]).unwrap();
        let folder = Folder::new(dir.path());
        (dir, folder)
    }

    #[test]
    fn backslashes_separate_folders() {
        let (_dir, folder) = folder();
        assert_eq!(*folder.read("絵 1\\Skin.PNG").unwrap(), [1, 2, 3]);
    }

    #[test]
    fn a_name_is_found_whether_its_marks_are_composed_or_not() {
        let (dir, folder) = folder();
        for (saved, named) in [("か\u{3099}.bin", "が.bin"), ("é.bin", "e\u{301}.bin")] {
            fs::write(dir.path().join(saved), [7]).unwrap();
            assert_eq!((&*folder.read(named).unwrap(), folder.length(named)), (&[7][..], Some(1)));
        }
    }

    #[test]
    fn a_missing_file_is_named_in_full() {
        let (dir, folder) = folder();
        assert_eq!(folder.read("a.bin"), Err(Error::missing(dir.path().join("a.bin").display().to_string())));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_in_the_wrong_case_is_pointed_out() {
        let (_dir, folder) = folder();
        assert!(folder.read("絵 1/skin.png").unwrap_err().to_string().contains("there is a \"Skin.PNG\""));
    }

    #[test]
    fn only_ordinary_files_of_a_sane_size_are_read() {
        let (dir, folder) = folder();
        let message = |path| folder.read(path).unwrap_err().to_string();
        assert!(message("絵 1").contains("ordinary file"));
        assert!(message("https://example.invalid/a.png").contains("does not fetch"));
        #[cfg(unix)]
        {
            let pipe = std::process::Command::new("mkfifo").arg(dir.path().join("pipe")).status();
            assert!(pipe.unwrap().success() && message("pipe").contains("ordinary file"));
            fs::File::create(dir.path().join("huge")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
            assert!(message("huge").contains("larger than 2 GiB"));
        }
    }
}

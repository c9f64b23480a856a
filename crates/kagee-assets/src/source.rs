//! Bytes by path: all that a reader knows of where files live.

use crate::Error;
use std::{collections::HashMap, sync::Arc};
use unicode_normalization::UnicodeNormalization;

/// Somewhere that files are kept.
pub trait Source: Send + Sync {
    /// The whole of the file at `path`, whose folders are separated by `/`.
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error>;

    /// The size of the file at `path`, if that is known without reading it.
    fn length(&self, _path: &str) -> Option<u64> {
        None
    }

    /// What messages call the file at `path`.
    fn describe(&self, path: &str) -> String {
        path.to_owned()
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct Memory(HashMap<String, Arc<[u8]>>);

impl Memory {
    /// Adds a file, or replaces it.
    pub fn insert(&mut self, path: &str, bytes: impl Into<Arc<[u8]>>) {
        self.0.insert(key(path), bytes.into());
    }
}

impl FromIterator<(String, Vec<u8>)> for Memory {
    fn from_iter<I: IntoIterator<Item = (String, Vec<u8>)>>(files: I) -> Self {
        let mut memory = Self::default();
        files.into_iter().for_each(|(path, bytes)| memory.insert(&path, bytes));
        memory
    }
}

impl Source for Memory {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        self.0.get(&key(path)).cloned().ok_or_else(|| Error::missing(path))
    }
}

/// The same for every spelling of a path. macOS spells が as か and a mark, and é as e and an accent.
fn key(path: &str) -> String {
    join("", path).nfc().collect()
}

/// The path of `relative`, as named inside `file`.
///
/// Backslashes become `/`, and `.` and `..` are resolved where they can be, so that one file has one
/// path. An absolute path or a URL does not depend on `file`.
pub fn join(file: &str, relative: &str) -> String {
    if is_url(relative) {
        return relative.to_owned();
    }
    let (file, relative) = (file.replace('\\', "/"), relative.replace('\\', "/"));
    let absolute = matches!(relative.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);
    let folder = file.rfind('/').filter(|_| !absolute).map_or("", |end| &file[..=end]);
    let whole = format!("{folder}{relative}");
    let (root, rest) = whole.split_at(whole.len() - whole.trim_start_matches('/').len());
    let mut names = Vec::new();
    for name in rest.split('/').filter(|name| !matches!(*name, "" | ".")) {
        match names.last() {
            Some(&last) if name == ".." && last != ".." => names.truncate(names.len() - 1),
            None if name == ".." && !root.is_empty() => {}
            _ => names.push(name),
        }
    }
    format!("{root}{}", names.join("/"))
}

/// One letter before the colon is a drive, not a scheme.
fn is_url(path: &str) -> bool {
    path.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/'))
}

/// Refuses a URL, and a path that starts `//` or `\\`. On Windows that is another computer, a pipe or a
/// device, and in a browser another site.
pub(crate) fn require_local(path: &str) -> Result<(), Error> {
    if is_url(path) || matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]) {
        let problem = "kagee does not fetch URLs or network paths; copy the file, and name the copy";
        return Err(Error::invalid(path, problem));
    }
    Ok(())
}

/// The [`join`]ed path of a file that another one names. No source is ever asked for a URL on a file's say-so.
pub(crate) fn resolve(file: &str, relative: &str) -> Result<String, Error> {
    require_local(relative).map(|()| join(file, relative))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_relative_to_the_file_that_names_them() {
        for (file, relative, joined) in [
            ("scene.toml", "a.png", "a.png"),
            ("art/hero.gltf", "./skin\\顔 1.png", "art/skin/顔 1.png"),
            ("art\\hero.gltf", "../a.png", "a.png"),
            ("scene.toml", "../../a.png", "../../a.png"),
            ("/art/hero.gltf", "a.png", "/art/a.png"),
            ("art/hero.gltf", "/../b/a.png", "/b/a.png"),
            ("art/hero.gltf", "C:\\b\\a.png", "C:/b/a.png"),
            ("art/hero.gltf", "https://example.com/a.png", "https://example.com/a.png"),
        ] {
            assert_eq!(join(file, relative), joined);
        }
    }

    #[test]
    fn memory_finds_a_file_by_any_spelling_of_its_path() {
        let memory: Memory = [("./art\\か\u{3099}.bin".to_owned(), vec![7])].into_iter().collect();
        assert_eq!(*memory.read("art/b/../が.bin").unwrap(), [7]);
        assert_eq!(memory.read("art/b.bin"), Err(Error::missing("art/b.bin")));
    }
}

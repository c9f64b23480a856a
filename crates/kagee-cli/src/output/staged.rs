//! Files that appear whole or not at all.
//!
//! A file is made in a hidden folder beside its place, then renamed. With a folder, and not just a
//! temporary name, the file gets ordinary permissions, ffmpeg can be given a name of our choosing, and
//! nothing can create the file again once an interrupt has removed the folder.

use crate::Error;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io};

/// The folders that an interrupt has to remove.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the program from any thread, with every unfinished file removed.
pub fn abandon(status: i32) -> ! {
    // Held to the end, so that no other thread stages or commits a file meanwhile.
    let folders = folders();
    for folder in folders.iter() {
        // A file may appear in it while it is being emptied.
        let _ = fs::remove_dir_all(folder).or_else(|_| fs::remove_dir_all(folder));
    }
    // `process::exit` would run the graphics driver's destructors under a thread that is still drawing.
    signal_hook::low_level::exit(status)
}

/// A file on its way to its place. Dropping it removes what was written.
pub struct Staged {
    /// As the user named it.
    name: PathBuf,
    /// Past any links. None for a device, a pipe or an open file, which is written to and not replaced.
    place: Option<PathBuf>,
    folder: PathBuf,
}

impl Staged {
    /// The file's name in [`Staged::folder`].
    pub const NAME: &str = "unfinished";

    pub fn new(file: &Path) -> Result<Self, Error> {
        static HANDLER: Once = Once::new();
        // Without a handler an interrupt leaves only the hidden folder behind, so this may fail.
        HANDLER.call_once(|| drop(ctrlc::set_handler(|| abandon(130))));

        if file.is_dir() {
            return Err(Error::Failed(format!("{} is a folder; name a file", file.display())));
        }
        let place = place(file);
        if place.as_ref().and_then(permissions).is_some_and(|old| old.readonly()) {
            return Err(Error::Failed(format!("{} is read-only; name another file", file.display())));
        }
        let parent = place.as_deref().and_then(Path::parent).map_or_else(std::env::temp_dir, Path::to_owned);
        let mut folders = folders();
        let made =
            fs::create_dir_all(&parent).and_then(|()| tempfile::TempDir::with_prefix_in(".kagee-", parent));
        let folder = made.map_err(|error| Error::writing(file, error.kind()))?.keep();
        folders.push(folder.clone());
        Ok(Self { name: file.to_owned(), place, folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The existing regular file that [`Self::commit`] would replace.
    pub fn get_replaced_file(&self) -> Option<&Path> {
        self.place.as_deref().filter(|path| path.is_file())
    }

    pub fn create(&self) -> Result<fs::File, Error> {
        fs::File::create(self.folder.join(Self::NAME)).map_err(|error| self.failed(error))
    }

    pub fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::writing(&self.name, cause)
    }

    /// Gives the file these bytes, and puts it in its place.
    pub fn write(self, bytes: &[u8]) -> Result<(), Error> {
        io::Write::write_all(&mut self.create()?, bytes).map_err(|error| self.failed(error))?;
        self.commit()
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<(), Error> {
        let file = self.folder.join(Self::NAME);
        let done = match &self.place {
            Some(place) => replace(place, &file),
            None => fs::File::open(file)
                .and_then(|mut file| {
                    io::copy(&mut file, &mut fs::File::options().append(true).open(&self.name)?)
                })
                .map(drop),
        };
        done.map_err(|error| self.failed(error))
    }
}

/// The ordinary file that `file` is or will be, at the end of any links.
fn place(file: &Path) -> Option<PathBuf> {
    /// As many as Linux follows. Opening a circle of links then says what is wrong.
    const MOST_LINKS: usize = 40;
    if fs::metadata(file).is_ok_and(|facts| !facts.is_file()) {
        return None;
    }
    let mut path = Path::new(".").join(file);
    for _ in 0..MOST_LINKS {
        let folder = path.parent()?;
        // `/dev/stdout` leads here, and stands for a file that is already open, even an ordinary one.
        if fs::canonicalize(folder)
            .is_ok_and(|folder| folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
        {
            return None;
        }
        let Ok(target) = fs::read_link(&path) else { return Some(path) };
        path = folder.join(target);
    }
    None
}

fn permissions(file: impl AsRef<Path>) -> Option<fs::Permissions> {
    fs::metadata(file).ok().map(|facts| facts.permissions())
}

fn replace(place: &Path, new: &Path) -> io::Result<()> {
    // Some file systems tell of a full disk only now, and after a power cut a name must not lead to nothing.
    fs::File::options().write(true).open(new)?.sync_all()?;
    if let Some(old) = permissions(place) {
        // A memory stick or a share may have no permissions to set.
        let _ = fs::set_permissions(new, old);
    }
    let _uninterrupted = folders();
    fs::rename(new, place)
}

impl Drop for Staged {
    fn drop(&mut self) {
        let mut folders = folders();
        folders.retain(|folder| *folder != self.folder);
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// The inputs, which no output may replace by any name.
pub struct Protected(HashSet<PathBuf>);

impl Protected {
    pub fn new(inputs: &[PathBuf]) -> Self {
        Self(inputs.iter().filter_map(|input| fs::canonicalize(input).ok()).collect())
    }

    pub fn check(&self, output: &Path) -> Result<(), Error> {
        if eventual(output).is_some_and(|file| self.0.contains(&file)) {
            let name = output.display();
            return Err(Error::Failed(format!("{name} is an input of this scene; write to another file")));
        }
        Ok(())
    }
}

/// What `file` will be, past any links, once its missing folders are made: `new/../a.png` is `a.png`.
fn eventual(file: &Path) -> Option<PathBuf> {
    fs::canonicalize(file).ok().or_else(|| {
        let mut path = std::env::current_dir().ok()?;
        for name in file.components() {
            match name {
                std::path::Component::ParentDir => drop(path.pop()),
                name => path.push(name),
            }
            path = fs::canonicalize(&path).unwrap_or(path);
        }
        Some(path)
    })
}

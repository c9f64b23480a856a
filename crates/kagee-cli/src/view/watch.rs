//! Notices when a scene's files are saved.
//!
//! Folders are watched, not files: many editors save by renaming a new file over the old, and a file that
//! the scene names may not exist yet.

use kagee_assets::Folder;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Calls `changed`, from another thread, for as long as the watcher that it returns is kept.
pub fn watch(
    folder: &Folder,
    files: &[String],
    changed: impl Fn() + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    let located = files.iter().map(|path| Path::new(".").join(folder.locate(path)));
    // A link's target can be saved as well as the link replaced.
    let paths: HashSet<_> =
        located.flat_map(|file| [entry(&file), file.canonicalize().ok()]).flatten().collect();
    let folders: HashSet<_> = paths.iter().filter_map(|path| path.parent()).map(Path::to_owned).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let Ok(event) = event else { return };
        // Reloading reads the files, which must not start another reload.
        let written = !matches!(event.kind, EventKind::Access(_));
        if event.need_rescan() || (written && event.paths.iter().any(|path| paths.contains(path))) {
            changed();
        }
    })?;
    folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}

/// The entry of an existing folder that is `file`, or that will lead to it once it is made.
fn entry(file: &Path) -> Option<PathBuf> {
    file.ancestors().find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

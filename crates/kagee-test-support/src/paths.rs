//! Locates the files that tests read.

use std::path::{Path, PathBuf};

/// Returns the repository's root directory.
pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is 2 levels deep")
}

/// Returns a path under `../shared/data`. The calling test must have `#[requires(shared_data)]`.
#[track_caller]
pub fn get_data_path(relative_path: impl AsRef<Path>) -> PathBuf {
    let directory = get_repository_root().join("../shared/data");
    assert!(directory.is_dir(), "{} is absent; the test needs #[requires(shared_data)]", directory.display());
    directory.join(relative_path)
}

/// Returns a path under the repository's `tests/cases`, which holds the input files of regression tests.
pub fn get_case_path(relative_path: impl AsRef<Path>) -> PathBuf {
    get_repository_root().join("tests/cases").join(relative_path)
}

/// Returns every glTF, GLB and VRM file at or below `path`, sorted.
pub fn find_model_files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        let is_model = path
            .extension()
            .is_some_and(|extension| ["gltf", "glb", "vrm"].map(AsRef::as_ref).contains(&extension));
        return Vec::from_iter(is_model.then(|| path.to_owned()));
    };
    let mut files: Vec<_> = entries.flat_map(|entry| find_model_files(&entry.unwrap().path())).collect();
    files.sort();
    files
}

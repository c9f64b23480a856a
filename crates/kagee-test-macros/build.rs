//! Detects the optional resources that `#[requires]` accepts, and makes Cargo repeat the detection when one
//! appears or disappears.

use std::path::{Path, PathBuf};
use std::{env, io};

const PROGRAMS: [&str; 2] = ["ffmpeg", "tmxrasterizer"];

fn main() -> io::Result<()> {
    let manifest_directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let repository_root = manifest_directory.ancestors().nth(2).expect("the crate is 2 levels deep");
    let data_directory = repository_root.join("../shared/data");
    let mut resources = vec![("shared_data", vec![data_directory], "../shared/data is absent".to_owned())];

    println!("cargo::rerun-if-env-changed=PATH");
    let search_path = env::var_os("PATH").unwrap_or_default();
    for program in PROGRAMS {
        let file_name = format!("{program}{}", env::consts::EXE_SUFFIX);
        let candidates = env::split_paths(&search_path).map(|directory| directory.join(&file_name));
        resources.push((program, candidates.collect(), format!("{program} is not on PATH")));
    }

    let mut missing_paths = Vec::new();
    let mut table = String::new();
    for (name, candidates, reason) in resources {
        let found_path = candidates.iter().find(|path| path.exists());
        table += &format!("({name:?}, {:?}),", found_path.is_none().then_some(reason));
        match found_path {
            Some(path) => println!("cargo::rerun-if-changed={}", path.display()),
            None => missing_paths.extend(candidates),
        }
    }
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    std::fs::write(output_directory.join("resources.rs"), format!("&[{table}]"))?;
    rerun_when_created(&missing_paths, &output_directory.join("missing"))
}

/// `rerun-if-changed` on a missing path reruns the script on every build. This watches a directory of dangling
/// symbolic links instead. Cargo skips a link while it dangles, and reads the link's own modification time once
/// it resolves, so even a target with an old timestamp triggers the rerun.
#[cfg(unix)]
fn rerun_when_created(paths: &[PathBuf], link_directory: &Path) -> io::Result<()> {
    use std::{fs, time};

    if link_directory.exists() {
        fs::remove_dir_all(link_directory)?;
    }
    fs::create_dir(link_directory)?;
    // The links must be newer than the start of this script, and file timestamps advance in kernel ticks.
    std::thread::sleep(time::Duration::from_millis(20));
    for (index, path) in paths.iter().enumerate() {
        std::os::unix::fs::symlink(path, link_directory.join(index.to_string()))?;
    }
    fs::File::open(link_directory)?.set_modified(time::UNIX_EPOCH)?;
    println!("cargo::rerun-if-changed={}", link_directory.display());
    Ok(())
}

/// Creating symbolic links needs privileges on Windows, so the script reruns while a resource is missing.
#[cfg(not(unix))]
fn rerun_when_created(paths: &[PathBuf], _link_directory: &Path) -> io::Result<()> {
    for path in paths {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(())
}

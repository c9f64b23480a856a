//! Writes the demos' scenes and art to a folder, to edit or to open in another program:
//! `cargo run -p kagee-demos --example export -- FOLDER`.

use std::{error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder to write to")?);
    let (files, _) = kagee_demos::open(kagee_demos::NAMES[0]).ok_or("there are no demos")?;
    fs::create_dir_all(&folder)?;
    for path in kagee_demos::paths() {
        fs::write(folder.join(path), files.read(path)?)?;
    }
    Ok(())
}

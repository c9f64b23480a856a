//! `kagee bake`.

use crate::output::{Protected, Staged};
use crate::{Error, Input, arguments::Bake, terminal};
use std::io::{self, Read};
use std::{fs::File, path::Path};

const STEPS: u64 = 1000;

/// Whether `file` is empty or starts as a bake does, whatever its format version, and even if it is damaged.
fn has_bake_header(file: &Path) -> io::Result<bool> {
    const HEADER_BYTES: u64 = 16;
    let mut header = Vec::new();
    File::open(file)?.take(HEADER_BYTES).read_to_end(&mut header)?;
    Ok(!matches!(kagee_bake::Bake::from_bytes(&header), Err(kagee_bake::Error::NotABake)))
}

pub fn run(options: &Bake) -> Result<(), Error> {
    let input = Input::new(&options.input)?;
    // The only notice would be that the bake being replaced is out of date.
    let scene = input.read()?;
    let beside = input.folder().map(|folder| folder.locate(&scene.bake_path()));
    let file = (options.output.clone().or(beside.clone()))
        .ok_or_else(|| Error::Usage("a demo has no folder to write into; add -o FILE".to_owned()))?;
    let sources: Vec<_> = input.files(&scene).filter(|file| Some(file) != beside.as_ref()).collect();
    Protected::new(&sources).check(&file)?;
    let staged = Staged::new(&file)?;
    // The scene's own bake path is exempt: baking again is the advice for an unreadable file there.
    if let Some(existing) = staged.get_replaced_file().filter(|_| Some(&file) != beside.as_ref())
        && !has_bake_header(existing).map_err(|error| staged.failed(error))?
    {
        let name = file.display();
        return Err(Error::Failed(format!(
            "{name} exists and is not a bake; delete it, or give -o another file"
        )));
    }

    let bar = terminal::progress("Baking", STEPS);
    let bake = kagee_bake::bake(&scene.bake_input(), &|done| bar.set_position((done * STEPS as f32) as u64))?;
    drop(bar);
    staged.write(&bake.to_bytes())?;
    terminal::say(&format!("wrote {}", file.display()));
    Ok(())
}

//! The demo scenes of the kagee renderer, and the code that makes their art.
//!
//! A demo is an ordinary scene file beside ordinary .glb and PNG files, so it tests the same loaders
//! that users' files go through. The art is made when it is read, which keeps it out of the binary
//! and lets a change to it be reviewed as code.
//!
//! ```
//! let (files, scene) = kagee_demos::open("village").expect("it is in NAMES");
//! assert!(files.read(&scene)?.starts_with(b"#"));
//! let heroine = kagee_assets::read_model(&*files, "heroine.glb")?;
//! # Ok::<(), kagee_assets::Error>(())
//! ```

mod cast;
mod files;
mod forest;
mod kit;
mod pictures;
mod scenery;

pub use files::paths;
use kagee_assets::Source;

/// The demos that [`open`] knows.
pub const NAMES: &[&str] = &["village", "dusk", "shadows", "forest", "portrait", "cave"];

/// The files of the demo called `name`, and the path of its scene among them.
pub fn open(name: &str) -> Option<(Box<dyn Source>, String)> {
    NAMES.contains(&name).then(|| (Box::new(files::Files) as Box<dyn Source>, format!("{name}.toml")))
}

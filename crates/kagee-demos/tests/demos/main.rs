//! The demos, read as the command line reads them.

mod art;
mod cast;
mod scenes;

use kagee_assets::Source;

fn files() -> Box<dyn Source> {
    kagee_demos::open("village").unwrap().0
}

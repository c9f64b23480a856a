//! One PNG for each frame: sRGB, with straight alpha.

use super::{Encoder, Staged};
use crate::Error;
use kagee::Image;
use std::path::PathBuf;

/// Writes to these files in turn. Each appears as soon as it is whole.
pub struct Pngs<Files>(pub Files);

impl<Files: Iterator<Item = PathBuf> + Send> Encoder for Pngs<Files> {
    fn add(&mut self, frame: Image) -> Result<(), Error> {
        let staged = Staged::new(&self.0.next().expect("there is a file for each frame"))?;
        let bytes = kagee_offscreen::png(&frame).map_err(|error| staged.failed(error))?;
        staged.write(&bytes)
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        Ok(())
    }
}

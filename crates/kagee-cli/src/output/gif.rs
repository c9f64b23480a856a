//! An animated GIF that loops.

use super::{Encoder, Staged};
use crate::Error;
use kagee::Image;
use std::{fs::File, io::BufWriter, path::Path};

pub use kagee_offscreen::MAX_GIF_FPS as MAX_FPS;

pub struct Gif {
    frames: kagee_offscreen::Gif<BufWriter<File>>,
    staged: Staged,
}

impl Gif {
    pub fn new(file: &Path, size: [u32; 2], fps: f64) -> Result<Self, Error> {
        let staged = Staged::new(file)?;
        let frames = kagee_offscreen::Gif::new(BufWriter::new(staged.create()?), size, fps);
        Ok(Self { frames: frames.map_err(|error| staged.failed(error))?, staged })
    }
}

impl Encoder for Gif {
    fn add(&mut self, frame: Image) -> Result<(), Error> {
        self.frames.add(frame).map_err(|error| self.staged.failed(error))
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        self.frames.finish().map_err(|error| self.staged.failed(error))?;
        self.staged.commit()
    }
}

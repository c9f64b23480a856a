//! Screenshots and GIFs. A GIF sets the clock for each of its frames, so it is smooth on any machine, and
//! it records whatever the user does meanwhile.

use crate::show::Show;
use kagee_offscreen::{Gif, Readback, png};
use std::error::Error;

const GIF_FPS: f64 = 25.0;
/// A larger picture is recorded at a fraction of its size.
const GIF_SIDE: u32 = 1024;

/// An extension, and the bytes.
type File = (&'static str, Vec<u8>);

pub struct Capture {
    /// The size that the picture has to keep.
    pub size: [u32; 2],
    starts: f64,
    frames: u32,
    taken: u32,
    gif: Option<Gif<Vec<u8>>>,
    awaited: Option<Readback>,
}

impl Capture {
    pub fn screenshot(size: [u32; 2], starts: f64) -> Self {
        Self { size, starts, frames: 1, taken: 0, gif: None, awaited: None }
    }

    pub fn gif(size: [u32; 2], starts: f64, seconds: f64) -> std::io::Result<Self> {
        let size = size.map(|side| side.div_ceil(size[0].max(size[1]).div_ceil(GIF_SIDE)));
        let (frames, gif) =
            (((seconds * GIF_FPS).round() as u32).max(1), Some(Gif::new(Vec::new(), size, GIF_FPS)?));
        Ok(Self { frames, gif, ..Self::screenshot(size, starts) })
    }

    /// The time of the frame that it is taking.
    pub fn seconds(&self) -> f64 {
        self.starts + f64::from(self.taken) / GIF_FPS
    }

    /// How much of a GIF is done, from 0 to 1.
    pub fn progress(&self) -> Option<f32> {
        self.gif.as_ref().map(|_| self.taken as f32 / self.frames as f32)
    }

    /// Makes the frame that it is taking the last.
    pub fn stop(&mut self) {
        self.frames = self.taken + 1;
    }

    /// Goes on with the picture that has just been drawn. At the end, returns the file.
    pub fn advance(&mut self, show: &Show) -> Result<Option<File>, Box<dyn Error>> {
        let canvas = show.canvas.as_ref().filter(|canvas| canvas.view.size() == self.size);
        let canvas = canvas.ok_or("there is no picture to take")?;
        let awaited = match &mut self.awaited {
            Some(awaited) => awaited,
            none => none.insert(Readback::of_texture(&show.gpu, canvas.target().texture())?),
        };
        let Some(bytes) = awaited.try_take()? else { return Ok(None) };
        let picture = canvas.picture(bytes)?;
        (self.awaited, self.taken) = (None, self.taken + 1);
        let Some(gif) = &mut self.gif else { return Ok(Some(("png", png(&picture)?))) };
        gif.add(picture)?;
        let finished = self.gif.take_if(|_| self.taken >= self.frames).map(Gif::finish).transpose()?;
        Ok(finished.map(|bytes| ("gif", bytes)))
    }
}

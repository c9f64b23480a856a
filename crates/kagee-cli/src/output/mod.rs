//! The files that frames become. The output's name decides the kind.

mod gif;
mod mp4;
mod png;
mod staged;

pub use staged::{Protected, Staged, abandon};

use crate::{Error, terminal};
use kagee::Image;
use std::path::{Path, PathBuf};

/// Takes frames in order. One that is dropped unfinished leaves no broken file.
pub trait Encoder: Send {
    fn add(&mut self, frame: Image) -> Result<(), Error>;
    fn finish(self: Box<Self>) -> Result<(), Error>;
}

/// What `render` has been asked to write.
pub struct Output {
    file: PathBuf,
    kind: Kind,
    frames: u32,
    fps: f64,
}

enum Kind {
    Png(Option<Numbering>),
    Gif,
    Mp4,
}

/// A file name with `%d` or `%04d` in it.
struct Numbering {
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    fn of(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (digits, after) = name[at + 1..].split_once('d')?;
            // Without its 0, `%20d` is more likely a space from a web address.
            let digits = match digits.as_bytes() {
                [] => 0,
                [digit @ b'1'..=b'9'] | [b'0', digit @ b'1'..=b'9'] => usize::from(digit - b'0'),
                _ => return None,
            };
            Some(Self { before: name[..at].to_owned(), digits, after: after.to_owned() })
        })
    }

    fn name(&self, frame: u32) -> String {
        format!("{}{frame:0digits$}{}", self.before, self.after, digits = self.digits)
    }
}

impl Output {
    pub fn new(file: &Path, duration: Option<f64>, mut fps: f64) -> Result<Self, Error> {
        let usage = |advice: &str| Err(Error::Usage(format!("cannot write {}: {advice}", file.display())));
        let kind = match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Kind::Png(Numbering::of(file)),
            Some("gif") => Kind::Gif,
            Some("mp4") => Kind::Mp4,
            _ => return usage("end its name in .png, .gif or .mp4"),
        };
        match (&kind, duration) {
            (Kind::Png(None), Some(_)) => {
                return usage(
                    "--duration or --turntable needs a .gif, an .mp4 or numbered frames such as frames/%04d.png",
                );
            }
            (Kind::Png(Some(_)) | Kind::Gif | Kind::Mp4, None) => {
                return usage("say how many seconds long it is, as in --duration 4");
            }
            (Kind::Gif, _) if fps > gif::MAX_FPS => {
                fps = gif::MAX_FPS;
                terminal::notice(&format!(
                    "a GIF plays at most {fps} frames a second, so this one has {fps}"
                ));
            }
            _ => {}
        }
        let frames = duration.map_or(1, |seconds| ((seconds * fps).round() as u32).max(1));
        Ok(Self { file: file.to_owned(), kind, frames, fps })
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// Every file that will be written.
    pub fn files(&self) -> Box<dyn Iterator<Item = PathBuf> + Send + '_> {
        match &self.kind {
            Kind::Png(Some(numbering)) => {
                Box::new((0..self.frames).map(|frame| self.file.with_file_name(numbering.name(frame))))
            }
            _ => Box::new(std::iter::once(self.file.clone())),
        }
    }

    pub fn encoder(&self, size: [u32; 2]) -> Result<Box<dyn Encoder + '_>, Error> {
        Ok(match self.kind {
            Kind::Png(_) => Box::new(png::Pngs(self.files())),
            Kind::Gif => Box::new(gif::Gif::new(&self.file, size, self.fps)?),
            Kind::Mp4 => Box::new(mp4::Mp4::new(&self.file, size, self.fps)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_printf_number_numbers_frames() {
        for (name, seventh) in [
            ("%04d.png", Some("0007.png")),
            ("50% 絵 %d.png", Some("50% 絵 7.png")),
            ("100%.png", None),
            ("my%20dog.png", None),
            ("%04d/a.png", None),
        ] {
            assert_eq!(Numbering::of(name.as_ref()).map(|numbering| numbering.name(7)).as_deref(), seventh);
        }
    }
}

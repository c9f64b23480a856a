//! An H.264 MP4, through a pipe to ffmpeg.

use super::{Encoder, Staged};
use crate::Error;
use kagee::Image;
use std::io::{ErrorKind, Write};
use std::process::{Child, Command, Stdio};
use std::{fs, path::Path};

/// ffmpeg's messages go to this file: a second pipe could fill up and stall it.
const LOG: &str = "log";

/// By default ffmpeg converts with BT.601 and writes no colour tags, and players then assume BT.709. The tags are
/// set on the frames, because recent versions of ffmpeg ignore `-color_primaries` and `-color_trc` in favour of those.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
    -c:v libx264 -crf 17 -movflags +faststart -f mp4";

pub struct Mp4 {
    ffmpeg: Running,
    /// H.264 keeps colour for 2 × 2 blocks, so an odd side gets its last pixel twice.
    size: [u32; 2],
    rgb: Vec<u8>,
    staged: Staged,
}

/// A process that ends when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Mp4 {
    pub fn new(file: &Path, size: [u32; 2], fps: f64) -> Result<Self, Error> {
        let (staged, size) = (Staged::new(file)?, size.map(|side| side.next_multiple_of(2)));
        let log = fs::File::create(staged.folder().join(LOG)).map_err(|error| staged.failed(error))?;
        // Without -xerror, ffmpeg exits with 0 when the disk fills while it is finishing the file.
        let input = format!(
            "-v error -xerror -f rawvideo -pix_fmt rgb24 -s {}x{} -r {fps} -i pipe:0",
            size[0], size[1]
        );
        let mut command = Command::new("ffmpeg");
        command.args(input.split_whitespace().chain(ENCODING.split_whitespace())).arg(Staged::NAME);
        command.current_dir(staged.folder()).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log);
        let ffmpeg = command.spawn().map_err(|error| {
            let why = if error.kind() == ErrorKind::NotFound {
                "it is not on PATH".to_owned()
            } else {
                error.to_string()
            };
            Error::Failed(format!(
                "an MP4 needs ffmpeg, but {why}; install ffmpeg, or write a .gif or frames/%04d.png"
            ))
        })?;
        Ok(Self { ffmpeg: Running(ffmpeg), size, rgb: Vec::new(), staged })
    }

    /// Closes the pipe and waits. ffmpeg has failed, whatever its status, unless it `took_all` the frames.
    fn wait(&mut self, took_all: bool) -> Result<(), Error> {
        let status = self.ffmpeg.0.wait().map_err(|error| self.staged.failed(error))?;
        if status.success() && took_all {
            return Ok(());
        }
        let log = fs::read(self.staged.folder().join(LOG)).unwrap_or_default();
        let advice = "check that there is room on the disk and that it has libx264";
        let message = format!("ffmpeg stopped early ({status}); {advice}\n{}", String::from_utf8_lossy(&log));
        Err(Error::Failed(message.trim_end().to_owned()))
    }
}

impl Encoder for Mp4 {
    fn add(&mut self, frame: Image) -> Result<(), Error> {
        self.rgb.clear();
        for y in 0..self.size[1] {
            for x in 0..self.size[0] {
                // Video has no alpha, so the picture is laid over black.
                let [red, green, blue, alpha] = frame.pixel(x, y).map(u16::from);
                self.rgb.extend([red, green, blue].map(|channel| ((channel * alpha + 127) / 255) as u8));
            }
        }
        let sent = self.ffmpeg.0.stdin.as_mut().is_some_and(|pipe| pipe.write_all(&self.rgb).is_ok());
        if sent { Ok(()) } else { self.wait(false) }
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.wait(true)?;
        self.staged.commit()
    }
}

//! An animated GIF that loops.
//!
//! Each frame holds only the pixels that changed, with a palette made for those alone. What stands still
//! is therefore never quantised again and cannot flicker, and what moves gets all the colours to itself.

mod palette;

use gif::{DisposalMethod, Frame, Repeat};
use kagee::Image;
use palette::Palette;
use std::io::{self, Write};

/// Delays are in hundredths of a second, and viewers slow down any that is less than two.
pub const MAX_GIF_FPS: f64 = 50.0;

/// Writes frames as a GIF that loops.
pub struct Gif<W: Write> {
    writer: gif::Encoder<W>,
    fps: f64,
    written: u32,
    /// What a viewer shows by now, before quantising; none if it shows nothing.
    shown: Option<Image>,
    /// How a frame is disposed of depends on the next, so it waits here for that.
    waiting: Option<Image>,
}

fn is_clear(pixel: [u8; 4]) -> bool {
    pixel[3] < 128
}

fn has_holes(frame: &Image) -> bool {
    frame.rgba().as_chunks().0.iter().any(|&pixel| is_clear(pixel))
}

impl<W: Write> Gif<W> {
    /// Starts a GIF whose frames are all of this size.
    pub fn new(to: W, [width, height]: [u32; 2], fps: f64) -> io::Result<Self> {
        let [width, height] = [width, height].map(|side| u16::try_from(side).map_err(io::Error::other));
        let mut writer = gif::Encoder::new(to, width?, height?, &[]).map_err(io::Error::other)?;
        writer.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { writer, fps, written: 0, shown: None, waiting: None })
    }

    /// Adds the next frame.
    pub fn add(&mut self, frame: Image) -> io::Result<()> {
        let erased = has_holes(&frame);
        self.waiting.replace(frame).map_or(Ok(()), |before| self.write(before, erased))
    }

    /// Ends the GIF, and gives back what it was written to.
    pub fn finish(mut self) -> io::Result<W> {
        if let Some(last) = self.waiting.take() {
            let erased = has_holes(&last);
            self.write(last, erased)?;
        }
        let mut to = self.writer.into_inner().map_err(io::Error::other)?;
        to.flush().map(|()| to)
    }

    /// A frame cannot make a pixel clear again, so before one with holes the picture is `erased`.
    fn write(&mut self, frame: Image, erased: bool) -> io::Result<()> {
        let changed = |x, y| {
            let pixel = frame.pixel(x, y);
            let same = self.shown.as_ref().is_some_and(|shown| shown.pixel(x, y) == pixel);
            (!same && !is_clear(pixel)).then_some([pixel[0], pixel[1], pixel[2]])
        };
        let mut corners = [0, 0, frame.width() - 1, frame.height() - 1];
        if self.shown.is_some() && !erased {
            let touched =
                pixels(corners).filter(|&(x, y)| changed(x, y).is_some()).map(|(x, y)| [x, y, x, y]);
            let around =
                |a: [u32; 4], b: [u32; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
            corners = touched.reduce(around).unwrap_or_default();
        }
        let palette = Palette::new(&pixels(corners).map(|(x, y)| changed(x, y)).collect::<Vec<_>>());

        // Each frame ends at its own rounded time, so that the rounding does not add up.
        let [begins, ends] = [0, 1].map(|next| (f64::from(self.written + next) * 100.0 / self.fps).round());
        let [left, top, right, bottom] = corners.map(|edge| edge as u16);
        let written = self.writer.write_frame(&Frame {
            delay: (ends - begins) as u16,
            dispose: if erased { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(Palette::CLEAR),
            left,
            top,
            width: right - left + 1,
            height: bottom - top + 1,
            palette: Some(palette.colors.into_flattened()),
            buffer: palette.indices.into(),
            ..Frame::default()
        });
        self.written += 1;
        self.shown = (!erased).then_some(frame);
        written.map_err(io::Error::other)
    }
}

fn pixels([left, top, right, bottom]: [u32; 4]) -> impl Iterator<Item = (u32, u32)> {
    (top..bottom + 1).flat_map(move |y| (left..right + 1).map(move |x| (x, y)))
}

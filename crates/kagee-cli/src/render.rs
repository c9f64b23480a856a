//! `kagee render`. One thread draws while another encodes the frames before.

use crate::output::{Output, Protected, Staged};
use crate::{Error, arguments::Render, studio::Studio, terminal};
use indicatif::ProgressBar;
use kagee::Stats;
use std::path::{Path, absolute};
use std::sync::mpsc;

/// The frames that can wait for the encoder, which bounds the memory that a slow one costs.
const BACKLOG: usize = 2;

pub fn run(options: &Render) -> Result<(), Error> {
    let output = Output::new(&options.output, options.duration, options.fps)?;
    let mut studio = Studio::open(&options.picture)?;

    if options.turntable && studio.is_2d() {
        return Err(Error::Usage("a 2D scene has only one side; leave out --turntable".to_owned()));
    }

    let protected = Protected::new(&studio.inputs);
    output.files().chain(options.stats.clone()).try_for_each(|file| protected.check(&file))?;
    let same = |a: &Path, b: &Path| a.file_name() == b.file_name() && absolute(a).ok() == absolute(b).ok();
    if options.stats.as_ref().is_some_and(|stats| output.files().any(|file| same(&file, stats))) {
        return Err(Error::Usage("--stats and --output name the same file; give each its own".to_owned()));
    }
    let stats_file = options.stats.as_deref().map(Staged::new).transpose()?;
    let end = options.time + f64::from(output.frames() - 1) / output.fps();
    let events = stats_file.is_some().then(|| studio.events(end)).transpose()?;

    let stats = film(&mut studio, &output, options)?;
    let Some(file) = stats_file else { return Ok(()) };
    let mut report = studio.counts(&stats);
    report["events"] = events.into();
    file.write(format!("{report:#}\n").as_bytes())
}

/// Draws and writes every frame, and returns the counts of the last.
fn film(studio: &mut Studio, output: &Output, options: &Render) -> Result<Stats, Error> {
    let mut encoder = output.encoder(studio.size)?;
    let frames = output.frames();
    let bar = if frames > 1 { terminal::progress("Rendering", frames.into()) } else { ProgressBar::hidden() };
    let (drawn, encoded) = std::thread::scope(|threads| {
        let (sender, receiver) = mpsc::sync_channel(BACKLOG);
        let encoding = threads
            .spawn(|| receiver.into_iter().try_for_each(|frame| encoder.add(frame).inspect(|()| bar.inc(1))));
        let mut draw_all = move || {
            let mut stats = Stats::default();
            for frame in 0..frames {
                let seconds = options.time + f64::from(frame) / output.fps();
                stats = if options.turntable {
                    studio.draw_turned(seconds, 360.0 * frame as f32 / frames as f32)?
                } else {
                    studio.draw(seconds)?
                };
                if sender.send(studio.canvas.read()?).is_err() {
                    break; // The encoder has failed, and will say why.
                }
            }
            Ok::<_, Error>(stats)
        };
        let drawn = draw_all();
        // Closes the channel.
        drop(draw_all);
        (drawn, encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let stats = encoded.and(drawn)?;
    encoder.finish().map(|()| stats)
}

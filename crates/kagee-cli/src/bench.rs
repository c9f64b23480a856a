//! `kagee bench`: plays a scene offscreen, waiting for the GPU after each frame.

use crate::{Error, arguments::Bench, studio::Studio, terminal};
use std::time::{Duration, Instant};

const STEPS_PER_SECOND: f64 = 60.0;
/// Frames drawn at time 0 after the first and not timed: drivers finish compiling and allocating in them.
const WARM_UP: u32 = 5;

pub fn run(options: &Bench, started: Instant) -> Result<(), Error> {
    let mut studio = Studio::open(&options.picture)?;
    let mut frame = |seconds| {
        let start = Instant::now();
        let stats = studio.draw(seconds)?;
        let cpu = start.elapsed();
        studio.gpu.wait()?;
        Ok::<_, Error>((stats, cpu, start.elapsed()))
    };
    let mut last = frame(0.0)?.0;
    let first_frame = started.elapsed();
    (0..WARM_UP).try_for_each(|_| frame(0.0).map(drop))?;

    let (mut cpus, mut wholes) = (Vec::new(), Vec::new());
    for step in 1..=options.frames {
        let (stats, cpu, whole) = frame(f64::from(step) / STEPS_PER_SECOND)?;
        last = stats;
        cpus.push(cpu);
        wholes.push(whole);
    }

    let mut report = studio.counts(&last);
    for (key, time) in [
        ("frame_ms", median(&mut wholes)),
        ("cpu_ms", median(&mut cpus)),
        ("worst_frame_ms", wholes.iter().copied().max().unwrap_or_default()),
        ("first_frame_ms", first_frame),
    ] {
        report[key] = (time.as_micros() as f64 / 1000.0).into();
    }
    report["events"] = studio.events(f64::from(options.frames) / STEPS_PER_SECOND).unwrap_or_default();
    report["frames"] = options.frames.into();
    terminal::print(&report.to_string())
}

fn median(times: &mut [Duration]) -> Duration {
    times.sort_unstable();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
}

//! What the native contestants share: the job, the scene's plan and the stopwatch.
//!
//! A contestant takes its job as one JSON argument, and prints its raw times as one line of JSON. The
//! runner does the statistics, so they are the same for the contestants in the browser.

pub mod plan;

use serde::Deserialize;
use std::{fs, path::PathBuf, time::Instant};

/// Anything that stops a contestant.
pub type Error = Box<dyn std::error::Error>;

/// What to draw.
#[derive(Deserialize)]
pub struct Job {
    /// Holds the scene's files.
    pub folder: PathBuf,
    /// Pixels.
    pub size: [u32; 2],
    /// The scene's time in each frame.
    seconds: Vec<f64>,
    /// Where the last frame is saved.
    picture: PathBuf,
    switches: Vec<String>,
    #[serde(skip, default = "Instant::now")]
    started: Instant,
}

/// A renderer with the job's scene in it.
pub trait Contestant {
    /// Moves the scene to `seconds` and submits a frame.
    fn draw(&mut self, seconds: f64) -> Result<(), Error>;
    /// Waits until that frame is finished.
    fn wait(&mut self) -> Result<(), Error>;
    /// The last frame, as rows of sRGB and alpha.
    fn pixels(&mut self) -> Result<Vec<u8>, Error>;
    /// The name of the device.
    fn adapter(&self) -> String;
}

impl Job {
    /// Reads the program's argument, and starts the clock for the first frame.
    pub fn start() -> Result<Self, Error> {
        Ok(serde_json::from_str(&std::env::args().nth(1).ok_or("run this through benchmarks/run.sh")?)?)
    }

    /// Whether the runner asked for one of a contestant's own settings.
    pub fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|given| given == switch)
    }

    /// Reads the scene's plan.
    pub fn plan(&self) -> Result<plan::Plan, Error> {
        Ok(serde_json::from_slice(&fs::read(self.folder.join("plan.json"))?)?)
    }

    /// Times each frame, saves the last, and prints the report.
    pub fn run(&self, contestant: &mut impl Contestant) -> Result<(), Error> {
        let ms = |since: Instant| since.elapsed().as_secs_f64() * 1000.0;
        let (setup_ms, mut cpu_ms, mut frame_ms) = (ms(self.started), Vec::new(), Vec::new());
        for &seconds in &self.seconds {
            let begun = Instant::now();
            contestant.draw(seconds)?;
            cpu_ms.push(ms(begun));
            contestant.wait()?;
            frame_ms.push(ms(begun));
        }
        let report = serde_json::json!({
            "adapter": contestant.adapter(),
            "setup_ms": setup_ms,
            "cpu_ms": cpu_ms,
            "frame_ms": frame_ms,
            // Linux keeps the peak of resident memory here. Saving the picture comes after it.
            "statuses": Vec::from_iter(fs::read_to_string("/proc/self/status").ok()),
        });
        let [width, height] = self.size;
        image::save_buffer(&self.picture, &contestant.pixels()?, width, height, image::ColorType::Rgba8)?;
        println!("{report}");
        Ok(())
    }
}

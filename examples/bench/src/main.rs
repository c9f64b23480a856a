//! Times kagee through its Rust API, and prints a table.
//!
//! `cargo run --release -p bench -- [WORD...]` runs the cases whose names hold any of the words.

mod atmosphere;
mod cases;
mod dents;
mod wind;

use kagee::{Camera, Msaa, Renderer};
use kagee_offscreen::{Canvas, Gpu};
use std::time::{Duration, Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Moves a case's objects to where they are at a time, and says where its camera is.
type Play = Box<dyn FnMut(&mut Renderer, f32) -> Result<Camera>>;

const SIZE: [u32; 2] = [1280, 720];
const WARM_UP: usize = 3;
/// A case stops after this many frames, or after this long if it has done a third of them.
const FRAMES: usize = 30;
const PATIENCE: Duration = Duration::from_secs(3);

fn main() -> Result {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let gpu = Gpu::open()?;
    println!("{}, {} × {}, no MSAA\n", gpu.adapter_name(), SIZE[0], SIZE[1]);
    println!(
        "| Case | Frame, ms | CPU, ms | Draws | Triangles | Set-up and first frame, ms |\n|---|---|---|---|---|---|"
    );
    for (name, build) in cases::all() {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            measure(&gpu, &name, &build)?;
        }
    }
    Ok(())
}

fn measure(gpu: &Gpu, name: &str, build: &dyn Fn(&mut Renderer) -> Result<Play>) -> Result {
    let started = Instant::now();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let mut play = build(&mut renderer)?;
    let mut canvas = Canvas::new(gpu, &renderer, SIZE, Msaa::Off)?;
    let (mut frames, mut cpus, mut first) = (Vec::new(), Vec::new(), None);
    let stats = loop {
        let (begun, seconds) = (Instant::now(), frames.len() as f32 / 60.0);
        let camera = play(&mut renderer, seconds)?;
        renderer.update(seconds.into());
        let stats = canvas.draw(&mut renderer, &camera)?;
        cpus.push(begun.elapsed());
        gpu.wait()?;
        frames.push(begun.elapsed());
        let first = *first.get_or_insert_with(|| started.elapsed());
        let timed = frames.len().saturating_sub(WARM_UP);
        if timed == FRAMES || timed >= FRAMES / 3 && started.elapsed() > first + PATIENCE {
            break stats;
        }
    };
    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    let [frame, cpu] = [frames, cpus].map(|mut times| {
        times[WARM_UP..].sort_unstable();
        milliseconds(times[(WARM_UP + times.len()) / 2])
    });
    let first = milliseconds(first.unwrap_or_default());
    println!("| {name} | {frame:.1} | {cpu:.2} | {} | {} | {first:.0} |", stats.draw_calls, stats.triangles);
    Ok(())
}

//! Times loading a model, and posing a crowd of it on one thread.
//!
//! `cargo run --release -p kagee-assets --example timing -- MODEL...`

use kagee_data::animation::{Animation, Player};
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

const CROWD: usize = 3000;

fn median_ms<T>(runs: u32, mut work: impl FnMut(u32) -> T) -> f64 {
    let time = |run| {
        let start = Instant::now();
        let _kept = std::hint::black_box(work(run));
        start.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(time).collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn main() -> Result<(), Box<dyn Error>> {
    for file in std::env::args().skip(1) {
        let model = Arc::new(kagee_assets::load(&file)?);
        println!("{file}: {} nodes, {} clips", model.nodes.len(), model.clips.len());
        println!("  load: {:.2} ms", median_ms(21, |_| kagee_assets::load(&file)));
        let Some(clip) = model.clips.first() else { continue };
        let mut crowd = vec![Player::new(model.clone(), 0.0); CROWD];
        for (index, player) in crowd.iter_mut().enumerate() {
            player.play(Animation::new(&clip.name).start(index as f32 * 0.137))?;
        }
        let frame =
            |frame| crowd.iter_mut().map(|one| one.advance(f64::from(frame) / 60.0)).filter(|&m| m).count();
        println!("  {CROWD} copies playing {:?}: {:.2} ms a frame", clip.name, median_ms(121, frame));
    }
    Ok(())
}

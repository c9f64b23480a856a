//! The scene's time. It moves only between frames, so that all of one frame agrees on it.

use web_time::Instant;

/// The latest time, which is `kagee render`'s too.
const END: f64 = 1e6;

pub struct Clock {
    seconds: f64,
    /// When it last moved, if it is playing.
    ticked: Option<Instant>,
    pub speed: f64,
}

impl Clock {
    pub fn new(paused_at: Option<f64>) -> Self {
        Self { seconds: paused_at.unwrap_or(0.0), ticked: paused_at.is_none().then(Instant::now), speed: 1.0 }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    pub fn is_playing(&self) -> bool {
        self.ticked.is_some()
    }

    pub fn set_playing(&mut self, playing: bool) {
        self.ticked = playing.then(Instant::now);
    }

    /// Catches up with the wall, but not over a stall such as loading or a hidden window.
    pub fn tick(&mut self) {
        if let Some(ticked) = self.ticked {
            self.seek(self.seconds + ticked.elapsed().as_secs_f64().min(0.5) * self.speed);
        }
    }

    pub fn seek(&mut self, seconds: f64) {
        self.seconds = seconds.clamp(0.0, END);
        self.set_playing(self.is_playing());
    }

    /// Pauses, so many sixtieths of a second later.
    pub fn step(&mut self, frames: f64) {
        self.set_playing(false);
        self.seek(((self.seconds * 60.0).round() + frames) / 60.0);
    }
}

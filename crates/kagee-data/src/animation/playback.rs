//! One clip's run on a player, held as the times at which things happen to it.

use super::{Animation, Repeat};

/// A rise from 0 to 1.
#[derive(Clone, Copy, Debug)]
struct Fade {
    begins: f64,
    seconds: f64,
}

impl Fade {
    fn at(self, time: f64) -> f32 {
        if time >= self.begins + self.seconds {
            1.0
        } else if time <= self.begins {
            0.0
        } else {
            ((time - self.begins) / self.seconds) as f32
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Playback {
    pub clip: usize,
    pub repeat: Repeat,
    /// Set for a clip that plays once with nothing beneath it to give way to.
    pub holds_last_pose: bool,
    pub weight: f32,
    /// Its share of its layer's pose, as of the last `advance`.
    pub share: f32,
    /// Seconds into the clip, as of the last `advance` that gave it a share.
    pub seconds: f32,
    duration: f64,
    fade: f64,
    /// At the time `since` it was `origin` seconds into the clip.
    origin: f64,
    since: f64,
    speed: f64,
    arrival: Fade,
    departure: Option<Fade>,
    /// When it stops counting. Finite once it has been replaced or stopped.
    until: f64,
    reported: bool,
}

impl Playback {
    pub fn new(clip: usize, duration: f32, animation: &Animation, now: f64) -> Self {
        let mut playback = Self {
            clip,
            repeat: animation.repeat,
            holds_last_pose: false,
            weight: animation.weight,
            share: 0.0,
            seconds: 0.0,
            duration: duration.into(),
            fade: animation.fade.into(),
            origin: animation.start.unwrap_or(if animation.speed < 0.0 { duration } else { 0.0 }).into(),
            since: now,
            speed: animation.speed.into(),
            arrival: Fade { begins: now, seconds: animation.fade.into() },
            departure: None,
            until: f64::INFINITY,
            reported: false,
        };
        playback.origin = playback.position(now);
        if animation.repeat == Repeat::Once {
            // It has to cover what it replaces before it starts to leave.
            playback.arrival.seconds = playback.fade.min(playback.end() - now);
        }
        playback
    }

    /// Seconds into the clip.
    pub fn position(&self, time: f64) -> f64 {
        let position = self.origin + self.speed * (time - self.since);
        if self.repeat == Repeat::Loop && self.duration > 0.0 {
            position.rem_euclid(self.duration)
        } else {
            position.clamp(0.0, self.duration)
        }
    }

    /// How far through the clip it is, from 0 to 1.
    pub fn progress(&self, time: f64) -> f32 {
        if self.duration > 0.0 { (self.position(time) / self.duration) as f32 } else { 0.0 }
    }

    /// How much of what played before it covers, from 0 to 1.
    pub fn cover(&self, time: f64) -> f32 {
        if time >= self.until {
            return 0.0;
        }
        let ending = self.expires().then(|| Fade { begins: self.end(), seconds: self.fade });
        let staying = |fade: Option<Fade>| fade.map_or(1.0, |fade| 1.0 - fade.at(time));
        // A clock that is wound back to before the clip began shows it as it began.
        self.arrival.at(time.max(self.arrival.begins)) * staying(ending) * staying(self.departure)
    }

    /// Whether it gives way by itself at its end.
    pub fn expires(&self) -> bool {
        self.repeat == Repeat::Once && !self.holds_last_pose
    }

    /// Whether it plays once, and has reached its end by `time`.
    pub fn is_played_out(&self, time: f64) -> bool {
        self.repeat == Repeat::Once && time >= self.end()
    }

    /// Whether commands still apply to it: it is neither replaced, stopped nor expired.
    pub fn is_current(&self, time: f64) -> bool {
        !self.is_dismissed() && (!self.expires() || time < self.end())
    }

    pub fn is_dismissed(&self) -> bool {
        self.until.is_finite()
    }

    /// Whether it has nothing more to show or report.
    pub fn is_spent(&self, time: f64) -> bool {
        time >= self.until || (self.expires() && self.reported && time >= self.end() + self.fade)
    }

    /// The time of its end, if that has passed since the last call.
    pub fn take_end(&mut self, time: f64) -> Option<f64> {
        let (end, reported) = (self.end(), self.reported);
        self.reported = end <= time;
        (self.reported && !reported && !self.is_dismissed()).then_some(end)
    }

    pub fn seek(&mut self, seconds: f64, now: f64) {
        (self.origin, self.since) = (seconds, now);
        self.set_speed(self.speed, now);
    }

    pub fn set_speed(&mut self, speed: f64, now: f64) {
        (self.origin, self.since, self.speed) = (self.position(now), now, speed);
        self.reported &= self.end() <= now;
    }

    /// Plays on beneath `next` until that has faded in.
    pub fn give_way_to(&mut self, next: &Self) {
        self.until = self.until.min(next.arrival.begins + next.arrival.seconds);
    }

    pub fn fade_out(&mut self, seconds: f64, now: f64) {
        self.until = self.until.min(now + seconds);
        self.departure.get_or_insert(Fade { begins: now, seconds: self.until - now });
    }

    /// When it reaches the clip's end, or its start if it runs backwards. A loop never does.
    fn end(&self) -> f64 {
        if self.repeat == Repeat::Loop {
            return f64::INFINITY;
        }
        let left = if self.speed < 0.0 { self.origin } else { self.duration - self.origin };
        if left > 0.0 { self.since + left / self.speed.abs() } else { self.since }
    }
}

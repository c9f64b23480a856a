//! Sampling: the inner loop of every animated frame.
//!
//! Channels with the same key times form one track, so that the time is looked up once for all of
//! them. A track stores its values key by key, so a sample reads two runs of adjacent memory.

use super::Interpolation;
use super::pose::{Place, ROTATION, Slot};
use glam::{Quat, Vec4};

/// Every key of one slot.
pub(super) struct Lane {
    pub place: Place,
    pub values: Vec<Vec4>,
}

impl Lane {
    /// Its value, if that never changes.
    pub fn constant(&self, interpolation: Interpolation) -> Option<Vec4> {
        let width = interpolation.values_per_key();
        let value = self.values[width / 2];
        let flat = [Vec4::ZERO, value, Vec4::ZERO];
        let key = if width == 1 { &flat[1..2] } else { &flat };
        self.values.chunks(width).all(|other| other == key).then(|| tidy(self.place, value))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Track {
    times: Vec<f32>,
    interpolation: Interpolation,
    places: Vec<Place>,
    /// A row, as long as `places`, for each value of each key.
    values: Vec<Vec4>,
}

impl Track {
    pub fn new(times: &[f32], interpolation: Interpolation, lanes: &[Lane]) -> Self {
        let rows = 0..times.len() * interpolation.values_per_key();
        Self {
            times: times.to_vec(),
            interpolation,
            places: lanes.iter().map(|lane| lane.place).collect(),
            values: rows.flat_map(|row| lanes.iter().map(move |lane| lane.values[row])).collect(),
        }
    }

    /// Times at which samples, joined by straight lines, follow it.
    pub fn sample_times(&self) -> impl Iterator<Item = f32> {
        const PIECES: u8 = 8;
        let between = self.times.windows(2).flat_map(|span| {
            let pieces = if self.interpolation == Interpolation::CubicSpline { PIECES } else { 1 };
            let curve =
                (1..pieces).map(|piece| span[0] + (span[1] - span[0]) * f32::from(piece) / f32::from(PIECES));
            let jumps = self.interpolation == Interpolation::Step || span[0] == span[1];
            curve.chain(jumps.then(|| span[1].next_down()))
        });
        self.times.iter().copied().chain(between)
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.places.iter().copied()
    }

    /// Sets its slots, and says whether any changed. Outside its times, the nearest key holds.
    pub fn sample(&self, seconds: f32, starts: &[u32], slots: &mut [Slot]) -> bool {
        let passed = self.times.partition_point(|&time| time <= seconds);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if from == to { 0.0 } else { (seconds - self.times[from]) / span };
        let row = |row: usize| &self.values[row * self.places.len()..][..self.places.len()];
        let mut changed = false;
        let mut set = |place: Place, value: Vec4| {
            let slot = &mut slots[place.index(starts)];
            changed |= Vec4::from_array(*slot) != value;
            *slot = value.to_array();
        };
        match self.interpolation {
            Interpolation::Step => self.places().zip(row(from)).for_each(|(place, &key)| set(place, key)),
            Interpolation::Linear => {
                for ((place, &a), &b) in self.places().zip(row(from)).zip(row(to)) {
                    set(place, mix(place.slot, a, b, t));
                }
            }
            Interpolation::CubicSpline => {
                let [a, leaving, arriving, b] = [from * 3 + 1, from * 3 + 2, to * 3, to * 3 + 1].map(row);
                let eased = t * t * (3.0 - 2.0 * t);
                let (early, late) = (span * t * (t - 1.0) * (t - 1.0), span * t * t * (t - 1.0));
                for (i, place) in self.places().enumerate() {
                    let value = a[i] + (b[i] - a[i]) * eased + leaving[i] * early + arriving[i] * late;
                    set(place, tidy(place, value));
                }
            }
        }
        changed
    }
}

#[inline]
fn tidy(place: Place, value: Vec4) -> Vec4 {
    if place.slot == ROTATION { value.normalize_or(Vec4::W) } else { value }
}

/// The value `t` of the way from `a` to `b`, for a node's slot number `slot`.
#[inline]
pub(super) fn mix(slot: u32, a: Vec4, b: Vec4, t: f32) -> Vec4 {
    if slot == ROTATION { slerp(a, b, t) } else { a + (b - a) * t }
}

/// Spherical interpolation, with no trigonometry for the small turns that keys usually make.
///
/// With unit quaternions θ apart and u = 2t − 1, the point of the chord that normalises to the
/// right place is at tan(uθ/2) / tan(θ/2) ≈ u (1 + (u² − 1) θ²/12), and θ² ≈ 2 (1 − cos θ). For
/// turns of up to 50° that is within 0.005° of the true path.
#[inline]
fn slerp(a: Vec4, b: Vec4, t: f32) -> Vec4 {
    let cos = a.dot(b);
    if cos.abs() < 0.9 {
        return wide_slerp(a, b, t);
    }
    let t = t + t * (t - 0.5) * (t - 1.0) * (1.0 - cos.abs()) * (2.0 / 3.0);
    (a + (b * cos.signum() - a) * t).normalize()
}

#[cold]
fn wide_slerp(a: Vec4, b: Vec4, t: f32) -> Vec4 {
    Quat::from_vec4(a).slerp(Quat::from_vec4(b), t).normalize().into()
}

//! `[sway.NAME]`: a looping curve that bends objects, and the events along it.

use crate::error::require_value;
use crate::{Environment, Error, Object, Part};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Vec3;

settings_table! {
    /// Wind animation for the objects that name it.
    ///
    /// An object whose `sway_id` is `i` samples the curve at `time + i × period / phases`, and each of its vertices
    /// moves by `offset × value × weight`.
    pub struct Sway(alias = "wind", validate = validate_curve,) {
        /// Keyframes of a time in seconds and a value from −1 to 1. The curve loops at the last time.
        curve: Vec<[f64; 2]> = vec![[0.0, 0.0], [1.0, 1.0], [3.0, -1.0], [4.0, 0.0]],
        /// The world-space displacement of an object's top at a value of 1, in metres.
        offset: Vec3 = Vec3::new(0.3, 0.0, 0.0) => range(-1e6, 1e6),
        /// The number of evenly spaced phases that objects are distributed over.
        phases: u32 = 64 => range(1.0, Sway::MOST_PHASES as f32),
        /// Events that fire for each object when its phase passes their time.
        events: Vec<SwayEvent>,
        /// Gusts that cross the scene in the direction of `offset`.
        gusts: Option<Gusts>,
        /// Bends objects away from nearby actors.
        bend: Option<Bend>,
    }
}

fn validate_curve(sway: &Sway) -> Result<(), Error> {
    let curve = &sway.curve;
    let has_valid_times = !curve.is_empty()
        && curve.iter().all(|key| (0.0..=1e6).contains(&key[0]))
        && curve.is_sorted_by(|a, b| a[0] + 1e-6 < b[0]);
    require_value(
        has_valid_times,
        "curve",
        "one or more of [time, value], with increasing times from 0",
        curve,
    )?;
    let has_valid_values = curve.iter().all(|key| key[1].abs() <= 1.0);
    require_value(has_valid_values, "curve", "keyframes with values from -1 to 1", curve)?;
    let period = sway.smoothed().period();
    require_value(period >= 0.01, "curve", "at least 0.01 seconds long", period)?;
    sway.events.iter().try_for_each(|event| {
        require_value(event.at <= period, "events.at", "at most the curve's last time", event.at)
    })
}

settings_table! {
    /// An event at one time on a sway's curve.
    pub struct SwayEvent(prefix = "events.",) {
        /// The event's time on the curve, in seconds.
        at: f64 => min(0.0).mandatory(),
        /// The name that the event is reported with. It also plays the effect of that name, if there is one.
        name: String => mandatory(),
        /// The probability that it fires in each loop.
        chance: f32 = 1.0 => range(0.0, 1.0),
        /// Where its effect starts, in model space. Defaults to the tip of a random branch.
        position: Option<Vec3>,
    }
}

impl SwayEvent {
    /// An event that fires on every loop.
    pub fn new(at: f64, name: impl Into<String>) -> Self {
        Self { at, name: name.into(), ..Self::default() }
    }

    /// The same event, firing on only a share of its turns.
    #[must_use]
    pub fn chance(self, chance: f32) -> Self {
        Self { chance, ..self }
    }

    /// The same event, with its effect at a point of the model.
    #[must_use]
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: Some(position.into()), ..self }
    }
}

settings_table! {
    /// Moving fronts of stronger wind.
    pub struct Gusts(derive(Copy), prefix = "gusts.", short_forms(bool),) {
        /// What the strongest gust adds to the curve's value.
        strength: f32 = 1.5 => range(0.0, 100.0),
        /// The distance between gusts, in metres.
        spacing: f32 = 30.0 => range(0.01, 1e6),
        /// The speed of a gust, in metres per second.
        speed: f32 = 5.0 => min(0.0),
    }
}

settings_table! {
    /// How plants bend away from actors.
    pub struct Bend(derive(Copy), prefix = "bend.", short_forms(bool),) {
        /// The distance from an actor's origin within which plants bend, in metres.
        radius: f32 = 0.9 => range(0.01, 1000.0),
        /// The maximum displacement of a plant's top, in metres.
        distance: f32 = 0.45 => range(0.0, 1000.0),
    }
}

impl Sway {
    /// The most `phases`.
    pub const MOST_PHASES: u32 = 1 << 16;

    /// The `sway_id` of an object that stands at `position` and was given none.
    pub fn id_at(position: Vec3) -> i32 {
        // Whole centimetres, off the round numbers that people write, so that float noise changes nothing.
        let cells = (position * 100.0 + 0.37).floor().as_ivec3().as_uvec3();
        (scramble(cells.to_array()) >> 1).cast_signed()
    }

    /// The curve, ready to be read. The settings must have been checked.
    pub fn smoothed(&self) -> Curve {
        Curve::new(&self.curve)
    }
}

impl Environment {
    /// Finds a `sway` of `object` or its `parts` that is neither defined here nor `"none"`.
    pub fn check_sway_of(&self, object: &Object) -> Result<(), Error> {
        let parts = object.parts.iter().flat_map(|parts| &parts.0).map(|part| &part.1);
        let mut names = std::iter::once(object).chain(parts).filter_map(|keys| keys.sway.as_ref());
        names.find(|&name| name != "none" && !self.sway.contains_key(name)).map_or(Ok(()), |name| {
            Err(Error::Unknown {
                kind: "sway",
                name: name.clone(),
                known: self.sway.keys().cloned().collect(),
            })
        })
    }
}

impl Part {
    /// Whether it sways. A name that came with the model, and that the environment lacks, is passed over.
    pub fn sways(&self, environment: &Environment) -> bool {
        self.keys.sway.as_ref().is_some_and(|name| environment.sway.contains_key(name))
    }
}

/// Evenly spread bits that depend on every one of `words`, and are the same on every machine.
pub fn scramble<const N: usize>(words: [u32; N]) -> u32 {
    words.into_iter().fold(0x9e37_79b9, |state: u32, word| {
        let state = (state ^ word).wrapping_add(0x7f4a_7c15);
        let state = (state ^ state >> 16).wrapping_mul(0x7feb_352d);
        let state = (state ^ state >> 15).wrapping_mul(0x846c_a68b);
        state ^ state >> 16
    })
}

/// A looping monotone cubic: smooth at its keys, and never beyond the two that it is between.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Time, value and slope. There are at least two, and the first is at time 0.
    keys: Vec<[f64; 3]>,
}

impl Curve {
    fn new(given: &[[f64; 2]]) -> Self {
        let mut keys: Vec<_> = given.iter().map(|&[time, value]| [time, value, 0.0]).collect();
        let [end, value, _] = keys[keys.len() - 1];
        if end == 0.0 {
            keys.push([1.0, value, 0.0]);
        } else if keys[0][0] > 0.0 {
            keys.insert(0, [0.0, value, 0.0]);
        }
        let spans: Vec<_> =
            keys.array_windows().map(|[a, b]| (b[0] - a[0], (b[1] - a[1]) / (b[0] - a[0]))).collect();
        for (index, key) in keys.iter_mut().enumerate() {
            let [(before, into), (after, onward)] =
                [index + spans.len() - 1, index].map(|span| spans[span % spans.len()]);
            // A weighted harmonic mean is at most three times the gentler slope, which rules out overshoot.
            if into * onward > 0.0 {
                key[2] = 3.0 * (before + after)
                    / ((before + 2.0 * after) / into + (2.0 * before + after) / onward);
            }
        }
        Self { keys }
    }

    /// The seconds in one loop.
    pub fn period(&self) -> f64 {
        self.keys[self.keys.len() - 1][0]
    }

    /// Its lowest and highest values.
    pub fn range(&self) -> [f32; 2] {
        let values = || self.keys.iter().map(|key| key[1] as f32);
        [values().fold(1.0, f32::min), values().fold(-1.0, f32::max)]
    }

    /// Its value at any time.
    pub fn value(&self, time: f64) -> f32 {
        let time = time.rem_euclid(self.period());
        let next = self.keys.partition_point(|key| key[0] <= time).clamp(1, self.keys.len() - 1);
        let ([start, from, leaving], [end, to, arriving]) = (self.keys[next - 1], self.keys[next]);
        let t = (time - start) / (end - start);
        let eased = from + (to - from) * t * t * (3.0 - 2.0 * t);
        (eased + (end - start) * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JAGGED: [[f64; 2]; 7] =
        [[0.0, 0.2], [0.1, 0.9], [2.0, 1.0], [2.05, -1.0], [2.5, -1.0], [4.0, -0.9], [5.0, 0.2]];

    #[test]
    fn a_curve_meets_its_keys_in_every_loop_and_stays_between_them() {
        let curve = Curve::new(&JAGGED);
        for [from, to] in JAGGED.array_windows() {
            for lap in [0.0, -5.0, 5e6] {
                assert!((curve.value(from[0] + lap) - from[1] as f32).abs() < 1e-5);
            }
            let values =
                (0..=100).map(|step| curve.value(from[0] + (to[0] - from[0]) * f64::from(step) / 100.0));
            let rise = (to[1] - from[1]).signum() as f32;
            assert!(values.is_sorted_by(|a, b| (b - a) * rise >= -1e-6), "from {from:?}");
        }
    }

    #[test]
    fn a_curve_has_no_corner_at_a_key_or_at_the_loop() {
        let curve = Sway::default().smoothed();
        let slope = |time: f64| (curve.value(time + 1e-3) - curve.value(time)) / 1e-3;
        for key in [1.0, 3.0, 4.0] {
            assert!((slope(key - 1e-3) - slope(key)).abs() < 0.01, "at {key}");
        }
        assert!(slope(0.0) > 0.9, "it does not pause at the loop");
    }

    #[test]
    fn one_key_holds_and_a_late_first_key_follows_the_last() {
        assert_eq!(Curve::new(&[[0.0, 0.5]]).value(7.3), 0.5);
        let late = Curve::new(&[[1.0, 1.0], [2.0, -1.0]]);
        assert_eq!([0.0, 0.5, 1.0].map(|time| late.value(time)), [-1.0, 0.0, 1.0]);
    }

    #[test]
    fn a_grid_of_trees_takes_every_phase_about_evenly() {
        let mut counts = [0; 16];
        for index in 0..1600 {
            counts[Sway::id_at(Vec3::new((index % 40) as f32, 0.0, (index / 40) as f32)) as usize % 16] += 1;
        }
        assert!(counts.iter().all(|count| (65..135).contains(count)), "{counts:?}");
    }
}

//! What a face is asked to do, as scene files and programs both write it.

use crate::Error;
use crate::error::require;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Vec3;

/// Seconds in which a mouth goes from one viseme to the next.
const VISEME_BLEND: f32 = 0.06;

/// An expression's weight, from 0 to 1, as it goes on: `(seconds, weight)` at rising times, joined
/// by straight lines. The first and the last hold. A lone number converts to one that never changes.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Weight(pub Vec<(f32, f32)>);

impl From<f32> for Weight {
    fn from(weight: f32) -> Self {
        Self(vec![(0.0, weight)])
    }
}

impl<const N: usize> From<[(f32, f32); N]> for Weight {
    fn from(keys: [(f32, f32); N]) -> Self {
        Self(keys.into())
    }
}

impl Weight {
    pub(super) fn at(&self, seconds: f32) -> f32 {
        let passed = self.0.partition_point(|key| key.0 <= seconds);
        match (passed.checked_sub(1).map(|last| self.0[last]), self.0.get(passed).copied()) {
            (Some(from), Some(to)) => from.1 + (to.1 - from.1) * (seconds - from.0) / (to.0 - from.0),
            (from, to) => from.or(to).map_or(0.0, |key| key.1),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let sound = self.0.iter().all(|key| key.0.is_finite() && (0.0..=1.0).contains(&key.1));
        let expected = "weights from 0 to 1, each alone or as [[seconds, weight], ...] at rising times";
        require(sound && self.0.is_sorted_by_key(|key| key.0), "expressions", expected)
    }
}

/// Expressions by name, each with its weight.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Expressions(pub Vec<(String, Weight)>);

impl<W: Into<Weight>, const N: usize> From<[(&str, W); N]> for Expressions {
    fn from(entries: [(&str, W); N]) -> Self {
        Self(entries.into_iter().map(|(name, weight)| (name.to_owned(), weight.into())).collect())
    }
}

keyword! {
    /// The shape of a speaking mouth.
    pub enum Viseme {
        /// Shut.
        #[default]
        Silent,
        /// あ, as in "father".
        Aa,
        /// い, as in "machine".
        Ih,
        /// う, as in "flute".
        Ou,
        /// え, as in "bed".
        Ee,
        /// お, as in "more".
        Oh,
    }
}

impl Viseme {
    /// Each open shape, with the name of its expression.
    pub(super) const OPEN: [(Self, &str); 5] =
        [(Self::Aa, "aa"), (Self::Ih, "ih"), (Self::Ou, "ou"), (Self::Ee, "ee"), (Self::Oh, "oh")];
}

/// A line of speech: `(seconds, shape)` at rising times. Each shape holds until the next.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Visemes(pub Vec<(f32, Viseme)>);

impl<const N: usize> From<[(f32, Viseme); N]> for Visemes {
    fn from(cues: [(f32, Viseme); N]) -> Self {
        Self(cues.into())
    }
}

impl Visemes {
    /// The weight of one shape, which starts at `weight`. Each cue is reached at its own time.
    pub(super) fn weight_of(&self, shape: Viseme, mut weight: f32) -> Weight {
        let (mut keys, mut last) = (Vec::new(), 0.0_f32);
        for &(seconds, cue) in &self.0 {
            // A cue for this very moment has no time to lead in, so it follows.
            let reached = seconds.max(VISEME_BLEND).max(last);
            keys.push(((reached - VISEME_BLEND).max(last), weight));
            (last, weight) = (reached, f32::from(cue == shape));
            keys.push((last, weight));
        }
        Weight(keys)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let sound = self.0.iter().all(|cue| cue.0.is_finite()) && self.0.is_sorted_by_key(|cue| cue.0);
        require(sound, "visemes", "[[seconds, shape], ...] at rising times")
    }
}

/// What the eyes follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub enum Gaze {
    /// Nothing: they look ahead, or where a clip has them.
    #[default]
    Ahead,
    /// Whoever is watching.
    Camera,
    /// A point in the world.
    At(Vec3),
}

impl From<Vec3> for Gaze {
    fn from(point: Vec3) -> Self {
        Self::At(point)
    }
}

impl Gaze {
    pub(crate) fn check(self) -> Result<(), Error> {
        require(!matches!(self, Self::At(point) if !point.is_finite()), "gaze", "three numbers")
    }
}

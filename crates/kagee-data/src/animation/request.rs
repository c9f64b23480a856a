//! What a scene file's `animation` key, or a call to `play`, asks for.

use crate::Error;
use crate::error::{require, require_fraction, require_size};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// A clip, and how to play it. Defaults are in brackets.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(remote = "Self", deny_unknown_fields))]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(!remote, transform = crate::schema::or::<String>))]
pub struct Animation {
    /// The clip's name.
    pub clip: String,
    /// Seconds of the clip in a second; 0 pauses and a negative speed plays backwards (1).
    #[cfg_attr(feature = "serde", serde(default = "one"))]
    pub speed: f32,
    /// Seconds into the clip at which it starts (0, or its end when played backwards).
    #[cfg_attr(feature = "serde", serde(default))]
    pub start: Option<f32>,
    /// What happens at its end (loop).
    #[cfg_attr(feature = "serde", serde(default))]
    pub repeat: Repeat,
    /// Seconds that it takes to replace what was playing, and under [`Repeat::Once`] to give way again (0).
    #[cfg_attr(feature = "serde", serde(default))]
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub fade: f32,
    /// It replaces the clip with the same layer and mask, and plays over those in lower layers (0).
    #[cfg_attr(feature = "serde", serde(default))]
    pub layer: u8,
    /// It moves only this joint and what hangs from it, over clips whose mask is wider (the whole model).
    #[cfg_attr(feature = "serde", serde(default))]
    pub mask: Option<String>,
    /// How far it moves joints from where lower layers, or the rest pose, have them (1).
    #[cfg_attr(feature = "serde", serde(default = "one"))]
    #[cfg_attr(feature = "schema", schemars(range(min = 0, max = 1)))]
    pub weight: f32,
}

fn one() -> f32 {
    1.0
}

keyword! {
    /// What a clip does at its end.
    pub enum Repeat {
        /// Starts again.
        #[default]
        Loop,
        /// Gives way to what played before it, or stays on its last pose if nothing did.
        Once,
        /// Stays on its last pose.
        Hold,
    }
}

impl Animation {
    /// Loops the clip called `clip`.
    pub fn new(clip: impl Into<String>) -> Self {
        Self {
            clip: clip.into(),
            speed: one(),
            start: None,
            repeat: Repeat::Loop,
            fade: 0.0,
            layer: 0,
            mask: None,
            weight: one(),
        }
    }

    /// Plays at `speed` times its own pace.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts `seconds` into the clip.
    #[must_use]
    pub fn start(self, seconds: f32) -> Self {
        Self { start: Some(seconds), ..self }
    }

    /// Loops, plays once or holds.
    #[must_use]
    pub fn repeat(self, repeat: Repeat) -> Self {
        Self { repeat, ..self }
    }

    /// Cross-fades from what was playing over `seconds`.
    #[must_use]
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    /// Plays over the clips in lower layers.
    #[must_use]
    pub fn layer(self, layer: u8) -> Self {
        Self { layer, ..self }
    }

    /// Moves only `joint` and what hangs from it.
    #[must_use]
    pub fn mask(self, joint: impl Into<String>) -> Self {
        Self { mask: Some(joint.into()), ..self }
    }

    /// Moves joints only part of the way, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require(self.speed.is_finite(), "animation.speed", "a number")?;
        require(self.start.is_none_or(f32::is_finite), "animation.start", "a number")?;
        require_size(self.fade, "animation.fade")?;
        require_fraction(self.weight, "animation.weight")
    }
}

impl From<&str> for Animation {
    fn from(clip: &str) -> Self {
        Self::new(clip)
    }
}

impl From<String> for Animation {
    fn from(clip: String) -> Self {
        Self::new(clip)
    }
}

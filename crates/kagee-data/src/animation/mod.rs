//! Clips, and the player that turns them into poses.
//!
//! A [`Player`] remembers when each command was given rather than accumulating frame times, so its
//! [`Pose`] depends only on those commands and the clock: jumping to a time equals stepping there.

mod acting;
mod clip;
mod layer;
mod overrides;
mod playback;
mod player;
mod pose;
mod request;
#[cfg(test)]
mod tests;
mod track;

pub use acting::{Expressions, Gaze, Viseme, Visemes, Weight};
pub use clip::{Channel, Clip, Interpolation, Keys};
pub use overrides::JointOverride;
pub use player::Player;
pub use pose::Pose;
pub use request::{Animation, Repeat};

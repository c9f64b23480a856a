//! The messages that the plugin writes.

use bevy::prelude::*;
use std::fmt::Display;

/// An object's sway reached one of its `events`. Each is written once, in the frame after it was drawn.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct SwayEvent {
    /// The swaying entity.
    pub entity: Entity,
    /// The event's name.
    pub name: String,
    /// The event's time, in seconds of `Time<Virtual>`.
    pub time: f64,
}

/// A clip that kagee was playing reached its end. Clips of Bevy's `AnimationPlayer` are not reported.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct ClipEnded {
    /// The entity that played the clip.
    pub entity: Entity,
    /// The clip's name.
    pub clip: String,
    /// The time at which it ended, in seconds of `Time<Virtual>`.
    pub time: f64,
}

/// A setting is invalid, or names a file that failed to load. It is also logged as an error.
#[derive(Message, Clone, Debug, PartialEq)]
#[doc(alias = "SettingError")]
pub struct Refused {
    /// The entity that has the setting, or `None` for the [`Environment`](crate::Environment).
    pub entity: Option<Entity>,
    /// The error message.
    pub reason: String,
}

impl Refused {
    /// Logs `error`, and returns the message for it. `name` is that of `entity`.
    pub(crate) fn log_error(entity: Option<Entity>, name: Option<&Name>, error: impl Display) -> Self {
        match (entity, name) {
            (Some(entity), Some(name)) => error!("{name} ({entity}): {error}"),
            (Some(entity), None) => error!("entity {entity}: {error}"),
            (None, _) => error!("Environment: {error}"),
        }
        Self { entity, reason: error.to_string() }
    }

    /// Logs `error` for `entity`, and writes the message.
    pub(crate) fn report_error(world: &mut World, entity: Entity, error: impl Display) {
        let message = Self::log_error(Some(entity), world.get(entity), error);
        world.write_message(message);
    }
}

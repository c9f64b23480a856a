//! The schedule that copies the main world into the renderer.

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;

/// The main world's schedule that copies changes into the renderer. It runs after `Last`.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KageeSync;

/// The system sets of [`KageeSync`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KageeSystems {
    /// The last set whose component changes affect this frame. Transforms have already been propagated.
    PrepareComponents,
    /// Spawns, updates and despawns objects.
    SyncObjects,
    /// Copies transforms, visibility and poses.
    SyncTransforms,
    /// For systems that call the renderer directly.
    CallRenderer,
    /// Advances the renderer's clock.
    AdvanceTime,
    /// Writes messages. Joints have their transforms for this frame.
    WriteMessages,
}

pub(super) fn create_sync_schedule() -> Schedule {
    use KageeSystems::*;
    let mut schedule = Schedule::new(KageeSync);
    // Nearly every system in it locks the renderer, so more threads would only contend.
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.configure_sets(
        (PrepareComponents, SyncObjects, SyncTransforms, CallRenderer, AdvanceTime, WriteMessages).chain(),
    );
    schedule
}

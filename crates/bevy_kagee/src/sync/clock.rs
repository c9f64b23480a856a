//! Advances the renderer's clock, and writes the events of each step as messages.

use crate::components::messages::{ClipEnded, SwayEvent};
use crate::components::renderer::Kagee;
use bevy::prelude::*;

pub(super) fn read_virtual_time(mut kagee: ResMut<Kagee>, time: Res<Time<Virtual>>) {
    kagee.time = time.elapsed_secs_f64();
}

pub(super) fn advance_renderer(kagee: Res<Kagee>) {
    kagee.lock().update(kagee.time);
}

pub(super) fn write_renderer_events(
    kagee: Res<Kagee>,
    mut sway_events: MessageWriter<SwayEvent>,
    mut ended_clips: MessageWriter<ClipEnded>,
) {
    let renderer = kagee.lock();
    sway_events.write_batch(renderer.events().filter_map(|event| {
        Some(SwayEvent { entity: kagee.entity(event.object)?, name: event.name.to_owned(), time: event.time })
    }));
    ended_clips.write_batch(renderer.ended_clips().filter_map(|event| {
        Some(ClipEnded { entity: kagee.entity(event.object)?, clip: event.clip.to_owned(), time: event.time })
    }));
}

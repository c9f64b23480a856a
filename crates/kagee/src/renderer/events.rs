//! The API for reading sway events.

use crate::{ObjectId, Renderer};

/// One occurrence of a sway's event on one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event<'a> {
    /// The exact time, in seconds.
    pub time: f64,
    /// The event's name.
    pub name: &'a str,
    /// The object whose phase passed the event.
    pub object: ObjectId,
}

impl Renderer {
    /// The sway events that fired during the last [`Self::update`], in time order. Over any sequence of updates
    /// each is reported exactly once. Setting the clock back fires none.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.events_between(self.scene.previous_time, self.scene.time)
    }

    /// The sway events after `from` and up to `to` seconds, in time order, of the objects that were shown at the
    /// last [`Self::update`]. An object has no events from before it was spawned.
    pub fn events_between(&self, from: f64, to: f64) -> impl Iterator<Item = Event<'_>> {
        let interval = if from < to { [from, to] } else { [0.0; 2] };
        let events = self.techniques.wind.iter_sorted_events(&self.scene, interval);
        events.map(|event| Event {
            time: event.time,
            name: event.name,
            object: self.get_object_id(event.object),
        })
    }
}

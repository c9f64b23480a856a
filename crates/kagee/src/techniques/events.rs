//! Timed events on objects, which one technique produces and another consumes.

use crate::scene::{ObjectKey, Scene};
use glam::Vec3;

/// One occurrence of a named event on one object.
#[derive(Clone, Copy)]
pub(crate) struct ObjectEvent<'a> {
    /// In seconds.
    pub time: f64,
    pub name: &'a str,
    pub object: ObjectKey,
    /// Distinguishes the events that one object has at the same time.
    pub index: u32,
    /// Where it occurs, in model space. With `None` the consumer chooses a point.
    pub position: Option<Vec3>,
    /// The world-space displacement of the object's top at `time`.
    pub top_displacement: Vec3,
}

pub(crate) trait EventSource {
    /// Iterates over the events in the interval `(start, end]` that `get_interval` returns for each event name.
    /// It skips the names for which that is `None`. Events with different names are in no particular order.
    fn iter_events<'a>(
        &'a self,
        scene: &'a Scene,
        get_interval: impl Fn(&str) -> Option<[f64; 2]>,
    ) -> impl Iterator<Item = ObjectEvent<'a>>;
}

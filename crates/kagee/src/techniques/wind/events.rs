//! Events on a sway's curve.
//!
//! With `n` phases, some phase passes `at` on each *tick*, at the time `at + m × period / n`, and it is the phase
//! `−m mod n`. A time interval becomes a tick interval by one rounding, so adjacent intervals of any length share no
//! tick and miss none. Objects are indexed by phase, so a query visits only those that have an event. Nothing is
//! stored about past events.

use super::{SwayTable, Wind, iter_sway_tables};
use crate::scene::{ObjectKey, Scene, SceneObject};
use crate::techniques::events::{EventSource, ObjectEvent};
use kagee_data::scramble;
use slotmap::SecondaryMap;
use std::collections::BTreeMap;

/// A tick within this many seconds after a time counts as at that time, to absorb rounding errors.
const TIME_TOLERANCE: f64 = 1e-9;

type SwayIds = SecondaryMap<ObjectKey, i32>;

/// The objects whose sways have events.
///
/// An entry is validated against its object when it is read, so removing an object needs no update.
#[derive(Default)]
pub(super) struct SwayEventIndex {
    /// By table address, phase and spawn sequence number.
    entries: BTreeMap<(u32, u32, u32), ObjectKey>,
    /// The entry count above which stale entries are next removed.
    cleanup_threshold: usize,
}

/// Returns the object `key` if it still has `phase` in the table at `table_address`.
fn get_indexed_object<'a>(
    scene: &'a Scene,
    sway_ids: &SwayIds,
    table_address: u32,
    phase: u32,
    key: ObjectKey,
) -> Option<&'a SceneObject> {
    let object = scene.objects.get(key)?;
    let sway_id = *sway_ids.get(key)?;
    let is_match = |table: &SwayTable| table.address() == table_address && table.get_phase(sway_id) == phase;
    iter_sway_tables(object).any(is_match).then_some(object)
}

impl SwayEventIndex {
    pub fn insert_object(&mut self, scene: &Scene, sway_ids: &SwayIds, key: ObjectKey) {
        let (Some(object), Some(&sway_id)) = (scene.objects.get(key), sway_ids.get(key)) else { return };
        for table in iter_sway_tables(object).filter(|table| !table.settings.events.is_empty()) {
            self.entries.insert((table.address(), table.get_phase(sway_id), object.sequence), key);
        }
        if self.entries.len() > self.cleanup_threshold {
            self.entries.retain(|&(address, phase, _), key| {
                get_indexed_object(scene, sway_ids, address, phase, *key).is_some()
            });
            self.cleanup_threshold = self.entries.len() * 2;
        }
    }
}

impl Wind {
    /// Iterates over each event that is in use, as its table and its index there.
    fn iter_event_definitions(&self) -> impl Iterator<Item = (&SwayTable, usize)> {
        self.tables
            .iter_used()
            .flat_map(|table| (0..table.settings.events.len()).map(move |index| (table, index)))
    }

    /// Iterates in time order over the occurrences of one event in the interval `(start, end]`.
    fn iter_occurrences<'a>(
        &'a self,
        scene: &'a Scene,
        table: &'a SwayTable,
        event_index: usize,
        [start, end]: [f64; 2],
    ) -> impl Iterator<Item = ObjectEvent<'a>> {
        let event = &table.settings.events[event_index];
        let address = table.address();
        let phase_count = i64::from(table.settings.phases);
        let period = table.curve.period();
        let top_displacement = table.settings.offset * table.curve.value(event.at);
        let get_last_tick = |time: f64| {
            ((time + TIME_TOLERANCE - event.at) * phase_count as f64 / period).clamp(-1e18, 1e18).floor()
                as i64
        };
        let iter_phases = move |min_phase: i64, max_phase: i64| {
            self.event_index
                .entries
                .range((address, min_phase as u32, 0)..=(address, max_phase as u32, u32::MAX))
        };
        let first_tick = get_last_tick(start) + 1;
        let last_tick = get_last_tick(end);
        let can_occur =
            first_tick <= last_tick && event.chance > 0.0 && iter_phases(0, phase_count).next().is_some();
        // A phase's tick in a cycle is `cycle × phase_count − phase`.
        let get_cycle = |tick: i64| (tick + phase_count - 1).div_euclid(phase_count);
        let cycles = can_occur.then(|| get_cycle(first_tick)..=get_cycle(last_tick)).into_iter().flatten();
        cycles.flat_map(move |cycle| {
            let min_phase = (cycle * phase_count - last_tick).max(0);
            let max_phase = (cycle * phase_count - first_tick).min(phase_count - 1);
            iter_phases(min_phase, max_phase).rev().filter_map(move |(&(_, phase, sequence), &key)| {
                let random_bits = scramble([sequence, event_index as u32, cycle as u32]);
                if f64::from(random_bits) >= f64::from(event.chance) * 4_294_967_296.0 {
                    return None;
                }
                let time =
                    event.at + (cycle * phase_count - i64::from(phase)) as f64 * period / phase_count as f64;
                let object = get_indexed_object(scene, &self.sway_ids, address, phase, key)?;
                (object.is_shown && time > object.spawn_time).then_some(ObjectEvent {
                    time,
                    name: &event.name,
                    object: key,
                    index: event_index as u32,
                    position: event.position,
                    top_displacement,
                })
            })
        })
    }

    /// Iterates in time order over all events in `interval`, which excludes its start.
    pub fn iter_sorted_events<'a>(
        &'a self,
        scene: &'a Scene,
        interval: [f64; 2],
    ) -> impl Iterator<Item = ObjectEvent<'a>> {
        let create_stream = |(table, index)| self.iter_occurrences(scene, table, index, interval).peekable();
        let mut streams: Vec<_> = self.iter_event_definitions().map(create_stream).collect();
        std::iter::from_fn(move || {
            let next_times = streams.iter_mut().filter_map(|stream| Some((stream.peek()?.time, stream)));
            let (_, earliest_stream) = next_times.min_by(|a, b| a.0.total_cmp(&b.0))?;
            earliest_stream.next()
        })
    }
}

impl EventSource for Wind {
    fn iter_events<'a>(
        &'a self,
        scene: &'a Scene,
        get_interval: impl Fn(&str) -> Option<[f64; 2]>,
    ) -> impl Iterator<Item = ObjectEvent<'a>> {
        let streams = self.iter_event_definitions().filter_map(move |(table, index)| {
            let interval = get_interval(&table.settings.events[index].name)?;
            Some(self.iter_occurrences(scene, table, index, interval))
        });
        streams.flatten()
    }
}

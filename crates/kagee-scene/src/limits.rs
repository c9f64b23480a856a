//! The most that a scene may ask for.
//!
//! A few characters can ask for a great deal, since `scatter` multiplies everything that an object has.
//! So each product is counted before any of it is made.

use crate::Problem;
use crate::cast::Entry;
use crate::effects::lasts;
use crate::file::Table;
use crate::look::Look;
use kagee_data::{Environment, Lamp};
use std::collections::BTreeSet;

/// The largest scene file that is read.
pub const MAX_SCENE_BYTES: usize = 64 << 20;
/// The most objects in a scene, counting each copy of a `scatter`.
pub const MAX_OBJECTS: usize = 2_000_000;
/// The largest number in a file. The square of the product of two still fits in an `f32`.
pub(crate) const MAX_NUMBER: f64 = 1e9;
/// The most objects that can hang one from another.
pub(crate) const MAX_CHAIN: usize = 32;
/// The most triangles that one scatter can stand on.
pub(crate) const MAX_GROUND_TRIANGLES: usize = 16_000_000;
/// The most of each thing that an object can have several of.
const MAX_IN_ALL: usize = 4_000_000;

/// Something that a scene has a limited number of.
#[derive(Clone, Copy)]
pub(crate) enum Counted {
    Objects,
    Parts,
    Joints,
    Points,
    Lamps,
    Effects,
}

impl Counted {
    pub fn refusal(self) -> Problem {
        let (most, what) = self.limit();
        Problem::new(format!("a scene holds at most {most} {what}"))
    }

    fn limit(self) -> (usize, &'static str) {
        match self {
            Self::Objects => (MAX_OBJECTS, "objects and copies"),
            Self::Parts => (MAX_IN_ALL, "parts of models, counting those of each copy"),
            Self::Joints => (MAX_IN_ALL, "nodes of posed models, counting those of each copy"),
            Self::Points => (MAX_IN_ALL, "points of paths, counting those of each copy"),
            Self::Lamps => (Lamp::MOST, "lamps, counting those of each copy"),
            Self::Effects => (MAX_IN_ALL, "effects playing at once"),
        }
    }
}

/// How much of each thing a scene has asked for so far.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    counts: [f64; Counted::Effects as usize + 1],
    /// How many times a second the phase of some object passes a sway's event.
    pub event_rate: f64,
}

impl Tally {
    /// Counts `more`, which the `key` of `table` asks for.
    pub fn add(&mut self, what: Counted, more: f64, table: Table, key: &str) -> Result<(), Problem> {
        let count = &mut self.counts[what as usize];
        *count += more;
        if *count <= what.limit().0 as f64 {
            return Ok(());
        }
        let help = format!("this makes {:.0}; ask for fewer", std::mem::take(count));
        Err(what.refusal().at(table.span(key)).help(help))
    }

    /// Counts everything that so many `copies` of an object have, but for their footsteps.
    pub fn add_object(
        &mut self,
        (entry, look): (&Entry, &Look),
        copies: usize,
        table: Table,
        environment: &Environment,
    ) -> Result<(), Problem> {
        let is_posed = look.is_posed() || entry.gait.is_some();
        for (what, each) in [
            (Counted::Objects, 1),
            (Counted::Parts, look.parts.len()),
            (Counted::Joints, if is_posed { look.model.nodes.len() } else { 0 }),
            (Counted::Points, entry.route.as_ref().map_or(0, |route| route.legs().count())),
            (Counted::Lamps, entry.object.lamp.as_ref().map_or(0, |lamps| lamps.0.len())),
        ] {
            self.add(what, each as f64 * copies as f64, table, "scatter")?;
        }
        let names: BTreeSet<_> = look.parts.iter().filter_map(|part| part.keys.sway.as_ref()).collect();
        let sways = names.into_iter().filter_map(|name| environment.sway.get(name));
        for sway in sways.filter(|sway| !sway.events.is_empty()) {
            let rate = copies as f64 / sway.smoothed().period();
            for event in &sway.events {
                self.event_rate += rate;
                let effect = environment.effects.get(&event.name);
                let seconds = effect.map_or(0.0, |effect| lasts(&effect.flattened(&event.name)));
                self.add(Counted::Effects, rate * seconds, table, "sway")?;
            }
        }
        Ok(())
    }
}

//! A clip: channels as an artist keys them, regrouped for playing.

use super::pose::{self, Place, Slot};
use super::track::{Lane, Track};
use crate::{Error, Model};
use glam::{Quat, Vec3, Vec4};
use std::collections::HashMap;

/// An animation of a model's nodes.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    /// Its name.
    pub name: String,
    /// Its length in seconds.
    pub duration: f32,
    /// Exporters key every property of every joint, though most never change. Those are set once.
    constants: Vec<(Place, Slot)>,
    tracks: Vec<Track>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The node's index.
    pub node: usize,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// Each key's time in seconds, in rising order.
    pub times: Vec<f32>,
    /// Each key's value; for a cubic spline, its in-tangent, value and out-tangent.
    pub keys: Keys,
}

/// The values of a [`Channel`].
#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
    /// Where the node is, relative to its parent.
    Translation(Vec<Vec3>),
    /// How it is turned.
    Rotation(Vec<Quat>),
    /// How it is scaled.
    Scale(Vec<Vec3>),
    /// The weights of its morph targets, all of one key's before the next's.
    Weights(Vec<f32>),
}

/// What happens between two keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// The earlier one holds.
    Step,
    /// An even change; a rotation takes the shorter way.
    #[default]
    Linear,
    /// A Hermite curve, with tangents in units a second.
    CubicSpline,
}

impl Interpolation {
    /// How many values make a key.
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

impl Clip {
    /// A clip that lasts until its last key.
    pub fn new(name: impl Into<String>, channels: &[Channel]) -> Result<Self, Error> {
        let mut clip = Self { name: name.into(), ..Self::default() };
        let mut groups: Vec<(&Channel, Vec<Lane>)> = Vec::new();
        let mut group_of = HashMap::new();
        for channel in channels {
            let lanes = channel.lanes().map_err(|problem| clip.error(channel.node, problem))?;
            clip.duration = channel.times.iter().copied().fold(clip.duration, f32::max);
            let times: Vec<u32> = channel.times.iter().map(|time| time.to_bits()).collect();
            let group = *group_of.entry((channel.interpolation, times)).or_insert(groups.len());
            if group == groups.len() {
                groups.push((channel, Vec::new()));
            }
            for lane in lanes {
                match lane.constant(channel.interpolation) {
                    Some(value) => clip.constants.push((lane.place, value.to_array())),
                    None => groups[group].1.push(lane),
                }
            }
        }
        let moving = groups.into_iter().filter(|(_, lanes)| !lanes.is_empty());
        clip.tracks =
            moving.map(|(first, lanes)| Track::new(&first.times, first.interpolation, &lanes)).collect();
        Ok(clip)
    }

    /// The index of each node that it sets, some more than once.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.places().map(|place| place.node as usize)
    }

    /// Rising times at which samples, joined by straight lines, follow it.
    pub(crate) fn sample_times(&self) -> Vec<f32> {
        let mut times: Vec<_> = self.tracks.iter().flat_map(Track::sample_times).chain([0.0]).collect();
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        times
    }

    pub(crate) fn check(&self, model: &Model) -> Result<(), Error> {
        if !(self.duration.is_finite() && self.duration >= 0.0) {
            return Err(Error::Model(format!("clip {:?}: its duration must be 0 or more", self.name)));
        }
        self.places().try_for_each(|place| match model.nodes.get(place.node as usize) {
            None => Err(self.error(place.node as usize, "there is no such node")),
            Some(node) if place.slot >= pose::slot_count(node) => {
                Err(self.error(place.node as usize, "it has more weights than the node has morph targets"))
            }
            Some(_) => Ok(()),
        })
    }

    /// Sets everything that the clip keys. `starts` has each node's first slot.
    pub(super) fn sample(&self, seconds: f32, starts: &[u32], slots: &mut [Slot]) {
        for (place, value) in &self.constants {
            slots[place.index(starts)] = *value;
        }
        self.resample(seconds, starts, slots);
    }

    /// Brings slots that were sampled at another time to `seconds`, and says whether any changed.
    pub(super) fn resample(&self, seconds: f32, starts: &[u32], slots: &mut [Slot]) -> bool {
        self.tracks.iter().fold(false, |changed, track| changed | track.sample(seconds, starts, slots))
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        self.constants.iter().map(|constant| constant.0).chain(self.tracks.iter().flat_map(Track::places))
    }

    fn error(&self, node: usize, problem: &str) -> Error {
        Error::Model(format!("clip {:?}, node {node}: {problem}", self.name))
    }
}

impl Channel {
    /// Finds keys that [`Clip::new`] would reject.
    pub fn check(&self) -> Result<(), Error> {
        self.lanes().map(drop).map_err(|problem| Error::Model(problem.to_owned()))
    }

    /// The most times that [`Self::merge_weights`] samples for each key of its input.
    pub const MAX_SAMPLES_PER_KEY: usize = 8;

    /// One channel for all of `node`'s morph weights, from `curves` that each key a single one.
    ///
    /// Each curve comes with the index of its morph target. `rest_weights` has a weight for every target, and
    /// supplies those that no curve keys.
    pub fn merge_weights(
        node: usize,
        rest_weights: &[f32],
        curves: Vec<(usize, Self)>,
    ) -> Result<Self, Error> {
        let make_clip = |(target, curve): (usize, Self)| match curve.keys {
            Keys::Weights(ref keys)
                if target < rest_weights.len()
                    && keys.len() == curve.times.len() * curve.interpolation.values_per_key() =>
            {
                Ok((target, Clip::new("", &[Self { node: 0, ..curve }])?))
            }
            _ => Err(Error::Model(format!(
                "the curve of morph target {target} must have one weight for each key, and a target below {}",
                rest_weights.len()
            ))),
        };
        let clips = curves.into_iter().map(make_clip).collect::<Result<Vec<_>, _>>()?;
        let mut times: Vec<f32> = clips
            .iter()
            .flat_map(|(_, clip)| clip.sample_times().into_iter().chain([clip.duration]))
            .collect();
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        let mut weights = rest_weights.repeat(times.len());
        let mut slots = [Slot::default(); pose::WEIGHTS as usize + 1];
        for (target, clip) in &clips {
            for (&seconds, row) in times.iter().zip(weights.chunks_mut(rest_weights.len())) {
                clip.sample(seconds, &[0], &mut slots);
                row[*target] = slots[pose::WEIGHTS as usize][0];
            }
        }
        Ok(Self { node, interpolation: Interpolation::Linear, times, keys: Keys::Weights(weights) })
    }

    /// One lane, or for weights one for every four.
    fn lanes(&self) -> Result<Vec<Lane>, &'static str> {
        if self.times.is_empty() || !self.times.is_sorted() || !self.times.iter().all(|t| t.is_finite()) {
            return Err("it needs one or more keys, at rising times");
        }
        let rows = self.times.len() * self.interpolation.values_per_key();
        let node = u32::try_from(self.node).map_err(|_| "there is no such node")?;
        let lane = |slot, values| Lane { place: Place { node, slot }, values };
        let vectors = |keys: &[Vec3]| keys.iter().map(|key| key.extend(0.0)).collect();
        let mut lanes = match &self.keys {
            Keys::Translation(keys) => vec![lane(pose::TRANSLATION, vectors(keys))],
            Keys::Rotation(keys) => vec![lane(pose::ROTATION, keys.iter().map(|&key| key.into()).collect())],
            Keys::Scale(keys) => vec![lane(pose::SCALE, vectors(keys))],
            Keys::Weights(keys) if !keys.len().is_multiple_of(rows) => vec![lane(pose::WEIGHTS, Vec::new())],
            Keys::Weights(keys) => {
                let targets = keys.len() / rows;
                let four = |first: usize| {
                    let values = keys.chunks(targets).map(|key| pose::padded(&key[first..]).into());
                    lane(pose::WEIGHTS + first as u32 / 4, values.collect())
                };
                (0..targets).step_by(4).map(four).collect()
            }
        };
        for lane in &mut lanes {
            if lane.values.len() != rows {
                return Err("its numbers of times and of values do not agree");
            }
            if !lane.values.iter().all(|value| value.is_finite()) {
                return Err("a key is not a number");
            }
            // A spline's keys stay in proportion to its tangents; its result is normalised instead.
            if lane.place.slot == pose::ROTATION && self.interpolation != Interpolation::CubicSpline {
                lane.values.iter_mut().for_each(|value| *value = value.normalize_or(Vec4::W));
            }
        }
        Ok(lanes)
    }
}

//! Clips that replace one another, and how they are blended while they do.
//!
//! A layer is a stack, oldest first, and each clip fades in over the blend of all those before it.
//! A fade that is interrupted therefore carries on underneath the new one, and nothing jumps.

use super::Repeat;
use super::playback::Playback;
use super::pose::Slot;
use super::track::mix;
use crate::Model;

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// Its number, then its mask's joint. Layers apply in this order; as a joint comes after its
    /// parent, the narrower of two masks wins.
    pub order: (u8, Option<usize>),
    pub playbacks: Vec<Playback>,
    /// The nodes that it may move.
    nodes: Vec<u32>,
}

/// Room for blending, made once so that no frame allocates.
#[derive(Clone, Debug)]
pub(super) struct Scratch {
    blended: Vec<Slot>,
    sampled: Vec<Slot>,
}

impl Scratch {
    pub fn new(slots: &[Slot]) -> Self {
        Self { blended: slots.to_vec(), sampled: slots.to_vec() }
    }
}

impl Layer {
    pub fn new(model: &Model, order: (u8, Option<usize>)) -> Self {
        let mut inside = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let inherits = node.parent.is_some_and(|parent| inside[parent]);
            inside.push(inherits || order.1.is_none_or(|joint| joint == index));
        }
        let nodes = (0..).zip(inside).filter(|(_, inside)| *inside).map(|(node, _)| node).collect();
        Self { order, playbacks: Vec::new(), nodes }
    }

    pub fn push(&mut self, next: Playback, now: f64) {
        for earlier in &mut self.playbacks {
            // What loops or holds waits under a clip that plays once.
            if next.repeat != Repeat::Once || earlier.repeat == Repeat::Once {
                earlier.give_way_to(&next);
            }
        }
        self.playbacks.retain(|playback| !playback.is_spent(now));
        self.playbacks.push(next);
    }

    /// Whether it has a clip for one that plays once in this layer to return to.
    pub fn has_looping_or_held_clip(&self) -> bool {
        self.playbacks.iter().any(|playback| playback.repeat != Repeat::Once && !playback.is_dismissed())
    }

    /// Whether it will show a pose until a command changes that.
    pub fn has_lasting_pose(&self) -> bool {
        self.playbacks.iter().any(|playback| !playback.expires() && !playback.is_dismissed())
    }

    /// Whether the two layers' masks share a node.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.nodes.iter().any(|node| other.nodes.binary_search(node).is_ok())
    }

    /// Lets its clips that play once give way, as a lower layer now has a pose. One that has already ended
    /// fades out over `seconds`.
    pub fn release_last_pose(&mut self, seconds: f64, now: f64) {
        for playback in self.playbacks.iter_mut().filter(|playback| playback.holds_last_pose) {
            if playback.is_played_out(now) {
                playback.fade_out(seconds, now);
            } else {
                playback.holds_last_pose = false;
            }
        }
    }

    /// Fades out the playbacks that are `chosen`, along with what those were still replacing.
    pub fn stop(&mut self, chosen: impl Fn(&Playback) -> bool, seconds: f64, now: f64) {
        let mut uncovered = false;
        for playback in self.playbacks.iter_mut().rev() {
            if chosen(playback) || (uncovered && playback.is_dismissed()) {
                playback.fade_out(seconds, now);
                uncovered = true;
            } else if !playback.is_dismissed() {
                uncovered = false;
            }
        }
    }

    /// Works out each playback's share and place in its clip, and says whether any changed.
    pub fn advance(&mut self, time: f64) -> bool {
        let (mut changed, mut hidden) = (false, false);
        for playback in self.playbacks.iter_mut().rev() {
            let share = if hidden { 0.0 } else { playback.cover(time) };
            let seconds = if share > 0.0 { playback.position(time) as f32 } else { playback.seconds };
            changed |= (share, seconds) != (playback.share, playback.seconds);
            (playback.share, playback.seconds) = (share, seconds);
            hidden |= share == 1.0;
        }
        changed
    }

    pub fn showing(&self) -> impl Iterator<Item = &Playback> {
        self.playbacks.iter().filter(|playback| playback.share > 0.0)
    }

    /// Lays its clips over `slots`, which supply whatever a clip does not key.
    pub fn apply(&self, model: &Model, starts: &[u32], slots: &mut [Slot], scratch: &mut Scratch) {
        let Scratch { blended, sampled } = scratch;
        blended.copy_from_slice(slots);
        for playback in self.showing() {
            sampled.copy_from_slice(slots);
            model.clips[playback.clip].sample(playback.seconds, starts, sampled);
            if playback.weight < 1.0 {
                self.blend(starts, sampled, slots, 1.0 - playback.weight);
            }
            self.blend(starts, blended, sampled, playback.share);
        }
        slots.copy_from_slice(blended);
    }

    fn blend(&self, starts: &[u32], slots: &mut [Slot], toward: &[Slot], t: f32) {
        for &node in &self.nodes {
            let range = starts[node as usize] as usize..starts[node as usize + 1] as usize;
            for (slot, (a, &b)) in (0..).zip(slots[range.clone()].iter_mut().zip(&toward[range])) {
                *a = if t == 1.0 || *a == b { b } else { mix(slot, (*a).into(), b.into(), t).into() };
            }
        }
    }
}

//! The commands that a program gives, and the pose that follows from them.

use super::acting::Acting;
use super::layer::{Layer, Scratch};
use super::overrides::Overrides;
use super::playback::Playback;
use super::pose::Slot;
use super::{Animation, JointOverride, Pose, Repeat};
use crate::avatar::Stance;
use crate::error::{require, require_fraction, require_size};
use crate::{Error, Model};
use glam::Affine3A;
use std::sync::Arc;

/// Plays clips on one copy of a model, and works its face and its springs on top of them.
///
/// A command takes effect at the time of the last [`advance`](Self::advance), and shows after the
/// next. Commands that name a clip do nothing if it is not playing.
#[derive(Clone, Debug)]
pub struct Player {
    pub(super) model: Arc<Model>,
    pub(super) time: f64,
    layers: Vec<Layer>,
    overrides: Overrides,
    /// The slots that no clip sets.
    stance: Vec<Slot>,
    /// What the clips and overrides make. While there is `acting`, only its slots are kept up.
    pub(super) pose: Pose,
    pub(super) acting: Option<Box<Acting>>,
    pub(super) seed: u32,
    ended: Vec<(usize, f64)>,
    /// Whether a command has been given since the last `advance`.
    pub(super) commanded: bool,
    /// The clip that alone made the pose, if one did. Only what it moves needs sampling again.
    solo: Option<usize>,
    next: Vec<Slot>,
    scratch: Scratch,
}

impl Player {
    /// A player with no clip, whose clock reads `time`. The model must have passed [`Model::check`].
    pub fn new(model: Arc<Model>, time: f64) -> Self {
        let (pose, time) = (standing(&model, Stance::Relaxed), if time.is_finite() { time } else { 0.0 });
        Self {
            time,
            stance: pose.slots.clone(),
            acting: (!model.avatar.is_empty()).then(|| Box::new(Acting::new(&model, &pose, time))),
            seed: 0,
            layers: Vec::new(),
            overrides: Overrides::default(),
            ended: Vec::new(),
            commanded: true,
            solo: None,
            next: pose.slots.clone(),
            scratch: Scratch::new(&pose.slots),
            pose,
            model,
        }
    }

    /// Starts a clip at the player's current time, afresh if it is already playing.
    pub fn play(&mut self, animation: impl Into<Animation>) -> Result<(), Error> {
        let animation = animation.into();
        animation.check()?;
        let clip = self.model.clip(&animation.clip)?;
        let order =
            (animation.layer, animation.mask.as_ref().map(|joint| self.model.node(joint)).transpose()?);
        let layer = self.layers.binary_search_by_key(&order, |layer| layer.order).unwrap_or_else(|place| {
            self.layers.insert(place, Layer::new(&self.model, order));
            place
        });
        let mut playback = Playback::new(clip, self.model.clips[clip].duration, &animation, self.time);
        let (lower_layers, rest) = self.layers.split_at_mut(layer);
        let (own_layer, upper_layers) = rest.split_first_mut().expect("the layer was found or inserted");
        // The rest pose is no pose to return to, so a clip that plays once over nothing holds its last one.
        playback.holds_last_pose = animation.repeat == Repeat::Once
            && !own_layer.has_looping_or_held_clip()
            && !lower_layers.iter().any(|lower| lower.has_lasting_pose() && lower.overlaps(own_layer));
        own_layer.push(playback, self.time);
        if own_layer.has_lasting_pose() {
            for upper in upper_layers.iter_mut().filter(|upper| upper.overlaps(own_layer)) {
                upper.release_last_pose(animation.fade.into(), self.time);
            }
        }
        let playbacks: usize = self.layers.iter().map(|layer| layer.playbacks.len()).sum();
        self.ended.reserve(playbacks.saturating_sub(self.ended.len()));
        self.commanded = true;
        Ok(())
    }

    /// Fades a clip out over `fade` seconds.
    pub fn stop(&mut self, clip: &str, fade: f32) -> Result<(), Error> {
        let (clip, now) = (self.model.clip(clip)?, self.time);
        self.stop_where(|playback| playback.clip == clip && playback.is_current(now), fade)
    }

    /// Fades every clip out over `fade` seconds, back to the rest pose.
    pub fn stop_all(&mut self, fade: f32) -> Result<(), Error> {
        self.stop_where(|_| true, fade)
    }

    /// Jumps to `seconds` into a clip, and plays on from there.
    pub fn seek(&mut self, clip: &str, seconds: f32) -> Result<(), Error> {
        require(seconds.is_finite(), "seconds", "a number")?;
        self.change(clip, |playback, now| playback.seek(seconds.into(), now))
    }

    /// Changes a clip's pace from where it now is; 0 pauses it.
    pub fn set_speed(&mut self, clip: &str, speed: f32) -> Result<(), Error> {
        require(speed.is_finite(), "speed", "a number")?;
        self.change(clip, |playback, now| playback.set_speed(speed.into(), now))
    }

    /// Changes how far a clip moves its joints, from 0 to 1.
    pub fn set_weight(&mut self, clip: &str, weight: f32) -> Result<(), Error> {
        require_fraction(weight, "weight")?;
        self.change(clip, |playback, _| playback.weight = weight)
    }

    /// Changes a joint after the clips have posed it, until it is set again. `None` gives it back to them.
    pub fn set_joint(&mut self, joint: &str, change: impl Into<Option<JointOverride>>) -> Result<(), Error> {
        self.commanded = true;
        self.overrides.set_joint(self.model.node(joint)?, change.into())
    }

    /// Sets the weight of every morph target called `name`. `None` gives it back to the clips.
    pub fn set_morph(&mut self, name: &str, weight: impl Into<Option<f32>>) -> Result<(), Error> {
        self.commanded = true;
        self.overrides.set_morph(&self.model, name, weight.into())
    }

    /// Chooses how a humanoid holds the joints that no clip moves. It starts relaxed.
    pub fn set_stance(&mut self, stance: Stance) {
        (self.stance, self.solo, self.commanded) = (standing(&self.model, stance).slots, None, true);
    }

    /// Moves the clock to `time`, and says whether the pose changed since the last call. It does
    /// not allocate. A time that is not a number leaves the clock as it is.
    pub fn advance(&mut self, time: f64) -> bool {
        if time.is_finite() {
            self.time = time;
        }
        let commanded = std::mem::take(&mut self.commanded);
        self.ended.clear();
        for playback in self.layers.iter_mut().flat_map(|layer| &mut layer.playbacks) {
            if let Some(end) = playback.take_end(self.time) {
                self.ended.push((playback.clip, end));
            }
        }
        self.ended.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        let Some(mut acting) = self.acting.take() else {
            let moved = self.sample_at(self.time, commanded) | commanded;
            if moved {
                self.pose.shifts.fill(Default::default());
                self.pose.apply_material_drivers(&self.model);
                self.pose.propagate(&self.model);
            }
            return moved;
        };
        let (mut stale, mut moved, mut spoilt) = (commanded, commanded, false);
        while let Some(time) = acting.due(self.time) {
            moved |= self.sample_at(time, std::mem::take(&mut stale));
            spoilt |= acting.step(&self.model, &self.pose, time, self.time);
        }
        moved |= self.sample_at(self.time, stale);
        self.acting.insert(acting).finish(&self.model, &self.pose, self.time, moved, spoilt)
    }

    /// The pose as of the last `advance`.
    pub fn pose(&self) -> &Pose {
        self.acting.as_ref().map_or(&self.pose, |acting| &acting.pose)
    }

    /// Where a joint is in the model's space, as of the last `advance`.
    pub fn joint(&self, name: &str) -> Result<Affine3A, Error> {
        Ok(self.pose().model_from_node()[self.model.node(name)?])
    }

    /// The model that it poses.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Whether a clip has been started, and not since been replaced, stopped or played once through.
    pub fn is_playing(&self, clip: &str) -> bool {
        let mut playing = self.current().filter(|playback| !playback.is_played_out(self.time));
        self.model.clip(clip).is_ok_and(|clip| playing.any(|playback| playback.clip == clip))
    }

    /// How far the main clip is through its loop, from 0 to 1. That is the newest in the lowest layer.
    pub fn progress(&self) -> f32 {
        self.current().next().map_or(0.0, |playback| playback.progress(self.time))
    }

    /// The indices of the clips that reached their end in the last `advance`, each with its exact
    /// time, earliest first. A loop has no end, nor has a clip that was stopped or replaced.
    pub fn ended(&self) -> &[(usize, f64)] {
        &self.ended
    }

    fn current(&self) -> impl Iterator<Item = &Playback> {
        let playbacks = self.layers.iter().flat_map(|layer| layer.playbacks.iter().rev());
        playbacks.filter(|playback| playback.is_current(self.time))
    }

    fn change(&mut self, clip: &str, change: impl Fn(&mut Playback, f64)) -> Result<(), Error> {
        let (clip, now) = (self.model.clip(clip)?, self.time);
        for playback in self.layers.iter_mut().flat_map(|layer| &mut layer.playbacks) {
            if playback.clip == clip && playback.is_current(now) {
                change(playback, now);
                self.commanded = true;
            }
        }
        Ok(())
    }

    fn stop_where(&mut self, chosen: impl Fn(&Playback) -> bool, fade: f32) -> Result<(), Error> {
        require_size(fade, "fade")?;
        self.layers.iter_mut().for_each(|layer| layer.stop(&chosen, fade.into(), self.time));
        Ok(())
    }

    /// Brings the pose's slots to `time`, and says whether any changed.
    #[inline]
    fn sample_at(&mut self, time: f64, stale: bool) -> bool {
        self.layers.iter_mut().fold(stale, |stale, layer| stale | layer.advance(time)) && self.sample()
    }

    fn sample(&mut self) -> bool {
        let solo = self.soloist().map(|playback| (playback.clip, playback.seconds));
        let Pose { starts, slots, .. } = &mut self.pose;
        if let Some((clip, seconds)) = solo.filter(|solo| self.solo == Some(solo.0)) {
            return self.model.clips[clip].resample(seconds, starts, slots);
        }
        self.solo = solo.map(|solo| solo.0);
        self.next.copy_from_slice(&self.stance);
        for layer in self.layers.iter().filter(|layer| layer.showing().next().is_some()) {
            layer.apply(&self.model, starts, &mut self.next, &mut self.scratch);
        }
        self.overrides.apply(starts, &mut self.next);
        std::mem::swap(slots, &mut self.next);
        *slots != self.next
    }

    /// The one playback that decides the whole pose, as is the case for most of a crowd.
    fn soloist(&self) -> Option<&Playback> {
        let mut soloist = None;
        for layer in &self.layers {
            for playback in layer.showing() {
                let whole = layer.order.1.is_none() && playback.share == 1.0 && playback.weight == 1.0;
                if soloist.replace(playback).is_some() || !whole {
                    return None;
                }
            }
        }
        soloist.filter(|_| self.overrides.is_empty())
    }
}

fn standing(model: &Model, stance: Stance) -> Pose {
    let mut pose = Pose::rest(model);
    if stance == Stance::Relaxed && !model.avatar.humanoid.bones.is_empty() {
        let turned = model.avatar.humanoid.relaxed(model, &pose);
        turned.into_iter().for_each(|(node, rotation)| pose.set_rotation(node, rotation));
        pose.propagate(model);
    }
    pose
}

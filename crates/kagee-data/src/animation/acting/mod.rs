//! What a character does on top of its clips, in VRM's order: gaze, expressions, constraints, springs.
//!
//! Each stage first works out a few numbers and says whether they changed. Only if one did, or the
//! clips moved, is the pose made again, so a character that stands still costs next to nothing.

mod blink;
mod commands;
mod cues;
mod eyes;
mod face;
mod springs;
mod swing;
#[cfg(test)]
mod tests;
mod travel;

pub use cues::{Expressions, Gaze, Viseme, Visemes, Weight};

use super::Pose;
use crate::Model;
use eyes::Eyes;
use face::Face;
use glam::Vec3;
use springs::Springs;
use travel::Travel;

#[derive(Clone, Debug)]
pub(super) struct Acting {
    /// The clips' pose, with everything here applied.
    pub pose: Pose,
    face: Face,
    eyes: Option<Eyes>,
    gaze: Gaze,
    /// In the world.
    camera: Option<Vec3>,
    springs: Option<Springs>,
    travel: Travel,
}

impl Acting {
    /// An avatar blinks, if it can. An ordinary model does nothing unasked.
    pub fn new(model: &Model, clips: &Pose, time: f64) -> Self {
        let mut face = Face::new(model);
        face.set_blinking(model, !model.avatar.expressions.is_empty()).ok();
        Self {
            pose: clips.clone(),
            face,
            eyes: model.avatar.look_at.as_ref().and_then(|_| Eyes::new(model, &Pose::rest(model))),
            gaze: Gaze::Ahead,
            camera: None,
            springs: Springs::new(model, clips, time),
            travel: Travel::default(),
        }
    }

    /// The time of the next step that springs must take on the way to `now`.
    pub fn due(&mut self, now: f64) -> Option<f64> {
        self.springs.as_mut()?.due(now)
    }

    /// Takes that step. `clips` has the slots that the clips give at its `time`. Says whether
    /// [`Self::pose`] was used as room to work in, and so must be made again.
    pub fn step(&mut self, model: &Model, clips: &Pose, time: f64, now: f64) -> bool {
        let constrained = !model.avatar.constraints.is_empty();
        if constrained {
            self.pose.slots.copy_from_slice(&clips.slots);
            self.constrain(model);
        }
        if let Some(springs) = &mut self.springs {
            springs.step(model, if constrained { &self.pose } else { clips }, self.travel.at(time, now));
        }
        constrained
    }

    /// Ends a frame: brings the pose up to date, and says whether it changed. `moved` is whether
    /// `clips` did, and `spoilt` whether a step worked in the pose.
    pub fn finish(&mut self, model: &Model, clips: &Pose, now: f64, moved: bool, spoilt: bool) -> bool {
        self.travel.before = Some((now, self.travel.here));
        let swung = self.springs.as_mut().is_some_and(|springs| springs.read(now));
        let changed = self.emote(model, clips, now) | swung | moved;
        if changed || spoilt {
            self.make_pose(model, clips);
        }
        changed
    }

    /// Aims the eyes and weighs the expressions, and says whether anything changed.
    fn emote(&mut self, model: &Model, clips: &Pose, now: f64) -> bool {
        let target = match self.gaze {
            Gaze::Ahead => None,
            Gaze::Camera => self.camera,
            Gaze::At(point) => Some(point),
        };
        let here = &self.travel.here;
        let target = target.map(|point| here.matrix3.inverse() * (point - Vec3::from(here.translation)));
        let aimed = self.eyes.as_mut().is_some_and(|eyes| eyes.aim(model, clips, target));
        let look = self.eyes.as_ref().map_or([0.0; 4], Eyes::weights);
        self.face.weigh(model, clips, look, now) | aimed
    }

    fn make_pose(&mut self, model: &Model, clips: &Pose) {
        self.pose.slots.copy_from_slice(&clips.slots);
        if let Some(eyes) = &self.eyes {
            eyes.turn_bones(model, &mut self.pose);
        }
        self.face.apply(model, &mut self.pose);
        self.pose.apply_material_drivers(model);
        self.constrain(model);
        if let Some(springs) = &self.springs {
            springs.apply(&mut self.pose);
        }
        self.pose.propagate(model);
    }

    fn constrain(&mut self, model: &Model) {
        model.avatar.constraints.iter().for_each(|constraint| constraint.apply(model, &mut self.pose));
    }
}

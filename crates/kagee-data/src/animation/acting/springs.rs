//! When springs step, so that their pose at a time does not depend on how the clock got there.
//!
//! They step sixty times a second, counted from zero, and the pose is read between the last two steps.
//!
//! A simulation depends on all its past, which would make a seek to an hour cost an hour of steps. So
//! none runs for long. Before each turn of [`TURN`] steps an understudy starts from the settled pose,
//! falls into the same motion, and is faded in. A seek then replays only the run that is showing, and
//! arrives at exactly the numbers that playing would.
//!
//! ```text
//! run 0  ━━━━━━━━━━━━━━━╸
//! run 1              ┄┄╺━━━━━━━━━━━━━━━━╸
//! run 2                               ┄┄╺━━━━━
//!        0 s            16 s            32 s
//! ```

use super::swing::{End, Motion, RATE, Rig};
use crate::Model;
use crate::animation::Pose;
use crate::animation::pose::Slot;
use glam::{Affine3A, Quat};

const TURN: i64 = 960;
/// The steps for which an understudy runs before its turn, and the last of those in which it fades in.
const REHEARSAL: i64 = 240;
const FADE: i64 = 60;
/// The most steps that springs are given to come to rest before the first frame.
const SETTLING: usize = 600;
/// A spring with no drag of its own would never come to rest.
const SETTLING_DRAG: f32 = 0.2;
/// A move of more than this in one step, in the model's metres, is a teleport. It is 108 km/h.
const TELEPORT: f32 = 0.5;

/// What the next step has to do.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Next {
    Settle,
    /// Start a run from the settled pose.
    Start,
    Swing,
}

#[derive(Clone, Debug)]
pub(super) struct Springs {
    rig: Rig,
    lead: Vec<End>,
    understudy: Vec<End>,
    rehearsing: bool,
    settled: Vec<Quat>,
    /// The step at which they settled, and the one that is to be taken next.
    first: i64,
    step: i64,
    next: Next,
    /// At the last step.
    world_from_model: Affine3A,
    /// Whether the last step moved nothing, and the pose that it was taken in if so.
    calm: bool,
    calm_in: Vec<Slot>,
    shown: Vec<Quat>,
}

/// The last step at or before `time`, and the share of the next that has passed.
fn step_at(time: f64) -> (i64, f32) {
    let steps = (time * RATE).clamp(-1e15, 1e15);
    // A frame's time that was meant to be a step's may have been rounded down.
    let whole = (steps + 1e-6).floor();
    (whole as i64, if steps - whole < 1e-6 { 0.0 } else { (steps - whole) as f32 })
}

impl Springs {
    pub fn new(model: &Model, pose: &Pose, time: f64) -> Option<Self> {
        let rig = (!model.avatar.springs.is_empty()).then(|| Rig::new(model))?;
        let (links, step) = (rig.nodes().len(), step_at(time).0);
        Some(Self {
            rig,
            lead: vec![End::default(); links],
            understudy: vec![End::default(); links],
            rehearsing: false,
            settled: vec![Quat::IDENTITY; links],
            first: step,
            step,
            next: Next::Settle,
            world_from_model: Affine3A::IDENTITY,
            calm: false,
            calm_in: pose.slots.clone(),
            shown: vec![Quat::IDENTITY; links],
        })
    }

    /// Has them start again at `time`, settled.
    pub fn reset(&mut self, time: f64) {
        self.first = step_at(time).0;
        (self.step, self.next) = (self.first, Next::Settle);
    }

    /// The time of the next step to take on the way to `time`, if there is one.
    pub fn due(&mut self, time: f64) -> Option<f64> {
        let last = step_at(time).0;
        self.first = self.first.min(last);
        let run_begins = (last - last.rem_euclid(TURN) - REHEARSAL).max(self.first);
        if self.next == Next::Settle {
            self.step = self.first;
        } else if !(run_begins + 1..=last + 1).contains(&self.step) {
            (self.step, self.next) = (run_begins, Next::Start);
        }
        (self.step <= last).then(|| self.step as f64 / RATE)
    }

    /// Takes the step that is [`due`](Self::due), with the body in `pose`.
    pub fn step(&mut self, model: &Model, pose: &Pose, world_from_model: Affine3A) {
        let (step, last) = (self.step, std::mem::replace(&mut self.world_from_model, world_from_model));
        let next = std::mem::replace(&mut self.next, Next::Swing);
        self.step += 1;
        let rehearses = (step + REHEARSAL).rem_euclid(TURN) == 0;
        let idle = self.calm && last == world_from_model && self.calm_in == pose.slots;
        if !idle || next != Next::Swing || rehearses {
            self.rig.stand(model, pose);
            let (motion, teleported) = motion(&last, &world_from_model);
            if next == Next::Settle {
                self.settle(model, pose, motion);
            }
            self.rehearsing &= next == Next::Swing;
            let mut moving = false;
            for ends in
                [&mut self.lead, &mut self.understudy].into_iter().take(1 + usize::from(self.rehearsing))
            {
                if next != Next::Swing || teleported {
                    self.rig.hold(model, pose, &self.settled, ends);
                    moving = true;
                } else {
                    moving |= self.rig.step(model, pose, &motion, ends);
                }
            }
            if rehearses && next == Next::Swing {
                self.rig.hold(model, pose, &self.settled, &mut self.understudy);
                (self.rehearsing, moving) = (true, true);
            }
            self.calm = !moving && last == world_from_model;
            if self.calm {
                self.calm_in.copy_from_slice(&pose.slots);
            }
        }
        if step.rem_euclid(TURN) == 0 && std::mem::take(&mut self.rehearsing) {
            std::mem::swap(&mut self.lead, &mut self.understudy);
        }
    }

    fn settle(&mut self, model: &Model, pose: &Pose, motion: Motion) {
        let standing = Motion { carry: Affine3A::IDENTITY, least_drag: SETTLING_DRAG, ..motion };
        self.rig.hold(model, pose, &self.settled, &mut self.lead);
        (0..SETTLING).all(|_| self.rig.step(model, pose, &standing, &mut self.lead));
        self.settled.iter_mut().zip(&self.lead).for_each(|(settled, end)| *settled = end.turns[1]);
    }

    /// Reads the joints' turns at `time`, which they have been stepped to. Says whether any changed.
    pub fn read(&mut self, time: f64) -> bool {
        let (step, passed) = step_at(time);
        let faded = ((step.rem_euclid(TURN) - (TURN - FADE)) as f32 + passed) / FADE as f32;
        let mix = |from: Quat, to: Quat, t: f32| if from == to { to } else { from.lerp(to, t) };
        let at = |end: &End| mix(end.turns[0], end.turns[1], passed);
        let mut changed = false;
        for ((shown, lead), understudy) in self.shown.iter_mut().zip(&self.lead).zip(&self.understudy) {
            let turn =
                if self.rehearsing && faded > 0.0 { mix(at(lead), at(understudy), faded) } else { at(lead) };
            changed |= std::mem::replace(shown, turn) != turn;
        }
        changed
    }

    pub fn apply(&self, pose: &mut Pose) {
        for (node, &turn) in self.rig.nodes().zip(&self.shown) {
            pose.set_rotation(node, pose.rotation(node) * turn);
        }
    }
}

/// How the model moved between two steps, and whether that was a jump.
fn motion(from: &Affine3A, to: &Affine3A) -> (Motion, bool) {
    let inverse = Some(to.matrix3.inverse()).filter(|inverse| inverse.is_finite()).unwrap_or_default();
    let carry = Affine3A {
        matrix3: if from.matrix3 == to.matrix3 { Default::default() } else { inverse * from.matrix3 },
        translation: inverse * (from.translation - to.translation),
    };
    let model_from_world = inverse / inverse.determinant().abs().cbrt().max(f32::MIN_POSITIVE);
    // Mirroring a character to turn it round is a jump too.
    let smooth = carry.translation.length() <= TELEPORT && carry.matrix3.determinant() > 0.0;
    (Motion { carry, model_from_world, least_drag: 0.0 }, !smooth)
}

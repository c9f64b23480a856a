//! Works out each expression's weight, and what those weights do to morph targets and materials.
//!
//! A weight is the greatest of what the clips, the program, the gaze and a blink ask for. Overrides
//! then apply, as VRM 1.0 has them.

use super::{Viseme, Weight, blink};
use crate::animation::Pose;
use crate::animation::overrides::morph_targets;
use crate::avatar::{Expression, MaterialShift, MorphBind};
use crate::{Error, Model};
use std::collections::BTreeSet;

const BLINKS: [&str; 3] = ["blink", "blinkLeft", "blinkRight"];
/// In the order of the weights that the eyes ask for.
const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookDown", "lookUp"];
/// The sets of expressions that can shut both eyes, best first. The last is ARKit's.
const EYELIDS: [&[&str]; 3] = [&["blink"], &["blinkLeft", "blinkRight"], &["eyeBlinkLeft", "eyeBlinkRight"]];

/// What an expression's name makes it.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Blink,
    Look(usize),
    Mouth,
    Other,
}

#[derive(Clone, Debug)]
struct State {
    kind: Kind,
    /// What the program asked for, and when.
    asked: (Weight, f64),
    blinks: bool,
    weight: f32,
}

impl State {
    fn new(expression: &Expression) -> Self {
        let is = |name: &&str| name.eq_ignore_ascii_case(&expression.name);
        let kind = match LOOKS.iter().position(is) {
            Some(direction) => Kind::Look(direction),
            None if BLINKS.iter().any(is) => Kind::Blink,
            None if Viseme::OPEN.iter().any(|(_, name)| is(name)) => Kind::Mouth,
            None => Kind::Other,
        };
        Self { kind, asked: Default::default(), blinks: false, weight: 0.0 }
    }

    fn asked_at(&self, time: f64) -> f32 {
        self.asked.0.at((time - self.asked.1) as f32)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Face {
    pub seed: u32,
    /// Morph targets that have been asked for by name. They follow the avatar's own expressions.
    borrowed: Vec<Expression>,
    states: Vec<State>,
    /// Each weight before overrides, as of the last `weigh`.
    wanted: Vec<f32>,
}

impl Face {
    pub fn new(model: &Model) -> Self {
        let states: Vec<_> = model.avatar.expressions.iter().map(State::new).collect();
        Self { seed: 0, borrowed: Vec::new(), wanted: vec![0.0; states.len()], states }
    }

    fn expressions<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = &'a Expression> + Clone {
        model.avatar.expressions.iter().chain(&self.borrowed)
    }

    /// The index of an expression that has been used, or that the avatar has.
    fn known(&self, model: &Model, name: &str) -> Option<usize> {
        let exact = self.expressions(model).position(|other| other.name == name);
        exact.or_else(|| self.expressions(model).position(|other| other.name.eq_ignore_ascii_case(name)))
    }

    /// The index of the expression called `name`, which may be made of the morph targets called that.
    pub fn find(&mut self, model: &Model, name: &str) -> Result<usize, Error> {
        if let Some(index) = self.known(model, name) {
            return Ok(index);
        }
        let targets = morph_targets(model).filter(|(_, other)| other.eq_ignore_ascii_case(name));
        let targets: BTreeSet<_> = targets.map(|(place, _)| place).collect();
        if targets.is_empty() {
            let morphs: BTreeSet<_> = morph_targets(model).map(|(_, name)| name).collect();
            let own = model.avatar.expressions.iter().map(|expression| expression.name.as_str());
            let known = own.chain(morphs).map(str::to_owned).collect();
            return Err(Error::Unknown { kind: "expression", name: name.to_owned(), known });
        }
        let morphs = targets.into_iter().map(|(node, target)| MorphBind { node, target, weight: 1.0 });
        let expression = Expression { name: name.to_owned(), morphs: morphs.collect(), ..Default::default() };
        self.states.push(State::new(&expression));
        self.wanted.push(0.0);
        self.borrowed.push(expression);
        Ok(self.states.len() - 1)
    }

    /// Replaces what is asked of an expression. `weight` is told what is asked of it `now`.
    pub fn ask(&mut self, index: usize, now: f64, weight: impl FnOnce(f32) -> Weight) {
        let state = &mut self.states[index];
        state.asked = (weight(state.asked_at(now)), now);
    }

    pub fn weight(&self, model: &Model, name: &str) -> f32 {
        self.known(model, name).map_or(0.0, |index| self.states[index].weight)
    }

    /// Fails if the model has nothing to blink with.
    pub fn set_blinking(&mut self, model: &Model, on: bool) -> Result<(), Error> {
        self.states.iter_mut().for_each(|state| state.blinks = false);
        if !on {
            return Ok(());
        }
        for names in EYELIDS {
            let found: Vec<_> = names.iter().filter_map(|name| self.find(model, name).ok()).collect();
            if found.iter().any(|&index| self.expressions(model).nth(index).is_some_and(|it| !it.is_empty()))
            {
                for index in found {
                    (self.states[index].blinks, self.states[index].kind) = (true, Kind::Blink);
                }
                return Ok(());
            }
        }
        self.find(model, "blink").map(drop)
    }

    /// Brings the weights to `time`, and says whether any changed. `look` is in the order of [`LOOKS`].
    pub fn weigh(&mut self, model: &Model, clips: &Pose, look: [f32; 4], time: f64) -> bool {
        let closure = blink::closure(time, self.seed);
        let expressions = model.avatar.expressions.iter().chain(&self.borrowed);
        let [mut blinks, mut looks, mut mouths] = [1.0_f32; 3];
        for ((expression, state), wanted) in expressions.clone().zip(&self.states).zip(&mut self.wanted) {
            let played = expression.driver.map_or(0.0, |node| clips.translation(node).x);
            let automatic = match state.kind {
                Kind::Blink if state.blinks => closure,
                Kind::Look(direction) => look[direction],
                _ => 0.0,
            };
            let weight = played.max(automatic).max(state.asked_at(time)).clamp(0.0, 1.0);
            *wanted = if expression.binary { f32::from(weight > 0.5) } else { weight };
            // An expression does not override its own kind.
            let amount =
                |own_kind: bool, rule: crate::avatar::Override| rule.amount(*wanted) * f32::from(!own_kind);
            blinks -= amount(matches!(state.kind, Kind::Blink), expression.override_blink);
            looks -= amount(matches!(state.kind, Kind::Look(_)), expression.override_look);
            mouths -= amount(matches!(state.kind, Kind::Mouth), expression.override_mouth);
        }
        let mut changed = false;
        for ((expression, state), wanted) in expressions.zip(&mut self.states).zip(&self.wanted) {
            let left = match state.kind {
                Kind::Blink => blinks,
                Kind::Look(_) => looks,
                Kind::Mouth => mouths,
                Kind::Other => 1.0,
            };
            let weight = if expression.binary && left < 1.0 { 0.0 } else { wanted * left.max(0.0) };
            changed |= std::mem::replace(&mut state.weight, weight) != weight;
        }
        changed
    }

    pub fn apply(&self, model: &Model, pose: &mut Pose) {
        let weights = self.states.iter().map(|state| state.weight);
        let showing = self.expressions(model).zip(weights).filter(|(_, weight)| *weight > 0.0);
        // An expression takes a target over from the clips, so that two blinks do not add up.
        for (expression, weight) in showing.clone() {
            expression
                .morphs
                .iter()
                .for_each(|bind| pose.weights_mut(bind.node)[bind.target] *= 1.0 - weight);
        }
        pose.shifts.fill(MaterialShift::default());
        for (expression, weight) in showing {
            for bind in &expression.morphs {
                pose.weights_mut(bind.node)[bind.target] += bind.weight * weight;
            }
            expression.colors.iter().for_each(|bind| pose.shifts[bind.material].add_color(bind, weight));
            expression.uvs.iter().for_each(|bind| pose.shifts[bind.material].add_uv(bind, weight));
        }
    }
}

//! The [`Player`]'s commands for a face and for springs.

use super::travel::Route;
use super::{Acting, Gaze, Springs, Viseme, Visemes, Weight};
use crate::animation::Player;
use crate::error::{require, require_fraction, require_size};
use crate::{Error, Model, Object};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

impl Player {
    /// Gives the commands that an object's keys stand for: `animation`, `stance`, `expressions`,
    /// `visemes`, `gaze`, `blink` and `springs`. What it leaves out carries on as it is.
    pub fn perform(&mut self, object: &Object) -> Result<(), Error> {
        object.animation.iter().try_for_each(|animation| self.play(animation.clone()))?;
        object.stance.into_iter().for_each(|stance| self.set_stance(stance));
        for (name, weight) in object.expressions.iter().flat_map(|expressions| &expressions.0) {
            self.set_expression(name, weight.clone())?;
        }
        object.visemes.iter().try_for_each(|visemes| self.speak(visemes.clone()))?;
        object.gaze.into_iter().try_for_each(|gaze| self.set_gaze(gaze))?;
        object.springs.into_iter().for_each(|on| self.set_springs(on));
        object.blink.into_iter().try_for_each(|on| self.set_blink(on))
    }

    /// Sets an expression's weight, or its weights from now on. `name` is one of the avatar's
    /// expressions or, failing that, of the model's morph targets.
    pub fn set_expression(&mut self, name: &str, weight: impl Into<Weight>) -> Result<(), Error> {
        let weight = weight.into();
        weight.check()?;
        self.ask(name, |_| weight)
    }

    /// Takes an expression from the weight that it was given to `weight`, over `seconds`.
    pub fn fade_expression(&mut self, name: &str, weight: f32, seconds: f32) -> Result<(), Error> {
        require_fraction(weight, "weight")?;
        require_size(seconds, "seconds")?;
        self.ask(name, |from| [(0.0, from), (seconds, weight)].into())
    }

    /// The weight that an expression has, after overrides, as of the last `advance`. 0 if there is none.
    pub fn expression(&self, name: &str) -> f32 {
        self.acting.as_ref().map_or(0.0, |acting| acting.face.weight(&self.model, name))
    }

    /// Moves the mouth through `visemes`, timed from now, in place of whatever it was saying.
    pub fn speak(&mut self, visemes: impl Into<Visemes>) -> Result<(), Error> {
        let visemes = visemes.into();
        visemes.check()?;
        let (acting, model, now) = self.acting();
        for (shape, name) in Viseme::OPEN {
            if visemes.0.iter().any(|cue| cue.1 == shape) {
                acting.face.find(model, name)?;
            }
        }
        for (shape, name) in Viseme::OPEN {
            if let Ok(index) = acting.face.find(model, name) {
                acting.face.ask(index, now, |from| visemes.weight_of(shape, from));
            }
        }
        Ok(())
    }

    /// Chooses what the eyes follow. The model needs an avatar's `look_at`.
    pub fn set_gaze(&mut self, gaze: impl Into<Gaze>) -> Result<(), Error> {
        let (gaze, acting) = (gaze.into(), self.acting().0);
        gaze.check()?;
        let able = gaze == Gaze::Ahead || acting.eyes.is_some();
        require(able, "gaze", "on an avatar whose eyes are set up to look at things")?;
        acting.gaze = gaze;
        Ok(())
    }

    /// Turns automatic blinking on or off. An avatar starts with it on, and any other model needs a
    /// morph target called `blink`.
    pub fn set_blink(&mut self, on: bool) -> Result<(), Error> {
        let (acting, model, _) = self.acting();
        acting.face.set_blinking(model, on)
    }

    /// Characters with different seeds blink at different moments. A renderer gives each its own.
    pub fn set_seed(&mut self, seed: u32) {
        self.seed = seed;
        self.acting.iter_mut().for_each(|acting| acting.face.seed = seed);
    }

    /// Turns the springs on, as they start, or off, which leaves their joints to the clips.
    pub fn set_springs(&mut self, on: bool) {
        self.commanded = true;
        if let Some(acting) = self.acting.as_mut().filter(|acting| acting.springs.is_some() != on) {
            acting.springs = on.then(|| Springs::new(&self.model, &self.pose, self.time)).flatten();
        }
    }

    /// Has the springs start again, settled, wherever the model is at the next `advance`. A jump of
    /// over half a metre in a sixtieth of a second is noticed without this.
    pub fn reset_springs(&mut self) {
        if let Some(acting) = &mut self.acting {
            acting.travel.before = None;
            acting.springs.iter_mut().for_each(|springs| springs.reset(self.time));
        }
    }

    /// Says where the model will be at the next `advance`, for its springs and its gaze. A renderer
    /// does this for its objects.
    #[inline]
    pub fn place(&mut self, world_from_model: Affine3A) {
        if let Some(acting) = self.acting.as_mut().filter(|_| world_from_model.is_finite()) {
            acting.travel.here = world_from_model;
        }
    }

    /// Tells the springs where the model is at every time; it does not move the model. Without this they
    /// take it to go straight from frame to frame, so a bend is felt a little differently at each frame rate.
    pub fn set_route(&mut self, world_from_model: impl Fn(f64) -> Affine3A + Send + Sync + 'static) {
        if let Some(acting) = &mut self.acting {
            acting.travel.route = Some(Route(Arc::new(world_from_model)));
        }
    }

    /// Undoes [`Self::set_route`].
    pub fn clear_route(&mut self) {
        self.acting.iter_mut().for_each(|acting| acting.travel.route = None);
    }

    /// Says where the camera is in the world, and turns the eyes at once if they follow it or the
    /// model has been placed since. Returns whether the pose changed. A renderer does this too.
    pub fn watch(&mut self, camera: Vec3) -> bool {
        let Some(acting) = &mut self.acting else { return false };
        acting.camera = Some(camera);
        let turned = acting.gaze != Gaze::Ahead && acting.emote(&self.model, &self.pose, self.time);
        if turned {
            acting.make_pose(&self.model, &self.pose);
        }
        turned
    }

    /// Whether it has a face or springs to work, and so has a use for `place` and `watch`.
    #[inline]
    pub fn is_acting(&self) -> bool {
        self.acting.is_some()
    }

    fn ask(&mut self, name: &str, weight: impl FnOnce(f32) -> Weight) -> Result<(), Error> {
        let (acting, model, now) = self.acting();
        let index = acting.face.find(model, name)?;
        acting.face.ask(index, now, weight);
        Ok(())
    }

    /// An ordinary model pays for none of this until it is first asked to act.
    fn acting(&mut self) -> (&mut Acting, &Model, f64) {
        let acting = self.acting.get_or_insert_with(|| {
            let mut acting = Box::new(Acting::new(&self.model, &self.pose, self.time));
            acting.face.seed = self.seed;
            acting
        });
        (acting, &self.model, self.time)
    }
}

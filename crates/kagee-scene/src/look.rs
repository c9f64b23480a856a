//! A model with the keys that decide what is drawn of it.
//!
//! Thousands of objects usually share a few [`Look`]s, so whatever costs more than a comparison (matching
//! parts, finding clips, measuring bounds) is done once for each look.

use crate::cards;
use kagee_data::animation::{Animation, Player, Pose, Repeat};
use kagee_data::{Bounds, Error, Material, Model, Object, Part, SettingsKey};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

/// The poses of a clip that are measured to frame it.
const POSES: u32 = 24;

/// A model with the keys that decide what is drawn of it, and how it moves.
pub(crate) struct Look {
    /// Has no nodes if it could not be loaded.
    pub model: Arc<Model>,
    pub parts: Vec<Part>,
    pub animation: Option<Animation>,
    /// Its other keys for the player.
    acting: Object,
    bounds: OnceLock<Bounds>,
}

impl Look {
    /// The look, and whatever the renderer would refuse in it.
    pub fn new(
        model: Arc<Model>,
        object: &Object,
        materials: &BTreeMap<String, Material>,
    ) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let mut rest = object.clone();
        // Each name that matches nothing is set aside, so that the next one is found too.
        let parts = loop {
            match Part::list(&model, &rest, materials) {
                Ok(parts) => break parts,
                Err(error) => {
                    let again = errors.len() < 100 && set_aside(&mut rest, &error);
                    errors.push(error);
                    if !again {
                        break Vec::new();
                    }
                }
            }
        };
        // The model's own keys and materials have joined the object's, and images have been loaded.
        let check = |part: &Part| part.keys.check().and_then(|()| part.material.check());
        errors.extend(parts.iter().try_for_each(check).err());
        let mut acting = object.performance();
        let animation = acting.animation.take();
        if acting.performs()
            && let Err(error) = Player::new(model.clone(), 0.0).perform(&acting)
        {
            errors.push(error);
            acting = Object::default();
        }
        let mut look = Self { model, parts, animation, acting, bounds: OnceLock::new() };
        if let Some(Err(error)) = look.animation.as_ref().map(|animation| look.player(animation)) {
            errors.push(error);
            look.animation = None;
        }
        (look, errors)
    }

    fn player(&self, animation: &Animation) -> Result<Player, Error> {
        let mut player = self.idler();
        // Settling them for every pose that is measured would cost more than they add to a box.
        player.set_springs(false);
        player.play(animation.clone()).map(|()| player)
    }

    /// A player with everything but the clip.
    fn idler(&self) -> Player {
        let mut player = Player::new(self.model.clone(), 0.0);
        player.perform(&self.acting).expect("these keys were tried when the look was made");
        player
    }

    /// Whether its shape is ever other than the model's own.
    pub fn is_posed(&self) -> bool {
        self.animation.is_some() || self.acting.performs() || !self.model.avatar.is_empty()
    }

    /// The seconds of its clip, at the clip's own speed.
    pub fn clip_duration(&self) -> f32 {
        let clip = self.animation.as_ref().and_then(|animation| self.model.clip(&animation.clip).ok());
        clip.map_or(0.0, |clip| self.model.clips[clip].duration)
    }

    /// The union of `measure` over the whole of its clip.
    pub fn over_clip(&self, measure: impl Fn(&Pose) -> Bounds + Sync) -> Bounds {
        let standing = || {
            let mut player = self.idler();
            player.advance(0.0);
            measure(player.pose())
        };
        let Some(animation) = &self.animation else { return standing() };
        let at = |step: u32| {
            let seconds = self.clip_duration() * step as f32 / POSES as f32;
            let mut player =
                self.player(&animation.clone().start(seconds).repeat(Repeat::Hold).fade(0.0)).ok()?;
            player.advance(0.0);
            Some(measure(player.pose()))
        };
        let played = (0..=POSES).into_par_iter().filter_map(at).reduce(Bounds::default, Bounds::union);
        let rests = animation.repeat == Repeat::Once || animation.fade > 0.0;
        if rests { played.union(standing()) } else { played }
    }

    /// The box around what is drawn of it, over the whole of its clip.
    pub fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| {
            if let Some(part) = self.parts.first().filter(|_| cards::is_card(&self.model)) {
                return cards::bounds(&self.model, &part.keys);
            }
            self.over_clip(|pose| {
                let drawn = self.parts.iter().filter(|part| part.keys.shadow_only != Some(true));
                Bounds::of(drawn.flat_map(|part| pose.vertices(&self.model, part).0))
            })
        })
    }
}

/// Removes the part or the material that `error` names, and says whether there was one.
fn set_aside(object: &mut Object, error: &Error) -> bool {
    let Error::Unknown { kind, name, .. } = error else { return false };
    let before = object.clone();
    let forget = |object: &mut Object| object.material.take_if(|material| *material == name.as_str().into());
    let parts = &mut object.parts.get_or_insert_default().0;
    parts.retain(|part| *kind != "part" || part.0 != *name);
    parts.iter_mut().for_each(|part| drop(forget(&mut part.1)));
    object.parts.take_if(|_| before.parts.is_none());
    forget(object);
    *object != before
}

/// The distinct looks of a scene.
#[derive(Default)]
pub(crate) struct Looks {
    pub all: Vec<Look>,
    /// The index in `all` of each combination of model and settings.
    known: HashMap<(*const Model, SettingsKey<Object>), usize>,
    /// Stands for every model that could not be loaded.
    absent: Arc<Model>,
}

impl Looks {
    /// The index of an object's look. If that is new, what is wrong with it is reported.
    pub fn find(
        &mut self,
        model: Option<&Arc<Model>>,
        object: &Object,
        materials: &BTreeMap<String, Material>,
        report: impl FnMut(&Error),
    ) -> usize {
        let keys = model.map_or_else(Object::default, |_| {
            let drawn = Object { parts: object.parts.clone(), ..object.shared() };
            if object.performs() { object.performance().over(&drawn) } else { drawn }
        });
        let model = model.unwrap_or(&self.absent);
        *self.known.entry((Arc::as_ptr(model), SettingsKey(keys))).or_insert_with_key(|(_, keys)| {
            let (look, errors) = Look::new(model.clone(), &keys.0, materials);
            errors.iter().for_each(report);
            self.all.push(look);
            self.all.len() - 1
        })
    }
}

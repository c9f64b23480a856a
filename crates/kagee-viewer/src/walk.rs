//! Play mode: keys walk one object, to try the scene as a player would meet it.
//!
//! In 3D it keeps to the ground and stops at walls and drops, by casting rays at what is drawn, so a scene
//! needs no colliders. In 2D it goes anywhere.

use crate::show::Show;
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3Swizzles};
use kagee::animation::Animation;
use kagee::{Camera, Error, Model, ObjectId, Ray, Renderer};
use serde_json::Value;
use std::collections::HashSet;
use std::f32::consts::{PI, TAU};

/// Its speed at a walk and at a run, in that of its path or else in its own heights a second.
const PACES: [f32; 2] = [1.4, 3.0];
/// In its own heights: the most that it steps up or down, and how far it keeps from walls.
const STEP: f32 = 0.35;
const RADIUS: f32 = 0.2;
const TURNS_PER_SECOND: f32 = 14.0;

pub struct Walk {
    /// The index of the `[[object]]`, and of the copy.
    pub who: (usize, usize),
    pub position: Vec3,
    /// From its position to the middle of its body.
    pub middle: Vec3,
    pub height: f32,
    /// Radians about Y from +Z, and its rotation and scale at a heading of 0.
    heading: f32,
    unturned: Mat3A,
    /// From the ground to its position, if there is ground.
    lift: Option<f32>,
    /// The way that a sprite last went: across and up the picture.
    facing: Vec2,
    seconds: f64,
    /// What it is on the present stage, and all there that it walks through.
    staged: Option<(ObjectId, HashSet<ObjectId>)>,
    playing: Option<(String, f32)>,
}

/// Characters, what they carry, and things such as grass that hide nothing and are not ground.
fn passable(show: &Show, scene: &Value, own: ObjectId) -> HashSet<ObjectId> {
    let is_passable = |keys: &Value| {
        keys["role"] == "actor"
            || !keys["attach"].is_null()
            || keys["occluder"] == false && keys["role"] != "ground"
    };
    let objects = scene["object"].as_array().into_iter().flatten().enumerate();
    let copies = objects.filter(|(_, keys)| is_passable(keys)).flat_map(|(index, _)| show.copies(index));
    copies.copied().chain([own]).collect()
}

/// The shortest-named clip that has all of these words in its name.
fn clip_with<'a>(model: &'a Model, words: &[&str]) -> Option<&'a str> {
    let names = model.clips.iter().map(|clip| clip.name.as_str());
    names
        .filter(|name| words.iter().all(|word| name.to_lowercase().contains(word)))
        .min_by_key(|name| name.len())
}

impl Walk {
    pub fn new(show: &Show, scene: &Value, who: (usize, usize), seconds: f64) -> Option<Self> {
        let id = *show.copies(who.0).get(who.1)?;
        let (transform, bounds) = show.renderer.place_of(id).ok().filter(|place| !place.1.is_empty())?;
        let (position, front) = (Vec3::from(transform.translation), transform.matrix3.z_axis);
        let (heading, passable) = (front.x.atan2(front.z), passable(show, scene, id));
        let down = Ray { origin: bounds.centre().into(), direction: Vec3::NEG_Y };
        let ground = show.renderer.pick(down, |id| !passable.contains(&id));
        let is_2d = show.stage.as_ref()?.is_2d();
        Some(Self {
            who,
            position,
            middle: Vec3::from(bounds.centre()) - position,
            height: (bounds.half().y * 2.0).max(bounds.half().max_element()),
            heading,
            unturned: Mat3A::from_rotation_y(-heading) * transform.matrix3,
            lift: ground.filter(|_| !is_2d).map(|hit| position.y - down.at(hit.distance).y),
            facing: Vec2::NEG_Y,
            seconds,
            staged: None,
            playing: None,
        })
    }

    /// Walks on to `seconds`, going `way` across and up the camera's picture.
    pub fn advance(
        &mut self,
        show: &mut Show,
        scene: &Value,
        (way, runs): (Vec2, bool),
        camera: &Camera,
        seconds: f64,
    ) -> Result<(), Error> {
        let elapsed = (seconds - std::mem::replace(&mut self.seconds, seconds)).clamp(0.0, 0.25) as f32;
        let Some(&id) = show.copies(self.who.0).get(self.who.1) else { return Ok(()) };
        if self.staged.as_ref().is_none_or(|staged| staged.0 != id) {
            (self.staged, self.playing) = (Some((id, passable(show, scene, id))), None);
        }
        let Show { renderer, stage: Some(stage), .. } = show else { return Ok(()) };
        let (keys, pace, way) =
            (&scene["object"][self.who.0], PACES[usize::from(runs)], way.normalize_or_zero());
        let speed = keys["path"]["speed"]
            .as_f64()
            .filter(|speed| *speed > 0.0)
            .map_or(self.height, |speed| speed as f32);
        let right = camera.world_from_view().x_axis.with_y(0.0).normalize_or(Vec3::X);
        let direction =
            if stage.is_2d() { way.extend(0.0) } else { right * way.x + Vec3::Y.cross(right) * way.y };
        let model = renderer.player(id)?.model().clone();
        if way != Vec2::ZERO {
            let step = direction * speed * pace * elapsed;
            let mut slides =
                [step, step * Vec3::X, step * Vec3::Z].into_iter().filter(|step| *step != Vec3::ZERO);
            self.position = slides.find_map(|step| self.after(renderer, step)).unwrap_or(self.position);
            self.facing = way;
            if model.sprite.is_none() && model.map.is_none() {
                let turn = (direction.x.atan2(direction.z) - self.heading + PI).rem_euclid(TAU) - PI;
                self.heading += turn * (1.0 - (-TURNS_PER_SECOND * elapsed).exp());
            }
        }
        let matrix3 = Mat3A::from_rotation_y(self.heading) * self.unturned;
        stage.place(renderer, id, Affine3A { matrix3, translation: self.position.into() })?;
        self.animate(renderer, id, &model, keys, (way != Vec2::ZERO).then_some(pace))
    }

    /// Where a step would bring it, unless a wall or a drop is in the way.
    fn after(&self, renderer: &Renderer, step: Vec3) -> Option<Vec3> {
        let (Some(lift), Some((_, passable))) = (self.lift, &self.staged) else {
            return Some(self.position + step);
        };
        let meets =
            |origin, direction| renderer.pick(Ray { origin, direction }, |id| !passable.contains(&id));
        let knee = self.position + Vec3::Y * (self.height * STEP - lift);
        let wall = meets(knee, step.normalize())
            .filter(|hit| hit.distance < step.xz().length() + self.height * RADIUS);
        let ground = meets(knee + step, Vec3::NEG_Y).filter(|hit| hit.distance < self.height * STEP * 2.0);
        ground.filter(|_| wall.is_none()).map(|hit| knee + step + Vec3::Y * (lift - hit.distance))
    }

    /// Plays the clip that suits its pace, and for a sprite its direction.
    fn animate(
        &mut self,
        renderer: &mut Renderer,
        id: ObjectId,
        model: &Model,
        keys: &Value,
        pace: Option<f32>,
    ) -> Result<(), Error> {
        let own = keys["animation"].as_str().or(keys["animation"]["clip"].as_str());
        let mut faced = None;
        if model.sprite.is_some() {
            let tag = |word: &str| {
                let by_name = || {
                    pace.and_then(|_| clip_with(model, &["walk", word])).or_else(|| clip_with(model, &[word]))
                };
                keys["path"]["tags"][word].as_str().or_else(by_name)
            };
            let (leftwards, upright) = (self.facing.x < 0.0, self.facing.x == 0.0);
            let words = if upright {
                [["down"; 2], ["up"; 2]][usize::from(self.facing.y > 0.0)]
            } else {
                [["right", "left"], ["left", "right"]][usize::from(leftwards)]
            };
            let [ahead, behind] = words.map(tag);
            faced = ahead.or(behind);
            if !upright || faced.is_some() {
                let mirrored = ahead.is_none() && (behind.is_some() || leftwards);
                renderer.set_flip(id, [mirrored, keys["flip_y"] == true])?;
            }
        }
        let named = |word| clip_with(model, &[word]);
        let wanted = match pace {
            Some(pace) if pace == PACES[1] && faced.is_none() && named("run").is_some() => {
                named("run").zip(Some(1.0))
            }
            Some(pace) => faced.or(named("walk")).or(own).zip(Some(pace)),
            // With no clip for standing, it holds the start of its walk.
            None if faced.is_some() => faced.zip(Some(0.0)),
            None => named("idle").zip(Some(1.0)).or(named("walk").zip(Some(0.0))).or(own.zip(Some(1.0))),
        };
        let wanted = wanted.map(|(clip, speed)| (clip.to_owned(), speed));
        if let Some((clip, speed)) = wanted.as_ref().filter(|_| wanted != self.playing) {
            let fade = if model.sprite.is_some() || self.playing.is_none() { 0.0 } else { 0.15 };
            renderer.player(id)?.play(Animation::new(clip).speed(*speed).fade(fade).start(0.0))?;
        }
        self.playing = wanted;
        Ok(())
    }
}

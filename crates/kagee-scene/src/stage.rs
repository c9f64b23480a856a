//! A scene on a renderer.

use crate::effects::Performance;
use crate::{Scene, cast::Cast, cast::Instance, framing::Shot, gait::Gait, route::Route};
use glam::Affine3A;
use kagee::animation::Player;
use kagee::{Camera, Error, Model, ModelId, Object, ObjectId, Renderer};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{HashMap, hash_map};
use std::{cell::Cell, sync::Arc};

/// A [`Scene`] whose objects have been spawned. It keeps only what moves, so the scene can be dropped.
pub struct Stage {
    shot: Shot,
    walkers: Vec<Walker>,
    effects: RefCell<Performance>,
    named: HashMap<String, Vec<ObjectId>>,
    models: Vec<ModelId>,
    /// Every copy of every entry, in the order of the file.
    ids: Vec<ObjectId>,
    /// Where each entry's copies start in `ids`.
    firsts: Vec<usize>,
    /// Where to find each copy that is still on its path.
    walking: HashMap<ObjectId, Seat>,
    is_2d: bool,
    /// What the renderer's clock reads at the scene's time 0.
    origin: f64,
    /// The scene's time at the last seek.
    seconds: Cell<f64>,
}

/// A walking copy's indices: in `ids`, in `walkers`, and in that walker's `copies`.
struct Seat {
    object: usize,
    walker: usize,
    copy: usize,
}

/// An object that has a name, as [`Stage::members`] lists it.
pub struct Member<'a> {
    /// Its `name`. The copies of a `scatter` share one.
    pub name: &'a str,
    /// What the renderer knows it by.
    pub object: ObjectId,
    /// What it is a copy of.
    pub model: &'a Arc<Model>,
    /// The settings that it was spawned with.
    pub keys: Cow<'a, Object>,
    /// Where it is at the last seek: in the world, or on the joint that it is attached to.
    pub transform: Affine3A,
}

/// The copies of an entry that is on a path.
struct Walker {
    route: Route,
    gait: Option<Gait>,
    copies: Vec<(ObjectId, Instance)>,
}

impl Walker {
    /// Makes a sprite face along the leg that it walks at `seconds`. The renderer's clock reads `clock`.
    fn face(&self, renderer: &mut Renderer, seconds: f64, clock: f64) -> Result<(), Error> {
        let Some(gait) = &self.gait else { return Ok(()) };
        let leg = self.route.leg_at(seconds).0;
        self.copies.iter().try_for_each(|(id, copy)| gait.show(renderer, *id, leg, clock, copy.clip_start))
    }
}

impl Stage {
    /// Gives `renderer` the scene's environment, models, objects and baked light. Clips start at the
    /// renderer's present time, which is 0 in a new one.
    pub fn new(scene: &Scene, renderer: &mut Renderer) -> Result<Self, Error> {
        Self::starting_at(scene, renderer, 0.0)
    }

    /// As [`Self::new`], for a scene that joins a game under way: its paths and emitters count their time
    /// from when the renderer's clock reads `origin`. If it fails, it leaves no object behind.
    pub fn starting_at(scene: &Scene, renderer: &mut Renderer, origin: f64) -> Result<Self, Error> {
        renderer.set_environment(scene.environment.clone())?;
        let cast = &scene.cast;
        let mut stage = Self {
            shot: scene.shot.clone(),
            walkers: Vec::new(),
            effects: Performance::new(cast.score.clone(), origin).into(),
            named: HashMap::new(),
            models: Vec::new(),
            ids: Vec::with_capacity(scene.object_count()),
            firsts: Vec::new(),
            walking: HashMap::new(),
            is_2d: cast.is_2d,
            origin,
            seconds: Cell::new(0.0),
        };
        if let Err(error) = stage.spawn(scene, renderer) {
            stage.clear(renderer);
            return Err(error);
        }
        Ok(stage)
    }

    fn spawn(&mut self, scene: &Scene, renderer: &mut Renderer) -> Result<(), Error> {
        let (cast, ids, origin) = (&scene.cast, &mut self.ids, self.origin);
        let (mut models, firsts) = (HashMap::new(), &mut self.firsts);
        for entry in &cast.entries {
            let look = &cast.looks[entry.look];
            let model = match models.entry(Arc::as_ptr(&look.model)) {
                hash_map::Entry::Occupied(added) => *added.get(),
                hash_map::Entry::Vacant(slot) => {
                    *slot.insert(*self.models.push_mut(renderer.add_model(look.model.clone())?))
                }
            };
            let (first, clip) = (ids.len(), look.clip_duration());
            for (instance, transform) in entry.instances.iter().zip(entry.transforms(0.0)) {
                let id = renderer.spawn(model, &entry.settings(&transform))?;
                renderer.set_transform(id, transform)?;
                if let Some(animation) = look.animation.as_ref().filter(|_| instance.clip_start > 0.0) {
                    renderer.player(id)?.seek(&animation.clip, instance.clip_start * clip)?;
                }
                if let Some(route) = entry.route.as_ref().filter(|_| !look.model.avatar.springs.is_empty()) {
                    let (route, copy) = (route.clone(), instance.transform);
                    renderer.player(id)?.set_route(move |seconds| route.carry(&copy, seconds - origin));
                }
                if let Some(route) =
                    entry.route.as_ref().filter(|_| entry.object.role == Some(kagee::Role::Actor))
                {
                    let mut corners = route.timetable(&instance.transform);
                    corners.iter_mut().for_each(|corner| corner.0 += origin);
                    renderer.set_trail_route(id, &corners)?;
                }
                if let Some(light) = scene.baked.as_ref().and_then(|lights| lights[ids.len()].clone()) {
                    renderer.set_baked_light(id, light)?;
                }
                ids.push(id);
            }
            firsts.push(first);
            if let Some(name) = &entry.name {
                self.named.entry(name.clone()).or_default().extend(&ids[first..]);
            }
            if let Some(route) = entry.route.clone() {
                let copies = ids[first..].iter().copied().zip(entry.instances.iter().copied()).collect();
                let walker = Walker { route, gait: entry.gait.clone(), copies };
                walker.face(renderer, 0.0, 0.0)?;
                if walker.route.moves() {
                    let seat = |copy| Seat { object: first + copy, walker: self.walkers.len(), copy };
                    self.walking.extend(ids[first..].iter().copied().zip((0..).map(seat)));
                    self.walkers.push(walker);
                }
            }
        }
        for (entry, &first) in cast.entries.iter().zip(&*firsts) {
            if let Some(mount) = entry.mount {
                let joint = &cast.looks[cast.entries[mount.entry].look].model.nodes[mount.node].name;
                renderer.attach(ids[first], ids[firsts[mount.entry]], joint)?;
            }
        }
        Ok(())
    }

    /// Removes the scene's models, objects and effects from the renderer. Its environment stays.
    pub fn clear(self, renderer: &mut Renderer) {
        self.effects.into_inner().clear(renderer);
        // Only a model that is already gone can fail.
        self.models.into_iter().for_each(|model| _ = renderer.remove_model(model));
    }

    /// Moves everything to where it is at `seconds`, and updates the renderer.
    pub fn seek(&self, renderer: &mut Renderer, seconds: f64) -> Result<(), Error> {
        self.advance(renderer, seconds)?;
        renderer.update(seconds);
        Ok(())
    }

    /// As [`Self::seek`], for a caller that goes on to update the renderer to `seconds` itself.
    pub fn advance(&self, renderer: &mut Renderer, seconds: f64) -> Result<(), Error> {
        let seconds = seconds - self.origin;
        let before = self.seconds.replace(seconds);
        for walker @ Walker { route, copies, .. } in &self.walkers {
            for (id, copy) in copies {
                renderer.set_transform(*id, route.carry(&copy.transform, seconds))?;
            }
            if walker.gait.is_some() && route.leg_at(seconds).0 != route.leg_at(before).0 {
                walker.face(renderer, seconds, before)?;
            }
        }
        self.effects.borrow_mut().seek(renderer, &self.named, seconds)
    }

    /// Mirrors each walking sprite as its `path` has it, for after [`Renderer::set_object`] has undone that.
    pub fn mirror_sprites(&self, renderer: &mut Renderer) -> Result<(), Error> {
        for Walker { route, gait, copies } in &self.walkers {
            let Some(gait) = gait else { continue };
            let leg = route.leg_at(self.seconds.get()).0;
            copies.iter().try_for_each(|copy| gait.mirror(renderer, copy.0, leg))?;
        }
        Ok(())
    }

    /// Moves one of the scene's objects. It leaves its `path` for good, and a camera that follows it keeps up.
    pub fn place(
        &mut self,
        renderer: &mut Renderer,
        object: ObjectId,
        transform: Affine3A,
    ) -> Result<(), Error> {
        renderer.set_transform(object, transform)?;
        self.release(renderer, object);
        let followed = self.shot.follow.as_mut().filter(|follow| self.ids[follow.object] == object);
        followed.into_iter().for_each(|follow| follow.settle(transform));
        Ok(())
    }

    /// Takes an object off its `path`, leaving it where it is. Call this for one that you despawn, before
    /// the next seek.
    pub fn release(&mut self, renderer: &mut Renderer, object: ObjectId) {
        let Some(seat) = self.walking.remove(&object) else { return };
        let copies = &mut self.walkers[seat.walker].copies;
        copies.swap_remove(seat.copy);
        if let Some(moved) = copies.get(seat.copy).and_then(|copy| self.walking.get_mut(&copy.0)) {
            moved.copy = seat.copy;
        }
        self.effects.get_mut().halt(seat.object);
        // These fail only if it has been despawned, and then it has no routes.
        _ = renderer.set_trail_route(object, &[]);
        _ = renderer.player(object).map(Player::clear_route);
    }

    /// Each object that is on a path, and where it is at the last seek.
    pub fn walkers(&self) -> impl Iterator<Item = (ObjectId, Affine3A)> {
        self.walkers.iter().flat_map(|Walker { route, copies, .. }| {
            copies.iter().map(|(id, copy)| (*id, route.carry(&copy.transform, self.seconds.get())))
        })
    }

    /// Each object that has a name, in the order of the file. `scene` is the one that the stage was made from.
    pub fn members<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Member<'a>> {
        let Cast { entries, looks, .. } = &scene.cast;
        let copies = entries.iter().flat_map(|entry| {
            entry.transforms(0.0).zip(entry.transforms(self.seconds.get())).map(move |places| (entry, places))
        });
        copies.zip(&self.ids).filter_map(|((entry, (first, transform)), &object)| {
            let (name, model) = (entry.name.as_deref()?, &looks[entry.look].model);
            Some(Member { name, object, model, keys: entry.settings(&first), transform })
        })
    }

    /// The scene's camera at the last seek, for a picture that is `aspect` times as wide as it is high.
    pub fn camera(&self, aspect: f32) -> Camera {
        self.shot.camera(aspect, self.seconds.get())
    }

    /// [`Self::camera`], taken `degrees` round the vertical through what it looks at. A camera that frames
    /// the scene by itself stands far enough back for the whole turn.
    pub fn turntable(&self, aspect: f32, degrees: f32) -> Camera {
        crate::framing::turned(self.shot.for_any_side(aspect).camera(aspect, self.seconds.get()), degrees)
    }

    /// Whether the scene is 2D.
    pub fn is_2d(&self) -> bool {
        self.is_2d
    }

    /// The name of each object that has one.
    pub fn names(&self) -> HashMap<ObjectId, &str> {
        self.named.iter().flat_map(|(name, ids)| ids.iter().map(move |&id| (id, name.as_str()))).collect()
    }

    /// The copies of the `[[object]]` with this index, counting from 0 in the order of the file.
    pub fn copies(&self, index: usize) -> &[ObjectId] {
        let first = |index| self.firsts.get(index).copied().unwrap_or(self.ids.len());
        &self.ids[first(index)..first(index.saturating_add(1))]
    }

    /// The objects with this `name`, and their copies, in the order of the file.
    pub fn objects(&self, name: &str) -> &[ObjectId] {
        self.named.get(name).map_or(&[], Vec::as_slice)
    }
}

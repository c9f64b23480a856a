//! The stamps of a scene, and the actors and API calls that add them.

use super::ground_index::GroundIndex;
use super::rest_shape::RestShape;
use super::route::Route;
use super::stamps::StampGrid;
use super::trail::{ContactShape, TimedPosition, TrailBuilder, TrailTracker, iter_sample_fractions};
use super::{DeformationStamp, GroundDeformation};
use crate::Error;
use crate::atlas::Recolor;
use crate::cache::{WeakByAddress, WeakCache};
use crate::scene::{ObjectKey, Prefab, Resources, Scene, SceneObject};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use kagee_data::{Dents, Frame, Stamp};
use slotmap::SecondaryMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct DeformationState {
    pub grounds: GroundIndex,
    pub stamps: StampGrid,
    /// The stamps that actors are still extending. Each update lists them again.
    pub open_stamps: Vec<DeformationStamp>,
    /// The scene's time at the last update.
    pub time: f64,
    actors: SecondaryMap<ObjectKey, TrackedActor>,
    routes: SecondaryMap<ObjectKey, Route>,
    rest_shapes: WeakCache<WeakByAddress<Prefab>, RestShape>,
}

struct TrackedActor {
    prefab: WeakByAddress<Prefab>,
    rest_shape: Arc<RestShape>,
    tracker: TrailTracker,
}

/// An attached object is carried, so it does not touch the ground.
fn can_deform_ground(actor: &SceneObject) -> bool {
    actor.is_shown && actor.parent.is_none() && actor.prefab.settings.dent_radius != Some(0.0)
}

impl DeformationState {
    /// Extends every actor's trail to the scene's time.
    pub fn update_trails(&mut self, scene: &Scene) {
        if scene.time < self.time {
            self.stamps.rewind_to(scene.time);
            self.actors.clear();
            self.routes.values_mut().for_each(Route::rewind);
        }
        self.time = scene.time;
        self.open_stamps.clear();
        self.remove_inactive_actors(scene);
        self.stamps.remove_recovered(scene.time);
        if self.grounds.is_empty() {
            return;
        }
        for (key, actor) in scene.iter_actors() {
            if can_deform_ground(actor) {
                self.update_trail(key, actor);
            } else if let Some(route) = self.routes.get_mut(key) {
                route.skip_to(scene.time);
            }
        }
    }

    fn remove_inactive_actors(&mut self, scene: &Scene) {
        self.actors.retain(|key, tracked| {
            let is_unchanged = |actor: &SceneObject| {
                can_deform_ground(actor) && WeakByAddress::new(&actor.prefab) == tracked.prefab
            };
            let is_active = !self.grounds.is_empty() && scene.objects.get(key).is_some_and(is_unchanged);
            if !is_active {
                tracked.tracker.close_stamps(&mut |stamp| self.stamps.insert(stamp));
            }
            is_active
        });
    }

    fn update_trail(&mut self, key: ObjectKey, actor: &SceneObject) {
        let Some(entry) = self.actors.entry(key) else { return };
        let tracked = entry.or_insert_with(|| {
            let prefab = WeakByAddress::new(&actor.prefab);
            let rest_shape = self.rest_shapes.get_or_try_insert(prefab.clone(), || Ok(RestShape::new(actor)));
            TrackedActor {
                prefab,
                rest_shape: rest_shape.expect("the closure returns Ok"),
                tracker: TrailTracker::default(),
            }
        });
        let settings = &actor.prefab.settings;
        let shape = ContactShape {
            grounds: &self.grounds,
            y_range: tracked.rest_shape.get_y_range(actor),
            radius: settings.dent_radius.unwrap_or(Dents::RADIUS),
            footprints: settings.footprints.filter(|footprints| footprints.stride > 0.0),
        };
        if let Some(route) = self.routes.get_mut(key) {
            route.advance_to(self.time, &shape, &mut self.stamps, &mut self.open_stamps);
        } else {
            let transform = &actor.world_from_model;
            let current = TimedPosition { position: transform.translation.into(), time: self.time };
            let facing = transform.matrix3.z_axis.xz().normalize_or(Vec2::Y);
            tracked.tracker.move_to(&shape, current, facing, &mut |stamp| self.stamps.insert(stamp));
            self.open_stamps.extend(tracked.tracker.iter_open_stamps());
        }
    }
}

impl GroundDeformation {
    /// Adds `settings` to the ground that is vertically nearest to it. Returns whether there was any.
    pub fn add_stamp(
        &mut self,
        scene: &Scene,
        resources: &mut Resources,
        settings: &Stamp,
    ) -> Result<bool, Error> {
        let DeformationState { grounds, stamps, .. } = &mut self.state;
        grounds.update(&scene.batches, &resources.data);
        let find_contact = |position: Vec3| {
            grounds.find_contact(
                TimedPosition { position, time: scene.time },
                [f32::MIN, f32::MAX],
                position.y,
            )
        };
        let mut has_contact = false;
        let mut insert_stamp = |stamp: DeformationStamp| {
            has_contact = true;
            stamps.insert(DeformationStamp { strength: settings.strength, ..stamp });
        };
        if let Some(image) = &settings.image {
            let frame = Frame::new(image.clone(), UVec2::ZERO, UVec2::new(image.width(), image.height()));
            let image = Some(resources.atlas.get_allocation(&resources.gpu, &[frame], Recolor::Coverage)?);
            if let Some(centre) = find_contact(settings.from.midpoint(settings.to)) {
                let half_vector = (settings.to - settings.from).xz() / 2.0;
                insert_stamp(DeformationStamp {
                    image,
                    ..DeformationStamp::from_centre(centre, half_vector, settings.radius)
                });
            }
        } else {
            let mut trail = TrailBuilder::default();
            for fraction in iter_sample_fractions(settings.from.distance(settings.to)) {
                trail.add_contact(
                    find_contact(settings.from.lerp(settings.to, fraction)),
                    settings.radius,
                    &mut insert_stamp,
                );
            }
            trail.close_stamp(&mut insert_stamp);
        }
        Ok(has_contact)
    }

    /// Closes an actor's trail. Its next position starts a new one.
    pub fn end_trail(&mut self, key: ObjectKey) {
        if let Some(mut tracked) = self.state.actors.remove(key) {
            tracked.tracker.close_stamps(&mut |stamp| self.state.stamps.insert(stamp));
        }
    }

    /// Sets the loop that an actor follows from `start_time`, or removes it if `waypoints` is empty.
    pub fn set_route(
        &mut self,
        key: ObjectKey,
        waypoints: &[(f64, Vec3)],
        start_time: f64,
    ) -> Result<(), Error> {
        if waypoints.is_empty() {
            self.state.routes.remove(key);
        } else {
            self.state.routes.insert(key, Route::new(waypoints, start_time)?);
        }
        self.end_trail(key);
        Ok(())
    }

    /// Removes every stamp. Routes continue from `time`.
    pub fn clear_stamps(&mut self, time: f64) {
        self.state.stamps = StampGrid::default();
        self.state.open_stamps.clear();
        self.state.actors.clear();
        self.state.routes.values_mut().for_each(|route| route.skip_to(time));
    }
}

//! The renderer, which the main world and the render world share behind a mutex.

use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use kagee::{ObjectId, Renderer, Stats};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Access to the renderer, for operations that have no component: playing a clip, stamping snow, editing a map.
///
/// It exists from `Startup` on, in an app that renders.
#[derive(Resource)]
pub struct Kagee {
    pub(crate) shared: SharedRenderer,
    pub(crate) time: f64,
    pub(crate) entity_by_object: HashMap<ObjectId, Entity>,
}

impl Kagee {
    pub(crate) fn new(renderer: Renderer) -> Self {
        let shared = SharedRenderer { renderer: Arc::new(Mutex::new(renderer)), stats: Arc::default() };
        Self { shared, time: 0.0, entity_by_object: HashMap::default() }
    }

    /// Locks the renderer, blocking while Bevy records a frame with it.
    ///
    /// Drop the guard before `par_iter` or any other call that waits for tasks. Only the plugin should call
    /// `update` and `set_environment`.
    pub fn lock(&self) -> MutexGuard<'_, Renderer> {
        self.shared.lock_renderer()
    }

    /// The time of the current frame, in seconds of `Time<Virtual>`.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The entity whose [`KageeObject`](crate::KageeObject) has the id `object`.
    pub fn entity(&self, object: ObjectId) -> Option<Entity> {
        self.entity_by_object.get(&object).copied()
    }

    /// The statistics of the last frame that kagee drew for `camera`.
    pub fn stats(&self, camera: Entity) -> Option<Stats> {
        self.shared.lock_stats().get(&camera).copied()
    }
}

/// The state that both worlds access. It is a resource of the render world.
#[derive(Resource, Clone)]
pub(crate) struct SharedRenderer {
    renderer: Arc<Mutex<Renderer>>,
    stats: Arc<Mutex<EntityHashMap<Stats>>>,
}

impl SharedRenderer {
    pub fn lock_renderer(&self) -> MutexGuard<'_, Renderer> {
        lock_ignoring_poison(&self.renderer)
    }

    /// The last frame's statistics, by each camera's entity in the main world.
    pub fn lock_stats(&self) -> MutexGuard<'_, EntityHashMap<Stats>> {
        lock_ignoring_poison(&self.stats)
    }
}

/// The panic that poisoned `mutex` has already been reported, so later systems do not panic again.
pub(crate) fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

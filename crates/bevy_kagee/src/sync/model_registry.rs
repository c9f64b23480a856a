//! Reference-counts the models in the renderer, and evicts unused ones after a delay.

use crate::components::renderer::Kagee;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use kagee::{Error, Model, ModelId, Renderer};
use std::collections::VecDeque;
use std::sync::Arc;

/// Unused models are cached, because projectiles and swapped materials are soon used again.
const MAX_UNUSED_MODELS: usize = 64;
const MAX_UNUSED_FRAMES: u64 = 600;

struct ModelEntry {
    id: ModelId,
    reference_count: usize,
    /// The frame in which `reference_count` last became 0.
    released_frame: u64,
}

/// Models by address. The renderer holds an `Arc` of each, so an address is not reused while it is a key.
#[derive(Resource, Default)]
pub(super) struct ModelRegistry {
    entries: HashMap<usize, ModelEntry>,
    /// Addresses with their `released_frame`, oldest first.
    eviction_queue: VecDeque<(usize, u64)>,
    frame: u64,
}

impl ModelRegistry {
    /// Increments the reference count of `model`, adding it to `renderer` if it is not there.
    pub fn acquire_model(&mut self, renderer: &mut Renderer, model: &Arc<Model>) -> Result<ModelId, Error> {
        let address = Arc::as_ptr(model).addr();
        if let Some(entry) = self.entries.get_mut(&address) {
            entry.reference_count += 1;
            return Ok(entry.id);
        }
        let id = renderer.add_model(model.clone())?;
        self.entries.insert(address, ModelEntry { id, reference_count: 1, released_frame: 0 });
        Ok(id)
    }

    pub fn release_model(&mut self, model: &Arc<Model>) {
        let address = Arc::as_ptr(model).addr();
        let Some(entry) = self.entries.get_mut(&address) else { return };
        entry.reference_count -= 1;
        if entry.reference_count == 0 {
            entry.released_frame = self.frame;
            self.eviction_queue.push_back((address, self.frame));
        }
    }
}

pub(super) fn evict_unused_models(kagee: Res<Kagee>, mut registry: ResMut<ModelRegistry>) {
    registry.frame += 1;
    while let Some(&(address, released_frame)) = registry.eviction_queue.front()
        && (registry.eviction_queue.len() > MAX_UNUSED_MODELS
            || released_frame + MAX_UNUSED_FRAMES < registry.frame)
    {
        registry.eviction_queue.pop_front();
        let is_unused =
            |entry: &ModelEntry| entry.reference_count == 0 && entry.released_frame == released_frame;
        if registry.entries.get(&address).is_some_and(is_unused)
            && let Some(entry) = registry.entries.remove(&address)
        {
            _ = kagee.lock().remove_model(entry.id);
        }
    }
}

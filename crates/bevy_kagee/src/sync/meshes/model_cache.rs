//! Shares one model between equal mesh groups, so that they are batched.

use super::model_builder::ModelStructure;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use kagee::Model;
use std::sync::{Arc, Weak};

/// The models of live groups, by their structure and the bits of their rest pose.
#[derive(Resource, Default)]
pub(super) struct ModelCache {
    models: HashMap<(Arc<ModelStructure>, Vec<u32>), Weak<Model>>,
    /// The length at which dead entries are next removed.
    prune_threshold: usize,
}

impl ModelCache {
    /// Returns the cached model that equals `model`, or else caches `model`.
    pub fn get_or_insert_model(
        &mut self,
        structure: ModelStructure,
        model: Model,
    ) -> (Arc<ModelStructure>, Arc<Model>) {
        let key = (Arc::new(structure), encode_rest_pose(&model));
        if let Some(((structure, _), cached)) = self.models.get_key_value(&key)
            && let Some(cached) = cached.upgrade()
        {
            return (structure.clone(), cached);
        }
        if self.models.len() >= self.prune_threshold {
            self.models.retain(|_, model| model.strong_count() > 0);
            self.prune_threshold = self.models.len() * 2 + 64;
        }
        let structure = key.0.clone();
        let model = Arc::new(model);
        self.models.insert(key, Arc::downgrade(&model));
        (structure, model)
    }
}

/// Empty for a skinned model, so that characters share a model whatever their pose when they were spawned.
fn encode_rest_pose(model: &Model) -> Vec<u32> {
    let mut bits = Vec::new();
    if model.skins.is_empty() {
        for node in &model.nodes[1..] {
            bits.extend(node.translation.to_array().map(f32::to_bits));
            bits.extend(node.rotation.to_array().map(f32::to_bits));
            bits.extend(node.scale.to_array().map(f32::to_bits));
        }
    }
    bits
}

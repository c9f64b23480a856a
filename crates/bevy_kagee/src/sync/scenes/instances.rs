//! The scene files that have been spawned in the renderer.

use crate::components::assets::SceneFile;
use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use kagee_scene::{Scene, Stage};
use std::sync::Arc;

pub(super) struct SceneInstance {
    /// The entity that has the [`KageeScene`](crate::KageeScene).
    pub root: Entity,
    pub asset_id: AssetId<SceneFile>,
    pub scene: Arc<Scene>,
    /// The time of the game's clock at which the scene's time is 0.
    pub start_time: f64,
    /// `None` if spawning failed. It is then not retried until the asset changes.
    pub stage: Option<SyncCell<Stage>>,
}

/// In spawn order.
#[derive(Resource, Default)]
pub(super) struct SceneInstances(pub Vec<SceneInstance>);

impl SceneInstances {
    pub fn iter_stages(&mut self) -> impl DoubleEndedIterator<Item = &mut Stage> {
        self.0.iter_mut().filter_map(|instance| Some(instance.stage.as_mut()?.get()))
    }

    pub fn get_stage(&mut self, root: Entity) -> Option<&mut Stage> {
        Some(self.0.iter_mut().find(|instance| instance.root == root)?.stage.as_mut()?.get())
    }

    /// Removes the instance of `root`, and despawns its objects from `renderer`.
    pub fn remove_instance(&mut self, root: Entity, renderer: &mut kagee::Renderer) -> Option<SceneInstance> {
        let index = self.0.iter().position(|instance| instance.root == root)?;
        let mut instance = self.0.remove(index);
        if let Some(stage) = instance.stage.take() {
            SyncCell::to_inner(stage).clear(renderer);
        }
        Some(instance)
    }
}

//! Retries a failed load when one of its dependencies changes.
//!
//! Bevy watches only the dependencies of successful loads, so a scene whose model is missing or corrupt would not
//! reload until the scene file itself was saved. After a failure, each requested file is therefore loaded as an empty
//! asset, whose events report changes to that file.

use super::source_adapter::Dependency;
use crate::components::renderer::lock_ignoring_poison;
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

#[derive(Asset, TypePath)]
struct WatchedFile;

#[derive(TypePath)]
struct WatchedFileLoader;

impl AssetLoader for WatchedFileLoader {
    type Asset = WatchedFile;
    type Settings = ();
    type Error = Infallible;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<WatchedFile, Infallible> {
        Ok(WatchedFile)
    }
}

/// The loads that have finished since the last frame, each with the dependencies to watch.
#[derive(Resource, Clone, Default)]
pub(super) struct LoadReports(Arc<Mutex<Vec<(AssetPath<'static>, Vec<Dependency>)>>>);

impl LoadReports {
    /// `dependencies` is empty for a successful load.
    pub fn push_report(&self, asset_path: AssetPath<'static>, dependencies: Vec<Dependency>) {
        lock_ignoring_poison(&self.0).push((asset_path, dependencies));
    }
}

struct WatchedDependency {
    handle: Handle<WatchedFile>,
    was_readable: bool,
}

impl WatchedDependency {
    fn is_changed_by(&self, event: &AssetEvent<WatchedFile>) -> bool {
        event.is_modified(&self.handle) || event.is_added(&self.handle) && !self.was_readable
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_asset::<WatchedFile>()
        .register_asset_loader(WatchedFileLoader)
        .init_resource::<LoadReports>()
        .add_systems(PreUpdate, retry_failed_loads);
}

fn retry_failed_loads(
    server: Res<AssetServer>,
    reports: Res<LoadReports>,
    mut events: MessageReader<AssetEvent<WatchedFile>>,
    mut failed_loads: Local<HashMap<AssetPath<'static>, Vec<WatchedDependency>>>,
) {
    for event in events.read() {
        for (asset_path, dependencies) in failed_loads.iter() {
            if dependencies.iter().any(|dependency| dependency.is_changed_by(event)) {
                server.reload(asset_path);
            }
        }
    }
    for (asset_path, dependencies) in lock_ignoring_poison(&reports.0).drain(..) {
        if dependencies.is_empty() || !server.watching_for_changes() {
            failed_loads.remove(&asset_path);
        } else {
            let watch_dependency = |Dependency { path, was_readable }| WatchedDependency {
                handle: server.load(path),
                was_readable,
            };
            failed_loads.insert(asset_path, dependencies.into_iter().map(watch_dependency).collect());
        }
    }
}

//! Loads the images and shaders that settings name by path, through Bevy's asset server.

use super::convert::{AssetState, ConvertedAssets, get_updated_asset};
use crate::components::assets::KageeShader;
use bevy::asset::{AssetPath, LoadState, UntypedAssetId};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use kagee::{ImageRef, ShaderRef};
use std::any::TypeId;

/// Settings that may contain asset paths.
pub(super) trait AssetReferences {
    fn collect_images(&mut self) -> Vec<&mut ImageRef>;
    fn collect_shaders(&mut self) -> Vec<&mut ShaderRef>;
}

impl AssetReferences for kagee::Object {
    fn collect_images(&mut self) -> Vec<&mut ImageRef> {
        self.images_mut()
    }

    fn collect_shaders(&mut self) -> Vec<&mut ShaderRef> {
        self.shaders_mut()
    }
}

impl AssetReferences for kagee::Environment {
    fn collect_images(&mut self) -> Vec<&mut ImageRef> {
        self.images_mut().collect()
    }

    fn collect_shaders(&mut self) -> Vec<&mut ShaderRef> {
        self.shaders_mut().collect()
    }
}

/// The combined state of the paths in some settings.
#[derive(Default)]
pub(super) enum PathStatus {
    #[default]
    NoPaths,
    Loaded,
    Loading,
    /// With the error message of a path that failed.
    Failed(String),
}

impl PathStatus {
    pub fn has_paths(&self) -> bool {
        !matches!(self, Self::NoPaths)
    }

    /// Includes the `result` of one more path, and returns its asset if that has loaded.
    fn record_result<T>(&mut self, result: Result<Option<T>, String>) -> Option<T> {
        match (&result, &self) {
            (Err(error), _) => *self = Self::Failed(error.clone()),
            (Ok(None), Self::NoPaths | Self::Loaded) => *self = Self::Loading,
            (Ok(Some(_)), Self::NoPaths) => *self = Self::Loaded,
            _ => {}
        }
        result.ok().flatten()
    }
}

/// Every asset that a setting has named by path. They stay loaded, since a setting may name one again.
#[derive(Resource, Default)]
pub(super) struct PathAssets {
    handles: HashMap<(TypeId, String), UntypedHandle>,
    ids: HashSet<UntypedAssetId>,
    loading: Vec<UntypedAssetId>,
    /// Whether one of them loaded, failed or was modified in this frame.
    pub changed: bool,
}

/// Replaces each path in `settings` whose asset has loaded with that asset, and starts loading the others.
pub(super) fn resolve_asset_paths(world: &mut World, settings: &mut impl AssetReferences) -> PathStatus {
    let mut status = PathStatus::NoPaths;
    for reference in settings.collect_images() {
        if let ImageRef::Path(path) = reference
            && let Some(image) = status.record_result(request_asset(world, path, get_image))
        {
            *reference = ImageRef::Loaded(image);
        }
    }
    for reference in settings.collect_shaders() {
        if let ShaderRef::Path(path) = reference
            && let Some(shader) = status.record_result(request_asset(world, path, get_shader))
        {
            *reference = ShaderRef::Loaded(shader);
        }
    }
    status
}

fn get_image(world: &mut World, id: AssetId<Image>) -> AssetState<kagee::Image> {
    world.resource_scope(|world, mut converted: Mut<ConvertedAssets>| {
        converted.get_or_convert_image(id, world.resource())
    })
}

fn get_shader(world: &mut World, id: AssetId<KageeShader>) -> AssetState<kagee::Shader> {
    let shader = world.resource::<Assets<KageeShader>>().get(id);
    shader.map_or(AssetState::Loading, |shader| AssetState::Ready(shader.0.clone()))
}

/// Returns the asset at `path`, or `None` while it loads. The first call for a path starts the load.
fn request_asset<A: Asset, T>(
    world: &mut World,
    path: &str,
    get_asset: fn(&mut World, AssetId<A>) -> AssetState<T>,
) -> Result<Option<std::sync::Arc<T>>, String> {
    let server = world.resource::<AssetServer>().clone();
    let assets = world.resource_mut::<PathAssets>().into_inner();
    let key = (TypeId::of::<A>(), path.replace('\\', "/"));
    let id = match assets.handles.get(&key) {
        Some(handle) => handle.id(),
        None => {
            let parsed = AssetPath::try_parse(&key.1)
                .map_err(|error| format!("{path:?} is not a valid asset path: {error}"))?;
            let handle = server.load::<A>(parsed.into_owned()).untyped();
            assets.ids.insert(handle.id());
            assets.loading.push(handle.id());
            assets.handles.entry(key).or_insert(handle).id()
        }
    };
    match (get_asset(world, id.typed()), server.load_state(id)) {
        (AssetState::Ready(asset), _) => Ok(Some(asset)),
        (AssetState::Unsupported, _) => {
            Err(format!("image {path:?} must be an uncompressed 2D image with one layer; save it as PNG"))
        }
        (AssetState::Loading, LoadState::Failed(error)) => Err(error.to_string()),
        (AssetState::Loading, _) => Ok(None),
    }
}

/// Updates [`PathAssets::changed`].
pub(super) fn detect_path_asset_changes(
    assets: ResMut<PathAssets>,
    server: Res<AssetServer>,
    mut image_events: MessageReader<AssetEvent<Image>>,
    mut shader_events: MessageReader<AssetEvent<KageeShader>>,
) {
    let assets = assets.into_inner();
    let images = image_events.read().filter_map(get_updated_asset).map(AssetId::untyped);
    let shaders = shader_events.read().filter_map(get_updated_asset).map(AssetId::untyped);
    // `count` consumes every event, where `any` would leave some for the next frame.
    assets.changed = images.chain(shaders).filter(|id| assets.ids.contains(id)).count() > 0;
    assets.loading.retain(|&id| {
        let state = server.load_state(id);
        assets.changed |= state.is_failed();
        !state.is_failed() && !state.is_loaded()
    });
}

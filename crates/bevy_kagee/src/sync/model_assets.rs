//! Gives each [`KageeModel`] a [`ModelInstance`] of its asset, combined with its [`Sheet`] and [`Clips`].

use super::convert::get_changed_asset;
use super::scene_mode::SceneMode;
use super::sprites::SortedByZ;
use crate::components::assets::{Clips, KageeModel, ModelFile, Sheet};
use crate::components::object::ModelInstance;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use kagee::{Model, Object};
use kagee_data::SettingsKey;
use std::sync::{Arc, Weak};

/// The components from which a model is built.
#[derive(PartialEq, Eq, Hash)]
struct ModelKey {
    file: AssetId<ModelFile>,
    sheet: SettingsKey<Option<kagee::Sheet>>,
    clips: Vec<(String, AssetId<ModelFile>)>,
}

/// Shares one model between entities with equal components, so that they are batched.
#[derive(Default)]
pub(super) struct CombinedModelCache(HashMap<ModelKey, Weak<Model>>);

/// An error, with the file that caused it.
type BuildError = (AssetId<ModelFile>, kagee::DataError);

impl CombinedModelCache {
    fn evict_models(&mut self, changed_files: &HashSet<AssetId<ModelFile>>) {
        self.0.retain(|key, model| {
            let mut files = key.clips.iter().map(|(_, id)| id).chain([&key.file]);
            model.strong_count() > 0 && !files.any(|id| changed_files.contains(id))
        });
    }

    /// Every file of `key` must be in `assets`.
    fn get_or_build_model(
        &mut self,
        key: ModelKey,
        assets: &Assets<ModelFile>,
    ) -> Result<Arc<Model>, BuildError> {
        if let Some(model) = self.0.get(&key).and_then(Weak::upgrade) {
            return Ok(model);
        }
        let get_model = |id| &assets.get(id).expect("every file of `key` has loaded").0;
        let mut model = get_model(key.file).clone();
        if let Some(sheet) = &key.sheet.0 {
            let sprite = sheet.cut_sprite(model.sprite.as_deref().unwrap_or(&default()));
            model = Arc::new(sprite.and_then(kagee::Sprite::into_model).map_err(|error| (key.file, error))?);
        }
        for (name, id) in &key.clips {
            Arc::make_mut(&mut model).adopt_clip(name, get_model(*id)).map_err(|error| (*id, error))?;
        }
        self.0.insert(key, Arc::downgrade(&model));
        Ok(model)
    }
}

pub(super) fn sync_model_assets(
    mut commands: Commands,
    entities: Query<(Entity, Ref<KageeModel>, Option<Ref<Sheet>>, Option<Ref<Clips>>, Has<ModelInstance>)>,
    (assets, server): (Res<Assets<ModelFile>>, Res<AssetServer>),
    mut events: MessageReader<AssetEvent<ModelFile>>,
    (mut removed_sheets, mut removed_clips): (RemovedComponents<Sheet>, RemovedComponents<Clips>),
    mode: Res<SceneMode>,
    mut cache: Local<CombinedModelCache>,
) {
    let changed_files: HashSet<_> = events.read().filter_map(get_changed_asset).collect();
    let removals: HashSet<_> = removed_sheets.read().chain(removed_clips.read()).collect();
    if !changed_files.is_empty() {
        cache.evict_models(&changed_files);
    }
    for (entity, model, sheet, clips, has_instance) in &entities {
        let components_changed = model.is_changed()
            || sheet.as_ref().is_some_and(Ref::is_changed)
            || clips.as_ref().is_some_and(Ref::is_changed)
            || removals.contains(&entity);
        let clips = clips.as_deref().map_or(&[][..], |clips| &clips.0);
        let iter_files = || clips.iter().map(|(_, handle)| handle.id()).chain([model.0.id()]);
        let files_changed = !changed_files.is_empty() && iter_files().any(|id| changed_files.contains(&id));
        if !(components_changed || files_changed || mode.is_changed()) {
            continue;
        }
        if !iter_files().all(|id| assets.contains(id)) {
            // The previous model stays while a new handle loads, but not after its own asset is removed.
            if has_instance && files_changed {
                commands.entity(entity).remove::<ModelInstance>();
            }
            continue;
        }
        let clips = clips.iter().map(|(name, handle)| (name.clone(), handle.id())).collect();
        let key =
            ModelKey { file: model.0.id(), sheet: SettingsKey(sheet.map(|sheet| sheet.0.clone())), clips };
        match cache.get_or_build_model(key, &assets) {
            Ok(model) => insert_model_instance(commands.entity(entity), model, *mode),
            Err((id, error)) => match server.get_path(id) {
                Some(path) => error!("{path}: {error}"),
                None => error!("the KageeModel of entity {entity}: {error}"),
            },
        }
    }
}

fn insert_model_instance(mut entity: EntityCommands, model: Arc<Model>, mode: SceneMode) {
    if mode.is_bevy_2d() && (model.sprite.is_some() || model.map.is_some()) {
        let sorting = if model.sprite.is_some() { SortedByZ::Sprite } else { SortedByZ::TileMap };
        // A unit is a pixel, as it is for Bevy's sprites.
        entity.insert((ModelInstance::new(model, Object::default().pixels_per_unit(1.0)), sorting));
    } else {
        entity.insert(ModelInstance::new(model, default())).remove::<SortedByZ>();
    }
}

pub(super) fn remove_model_instance(event: On<Remove<KageeModel>>, mut commands: Commands) {
    commands.entity(event.entity).try_remove::<(ModelInstance, SortedByZ)>();
}

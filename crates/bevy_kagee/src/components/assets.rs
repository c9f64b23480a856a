//! kagee's asset types, and the components that draw a model asset.

use bevy::prelude::*;
use std::sync::Arc;

/// A model that kagee decoded: a VRM avatar or clip, a glTF file, an Aseprite file or its JSON export, an image
/// as a sprite, or a Tiled map. [`KageeModel`] draws one.
///
/// To create one in code, add a [`kagee::Model`] to `Assets<ModelFile>`.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
#[type_path = "bevy_kagee::assets"]
pub struct ModelFile(pub Arc<kagee::Model>);

impl From<kagee::Model> for ModelFile {
    fn from(model: kagee::Model) -> Self {
        Self(Arc::new(model))
    }
}

/// A scene file, with its dependencies and its baked light. [`KageeScene`](crate::KageeScene) plays one.
#[derive(Asset, TypePath, Clone, Deref)]
#[type_path = "bevy_kagee::assets"]
pub struct SceneFile(pub Arc<kagee_scene::Scene>);

/// A WGSL file of kagee's shader functions. A file that fails validation does not load, so a reload keeps the
/// last valid version.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct KageeShader(pub Arc<kagee::Shader>);

/// Draws a [`ModelFile`] as a single entity: an avatar, a sprite, a map or a glTF model.
///
/// kagee animates the model, so its joints are not entities. Add an [`Animation`](crate::Animation) and kagee's
/// other components, or control its player through its [`KageeObject`](crate::KageeObject).
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_kagee::assets::model"]
#[require(Transform, Visibility)]
pub struct KageeModel(pub Handle<ModelFile>);

/// Splits a [`KageeModel`] that is a plain image into frames, and names ranges of those frames.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_kagee::assets::model"]
pub struct Sheet(pub kagee::Sheet);

/// `.vrma` files for a [`KageeModel`] that is an avatar, each with its clip name. The avatar is spawned when
/// all of them have loaded.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_kagee::assets::model"]
pub struct Clips(pub Vec<(String, Handle<ModelFile>)>);

impl Clips {
    /// Collects pairs of a clip name and a file.
    pub fn new(clips: impl IntoIterator<Item = (impl Into<String>, Handle<ModelFile>)>) -> Self {
        Self(clips.into_iter().map(|(name, file)| (name.into(), file)).collect())
    }
}

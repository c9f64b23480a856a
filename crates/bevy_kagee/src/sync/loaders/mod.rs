//! The asset loaders for models, scene files and shaders.
//!
//! Models and scenes are decoded by the same code as in `kagee render`, so they give the same images and errors.
//! Each asset contains its dependencies, and Bevy reloads it when any of those files changes.

mod failed_load_watcher;
mod source_adapter;

use crate::components::assets::{KageeShader, ModelFile, SceneFile};
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, UnapprovedPathMode};
use bevy::prelude::*;
use failed_load_watcher::LoadReports;
use source_adapter::{Decode, SourceAdapter};
use std::sync::Arc;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(failed_load_watcher::plugin);
    let asset_plugins = app.get_added_plugins::<AssetPlugin>();
    let loader = DependencyLoader {
        allow_unapproved_paths: asset_plugins
            .iter()
            .any(|plugin| matches!(plugin.unapproved_path_mode, UnapprovedPathMode::Allow)),
        reports: app.world().resource::<LoadReports>().clone(),
    };
    app.register_asset_loader(ModelLoader(loader.clone()))
        .register_asset_loader(SceneLoader(loader))
        .register_asset_loader(ShaderLoader);
}

/// Decodes a file that may name other files.
#[derive(Clone)]
struct DependencyLoader {
    allow_unapproved_paths: bool,
    reports: LoadReports,
}

impl DependencyLoader {
    async fn load_file<T: Send + 'static>(
        &self,
        reader: &mut dyn Reader,
        context: &mut LoadContext<'_>,
        decode: Decode<Result<T, String>>,
    ) -> Result<T> {
        let asset_path = context.path().clone();
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut adapter = SourceAdapter::new(context, bytes, self.allow_unapproved_paths);
        let result = adapter.run_decoder(decode).await;
        // Every scene requests an optional baked light file, whose absence is never the cause of a failure.
        let dependencies =
            adapter.iter_dependencies().filter(|file| file.path.get_extension() != Some("kageebake"));
        self.reports
            .push_report(asset_path, if result.is_err() { dependencies.collect() } else { Vec::new() });
        Ok(result?)
    }
}

#[derive(TypePath)]
#[type_path = "bevy_kagee::assets"]
struct ModelLoader(DependencyLoader);

impl AssetLoader for ModelLoader {
    type Asset = ModelFile;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ModelFile> {
        let decode: Decode<_> =
            |source, path| kagee_assets::read(source, path).map_err(|error| error.to_string());
        let model = self.0.load_file(reader, context, decode).await?;
        model.notices.iter().for_each(|notice| warn!("{notice}"));
        model.map.iter().flat_map(|map| &map.notices).for_each(|notice| warn!("{notice}"));
        Ok(model.into())
    }

    /// A typed handle selects this loader for any extension. glTF and image extensions are omitted, so that an
    /// untyped load of those still gives Bevy's assets.
    fn extensions(&self) -> &[&str] {
        &["vrm", "vrma", "aseprite", "ase", "tmx", "tmj", "world", "ldtk"]
    }
}

#[derive(TypePath)]
#[type_path = "bevy_kagee::assets"]
struct SceneLoader(DependencyLoader);

impl AssetLoader for SceneLoader {
    type Asset = SceneFile;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<SceneFile> {
        // The diagnostics are column-aligned, so they start on a new line.
        let decode: Decode<_> = |source, path| {
            kagee_scene::Scene::read(source, path).map_err(|diagnostics| format!("\n{diagnostics}"))
        };
        let scene = self.0.load_file(reader, context, decode).await?;
        scene.notices().iter().for_each(|notice| warn!("{notice}"));
        Ok(SceneFile(Arc::new(scene)))
    }
}

/// It registers no extension, because Bevy's loader has `.wgsl`. The requested asset type selects it.
#[derive(TypePath)]
struct ShaderLoader;

impl AssetLoader for ShaderLoader {
    type Asset = KageeShader;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<KageeShader> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let shader = kagee::Shader::new(context.path().to_string(), str::from_utf8(&bytes)?);
        kagee::check_shader(&shader)?;
        Ok(KageeShader(Arc::new(shader)))
    }
}

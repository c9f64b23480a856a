//! The crate's layers, and the parts of its API that do not depend on a GPU.

use bevy::prelude::*;
use bevy::reflect::TypePath;
use kagee_test_support::imports::ImportRules;
use std::path::Path;

const LAYERS: [&str; 4] = ["components", "sync", "render", "plugin"];

/// Returns the module of `path`, which is a file or a directory, and all modules below it.
fn list_modules(path: &Path, module: &str) -> Vec<String> {
    let mut modules = vec![module.to_owned()];
    for entry in path.read_dir().into_iter().flatten() {
        let child_path = entry.unwrap().path();
        let name = child_path.file_stem().unwrap().to_str().unwrap();
        if name != "mod" {
            modules.extend(list_modules(&child_path, &format!("{module}::{name}")));
        }
    }
    modules
}

/// Every file is its own entry in the rules, so a cycle between any two files also fails.
#[test]
fn modules_import_no_higher_layer_and_form_no_cycle() {
    let source_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules = LAYERS.map(|layer| list_modules(&source_directory.join(layer), layer));
    let entries: Vec<_> = std::iter::zip(&modules, 0..)
        .flat_map(|(modules, layer)| modules.iter().map(move |module| (module.as_str(), layer)))
        .collect();
    ImportRules::new(&entries).assert_satisfied(&source_directory);
}

/// Saved Bevy scenes and the Bevy Remote Protocol identify a component by its type path.
#[test]
fn reflected_type_paths_are_stable() {
    use bevy_kagee::*;
    for (actual, expected) in [
        (Role::type_path(), "features::Role"),
        (Silhouette::type_path(), "features::Silhouette"),
        (Whole::type_path(), "features::Whole"),
        (KageeCamera::type_path(), "camera::KageeCamera"),
        (SceneCamera::type_path(), "scene::camera::SceneCamera"),
        (KageeScene::type_path(), "scene::KageeScene"),
        (KageeModel::type_path(), "assets::model::KageeModel"),
        (Joint::type_path(), "carry::Joint"),
        (Lamp::type_path(), "lamps::Lamp"),
        (Emitter::type_path(), "emitters::Emitter"),
        (Environment::type_path(), "environment::Environment"),
    ] {
        assert_eq!(actual, format!("bevy_kagee::{expected}"));
    }
}

#[test]
fn the_plugin_has_no_effect_in_an_app_that_does_not_render() {
    use bevy_kagee::{Kagee, KageeCamera, KageeModel, KageeObject, KageePlugin, Outline, Role};
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), KageePlugin)).finish();
    app.world_mut().spawn(KageeCamera::default());
    let actor = app.world_mut().spawn((KageeModel::default(), Role::Actor, Outline::default())).id();
    app.update();
    assert!(!app.world().contains_resource::<Kagee>());
    assert!(!app.world().entity(actor).contains::<KageeObject>());
}

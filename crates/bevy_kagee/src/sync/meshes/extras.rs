//! Parses the settings in glTF extras, such as Blender's custom properties, which Bevy stores as JSON text.

use crate::components::messages::Refused;
use crate::components::setting_stack::{MaterialMode, SettingStack};
use crate::components::settings::SettingComponent;
use bevy::gltf::{GltfExtras, GltfMaterialExtras, GltfMaterialName, GltfMeshExtras};
use bevy::prelude::*;
use kagee::{MaterialRef, Object};

/// The parsed extras of an entity's mesh, node and material. Other components on the same entity override them.
#[derive(Component)]
pub(in crate::sync) struct ExtrasSettings(Vec<Object>);

impl SettingComponent for ExtrasSettings {
    fn apply_to(&self, stack: &mut SettingStack) {
        for mut settings in self.0.iter().cloned() {
            match settings.material.take() {
                Some(named @ MaterialRef::Named(_)) => {
                    stack.push_material(named, MaterialMode::OverrideIfDefined)
                }
                Some(inline) => stack.push_material(inline, MaterialMode::Override),
                None => {}
            }
            stack.push_object(settings);
        }
    }
}

pub(in crate::sync) fn parse_gltf_extras(
    mut commands: Commands,
    changed_entities: Query<
        (
            Entity,
            AnyOf<(&GltfMeshExtras, &GltfExtras, &GltfMaterialExtras)>,
            Option<&GltfMaterialName>,
            Option<&Name>,
        ),
        Or<(Changed<GltfExtras>, Changed<GltfMeshExtras>, Changed<GltfMaterialExtras>)>,
    >,
    parents: Query<&ChildOf>,
    scene_roots: Query<&WorldAssetRoot>,
    mut errors: MessageWriter<Refused>,
) {
    for (entity, (mesh, node, material), material_name, name) in &changed_entities {
        let scene_path =
            parents.iter_ancestors(entity).find_map(|ancestor| scene_roots.get(ancestor).ok()?.0.path());
        let file_path = scene_path.map(|path| path.without_label().to_string()).unwrap_or_default();
        let material_name = material_name.map(|name| name.0.as_str());
        let json_texts = [
            mesh.map(|extras| &extras.value),
            node.map(|extras| &extras.value),
            material.map(|extras| &extras.value),
        ];
        let parse_json = |json: &String| {
            for notice in kagee_assets::check_extras(&file_path, json, material_name) {
                warn!("{notice}");
            }
            kagee_assets::read_extras(&file_path, json, material_name).transpose()
        };
        match json_texts.into_iter().flatten().filter_map(parse_json).collect::<Result<Vec<_>, _>>() {
            Ok(settings) if settings.is_empty() => _ = commands.entity(entity).remove::<ExtrasSettings>(),
            Ok(settings) => _ = commands.entity(entity).insert(ExtrasSettings(settings)),
            Err(error) => _ = errors.write(Refused::log_error(Some(entity), name, error)),
        }
    }
}

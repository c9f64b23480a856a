//! Merges the settings of components into the keys of one object.

use kagee::{Casts, Color, Material, MaterialRef, Object, Role};
use std::collections::BTreeMap;

/// The settings applied so far, from the root of the hierarchy down. A later setting overrides an earlier one,
/// except that tints multiply and materials merge key by key.
#[derive(Default)]
pub(crate) struct SettingStack {
    /// Every key except `material`.
    pub object: Object,
    pub merge_meshes: bool,
    pub rendered_by_bevy: bool,
    pub precompile_pipelines: bool,
    materials: Vec<(MaterialRef, MaterialMode)>,
}

/// How an entry of the material stack is merged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MaterialMode {
    /// The environment's material called `default` no longer applies.
    ReplaceDefault,
    /// It is merged over the material called `default`.
    Override,
    /// As `Override`, but an undefined name is ignored. Other tools also write `material` in glTF extras.
    OverrideIfDefined,
}

/// The result of merging a [`SettingStack`].
pub(crate) struct MergedSettings {
    pub object: Object,
    /// Whether `object` must be merged again when the environment's materials change.
    pub uses_named_material: bool,
}

impl SettingStack {
    pub fn push_object(&mut self, mut settings: Object) {
        if let Some(material) = settings.material.take() {
            self.push_material(material, MaterialMode::ReplaceDefault);
        }
        if settings.color.is_some() || settings.opacity.is_some() {
            self.multiply_tint(settings.tint());
        }
        self.object = Object { color: None, opacity: None, ..settings }.over(&self.object);
    }

    pub fn push_material(&mut self, material: MaterialRef, mode: MaterialMode) {
        self.materials.push((material, mode));
    }

    /// Overrides the material keys that `overrides` sets.
    pub fn override_material(&mut self, overrides: Material) {
        self.push_material(overrides.into(), MaterialMode::Override);
    }

    pub fn multiply_tint(&mut self, tint: Color) {
        self.object.color = Some(self.object.color.unwrap_or(Color::WHITE) * tint);
    }

    /// Whether a setting applies to a character or a tree as a whole, so that its meshes must be one object.
    pub fn requires_merged_meshes(&self) -> bool {
        let object = &self.object;
        self.merge_meshes
            || object.role == Some(Role::Actor)
            || matches!(object.casts, Some(Casts::Low | Casts::High))
            || object.find_key(|key| key.needs_whole_model).is_some()
    }

    /// Removes the settings that an attached model does not inherit: a sword has no face and leaves no footprints.
    pub fn retain_inherited_by_attachments(&mut self) {
        self.object = self.object.select_keys(|key| key.is_inherited);
        if self.object.role == Some(Role::Actor) {
            self.object.dent_radius = Some(0.0);
        }
    }

    /// Merges the material stack into one material. `named_materials` are the environment's, and `use_default`
    /// is whether the one called `default` applies to this object.
    pub fn merge(self, named_materials: &BTreeMap<String, Material>, use_default: bool) -> MergedSettings {
        let Self { object, mut materials, .. } = self;
        if let [] | [(_, MaterialMode::ReplaceDefault)] = materials[..] {
            let material = materials.pop().map(|(material, _)| material);
            return MergedSettings { object: Object { material, ..object }, uses_named_material: false };
        }
        let starts_from_default =
            use_default && materials.iter().all(|(_, mode)| *mode != MaterialMode::ReplaceDefault);
        let default_material = named_materials.get("default").filter(|_| starts_from_default);
        let mut merged = default_material.cloned().unwrap_or_default();
        let mut uses_named_material = starts_from_default;
        for (reference, mode) in &materials {
            let material = match reference {
                MaterialRef::Inline(material) => material,
                MaterialRef::Named(name) => {
                    uses_named_material = true;
                    match named_materials.get(name) {
                        Some(material) => material,
                        None if *mode == MaterialMode::OverrideIfDefined => continue,
                        // The renderer reports the undefined name.
                        None => {
                            let object = Object { material: Some(reference.clone()), ..object };
                            return MergedSettings { object, uses_named_material };
                        }
                    }
                }
            };
            merged = merge_materials(merged, material);
        }
        MergedSettings { object: object.material(merged), uses_named_material }
    }
}

/// Merges `overrides` over `base`. Shader parameters merge by name, unless the shader itself is replaced.
fn merge_materials(mut base: Material, overrides: &Material) -> Material {
    let replaces_shader = overrides.shader.is_some() && base.shader.is_some();
    let base_params = base.params.take().filter(|_| !replaces_shader);
    let mut merged = overrides.over(&base);
    for (name, value) in base_params.into_iter().flat_map(|params| params.0) {
        merged.params.get_or_insert_default().0.entry(name).or_insert(value);
    }
    merged
}

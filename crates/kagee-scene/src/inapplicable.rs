//! Finds the keys of a scene file that do not apply where they are written, from the conditions that they declare.
//!
//! A table can serve many parts, as a named material does. A key gets a notice only if it applies to none of them.

use crate::cast::{Cast, Entry};
use crate::effects::Carrier;
use crate::file::{File, Placement, Table};
use crate::framing::CameraKeys;
use kagee_data::declaration::{KeyDeclaration, PartUsage, Subject, Usage};
use kagee_data::{
    Atmosphere, Effect, Emitter, Lamp, Material, MaterialRef, Model, Object, Shadows, Sun, Sway, World,
};
use std::collections::HashMap;

/// The maximum number of keys that get a notice of their own.
const MAX_NOTICES: usize = 100;

/// Removes the keys that do not apply to `model` and that the renderer would reject, so that the scene still opens.
pub(crate) fn remove_rejected_keys(object: &mut Object, model: &Model) {
    if object.find_key(|key| key.is_rejected_for(model, object)).is_some() {
        *object = object.select_keys(|key| !key.is_rejected_for(model, object));
    }
}

/// A key that does not apply.
struct InapplicableKey {
    /// The byte offset of the key in the file.
    offset: usize,
    path: &'static str,
    /// The continuation of "it requires".
    requirement: String,
}

/// Returns a notice for each key that does not apply, in the order of the file. `text` is the file called `file_name`.
pub(crate) fn list_notices(
    root: Table,
    file: &File,
    cast: &Cast,
    file_name: &str,
    text: &str,
) -> Vec<String> {
    let mut keys = find_keys(root, file, cast);
    keys.sort_by_key(|key| key.offset);
    let (mut line, mut counted_bytes) = (1, 0);
    let mut notices = Vec::new();
    for InapplicableKey { offset, path, requirement } in keys.iter().take(MAX_NOTICES) {
        line += text[counted_bytes..*offset].matches('\n').count();
        counted_bytes = *offset;
        notices.push(format!("{file_name}:{line}: `{path}` does not apply here: it requires {requirement}"));
    }
    if keys.len() > MAX_NOTICES {
        notices.push(format!("{file_name}: {} more keys do not apply", keys.len() - MAX_NOTICES));
    }
    notices
}

fn find_keys(root: Table, file: &File, cast: &Cast) -> Vec<InapplicableKey> {
    let environment = &file.environment;
    let has_lamp = |entry: &Entry| entry.object.lamp.as_ref().is_some_and(|lamps| !lamps.0.is_empty());
    let has_lamps = !environment.lamps.is_empty() || cast.entries.iter().any(has_lamp);
    let scene_usage = Usage { environment, has_lamps, subject: Subject::Scene };
    let mut finder = Finder::default();

    let scene_tables = [
        ("camera", CameraKeys::DECLARATIONS),
        ("sun", Sun::DECLARATIONS),
        ("world", World::DECLARATIONS),
        ("shadows", Shadows::DECLARATIONS),
        ("atmosphere", Atmosphere::DECLARATIONS),
        ("lamp", Lamp::DECLARATIONS),
        ("emitter", Emitter::DECLARATIONS),
        ("emitter", Carrier::DECLARATIONS),
    ];
    for (name, declarations) in scene_tables {
        if let Some(value) = root.get(name) {
            finder.visit_value(Table(value), declarations, &[scene_usage]);
        }
    }
    for (_, table) in list_named_tables(root, "sway") {
        finder.visit_table(table, Sway::DECLARATIONS, &[scene_usage]);
    }
    for (name, table) in list_named_tables(root, "effects") {
        let layers = environment.effect(name).unwrap_or_default();
        let usages = layers.iter().map(|layer| Usage { subject: Subject::EffectLayer(layer), ..scene_usage });
        finder.visit_table(table, Effect::DECLARATIONS, &Vec::from_iter(usages));
    }

    let parts_by_look: Vec<Vec<_>> = (cast.looks.iter())
        .map(|look| look.parts.iter().map(|part| PartUsage::new(&look.model, part)).collect())
        .collect();
    let mut usages_by_material = HashMap::<&str, Vec<Usage>>::new();
    for (entry, source) in cast.entries.iter().zip(&file.objects) {
        let (object, parts) = (&entry.object, &parts_by_look[entry.look]);
        let create_usage = |part, is_parts_entry| Usage {
            subject: Subject::Part { object, part, is_parts_entry },
            ..scene_usage
        };
        let usages: Vec<_> = parts.iter().map(|part| create_usage(part, false)).collect();
        finder.visit_table(source.table, Placement::DECLARATIONS, &usages);
        finder.visit_table(source.table, Object::DECLARATIONS, &usages);
        // The entries of `parts` are in the order of the file.
        for (index, (_, table)) in list_named_tables(source.table, "parts").enumerate() {
            let matched_parts = parts.iter().filter(|usage| usage.part.matched_entries.contains(&index));
            let usages: Vec<_> = matched_parts.map(|part| create_usage(part, true)).collect();
            finder.visit_table(table, Object::DECLARATIONS, &usages);
        }
        for (part, usage) in parts.iter().zip(usages) {
            for name in
                list_material_names(object, part).filter(|name| environment.materials.contains_key(*name))
            {
                usages_by_material.entry(name).or_default().push(usage);
            }
        }
    }

    for (name, table) in list_named_tables(root, "materials") {
        match usages_by_material.get(name) {
            Some(usages) => finder.visit_table(table, Material::DECLARATIONS, usages),
            // Only sprites and maps are left without a material.
            None if name == "default" && cast.entries.iter().any(|entry| entry.object.material.is_none()) => {
                let requirement = "a shape or a model with no `material`".to_owned();
                finder.keys.push(InapplicableKey {
                    offset: table.0.span().start,
                    path: "materials.default",
                    requirement,
                });
            }
            // A program may spawn objects that use it.
            None => {}
        }
    }
    finder.keys
}

/// Returns each `NAME` and table of `[key.NAME]`.
fn list_named_tables<'a>(
    parent: Table<'a>,
    key: &str,
) -> impl Iterator<Item = (&'a str, Table<'a>)> + use<'a> {
    let entries = parent.get(key).into_iter().flat_map(|tables| Table(tables).entries());
    entries.map(|(name, table)| (&**name.get_ref(), Table(table)))
}

/// Returns the names of the materials that apply to a part of `object`. A name may be repeated.
fn list_material_names<'a>(
    object: &'a Object,
    usage: &PartUsage<'a>,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let entries = object.parts.as_ref().map_or(&[][..], |parts| &parts.0);
    let matched_entries = usage.part.matched_entries.iter().map(|&index| &entries[index].1);
    let layers = [object, &usage.part.keys].into_iter().chain(matched_entries);
    let names = layers.filter_map(|keys| match &keys.material {
        Some(MaterialRef::Named(name)) => Some(name.as_str()),
        _ => None,
    });
    let uses_default = object.material.is_none() && !crate::cards::is_card(usage.model);
    names.chain(uses_default.then_some("default"))
}

#[derive(Default)]
struct Finder {
    keys: Vec<InapplicableKey>,
}

impl Finder {
    /// Visits a table or a list of tables.
    fn visit_value(&mut self, value: Table, declarations: &[KeyDeclaration], usages: &[Usage]) {
        self.visit_table(value, declarations, usages);
        for (index, item) in value.0.get_ref().as_array().into_iter().flatten().enumerate() {
            // An effect has one usage for each entry of its `layers`.
            let is_layer = matches!(usages.get(index), Some(Usage { subject: Subject::EffectLayer(_), .. }));
            self.visit_table(
                Table(item),
                declarations,
                if is_layer { &usages[index..=index] } else { usages },
            );
        }
    }

    fn visit_table(&mut self, table: Table, declarations: &[KeyDeclaration], usages: &[Usage]) {
        // A table that serves only hidden parts has nothing to apply to, on purpose.
        if usages.is_empty() {
            return;
        }
        for (name, value) in table.entries() {
            // Turning off what is not there gives the result that was asked for.
            let is_off = value.get_ref().as_bool() == Some(false) || value.get_ref().as_str() == Some("none");
            let Some(key) = declarations.iter().find(|key| !is_off && key.name == name.get_ref()) else {
                continue;
            };
            match filter_usages(key, table, usages) {
                Ok(usages) => self.visit_value(Table(value), (key.get_nested_keys)(), &usages),
                Err(requirement) => {
                    self.keys.push(InapplicableKey { offset: name.span().start, path: key.path, requirement })
                }
            }
        }
    }
}

/// Returns the usages that `key` applies to, or the requirement that leaves none.
fn filter_usages<'a>(
    key: &KeyDeclaration,
    table: Table,
    usages: &[Usage<'a>],
) -> Result<Vec<Usage<'a>>, String> {
    let mut remaining = usages.to_vec();
    for condition in key.conditions {
        remaining.retain(|usage| condition.holds_for(usage));
        if remaining.is_empty() {
            return Err(condition.description.to_owned());
        }
    }
    if let Some(name) = key.required_sibling.filter(|name| table.get(name).is_none()) {
        return Err(format!("`{name}`"));
    }
    if let Some(name) = key.excluded_sibling.filter(|name| table.get(name).is_some()) {
        return Err(format!("a table with no `{name}`"));
    }
    Ok(remaining)
}

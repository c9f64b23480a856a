//! The JSON Schema of a scene file.

use super::Placement;
use crate::{effects::Carrier, framing::CameraKeys};
use kagee_data::declaration::Scope;
use kagee_data::schema;
use kagee_data::{Atmosphere, Effect, Emitter, Lamp, Material, Object, Shadows, Sun, Sway, World};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// A scene for kagee, the toon renderer. Units are metres, degrees and seconds, and +Y is up.
#[derive(schemars::JsonSchema)]
#[schemars(title = "kagee scene", deny_unknown_fields)]
#[expect(dead_code, reason = "a file is read table by table, so that every problem is found")]
struct Tables {
    /// The version of the file format.
    #[schemars(range(min = 1, max = 1))]
    version: Option<u32>,
    /// The camera. By default, it frames the whole scene.
    camera: Option<CameraKeys>,
    /// The directional light, which shades surfaces and casts shadows.
    sun: Option<Sun>,
    /// The background, the ambient light, and how the scene is sorted and blended.
    world: Option<World>,
    /// The appearance of every shadow.
    shadows: Option<Shadows>,
    /// Fog and post-processing.
    atmosphere: Option<Atmosphere>,
    /// Point lights.
    lamp: Option<Vec<Lamp>>,
    /// Materials by name. Shapes and models with no `material` use the one named `default`.
    materials: Option<BTreeMap<String, Material>>,
    /// Wind animations by name.
    sway: Option<BTreeMap<String, Sway>>,
    /// Particle effects and weather by name.
    effects: Option<BTreeMap<String, Effect>>,
    /// Where and when effects are played.
    emitter: Option<Vec<Both<Emitter, Carrier>>>,
    /// Shapes, models, sprites and maps.
    object: Option<Vec<Both<Placement, Object>>>,
}

/// A table that two types read. [`join`] makes one table of them, as each alone refuses the other's keys.
type Both<A, B> = (A, B);

/// The JSON Schema (draft 7) of a scene file, with every key's description, default, words and range.
///
/// Shared types are under `definitions`, and an `[[object]]` is `SceneObject`. A key with short forms is an
/// `anyOf`, the fullest form first. Colours have the format `color-hex`, and images `image-path`. What
/// depends on other keys or on files is left to [`Scene::read`](crate::Scene::read).
pub fn schema() -> Value {
    let mut schema = schema::create_root_schema::<Tables>();
    let subjects: Vec<_> = Placement::SUBJECTS.iter().map(|key| json!({ "required": [key] })).collect();
    join(&mut schema, "object", "SceneObject")["allOf"] = json!([{ "oneOf": subjects }]);
    join(&mut schema, "emitter", "SceneEmitter")["required"] = json!(["effect"]);
    let definitions = &mut schema["definitions"];
    let frame = &mut definitions["SceneObject"]["properties"]["frame"];
    let index = frame.take();
    *frame =
        json!({ "description": index["description"], "default": 0, "anyOf": [index, { "type": "string" }] });
    // All that is left to use `Object` is `parts`.
    if let Some(keys) = definitions["Object"]["properties"].as_object_mut() {
        for key in Object::DECLARATIONS.iter().filter(|key| key.scope == Scope::TopLevel) {
            keys.shift_remove(key.name);
        }
    }
    for (key, words) in [("blend", ["alpha", "add"]), ("shading", ["toon", "unlit"])] {
        let key = &mut definitions["Effect"]["properties"][key];
        key["oneOf"] = json!(words.map(|word| json!({ "const": word })));
        key.as_object_mut().map(|keywords| keywords.shift_remove("$ref"));
    }
    schema
}

/// Replaces the [`Both`] of `[[key]]` with a new definition called `name`.
fn join<'a>(schema: &'a mut Value, key: &str, name: &str) -> &'a mut Value {
    let reference = json!({ "$ref": format!("#/definitions/{name}") });
    let both = std::mem::replace(&mut schema["properties"][key]["items"], reference);
    let halves = both["items"].as_array().into_iter().flatten();
    let tables = halves.filter_map(|half| schema.pointer(half["$ref"].as_str()?.strip_prefix('#')?));
    let keys = tables.filter_map(|table| table["properties"].as_object().cloned()).flatten().collect();
    let table = &mut schema["definitions"][name];
    *table = json!({ "type": "object", "properties": Value::Object(keys), "additionalProperties": false });
    table
}

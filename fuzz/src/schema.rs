//! Adds keys to a scene by walking its JSON Schema, so that every key is reached with a value of its own kind.

use crate::{any, tree};
use fastrand::Rng;
use serde_json::{Value, json};
use std::sync::LazyLock;

static SCHEMA: LazyLock<Value> = LazyLock::new(kagee_scene::schema);

/// Things that [`Art`](crate::art::Art) has, and names for the scene's own.
const NAMES: [&str; 13] =
    ["a", "b", "default", "*", "", "Bend", "骨1", "head", "happy", "a.glb", "a.vrm", "a.vrma", "a.png"];

/// Sets one key somewhere in `scene`.
pub fn add_key(scene: &mut Value, random: &mut Rng) {
    fill(scene, &SCHEMA, "", random);
}

/// Makes `value`, which is under `key`, fit `schema`. What fits already is mostly kept.
fn fill(value: &mut Value, schema: &Value, key: &str, random: &mut Rng) {
    if let Some(target) = schema["$ref"].as_str().and_then(|path| SCHEMA.pointer(&path[1..])) {
        return fill(value, target, key, random);
    }
    let forms = ["anyOf", "oneOf", "allOf"].iter().find_map(|word| schema[word].as_array());
    if let Some(forms) = forms.filter(|_| schema["properties"].is_null()) {
        let form = if value.is_object() { &forms[0] } else { any(random, forms) };
        return fill(value, form, key, random);
    }
    match schema["type"].as_str().unwrap_or_default() {
        _ if !schema["const"].is_null() => value.clone_from(&schema["const"]),
        "object" => fill_table(value, schema, random),
        "array" => fill_list(value, schema, key, random),
        "boolean" => *value = random.bool().into(),
        "string" => *value = text(schema, key, random).into(),
        // JSON has no such numbers, so the target takes the quotes off.
        _ if random.u8(..24) == 0 => *value = (*any(random, &["nan", "inf"])).into(),
        _ if random.bool() => *value = (*any(random, &[0, 1, 1, 2])).into(),
        _ => *value = tree::number(random, value.as_f64().unwrap_or(1.0)),
    }
}

fn fill_table(value: &mut Value, schema: &Value, random: &mut Rng) {
    if !value.is_object() {
        *value = json!({});
    }
    let Some(keys) = schema["properties"].as_object() else {
        let name = *any(random, &NAMES[..9]);
        return fill(&mut value[name], &schema["additionalProperties"], name, random);
    };
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut chosen: Vec<&str> = required.filter(|&key| value[key].is_null()).collect();
    // Most keys belong to objects.
    let favourite = (keys.contains_key("object") && random.u8(..3) > 0).then_some("object");
    chosen.extend(favourite.or(keys.keys().nth(random.usize(..keys.len().max(1))).map(String::as_str)));
    chosen.into_iter().for_each(|key| fill(&mut value[key], &schema["properties"][key], key, random));
}

fn fill_list(value: &mut Value, schema: &Value, key: &str, random: &mut Rng) {
    let mut items = value.as_array().cloned().unwrap_or_default();
    let (old, least) = (items.len(), schema["minItems"].as_u64().unwrap_or(0).max(1) as usize);
    let grows = schema["maxItems"].is_null() && random.u8(..4) == 0;
    items.resize(old.max(least) + usize::from(grows), Value::Null);
    let changed = random.usize(..items.len());
    for (at, item) in items.iter_mut().enumerate().filter(|&(at, _)| at >= old || at == changed) {
        fill(item, schema["items"].get(at).unwrap_or(&schema["items"]), key, random);
    }
    *value = items.into();
}

fn text(schema: &Value, key: &str, random: &mut Rng) -> &'static str {
    let choices: &[&str] = match (schema["format"].as_str().unwrap_or_default(), key) {
        ("color-hex", _) => &["#fff", "#00000000", "#80402080"],
        ("image-path", _) | (_, "sprite") => &["a.png"],
        (_, "map") => &["a.tmx"],
        (_, "model") => &["a.glb", "a.vrm"],
        _ => &NAMES,
    };
    choices[random.usize(..choices.len())]
}

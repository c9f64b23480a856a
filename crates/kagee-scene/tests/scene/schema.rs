//! Holds the schema to the reader: each form, word, default and range in it is written into a scene and read.

use serde_json::{Value, json};

/// A value to try, and whether the schema allows it.
type Trial = (Value, bool);

/// What a key's schema says, with `$ref` followed.
fn resolved(root: &Value, schema: &Value) -> Value {
    let shared = schema["$ref"].as_str().and_then(|place| root.pointer(&place[1..]));
    let both = shared.into_iter().chain([schema]).flat_map(|schema| schema.as_object().unwrap().clone());
    Value::Object(both.collect())
}

/// The first is always allowed.
fn trials(root: &Value, schema: &Value, within: &[&Value]) -> Vec<Trial> {
    let within = &[within, &[&schema["$ref"]]].concat();
    let schema = resolved(root, schema);
    let inner = |schema: &Value| {
        let recurs = schema["$ref"].is_string() && within.contains(&&schema["$ref"]);
        if recurs { Vec::new() } else { trials(root, schema, within) }
    };
    let each = |key: &str| schema[key].as_array().into_iter().flatten();
    let mut found: Vec<Trial> = each("anyOf").flat_map(inner).collect();
    found.extend(each("oneOf").map(|word| (word["const"].clone(), true)));
    match schema["type"].as_str() {
        Some("boolean") => found.push((json!(false), true)),
        Some("string") if schema["format"] == "color-hex" => found.push((json!("#123456"), true)),
        Some("string") if found.is_empty() => found.push((json!("a.png"), true)),
        Some("number" | "integer") => found.extend(numbers(&schema)),
        Some("array") if schema["items"].is_array() => {
            found.push((each("items").map(|item| inner(item).remove(0).0).collect(), true));
        }
        Some("array") => {
            let length = schema["minItems"].as_u64().unwrap_or(1) as usize;
            found.extend(
                inner(&schema["items"]).into_iter().map(|(item, ok)| (vec![item; length].into(), ok)),
            );
        }
        Some("object") if schema["additionalProperties"].is_object() => {
            let entries = inner(&schema["additionalProperties"]).into_iter();
            found.extend(entries.map(|(value, ok)| (json!({ "a": value }), ok)));
        }
        Some("object") => {
            let keys = &schema["properties"];
            let needed = each("required").map(|key| key.as_str().unwrap());
            let least =
                Value::Object(needed.map(|key| (key.into(), inner(&keys[key]).remove(0).0)).collect());
            let with = |key: &str, value| {
                let mut table = least.clone();
                table[key] = value;
                table
            };
            found.extend([(least.clone(), true), (with("wrong", json!(1)), false)]);
            for (key, schema) in keys.as_object().unwrap() {
                assert!(resolved(root, schema)["description"].is_string(), "`{key}` has no description");
                found.extend(inner(schema).into_iter().map(|(value, ok)| (with(key, value), ok)));
            }
        }
        _ => {}
    }
    found.extend(schema.get("default").map(|default| (default.clone(), true)));
    found
}

fn numbers(schema: &Value) -> Vec<Trial> {
    let step = if schema["type"] == "integer" { 1.0 } else { 0.001 };
    let end = |key: &str| schema[key].as_f64();
    let inside = end("minimum").or(end("exclusiveMinimum").map(|least| least + 1.0)).unwrap_or(1.0);
    // An integer's type gives it ends that no scene would reach.
    let most = end("maximum").filter(|&most| most < 1e5);
    let outside = [
        end("minimum").map(|least| least - f64::max(step, least.abs() * f64::from(f32::EPSILON))),
        most.map(|most| most + step),
        end("exclusiveMinimum"),
        end("exclusiveMaximum"),
    ];
    let allowed = [Some(inside), most].into_iter().flatten().map(|number| (json!(number), true));
    allowed.chain(outside.into_iter().flatten().map(|number| (json!(number), false))).collect()
}

/// Problems that no schema can see: missing files, unknown names, and keys that do not go together.
const BEYOND_A_SCHEMA: &[&str] = &[
    "a.png",
    "matches \"a\"",
    "nothing to draw",
    "usual name",
    "on the `lamp` of",
    "not inside a layer",
    "textures without",
    "given with",
];

#[test]
fn the_reader_takes_what_the_schema_allows_and_refuses_what_it_does_not() {
    let schema = kagee_scene::schema();
    let trials = trials(&schema, &schema, &[]);
    assert!(trials.len() > 1000);
    let mut disagreements = Vec::new();
    for (scene, allowed) in trials {
        let text = toml::to_string(&scene).unwrap();
        let problems = crate::read(&text).err();
        let messages = problems.iter().flat_map(|all| all.list()).map(|problem| &problem.message);
        let seen: Vec<_> =
            messages.filter(|text| !BEYOND_A_SCHEMA.iter().any(|word| text.contains(word))).collect();
        if seen.is_empty() != allowed {
            disagreements.push(format!("{scene} is allowed: {allowed}, but the reader says {seen:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn defaults_come_from_the_declarations() {
    let schema = kagee_scene::schema();
    for (key, default) in [
        ("Shadows/properties/blur", json!(0.06)),
        ("Shadows/properties/color", json!("#a7a3d6")),
        ("Rim/anyOf/0/properties/color", json!("#fff4e048")),
        ("Reveal/anyOf/0/properties/method", json!("hole")),
        ("SceneObject/properties/role", json!("prop")),
        ("SceneObject/properties/pivot", json!([0.5, 0.0])),
        ("Material/properties/ramp_bias", json!(0.4)),
    ] {
        assert_eq!(schema.pointer(&format!("/definitions/{key}/default")), Some(&default), "{key}");
    }
}

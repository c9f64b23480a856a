//! Builds the schema of a declared table.

use super::forms::{create_inline_schema, or};
use crate::declaration::KeyDeclaration;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::{Map, Value, json};
use std::ops::Bound::{Excluded, Included, Unbounded};

/// Converts a key's default to JSON.
pub fn to_json<T: serde::Serialize>(default: T) -> Value {
    serde_json::to_value(default).expect("a declared default is serializable")
}

/// The builder that the declaration macros call.
pub struct TableSchema {
    description: &'static str,
    properties: Map<String, Value>,
    required: Vec<&'static str>,
    short_forms: Vec<fn(&mut Schema)>,
}

impl TableSchema {
    /// Starts a table with no keys.
    pub fn new(description: &'static str) -> Self {
        Self { description, properties: Map::new(), required: Vec::new(), short_forms: Vec::new() }
    }

    /// Adds the key that selects a preset.
    pub fn add_preset_key<T: JsonSchema>(&mut self, name: &str) {
        self.properties.insert(name.to_owned(), create_inline_schema::<T>());
    }

    /// Adds a key. `default` is null if the key declares none.
    pub fn add_key(&mut self, key: &KeyDeclaration, value_schema: Schema, description: &str, default: Value) {
        let mut schema = value_schema.to_value();
        schema["description"] = json!(format!("{description} {}", describe_conditions(key)));
        schema["default"] = key.fallback.map_or(default, Value::from);
        let number = if schema["items"].is_object() { &mut schema["items"] } else { &mut schema };
        let bounds =
            [(key.range.min, "minimum", "exclusiveMinimum"), (key.range.max, "maximum", "exclusiveMaximum")];
        for (bound, inclusive_keyword, exclusive_keyword) in bounds {
            match bound {
                Included(limit) => number[inclusive_keyword] = limit.into(),
                Excluded(limit) => number[exclusive_keyword] = limit.into(),
                Unbounded => {}
            }
        }
        self.properties.insert(key.name.to_owned(), schema);
        self.required.extend(key.is_required.then_some(key.name));
    }

    /// Lets a `T` be written in place of the table.
    pub fn add_short_form<T: JsonSchema>(&mut self) {
        self.short_forms.push(or::<T>);
    }

    /// Returns the table, or an `anyOf` of the table and its short forms.
    pub fn into_schema(self) -> Schema {
        let mut schema = json_schema!({
            "description": self.description,
            "type": "object",
            "properties": self.properties,
            "additionalProperties": false,
        });
        if !self.required.is_empty() {
            schema.insert("required".to_owned(), self.required.into());
        }
        self.short_forms.iter().for_each(|add_form| add_form(&mut schema));
        schema
    }
}

/// Returns a sentence that lists the key's conditions, or an empty string.
fn describe_conditions(key: &KeyDeclaration) -> String {
    let conditions = key.conditions.iter().filter(|condition| condition.is_documented);
    let requirements: Vec<_> = (conditions.map(|condition| condition.description.to_owned()))
        .chain(key.required_sibling.map(|name| format!("`{name}`")))
        .chain(key.excluded_sibling.map(|name| format!("no `{name}`")))
        .collect();
    if requirements.is_empty() { String::new() } else { format!("Requires {}.", requirements.join("; ")) }
}

//! Describes settings as a JSON Schema, so that editors complete and check them and inspectors can list them.
//!
//! Keys, descriptions, defaults and ranges come from the key declarations. What schemars generates is
//! then made to fit TOML, which has no null.

mod forms;
mod table;

pub use crate::written_as;
pub(crate) use forms::{Blob, or};
pub use schemars;
#[doc(hidden)]
pub use table::{TableSchema, to_json};

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, RemoveRefSiblings};
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// What glam's types are in a file.
#[doc(hidden)]
pub mod arrays {
    pub type Vec2 = [f32; 2];
    pub type Vec3 = [f32; 3];
    pub type UVec2 = [u32; 2];
}

/// The schema of a file that holds a `T`, in draft 7, which is the newest that TOML editors read.
pub fn create_root_schema<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    // This leaves descriptions and defaults beside each `$ref`, where editors look for them.
    settings.transforms.retain(|transform| !transform.is::<RemoveRefSiblings>());
    settings.transforms.push(Box::new(RecursiveTransform(tidy)));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn tidy(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(forms)) = schema.get_mut("anyOf") {
        forms.retain(|form| form["type"] != "null");
        if let [Value::Object(only)] = &mut forms[..] {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            only.into_iter().for_each(|(keyword, value)| _ = schema.entry(keyword).or_insert(value));
        }
    }
    schema.retain(|keyword, value| {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::Array(types)) => *value = types[0].take(),
            ("description", Value::String(text)) => *text = without_links(text),
            ("default" | "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", number) => {
                shorten(number)
            }
            // Rust's names for numbers.
            ("format", Value::String(format)) => return format.contains('-'),
            _ => {}
        }
        !value.is_null()
    });
}

/// Writes each `f32` with no more digits than it has: 0.06, not 0.05999999865889549.
fn shorten(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Number(number) if number.is_f64() => {
            let short = number.as_f64().and_then(|wide| (wide as f32).to_string().parse::<f64>().ok());
            *value = short.into();
        }
        _ => {}
    }
}

/// Rustdoc's text on one line, with its links as plain code.
fn without_links(text: &str) -> String {
    text.replace("[`", "`").replace("`]", "`").split_whitespace().collect::<Vec<_>>().join(" ")
}

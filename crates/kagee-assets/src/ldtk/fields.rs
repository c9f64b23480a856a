//! The fields of entities and levels, as custom properties.

use super::schema::Field;
use crate::Error;
use crate::map::cells::convert_integer;
use crate::map::context::{Context, ELEMENT_BYTES};
use crate::map::keys::estimate_size;
use kagee_data::Color;
use kagee_data::map::{Properties, Property};
use serde_json::Value;
use std::collections::HashMap;

const REFERENCE_TYPE: &str = "EntityRef";

/// A field whose value is null is omitted.
pub(super) fn decode_fields(context: &Context, fields: Vec<Field>) -> Result<Properties, Error> {
    context.reserve_bytes(fields.len() * ELEMENT_BYTES)?;
    let decode_field = |field: Field| {
        let type_name = field.type_name.trim_start_matches("Array<").trim_end_matches('>');
        Some((field.identifier, convert_value(type_name, field.value)?))
    };
    let properties = fields.into_iter().filter_map(decode_field).collect();
    context.reserve_bytes(estimate_size(&properties))?;
    Ok(properties)
}

/// `type_name` is LDtk's type of `value` or of its items, or empty if that is unknown.
pub(super) fn convert_value(type_name: &str, value: Value) -> Option<Property> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(value) => Property::Bool(value),
        Value::Number(number) => {
            let number = number.as_f64()?;
            let integer = convert_integer(number).filter(|_| type_name != "Float");
            integer.map_or(Property::Float(number as f32), Property::Int)
        }
        Value::String(text) if type_name == "FilePath" => Property::File(text),
        Value::String(text) if type_name == "Color" => {
            Color::hex(&text).map_or(Property::Text(text), Property::Color)
        }
        Value::String(text) => Property::Text(text),
        Value::Array(items) => {
            // An empty string stands for null, so that the other items keep their indices.
            let convert_item = |item| convert_value(type_name, item).unwrap_or(Property::Text(String::new()));
            Property::List(items.into_iter().map(convert_item).collect())
        }
        Value::Object(members) => {
            let class = ["Point", "Tile", REFERENCE_TYPE].into_iter().find(|&class| class == type_name);
            let members =
                members.into_iter().filter_map(|(name, value)| Some((name, convert_value("", value)?)));
            Property::Class(class.unwrap_or_default().to_owned(), members.collect())
        }
    })
}

/// Replaces each reference to an entity in `entity_ids` with its object ID. Other references keep their IIDs.
pub(super) fn resolve_references(property: &mut Property, entity_ids: &HashMap<String, u32>) {
    match property {
        Property::List(items) => items.iter_mut().for_each(|item| resolve_references(item, entity_ids)),
        Property::Class(class, members) if class == REFERENCE_TYPE => {
            if let Some(Property::Text(iid)) = members.get("entityIid")
                && let Some(&id) = entity_ids.get(iid)
            {
                *property = Property::Object(id);
            }
        }
        _ => {}
    }
}

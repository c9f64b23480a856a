//! Custom properties and colours.

use super::tree::{Node, Value};
use crate::Error;
use crate::map::cells::convert_integer;
use kagee_data::Color;
use kagee_data::map::{Properties, Property};

/// Parses `#rgb`, `#rrggbb` or `#aarrggbb`. The `#` is optional.
pub(super) fn parse_color(text: &str) -> Option<Color> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let is_valid = matches!(digits.len(), 3 | 6 | 8) && digits.is_ascii();
    let (alpha, rgb) = is_valid.then(|| digits.split_at(digits.len().saturating_sub(6)))?;
    Color::hex(&format!("#{rgb}{alpha}")).ok()
}

/// The `properties` member of `owner`.
pub(super) fn decode_properties(owner: Node) -> Result<Properties, Error> {
    if let Some(values) = owner.get_member("properties")
        && let Value::Object(..) = values.value
    {
        return decode_legacy_properties(values, owner.get_member("propertytypes"));
    }
    let decode_entry = |node: Node| {
        let name = node.get_text("name")?.ok_or_else(|| node.create_member_error("name", "a string"))?;
        Ok((name.to_owned(), decode_typed_value(node)?))
    };
    owner.get_items("properties")?.map(decode_entry).collect()
}

/// JSON before Tiled 1.2 has one object of values and another of their types.
pub(super) fn decode_legacy_properties(values: Node, types: Option<Node>) -> Result<Properties, Error> {
    let mut properties = decode_members(values)?;
    for (name, type_name) in types.into_iter().flat_map(Node::iter_members) {
        let Some(property) = properties.get_mut(name) else { continue };
        match (type_name.as_text(), &*property) {
            (Some("float"), Property::Int(value)) => *property = Property::Float(*value as f32),
            (Some("file"), Property::Text(path)) => *property = Property::File(path.clone()),
            (Some("color"), Property::Text(text)) => {
                *property = parse_color(text).map_or_else(|| property.clone(), Property::Color);
            }
            _ => {}
        }
    }
    Ok(properties)
}

/// A property or a list item: an object with `type` and `value`.
fn decode_typed_value(node: Node) -> Result<Property, Error> {
    let value = node.get_member("value");
    let text = value.and_then(Node::as_text);
    let is_blank = value.is_none() || text.is_some_and(|text| text.trim().is_empty());
    Ok(match node.get_text("type")?.unwrap_or_default() {
        "int" => Property::Int(if is_blank { 0 } else { node.require_integer("value")? }),
        "object" => Property::Object(if is_blank { 0 } else { node.require_integer("value")? }),
        "float" if is_blank => Property::Float(0.0),
        "float" => Property::Float(node.get_float("value")?.unwrap_or_default()),
        "bool" => Property::Bool(match text {
            Some(text) => !matches!(&*text.trim().to_ascii_lowercase(), "" | "0" | "false"),
            None => node.get_bool("value")?.unwrap_or_default(),
        }),
        "color" if !is_blank => {
            let color = text.and_then(|text| parse_color(text.trim()));
            Property::Color(color.ok_or_else(|| node.create_member_error("value", "a colour"))?)
        }
        "file" => Property::File(node.get_text("value")?.unwrap_or_default().to_owned()),
        "list" => decode_list(node, if node.is_json() { "value" } else { "items" })?,
        "class" => {
            let members = match node.is_json() {
                true => node.get_object("value")?.map(decode_members).transpose()?.unwrap_or_default(),
                false => decode_properties(node)?,
            };
            Property::Class(node.get_text("propertytype")?.unwrap_or_default().to_owned(), members)
        }
        // A string, a colour that is not set, or an unknown type.
        _ => decode_untyped_value(value)?,
    })
}

fn decode_list(owner: Node, key: &str) -> Result<Property, Error> {
    owner.get_items(key)?.map(decode_typed_value).collect::<Result<_, _>>().map(Property::List)
}

/// The members of a class in JSON. Their types are only in the Tiled project file, so they are inferred.
fn decode_members(object: Node) -> Result<Properties, Error> {
    let decode_entry =
        |(name, value): (&str, Node)| Ok((name.to_owned(), decode_untyped_value(Some(value))?));
    object.iter_members().map(decode_entry).collect()
}

fn decode_untyped_value(value: Option<Node>) -> Result<Property, Error> {
    let Some(node) = value else { return Ok(Property::Text(String::new())) };
    Ok(match node.value {
        Value::Bool(value) => Property::Bool(*value),
        Value::Number(number) => {
            convert_integer(*number).map_or(Property::Float(*number as f32), Property::Int)
        }
        Value::Object(..) => Property::Class(String::new(), decode_members(node)?),
        Value::Array(items) => {
            let decode_item = |value| match (Node { value, ..node }) {
                item if item.get_member("type").is_some() => decode_typed_value(item),
                item => decode_untyped_value(Some(item)),
            };
            Property::List(items.iter().map(decode_item).collect::<Result<_, _>>()?)
        }
        _ => Property::Text(node.as_text().unwrap_or_default().to_owned()),
    })
}

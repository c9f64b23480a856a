//! The custom properties that are also an object's keys.
//!
//! A game has its own uses for names such as `role` and `color`, so an invalid value is ignored with a notice.
//! The property stays readable either way.

use super::context::Context;
use kagee_data::Object;
use kagee_data::map::{Properties, Property};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The keys that apply to a layer, a tileset, a tile or a tile object. The last three apply only to tile
/// objects, which they make actors.
pub(crate) const TILE_KEYS: &[&str] = &[
    "role",
    "occluder",
    "layer",
    "pivot",
    "color",
    "opacity",
    "visible",
    "silhouette",
    "reveal",
    "painted_shadow",
];
/// The keys that apply to a whole map.
pub(crate) const MAP_KEYS: &[&str] =
    &["occluder", "casts", "pixels_per_unit", "filter", "color", "opacity", "visible"];

/// The approximate size in bytes of a copy of `properties`.
pub(crate) fn estimate_size(properties: &Properties) -> usize {
    fn estimate_value_size(property: &Property) -> usize {
        size_of::<(String, Property)>() * 2
            + match property {
                Property::Text(text) | Property::File(text) => text.len(),
                Property::List(items) => items.iter().map(estimate_value_size).sum(),
                Property::Class(name, members) => name.len() + estimate_size(members),
                _ => 0,
            }
    }
    properties.iter().map(|(name, property)| name.len() + estimate_value_size(property)).sum()
}

/// The value of `property` in a scene file. Tiled's default type is text, so `true`, `1` and `[0.5, 0]` are also
/// parsed from text.
fn convert_to_json(property: &Property) -> Value {
    match property {
        Property::Bool(value) => (*value).into(),
        Property::Int(value) => (*value).into(),
        Property::Float(value) if value.fract() == 0.0 => (*value as i64).into(),
        Property::Float(value) => (*value).into(),
        Property::Text(text) => serde_json::from_str(text).unwrap_or_else(|_| text.trim().into()),
        Property::Color(color) => format!("#{:08x}", u32::from_be_bytes(color.to_srgba())).into(),
        Property::List(items) => items.iter().map(convert_to_json).collect(),
        Property::File(_) | Property::Object(_) | Property::Class(..) => Value::Null,
    }
}

fn parse_key(name: &str, property: &Property) -> Result<Object, String> {
    let json = Value::Object(Map::from_iter([(name.to_owned(), convert_to_json(property))]));
    let key = Object::deserialize(json).map_err(|error| error.to_string())?;
    key.check().map_err(|error| error.to_string())?;
    if key.painted_shadow.as_ref().is_some_and(|shadow| shadow.image.is_some()) {
        return Err("in a map it can only be a blob, with no `image`".to_owned());
    }
    Ok(key)
}

impl Context<'_> {
    /// The keys among `key_names` that `properties` sets. `get_label` names their owner in a notice.
    pub fn read_keys(
        &self,
        properties: &Properties,
        key_names: &[&str],
        get_label: impl Fn() -> String,
    ) -> Option<Box<Object>> {
        let mut keys: Option<Box<Object>> = None;
        for (name, property) in properties.iter().filter(|(name, _)| key_names.contains(&name.as_str())) {
            if *property == Property::Text(String::new()) {
                continue;
            }
            match parse_key(name, property) {
                Ok(key) => keys = Some(Box::new(key.over(&keys.unwrap_or_default()))),
                Err(problem) => {
                    self.add_notice(format!("{}: its property `{name}` is ignored: {problem}", get_label()));
                }
            }
        }
        keys
    }
}

//! Parses Tiled's JSON into a [`Value`] that borrows its strings and stores cells in four bytes each.

use super::tree::{MAX_VALUES, Value};
use crate::MAX_MAP_CELLS;
use crate::map::cells::convert_integer;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

pub(super) fn parse_json(text: &str) -> Result<Value<'_>, String> {
    let (value_count, cell_count) = (Cell::new(0), Cell::new(0));
    let seed = ValueSeed { value_count: &value_count, cell_count: &cell_count, scope: Scope::Schema };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let root = seed.deserialize(&mut deserializer).and_then(|root| deserializer.end().map(|()| root));
    root.map_err(|error| error.to_string())
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// Keys have the meaning that the format gives them.
    Schema,
    /// The value of a `data` key.
    CellData,
    /// Custom properties, whose keys are arbitrary.
    Properties,
}

#[derive(Clone, Copy)]
struct ValueSeed<'a> {
    value_count: &'a Cell<usize>,
    cell_count: &'a Cell<u64>,
    scope: Scope,
}

impl<'de> DeserializeSeed<'de> for ValueSeed<'_> {
    type Value = Value<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value<'de>, D::Error> {
        self.value_count.update(|count| count + 1);
        if self.value_count.get() > MAX_VALUES {
            return Err(D::Error::custom(format!("it has more than {MAX_VALUES} values")));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ValueSeed<'_> {
    type Value = Value<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value<'de>, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value<'de>, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value<'de>, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value<'de>, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value<'de>, E> {
        Ok(Value::Number(value))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Value<'de>, E> {
        Ok(Value::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'de>, E> {
        Ok(Value::Text(Cow::Owned(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value<'de>, A::Error> {
        if self.scope != Scope::CellData {
            let items = std::iter::from_fn(|| items.next_element_seed(self).transpose());
            return items.collect::<Result<_, _>>().map(Value::Array);
        }
        let (mut gids, capacity) = (Vec::new(), MAX_MAP_CELLS - self.cell_count.get());
        while let Some(number) = items.next_element::<f64>()? {
            if gids.len() as u64 == capacity {
                return Err(A::Error::custom(format!(
                    "the map has more than {MAX_MAP_CELLS} cells in total"
                )));
            }
            let gid = convert_integer(number);
            gids.push(gid.ok_or_else(|| A::Error::custom(format!("{number} is not a tile ID")))?);
        }
        self.cell_count.update(|count| count + gids.len() as u64);
        gids.shrink_to_fit();
        Ok(Value::Gids(gids.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value<'de>, A::Error> {
        let mut members = Vec::new();
        while let Some(Value::Text(key)) = access.next_key_seed(KeySeed(self))? {
            let scope = match &*key {
                _ if self.scope == Scope::Properties => Scope::Properties,
                "properties" | "tileproperties" => Scope::Properties,
                "data" => Scope::CellData,
                // Only the editor uses these, and they can be most of a tileset.
                "wangsets" => {
                    access.next_value::<IgnoredAny>()?;
                    continue;
                }
                _ => Scope::Schema,
            };
            members.push((key, access.next_value_seed(Self { scope, ..self })?));
        }
        Ok(Value::Object(members.into(), 0))
    }
}

/// Deserializes a key without counting it as a value.
struct KeySeed<'a>(ValueSeed<'a>);

impl<'de> DeserializeSeed<'de> for KeySeed<'_> {
    type Value = Value<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value<'de>, D::Error> {
        deserializer.deserialize_str(self.0)
    }
}

//! What the readers of JSON formats share.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::{fmt, marker::PhantomData};

/// The most objects in a JSON file, and the most values. Each takes many times its text's size once it is parsed.
const MAX_OBJECTS: usize = 2_000_000;
const MAX_VALUES: usize = 16_000_000;

/// Rejects `text` that is too large to parse. It counts punctuation, even within strings, which takes a fraction
/// of the time that parsing does.
pub(crate) fn check_size(text: &[u8]) -> Result<(), String> {
    let count = |marks: [u8; 2]| text.iter().filter(|&&byte| byte == marks[0] || byte == marks[1]).count();
    if text.len() > MAX_OBJECTS && (count(*b"{{") > MAX_OBJECTS || count(*b",[") > MAX_VALUES) {
        return Err(format!("its JSON has more than {MAX_OBJECTS} objects or {MAX_VALUES} values"));
    }
    Ok(())
}

/// Removes, at any depth, each object member for which `is_absent(key, value)` holds.
pub(crate) fn remove_members(json: &mut Value, is_absent: &impl Fn(&str, &Value) -> bool) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| remove_members(item, is_absent)),
        Value::Object(members) => members.retain(|key, value| {
            remove_members(value, is_absent);
            !is_absent(key, value)
        }),
        _ => {}
    }
}

/// The members of an object in file order, repeated keys included, or the items of an array, which have no keys.
pub(crate) struct Entries<T>(pub Vec<(Option<String>, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Entries<T>, A::Error> {
        let entries = std::iter::from_fn(|| members.next_entry::<String, T>().transpose());
        entries
            .map(|entry| entry.map(|(key, value)| (Some(key), value)))
            .collect::<Result<_, _>>()
            .map(Entries)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Entries<T>, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.map(|item| item.map(|value| (None, value))).collect::<Result<_, _>>().map(Entries)
    }
}

//! Reads the scene file's JSON Schema: the ways in which a key may be written, and a value to start each from.

use crate::document::{Place, Step, number};
use serde_json::{Map, Value, json};
use std::sync::LazyLock;

static SCHEMA: LazyLock<Value> = LazyLock::new(kagee_scene::schema);

/// The schema of one value.
#[derive(Clone, Copy)]
pub struct Key(&'static Value);

/// One way to write a value.
#[derive(Clone)]
pub enum Kind {
    Switch,
    /// Each with what it means.
    Words(Vec<(&'static str, &'static str)>),
    Color,
    Text {
        is_file: bool,
    },
    Number(Range),
    /// A few things in a fixed order.
    Row(Vec<Key>),
    List(Key),
    /// Known keys, and the schema that lists them.
    Table(Key),
    /// Keys that the user names.
    Named(Key),
}

#[derive(Clone, Copy)]
pub struct Range {
    pub least: f64,
    pub most: f64,
    pub is_whole: bool,
}

impl Key {
    /// That of a table near the top of the file.
    pub fn at(place: &Place) -> Option<Self> {
        place.0.iter().try_fold(Self(&SCHEMA), |key, step| {
            key.kinds().into_iter().find_map(|kind| match (kind, step) {
                (Kind::Table(table), Step::Key(name)) => {
                    table.keys().find(|key| key.0 == name).map(|key| key.1)
                }
                (Kind::Named(each), Step::Key(_)) | (Kind::List(each), Step::Index(_)) => Some(each),
                _ => None,
            })
        })
    }

    /// This, and then each definition that it refers to.
    fn chain(self) -> impl Iterator<Item = &'static Value> {
        std::iter::successors(Some(self.0), |node| SCHEMA.pointer(node["$ref"].as_str()?.strip_prefix('#')?))
    }

    fn get(self, keyword: &str) -> &'static Value {
        self.chain().find_map(|node| node.get(keyword)).unwrap_or(&Value::Null)
    }

    pub fn description(self) -> &'static str {
        self.get("description").as_str().unwrap_or_default()
    }

    pub fn default(self) -> Option<&'static Value> {
        Some(self.get("default")).filter(|default| !default.is_null())
    }

    pub fn is_ramp(self) -> bool {
        self.chain().any(|node| node["$ref"] == "#/definitions/Ramp")
    }

    /// The keys of a table.
    pub fn keys(self) -> impl Iterator<Item = (&'static str, Key)> {
        self.get("properties").as_object().into_iter().flatten().map(|(name, key)| (name.as_str(), Self(key)))
    }

    /// The fullest first.
    pub fn kinds(self) -> Vec<Kind> {
        let mut kinds = Vec::new();
        self.gather(self, &mut kinds);
        kinds
    }

    /// A range stands beside the `outer` key's reference, not in the definition that many keys share.
    fn gather(self, outer: Self, kinds: &mut Vec<Kind>) {
        if let Some(forms) = self.get("anyOf").as_array().or(self.get("oneOf").as_array()) {
            return forms.iter().for_each(|form| Self(form).gather(outer, kinds));
        }
        let spelt = self.get("enum").as_array().into_iter().flatten().chain([self.get("const")]);
        let words: Vec<_> = spelt.filter_map(|word| Some((word.as_str()?, self.description()))).collect();
        let (format, items, most) = (self.get("format").as_str(), self.get("items"), self.get("maxItems"));
        let kind = match (self.get("type").as_str().unwrap_or_default(), kinds.last_mut()) {
            (_, Some(Kind::Words(earlier))) if !words.is_empty() => return earlier.extend(words),
            _ if !words.is_empty() => Kind::Words(words),
            ("boolean", _) => Kind::Switch,
            ("string", _) if format == Some("color-hex") => Kind::Color,
            ("string", _) => Kind::Text { is_file: format.is_some() },
            (name @ ("number" | "integer"), _) => {
                let end = |keyword| outer.get(keyword).as_f64().or(self.get(keyword).as_f64());
                let least = end("minimum").or(end("exclusiveMinimum").map(|end| end + 1e-3));
                let most = end("maximum").or(end("exclusiveMaximum").map(|end| end - 1e-3));
                Kind::Number(Range {
                    least: least.unwrap_or(f64::MIN),
                    most: most.unwrap_or(f64::MAX),
                    is_whole: name == "integer",
                })
            }
            ("array", _) => match (items, most.as_u64()) {
                (Value::Array(each), _) => Kind::Row(each.iter().map(Self).collect()),
                (each, Some(length)) if most == self.get("minItems") => {
                    Kind::Row(vec![Self(each); length as usize])
                }
                (each, _) => Kind::List(Self(each)),
            },
            ("object", _) if self.get("properties").is_object() => Kind::Table(self),
            ("object", _) => Kind::Named(Self(self.get("additionalProperties"))),
            _ => return,
        };
        kinds.push(kind);
    }

    /// The value that it gets when it is added: its default, or `true`, or the simplest that there is.
    pub fn starter(self) -> Value {
        let kinds = self.kinds();
        let rank = |kind: &&Kind| match kind {
            Kind::Switch => 0,
            Kind::Words(_) | Kind::Color | Kind::Number(_) => 1,
            _ => 2,
        };
        let simplest = || kinds.iter().min_by_key(rank).map_or(json!(""), |kind| kind.starter(self));
        self.default().filter(|default| **default != false).cloned().unwrap_or_else(simplest)
    }
}

impl Kind {
    pub fn holds(&self, value: &Value) -> bool {
        let fits = |key: &Key, value| key.kinds().iter().any(|kind| kind.holds(value));
        match (self, value) {
            (Self::Words(words), Value::String(text)) => words.iter().any(|word| word.0 == text),
            (Self::Color, Value::String(text)) => text.trim_start().starts_with('#'),
            (Self::Row(keys), Value::Array(list)) => {
                keys.len() == list.len() && keys.iter().zip(list).all(|(key, item)| fits(key, item))
            }
            (Self::List(each), Value::Array(list)) => list.first().is_none_or(|item| fits(each, item)),
            (Self::Switch, Value::Bool(_))
            | (Self::Text { .. }, Value::String(_))
            | (Self::Number(_), Value::Number(_))
            | (Self::Table(_) | Self::Named(_), Value::Object(_)) => true,
            _ => false,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Switch => "On or off".into(),
            Self::Words(_) => "A preset".into(),
            Self::Color => "A colour".into(),
            Self::Text { is_file } => if *is_file { "A file" } else { "A name" }.into(),
            Self::Number(_) => "One number".into(),
            Self::Row(keys) => format!("{} numbers", keys.len()),
            Self::List(_) => "A list".into(),
            Self::Table(_) | Self::Named(_) => "Its own keys".into(),
        }
    }

    fn starter(&self, key: Key) -> Value {
        match self {
            Self::Switch => json!(true),
            Self::Words(words) => json!(words[0].0),
            Self::Color => json!("#ffffff"),
            Self::Text { .. } => json!(""),
            Self::Number(range) => number(1_f64.clamp(range.least, range.most)),
            Self::Row(keys) => keys.iter().map(|key| key.starter()).collect(),
            Self::List(_) if key.is_ramp() => {
                super::ramp::written(&super::ramp::stops_of(&Default::default()))
            }
            Self::List(each) => json!([each.starter()]),
            Self::Table(table) => {
                let is_required = |name: &str| {
                    table.get("required").as_array().is_some_and(|all| all.contains(&json!(name)))
                };
                Value::Object(
                    table
                        .keys()
                        .filter(|key| is_required(key.0))
                        .map(|(name, key)| (name.to_owned(), key.starter()))
                        .collect(),
                )
            }
            Self::Named(_) => json!({}),
        }
    }

    /// `old` written this way, keeping what can be kept. A short form is the first key of the table that it fits.
    pub fn converted(&self, key: Key, old: &Value) -> Value {
        let parts =
            || old.as_array().into_iter().flatten().chain(old.as_object().into_iter().flat_map(Map::values));
        let kept = match self {
            Self::Table(table) if old.is_string() => {
                let is_file = old.as_str().is_some_and(|text| text.contains('.'));
                let takes = |kind: &Kind| {
                    kind.holds(old) && !matches!(kind, Self::Text { is_file: file } if *file != is_file)
                };
                table.keys().find(|key| key.1.kinds().iter().any(takes)).map(|(name, _)| json!({ name: old }))
            }
            Self::Row(keys) if old.is_number() => Some(vec![old.clone(); keys.len()].into()),
            Self::List(_) => Some(json!([old])).filter(|list| self.holds(list)),
            Self::Switch => None,
            _ => parts().find(|part| self.holds(part)).cloned(),
        };
        kept.or_else(|| key.default().filter(|default| self.holds(default)).cloned())
            .unwrap_or_else(|| self.starter(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a key and all within it, and counts them.
    fn visit(name: &str, key: Key, depth: usize) -> usize {
        let kinds = key.kinds();
        assert!(
            kinds.iter().any(|kind| kind.holds(&key.starter())),
            "{name} has no editor for {}",
            key.starter()
        );
        let within = |kind: &Kind| match kind {
            _ if depth == 0 => 0,
            Kind::Table(table) => table.keys().map(|(name, key)| visit(name, key, depth - 1)).sum(),
            Kind::List(each) | Kind::Named(each) => visit(name, *each, depth - 1),
            _ => 0,
        };
        kinds.iter().for_each(|kind| assert!(kind.holds(&kind.converted(key, &key.starter())), "{name}"));
        1 + kinds.iter().map(within).sum::<usize>()
    }

    #[test]
    fn every_key_of_the_file_has_an_editor_for_each_of_its_forms() {
        assert!(visit("the file", Key(&SCHEMA), 6) > 400);
    }

    #[test]
    fn a_short_form_keeps_its_meaning_as_a_table() {
        for (name, short, table) in [
            ("mirror", "water", json!({ "preset": "water" })),
            ("animation", "walk", json!({ "clip": "walk" })),
            ("silhouette", "#f00", json!({ "color": "#f00" })),
            ("material", "skin", json!({})),
        ] {
            let key = Key::at(&Place::top("object").index(0).key(name)).unwrap();
            assert_eq!(key.kinds()[0].converted(key, &json!(short)), table);
        }
    }
}

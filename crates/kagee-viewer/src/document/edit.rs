//! Sets or removes one value of a TOML document, in the style of what is around it.

use serde_json::{Value, json};
use std::fmt;
use toml_edit::{ArrayOfTables, InlineTable, Item, Table};

/// The top-level tables whose entries get headers of their own, as in `[materials.skin]`.
const NAMED: [&str; 3] = ["materials", "sway", "effects"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The way from the top of a document to a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place(pub Vec<Step>);

/// Gives a place a value, or with none removes it. The index after a list's last adds to the list.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit(pub Place, pub Option<Value>);

impl Place {
    /// A top-level key.
    pub fn top(key: &str) -> Self {
        Self::default().key(key)
    }

    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Step::Key(key.to_owned())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    /// Its last key.
    pub fn name(&self) -> &str {
        self.0
            .iter()
            .rev()
            .find_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
            .unwrap_or("")
    }

    /// Its key and index, if it is one of the `[[key]]`.
    pub fn entry(&self) -> Option<(&str, usize)> {
        if let [Step::Key(key), Step::Index(index)] = &self.0[..] { Some((key, *index)) } else { None }
    }

    pub fn get<'a>(&self, tree: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(tree, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Key(key) => write!(f, "{}{key}", if at == 0 { "" } else { "." }),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// A number as a tree holds it: `1.0` is `1`, and there are no digits that an `f32` has not.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return json!(value as i64);
    }
    json!((value as f32).to_string().parse().unwrap_or(value))
}

pub fn to_tree(item: &Item) -> Value {
    use toml_edit::Value::*;
    if let Some(table) = item.as_table_like() {
        return Value::Object(table.iter().map(|(key, item)| (key.to_owned(), to_tree(item))).collect());
    }
    match item {
        Item::ArrayOfTables(_) | Item::Value(Array(_)) => {
            (0..).map_while(|at| item.get(at)).map(to_tree).collect()
        }
        Item::Value(String(text)) => json!(text.value()),
        Item::Value(Integer(whole)) => json!(whole.value()),
        Item::Value(Float(float)) => number(*float.value()),
        Item::Value(Boolean(on)) => json!(on.value()),
        _ => Value::Null,
    }
}

fn to_inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(on) => (*on).into(),
        Value::String(text) => text.into(),
        Value::Array(list) => list.iter().map(to_inline).collect(),
        Value::Object(keys) => keys.iter().map(|(key, value)| (key, to_inline(value))).collect(),
        number => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(f64::NAN).into(), Into::into),
    }
}

/// A new value for the place `at`, written as the manual writes it.
fn to_item(value: &Value, at: &[Step]) -> Item {
    let is_named = matches!(at.first(), Some(Step::Key(key)) if NAMED.contains(&&**key));
    match (value, at) {
        (Value::Object(keys), [_] | [_, _]) if is_named || !matches!(at, [_, Step::Key(_)]) => {
            let at = Place(at.to_vec());
            let mut table: Table =
                keys.iter().map(|(key, value)| (key, to_item(value, &at.key(key).0))).collect();
            table.set_implicit(is_named && at.0.len() == 1);
            table.into()
        }
        (Value::Array(list), [top]) => {
            let tables = list
                .iter()
                .filter_map(|value| to_item(value, &[top.clone(), Step::Index(0)]).into_table().ok());
            tables.collect::<ArrayOfTables>().into()
        }
        _ => to_inline(value).into(),
    }
}

impl Edit {
    pub(super) fn apply(&self, root: &mut Item) {
        set(root, &self.0.0, 0, self.1.as_ref());
    }
}

/// Edits the place `steps` within `item`, to which the first `depth` of them lead.
fn set(item: &mut Item, steps: &[Step], depth: usize, value: Option<&Value>) {
    let Some((step, rest)) = steps[depth..].split_first() else {
        return value.into_iter().for_each(|value| replace(item, value, steps));
    };
    let exists = match step {
        Step::Key(key) => item.get(key).is_some(),
        Step::Index(index) => item.get(index).is_some(),
    };
    let wrap = |inner, step: &Step| match step {
        Step::Key(key) => json!({ key: inner }),
        Step::Index(_) => json!([inner]),
    };
    match (value, exists) {
        (None, false) => {}
        (None, true) if rest.is_empty() => remove(item, step),
        (Some(value), false) => insert(item, &steps[..=depth], &rest.iter().rev().fold(value.clone(), wrap)),
        // A header cannot become a value where it stands.
        (Some(value), true) if rest.is_empty() && !fits(child(item, step), value) => {
            remove(item, step);
            insert(item, steps, value);
        }
        _ => set(child(item, step), steps, depth + 1, value),
    }
}

fn child<'a>(item: &'a mut Item, step: &Step) -> &'a mut Item {
    match step {
        Step::Key(key) => &mut item[key],
        Step::Index(index) => &mut item[*index],
    }
}

fn fits(item: &Item, value: &Value) -> bool {
    let has_tables = value.as_array().is_some_and(|list| list.iter().all(Value::is_object));
    match item {
        Item::Table(_) => value.is_object(),
        Item::ArrayOfTables(_) => has_tables,
        _ => true,
    }
}

/// Changes only what differs, so that the rest keeps its spelling and its comments.
fn replace(item: &mut Item, value: &Value, at: &[Step]) {
    let old = to_tree(item);
    let mut within = |step, value| set(item, &[at, &[step]].concat(), at.len(), value);
    match (&old, value) {
        _ if old == *value => {}
        (Value::Object(old), Value::Object(new)) => {
            new.iter().for_each(|(key, value)| within(Step::Key(key.clone()), Some(value)));
            old.keys()
                .filter(|key| !new.contains_key(*key))
                .for_each(|key| within(Step::Key(key.clone()), None));
        }
        (Value::Array(old), Value::Array(new)) => {
            new.iter().enumerate().for_each(|(index, value)| within(Step::Index(index), Some(value)));
            (new.len()..old.len()).rev().for_each(|index| within(Step::Index(index), None));
        }
        _ => overwrite(item, to_inline(value)),
    }
}

fn overwrite(item: &mut Item, mut value: toml_edit::Value) {
    *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = value.into();
}

/// Adds the last step of `at` to `item`, which becomes a table or a list if it was a short form.
fn insert(item: &mut Item, at: &[Step], value: &Value) {
    let new = if item.is_value() { to_inline(value).into() } else { to_item(value, at) };
    match (&at[at.len() - 1], &mut *item) {
        (Step::Key(key), Item::Table(table)) => drop(table.insert(key, new)),
        (Step::Key(key), Item::Value(toml_edit::Value::InlineTable(table))) => {
            drop(table.insert(key, to_inline(value)))
        }
        (Step::Key(key), _) => overwrite(item, InlineTable::from_iter([(key, to_inline(value))]).into()),
        (Step::Index(_), Item::ArrayOfTables(tables)) => tables.extend(new.into_table().ok()),
        (Step::Index(_), Item::Value(toml_edit::Value::Array(list))) => list.push(to_inline(value)),
        (Step::Index(_), _) => overwrite(item, std::iter::once(to_inline(value)).collect()),
    }
    tidy(item);
}

fn remove(item: &mut Item, step: &Step) {
    match (step, &mut *item) {
        (Step::Index(index), Item::ArrayOfTables(tables)) => {
            // A comment above a header is as likely to be about all the tables that follow.
            let gone = tables.remove(*index);
            let above = |table: &Table| {
                table.decor().prefix().and_then(|text| text.as_str()).unwrap_or("").to_owned()
            };
            if let Some(next) = tables.get_mut(*index).filter(|_| above(&gone).contains('#')) {
                let both = above(&gone) + above(next).trim_start();
                next.decor_mut().set_prefix(both);
            }
        }
        (Step::Index(index), item) => drop(item.as_array_mut().map(|list| list.remove(*index))),
        (Step::Key(key), item) => drop(item.as_table_like_mut().map(|table| table.remove(key))),
    }
    tidy(item);
}

/// Spaces a one-line table or list evenly again, after its first or last entry has changed.
fn tidy(item: &mut Item) {
    let Some(value) = item.as_value_mut() else { return };
    match value {
        _ if value.clone().decorated("", "").to_string().contains('\n') => {}
        toml_edit::Value::InlineTable(table) => table.fmt(),
        toml_edit::Value::Array(list) => list.fmt(),
        _ => {}
    }
}

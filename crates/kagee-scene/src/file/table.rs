//! Reads one table into a settings type, and finds the place of whatever is wrong with it.
//!
//! Settings types know nothing of files and stop at their first fault. So a faulty entry is reported and
//! left out, and the table is read again, until what remains is good. Only a faulty table pays for that.

use super::value::{Cause, Key, Reading, Value, describe};
use crate::{Problem, problem::nearest};
use kagee_data::Error;
use serde::de::DeserializeOwned;
use std::ops::Range;
use toml::de::DeValue;

/// Each fault costs another reading, so a table with more than this is given up.
const MAX_FAULTS: usize = 100;

/// A table of the scene file.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(pub &'a Value<'a>);

impl<'a> Table<'a> {
    /// `value`, if it is a table. `example` shows how to write one.
    pub fn of(value: &'a Value<'a>, example: &str, problems: &mut Vec<Problem>) -> Option<Self> {
        if !value.get_ref().is_table() {
            let problem = Problem::new(format!("expected a table, found {}", describe(value)));
            problems.push(problem.at(value.span()).help(format!("write {example}, then its keys")));
        }
        value.get_ref().is_table().then_some(Self(value))
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a Key<'a>, &'a Value<'a>)> {
        self.0.get_ref().as_table().into_iter().flatten()
    }

    pub fn get(self, key: &str) -> Option<&'a Value<'a>> {
        self.0.get_ref().get(key)
    }

    /// The place of the value of `key`, or else of the table.
    pub fn span(self, key: &str) -> Range<usize> {
        self.get(key).unwrap_or(self.0).span()
    }

    /// Reports the keys that are in none of the lists, and returns their places.
    pub fn unknown_keys(self, known: &[&[&str]], problems: &mut Vec<Problem>) -> Vec<usize> {
        let is_known = |key: &Key| known.iter().any(|keys| keys.contains(&&**key.get_ref()));
        let unknown = self.entries().map(|entry| entry.0).filter(|key| !is_known(key)).take(MAX_FAULTS);
        let report = |key: &Key| {
            problems.push(Problem::unknown("key", key.get_ref(), &known.concat()).at(key.span()));
            key.span().start
        };
        unknown.map(report).collect()
    }

    /// The table as a `T` that passes `check`, less its faulty entries, which are reported.
    pub fn read<T: DeserializeOwned + Default>(
        self,
        check: impl Fn(&T) -> Result<(), Error>,
        problems: &mut Vec<Problem>,
    ) -> T {
        self.read_some(&[], Vec::new(), check, problems)
    }

    /// Each of its entries, which are the tables `[kind.NAME]`.
    pub fn read_named<T: DeserializeOwned + Default>(
        self,
        kind: &str,
        check: impl Fn(&T) -> Result<(), Error>,
        problems: &mut Vec<Problem>,
    ) -> std::collections::BTreeMap<String, T> {
        let read = |(name, keys): (&Key, &'a Value<'a>)| {
            let table = Table::of(keys, &format!("[{kind}.NAME]"), problems);
            (name.get_ref().to_string(), table.map(|table| table.read(&check, problems)).unwrap_or_default())
        };
        self.entries().map(read).collect()
    }

    /// Like [`Table::read`], without the keys in `others` and the entries that start at `skipped`.
    pub fn read_some<T: DeserializeOwned + Default>(
        self,
        others: &[&str],
        mut skipped: Vec<usize>,
        check: impl Fn(&T) -> Result<(), Error>,
        problems: &mut Vec<Problem>,
    ) -> T {
        let attempt = |skipped: &[usize]| T::deserialize(Reading { value: self.0, skipped, others });
        while skipped.len() < MAX_FAULTS {
            let culprit = match attempt(&skipped).map(|read| check(&read).map(|()| read)) {
                Ok(Ok(read)) => return read,
                Ok(Err(error)) => {
                    let recurs = |without: &[usize]| {
                        let read = attempt(&[&skipped, without].concat());
                        read.is_ok_and(|read| check(&read).as_ref() == Err(&error))
                    };
                    let culprit = self.culprit(&error, &skipped, recurs);
                    problems.push(Problem::new(error).at(culprit.map_or(self.0, |entry| entry.1).span()));
                    culprit.map(|entry| entry.0.span().start)
                }
                Err(fault) => {
                    if fault.cause != Cause::EarlierFault {
                        problems.push(*fault.problem);
                    }
                    fault.entry
                }
            };
            let Some(culprit) = culprit else { break };
            skipped.push(culprit);
        }
        T::default()
    }

    /// The entry that `error` is about. Several can have its key, as an object and its parts do; the one at
    /// fault is the one with which it `recurs` when the others are left out.
    fn culprit(
        self,
        error: &Error,
        skipped: &[usize],
        recurs: impl Fn(&[usize]) -> bool,
    ) -> Option<(&'a Key<'a>, &'a Value<'a>)> {
        let Error::Value { key, .. } = error else { return None };
        let entries = self.descendants(skipped);
        key.rsplit('.').find_map(|name| {
            let suspects: Vec<_> = entries.iter().filter(|entry| entry.0.get_ref() == name).collect();
            let starts = || suspects.iter().map(|entry| entry.0.span().start);
            let alone = |start| recurs(&starts().filter(|&other| other != start).collect::<Vec<_>>());
            let guilty = starts().take(MAX_FAULTS).position(alone);
            suspects.get(guilty.unwrap_or(0)).map(|entry| **entry)
        })
    }

    /// Every entry at any depth, shallow ones first.
    fn descendants(self, skipped: &[usize]) -> Vec<(&'a Key<'a>, &'a Value<'a>)> {
        let (mut entries, mut values) = (Vec::new(), std::collections::VecDeque::from([self.0]));
        while let Some(value) = values.pop_front() {
            values.extend(value.get_ref().as_array().into_iter().flatten());
            for entry in Table(value).entries().filter(|entry| !skipped.contains(&entry.0.span().start)) {
                entries.push(entry);
                values.push_back(entry.1);
            }
        }
        entries
    }

    /// Where `text` is written in the table, as a value or a key; or else the table's own place.
    pub fn find(self, text: &str) -> Range<usize> {
        let is_text = |value: &&Value| value.get_ref().as_str() == Some(text);
        let found = self.descendants(&[]).into_iter().find_map(|(key, value)| match value.get_ref() {
            DeValue::Array(list) => list.iter().find(is_text).map(Value::span),
            DeValue::Table(_) if key.get_ref() == text => Some(key.span()),
            _ => (is_text(&value) && key.get_ref() != "name").then(|| value.span()),
        });
        let as_key =
            || self.descendants(&[]).into_iter().map(|entry| entry.0).find(|key| key.get_ref() == text);
        found.or_else(|| Some(as_key()?.span())).unwrap_or(self.0.span())
    }

    /// Places an error that was found after the table had been read.
    pub fn blame(self, error: &Error) -> Problem {
        let problem = Problem::new(error);
        match error {
            Error::Unknown { name, known, .. } => match nearest(name, known.iter().map(String::as_str)) {
                Some((near, true)) => problem.at(self.find(name)).help(format!("did you mean `{near}`?")),
                _ => problem.at(self.find(name)),
            },
            _ => problem.at(self.culprit(error, &[], |_| true).map_or(self.0, |entry| entry.1).span()),
        }
    }
}

/// Passes when `holds`, and otherwise says what `key` must be.
pub(crate) fn require(holds: bool, key: &'static str, expected: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid_key(key, expected)) }
}

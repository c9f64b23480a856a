//! Hands parsed TOML to serde without consuming it.
//!
//! The `toml` crate's own deserializer stops at the first fault and flattens it to text. This one says
//! which entry was at fault and can leave entries out, so a table can be read again for its next fault,
//! and it keeps the known keys, so the nearest can be offered.

use crate::{Problem, limits::MAX_NUMBER};
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Expected, Unexpected, Visitor};
use std::fmt;
use toml::Spanned;
use toml::de::{DeString, DeValue};

pub(crate) type Key<'a> = Spanned<DeString<'a>>;
pub(crate) type Value<'a> = Spanned<DeValue<'a>>;

/// A value that its type refused.
#[derive(Debug)]
pub(super) struct Fault {
    pub problem: Box<Problem>,
    /// Where the key of the innermost entry that holds the value starts.
    pub entry: Option<usize>,
    pub cause: Cause,
}

#[derive(Debug, PartialEq)]
pub(super) enum Cause {
    Value,
    MissingKey,
    /// A missing key that was only left out, or misspelt, and has been reported as that.
    EarlierFault,
}

impl Fault {
    fn of(problem: Problem) -> Self {
        Self { problem: Box::new(problem), entry: None, cause: Cause::Value }
    }

    fn within(mut self, span: std::ops::Range<usize>) -> Self {
        self.problem.span.get_or_insert(span);
        self
    }

    fn under(mut self, key: &Key) -> Self {
        self.entry.get_or_insert(key.span().start);
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.problem.message)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::of(Problem::new(message))
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a table".to_owned(),
            Unexpected::Str(text) => format!("the text {text:?}"),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Float(number) => number.to_string(),
            Unexpected::Bool(switch) => switch.to_string(),
            other => other.to_string(),
        };
        Self::custom(format!("expected {}, found {found}", plainly(expected)))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::custom(format!("expected {}, found a list of {length}", plainly(expected)))
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::of(Problem::unknown("word", word, known))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::of(Problem::unknown("key", key, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self { cause: Cause::MissingKey, ..Self::custom(format!("`{key}` is missing; add it")) }
    }
}

/// What serde and glam expect, without Rust's names for it.
fn plainly(expected: &dyn Expected) -> String {
    let expected = expected.to_string();
    match expected.as_str() {
        "f32" | "f64" => "a number".to_owned(),
        "u8" => "a whole number from 0 to 255".to_owned(),
        "u32" => format!("a whole number from 0 to {}", u32::MAX),
        "u16" | "u64" | "usize" => "a whole number, 0 or more".to_owned(),
        "i16" => "a whole number from -32768 to 32767".to_owned(),
        "i32" => format!("a whole number from {} to {}", i32::MIN, i32::MAX),
        "i64" => "a whole number".to_owned(),
        "a boolean" => "true or false".to_owned(),
        "a string" => "text in quotes".to_owned(),
        _ => [
            ("a sequence", "a list"),
            ("a tuple of size", "a list of"),
            ("an array of length", "a list of"),
            ("f32 values", "numbers"),
            ("u32 values", "whole numbers"),
        ]
        .iter()
        .fold(expected, |text, (rust, plain)| text.replace(rust, plain)),
    }
}

/// A value, less some of the entries in it.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub value: &'a Value<'a>,
    /// Where the keys start of the entries to leave out, at any depth.
    pub skipped: &'a [usize],
    /// The keys of this table that another type reads.
    pub others: &'a [&'a str],
}

impl<'a> Reading<'a> {
    fn inner(self, value: &'a Value<'a>) -> Self {
        Self { value, others: &[], ..self }
    }

    fn skips(self, key: &Key) -> bool {
        self.skipped.contains(&key.span().start)
    }

    fn whole(self) -> Option<i64> {
        match self.value.get_ref() {
            DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix()).ok(),
            _ => self.number().filter(|&number| number == number as i64 as f64).map(|number| number as i64),
        }
    }

    fn number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Integer(_) => self.whole().map(|whole| whole as f64),
            other => other.as_float()?.as_str().parse().ok(),
        }
    }

    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value.get_ref() {
            DeValue::String(text) => visitor.visit_borrowed_str(text),
            DeValue::Boolean(switch) => visitor.visit_bool(*switch),
            DeValue::Integer(_) | DeValue::Float(_) => match self.number() {
                Some(number) if number.abs() <= MAX_NUMBER => match self.value.get_ref() {
                    DeValue::Integer(_) => visitor.visit_i64(number as i64),
                    _ => visitor.visit_f64(number),
                },
                Some(number) if number.is_nan() => Err(de::Error::custom("expected a number, found nan")),
                _ => {
                    Err(de::Error::custom(format!("a number must be from -{MAX_NUMBER:e} to {MAX_NUMBER:e}")))
                }
            },
            DeValue::Datetime(_) => Err(de::Error::invalid_type(Unexpected::Other("a date"), &visitor)),
            DeValue::Array(list) => {
                let mut items = Items { reading: self, rest: list.iter() };
                let read = visitor.visit_seq(&mut items)?;
                let (found, wanted) = (list.len(), list.len() - items.rest.len());
                let too_long =
                    || de::Error::custom(format!("expected a list of {wanted}, found a list of {found}"));
                (found == wanted).then_some(read).ok_or_else(too_long)
            }
            DeValue::Table(table) => {
                let wanted =
                    |(key, _): &(&Key, _)| !self.skips(key) && !self.others.contains(&&**key.get_ref());
                let entries = Entries { reading: self, rest: table.iter().filter(wanted), current: None };
                visitor.visit_map(entries).map_err(|mut fault| {
                    let raised_here = fault.cause == Cause::MissingKey && fault.entry.is_none();
                    if raised_here && table.keys().any(|key| self.skips(key)) {
                        fault.cause = Cause::EarlierFault;
                    }
                    fault
                })
            }
        }
    }

    fn refuse<T>(self, expected: &str) -> Result<T, Fault> {
        let found = describe(self.value);
        Err(Fault::of(Problem::new(format!("expected {expected}, found {found}")).at(self.value.span())))
    }
}

/// The kind of a value, as messages name it.
pub(super) fn describe(value: &Value) -> &'static str {
    match value.get_ref() {
        DeValue::String(_) => "text",
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "true or false",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    }
}

/// A whole number may be written `1` or `1.0`. It has its type's own range, as a seed needs.
macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.whole() {
                Some(whole) => visitor.visit_i64(whole).map_err(|fault: Fault| fault.within(self.value.span())),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'a> de::Deserializer<'a> for Reading<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.visit(visitor).map_err(|fault| fault.within(self.value.span()))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    /// serde would also fill a struct from a list, by position.
    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        if self.value.get_ref().is_table() { self.deserialize_any(visitor) } else { self.refuse("a table") }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        words: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.value.get_ref().as_str() {
            Some(word) => visitor.visit_enum(BorrowedStrDeserializer::new(word)),
            None => self.refuse(&format!("one of {words:?}")),
        }
    }

    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i16 deserialize_i32 deserialize_i64);

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        identifier ignored_any
    }
}

struct Items<'a> {
    reading: Reading<'a>,
    rest: std::slice::Iter<'a, Value<'a>>,
}

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let read =
            |item| seed.deserialize(self.reading.inner(item)).map_err(|fault| fault.within(item.span()));
        self.rest.next().map(read).transpose()
    }
}

struct Entries<'a, I> {
    reading: Reading<'a>,
    rest: I,
    current: Option<(&'a Key<'a>, &'a Value<'a>)>,
}

impl<'a, I: Iterator<Item = (&'a Key<'a>, &'a Value<'a>)>> de::MapAccess<'a> for Entries<'a, I> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.current = self.rest.next();
        let Some((key, _)) = self.current else { return Ok(None) };
        let read = seed.deserialize(BorrowedStrDeserializer::<Fault>::new(key.get_ref()));
        read.map(Some).map_err(|fault| fault.within(key.span()).under(key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.current.take().expect("serde reads a key before its value");
        seed.deserialize(self.reading.inner(value)).map_err(|fault| fault.within(value.span()).under(key))
    }
}

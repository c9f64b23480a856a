//! The parsed form of a Tiled file. XML is parsed into the same structure as Tiled's JSON, so that one decoder
//! reads both.

use super::{ADVICE, json, xml};
use crate::Error;
use crate::map::cells::{Chunk, convert_integer};
use crate::map::context::{Context, ELEMENT_BYTES, MAX_MAP_BYTES};
use glam::Vec2;
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

/// The most attributes or JSON values in a file, excluding cells.
pub(super) const MAX_VALUES: usize = 16_000_000;

pub(super) type Member<'a> = (Cow<'a, str>, Value<'a>);

pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    Array(Vec<Value<'a>>),
    /// The members, and for XML the byte offset of the start tag.
    Object(Box<[Member<'a>]>, usize),
    /// A JSON layer's or chunk's `data` array.
    Gids(Rc<Vec<u32>>),
    /// The content of an XML layer's `<data>`.
    Chunks(Vec<Chunk>),
}

impl Value<'_> {
    /// The total length of its strings, excluding encoded cells and images.
    fn measure_text(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Array(items) => items.iter().map(Self::measure_text).sum(),
            Self::Object(members, _) => {
                members.iter().filter(|(key, _)| key != "data").map(|(_, value)| value.measure_text()).sum()
            }
            _ => 0,
        }
    }

    /// The JSON path from `self` to `target`, such as `.layers[2]`.
    fn find_path(&self, target: &Self) -> Option<String> {
        match self {
            _ if std::ptr::eq(self, target) => Some(String::new()),
            Self::Array(items) => (items.iter().enumerate())
                .find_map(|(index, item)| item.find_path(target).map(|rest| format!("[{index}]{rest}"))),
            Self::Object(members, _) => members
                .iter()
                .find_map(|(key, value)| value.find_path(target).map(|rest| format!(".{key}{rest}"))),
            _ => None,
        }
    }
}

pub(super) struct File<'a> {
    pub path: &'a str,
    /// Its name in messages.
    pub name: String,
    text: &'a str,
    is_json: bool,
    root: Value<'a>,
    /// The last byte offset that was converted to a line number, and that number.
    line_cursor: Cell<(usize, usize)>,
}

impl<'a> File<'a> {
    /// Parses XML or JSON, told apart by content. `root_name` is the expected root element or `type`.
    pub fn parse(context: &Context, path: &'a str, bytes: &'a [u8], root_name: &str) -> Result<Self, Error> {
        let name = context.source.describe(path);
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = 1 + count_newlines(&bytes[..error.valid_up_to()]);
            Error::invalid(
                &name,
                format!("line {line}: it is not UTF-8 text; save it from Tiled, or as UTF-8"),
            )
        })?;
        let text = text.trim_start_matches('\u{feff}');
        let is_json = text.trim_start().starts_with('{');
        context.reserve_bytes(count_elements(text, is_json) * ELEMENT_BYTES)?;
        let root = if is_json { json::parse_json(text) } else { xml::parse_xml(text) };
        let root = root.map_err(|problem| Error::invalid(&name, format!("{problem}; {ADVICE}")))?;
        // Names are copied, and points take twice the size of their text.
        context.reserve_bytes(root.measure_text().saturating_mul(4))?;
        let file = Self { path, name, text, is_json, root, line_cursor: Cell::new((0, 1)) };
        match file.get_root().get_text("type")? {
            Some(actual) if actual != root_name => {
                Err(Error::invalid(&file.name, format!("expected a Tiled {root_name}, got {actual:?}")))
            }
            _ => Ok(file),
        }
    }

    pub fn get_root(&self) -> Node<'_> {
        Node { value: &self.root, file: self }
    }

    fn get_line_number(&self, offset: usize) -> usize {
        let (start, line) =
            Some(self.line_cursor.get()).filter(|cursor| cursor.0 <= offset).unwrap_or((0, 1));
        let line = line + count_newlines(&self.text.as_bytes()[start..offset]);
        self.line_cursor.set((offset, line));
        line
    }
}

pub(super) fn count_newlines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

/// The number of XML elements other than cells, or of JSON objects. Counting is much faster than parsing.
fn count_elements(text: &str, is_json: bool) -> usize {
    const EXCLUDED_TAGS: [&str; 5] = ["/", "tile gid", "tile/", "tile /", "chunk"];
    let suffixes = text.match_indices(if is_json { '{' } else { '<' }).map(|(offset, _)| &text[offset + 1..]);
    let elements = suffixes.filter(|suffix| !EXCLUDED_TAGS.iter().any(|tag| suffix.starts_with(tag)));
    elements.take(MAX_MAP_BYTES / ELEMENT_BYTES + 1).count()
}

/// A value with its file, for error messages. Each getter returns `None` for an absent or null member, and accepts
/// a number or a boolean written as text.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub value: &'a Value<'a>,
    pub file: &'a File<'a>,
}

impl<'a> Node<'a> {
    /// Its line in XML, or its path in JSON.
    pub fn format_location(self) -> String {
        match self.value {
            Value::Object(_, offset) if !self.file.is_json => {
                format!("line {}", self.file.get_line_number(*offset))
            }
            value => format!("${}", self.file.root.find_path(value).unwrap_or_default()),
        }
    }

    pub fn is_json(self) -> bool {
        self.file.is_json
    }

    pub fn create_error(self, message: impl Display) -> Error {
        Error::invalid(&self.file.name, format!("{}: {message}; {ADVICE}", self.format_location()))
    }

    /// An error that says what the member `key` must be, and what it is.
    pub fn create_member_error(self, key: &str, expected: &str) -> Error {
        let actual = match self.get_member(key).map(|member| member.value) {
            None | Some(Value::Null) => return self.create_error(format!("`{key}` is missing")),
            Some(Value::Bool(value)) => value.to_string(),
            Some(Value::Number(value)) => value.to_string(),
            Some(Value::Text(text)) => format!("\"{text:.40}\""),
            Some(Value::Object(..)) => "an object".to_owned(),
            Some(_) => "an array".to_owned(),
        };
        self.create_error(format!("`{key}` must be {expected}, got {actual}"))
    }

    pub fn iter_members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = if let Value::Object(members, _) = self.value { &members[..] } else { &[] };
        members.iter().map(move |(key, value)| (&**key, Self { value, ..self }))
    }

    pub fn get_member(self, key: &str) -> Option<Self> {
        let Value::Object(members, _) = self.value else { return None };
        let (_, value) = members.iter().find(|member| member.0 == key)?;
        (!matches!(value, Value::Null)).then_some(Self { value, ..self })
    }

    fn convert_member<T>(
        self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(Self) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let Some(member) = self.get_member(key) else { return Ok(None) };
        convert(member).map(Some).ok_or_else(|| self.create_member_error(key, expected))
    }

    pub fn get_object(self, key: &str) -> Result<Option<Self>, Error> {
        self.convert_member(key, "an object", |node| matches!(node.value, Value::Object(..)).then_some(node))
    }

    /// The items of an array of objects. An absent array is empty.
    pub fn get_items(self, key: &str) -> Result<impl Iterator<Item = Self> + use<'a>, Error> {
        let items = self.convert_member(key, "an array of objects", |node| match node.value {
            Value::Array(items) if items.iter().all(|item| matches!(item, Value::Object(..))) => {
                Some(&items[..])
            }
            _ => None,
        })?;
        Ok(items.unwrap_or_default().iter().map(move |value| Self { value, ..self }))
    }

    pub fn get_text(self, key: &str) -> Result<Option<&'a str>, Error> {
        self.convert_member(key, "a string", Self::as_text)
    }

    pub fn get_float(self, key: &str) -> Result<Option<f32>, Error> {
        self.convert_member(key, "a number", |node| Some(node.as_number()? as f32))
    }

    pub fn get_integer<T: TryFrom<i64>>(self, key: &str) -> Result<Option<T>, Error> {
        let is_signed = T::try_from(-1).is_ok();
        let expected = if is_signed { "a 32-bit integer" } else { "an unsigned 32-bit integer" };
        self.convert_member(key, expected, |node| convert_integer(node.as_number()?))
    }

    pub fn require_integer<T: TryFrom<i64>>(self, key: &str) -> Result<T, Error> {
        self.get_integer(key)?.ok_or_else(|| self.create_member_error(key, "an integer"))
    }

    pub fn get_bool(self, key: &str) -> Result<Option<bool>, Error> {
        self.convert_member(key, "a boolean", |node| match node.value {
            Value::Bool(value) => Some(*value),
            _ => node.as_number().map(|number| number != 0.0).or_else(|| node.as_text()?.parse().ok()),
        })
    }

    /// Two numeric members as a vector. An absent one takes its component of `default`.
    pub fn get_vector(self, [x_key, y_key]: [&str; 2], default: Vec2) -> Result<Vec2, Error> {
        Ok(Vec2::new(
            self.get_float(x_key)?.unwrap_or(default.x),
            self.get_float(y_key)?.unwrap_or(default.y),
        ))
    }

    /// The value that `variants` pairs with the member's text.
    pub fn get_enum<T: Copy>(self, key: &str, variants: &[(&str, T)]) -> Result<Option<T>, Error> {
        let Some(text) = self.get_text(key)?.filter(|text| !text.is_empty()) else { return Ok(None) };
        let variant = variants.iter().find(|variant| variant.0 == text).ok_or_else(|| {
            let names = Vec::from_iter(variants.iter().map(|variant| variant.0)).join(", ");
            self.create_member_error(key, &format!("one of {names}"))
        })?;
        Ok(Some(variant.1))
    }

    /// The path in the member `key`, relative to the source. An empty one is `None`.
    pub fn get_path(self, key: &str) -> Result<Option<String>, Error> {
        let path = self.get_text(key)?.filter(|path| !path.is_empty() && !path.ends_with(['/', '\\']));
        let resolved = path.map(|path| crate::source::resolve(self.file.path, path)).transpose();
        resolved
            .map_err(|error| Error::invalid(&self.file.name, format!("{}: {error}", self.format_location())))
    }

    pub fn as_text(self) -> Option<&'a str> {
        if let Value::Text(text) = self.value { Some(text) } else { None }
    }

    fn as_number(self) -> Option<f64> {
        if let Value::Number(number) = self.value {
            Some(*number)
        } else {
            self.as_text()?.trim().parse().ok()
        }
    }
}

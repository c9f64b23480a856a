//! Parses Tiled's XML into the structure of its JSON: attributes become members, and child elements become
//! members or items of array members.

use super::tree::{MAX_VALUES, Member, Value, count_newlines};
use crate::map::cells::{Chunk, ChunkData, convert_integer, parse_gid};
use crate::map::context::format_label;
use glam::IVec2;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use quick_xml::{Reader, XmlVersion};
use std::borrow::Cow;

/// The maximum nesting depth of elements, which bounds recursion.
const MAX_DEPTH: usize = 64;
/// The most attributes on an element. Members are found by linear search.
const MAX_ATTRIBUTES: usize = 64;

type Result<T> = std::result::Result<T, String>;

pub(super) fn parse_xml(text: &str) -> Result<Value<'_>> {
    let mut parser = Parser { text, reader: Reader::from_str(text), value_count: 0 };
    parser.parse_root().map_err(|problem| {
        let offset = (parser.reader.buffer_position() as usize).min(text.len());
        format!("line {}: {problem}", 1 + count_newlines(&text.as_bytes()[..offset]))
    })
}

struct Parser<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    value_count: usize,
}

struct StartTag<'a> {
    /// Without a namespace prefix.
    name: &'a str,
    attributes: Attributes<'a>,
    offset: usize,
    is_self_closing: bool,
}

/// Where a child element goes in its parent.
enum Slot {
    /// A member with the element's name.
    Member,
    /// An item of the array member with this key.
    Item(&'static str),
}

/// `None` for an element that is unknown or that only the editor uses.
fn get_slot(parent: &str, child: &str) -> Option<Slot> {
    Some(match (parent, child) {
        ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group") => Slot::Item("layers"),
        ("map", "tileset") => Slot::Item("tilesets"),
        ("objectgroup", "object") => Slot::Item("objects"),
        ("tileset", "tile") => Slot::Item("tiles"),
        ("properties", "property") | ("animation", "frame") | ("property" | "item", "item") => {
            Slot::Item("items")
        }
        (_, "properties" | "image")
        | ("template", "tileset" | "object")
        | ("tileset", "tileoffset")
        | ("tile", "objectgroup" | "animation")
        | ("layer" | "image", "data")
        | ("object", "ellipse" | "capsule" | "point" | "polygon" | "polyline" | "text") => Slot::Member,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn parse_root(&mut self) -> Result<Value<'a>> {
        match self.read_child(&mut None)? {
            Some(tag) => self.parse_element(tag, 1),
            None => Err("it has no root element".to_owned()),
        }
    }

    /// Reads up to the next start tag, or returns `None` at the parent's end tag. Character data is appended to
    /// `text` if that is `Some`.
    fn read_child(&mut self, text: &mut Option<String>) -> Result<Option<StartTag<'a>>> {
        loop {
            let (tag, is_self_closing) = match (self.reader.read_event().map_err(format_error)?, &mut *text) {
                (Event::Start(tag), _) => (tag, false),
                (Event::Empty(tag), _) => (tag, true),
                (Event::End(_), _) => return Ok(None),
                (Event::Eof, _) => return Err("the file is truncated".to_owned()),
                (event, Some(text)) => {
                    append_text(text, event)?;
                    continue;
                }
                _ => continue,
            };
            // Slicing the input gives attributes that outlive the event.
            let end = self.reader.buffer_position() as usize - if is_self_closing { 2 } else { 1 };
            let offset = end - tag.len();
            let content = self.text.get(offset..end).ok_or("a tag is malformed")?;
            let name_length = tag.name().into_inner().len();
            let name = &content[name_length - tag.local_name().into_inner().len()..name_length];
            let attributes = Attributes::new(content, name_length);
            return Ok(Some(StartTag { name, attributes, offset, is_self_closing }));
        }
    }

    fn skip_element(&mut self, tag: &StartTag) -> Result<()> {
        let mut depth = usize::from(!tag.is_self_closing);
        while depth > 0 {
            match self.read_child(&mut None)? {
                Some(child) => depth += usize::from(!child.is_self_closing),
                None => depth -= 1,
            }
        }
        Ok(())
    }

    fn parse_element(&mut self, tag: StartTag<'a>, depth: usize) -> Result<Value<'a>> {
        if depth > MAX_DEPTH {
            return Err(format!("its groups or properties are nested more than {MAX_DEPTH} deep"));
        }
        let mut members = parse_attributes(&tag)?;
        self.value_count += members.len();
        if self.value_count > MAX_VALUES {
            return Err(format!("it has more than {MAX_VALUES} attributes"));
        }
        let mut text = matches!(tag.name, "property" | "item" | "text" | "data").then(String::new);
        while !tag.is_self_closing
            && let Some(child) = self.read_child(&mut text)?
        {
            match get_slot(tag.name, child.name) {
                None => self.skip_element(&child)?,
                Some(_) if (tag.name, child.name) == ("layer", "data") => {
                    let data = self.parse_layer_data(child, &members)?;
                    *get_or_insert_member(&mut members, "data") = data;
                }
                Some(Slot::Member) => {
                    let key = child.name;
                    *get_or_insert_member(&mut members, key) = self.parse_element(child, depth + 1)?;
                }
                Some(Slot::Item(key)) => {
                    let item = self.parse_element(child, depth + 1)?;
                    match get_or_insert_member(&mut members, key) {
                        Value::Array(items) => items.push(item),
                        other => *other = Value::Array(vec![item]),
                    }
                }
            }
        }
        match tag.name {
            "properties" | "animation" => {
                return Ok(std::mem::replace(get_or_insert_member(&mut members, "items"), Value::Null));
            }
            "ellipse" | "capsule" | "point" => return Ok(Value::Bool(true)),
            "map" | "layer" | "objectgroup" | "imagelayer" | "group" | "tileset" | "template" => {
                // In JSON, `type` is the element's name. In XML it is a synonym of `class`.
                let name = if tag.name == "layer" { "tilelayer" } else { tag.name };
                let class =
                    std::mem::replace(get_or_insert_member(&mut members, "type"), Value::Text(name.into()));
                if !matches!(class, Value::Null) {
                    *get_or_insert_member(&mut members, "class") = class;
                }
            }
            _ => {}
        }
        if let Some(text) = text {
            let key = if tag.name == "text" { "text" } else { "value" };
            if let member @ Value::Null = get_or_insert_member(&mut members, key) {
                *member = Value::Text(text.into());
            }
        }
        Ok(Value::Object(members.into(), tag.offset))
    }

    fn parse_layer_data(&mut self, tag: StartTag<'a>, layer: &[Member]) -> Result<Value<'a>> {
        let (mut members, mut chunks) = (parse_attributes(&tag)?, Vec::new());
        self.parse_chunks(&tag, layer, &mut chunks).map_err(|problem| {
            format!("{}: {problem}", format_label("layer", find_attribute(layer, "name").unwrap_or_default()))
        })?;
        *get_or_insert_member(&mut members, "chunks") = Value::Chunks(chunks);
        Ok(Value::Object(members.into(), tag.offset))
    }

    /// Parses the content of `<data>` or `<chunk>`. `rectangle` has the attributes that give its position and size.
    fn parse_chunks(&mut self, tag: &StartTag, rectangle: &[Member], chunks: &mut Vec<Chunk>) -> Result<()> {
        let (mut text, mut gids) = (Some(String::new()), Vec::new());
        while !tag.is_self_closing
            && let Some(child) = self.read_child(&mut text)?
        {
            let attributes = parse_attributes(&child)?;
            if (tag.name, child.name) == ("data", "chunk") {
                self.parse_chunks(&child, &attributes, chunks)?;
            } else {
                gids.push(parse_gid(find_attribute(&attributes, "gid").unwrap_or_default().as_bytes())?);
                self.skip_element(&child)?;
            }
        }
        let data = match text.filter(|text| !text.trim_ascii().is_empty()) {
            _ if !gids.is_empty() => ChunkData::Gids(gids.into()),
            Some(text) => ChunkData::Text(text.into()),
            None => return Ok(()),
        };
        let get_integer = |key| {
            let text = find_attribute(rectangle, key).unwrap_or("0");
            let integer = text.trim().parse().ok().and_then(convert_integer);
            integer.ok_or_else(|| format!("`{key}` must be a 32-bit integer, got \"{text:.40}\""))
        };
        let origin = IVec2::new(get_integer("x")?, get_integer("y")?);
        chunks.push(Chunk::new(origin, IVec2::new(get_integer("width")?, get_integer("height")?), data)?);
        Ok(())
    }
}

fn format_error(error: impl std::fmt::Display) -> String {
    error.to_string()
}

fn append_text(text: &mut String, event: Event) -> Result<()> {
    match event {
        Event::Text(part) => text.push_str(&part.xml10_content()),
        Event::CData(part) => text.push_str(&part.xml10_content()),
        Event::GeneralRef(name) => {
            text.push_str(&quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(format_error)?);
        }
        _ => {}
    }
    Ok(())
}

fn parse_attributes<'a>(tag: &StartTag<'a>) -> Result<Vec<Member<'a>>> {
    let mut members = Vec::new();
    for attribute in tag.attributes.clone() {
        if members.len() == MAX_ATTRIBUTES {
            return Err(format!("an element has more than {MAX_ATTRIBUTES} attributes"));
        }
        let attribute = attribute.map_err(format_error)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(format_error)?;
        members.push((Cow::Borrowed(attribute.key.into_inner()), Value::Text(value)));
    }
    Ok(members)
}

fn find_attribute<'a>(members: &'a [Member], key: &str) -> Option<&'a str> {
    members.iter().find_map(|member| match member {
        (name, Value::Text(text)) if name == key => Some(&**text),
        _ => None,
    })
}

/// The member named `key`, which is inserted as null if it is absent.
fn get_or_insert_member<'a, 'b>(members: &'b mut Vec<Member<'a>>, key: &'a str) -> &'b mut Value<'a> {
    let index = members.iter().position(|member| member.0 == key).unwrap_or_else(|| {
        members.push((key.into(), Value::Null));
        members.len() - 1
    });
    &mut members[index].1
}

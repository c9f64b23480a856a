//! Keys that files may write in more than one way, such as `scale = 2` and `scale = [2, 1, 2]`.
//!
//! `#[serde(untagged)]` would hide why a value was refused and lose its place in the file, so each
//! key lists its forms here and the format's own error comes through.

use crate::animation::{Animation, Expressions, Gaze, Visemes, Weight};
use crate::mirror::MirrorPreset;
use crate::*;
use glam::{Affine2, Vec2, Vec3};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    self, Deserialize, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor,
};
use std::fmt;

/// Implements `Deserialize` from a description of the forms and the visitor methods that read them. In the
/// description, a declared table is written as `"short forms" or table`, which lists its keys.
macro_rules! forms {
    ($type:ty, $short_forms:literal or table, $($methods:tt)*) => {
        forms!($type, &format!("{} or {{ {} }}", $short_forms, <$type>::KEYS.join(", ")),
            table(keys) { <$type>::deserialize_table(keys) }
            $($methods)*
        );
    };
    ($type:ty, $expected:expr, $($method:ident($($argument:tt)*) $body:block)*) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Forms;
                impl<'de> Visitor<'de> for Forms {
                    type Value = $type;
                    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                        f.write_str($expected)
                    }
                    $(forms!(@$method($($argument)*) $body);)*
                }
                deserializer.deserialize_any(Forms)
            }
        }
    };
    (@text($text:ident) $body:block) => {
        fn visit_str<E: de::Error>(self, $text: &str) -> Result<Self::Value, E> $body
    };
    (@switch($on:ident) $body:block) => {
        fn visit_bool<E: de::Error>(self, $on: bool) -> Result<Self::Value, E> { Ok($body) }
    };
    (@number($number:ident) $body:block) => {
        fn visit_f64<E: de::Error>(self, $number: f64) -> Result<Self::Value, E> { Ok($body) }
        fn visit_i64<E: de::Error>(self, whole: i64) -> Result<Self::Value, E> { self.visit_f64(whole as f64) }
        fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Self::Value, E> { self.visit_f64(whole as f64) }
    };
    (@list($list:ident) $body:block) => {
        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            let $list = SeqAccessDeserializer::new(list);
            $body
        }
    };
    (@table($table:ident) $body:block) => {
        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
            let $table = MapAccessDeserializer::new(table);
            $body
        }
    };
    (@entries($entries:ident) $body:block) => {
        fn visit_map<A: MapAccess<'de>>(self, mut $entries: A) -> Result<Self::Value, A::Error> $body
    };
}

forms!(Color, "a colour such as \"#336699\"",
    text(text) { Color::hex(text).map_err(E::custom) }
);

forms!(Scale, "a number or [x, y, z]",
    number(all) { Scale::from(all as f32) }
    list(each) { Vec3::deserialize(each).map(Scale) }
);

forms!(MaterialRef, "a material's name or a table of its keys",
    text(name) { Ok(name.into()) }
    table(keys) { Material::deserialize(keys).map(Into::into) }
);

forms!(Param, "a number, true, false, a list of 2 to 4 numbers, a colour, an image's path or { image, filter, wrap }",
    switch(on) { on.into() }
    number(number) { Param::Number(number as f32) }
    list(numbers) {
        match Vec::<f32>::deserialize(numbers)?[..] {
            [x, y] => Ok([x, y].into()),
            [x, y, z] => Ok([x, y, z].into()),
            [x, y, z, w] => Ok([x, y, z, w].into()),
            ref other => Err(de::Error::invalid_length(other.len(), &"a list of 2 to 4 numbers")),
        }
    }
    table(keys) { Texture::deserialize(keys).map(Into::into) }
    text(text) {
        // Only a path has a dot in it.
        if text.contains('.') {
            Ok(Param::Texture(text.to_owned().into()))
        } else {
            Color::hex(text).map(Into::into).map_err(E::custom)
        }
    }
);

forms!(Ramp, "an image's path or stops such as [[0, \"#505080\"], [0.45, \"#ffffff\"]]",
    text(path) { Ok(Ramp::Image(path.to_owned().into())) }
    list(stops) { Vec::deserialize(stops).map(Ramp::Stops) }
);

forms!(Background, "a colour such as \"#336699\", a list of colours, \"sky\" or an image's path",
    list(colors) { Vec::deserialize(colors).map(Background::Gradient) }
    table(keys) { Sky::deserialize(keys).map(Background::Sky) }
    text(text) {
        // Only a path has a dot in it, so a colour that lacks its `#` is reported as a colour.
        if text == "sky" {
            Ok(Background::Sky(Sky::default()))
        } else if text.contains('.') {
            Ok(Background::Image(text.to_owned().into()))
        } else {
            Color::hex(text).map(Background::Color).map_err(E::custom)
        }
    }
);

forms!(Lamps, "true, false, a table such as { position = [0, 2, 0] }, or a list of those",
    switch(on) { Lamps(Vec::from_iter(on.then(Lamp::default))) }
    table(keys) { Lamp::deserialize(keys).map(Into::into) }
    list(lamps) { Vec::deserialize(lamps).map(Lamps) }
);

/// The forms of a table that is `true`, `false` or its keys, and that is disabled when `$key` is zero.
macro_rules! switched {
    ($($type:ident.$key:ident),*) => {$(
        forms!($type, "true, false" or table,
            switch(on) { if on { $type::default() } else { $type { $key: 0.0, ..$type::default() } } }
        );
    )*};
}

switched!(Fog.opacity, Mist.density, Sparkle.size, Bloom.strength, TiltShift.blur, Vignette.strength);
switched!(Rim.width, Highlight.size, Gusts.strength, Bend.distance, Footprints.stride);

forms!(Grade, "true, false" or table,
    switch(on) { if on { Grade::storybook() } else { Grade::default() } }
);

forms!(Parts, "a table of patterns, such as { \"Sword*\" = { visible = false } }",
    entries(entries) {
        let mut parts = Vec::new();
        while let Some(entry) = entries.next_entry()? {
            parts.push(entry);
        }
        Ok(Parts(parts))
    }
);

forms!(Clouds, "true, false, an image's path" or table,
    switch(on) { if on { Clouds::default() } else { Clouds { intensity: 0.0, ..Clouds::default() } } }
    text(path) { Ok(Clouds { image: Some(path.to_owned().into()), ..Clouds::default() }) }
);

forms!(Pair, "a number or a list of two",
    number(both) { Pair::from(both as f32) }
    list(each) { Vec2::deserialize(each).map(Pair) }
);

forms!(Gradient, "a colour such as \"#336699\" or a list of them",
    text(color) { Color::hex(color).map(Into::into).map_err(E::custom) }
    list(colors) { Vec::deserialize(colors).map(Gradient) }
);

forms!(PaintedShadow, "\"blob\"" or table,
    text(text) {
        (text == "blob").then(PaintedShadow::blob).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &Forms))
    }
);

forms!(Silhouette, "true, false, a colour such as \"#20308080\"" or table,
    switch(on) { if on { Silhouette::default() } else { Color::CLEAR.into() } }
    text(color) { Color::hex(color).map(Into::into).map_err(E::custom) }
);

forms!(Reveal, "\"hole\", \"fade\"" or table,
    text(method) { RevealMethod::deserialize(method.into_deserializer()).map(Into::into) }
);

forms!(ShowThrough, "true, false, a method's name" or table,
    switch(on) { if on { ShowThrough::default() } else { ShowMethod::None.into() } }
    text(method) { ShowMethod::deserialize(method.into_deserializer()).map(Into::into) }
);

forms!(Dents, "true, false" or table,
    switch(on) { if on { Dents::default() } else { Dents::NONE } }
);

forms!(Face, "true, false" or table,
    switch(enabled) { Face { enabled, ..Face::default() } }
);

forms!(Mirror, "true, false, \"water\", \"ice\" or a table such as { strength = 0.5 }",
    switch(on) { if on { Mirror::default() } else { Mirror { strength: 0.0, ..Mirror::default() } } }
    text(preset) { MirrorPreset::deserialize(preset.into_deserializer()).map(Into::into) }
    table(keys) { Mirror::deserialize_table(keys) }
);

forms!(Animation, "a clip's name or a table with `clip`",
    text(clip) { Ok(clip.into()) }
    table(keys) { Animation::deserialize(keys) }
);

forms!(Expressions, "a table of weights, such as { happy = 1, aa = 0.5 }",
    text(name) { Ok(Expressions(vec![(name.to_owned(), 1.0.into())])) }
    entries(entries) {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Expressions)
    }
);

forms!(Weight, "a weight or [[seconds, weight], ...]",
    number(weight) { Weight::from(weight as f32) }
    list(keys) { Vec::deserialize(keys).map(Weight) }
);

forms!(Visemes, "cues such as [[0, \"aa\"], [0.2, \"silent\"]]",
    list(cues) { Vec::deserialize(cues).map(Visemes) }
);

forms!(Gaze, "\"camera\", \"ahead\" or a point, [x, y, z]",
    text(text) {
        match text {
            "camera" => Ok(Gaze::Camera),
            "ahead" => Ok(Gaze::Ahead),
            _ => Err(E::invalid_value(Unexpected::Str(text), &Forms)),
        }
    }
    list(point) { Vec3::deserialize(point).map(Gaze::At) }
);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct OutlineKeys {
    /// The width in metres. Defaults to 0.02.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    width: Option<f32>,
    /// The width in pixels, at any distance. It replaces `width`.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pixels: Option<f32>,
    /// The width as a fraction of the view's height, at any distance. It replaces `width`.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    screen: Option<f32>,
    /// The line's colour. Defaults to a dark violet.
    color: Option<Color>,
}

forms!(Outline, "true, false, { width, color } or { pixels, color }",
    switch(on) { if on { Outline::default() } else { Outline::metres(0.0) } }
    table(keys) {
        let keys = OutlineKeys::deserialize(keys)?;
        let outline = match (keys.width, keys.pixels, keys.screen) {
            (Some(width), None, None) => Outline::metres(width),
            (None, Some(pixels), None) => Outline::pixels(pixels),
            (None, None, Some(share)) => Outline::screen(share),
            (None, None, None) => Outline::default(),
            (.., None) => return Err(de::Error::custom("give an outline `width` or `pixels`, not both")),
            _ => return Err(de::Error::custom("give an outline's `screen` without `width` or `pixels`")),
        };
        Ok(outline.color(keys.color.unwrap_or(outline.color)))
    }
);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct TextureKeys {
    /// The path of the image.
    image: ImageRef,
    /// The magnification filter.
    #[serde(default)]
    filter: Filter,
    /// The wrap mode along U and V.
    #[serde(default)]
    wrap: Wrap,
    /// Multiplies the UVs. Defaults to `[1, 1]`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f32; 2]>"))]
    repeat: Option<Vec2>,
    /// Added to the UVs.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "[f32; 2]"))]
    offset: Vec2,
}

forms!(Texture, "an image's path or { image, filter, wrap, repeat, offset }",
    text(path) { Ok(path.to_owned().into()) }
    table(keys) {
        let TextureKeys { image, filter, wrap, repeat, offset } = TextureKeys::deserialize(keys)?;
        Ok(Texture {
            sampler: Sampler { magnify: filter, wrap: [wrap; 2], ..Sampler::default() },
            image_from_uv: Affine2::from_scale_angle_translation(repeat.unwrap_or(Vec2::ONE), 0.0, offset),
            ..image.into()
        })
    }
);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct TagKeys {
    frames: SheetTag,
    fps: Option<f32>,
}

forms!(SheetTag, "frames such as [0, 1, 2] or [\"walk_*\"], or { frames = [0, 1], fps = 4 }",
    list(frames) { Vec::deserialize(frames).and_then(|frames| make_sheet_tag(frames).map_err(de::Error::custom)) }
    table(keys) {
        let TagKeys { frames, fps } = TagKeys::deserialize(keys)?;
        match frames {
            SheetTag::Frames(frames) => Ok(SheetTag::Timed { frames, fps }),
            SheetTag::Names(frames) => Ok(SheetTag::TimedNames { frames, fps }),
            _ => Err(de::Error::custom("`frames` must be a list of frame indices or of frame names")),
        }
    }
);

enum FrameRef {
    Index(f64),
    Name(String),
}

forms!(FrameRef, "a frame's index or name",
    number(index) { FrameRef::Index(index) }
    text(name) { Ok(FrameRef::Name(name.to_owned())) }
);

fn make_sheet_tag(frames: Vec<FrameRef>) -> Result<SheetTag, String> {
    let (mut indices, mut names) = (Vec::new(), Vec::new());
    for frame in frames {
        match frame {
            FrameRef::Index(index) if index == index as usize as f64 => indices.push(index as usize),
            FrameRef::Index(index) => {
                return Err(format!("a frame's index must be a whole number, 0 or more, got {index}"));
            }
            FrameRef::Name(name) => names.push(name),
        }
    }
    match (indices.is_empty(), names.is_empty()) {
        (_, true) => Ok(SheetTag::Frames(indices)),
        (true, false) => Ok(SheetTag::Names(names)),
        (false, false) => Err("a tag must list frame indices or frame names, not both".to_owned()),
    }
}

//! The schemas of keys that may be written in several ways. `short_form.rs` reads the same ways.

use super::arrays::{Vec2, Vec3};
use crate::animation::{Expressions, Gaze, Viseme, Visemes, Weight};
use crate::short_form::{OutlineKeys, TextureKeys};
use crate::*;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;
use std::{borrow::Cow, collections::BTreeMap};

/// Gives a type the schema of any one of the listed types, the fullest first.
#[doc(hidden)]
#[macro_export]
macro_rules! written_as {
    ($name:ident: $($form:ty),*) => {
        impl $crate::schema::schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(
                generator: &mut $crate::schema::schemars::SchemaGenerator,
            ) -> $crate::schema::schemars::Schema {
                match &[$(generator.subschema_for::<$form>()),*][..] {
                    [only] => only.clone(),
                    forms => $crate::schema::schemars::json_schema!({ "anyOf": forms }),
                }
            }
        }
    };
}

written_as!(Scale: Vec3, f32);
written_as!(MaterialRef: Material, String);
written_as!(Ramp: Vec<(f32, Color)>, ImageRef);
written_as!(Background: Sky, Vec<Color>, Color, SkyWord, ImageRef);
written_as!(Lamps: Vec<Lamp>, Lamp, bool);
written_as!(Parts: BTreeMap<String, Object>);
written_as!(Param: f32, Vec2, Vec3, [f32; 4], Color, bool, Texture);
written_as!(Pair: Vec2, f32);
written_as!(Gradient: Vec<Color>, Color);
written_as!(Expressions: BTreeMap<String, Weight>, String);
written_as!(Weight: Vec<(f32, f32)>, f32);
written_as!(Visemes: Vec<(f32, Viseme)>);
written_as!(Gaze: Vec3, GazeWord);
written_as!(Outline: OutlineKeys, bool);
written_as!(Texture: TextureKeys, ImageRef);

/// Gives types that are text in a file a schema that is written out wherever it is used.
macro_rules! texts {
    ($($name:ident: $schema:tt)*) => {$(
        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

pub(crate) struct Blob;
struct SkyWord;
struct GazeWord;

texts! {
    Color: {
        "type": "string",
        "format": "color-hex",
        "pattern": "^\\s*#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})\\s*$"
    }
    // Only a path has a dot in it, which tells it from a colour that is misspelt.
    ImageRef: { "type": "string", "format": "image-path", "pattern": "\\." }
    ShaderRef: { "type": "string", "format": "shader-path" }
    Blob: { "oneOf": [{ "const": "blob", "description": "A soft round shadow that fits the object." }] }
    SkyWord: { "oneOf": [{ "const": "sky", "description": "A blue sky that pales towards the horizon." }] }
    GazeWord: { "oneOf": [
        { "const": "ahead", "description": "Ahead, or where a clip has the eyes." },
        { "const": "camera", "description": "Whoever is watching." }
    ] }
}

/// The schema of `T`, written out instead of referenced.
pub(super) fn create_inline_schema<T: JsonSchema>() -> Value {
    T::json_schema(&mut SchemaGenerator::default()).to_value()
}

/// Lets a `T` stand for the table that `schema` describes.
pub(crate) fn or<T: JsonSchema>(schema: &mut Schema) {
    if let Some(Value::Array(forms)) = schema.get_mut("anyOf") {
        forms.push(create_inline_schema::<T>());
    } else {
        let description = schema.remove("description");
        *schema =
            json_schema!({ "description": description, "anyOf": [schema, create_inline_schema::<T>()] });
    }
}

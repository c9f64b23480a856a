//! The macros that expand key declarations. The module above describes the syntax of a key.

/// Declares the builder method of one key. An `f32` is not taken as `impl Into<f32>`, because Rust warns that a
/// literal such as `0.5` will stop compiling as one.
macro_rules! builder_method {
    ($(#[$doc:meta])* $key:ident: f32) => {
        builder_method! { $(#[$doc])* $key(value: f32) => value }
    };
    ($(#[$doc:meta])* $key:ident: $type:ty) => {
        builder_method! { $(#[$doc])* $key(value: impl Into<$type>) => value.into() }
    };
    ($(#[$doc:meta])* $key:ident($parameter:ident: $type:ty) => $value:expr) => {
        $(#[$doc])*
        #[must_use]
        pub fn $key(mut self, $parameter: $type) -> Self {
            self.$key = Some($value);
            self
        }
    };
}

/// Declares a table whose keys are all optional, with a builder method for each key, and `over`.
///
/// A material in a scene file changes only the keys that it names, and so does an entry of `parts`. "Not set"
/// therefore has to be distinct from "set to the default".
///
/// The options after the name are `prefix`, which errors put before a key's name, and `validate`, a function
/// that validates what a range cannot express.
macro_rules! settings {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident $(($(prefix = $prefix:literal)? $(validate = $validate:path)?))? {$(
            $(#[doc = $key_doc:literal])+
            $key:ident: $type:tt $(::$segment:ident)* $(<$($parameter:ty),+>)?
                $(= $default:expr)? $(=> $($property:ident($($argument:expr),*)).+)?,
        )*}
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
        #[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
        pub struct $name {$(
            $(#[doc = $key_doc])+
            $(#[doc = concat!("\n\nDefault: `", stringify!($default), "`.")])?
            pub $key: Option<$type $(::$segment)* $(<$($parameter),+>)?>,
        )*}

        $crate::bitwise_key_struct!($name { $($key),* });

        $crate::impl_declared_table! {
            $name, concat!($($doc, "\n"),*), concat!("" $($(, $prefix)?)?), [$($($validate)?)?], [], [];
            $($key: $type $(::$segment)* $(<$($parameter),+>)?,
                concat!($($key_doc, "\n"),+), [$($default)?], [$($($property($($argument),*))+)?];)*
        }

        impl $name {
            $(builder_method! { $(#[doc = $key_doc])+ $key: $type $(::$segment)* $(<$($parameter),+>)? })*

            /// Returns settings in which every key that has a constant default is set to it.
            pub fn declared_defaults() -> Self {
                Self { $($key: $crate::value_or_default!($(Some($default))?),)* }
            }

            /// Returns these settings, with `under` supplying the keys that they do not set.
            #[must_use]
            pub fn over(&self, under: &Self) -> Self {
                Self { $($key: self.$key.as_ref().or(under.$key.as_ref()).cloned(),)* }
            }

            /// Returns a copy with only the keys whose declarations satisfy `predicate`.
            #[inline]
            #[must_use]
            pub fn select_keys(&self, predicate: impl Fn(&$crate::declaration::KeyDeclaration) -> bool) -> Self {
                let [$($key),*] = Self::DECLARATIONS else { unreachable!("each key has one declaration") };
                Self { $($key: self.$key.as_ref().filter(|_| predicate($key)).cloned(),)* }
            }

            /// Returns the declaration of the first key that is set and satisfies `predicate`.
            #[inline]
            pub fn find_key(
                &self,
                predicate: impl Fn(&$crate::declaration::KeyDeclaration) -> bool,
            ) -> Option<&'static $crate::declaration::KeyDeclaration> {
                let [$($key),*] = Self::DECLARATIONS else { unreachable!("each key has one declaration") };
                $(if self.$key.is_some() && predicate($key) {
                    return Some($key);
                })*
                None
            }
        }
    };
}

/// [`declare_table!`](crate::declare_table) for a public table of this crate, which also derives the usual traits.
macro_rules! settings_table {
    ($($table:tt)*) => {
        $crate::declare_table! {
            attributes(derive(Clone, Debug, PartialEq), cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default)))
            $($table)*
        }
    };
}

/// Declares an enum that files spell as one lower-case word.
macro_rules! keyword {
    ($(#[$doc:meta])* pub enum $name:ident { $($body:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "snake_case"))]
        #[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "schema", derive(serde::Serialize))]
        pub enum $name { $($body)* }

        bitwise_key_via!(|keyword| keyword => $name);

        impl $crate::declaration::SettingValue for $name {}
    };
}

/// Declares a table in which every key has a value. A key with no declared default takes its type's.
///
/// The options after the name, each followed by a comma, are:
///
/// - `derive(...)`: more traits to derive.
/// - `alias = "..."`: a rustdoc alias.
/// - `prefix = "..."`: what errors put before a key's name.
/// - `short_forms(Type, ...)`: the types that a file may write in place of the table. The caller then implements
///   `Deserialize`, and reads the table form with `deserialize_table`.
/// - `presets(key: Type)`: an extra key whose value converts to the table that supplies the other keys' defaults.
/// - `validate = function`: validates what a range cannot express.
///
/// Fields in a trailing `internal` block are not keys.
#[doc(hidden)]
#[macro_export]
macro_rules! declare_table {
    (
        $(attributes($($attribute:meta),*))?
        $(#[doc = $doc:literal])+
        $visibility:vis struct $name:ident(
            $(derive($($derive:ident),*),)?
            $(alias = $alias:literal,)?
            $(prefix = $prefix:literal,)?
            $(short_forms($($form:ty),+),)?
            $(presets($preset_key:ident: $preset:ty),)?
            $(validate = $validate:path,)?
        ) {$(
            $(#[doc = $key_doc:literal])+
            $key:ident: $type:ty $(= $default:expr)? $(=> $($property:ident($($argument:expr),*)).+)?,
        )*}
        $(internal {$(
            $(#[doc = $field_doc:literal])+
            $field:ident: $field_type:ty = $field_default:expr,
        )*})?
    ) => {
        $(#[doc = $doc])*
        $(#[doc(alias = $alias)])?
        $($(#[$attribute])*)?
        $(#[derive($($derive),*)])?
        $visibility struct $name {
            $(
                $(#[doc = $key_doc])+
                $(#[doc = concat!("\n\nDefault: `", stringify!($default), "`.")])?
                pub $key: $type,
            )*
            $($($(#[doc = $field_doc])+ pub $field: $field_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $crate::value_or_default!($($default)?),)* $($($field: $field_default,)*)? }
            }
        }

        $crate::bitwise_key_struct!($name { $($key),* $($(, $field)*)? }: [$($type),*]);

        $crate::impl_declared_table! {
            $name, concat!($($doc, "\n"),*), concat!("" $(, $prefix)?), [$($validate)?], [$($($form),+)?],
            [$($preset_key: $preset)?];
            $($key: $type, concat!($($key_doc, "\n"),+), [$($default)?], [$($($property($($argument),*))+)?];)*
        }

        $crate::impl_table_deserialization! {
            $name, [$($($form),+)?], [$($preset_key: $preset)?], $($key: $type),*
        }
    };
}

/// Expands to its argument, or to `Default::default()` if it has none.
#[doc(hidden)]
#[macro_export]
macro_rules! value_or_default {
    () => {
        Default::default()
    };
    ($value:expr) => {
        $value
    };
}

/// Implements what both kinds of table have: the declarations, validation, image collection and the schema.
#[doc(hidden)]
#[macro_export]
macro_rules! impl_declared_table {
    (
        $name:ident, $doc:expr, $prefix:expr, [$($validate:path)?], [$($form:ty),*],
        [$($preset_key:ident: $preset:ty)?];
        $($key:ident: $type:ty, $key_doc:expr, [$($default:expr)?], [$($property:ident($($argument:expr),*))*];)*
    ) => {
        impl $name {
            /// The name of every key.
            pub const KEYS: &[&str] = &[$(stringify!($key)),*];

            /// The declaration of every key, in the order of [`Self::KEYS`].
            pub const DECLARATIONS: &[$crate::declaration::KeyDeclaration] = &[$(
                $crate::declaration::KeyDeclaration::new::<$type>(stringify!($key), concat!($prefix, stringify!($key)))
                    $(.$property($($argument),*))*
            ),*];

            /// Returns an error for the first invalid value, here or in a nested table.
            pub fn check(&self) -> Result<(), $crate::Error> {
                let [$($key),*] = Self::DECLARATIONS else { unreachable!("each key has one declaration") };
                $($crate::declaration::SettingValue::validate(&self.$key, $key)?;)*
                $($validate(self)?;)?
                Ok(())
            }
        }

        impl $crate::declaration::SettingValue for $name {
            fn get_keys() -> &'static [$crate::declaration::KeyDeclaration] {
                Self::DECLARATIONS
            }

            fn validate(&self, _key: &$crate::declaration::KeyDeclaration) -> Result<(), $crate::Error> {
                self.check()
            }

            fn collect_images<'a>(&'a mut self, images: &mut Vec<&'a mut $crate::ImageRef>) {
                $($crate::declaration::SettingValue::collect_images(&mut self.$key, images);)*
            }
        }

        #[cfg(feature = "schema")]
        impl $crate::schema::schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(
                generator: &mut $crate::schema::schemars::SchemaGenerator,
            ) -> $crate::schema::schemars::Schema {
                let [$($key),*] = Self::DECLARATIONS else { unreachable!("each key has one declaration") };
                let mut table = $crate::schema::TableSchema::new($doc);
                $(table.add_preset_key::<$preset>(stringify!($preset_key));)?
                $({
                    let value_schema = {
                        // glam's types have no schema, so within this block their names stand for arrays.
                        #[allow(unused_imports)]
                        use $crate::schema::arrays::{UVec2, Vec2, Vec3};
                        generator.subschema_for::<$type>()
                    };
                    let default = $crate::value_or_default!($($crate::schema::to_json::<$type>($default))?);
                    table.add_key($key, value_schema, $key_doc, default);
                })*
                $(table.add_short_form::<$form>();)*
                table.into_schema()
            }
        }
    };
}

/// Implements `deserialize_table`, and `Deserialize` for a table with no short forms.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! impl_table_deserialization {
    ($name:ident, [], $($rest:tt)*) => {
        $crate::impl_table_deserialization!($name, [Self], $($rest)*);

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::deserialize_table(deserializer)
            }
        }
    };
    ($name:ident, [$($form:ty),+], [$($preset_key:ident: $preset:ty)?], $($key:ident: $type:ty),*) => {
        impl $name {
            pub(crate) fn deserialize_table<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                const NAMES: &[&str] = &[$(stringify!($preset_key),)? $(stringify!($key)),*];
                struct TableVisitor;

                impl<'de> serde::de::Visitor<'de> for TableVisitor {
                    type Value = $name;

                    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                        formatter.write_str("a table")
                    }

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut entries: A) -> Result<$name, A::Error> {
                        let mut table = $name::default();
                        $(let mut $key = None::<$type>;)*
                        while let Some(name) = entries.next_key_seed($crate::declaration::KeyName(NAMES))? {
                            match name {
                                $(stringify!($preset_key) => table = entries.next_value::<$preset>()?.into(),)?
                                $(stringify!($key) => $key = Some(entries.next_value()?),)*
                                _ => unreachable!("`KeyName` returns one of `NAMES`"),
                            }
                        }
                        let mut declarations = $name::DECLARATIONS.iter();
                        $(match ($key, declarations.next().is_some_and(|key| key.is_required)) {
                            (Some(value), _) => table.$key = value,
                            (None, true) => return Err(serde::de::Error::missing_field(stringify!($key))),
                            (None, false) => {}
                        })*
                        Ok(table)
                    }
                }

                deserializer.deserialize_struct(stringify!($name), NAMES, TableVisitor)
            }
        }
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! impl_table_deserialization {
    ($($table:tt)*) => {};
}

//! One declaration for each key: its type, default, range, scope and conditions.
//!
//! A key is one entry of a `settings!` or `settings_table!` invocation:
//!
//! ```text
//! /// Multiplies the material's alpha.
//! opacity: f32 = 1.0 => range(0.0, 1.0).per_instance().requires(&[DRAWN]),
//! ```
//!
//! The default follows `=`, and the builder methods of [`KeyDeclaration`] follow `=>`. Both are optional. The
//! field, its builder, deserialization, validation, the cache key, image loading, the JSON Schema, the scene
//! reference and the notices for keys that do not apply are all derived from that entry.

#[macro_use]
mod macros;

pub mod conditions;
mod range;
mod usage;
mod value;

pub use range::Range;
pub use usage::{Condition, PartUsage, Subject, Usage};
pub use value::SettingValue;

use crate::{Model, Object};

/// Everything that is declared about one key, except its type, default and description.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct KeyDeclaration {
    /// The key as a scene file spells it.
    pub name: &'static str,
    /// The name that errors use, such as `mirror.strength`.
    pub path: &'static str,
    /// The valid range of each number in the value.
    pub range: Range,
    /// The value that the schema gives as the default of a key whose field is `None` by default.
    pub fallback: Option<f32>,
    /// Whether a table without this key is an error.
    pub is_required: bool,
    /// Whether the key is valid in an object's `parts` or an effect's `layers`.
    pub scope: Scope,
    /// Whether objects that differ in this key can share their GPU resources.
    pub sharing: Sharing,
    /// Whether a model that another model carries inherits the key from its carrier.
    pub is_inherited: bool,
    /// Whether the key treats all the meshes of a model as one object, so that a host must not split them.
    pub needs_whole_model: bool,
    /// The key applies only where all of these hold.
    pub conditions: &'static [Condition],
    /// The key applies only if the same table sets this key.
    pub required_sibling: Option<&'static str>,
    /// The key applies only if the same table does not set this key.
    pub excluded_sibling: Option<&'static str>,
    /// Whether the renderer returns an error for a model that fails the key's conditions.
    pub is_rejected_if_inapplicable: bool,
    /// Returns the keys of the value if it is a table, and otherwise an empty slice.
    pub get_nested_keys: fn() -> &'static [KeyDeclaration],
}

/// The tables in which a key is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// An object and its parts, or an effect and its layers.
    Any,
    /// Only the object or the effect itself.
    TopLevel,
}

/// Where the renderer stores a key of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// In resources that objects with equal values share. A change resolves the object's parts again.
    Shared,
    /// In the instance data. The renderer has a setter for it that is cheap to call in every frame.
    Instance,
    /// With the instance, but only spawning the object or replacing its settings changes it.
    Spawn,
    /// In the instance's [`Player`](crate::animation::Player).
    Player,
}

impl KeyDeclaration {
    /// An optional, shared key of type `T` that takes any finite number and applies everywhere.
    pub const fn new<T: SettingValue>(name: &'static str, path: &'static str) -> Self {
        Self {
            name,
            path,
            range: Range::FINITE,
            fallback: None,
            is_required: false,
            scope: Scope::Any,
            sharing: Sharing::Shared,
            is_inherited: true,
            needs_whole_model: false,
            conditions: &[],
            required_sibling: None,
            excluded_sibling: None,
            is_rejected_if_inapplicable: false,
            get_nested_keys: T::get_keys,
        }
    }

    /// Sets an inclusive minimum and maximum.
    pub const fn range(self, min: f32, max: f32) -> Self {
        self.min(min).max(max)
    }

    /// Sets an inclusive minimum.
    pub const fn min(mut self, min: f32) -> Self {
        self.range.min = std::ops::Bound::Included(min);
        self
    }

    /// Sets an inclusive maximum.
    pub const fn max(mut self, max: f32) -> Self {
        self.range.max = std::ops::Bound::Included(max);
        self
    }

    /// Sets an exclusive minimum.
    pub const fn above(mut self, min: f32) -> Self {
        self.range.min = std::ops::Bound::Excluded(min);
        self
    }

    /// Sets an exclusive maximum.
    pub const fn below(mut self, max: f32) -> Self {
        self.range.max = std::ops::Bound::Excluded(max);
        self
    }

    /// Sets [`Self::fallback`](field@Self::fallback).
    pub const fn fallback(self, value: f32) -> Self {
        Self { fallback: Some(value), ..self }
    }

    /// Sets [`Self::is_required`].
    pub const fn mandatory(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// Sets [`Scope::TopLevel`].
    pub const fn top_level(self) -> Self {
        Self { scope: Scope::TopLevel, ..self }
    }

    /// Sets [`Sharing::Instance`], and clears [`Self::is_inherited`].
    pub const fn per_instance(self) -> Self {
        Self { sharing: Sharing::Instance, is_inherited: false, ..self }
    }

    /// Sets [`Sharing::Spawn`] and [`Scope::TopLevel`], and clears [`Self::is_inherited`].
    pub const fn per_spawn(self) -> Self {
        Self { sharing: Sharing::Spawn, is_inherited: false, ..self.top_level() }
    }

    /// Sets [`Sharing::Player`] and [`Scope::TopLevel`], and clears [`Self::is_inherited`].
    pub const fn per_player(self) -> Self {
        Self { sharing: Sharing::Player, is_inherited: false, ..self.top_level() }
    }

    /// Sets [`Self::is_inherited`].
    pub const fn inherited(self, is_inherited: bool) -> Self {
        Self { is_inherited, ..self }
    }

    /// Sets [`Self::needs_whole_model`].
    pub const fn whole_model(self) -> Self {
        Self { needs_whole_model: true, ..self }
    }

    /// Sets [`Self::conditions`]. A notice names the first one that fails.
    pub const fn requires(self, conditions: &'static [Condition]) -> Self {
        Self { conditions, ..self }
    }

    /// Sets [`Self::conditions`] and [`Self::is_rejected_if_inapplicable`].
    pub const fn rejected_without(self, conditions: &'static [Condition]) -> Self {
        Self { is_rejected_if_inapplicable: true, ..self.requires(conditions) }
    }

    /// Sets [`Self::required_sibling`].
    pub const fn with_key(self, name: &'static str) -> Self {
        Self { required_sibling: Some(name), ..self }
    }

    /// Sets [`Self::excluded_sibling`].
    pub const fn without_key(self, name: &'static str) -> Self {
        Self { excluded_sibling: Some(name), ..self }
    }

    /// Whether the renderer returns an error if `object` sets this key on `model`.
    pub fn is_rejected_for(&self, model: &Model, object: &Object) -> bool {
        self.is_rejected_if_inapplicable
            && !self.conditions.iter().all(|condition| condition.allows_object(model, object))
    }
}

/// Deserializes a table's key to the matching entry of a list of names.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct KeyName(pub &'static [&'static str]);

#[cfg(feature = "serde")]
impl<'de> serde::de::DeserializeSeed<'de> for KeyName {
    type Value = &'static str;

    fn deserialize<D: serde::Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

#[cfg(feature = "serde")]
impl serde::de::Visitor<'_> for KeyName {
    type Value = &'static str;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<Self::Value, E> {
        self.0.iter().copied().find(|&known| known == name).ok_or_else(|| E::unknown_field(name, self.0))
    }
}

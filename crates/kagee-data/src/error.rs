use std::borrow::Cow;
use std::fmt::Debug;

/// A setting or a model that cannot be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text that is not a colour.
    #[error("{0:?} is not a colour; write \"#rrggbb\" or \"#rrggbbaa\"")]
    Color(String),
    /// A value outside its range, or a key where it is not allowed.
    #[error("`{key}` must be {expected}{}", actual.as_ref().map(|actual| format!(", got {actual}")).unwrap_or_default())]
    Value {
        /// The key as a scene file spells it, or the name of a function's parameter.
        key: &'static str,
        /// The requirement, as the continuation of "must be".
        expected: Cow<'static, str>,
        /// The value that was given. `None` if the requirement is not about the value.
        actual: Option<String>,
    },
    /// A name that nothing has.
    #[error("no {kind} matches {name:?}; {}", choices(known))]
    Unknown {
        /// What was looked for: a clip, a joint, a part or a material.
        kind: &'static str,
        /// The name or pattern given.
        name: String,
        /// The names there are.
        known: Vec<String>,
    },
    /// A model in which nothing has one of the usual names.
    #[error("nothing has a usual name for {what}, so name it in `{key}`; {}", choices(known))]
    Unusual {
        /// What was looked for.
        what: &'static str,
        /// The key that names it.
        key: &'static str,
        /// The names there are.
        known: Vec<String>,
    },
    /// An image that is still only a path.
    #[error("the image {0:?} has not been loaded; load it and pass the image in place of its path")]
    ImageNotLoaded(String),
    /// A shader that is still only a path.
    #[error("the shader {0:?} has not been loaded; read it and pass a `Shader` in place of its path")]
    ShaderNotLoaded(String),
    /// A model whose pieces do not fit together.
    #[error("{0}")]
    Model(String),
}

impl Error {
    /// The error "`key` must be `expected`, got `actual`". A long value is truncated.
    ///
    /// ```
    /// let error = kagee_data::Error::invalid_value("transform.translation.x", "finite", f32::NAN);
    /// assert_eq!(error.to_string(), "`transform.translation.x` must be finite, got NaN");
    /// ```
    #[cold]
    pub fn invalid_value(
        key: &'static str,
        expected: impl Into<Cow<'static, str>>,
        actual: impl Debug,
    ) -> Self {
        const MAX_CHARACTERS: usize = 120;
        let mut actual = format!("{actual:?}");
        if let Some((end, _)) = actual.char_indices().nth(MAX_CHARACTERS) {
            actual.replace_range(end.., "…");
        }
        Self::Value { key, expected: expected.into(), actual: Some(actual) }
    }

    /// The error "`key` must be `expected`", for a requirement that is not about the value: a key in the wrong
    /// table, for example. Use [`Self::invalid_value`] wherever there is a value to show.
    #[cold]
    pub fn invalid_key(key: &'static str, expected: &'static str) -> Self {
        Self::Value { key, expected: expected.into(), actual: None }
    }
}

fn choices(known: &[String]) -> String {
    const SHOWN: usize = 80;
    let shown = known[..known.len().min(SHOWN)].join(", ");
    match known.len() {
        0 => "there are none".to_owned(),
        1..=SHOWN => format!("the names are: {shown}"),
        count => format!("the names are: {shown} and {} more", count - SHOWN),
    }
}

/// Returns [`Error::invalid_key`] unless `condition` holds.
pub(crate) fn require(condition: bool, key: &'static str, expected: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::invalid_key(key, expected)) }
}

/// Returns [`Error::invalid_value`] unless `condition` holds.
pub(crate) fn require_value(
    condition: bool,
    key: &'static str,
    expected: &'static str,
    actual: impl Debug,
) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::invalid_value(key, expected, actual)) }
}

/// Requires a finite number that is not negative.
pub(crate) fn require_size(value: f32, key: &'static str) -> Result<(), Error> {
    require_value(value.is_finite() && value >= 0.0, key, "a number, 0 or more", value)
}

/// Requires a number from 0 to 1.
pub(crate) fn require_fraction(value: f32, key: &'static str) -> Result<(), Error> {
    require_value((0.0..=1.0).contains(&value), key, "a number from 0 to 1", value)
}

/// Requires a vector that can be normalized.
pub(crate) fn require_direction(direction: glam::Vec3, key: &'static str) -> Result<(), Error> {
    let is_valid = direction.try_normalize().is_some();
    require_value(is_valid, key, "three numbers that are not all 0", direction.to_array())
}

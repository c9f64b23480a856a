//! The renderer's error types.

mod shader;

pub use shader::ShaderError;

use std::fmt::Debug;

/// Why the renderer rejected a call. A rejected call leaves the renderer unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An invalid setting or model.
    #[error(transparent)]
    Data(#[from] kagee_data::Error),
    /// An error in a material's custom shader.
    #[error(transparent)]
    Shader(Box<ShaderError>),
    /// A handle to something that was removed, or that belongs to another renderer.
    #[error("this {0} was removed, or belongs to another renderer")]
    Stale(&'static str),
    /// A render target that does not match its view.
    #[error("{0}")]
    Target(String),
    /// A resource that exceeds a device limit.
    #[error("this graphics device cannot hold {0}")]
    Limit(String),
    /// A call that is invalid in the current state.
    #[error("{0}")]
    Usage(&'static str),
}

impl From<ShaderError> for Error {
    fn from(error: ShaderError) -> Self {
        Self::Shader(Box::new(error))
    }
}

impl Error {
    /// Unless `is_valid`, returns the error "`key` must be `expected`, got `actual`".
    #[inline]
    pub(crate) fn check_value(
        is_valid: bool,
        key: &'static str,
        expected: &'static str,
        actual: impl Debug,
    ) -> Result<(), Self> {
        if is_valid { Ok(()) } else { Err(kagee_data::Error::invalid_value(key, expected, actual).into()) }
    }
}

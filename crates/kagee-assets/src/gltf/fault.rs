//! A problem on its way out, gathering the place where it was found.

use crate::Error;
use std::fmt::Display;

pub(super) type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// In the model itself.
    Here { problem: String, advice: &'static str },
    /// In a file that it names.
    Elsewhere(Error),
}

impl Fault {
    pub fn new(problem: impl Display, advice: &'static str) -> Self {
        Self::Here { problem: problem.to_string(), advice }
    }

    /// The file breaks the specification.
    pub fn damaged(problem: impl Display) -> Self {
        Self::new(problem, "export the model again")
    }

    /// The file ends early.
    pub fn cut_off(problem: impl Display) -> Self {
        Self::new(problem, "copy, download or export it again")
    }

    pub fn into_error(self, model: String) -> Error {
        match self {
            Self::Elsewhere(missing @ Error::Missing { .. }) => missing.wanted_by(model),
            fault => Error::invalid(model, fault.to_string()),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Here { problem, advice } => write!(formatter, "{problem}; {advice}"),
            Self::Elsewhere(error) => error.fmt(formatter),
        }
    }
}

impl From<crate::image::Problem> for Fault {
    fn from(problem: crate::image::Problem) -> Self {
        Self::new(problem.what, problem.advice)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Elsewhere(error)
    }
}

impl From<kagee_data::Error> for Fault {
    fn from(error: kagee_data::Error) -> Self {
        Self::damaged(error)
    }
}

/// Does `work`, and puts `place` before any problem that it finds.
pub(super) fn within<T>(place: impl Display, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|fault| match fault {
        Fault::Here { problem, advice } => Fault::new(format_args!("{place}: {problem}"), advice),
        elsewhere => elsewhere,
    })
}

/// Something's kind, index and name, as in `node 3 "Sword"`.
#[derive(Clone, Copy)]
pub(super) struct Named<'a>(pub &'static str, pub usize, pub &'a str);

impl Display for Named<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self(kind, index, "") => write!(f, "{kind} {index}"),
            Self(kind, index, name) => write!(f, "{kind} {index} {name:?}"),
        }
    }
}

/// A file that could not be read, named as the user would look for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No such file. A source that fetches files on demand can supply it and try again.
    #[error("cannot find {path}{}; {}", named_by(wanted_by), advice(similar))]
    Missing {
        /// The file that was wanted.
        path: String,
        /// The model that names it, if one does.
        wanted_by: Option<String>,
        /// A file beside it whose name differs only in case.
        similar: Option<String>,
    },
    /// A file that is there, but cannot be opened or makes no sense.
    #[error("{path}: {problem}")]
    Invalid {
        /// The file.
        path: String,
        /// Where in it, what is wrong, and what to do.
        problem: String,
    },
}

impl Error {
    /// There is no file at `path`.
    pub fn missing(path: impl Into<String>) -> Self {
        Self::Missing { path: path.into(), wanted_by: None, similar: None }
    }

    /// The file at `path` has a `problem`.
    pub fn invalid(path: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), problem: problem.into() }
    }

    /// The same error, saying of a missing file that `file` names it.
    pub(crate) fn wanted_by(self, file: String) -> Self {
        match self {
            Self::Missing { path, similar, .. } => Self::Missing { path, wanted_by: Some(file), similar },
            other => other,
        }
    }
}

fn named_by(model: &Option<String>) -> String {
    model.as_ref().map(|model| format!(", which {model} needs")).unwrap_or_default()
}

fn advice(similar: &Option<String>) -> String {
    match similar {
        Some(name) => format!("there is a {name:?}, so make the upper and lower case of the names agree"),
        None => "check the name, or put the file there".to_owned(),
    }
}

//! Why a command failed, and the exit status that says so.

use crate::terminal;
use std::{fmt::Display, path::Path, process::ExitCode};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Arguments that do not go together.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Scene(#[from] kagee_scene::Problems),
    #[error(transparent)]
    Renderer(#[from] kagee::Error),
    #[error(transparent)]
    Gpu(#[from] kagee_offscreen::Error),
    #[error(transparent)]
    Bake(#[from] kagee_bake::Error),
    #[error(transparent)]
    Viewer(#[from] kagee_viewer::Error),
}

impl Error {
    pub fn writing(file: &Path, cause: impl Display) -> Self {
        Self::Failed(format!(
            "cannot write {}: {cause}; check that there is room and permission",
            file.display()
        ))
    }

    pub fn report(self) -> ExitCode {
        match &self {
            Self::Scene(problems) => terminal::problems(problems),
            other => terminal::say(&format!("error: {other}")),
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

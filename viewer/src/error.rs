//! What can go wrong.

use std::fmt::Display;
use std::path::Path;

use reprise_sim::cli::hints::{describe, describe_recording};
use reprise_sim::{RecordingError, ScenarioError};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", describe(.0))]
    Engine(#[from] reprise_sim::Error),
    #[error("{}", describe_recording(.0))]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    #[error("{0}")]
    Message(String),
}

impl Error {
    /// Names the file of the scene, if the error is about that.
    pub fn in_scenario(self, path: &Path) -> Self {
        match self {
            Self::Engine(error) => error.in_scenario(path).into(),
            other => other,
        }
    }

    pub fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Message(format!("cannot write {}: {cause}", path.display()))
    }
}

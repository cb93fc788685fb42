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

    /// For a recording that could not be written, and is discarded.
    #[cfg(target_family = "wasm")]
    pub fn without_remains(self) -> Self {
        match self {
            Self::Engine(reprise_sim::Error::Recording(error)) | Self::Recording(error) => {
                error.without_remains().into()
            }
            other => other,
        }
    }

    pub fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Message(format!("cannot write {}: {cause}", path.display()))
    }
}

/// Only its text passes from a worker to the page.
#[cfg(target_family = "wasm")]
impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

#[cfg(target_family = "wasm")]
impl<'de> serde::Deserialize<'de> for Error {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(from).map(Self::Message)
    }
}

//! Why a command failed.

use std::fmt;
use std::io::{self, ErrorKind};

use crate::cli::hints::describe;
use crate::{Error, ScenarioError};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    Library(Error),
    Message(String),
}

impl Failure {
    /// The reader of standard output has all that it wants.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Library(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Library(error) => f.write_str(&describe(error)),
            Self::Message(message) => f.write_str(message),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<ScenarioError> for Failure {
    fn from(error: ScenarioError) -> Self {
        Self::Library(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

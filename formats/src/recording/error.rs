//! What can go wrong with a recording.

use std::io;
use std::path::{Path, PathBuf};

/// Why a recording could not be read or written. The message names the file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct RecordingError {
    path: PathBuf,
    problem: Problem,
}

#[doc(hidden)]
impl RecordingError {
    pub fn new(path: &Path, problem: Problem) -> Self {
        Self { path: path.to_owned(), problem }
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// For a caller that discards what a failed write has left: the message no longer speaks of it.
    #[must_use]
    pub fn without_remains(mut self) -> Self {
        if let Problem::Write(_, remains) = &mut self.problem {
            *remains = Remains::Unknown;
        }
        self
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("cannot write: {0}{advice}", advice = .1.describe())]
    Write(io::Error, Remains),
    #[error("not a Reprise recording")]
    NotARecording,
    #[error("the recording was cut off before its scenario; run it again")]
    NoStart,
    #[error("{0} is newer than this program reads; install a newer Reprise")]
    Newer(String),
    #[error("{what} is damaged at offset {offset}: {reason}")]
    Damaged { what: String, offset: u64, reason: String },
    #[error("there is no {0}")]
    Missing(String),
    #[error("another process is writing it")]
    Locked,
    #[error("{0}")]
    Protected(&'static str),
    #[error("it is the input {}; the output needs a file of its own", .0.display())]
    IsInput(PathBuf),
    #[error("it is an unfinished recording")]
    Unfinished,
    #[error("it was replaced by another recording")]
    Replaced,
}

/// What a write that failed has left in the file, which decides how to go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remains {
    /// Less than the scenario, from which a run would be resumed.
    Nothing,
    EarlierFile,
    Recording,
    EventLog,
    /// It is a pipe or a device, or has been discarded.
    Unknown,
}

impl Remains {
    fn describe(self) -> &'static str {
        match self {
            Self::Nothing => "; nothing was recorded, so run it again where there is room",
            Self::EarlierFile => "; the earlier file is unchanged",
            Self::Recording | Self::EventLog => "; what was written opens",
            Self::Unknown => "",
        }
    }
}

/// Bytes that pass their checksum but make no sense.
#[derive(Debug)]
pub(super) struct Malformed(pub String);

impl Malformed {
    pub fn unless(is_valid: bool, reason: &str) -> Result<(), Self> {
        if is_valid { Ok(()) } else { Err(reason.into()) }
    }
}

impl From<&str> for Malformed {
    fn from(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

impl From<crate::scenario::ScenarioError> for Malformed {
    fn from(error: crate::scenario::ScenarioError) -> Self {
        Self(error.to_string())
    }
}

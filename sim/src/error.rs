//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use reprise_formats::recording::RecordingError;
#[cfg(feature = "options")]
pub(crate) use reprise_formats::recording::{Problem, Remains};
use reprise_formats::scenario::ScenarioError;
use reprise_formats::snapshot::EventKind;

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scenario is malformed.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The scenario or an input asks for something that has no valid meaning.
    #[error("{0}")]
    Refused(String),
    /// The physics cannot go on.
    #[error("stopped at t = {time}: {reason}")]
    Stopped {
        /// The time reached.
        time: f64,
        /// The bodies and the likely cause.
        reason: String,
    },
    /// A recording cannot be read or written.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// A replay does not give what the recording holds.
    #[error("the replay differs at t = {time}: {reason}")]
    Diverged {
        /// The first time at which it was seen to differ.
        time: f64,
        /// The file, and what differs.
        reason: String,
    },
    /// The threads, instruction set or GPU asked for cannot be had.
    #[error("{0}")]
    Machine(String),
    /// Parts of a recording are damaged. Each was reported as a [`Warning`](crate::Warning), and
    /// the others were read.
    #[error("{} is damaged; its other parts can still be read", .0.display())]
    Damaged(PathBuf),
    /// The file holds a run of another scenario, so it was neither continued nor replaced.
    #[error("{} is a recording of another scenario", .0.display())]
    OtherScenario(PathBuf),
    /// The file holds only events, and the call needs frames or checkpoints.
    #[error("{} holds only events", .0.display())]
    EventsOnly(PathBuf),
    /// An unfinished recording of a live run can be resumed only with a duration.
    #[error("{} has reached t = {reached} and has no end time", path.display())]
    NoEndTime {
        /// The recording.
        path: PathBuf,
        /// The time of its last record.
        reached: f64,
    },
    /// A run that `run.stop` or `growth.until_pressure` has ended is over, whatever its duration. A
    /// fork goes on from there.
    #[error("{} ended at t = {time} {}", path.display(), ending(*kind))]
    EndedByEvent {
        /// The recording.
        path: PathBuf,
        /// The time of its last frame.
        time: f64,
        /// The kind of the event.
        kind: EventKind,
    },
    /// Velocities were asked of a frame that was recorded without them.
    #[doc(hidden)]
    #[error("{}: without record.velocities, frame {frame} has none", path.display())]
    NoVelocities { path: PathBuf, frame: usize },
    /// The machine's cancellation was set. A run can go on as after an interruption.
    #[doc(hidden)]
    #[error("cancelled")]
    Cancelled,
    /// An export, or another file that is no recording, cannot be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// Names the file that a scene came from, in an error from building it. A [`Scenario`] does not
    /// know its file. Errors about anything else stay as they are.
    ///
    /// [`Scenario`]: crate::Scenario
    #[doc(hidden)]
    #[must_use]
    pub fn in_scenario(self, path: &Path) -> Self {
        let named = |reason| format!("{}: {reason}", path.display());
        match self {
            Self::Scenario(ScenarioError(reason)) => ScenarioError(named(reason)).into(),
            Self::Refused(reason) => Self::Refused(named(reason)),
            Self::Stopped { time, reason } => Self::Stopped { time, reason: named(reason) },
            other => other,
        }
    }

    /// Like [`Self::in_scenario`], if the scenario came from a file.
    #[doc(hidden)]
    #[must_use]
    pub fn in_any_scenario(self, path: Option<impl AsRef<Path>>) -> Self {
        match path {
            Some(path) => self.in_scenario(path.as_ref()),
            None => self,
        }
    }

    /// For `map_err`, so that the message names the file.
    pub(crate) fn in_file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io(io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}

fn ending(kind: EventKind) -> String {
    match kind {
        EventKind::Pressure => "by growth.until_pressure".to_owned(),
        _ => format!("with the event {:?}, as run.stop asks", kind.name()),
    }
}

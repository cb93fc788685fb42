//! What can go wrong.

use reprise_formats::recording::RecordingError;
use reprise_formats::scenario::ScenarioError;

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scenario is malformed.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The scenario or an input asks for something that has no sound meaning.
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
}

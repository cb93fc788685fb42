//! What users should know of a run or a recording, but is no reason to stop.

use std::fmt;

/// Something that did not go as the user may expect. `Display` gives a sentence for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// An input could not be applied when its time came, and changed nothing.
    #[non_exhaustive]
    InputRefused {
        /// Its position among all the inputs of the run.
        number: u32,
        /// When it was due.
        time: f64,
        /// Why it was refused.
        reason: String,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InputRefused { number, time, reason } => {
                write!(f, "input {number} at t = {time} did nothing: {reason}")
            }
        }
    }
}

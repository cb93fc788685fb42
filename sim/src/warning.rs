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
    /// A part of a recording cannot be read, and was passed over.
    #[non_exhaustive]
    Damaged {
        /// The file, the record and its offset.
        reason: String,
    },
    /// An export of events lacks those that `record.events` left out. An exact one has them.
    EventsNotRecorded,
    /// An exported scenario lacks some later inputs, which could not be applied from its start on.
    #[non_exhaustive]
    InputsLeftOut {
        /// How many.
        count: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InputRefused { number, time, reason } => {
                write!(f, "input {number} at t = {time} did nothing: {reason}")
            }
            Self::Damaged { reason } => f.write_str(reason),
            Self::EventsNotRecorded => f.write_str("record.events left some kinds of event out"),
            Self::InputsLeftOut { count } => write!(
                f,
                "later inputs that could do nothing are left out ({count}), such as those for a \
                 body that is not there or for adding a species that is"
            ),
        }
    }
}

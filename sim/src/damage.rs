//! Reading on past the damaged parts of a recording.

use reprise_formats::recording::{Reader, RecordingError};

use crate::error::Error;
use crate::observer::Observer;
use crate::warning::Warning;

/// Warns of each damaged part as it is met, and fails at the end if there was any.
#[derive(Default)]
pub(crate) struct DamageReport {
    /// One damaged record spoils the frames that depend on it, each with the same message.
    last: Option<Warning>,
}

impl DamageReport {
    /// What was read, unless it is damaged.
    pub fn check<T>(
        &mut self,
        read: Result<T, RecordingError>,
        observer: &mut dyn Observer,
    ) -> Option<T> {
        read.map_err(|error| self.add(&error, observer)).ok()
    }

    pub fn add(&mut self, error: &RecordingError, observer: &mut dyn Observer) {
        let warning = Warning::Damaged { reason: error.to_string() };
        if self.last.as_ref() != Some(&warning) {
            observer.warning(self.last.insert(warning));
        }
    }

    pub fn finish(self, reader: &Reader) -> Result<(), Error> {
        self.last.map_or(Ok(()), |_| Err(Error::Damaged(reader.path().to_owned())))
    }
}

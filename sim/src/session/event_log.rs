//! A second file that holds only the events of a run.

use std::path::Path;

use reprise_formats::platform;
use reprise_formats::recording::Reader;

use super::{Output, Session};
use crate::error::Error;

/// The output for the events of a run that is recorded to `recording`. Call it before the session
/// starts, so that a bad path leaves the recording as it is.
pub fn event_log_output(path: &Path, recording: &Output, resumes: bool) -> Result<Output, Error> {
    if platform::is_same_file(path, &recording.path) {
        return Err(Error::Refused("the event log needs a file of its own".to_owned()));
    }
    // The log of a stopped run is unfinished, and is written again from the recording.
    let is_earlier_log = resumes && Reader::open(path).is_ok_and(|log| log.is_event_log());
    let output = Output::new(path).force(recording.force || is_earlier_log);
    output.probe()?;
    Ok(output)
}

impl Session {
    /// Keeps the events in a file of their own as well.
    #[doc(hidden)]
    pub fn log_events_to(&mut self, output: &Output) -> Result<(), Error> {
        Ok(self.recorder.log_events_to(output.lock()?)?)
    }
}

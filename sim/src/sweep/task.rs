//! One run of a sweep, with all that another process needs to do it.

use std::path::{Path, PathBuf};

use reprise_formats::platform;
use reprise_formats::recording::{Output, Problem, check_not_input};
use reprise_formats::scenario::Document;

use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress};
use crate::session::Session;

pub struct Task {
    pub scenario: Document,
    pub overrides: Vec<String>,
    pub output: Output,
}

/// How a job ended, if not with an error.
pub enum Ending {
    Complete,
    Interrupted,
    /// Another process is running it.
    Locked(Error),
}

/// The file that holds the message of a run that failed.
pub(super) fn failure_path(recording: &Path) -> PathBuf {
    recording.with_extension("failed")
}

impl Task {
    /// Runs, resumes or skips it. A failure is left in a file, for whoever writes the summary.
    pub fn run(self, machine: &Machine, observer: &mut dyn Observer) -> Result<Ending, Error> {
        let Self { scenario, overrides, output } = self;
        let (failure, file) = (failure_path(&output.path), scenario.path().cloned());
        if platform::exists(&failure) {
            platform::remove_file(&failure).map_err(Error::in_file(&failure))?;
        }
        let attempt = || {
            let (scenario, files) = scenario.read(&overrides)?;
            check_not_input(&output.path, files)?;
            let session = Session::start_or_resume(&scenario, &output, machine);
            session.map_err(|error| error.in_any_scenario(file))?.run(observer)
        };
        match attempt() {
            Ok(Progress::Interrupted) | Err(Error::Cancelled) => Ok(Ending::Interrupted),
            Ok(_) => Ok(Ending::Complete),
            Err(Error::Recording(error)) if matches!(error.problem(), Problem::Locked) => {
                Ok(Ending::Locked(error.into()))
            }
            Err(error) => {
                platform::write_atomically(&failure, error.to_string().as_bytes())
                    .map_err(Error::in_file(&failure))?;
                Err(error)
            }
        }
    }
}

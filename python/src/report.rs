//! The library's errors and warnings as Python's, with the call that gets past them.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use reprise_formats::printable;
use reprise_formats::recording::{Problem, Remains};
use reprise_sim::{Error, Warning};

pyo3::import_exception!(reprise_sim._errors, ScenarioError);
pyo3::import_exception!(reprise_sim._errors, RecordingError);
pyo3::import_exception!(reprise_sim._errors, SimulationError);

pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = describe(&error);
    match error {
        Error::Scenario(_) | Error::Refused(_) => ScenarioError::new_err(message),
        Error::Stopped { .. } | Error::Machine(_) => SimulationError::new_err(message),
        Error::Io(error) => error.into(),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => RecordingError::new_err(message),
    }
}

/// For a value that is wrong before the library sees it.
pub fn refusal(message: impl Into<String>) -> PyErr {
    exception(Error::Refused(message.into()))
}

pub fn describe(error: &Error) -> String {
    let hint = match error {
        Error::Recording(error) => match error.problem() {
            Problem::Write(_, Remains::Recording) => ", and its resume() continues it",
            Problem::Unfinished => ", which its resume() can continue; force=True replaces it",
            Problem::Protected(_) => "; force=True replaces it",
            Problem::Locked => ", or a Simulation that is still to be closed",
            _ => "",
        },
        Error::OtherScenario(_) => "; force=True replaces it",
        Error::EventsOnly(_) => "; events() reads it",
        Error::NoEndTime { .. } => "; give resume() a duration",
        Error::EndedByEvent { .. } => "; a fork() at that time goes on from there",
        Error::NoVelocities { .. } => "; exact=True finds them by replay",
        _ => "",
    };
    printable::line(&format!("{error}{hint}")).into_owned()
}

pub fn describe_warning(warning: &Warning) -> String {
    let hint = match warning {
        Warning::HugeEventLog { .. } => ", and events(exact=True) still finds them",
        Warning::UnusedCell { .. } => "; `sim import` prints a scenario that has it",
        Warning::EventsNotRecorded | Warning::VelocitiesNotRecorded => {
            "; exact=True finds them by replay"
        }
        _ => "",
    };
    format!("{warning}{hint}")
}

/// Fails if a filter turns the warning into an exception.
pub fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    let message = printable::line(message);
    py.import("reprise_sim._errors")?.call_method1("warn", (message,)).map(drop)
}

pub fn warn_of(py: Python<'_>, warnings: impl IntoIterator<Item = Warning>) -> PyResult<()> {
    warnings.into_iter().try_for_each(|warning| warn(py, &describe_warning(&warning)))
}

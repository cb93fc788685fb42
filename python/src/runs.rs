//! Starters, and the calls that record a run to its end.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyMapping;
use reprise_sim::session::check_not_input;
use reprise_sim::starters::{STARTERS, named};
use reprise_sim::{Error, Fork, Output, Session};

use crate::options::Options;
use crate::report::{exception, refusal};
use crate::supervisor::{Monitor, call};
use crate::values::{self, argument};

#[pyfunction]
pub fn starters() -> Vec<(&'static str, &'static str)> {
    STARTERS.iter().map(|starter| (starter.name, starter.summary())).collect()
}

#[pyfunction]
pub fn starter<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    let table: toml::Table = named(name).map_err(exception)?.text.parse().expect("it is tested");
    values::to_python(py, &table.into())
}

#[pyfunction]
pub fn run(
    scenario: &Bound<'_, PyAny>,
    set: Option<&Bound<'_, PyAny>>,
    path: PathBuf,
    force: bool,
    resume: bool,
    options: Options<'_>,
) -> PyResult<()> {
    let (document, set) = (values::document(scenario, PathBuf::new())?, values::assignments(set)?);
    call(scenario.py(), &options, |machine, monitor| {
        let file = document.path().cloned();
        let (scenario, files) = document.read(&set)?;
        check_not_input(&path, files)?;
        let start = if resume { Session::start_or_resume } else { Session::start };
        let session = start(&scenario, &Output::new(path).force(force), machine);
        record(session.map_err(|error| error.in_any_scenario(file))?, monitor)
    })
}

#[pyfunction]
pub fn resume(
    py: Python<'_>,
    path: PathBuf,
    duration: Option<f64>,
    options: Options<'_>,
) -> PyResult<()> {
    call(py, &options, |machine, monitor| {
        record(Session::resume(path, duration, machine)?, monitor)
    })
}

/// How a fork differs from its parent.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Changes<'py> {
    set: Option<Bound<'py, PyAny>>,
    perturb: Bound<'py, PyAny>,
    seed: Bound<'py, PyAny>,
    /// Each with its time, its action and its other keys.
    inputs: Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyMapping>)>,
    inputs_file: Option<PathBuf>,
    duration: Bound<'py, PyAny>,
}

impl Changes<'_> {
    fn at(self, time: f64) -> PyResult<Fork> {
        let mut fork = Fork::at(time).set(values::assignments(self.set.as_ref())?);
        match (argument("perturb", &self.perturb)?, argument("seed", &self.seed)?) {
            (Some(distance), seed) => fork = fork.perturb(distance, seed),
            (None, Some(_)) => return Err(refusal("the seed of a fork is for perturb")),
            (None, None) => {}
        }
        for (time, action, keys) in &self.inputs {
            let action: String = argument("input.action", action)?;
            fork = fork.input(argument("input.time", time)?, values::input(&action, keys)?);
        }
        fork = self.inputs_file.into_iter().fold(fork, Fork::inputs_from);
        let duration: Option<f64> = argument("duration", &self.duration)?;
        Ok(duration.into_iter().fold(fork, Fork::duration))
    }
}

#[pyfunction]
pub fn fork(
    py: Python<'_>,
    parent: PathBuf,
    time: f64,
    path: PathBuf,
    changes: Changes<'_>,
    force: bool,
    options: Options<'_>,
) -> PyResult<()> {
    let (fork, output) = (changes.at(time)?, Output::new(path).force(force));
    call(py, &options, |machine, monitor| {
        record(Session::fork(parent, &fork, &output, machine)?, monitor)
    })
}

fn record(mut session: Session, mut monitor: &Monitor) -> Result<(), Error> {
    monitor.begin(session.simulation().time(), session.end_time());
    session.run(&mut monitor).map(drop)
}

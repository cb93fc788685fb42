//! The plan and the summary of a sweep, and its runs as tasks for any executor.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};
use reprise_formats::platform::exists;
use reprise_sim::cli::progress_bar;
use reprise_sim::sweep::{self, Axis, Ending, Job, Part, Share, Task};
use reprise_sim::{Cancellation, Output, Warning, WarningLog};

use crate::bar::Display;
use crate::options::Options;
use crate::report::{describe, describe_warning, exception, refusal, warn};
use crate::supervisor::{supervise, wait};
use crate::{arrays, values};

/// A warning, and whether all runs have it.
type Message = (String, bool);

#[pyclass(frozen, module = "reprise_sim._native")]
pub struct Sweep {
    sweep: sweep::Sweep,
    jobs: Vec<Job>,
    threads: Option<usize>,
    bar: ProgressBar,
    display: Option<Display>,
    shown: Mutex<BTreeSet<String>>,
}

/// The arguments of `sweep` that decide its runs.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Plan<'py> {
    scenario: Bound<'py, PyAny>,
    set: Option<Bound<'py, PyAny>>,
    vary: Option<Bound<'py, PyAny>>,
    seeds: Bound<'py, PyAny>,
    folder: PathBuf,
    discard: Bound<'py, PyAny>,
    force: Bound<'py, PyAny>,
}

impl Plan<'_> {
    fn checked(self) -> PyResult<sweep::Sweep> {
        let seeds: i64 = values::argument("seeds", &self.seeds)?;
        let discard: f64 = values::argument("discard", &self.discard)?;
        if seeds < 1 {
            return Err(refusal(format!("seeds must be 1 or more, not {seeds}")));
        }
        if !(0.0..f64::INFINITY).contains(&discard) {
            return Err(refusal(format!("discard must be a time of 0 or more, not {discard}")));
        }
        let axes = values::dotted_items("vary", self.vary.as_ref())?;
        Ok(sweep::Sweep {
            scenario: values::document(&self.scenario, PathBuf::new())?,
            overrides: values::assignments(self.set.as_ref())?,
            axes: axes.iter().map(|(key, values)| axis(key, values)).collect::<PyResult<_>>()?,
            seeds: seeds.try_into().unwrap_or(u32::MAX),
            folder: self.folder,
            discard,
            force: values::argument("force", &self.force)?,
        })
    }
}

fn axis(key: &str, list: &Bound<'_, PyAny>) -> PyResult<Axis> {
    let is_list = !list.is_instance_of::<PyString>() && list.cast::<PyMapping>().is_err();
    let items = list.try_iter().ok().filter(|_| is_list);
    let items = items.ok_or_else(|| refusal(format!("vary needs a list of values for {key}")))?;
    // One more than a sweep may have is enough to have it refused.
    let items = items.take(reprise_formats::limits::MAX_SWEEP_RUNS + 1);
    let values: Vec<_> = items.map(|item| values::setting(key, &item?)).collect::<PyResult<_>>()?;
    Axis::of_values(key, &values).map_err(|reason| refusal(format!("vary {key}: {reason}")))
}

#[pymethods]
impl Sweep {
    /// Lists the runs, and makes the folder.
    #[new]
    fn new(py: Python<'_>, plan: Plan<'_>, options: Options<'_>) -> PyResult<Self> {
        let (sweep, threads) = (plan.checked()?, options.hardware()?.threads);
        let list = || sweep.jobs().and_then(|jobs| sweep.create_folder().map(|()| jobs));
        let jobs = py.detach(list).map_err(exception)?;
        let bar = progress_bar::of_runs(jobs.len());
        let display = options.bar_stream.map(|stream| Display::new(&bar, &stream)).transpose()?;
        Ok(Self { sweep, jobs, threads, bar, display, shown: Mutex::default() })
    }

    /// For each run, its overrides and its recording.
    fn jobs(&self) -> Vec<(Vec<String>, PathBuf)> {
        self.jobs.iter().map(|job| (self.sweep.overrides_of(job), job.path.clone())).collect()
    }

    /// The threads of each run that goes side by side on this computer.
    fn local_threads(&self) -> PyResult<Vec<usize>> {
        let share = Share::new(Some(Part::ALL), false, |name| std::env::var(name).ok());
        Ok(share.map_err(refusal)?.threads_by_machine(self.threads, self.jobs.len()))
    }

    /// Shows the bar before any run has ended.
    fn start(&self, py: Python<'_>) -> PyResult<()> {
        self.display.as_ref().map_or(Ok(()), |display| {
            self.bar.tick();
            display.flush(py)
        })
    }

    /// Counts a run as ended, and passes its warnings on.
    fn ended(&self, py: Python<'_>, number: usize, messages: Vec<Message>) -> PyResult<()> {
        for (message, is_shared) in messages {
            let label = self.jobs[number].label(&self.sweep.axes);
            let message = if is_shared { message } else { format!("{label}: {message}") };
            if self.shown.lock().unwrap_or_else(PoisonError::into_inner).insert(message.clone()) {
                match &self.display {
                    Some(display) => display.suspend(py, || warn(py, &message))?,
                    None => warn(py, &message)?,
                }
            }
        }
        self.display.as_ref().map_or(Ok(()), |display| {
            self.bar.inc(1);
            display.flush(py)
        })
    }

    fn clear_bar(&self, py: Python<'_>) -> PyResult<()> {
        self.display.as_ref().map_or(Ok(()), |display| display.clear(py))
    }

    /// Writes the summary and returns it, unless a run has yet to end.
    fn summarize<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let (cancellation, log) = (&Cancellation::default(), &mut WarningLog::default());
        let summary = supervise(py, cancellation, log, None, |_| self.sweep.summarize(&self.jobs))?;
        if let Some(job) = summary.kept_for {
            warn(py, &format!("{}; force=True replaces it", self.sweep.why_kept(job)))?;
        }
        summary.columns.map(|columns| arrays::table(py, columns)).transpose()
    }
}

/// The attributes of Python's `Task`.
#[derive(FromPyObject)]
pub struct TaskFields<'py> {
    scenario: Bound<'py, PyAny>,
    directory: PathBuf,
    overrides: Vec<String>,
    path: PathBuf,
    force: bool,
    marker: PathBuf,
    options: Options<'py>,
}

/// Does one run for as long as the marker file is there, and returns what there is to say of it.
#[pyfunction]
pub fn run_task(py: Python<'_>, task: TaskFields<'_>) -> PyResult<Vec<Message>> {
    let TaskFields { overrides, marker, .. } = task;
    if !exists(&marker) {
        return Ok(Vec::new());
    }
    let (hardware, cancellation) = (task.options.hardware()?, Cancellation::default());
    let scenario = values::document(&task.scenario, task.directory)?;
    let task = Task { scenario, overrides, output: Output::new(task.path).force(task.force) };
    let tick = |py: Python<'_>| {
        cancellation.set(!exists(&marker) || cancellation.is_set());
        py.check_signals()
    };
    let mut log = WarningLog::default();
    let run = || task.run(&hardware.machine(&cancellation, &mut log)?, &mut log);
    let ending = match wait(py, &cancellation, tick, run)? {
        Ok(Ending::Complete | Ending::Interrupted) => None,
        Ok(Ending::Locked(error)) => Some(describe(&error)),
        Err(error) => Some(format!("failed: {}", describe(&error))),
    };
    let message = |warning: &Warning| (describe_warning(warning), is_shared(warning));
    Ok(log.warnings.iter().map(message).chain(ending.map(|it| (it, false))).collect())
}

fn is_shared(warning: &Warning) -> bool {
    warning.is_about_file() || matches!(warning, Warning::SoftwareGpu { .. })
}

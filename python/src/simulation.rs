//! A running scene.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyTuple};
use reprise_formats::platform::Instant;
use reprise_sim::export::stats_row;
use reprise_sim::session::{Steered, check_not_input};
use reprise_sim::{Cancellation, Error, Observer, Output, Progress, Stats, Subscription};
use reprise_sim::{Warning, WarningLog};

use crate::options::{Hardware, Options};
use crate::report::{SimulationError, exception, warn_of};
use crate::supervisor::{TICK, supervise};
use crate::{arrays, values};

#[pyclass(frozen, module = "reprise_sim._native")]
pub struct Simulation {
    /// Empty only while it is being closed.
    inner: Mutex<Option<Inner>>,
    hardware: Hardware,
    /// Its threads and its file are those of this process.
    process: u32,
}

struct Inner {
    run: Steered,
    cancellation: Cancellation,
    log: WarningLog,
    last_stats: Option<Stats>,
}

impl Inner {
    /// Runs `work` on this thread, without the GIL.
    fn call<T: Send>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut Steered, &mut WarningLog) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let outcome = py.detach(|| work(&mut self.run, &mut self.log));
        warn_of(py, self.log.warnings.drain(..))?;
        outcome.map_err(exception)
    }

    /// Most calls are short, and end before it would pay to hand them to another thread.
    fn advance(&mut self, py: Python<'_>, time: f64) -> PyResult<()> {
        let end = Instant::now() + TICK;
        if self.call(py, |run, log| run.advance(time, &mut Until(end, log)))?
            != Progress::Interrupted
        {
            return Ok(());
        }
        let Self { run, cancellation, log, .. } = self;
        supervise(py, cancellation, log, None, |mut monitor| {
            let machine = run.simulation().machine().clone();
            machine.install(|| run.advance(time, &mut monitor)).map(drop)
        })
    }
}

/// Keeps warnings, and interrupts at a time of the clock.
struct Until<'a>(Instant, &'a mut WarningLog);

impl Observer for Until<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        self.1.warning(warning);
    }

    fn keep_going(&mut self, _: f64) -> bool {
        Instant::now() < self.0
    }
}

impl Simulation {
    fn of(run: Steered, cancellation: Cancellation, hardware: Hardware) -> Self {
        let inner = Inner { run, cancellation, log: WarningLog::default(), last_stats: None };
        Self { inner: Mutex::new(Some(inner)), hardware, process: std::process::id() }
    }

    /// It does not wait, as the other user may be this very thread, in a signal handler.
    fn lock(&self) -> PyResult<MutexGuard<'_, Option<Inner>>> {
        let reason = match self.inner.try_lock() {
            _ if self.process != std::process::id() => "belongs to the process that made it",
            Ok(inner) => return Ok(inner),
            Err(TryLockError::WouldBlock) => "is in use by another call",
            Err(TryLockError::Poisoned(_)) => "has failed, and cannot go on",
        };
        Err(SimulationError::new_err(format!("the simulation {reason}")))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Inner) -> PyResult<T>) -> PyResult<T> {
        work(self.lock()?.as_mut().expect("closing puts it back"))
    }

    fn look<T>(&self, look: impl FnOnce(&reprise_sim::Simulation) -> T) -> PyResult<T> {
        self.with(|inner| Ok(look(inner.run.simulation())))
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        scenario: &Bound<'_, PyAny>,
        set: Option<&Bound<'_, PyAny>>,
        record: Option<PathBuf>,
        force: bool,
        options: Options<'_>,
    ) -> PyResult<Self> {
        let (document, set) =
            (values::document(scenario, PathBuf::new())?, values::assignments(set)?);
        let (hardware, cancellation) = (options.hardware()?, Cancellation::default());
        let log = &mut WarningLog::default();
        let run = supervise(scenario.py(), &cancellation, log, None, |mut monitor| {
            let file = document.path().cloned();
            let (scenario, files) = document.read(&set)?;
            record.as_ref().map_or(Ok(()), |path| check_not_input(path, files))?;
            let machine = hardware.machine_on_demand(&cancellation, &mut monitor)?;
            let output = record.map(|path| Output::new(path).force(force));
            Steered::start(&scenario, output.as_ref(), &machine, &mut monitor)
                .map_err(|error| error.in_any_scenario(file))
        })?;
        Ok(Self::of(run, cancellation, hardware))
    }

    fn advance(&self, py: Python<'_>, time: f64) -> PyResult<()> {
        self.with(|inner| {
            inner.advance(py, time).inspect_err(|_| {
                // The exception that is on its way says more than a second one would.
                let _ = inner.call(py, |run, log| run.complete_step(log));
            })
        })
    }

    fn apply(&self, action: &str, keys: &Bound<'_, PyMapping>) -> PyResult<()> {
        let input = values::input(action, keys)?;
        self.with(|inner| inner.call(keys.py(), |run, log| run.apply(&input, log)))
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        arrays::frame(py, self.look(reprise_sim::Simulation::snapshot)?)
    }

    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let row = self.with(|inner| {
            let now = inner.call(py, |run, _| Ok(run.stats()))?;
            let earlier = inner.last_stats.replace(now).unwrap_or(now);
            stats_row(&now, &earlier, inner.run.simulation().scenario().dimensions)
                .map_err(exception)
        })?;
        arrays::table(py, row)
    }

    fn time(&self) -> PyResult<f64> {
        self.look(reprise_sim::Simulation::time)
    }

    fn body_count(&self) -> PyResult<usize> {
        self.look(|simulation| simulation.sample().body_count())
    }

    fn state_hash(&self) -> PyResult<u64> {
        self.look(reprise_sim::Simulation::state_hash)
    }

    fn names(&self) -> PyResult<Vec<(u32, String)>> {
        self.look(|simulation| values::names(simulation.names()))
    }

    fn species(&self) -> PyResult<Vec<String>> {
        self.look(|it| it.rules().species.iter().map(|species| species.name.clone()).collect())
    }

    /// An independent copy, which is not recorded.
    fn branch(&self, py: Python<'_>) -> PyResult<Self> {
        let cancellation = Cancellation::default();
        let copy = self.with(|inner| {
            inner.call(py, |run, _| {
                run.simulation().branch_on(self.hardware.machine_on_demand(&cancellation, &mut ())?)
            })
        })?;
        Ok(Self::of(Steered::Unrecorded(Box::new(copy)), cancellation, self.hardware.clone()))
    }

    /// Completes the recording. A forked process leaves that to its parent.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        if self.process != std::process::id() {
            return Ok(());
        }
        let mut slot = self.lock()?;
        let inner = slot.take().expect("closing puts it back");
        let (run, outcome) = py.detach(|| inner.run.finish());
        *slot = Some(Inner { run, ..inner });
        outcome.map_err(exception)
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        // In a forked process, dropping it could write to the parent's file.
        if self.process != std::process::id() {
            std::mem::forget(std::mem::take(&mut self.inner));
        }
    }
}

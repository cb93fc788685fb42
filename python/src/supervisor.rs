//! Long calls. Only Python's own thread sees signals, so the work goes to another, and the caller
//! waits without the GIL and wakes to pass on warnings, progress and Ctrl-C.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use reprise_formats::platform::thread_pool;
use reprise_sim::cli::progress_bar::TimeBar;
use reprise_sim::{Cancellation, Error, Machine, Observer, Subscription, Warning, WarningLog};

use crate::bar::Display;
use crate::options::Options;
use crate::report::{exception, warn_of};

/// Between two looks at Python's signals.
pub const TICK: Duration = Duration::from_millis(50);

/// A call that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

/// What the work and the waiting thread share.
pub struct Monitor<'a> {
    cancellation: &'a Cancellation,
    log: Mutex<&'a mut WarningLog>,
    /// The bits of the time reached.
    time: AtomicU64,
    bar: OnceLock<TimeBar>,
}

impl Monitor<'_> {
    /// Gives the times that the bar runs between. Without this there is no bar.
    pub fn begin(&self, from: f64, to: Option<f64>) {
        self.time.store(from.to_bits(), Ordering::Relaxed);
        self.bar.get_or_init(|| TimeBar::new(from, to));
    }

    fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut self.log.lock().unwrap_or_else(PoisonError::into_inner).warnings)
    }

    fn report(
        &self,
        py: Python<'_>,
        stream: Option<&Py<PyAny>>,
        display: &mut Option<Display>,
    ) -> PyResult<()> {
        py.check_signals()?;
        let warnings = self.take_warnings();
        match display.as_ref().filter(|_| !warnings.is_empty()) {
            Some(display) => display.suspend(py, || warn_of(py, warnings))?,
            None => warn_of(py, warnings)?,
        }
        let bar = self.bar.get().filter(|it| it.bar.elapsed() >= BAR_DELAY);
        let Some((bar, stream)) = bar.zip(stream) else { return Ok(()) };
        let display = match display {
            Some(display) => display,
            None => display.insert(Display::new(&bar.bar, stream.bind(py))?),
        };
        bar.show(f64::from_bits(self.time.load(Ordering::Relaxed)));
        display.flush(py)
    }
}

impl Observer for &Monitor<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).warning(warning);
    }

    fn keep_going(&mut self, time: f64) -> bool {
        self.time.store(time.to_bits(), Ordering::Relaxed);
        !self.cancellation.is_set()
    }
}

/// Runs `work` on a new machine. An exception in Python cancels it, and is raised once it has ended.
pub fn call<T: Send>(
    py: Python<'_>,
    options: &Options<'_>,
    work: impl FnOnce(&Machine, &Monitor) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (hardware, cancellation) = (options.hardware()?, &Cancellation::default());
    let stream = options.bar_stream.as_ref();
    supervise(py, cancellation, &mut WarningLog::default(), stream, |mut monitor| {
        work(&hardware.machine(cancellation, &mut monitor)?, monitor)
    })
}

/// Like [`call`], for work on a machine that has this cancellation. That is clear again afterwards.
pub fn supervise<T: Send>(
    py: Python<'_>,
    cancellation: &Cancellation,
    log: &mut WarningLog,
    bar_stream: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Monitor) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (log, time, bar) = (Mutex::new(log), AtomicU64::default(), OnceLock::new());
    let (monitor, mut display) = (Monitor { cancellation, log, time, bar }, None);
    let stream = bar_stream.map(Bound::as_unbound);
    let report = |py: Python<'_>| monitor.report(py, stream, &mut display);
    let outcome = wait(py, cancellation, report, || work(&monitor));
    cancellation.set(false);
    let cleared = display.map_or(Ok(()), |display| display.clear(py));
    let outcome = outcome?;
    cleared?;
    warn_of(py, monitor.take_warnings())?;
    outcome.map_err(exception)
}

/// Calls `tick` while `work` runs, and sets the cancellation once that fails.
pub fn wait<T: Send>(
    py: Python<'_>,
    cancellation: &Cancellation,
    mut tick: impl FnMut(Python<'_>) -> PyResult<()> + Send,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    // On a plain thread, the library's parallel loops would start rayon's global pool.
    let (worker, mut ticks) = (thread_pool(Some(1))?, Ok(()));
    let outcome = py.detach(|| {
        let (sender, receiver) = channel();
        worker.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) if ticks.is_ok() => {
                        ticks = Python::attach(&mut tick).inspect_err(|_| cancellation.set(true));
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    received => return received,
                }
            }
        })
    });
    ticks.map(|()| outcome.expect("the scope passes on a panic of the work"))
}

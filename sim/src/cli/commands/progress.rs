//! Following a run in a terminal, and stopping at a signal.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::failure::Outcome;
use super::print;
use crate::cli::hints::describe_warning;
use crate::cli::progress_bar::TimeBar;
use crate::{Observer, Subscription, Warning};

const REDRAW: Duration = Duration::from_millis(100);
/// An input that repeats may be refused each time.
const MAX_WARNINGS: u32 = 10;

/// Set by Ctrl-C or SIGTERM. A second signal ends the process at once.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn on_signals() -> Outcome<Self> {
        let interrupt = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, interrupt.0.clone())?;
            flag::register(signal, interrupt.0.clone())?;
        }
        // A file size limit then fails the write, as a full disk does, and does not kill.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        Ok(interrupt)
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Shows how far a run is, prints its warnings, and stops it when interrupted.
pub struct Monitor {
    progress: TimeBar,
    drawn: Instant,
    interrupt: Interrupt,
    prefix: String,
    warnings: u32,
}

impl Monitor {
    pub fn new(from: f64, to: Option<f64>, interrupt: Interrupt) -> Self {
        Self { progress: TimeBar::new(from, to), ..Self::hidden(String::new(), interrupt) }
    }

    /// Without a bar. Its warnings start with `prefix`.
    pub fn hidden(prefix: String, interrupt: Interrupt) -> Self {
        Self { progress: TimeBar::hidden(), drawn: Instant::now(), interrupt, prefix, warnings: 0 }
    }
}

impl Observer for Monitor {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        if let Warning::Damaged { .. } = warning {
            return self.progress.bar.suspend(|| print::Warnings.warning(warning));
        }
        // All the runs of a sweep read the same files.
        static SHOWN: Mutex<Vec<Warning>> = Mutex::new(Vec::new());
        if warning.is_about_file()
            && let Ok(mut shown) = SHOWN.lock()
        {
            if !shown.contains(warning) {
                shown.push(warning.clone());
                self.progress.bar.suspend(|| print::Warnings.warning(warning));
            }
            return;
        }
        let is_repeatable = matches!(warning, Warning::InputRefused { .. });
        self.warnings = self.warnings.saturating_add(is_repeatable.into());
        if !is_repeatable || self.warnings <= MAX_WARNINGS {
            let is_last = is_repeatable && self.warnings == MAX_WARNINGS;
            let more = if is_last { "; no more of these are shown" } else { "" };
            let message = format!("{}{}{more}", self.prefix, describe_warning(warning));
            self.progress.bar.suspend(|| print::warning(message));
        }
    }

    fn keep_going(&mut self, time: f64) -> bool {
        if !self.progress.bar.is_hidden() && self.drawn.elapsed() > REDRAW {
            self.drawn = Instant::now();
            self.progress.show(time);
        }
        !self.interrupt.is_set()
    }
}

//! Progress bars. They are drawn on standard error if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::export::PercentG;

const STEPS: f64 = 10_000.0;

fn bar(length: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Counts the runs of a sweep.
pub fn of_runs(count: usize) -> ProgressBar {
    bar(Some(count as u64), "{wide_bar} {pos}/{len} runs {eta:>4} left")
}

/// Shows the time that a run has reached.
pub struct TimeBar {
    pub bar: ProgressBar,
    span: (f64, Option<f64>),
}

impl TimeBar {
    pub fn new(from: f64, to: Option<f64>) -> Self {
        let bar = match to {
            Some(_) => bar(Some(STEPS as u64), "{wide_bar} {percent:>3}%  {msg:36} {eta:>4} left"),
            None => bar(None, "{spinner} {msg}"),
        };
        Self { bar, span: (from, to) }
    }

    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), span: (0.0, None) }
    }

    pub fn show(&self, time: f64) {
        let (from, to) = self.span;
        let rate = (time - from) / self.bar.elapsed().as_secs_f64();
        self.bar.set_position(to.map_or(0.0, |to| STEPS * (time - from) / (to - from)) as u64);
        self.bar.set_message(format!("t = {}, {} a second", PercentG(time), PercentG(rate)));
    }
}

//! An observer that writes each event with its state.

use std::io;

use reprise_formats::snapshot::{Event, Sample};

use crate::error::Error;
use crate::observer::{Observer, Progress, StateView, Subscription};

struct EventWriter<'a, F> {
    subscription: Subscription,
    write: F,
    /// Only its `keep_going` is used.
    observer: &'a mut dyn Observer,
    outcome: io::Result<()>,
}

/// Calls `write` for each event while `run` advances, and stops the run when that fails.
pub(super) fn write_events(
    subscription: Subscription,
    observer: &mut dyn Observer,
    write: impl FnMut(&Event, &dyn Sample) -> io::Result<()> + Send,
    run: impl FnOnce(&mut dyn Observer) -> Result<Progress, Error>,
) -> Result<Progress, Error> {
    let subscription = subscription.with_state();
    let mut writer = EventWriter { subscription, write, observer, outcome: Ok(()) };
    let progress = run(&mut writer)?;
    Ok(writer.outcome.map(|()| progress)?)
}

impl<F: FnMut(&Event, &dyn Sample) -> io::Result<()> + Send> Observer for EventWriter<'_, F> {
    fn subscription(&self) -> Subscription {
        self.subscription
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        if let (Ok(()), Some(StateView(state))) = (&self.outcome, state) {
            self.outcome = (self.write)(event, state);
        }
    }

    fn keep_going(&mut self, time: f64) -> bool {
        self.outcome.is_ok() && self.observer.keep_going(time)
    }
}

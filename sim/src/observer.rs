//! Following a run while it advances: events, warnings, progress and interruption.

use std::collections::BTreeSet;

use reprise_formats::snapshot::{BodyId, Event, EventKind, EventKinds, Sample, Snapshot};

use crate::machine::Cancellation;
use crate::warning::Warning;

/// Follows a run, and may interrupt it. Observing never changes a result.
///
/// Its methods are called one at a time, mostly on a thread of the [`Machine`](crate::Machine).
/// `()` ignores everything, and a `Vec<Event>` collects every event.
pub trait Observer: Send {
    /// The events to pass to [`Self::event`]. Asked once for each call that advances.
    fn subscription(&self) -> Subscription;

    /// Called for each event of the subscription, in order.
    ///
    /// With [`Subscription::with_state`], `state` is the exact state just after the event. A body
    /// that is removed, other than by an input, is still in it.
    fn event(&mut self, _event: &Event, _state: Option<StateView>) {}

    /// Called for what the user should know, but is no reason to stop.
    fn warning(&mut self, _warning: &Warning) {}

    /// Reports the time reached, after each step (under `hybrid`, some hundred small ones) and every
    /// few thousand events. Return `false` to interrupt the run.
    fn keep_going(&mut self, _time: f64) -> bool {
        true
    }
}

impl Observer for () {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }
}

impl Observer for Vec<Event> {
    fn subscription(&self) -> Subscription {
        Subscription::ALL
    }

    fn event(&mut self, event: &Event, _: Option<StateView>) {
        self.push(*event);
    }
}

/// The events that an [`Observer`] asks for.
#[derive(Clone, Copy, Debug)]
pub struct Subscription {
    pub(crate) kinds: EventKinds,
    pub(crate) state: bool,
    /// Return [`Progress::Settled`] at the last event, once nothing more can happen.
    pub(crate) stop_when_settled: bool,
    /// Return [`Progress::StoppedBy`] where `run.stop` ends the run, if that is not before this time.
    pub(crate) stops_from: f64,
}

impl Subscription {
    /// No events.
    pub const NONE: Self = Self::of(EventKinds::NONE);

    /// Events of every kind.
    pub const ALL: Self = Self::of(EventKinds::ALL);

    /// Events of these kinds.
    pub fn kinds(kinds: impl IntoIterator<Item = EventKind>) -> Self {
        Self::of(kinds.into_iter().collect())
    }

    /// Also passes the exact state with each event. A scene without collisions then finds its
    /// events on one thread.
    #[must_use]
    pub const fn with_state(self) -> Self {
        Self { state: true, ..self }
    }

    pub(crate) const fn of(kinds: EventKinds) -> Self {
        Self { kinds, state: false, stop_when_settled: false, stops_from: f64::INFINITY }
    }
}

/// The exact state of a running scene. Only the bodies that are asked for are copied.
#[derive(Clone, Copy)]
pub struct StateView<'a>(#[doc(hidden)] pub &'a dyn Sample);

impl StateView<'_> {
    /// All bodies.
    pub fn snapshot(self) -> Snapshot {
        self.0.snapshot()
    }

    /// One body, in row 0, if it exists at this instant.
    pub fn body(self, id: BodyId) -> Option<Snapshot> {
        self.0.body(id)
    }
}

/// How a call that advances ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It reached the time asked for, or the end of the run.
    Reached,
    /// The observer interrupted it. Advancing again gives the same results as if it had not, but
    /// until then the state may be in the middle of an instant or a step.
    Interrupted,
    /// No more events can happen in a run that has no duration. The time is that of the last one.
    Settled,
    /// An event of this kind has ended a [`Session`](crate::Session), as `run.stop` asks.
    StoppedBy(EventKind),
}

/// Keeps the warnings of a run that has no other observer.
#[derive(Default)]
pub struct WarningLog {
    /// In the order in which they came.
    pub warnings: Vec<Warning>,
    /// An input that repeats may be refused a billion times, so only the first is kept.
    refused_inputs: BTreeSet<u32>,
}

impl Observer for WarningLog {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        let is_new = match warning {
            Warning::InputRefused { number, .. } => self.refused_inputs.insert(*number),
            _ => true,
        };
        if is_new {
            self.warnings.push(warning.clone());
        }
    }
}

/// Passes everything on, and interrupts once the cancellation is set.
pub(crate) struct UntilCancelled<'a>(pub &'a mut dyn Observer, pub &'a Cancellation);

impl Observer for UntilCancelled<'_> {
    fn subscription(&self) -> Subscription {
        self.0.subscription()
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        self.0.event(event, state);
    }

    fn warning(&mut self, warning: &Warning) {
        self.0.warning(warning);
    }

    fn keep_going(&mut self, time: f64) -> bool {
        self.0.keep_going(time) && !self.1.is_set()
    }
}

/// Passes on only the progress, where a replay is a means to something else.
pub struct ProgressOnly<'a>(pub &'a mut dyn Observer);

impl Observer for ProgressOnly<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, time: f64) -> bool {
        self.0.keep_going(time)
    }
}

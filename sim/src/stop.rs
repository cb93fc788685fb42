//! Finding the first event of the kinds in `run.stop`.

use reprise_formats::snapshot::{Event, EventKind, EventKinds};

use crate::observer::{Observer, StateView, Subscription};
use crate::warning::Warning;

/// An event that ends the run, once its instant or its step is over.
#[derive(Clone, Copy)]
pub(crate) struct PendingStop {
    pub kind: EventKind,
    /// None for the end of the fixed step that is under way.
    pub time: Option<f64>,
}

/// What the run does after an event.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stepping {
    /// It returns at the end of the step.
    Fixed,
    /// It returns at the end of the instant.
    Adaptive,
    /// It flies on until it is interrupted, and has to be taken back.
    None,
}

/// Passes everything on to an observer, up to the end of the run. Only a run with `run.stop` has one.
pub(crate) struct StopObserver<'a> {
    pub observer: &'a mut dyn Observer,
    pub subscription: Subscription,
    pub kinds: EventKinds,
    pub stepping: Stepping,
    /// The events at this time come after the state at it.
    pub last_input_time: f64,
    pub found: Option<PendingStop>,
    /// The flight has gone past the end of the run.
    pub has_overrun: bool,
}

impl StopObserver<'_> {
    fn is_past_end(&mut self, time: f64) -> bool {
        let end = self.found.and_then(|stop| stop.time);
        self.has_overrun |= self.stepping == Stepping::None && end.is_some_and(|end| time > end);
        self.has_overrun
    }

    #[cold]
    fn note(&mut self, kind: EventKind, time: f64) {
        let end = if time == self.last_input_time { time.next_up() } else { time };
        let end = (self.stepping != Stepping::Fixed).then_some(end);
        if self.found.is_none() && end.is_none_or(|end| end >= self.subscription.stops_from) {
            self.found = Some(PendingStop { kind, time: end });
        }
    }
}

impl Observer for StopObserver<'_> {
    fn subscription(&self) -> Subscription {
        Subscription { kinds: self.subscription.kinds.union(self.kinds), ..self.subscription }
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        let kind = event.what.kind();
        if self.kinds.contains(kind) {
            self.note(kind, event.time);
        }
        if !self.is_past_end(event.time) && self.subscription.kinds.contains(kind) {
            self.observer.event(event, state);
        }
    }

    fn warning(&mut self, warning: &Warning) {
        if !matches!(*warning, Warning::Suspect { time, .. } if self.is_past_end(time)) {
            self.observer.warning(warning);
        }
    }

    fn keep_going(&mut self, time: f64) -> bool {
        !self.is_past_end(time) && self.observer.keep_going(time)
    }
}

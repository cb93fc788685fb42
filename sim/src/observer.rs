//! Following a run while it advances.

use reprise_formats::snapshot::{Event, EventKinds, Sample};

/// What a [`Observer`] asks for. None of it changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Subscription {
    pub kinds: EventKinds,
    /// Pass the exact state with each event. It costs the threads of a scene without collisions.
    pub state: bool,
    /// Return [`Progress::Settled`] at the last event, once nothing more can happen.
    pub stop_when_settled: bool,
}

impl Subscription {
    pub const NONE: Self = Self { kinds: EventKinds::NONE, state: false, stop_when_settled: false };
}

pub trait Observer: Send {
    /// Asked once for each call that advances.
    fn subscription(&self) -> Subscription;

    /// Events come in order. `state` is the one just after the event, if it was asked for; a body
    /// that leaves other than by an input is still in it.
    fn event(&mut self, event: &Event, state: Option<&dyn Sample>);

    /// An input could not be applied, and changed nothing.
    fn refused(&mut self, _number: u32, _time: f64, _reason: &str) {}

    /// Asked after each step, and every few thousand events.
    fn keep_going(&mut self, _time: f64) -> bool {
        true
    }
}

/// Watches nothing.
impl Observer for () {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn event(&mut self, _: &Event, _: Option<&dyn Sample>) {}
}

/// Collects every event.
impl Observer for Vec<Event> {
    fn subscription(&self) -> Subscription {
        Subscription { kinds: EventKinds::ALL, ..Subscription::NONE }
    }

    fn event(&mut self, event: &Event, _: Option<&dyn Sample>) {
        self.push(*event);
    }
}

/// How a call that advances ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reached,
    /// The observer said to stop. Advancing again goes on with the same results, but the state may
    /// be in the middle of an instant or a step: take no frame or checkpoint of it.
    Interrupted,
    /// Nothing more can happen, and the time is that of the last event.
    Settled,
}

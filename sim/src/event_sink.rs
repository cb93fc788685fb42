//! Passes the events and warnings of a world to an observer.

use reprise_formats::snapshot::{Event, EventKinds, Happening};

use crate::observer::{Observer, StateView, Subscription};
use crate::self_check::SelfCheck;
use crate::warning::Warning;
use crate::world::World;

pub(crate) struct EventSink<'a> {
    pub observer: &'a mut dyn Observer,
    pub subscription: Subscription,
    pub checks: &'a mut SelfCheck,
    /// The kinds of event that may end the run, which the subscription includes, and whether one has
    /// come. An integrator that takes many steps in one call then returns.
    pub stop_kinds: EventKinds,
    pub has_met_stop: bool,
}

impl<'a> EventSink<'a> {
    pub fn new(observer: &'a mut dyn Observer, checks: &'a mut SelfCheck) -> Self {
        Self {
            subscription: observer.subscription(),
            observer,
            checks,
            stop_kinds: EventKinds::NONE,
            has_met_stop: false,
        }
    }

    #[inline(always)]
    pub fn emit<const D: usize>(&mut self, world: &mut World<D>, what: Happening) {
        if !self.subscription.kinds.contains(what.kind()) {
            return;
        }
        self.has_met_stop |= self.stop_kinds.contains(what.kind());
        if self.subscription.state {
            world.bodies.drop_removed_rows();
        }
        self.observer.event(
            &Event { time: world.time, what },
            self.subscription.state.then_some(StateView(world)),
        );
    }

    /// Passes a warning on, unless its concern has been reported before.
    #[cold]
    pub fn warn(&mut self, warning: Warning) {
        if !matches!(warning, Warning::Suspect { concern, .. } if !self.checks.report(concern)) {
            self.observer.warning(&warning);
        }
    }

    pub fn keep_going(&mut self, time: f64) -> bool {
        self.observer.keep_going(time)
    }
}

//! Passes the events of a world to an observer that subscribes to them.

use reprise_formats::snapshot::{Event, Happening};

use crate::observer::{Observer, StateView, Subscription};
use crate::world::World;

pub(crate) struct EventSink<'a> {
    pub observer: &'a mut dyn Observer,
    pub subscription: Subscription,
}

impl<'a> EventSink<'a> {
    pub fn new(observer: &'a mut dyn Observer) -> Self {
        Self { subscription: observer.subscription(), observer }
    }

    #[inline(always)]
    pub fn emit<const D: usize>(&mut self, world: &mut World<D>, what: Happening) {
        if !self.subscription.kinds.contains(what.kind()) {
            return;
        }
        if self.subscription.state {
            world.bodies.drop_removed_rows();
        }
        self.observer.event(
            &Event { time: world.time, what },
            self.subscription.state.then_some(StateView(world)),
        );
    }

    pub fn keep_going(&mut self, time: f64) -> bool {
        self.observer.keep_going(time)
    }
}

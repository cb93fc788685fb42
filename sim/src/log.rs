//! Telling a watcher what happens in a world.

use reprise_formats::snapshot::{Event, Happening, Sample};

use crate::watch::{Wants, Watcher};
use crate::world::World;

pub(crate) struct Log<'a> {
    pub watcher: &'a mut dyn Watcher,
    pub wants: Wants,
}

impl<'a> Log<'a> {
    pub fn new(watcher: &'a mut dyn Watcher) -> Self {
        Self { wants: watcher.wants(), watcher }
    }

    #[inline(always)]
    pub fn tell<const D: usize>(&mut self, world: &mut World<D>, what: Happening) {
        if !self.wants.kinds.contains(what.kind()) {
            return;
        }
        if self.wants.state {
            world.bodies.drop_removed_rows();
        }
        self.watcher.event(
            &Event { time: world.time, what },
            self.wants.state.then_some(world as &dyn Sample),
        );
    }

    pub fn keep_going(&mut self, time: f64) -> bool {
        self.watcher.keep_going(time)
    }
}

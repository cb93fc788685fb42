//! Event-driven free flight: bodies move on exact lines or parabolas from one event to the next.

mod broad_phase;
mod contact;
mod event_loop;
mod event_queue;
mod obstacles;
mod predict;
mod predictor;
mod respawn;
mod respond;
mod rest;
mod scan;
mod stall;
mod surprises;

use fearless_simd::Level;

use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::StepContext;
use crate::observer::Progress;
use crate::world::World;
pub(crate) use contact::{Partner, resolve_contact};
use event_loop::EventLoop;
pub(crate) use obstacles::IN_WALL;
pub(crate) use predict::{APPROACHING, ROUND_OFF, TOUCHING};
pub(crate) use respawn::check_respawn_points;
pub(crate) use stall::StallGuard;

/// All that flight keeps between events. It is a cache: no result depends on it.
pub(crate) struct Flight<const D: usize> {
    level: Level,
    /// Made when it is first needed after an input.
    event_loop: Option<EventLoop<D>>,
    pub step: StepContext<D>,
}

impl<const D: usize> Flight<D> {
    pub fn new(level: Level) -> Self {
        Self { level, event_loop: None, step: StepContext::default() }
    }

    /// Call when bodies or rules have changed in any way.
    pub fn invalidate(&mut self) {
        self.event_loop = None;
    }

    /// Call when only velocities have changed.
    pub fn invalidate_predictions(&mut self) {
        if let Some(event_loop) = &mut self.event_loop {
            event_loop.end = None;
        }
    }

    /// Runs the events up to and at `until`, and leaves `world.time` at the last of them.
    /// `next_kick` is infinite if there are no kicks.
    pub fn run(
        &mut self,
        world: &mut World<D>,
        until: f64,
        next_kick: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let event_loop = self.event_loop.get_or_insert_with(|| EventLoop::new(world, self.level));
        let progress = if event_loop.predictor.has_events() {
            event_loop.run(world, until, next_kick, &self.step, sink)
        } else {
            Ok(Progress::Reached)
        };
        world.bodies.drop_removed_rows();
        // Without collisions nothing else would reclaim empty slots, and kicks are fastest in id
        // order.
        if event_loop.predictor.collisions.is_none() && !world.bodies.is_in_id_order() {
            world.bodies.arrange_by(|_, properties| properties.id);
            event_loop.end = None;
        }
        progress
    }
}

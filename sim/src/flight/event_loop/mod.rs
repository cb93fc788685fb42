//! Running the events of a flight in order.

mod resolve;

use fearless_simd::Level;
use rayon::prelude::*;

use super::broad_phase::Shells;
use super::event_queue::{Calendar, Entry, Met, Plan};
use super::predictor::Planner;
use super::stall::StallGuard;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::gravity::Surroundings;
use crate::machine::BODIES_PER_TASK;
use crate::math::lesser;
use crate::observer::Progress;
use crate::prefetch::prefetch;
use crate::world::World;

/// Plans taken between two questions to the observer: about a millisecond's worth.
const PLANS_PER_POLL: u32 = 4096;

/// With fewer bodies than these, their own records, and then their neighbours', are in the cache.
const PREFETCH_FROM: usize = 2000;
const PREFETCH_NEIGHBORS_FROM: usize = 8000;

pub(super) struct Course<const D: usize> {
    level: Level,
    pub planner: Planner<D>,
    calendar: Calendar,
    /// The time up to which the plans hold; none after a kick.
    pub end: Option<f64>,
    stall_guard: StallGuard,
}

impl<const D: usize> Course<D> {
    pub fn new(world: &mut World<D>, level: Level) -> Self {
        Self {
            level,
            planner: Planner::new(world, level),
            calendar: Calendar::default(),
            end: None,
            stall_guard: StallGuard::default(),
        }
    }

    pub fn run(
        &mut self,
        world: &mut World<D>,
        until: f64,
        next_kick: f64,
        surroundings: Option<&Surroundings<D>>,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let end = lesser(next_kick, f64::MAX);
        let mut last_event = world.time;
        let is_large = world.bodies.len() >= PREFETCH_FROM;
        loop {
            for _ in 0..PLANS_PER_POLL {
                if self.end.is_none()
                    || self.calendar.is_worn()
                    || self.planner.shells.as_ref().is_some_and(Shells::is_worn)
                {
                    self.plan_all(world, end);
                }
                let Some(entry) = self.calendar.pop(until, &world.bodies.traits) else {
                    world.time = last_event;
                    return Ok(Progress::Reached);
                };
                if is_large {
                    self.prefetch_upcoming(world);
                }
                world.time = entry.time();
                if self.take(world, &entry, end, surroundings, sink)? {
                    last_event = world.time;
                    world.ledger.work += 1;
                }
            }
            if !sink.keep_going(world.time) {
                return Ok(Progress::Interrupted);
            }
        }
    }

    #[inline(never)]
    fn plan_all(&mut self, world: &mut World<D>, end: f64) {
        if self.planner.shells.take_if(|shells| shells.is_worn()).is_some() {
            self.planner.shells = Some(Shells::build(world, self.level));
        }
        if let Some(sweep) = &mut self.planner.sweep {
            sweep.cover(world, end);
        }
        let (world, planner) = (&*world, &self.planner);
        self.calendar.reset(world.bodies.motion.len(), end, &world.bodies.traits, |plans| {
            let plan_one =
                |(slot, plan): (usize, &mut Plan)| *plan = planner.plan(world, slot, end);
            if plans.len() < BODIES_PER_TASK {
                plans.iter_mut().enumerate().for_each(plan_one);
            } else {
                plans
                    .par_iter_mut()
                    .enumerate()
                    .with_min_len(BODIES_PER_TASK / 2)
                    .for_each(plan_one);
            }
        });
        self.end = Some(end);
    }

    /// Fetches in two stages, because a body's neighbours are known only once its list is here.
    #[inline(always)]
    fn prefetch_upcoming(&self, world: &World<D>) {
        let Some(shells) = &self.planner.shells else { return };
        let slots_of = |entry: &Entry| match entry.with.decode() {
            Met::Body(partner) => [entry.slot as usize, partner],
            _ => [entry.slot as usize; 2],
        };
        for slot in self.calendar.upcoming(5).map(slots_of).into_iter().flatten() {
            shells.prefetch(slot);
            prefetch(&world.bodies.motion[slot]);
            prefetch(&world.bodies.traits[slot]);
            prefetch(self.calendar.plan_of(slot));
        }
        if world.bodies.motion.len() < PREFETCH_NEIGHBORS_FROM {
            return;
        }
        for slot in self.calendar.upcoming(1).map(slots_of).into_iter().flatten() {
            shells
                .neighbors(slot)
                .iter()
                .for_each(|&other| prefetch(&world.bodies.motion[other as usize]));
        }
    }

    #[inline(always)]
    fn replan(&mut self, world: &World<D>, slot: usize, end: f64) {
        if self.planner.sweep.as_mut().is_some_and(|sweep| !sweep.update(world, slot)) {
            self.end = None;
            return;
        }
        let plan = self.planner.plan(world, slot, end);
        self.calendar.schedule(slot, plan, &world.bodies.traits);
    }
}

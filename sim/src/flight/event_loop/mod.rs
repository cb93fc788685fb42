//! The event loop: takes the earliest prediction from the queue, resolves it, and repeats.

mod resolve;

use fearless_simd::Level;
use rayon::prelude::*;

use super::broad_phase::NeighborLists;
use super::event_queue::{Entry, EventQueue, Prediction, Target};
use super::predictor::Predictor;
use super::stall::StallGuard;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::StepContext;
use crate::machine::BODIES_PER_TASK;
use crate::math::lesser;
use crate::observer::Progress;
use crate::prefetch::prefetch;
use crate::world::World;

/// Predictions taken between two calls of the observer's `keep_going`: about a millisecond's worth.
const EVENTS_PER_POLL: u32 = 4096;

/// Below these body counts the data is in the cache anyway: a body's own, and its neighbours'.
const PREFETCH_FROM: usize = 2000;
const PREFETCH_NEIGHBORS_FROM: usize = 8000;

pub(super) struct EventLoop<const D: usize> {
    level: Level,
    pub predictor: Predictor<D>,
    queue: EventQueue,
    /// The time up to which the predictions are valid; none after a kick.
    pub end: Option<f64>,
    stall_guard: StallGuard,
}

impl<const D: usize> EventLoop<D> {
    pub fn new(world: &mut World<D>, level: Level) -> Self {
        Self {
            level,
            predictor: Predictor::new(world, level),
            queue: EventQueue::default(),
            end: None,
            stall_guard: StallGuard::default(),
        }
    }

    pub fn run(
        &mut self,
        world: &mut World<D>,
        until: f64,
        next_kick: f64,
        step: &StepContext<D>,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let end = lesser(next_kick, f64::MAX);
        let mut last_event = world.time;
        let is_large = world.bodies.len() >= PREFETCH_FROM;
        loop {
            for left in (0..EVENTS_PER_POLL).rev() {
                if self.end.is_none()
                    || self.queue.needs_reset()
                    || self
                        .predictor
                        .neighbor_lists
                        .as_ref()
                        .is_some_and(NeighborLists::needs_rebuild)
                {
                    self.predict_all(world, end);
                }
                let Some(entry) = self.queue.pop(until, &world.bodies.properties) else {
                    world.time = last_event;
                    return Ok(Progress::Reached);
                };
                if is_large {
                    self.prefetch_upcoming(world);
                }
                world.time = entry.time();
                if left == 0
                    && let Some(warning) =
                        sink.checks.crawl.sample_flight(world, entry.slot as usize)
                {
                    sink.warn(warning);
                }
                if self.resolve(world, &entry, end, step, sink)? {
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
    fn predict_all(&mut self, world: &mut World<D>, end: f64) {
        if self
            .predictor
            .neighbor_lists
            .take_if(|neighbor_lists| neighbor_lists.needs_rebuild())
            .is_some()
        {
            self.predictor.neighbor_lists = Some(NeighborLists::build(world, self.level));
        }
        if let Some(bvh) = &mut self.predictor.bvh {
            bvh.refit(world, end);
        }
        let (world, predictor) = (&*world, &self.predictor);
        self.queue.reset(world.bodies.motion.len(), end, &world.bodies.properties, |predictions| {
            let predict_one = |(slot, prediction): (usize, &mut Prediction)| {
                *prediction = predictor.predict(world, slot, end)
            };
            if predictions.len() < BODIES_PER_TASK {
                predictions.iter_mut().enumerate().for_each(predict_one);
            } else {
                predictions
                    .par_iter_mut()
                    .enumerate()
                    .with_min_len(BODIES_PER_TASK / 2)
                    .for_each(predict_one);
            }
        });
        self.end = Some(end);
    }

    /// Prefetches in two stages, because a body's neighbours are known only once its list is
    /// loaded.
    #[inline(always)]
    fn prefetch_upcoming(&self, world: &World<D>) {
        let Some(neighbor_lists) = &self.predictor.neighbor_lists else { return };
        let slots_of = |entry: &Entry| match entry.target.decode() {
            Target::Body(partner) => [entry.slot as usize, partner],
            _ => [entry.slot as usize; 2],
        };
        for slot in self.queue.upcoming(5).map(slots_of).into_iter().flatten() {
            neighbor_lists.prefetch(slot);
            prefetch(&world.bodies.motion[slot]);
            prefetch(&world.bodies.properties[slot]);
            prefetch(self.queue.prediction_of(slot));
        }
        if world.bodies.motion.len() < PREFETCH_NEIGHBORS_FROM {
            return;
        }
        for slot in self.queue.upcoming(1).map(slots_of).into_iter().flatten() {
            neighbor_lists
                .neighbors(slot)
                .iter()
                .for_each(|&other| prefetch(&world.bodies.motion[other as usize]));
        }
    }

    #[inline(always)]
    fn repredict(&mut self, world: &World<D>, slot: usize, end: f64) {
        if self.predictor.bvh.as_mut().is_some_and(|bvh| !bvh.update(world, slot)) {
            self.end = None;
            return;
        }
        let prediction = self.predictor.predict(world, slot, end);
        self.queue.schedule(slot, prediction, &world.bodies.properties);
    }
}

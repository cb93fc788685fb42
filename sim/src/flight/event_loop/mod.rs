//! The event loop: takes the earliest prediction from the queue, resolves it, and repeats.

mod resolve;
mod update;

use fearless_simd::Level;
use rayon::prelude::*;

use super::broad_phase::BroadPhase;
use super::event_queue::{Entry, EventQueue, PackedTarget, Prediction, Target};
use super::growth;
use super::predictor::Predictor;
use super::stall::StallGuard;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::StepContext;
use crate::machine::{BODIES_PER_TASK, Tuning};
use crate::math::lesser;
use crate::observer::Progress;
use crate::prefetch::prefetch;
use crate::world::World;

/// Predictions taken between two calls of the observer's `keep_going`: about a millisecond's worth.
const EVENTS_PER_POLL: usize = 4096;

/// With forced domains, so that small scenes return to them.
const FORCED_EVENTS_PER_POLL: usize = 16;

/// Below these body counts the data is in the cache anyway: a body's own, and its neighbours'.
const PREFETCH_FROM: usize = 2000;
const PREFETCH_NEIGHBORS_FROM: usize = 8000;

pub(super) struct EventLoop<const D: usize> {
    level: Level,
    tuning: Tuning,
    pub predictor: Predictor<D>,
    pub broad_phase: BroadPhase<D>,
    /// The broad phase cannot go on past this instant.
    must_rebuild: bool,
    queue: EventQueue,
    /// The predictions hold until `end`. A kick ends that.
    pub has_predictions: bool,
    end: f64,
    stall_guard: StallGuard,
    /// For a caller that copies whole bodies at each event.
    pub prefetches_images: bool,
}

/// What the event loop has next.
pub(super) enum Next {
    Entry(Entry),
    /// The predictions have run out, and all are to be made again.
    NewWindow,
    Nothing,
}

impl<const D: usize> EventLoop<D> {
    /// This moves bodies to other slots.
    pub fn new(world: &mut World<D>, level: Level, tuning: Tuning) -> Self {
        Self {
            level,
            tuning,
            predictor: Predictor::new(world, level),
            broad_phase: BroadPhase::build(world, BroadPhase::None, level, &tuning),
            must_rebuild: false,
            queue: EventQueue::default(),
            has_predictions: false,
            end: world.time,
            stall_guard: StallGuard::default(),
            prefetches_images: false,
        }
    }

    /// Runs the events up to and at `until`, and keeps `last_event`. It pauses, with no progress, soon
    /// after the ledger's work has passed `pause_work`, and after a check of the pressure.
    pub fn run(
        &mut self,
        world: &mut World<D>,
        (until, last_event): (f64, &mut f64),
        (next_kick, pause_work): (f64, u64),
        step: &StepContext<D>,
        sink: &mut EventSink,
    ) -> Result<Option<Progress>, Error> {
        let pressure_check = growth::next_check(world);
        loop {
            let mut left = self.tuning.domains.map_or(EVENTS_PER_POLL, |_| FORCED_EVENTS_PER_POLL);
            while left > 0 {
                let entry = match self.next(world, until, next_kick) {
                    Next::Entry(entry) => entry,
                    Next::NewWindow => {
                        left = left.saturating_sub(world.bodies.len() / 8 + 1);
                        continue;
                    }
                    Next::Nothing => return Ok(Some(Progress::Reached)),
                };
                left -= 1;
                if left == 0
                    && let Some(warning) =
                        sink.checks.crawl.sample_flight(world, entry.slot as usize)
                {
                    sink.warn(warning);
                }
                if self.resolve(world, &entry, step, sink)?.is_some() {
                    *last_event = world.time;
                    world.ledger.work += 1;
                    if world.ledger.work >= pressure_check {
                        growth::check_pressure(world, sink)?;
                        return Ok((!sink.keep_going(world.time)).then_some(Progress::Interrupted));
                    }
                }
            }
            if !sink.keep_going(world.time) {
                return Ok(Some(Progress::Interrupted));
            } else if world.ledger.work >= pause_work {
                return Ok(None);
            }
        }
    }

    /// Takes the earliest prediction that falls no later than `until`, and moves the time to it. This
    /// may move bodies to other slots.
    #[inline(always)]
    pub fn next(&mut self, world: &mut World<D>, until: f64, next_kick: f64) -> Next {
        if !self.has_predictions || self.queue.needs_reset() || self.broad_phase.needs_rebuild() {
            self.predict_all(world, next_kick);
        }
        if let Some(entry) = self.queue.pop(until, &world.bodies.properties) {
            if world.bodies.len() >= PREFETCH_FROM {
                self.prefetch_upcoming(world);
            }
            world.time = entry.time();
            Next::Entry(entry)
        } else if self.end < lesser(until, f64::MAX) {
            (world.time, self.has_predictions) = (self.end, false);
            Next::NewWindow
        } else {
            Next::Nothing
        }
    }

    /// Builds the broad phase anew if that is due, and starts its window now.
    fn begin_window(&mut self, world: &mut World<D>, next_kick: f64) {
        if std::mem::take(&mut self.must_rebuild)
            || self.broad_phase.is_worth_rebuilding(world.time)
        {
            let previous = std::mem::replace(&mut self.broad_phase, BroadPhase::None);
            self.broad_phase = BroadPhase::build(world, previous, self.level, &self.tuning);
        }
        self.end = self.broad_phase.begin(world, lesser(next_kick, f64::MAX));
    }

    #[inline(never)]
    fn predict_all(&mut self, world: &mut World<D>, next_kick: f64) {
        self.begin_window(world, next_kick);
        let (world, Self { predictor, broad_phase, queue, end, .. }) = (&*world, &mut *self);
        queue.reset(world.bodies.motion.len(), *end, &world.bodies.properties, |predictions| {
            let predict_one = |(slot, prediction): (usize, &mut Prediction)| {
                *prediction = predictor.predict(world, broad_phase, slot, *end)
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
        self.has_predictions = true;
    }

    /// Prefetches in two stages, because a body's neighbours are known only once its list is
    /// loaded.
    #[inline(always)]
    fn prefetch_upcoming(&self, world: &World<D>) {
        let slots_of = |entry: &Entry| match entry.target.decode() {
            Target::Body(partner) => [entry.slot as usize, partner],
            _ => [entry.slot as usize; 2],
        };
        if let Some(entry) = self.queue.upcoming(5) {
            for slot in slots_of(entry) {
                self.broad_phase.prefetch(slot);
                prefetch(&world.bodies.motion[slot]);
                prefetch(&world.bodies.properties[slot]);
                prefetch(self.queue.prediction_of(slot));
                if entry.target != PackedTarget::HORIZON {
                    prefetch(world.bodies.history(slot));
                    if self.prefetches_images {
                        prefetch(&world.bodies.images[slot]);
                    }
                }
            }
        }
        if world.bodies.motion.len() >= PREFETCH_NEIGHBORS_FROM
            && let Some(entry) = self.queue.upcoming(1)
        {
            let ([slot, partner], motions) = (slots_of(entry), &world.bodies.motion[..]);
            for slot in [slot, partner].into_iter().take(1 + usize::from(slot != partner)) {
                for &other in self.broad_phase.lasting_neighbors(slot) {
                    prefetch(&motions[other as usize]);
                }
            }
        }
    }

    #[inline(always)]
    fn repredict(&mut self, world: &World<D>, slot: usize) {
        let prediction = self.predictor.predict(world, &self.broad_phase, slot, self.end);
        self.queue.schedule(slot, prediction, &world.bodies.properties);
    }
}

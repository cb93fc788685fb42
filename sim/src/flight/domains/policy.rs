//! When a flight is split into domains. Splitting costs about as much as an event for each body, so it
//! waits until that will pay, and longer after each setback.

use fearless_simd::Level;
use reprise_formats::platform::core_count;
use reprise_formats::scenario::Wall;

use super::pace::Pace;
use super::partition::{Partition, best_shape};
use super::{Domains, Setback};
use crate::event_sink::EventSink;
use crate::flight::broad_phase::Survey;
use crate::machine::Tuning;
use crate::world::World;

/// With fewer bodies, the windows are too short for threads.
const FEWEST_BODIES: usize = 20_000;

/// What the halos must leave of the speed-up.
const LEAST_SPEED_UP: f64 = 1.58;

/// Where halos leave this share of it, wider ones cost less than frequent exchanges.
const LONG_WINDOWS_FROM: f64 = 0.84;

/// The events for each body that repay a split.
const PAYBACK: u64 = 2;

pub(crate) struct Policy {
    /// The ledger's `work` before which there is no split, and at the last input.
    earliest_work: u64,
    work_at_input: u64,
    /// The events for each body to wait after the next setback.
    wait: u64,
    /// Windows that have been undone with no long run between them.
    narrow_halos: i32,
    work_at_setback: u64,
}

impl Policy {
    pub fn new(work: u64) -> Self {
        Self {
            earliest_work: 0,
            work_at_input: work,
            wait: 4,
            narrow_halos: 0,
            work_at_setback: work,
        }
    }

    /// The ledger's `work` at which to try a split.
    pub fn next_try<const D: usize>(
        &self,
        world: &World<D>,
        tuning: &Tuning,
        sink: &EventSink,
    ) -> u64 {
        // A domain can undo only plain bounces.
        let only_bounces =
            world.rules.collisions.is_some_and(|it| it.max_bounces.is_none() && !it.sleep)
                && !world.has_mergers()
                && !world.boundary.walls.contains(&Wall::Remove)
                && world.absorbers().next().is_none()
                && world.walls.is_empty()
                && !world.rules.has_heat_bath()
                && world.growth.is_none()
                && world.gauge.is_none();
        let is_large = match tuning.domains {
            Some(_) => world.bodies.len() > 0,
            None => world.bodies.len() >= FEWEST_BODIES && rayon::current_num_threads() > 1,
        };
        if is_large && only_bounces && !sink.subscription.state {
            self.earliest_work
        } else {
            u64::MAX
        }
    }

    /// Call when domains have been dropped for an input.
    pub fn note_input<const D: usize>(&mut self, world: &World<D>, had_domains: bool) {
        self.work_at_input = world.ledger.work;
        if had_domains {
            self.earliest_work = world.ledger.work + world.bodies.len() as u64 / 8;
        }
    }

    /// Splits the world if that will pay before `next_input`. `release` frees the memory of the run on
    /// one thread.
    pub fn split<const D: usize>(
        &mut self,
        world: &World<D>,
        next_input: f64,
        (level, tuning): (Level, Tuning),
        release: impl FnOnce(),
    ) -> Option<Domains<D>> {
        let (survey, bodies) = (Survey::of(world), world.bodies.len() as u64);
        let caution = tuning.halo_scale.unwrap_or(1.0) * libm::pow(1.25, self.narrow_halos.into());
        let pace = Pace::new(world, &survey, caution);
        let threads = rayon::current_num_threads().min(core_count());
        let counts = tuning.domains.map_or(1..=threads, |count| count..=count);
        let (shape, speed_up) = best_shape(&world.boundary, survey.extent, pace.halo, counts);
        // A run that has gone on for long without an input will probably go on as long again.
        let will_last = survey.event_rate() * (next_input - world.time) >= PAYBACK as f64
            || world.ledger.work - self.work_at_input >= 2 * PAYBACK * bodies;
        let pays = tuning.domains.is_some() || (will_last && speed_up >= LEAST_SPEED_UP);
        if !(pays && pace.window.is_finite() && pace.halo.is_finite() && pace.halo > 0.0) {
            self.earliest_work = world.ledger.work + bodies;
            return None;
        }
        release();
        let has_thin_halos = speed_up >= LONG_WINDOWS_FROM * shape.iter().product::<usize>() as f64;
        let pace = if has_thin_halos { pace.with_long_windows() } else { pace };
        Some(Domains::new(world, Partition::new(world, &survey, shape), pace, level, tuning))
    }

    pub fn note_setback<const D: usize>(
        &mut self,
        world: &World<D>,
        setback: Setback,
        tuning: &Tuning,
    ) {
        let (work, bodies) = (world.ledger.work, world.bodies.len() as u64);
        if work - std::mem::replace(&mut self.work_at_setback, work) > 8 * self.wait * bodies {
            (self.wait, self.narrow_halos) = (4, 0);
        }
        if setback == Setback::NarrowHalo && self.narrow_halos < 3 {
            self.narrow_halos += 1;
        } else if tuning.domains.is_some() {
            (self.earliest_work, self.narrow_halos) = (work + 1, 0);
        } else {
            self.earliest_work = work + self.wait * bodies;
            self.wait *= 4;
        }
    }
}

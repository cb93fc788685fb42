//! The Wisdom-Holman map: half a kick, the drift, and half a kick.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use reprise_formats::scenario::StepClock;

use super::barycenter::Barycenter;
use super::encounters::{Encounters, MidStep, Search, tracer_pairs};
use super::groups::{self, Group};
use super::kepler::kick_and_drift;
use super::obstacles::Obstacles;
use super::orbits::{Block, NO_GROUP, Orbits};
use super::outcomes::Outcomes;
use super::perturbation::{Sources, corrector};
use super::subsystem::{Start, Subsystem};
use super::{Settings, calm};
use crate::event_sink::EventSink;
use crate::math::LANES;
use crate::world::World;

/// About 15 microseconds of work, in blocks times sources: less is not worth another thread.
const PAIRS_PER_TASK: usize = 4096;

/// The most blocks in a task, so that it stays in the cache from one pass to the next.
const BLOCKS_PER_TASK: usize = 128;

const SUBSYSTEMS_PER_TASK: usize = 8;

/// A group of this many masses, and half of them all, costs as much as a step for all bodies. Each
/// of its tracers would cost that again.
const LARGE_GROUP: usize = 128;

/// Why the map has not taken a step.
#[derive(Clone, Copy)]
pub(super) enum Declined {
    /// The bodies have no Kepler orbits, for this reason.
    NoOrbits(&'static str),
    /// The mass in this slot is too fast.
    TooFast(usize),
    /// Something else needs all bodies.
    Other,
}

/// What the end of a step does. Each includes those before it.
#[derive(Clone, Copy, PartialEq)]
enum Closing {
    /// For the next step's encounters.
    Search,
    Perturbations,
    Kick,
}

/// The state between two steps.
#[derive(Clone)]
pub(super) struct Map<const D: usize> {
    pub orbits: Orbits<D>,
    pub barycenter: Barycenter<D>,
    /// The orbits are still those of the world, with no corrector undone.
    pub is_new: bool,
    /// The rest follows from the above.
    has_obstacles: bool,
    tracers_touch: bool,
    /// At least the bodies that took the last step with another.
    grouped: Vec<usize>,
    /// Those of the next step.
    encounters: Encounters,
    sources: Sources<D>,
    mid_step: MidStep<D>,
}

impl<const D: usize> Map<D> {
    pub fn new(
        world: &World<D>,
        orbits: Orbits<D>,
        barycenter: Barycenter<D>,
        is_new: bool,
        settings: Settings,
    ) -> Self {
        let mut map = Self {
            orbits,
            barycenter,
            is_new,
            has_obstacles: world.has_obstacles(),
            tracers_touch: false,
            grouped: Vec::new(),
            encounters: Encounters::default(),
            sources: Sources::default(),
            mid_step: MidStep::default(),
        };
        map.review_bodies(world);
        // Until the groups are known, bodies in an encounter would count as perturbations.
        map.close(
            world,
            world.time,
            if is_new { Closing::Search } else { Closing::Perturbations },
            settings,
        );
        map
    }

    /// Call when bodies have gone.
    fn review_bodies(&mut self, world: &World<D>) {
        let orbits = &self.orbits;
        let group = |index: usize| orbits.blocks[index / LANES].group.0[index % LANES];
        self.grouped = orbits.indices().filter(|&index| group(index) != NO_GROUP).collect();
        let has_size =
            |block: &Block<D>| block.radius.0[..block.count].iter().any(|&radius| radius > 0.0);
        self.tracers_touch =
            world.tracers_touch() && orbits.blocks[orbits.source_blocks..].iter().any(has_size);
    }

    /// Takes at least one step from number `first` on, and none past number `last`. Returns the
    /// number that it reached, and whether the last step had events.
    #[inline(always)]
    pub fn advance(
        &mut self,
        world: &mut World<D>,
        [first, last]: [u64; 2],
        settings: Settings,
        sink: &mut EventSink,
    ) -> Result<(u64, bool), Declined> {
        let is_calm = self.encounters.is_empty() && self.grouped.is_empty() && !self.is_new;
        if is_calm && let ([planets], 1) = (&mut self.orbits.blocks[..], self.orbits.source_blocks)
        {
            let barycenter = self.has_obstacles.then_some(&self.barycenter);
            let steps = calm::take_steps(
                world,
                (planets, self.orbits.star),
                barycenter,
                [first, last],
                settings,
            );
            self.close(world, settings.clock.time_after(steps), Closing::Search, settings);
            return Ok((steps, false));
        }
        let times = [first, first + 1].map(|steps| settings.clock.time_after(steps));
        let has_events = if is_calm {
            self.drift(settings);
            false
        } else {
            self.drift_in_groups(world, times, settings, sink)?
        };
        self.close(world, times[1], Closing::Kick, settings);
        Ok((first + 1, has_events))
    }

    #[inline(always)]
    fn drift(&mut self, Settings { level, clock: StepClock { dt, .. }, .. }: Settings) {
        let (star, blocks) = (self.orbits.star, &mut self.orbits.blocks);
        in_tasks(blocks, 0, |_, blocks| kick_and_drift(level, blocks, star, [0.5 * dt, dt]));
    }

    #[inline(never)]
    fn drift_in_groups(
        &mut self,
        world: &mut World<D>,
        [start, end]: [f64; 2],
        settings: Settings,
        sink: &mut EventSink,
    ) -> Result<bool, Declined> {
        let Settings { level, clock: StepClock { dt, .. }, tolerance } = settings;
        let too_fast = self.encounters.too_fast.iter().copied();
        if let Some(index) = too_fast.filter(|&index| self.orbits.is_source(index)).min() {
            return Err(Declined::TooFast(self.orbits.get(index).slot));
        }
        if self.encounters.is_star_near_obstacle {
            return Err(Declined::Other);
        }
        let groups = groups::connect(&self.orbits, &self.encounters);
        let masses = |group: &Group| group.partition_point(|&index| self.orbits.is_source(index));
        if groups.iter().any(|group| masses(group) >= LARGE_GROUP.max(self.orbits.sources / 2)) {
            return Err(Declined::Other);
        }
        self.regroup(world, &groups, settings);

        let (orbits, near_obstacles) = (&self.orbits, &self.encounters.near_obstacles);
        let is_near_obstacle = |index| near_obstacles.binary_search(&index).is_ok();
        let subsystems = groups
            .iter()
            .flat_map(|it| Subsystem::all_of(orbits, it, self.tracers_touch, is_near_obstacle));
        let subsystems: Vec<_> = subsystems.collect();
        let star = self.barycenter.star(world, orbits, start);
        let shared =
            Start::new(level, world, orbits, star, [start, dt, tolerance], sink.subscription.state);
        let integrate = |scratch: &mut _, &subsystem| {
            Some((subsystem, shared.integrate(scratch, subsystem, dt)?))
        };
        let all: Option<Vec<_>> = if subsystems.len() < 2 * SUBSYSTEMS_PER_TASK {
            let scratch = &mut shared.scratch();
            subsystems.iter().map(|subsystem| integrate(scratch, subsystem)).collect()
        } else {
            let tasks = subsystems.par_iter().with_min_len(SUBSYSTEMS_PER_TASK);
            tasks.map_init(|| shared.scratch(), integrate).collect()
        };
        let outcomes = Outcomes { all: all.ok_or(Declined::Other)?, start, end };

        self.is_new = false;
        if sink.subscription.state && outcomes.has_events() {
            outcomes.report_with_states(world.clone(), sink, |elapsed, copy| {
                self.barycenter.write(
                    &shared.orbits_after(&subsystems, elapsed),
                    start + elapsed,
                    copy,
                );
            });
        } else {
            outcomes.report(world, sink);
        }
        self.drift(settings);
        if outcomes.adopt(world, &mut self.orbits, sink) {
            self.review_bodies(world);
        }
        Ok(outcomes.has_events())
    }

    fn regroup(
        &mut self,
        world: &World<D>,
        groups: &[Group],
        Settings { level, clock: StepClock { dt, .. }, .. }: Settings,
    ) {
        if self.is_new {
            groups::assign(world, &mut self.orbits, &self.grouped, groups);
            correct(&mut self.orbits, &mut self.sources, level, -corrector(dt));
            let (sources, orbits) = (&mut self.sources, &mut self.orbits);
            sources.copy::<false>(level, orbits);
            in_tasks(&mut orbits.blocks, orbits.sources, |first, blocks| {
                sources.kick(level, first, blocks, None)
            });
        } else {
            groups::switch(world, &mut self.orbits, &self.grouped, groups, dt);
        }
        self.grouped = groups.iter().filter(|group| group.len() > 1).flatten().copied().collect();
    }

    #[inline(never)]
    fn close(&mut self, world: &World<D>, time: f64, closing: Closing, settings: Settings) {
        let Self { orbits, sources, mid_step, encounters, .. } = self;
        let (level, dt, star) = (settings.level, settings.clock.dt, orbits.star);
        let (source_count, source_blocks) = (orbits.sources, orbits.source_blocks);
        sources.copy::<false>(level, orbits);
        let kick = |first: usize, blocks: &mut [Block<D>]| {
            if closing != Closing::Search && !blocks.is_empty() {
                sources.kick(level, first, blocks, (closing == Closing::Kick).then_some(0.5 * dt));
            }
        };
        in_tasks(&mut orbits.blocks[..source_blocks], source_count, kick);
        mid_step.predict(level, &orbits.blocks[..source_blocks], star, dt);

        let barycenter = self.has_obstacles.then_some(&self.barycenter);
        let masses = (&orbits.blocks[..source_blocks], star);
        let obstacles =
            &dispatch!(level, simd => Obstacles::new(simd, world, masses, barycenter, [time, dt]));
        let is_perturbed = source_count > 0 && source_count + orbits.tracers > 1;
        let search = Search { level, star, dt, sources: mid_step, obstacles, is_perturbed };
        encounters.clear();
        let task = |first: usize, blocks: &mut [Block<D>], found: &mut Encounters| {
            let tracers = source_blocks.saturating_sub(first).min(blocks.len());
            kick(first + tracers, &mut blocks[tracers..]);
            search.add(first, blocks, found);
        };
        match task_size(orbits.blocks.len(), source_count) {
            None => task(0, &mut orbits.blocks, encounters),
            Some(size) => {
                let tasks =
                    orbits.blocks.par_chunks_mut(size).enumerate().map(|(number, blocks)| {
                        let mut found = Encounters::default();
                        task(number * size, blocks, &mut found);
                        found
                    });
                tasks.collect::<Vec<_>>().into_iter().for_each(|found| encounters.extend(found));
            }
        }
        if self.tracers_touch {
            encounters.pairs.extend(tracer_pairs(level, orbits, dt));
        }
    }

    /// Stores the true state at `time` in the world.
    pub fn sample(
        &mut self,
        world: &mut World<D>,
        time: f64,
        Settings { level, clock: StepClock { dt, .. }, .. }: Settings,
    ) {
        let mut orbits = self.orbits.clone();
        correct(&mut orbits, &mut self.sources, level, corrector(dt));
        self.barycenter.write(&orbits, time, world);
    }
}

fn correct<const D: usize>(
    orbits: &mut Orbits<D>,
    sources: &mut Sources<D>,
    level: Level,
    factor: f64,
) {
    sources.copy::<true>(level, orbits);
    in_tasks(&mut orbits.blocks, orbits.sources, |_, blocks| {
        sources.correct(level, blocks, factor)
    });
}

/// The blocks in each task, if there is work for several.
#[inline(always)]
fn task_size(blocks: usize, sources: usize) -> Option<usize> {
    let is_large = blocks > 2 * BLOCKS_PER_TASK || blocks * sources > 2 * PAIRS_PER_TASK;
    is_large.then(|| PAIRS_PER_TASK.div_ceil(sources + 1).min(BLOCKS_PER_TASK))
}

/// A task gets the number of its first block.
#[inline(always)]
fn in_tasks<const D: usize>(
    blocks: &mut [Block<D>],
    sources: usize,
    task: impl Fn(usize, &mut [Block<D>]) + Sync,
) {
    match task_size(blocks.len(), sources) {
        None => task(0, blocks),
        Some(size) => blocks
            .par_chunks_mut(size)
            .enumerate()
            .for_each(|(number, blocks)| task(number * size, blocks)),
    }
}

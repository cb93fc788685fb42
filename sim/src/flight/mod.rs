//! Event-driven free flight: bodies move on exact lines or parabolas from one event to the next.

mod broad_phase;
mod contact;
mod domains;
mod event_loop;
mod event_queue;
mod growth;
mod mesh_walls;
mod obstacles;
mod predict;
mod predictor;
mod respawn;
mod respond;
mod rest;
mod scan;
pub(crate) mod sleep;
mod slide;
mod stall;
mod surprises;
mod wall_bounce;

use fearless_simd::Level;

use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::StepContext;
use crate::machine::{DomainCounts, Machine, Tuning};
use crate::math::{Vector, lesser};
use crate::observer::Progress;
use crate::setup::Ball;
use crate::world::{Flags, World};
pub(crate) use contact::{Partner, resolve_contact};
use domains::{Domains, Policy};
use event_loop::EventLoop;
pub(crate) use obstacles::IN_WALL;
pub(crate) use predict::{APPROACHING, ROUND_OFF, TOUCHING};
pub(crate) use respawn::check_respawn_points;
pub(crate) use slide::kick_along_walls;
pub(crate) use stall::StallGuard;

/// All that flight keeps between events. It is a cache: no result depends on it.
pub(crate) struct Flight<const D: usize> {
    level: Level,
    tuning: Tuning,
    /// At most one of these two, made when it is first needed.
    event_loop: Option<EventLoop<D>>,
    domains: Option<Domains<D>>,
    policy: Policy,
    pub domain_counts: DomainCounts,
    /// No input comes, and the run does not end, before this time.
    pub undisturbed_until: f64,
    pub step: StepContext<D>,
}

impl<const D: usize> Flight<D> {
    pub fn new(world: &World<D>, machine: &Machine) -> Self {
        Self {
            level: machine.level,
            tuning: machine.tuning,
            event_loop: None,
            domains: None,
            policy: Policy::new(world.ledger.work),
            domain_counts: DomainCounts::default(),
            undisturbed_until: 0.0,
            step: StepContext::default(),
        }
    }

    /// Call when bodies or rules have changed in any way.
    pub fn invalidate(&mut self, world: &World<D>) {
        self.event_loop = None;
        self.policy.note_input(world, self.domains.take().is_some());
    }

    /// Call when only velocities have changed.
    pub fn invalidate_predictions(&mut self) {
        if let Some(event_loop) = &mut self.event_loop {
            event_loop.has_predictions = false;
        }
    }

    /// Call before [`Self::bodies_at`] and [`Self::update`], in a scene that moves by flights. This
    /// may move bodies to other slots.
    pub fn prepare(&mut self, world: &mut World<D>) {
        self.policy.note_input(world, self.domains.take().is_some());
        let is_new = self.event_loop.is_none();
        let new = || EventLoop::new(world, self.level, self.tuning);
        self.event_loop.get_or_insert_with(new).prepare(world, is_new);
    }

    /// The bodies that a ball overlaps now, and perhaps some that it nearly does, in id order. None if
    /// that takes a look at all of them.
    pub fn bodies_at(
        &self,
        world: &World<D>,
        center: Vector<D>,
        radius: f64,
    ) -> Option<Vec<usize>> {
        self.event_loop.as_ref()?.bodies_at(world, center, radius)
    }

    /// Call when a body has been changed or removed.
    pub fn update(&mut self, world: &World<D>, slot: usize) {
        let Some(event_loop) = &mut self.event_loop else { return };
        if world.bodies.properties[slot].flags.has(Flags::REMOVED) {
            event_loop.remove(world, slot);
        } else {
            event_loop.update(world, slot);
        }
    }

    /// Call when bodies have been added, in the slots from `first` on.
    pub fn add(&mut self, world: &World<D>, first: usize) {
        if let Some(event_loop) = &mut self.event_loop {
            (first..world.bodies.motion.len()).for_each(|slot| event_loop.add(world, slot));
        }
    }

    /// Wakes the sleepers that leaned on a body at this place.
    pub fn wake_around(&mut self, world: &mut World<D>, place: Ball<D>) {
        self.event_loop.iter_mut().for_each(|event_loop| event_loop.wake_around(world, place));
    }

    /// Call when [`World::rest_speed`] may have changed.
    pub fn update_rest_speed(&mut self, world: &World<D>) {
        self.event_loop.iter_mut().for_each(|event_loop| event_loop.update_rest_speed(world));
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
        let mut last_event = world.time;
        let progress = loop {
            let span = (lesser(until, world.growth_end()), &mut last_event);
            let next_split = match next_kick {
                f64::INFINITY => self.policy.next_try(world, &self.tuning, sink),
                _ => u64::MAX,
            };
            if next_split == u64::MAX {
                self.domains = None;
            } else if self.domains.is_none() && world.ledger.work >= next_split {
                let (machine, release) = ((self.level, self.tuning), || self.event_loop = None);
                self.domains = self.policy.split(world, self.undisturbed_until, machine, release);
                continue;
            }
            if let Some(domains) = &mut self.domains {
                match domains.run(world, span, sink, &mut self.domain_counts) {
                    Ok(progress) => break progress,
                    Err(setback) => self.policy.note_setback(world, setback, &self.tuning),
                }
                self.domains = None;
            } else if let Some(progress) =
                self.run_on_one_thread(world, span, (next_kick, next_split), sink)?
            {
                let end = world
                    .growth
                    .map(|growth| growth.end)
                    .filter(|&end| end <= lesser(until, f64::MAX));
                let Some(end) = end.filter(|_| progress == Progress::Reached) else {
                    break progress;
                };
                (world.time, last_event, self.event_loop) = (end, end, None);
                growth::finish(world)?;
            }
        };
        if progress == Progress::Reached {
            world.time = last_event;
        }
        Ok(progress)
    }

    fn run_on_one_thread(
        &mut self,
        world: &mut World<D>,
        span: (f64, &mut f64),
        (next_kick, pause_work): (f64, u64),
        sink: &mut EventSink,
    ) -> Result<Option<Progress>, Error> {
        let new = || EventLoop::new(world, self.level, self.tuning);
        let event_loop = self.event_loop.get_or_insert_with(new);
        let progress = if event_loop.predictor.has_events() {
            event_loop.run(world, span, (next_kick, pause_work), &self.step, sink)
        } else {
            Ok(Some(Progress::Reached))
        };
        let bodies = &mut world.bodies;
        bodies.drop_removed_rows();
        // Without collisions nothing else would reclaim empty slots, and kicks are fastest in id
        // order.
        let is_worth_arranging =
            next_kick < f64::INFINITY || bodies.motion.len() > 2 * bodies.len();
        if event_loop.predictor.collisions.is_none()
            && !bodies.is_in_id_order()
            && is_worth_arranging
        {
            bodies.arrange_by(|_, properties| properties.id);
            event_loop.has_predictions = false;
        }
        progress
    }
}

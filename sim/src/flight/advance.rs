//! Running the events of a flight in order.

use fearless_simd::Level;
use rayon::prelude::*;
use reprise_formats::scenario::{CollisionMode, Collisions, Wall};
use reprise_formats::snapshot::{Happening, RemovalCause};

use super::broad_phase::Shells;
use super::event_queue::{Calendar, Entry, Met, Plan};
use super::predict::{pair_contact, single_image_distance};
use super::predictor::Planner;
use super::respond;
use super::stall::StallGuard;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::gravity::Surroundings;
use crate::machine::BODIES_PER_TASK;
use crate::math::{Vector, lesser};
use crate::observer::Progress;
use crate::prefetch::prefetch;
use crate::world::{Flags, World};

/// Plans taken between two questions to the observer: about a millisecond's worth.
const PLANS_PER_POLL: u32 = 4096;

/// With fewer bodies than these, their own records, and then their neighbours', are in the cache.
const PREFETCH_FROM: usize = 2000;
const PREFETCH_NEIGHBORS_FROM: usize = 8000;

/// All that flight keeps between events. It is a cache: no result depends on it.
pub(crate) struct Flight<const D: usize> {
    level: Level,
    /// Made when it is first needed after an input.
    course: Option<Course<D>>,
    /// Lent by gravity for one step, for the ledger of its mergers.
    pub surroundings: Option<Surroundings<D>>,
}

struct Course<const D: usize> {
    level: Level,
    planner: Planner<D>,
    calendar: Calendar,
    /// The time up to which the plans hold; none after a kick.
    end: Option<f64>,
    stall_guard: StallGuard,
}

impl<const D: usize> Flight<D> {
    pub fn new(level: Level) -> Self {
        Self { level, course: None, surroundings: None }
    }

    /// Call when bodies or rules have changed in any way.
    pub fn forget(&mut self) {
        self.course = None;
    }

    /// Call when only velocities have changed.
    pub fn forget_plans(&mut self) {
        if let Some(course) = &mut self.course {
            course.end = None;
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
        let course = self.course.get_or_insert_with(|| Course {
            level: self.level,
            planner: Planner::new(world, self.level),
            calendar: Calendar::default(),
            end: None,
            stall_guard: StallGuard::default(),
        });
        let progress = if course.planner.has_events() {
            course.run(world, until, next_kick, self.surroundings.as_ref(), sink)
        } else {
            Ok(Progress::Reached)
        };
        world.bodies.drop_removed_rows();
        // Without collisions nothing else would reclaim empty slots, and kicks are fastest in id order.
        if course.planner.collisions.is_none() && !world.bodies.is_in_id_order() {
            world.bodies.arrange_by(|_, traits| traits.id);
            course.end = None;
        }
        progress
    }
}

impl<const D: usize> Course<D> {
    fn run(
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

    /// Acts on a plan. Returns whether anything happened.
    #[inline(always)]
    fn take(
        &mut self,
        world: &mut World<D>,
        entry: &Entry,
        end: f64,
        surroundings: Option<&Surroundings<D>>,
        sink: &mut EventSink,
    ) -> Result<bool, Error> {
        let slot = entry.slot as usize;
        let mut slots = [slot; 2];
        match (entry.with.decode(), self.planner.collisions) {
            (Met::Body(partner), Some(collisions)) if self.calendar.still_holds(entry, partner) => {
                let is_first = world.bodies.traits[slot].id < world.bodies.traits[partner].id;
                slots = std::hint::select_unpredictable(is_first, [slot, partner], [partner, slot]);
                match collisions.mode {
                    CollisionMode::Bounce => self.bounce(world, slots, &collisions, end, sink)?,
                    CollisionMode::Merge => self.merge(world, slots, end, surroundings, sink)?,
                }
            }
            (Met::Body(_), _) => {
                self.replan(world, slot, end);
                return Ok(false);
            }
            (Met::Horizon, _) => {
                if let Some(shells) = &mut self.planner.shells {
                    // A body is likely to fly on for as long as it has flown; kicks hardly turn it.
                    let since = if end < f64::MAX {
                        f64::NEG_INFINITY
                    } else {
                        world.bodies.motion[slot].time
                    };
                    shells.renew(world, slot, world.time - since);
                }
                self.replan(world, slot, end);
                return Ok(false);
            }
            (Met::Wall { axis }, _) => self.hit_wall(world, slot, axis, end, sink)?,
            (Met::Trap(number), _) => {
                self.remove(world, slot, self.planner.traps[number].cause, end, sink)
            }
        }
        self.stall_guard.count(world, slots)?;
        Ok(true)
    }

    /// The vector from the first body to the image of the second that it touches.
    #[inline(always)]
    fn separation(&self, world: &World<D>, slots: [usize; 2], mode: CollisionMode) -> Vector<D> {
        let [first, second] = slots.map(|slot| world.motion_at(slot, world.time));
        let separation = second.position - first.position;
        if first.radius + second.radius > single_image_distance(&world.boundary)
            && let Some(contact) =
                pair_contact(world, slots, mode, self.planner.rest_speed, f64::INFINITY)
        {
            return world.boundary.shifted(separation, contact.image);
        }
        world.boundary.shortest(separation)
    }

    #[inline(always)]
    fn bounce(
        &mut self,
        world: &mut World<D>,
        slots: [usize; 2],
        collisions: &Collisions,
        end: f64,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let separation = self.separation(world, slots, collisions.mode);
        let counts = respond::bounce(
            world,
            slots,
            separation,
            collisions.restitution,
            self.planner.rest_speed,
        );
        for slot in slots {
            world.check_finite(slot)?;
            if !world.bodies.traits[slot].flags.is_immovable() {
                self.calendar.note_change(slot);
            }
        }
        if counts {
            let [a, b] = slots.map(|slot| world.bodies.traits[slot].id);
            sink.emit(world, Happening::Collision { a, b });
        }
        for slot in slots {
            self.carry_on(world, slot, end, sink);
        }
        Ok(())
    }

    /// After a bounce: removes a body at the bounce limit, and plans for any other.
    #[inline(always)]
    fn carry_on(&mut self, world: &mut World<D>, slot: usize, end: f64, sink: &mut EventSink) {
        let traits = &world.bodies.traits[slot];
        let limit = self.planner.collisions.and_then(|collisions| collisions.max_bounces);
        if limit.is_some_and(|limit| traits.bounces >= limit) && !traits.flags.has(Flags::INERT) {
            self.remove(world, slot, RemovalCause::BounceLimit, end, sink);
        } else {
            self.replan(world, slot, end);
        }
    }

    #[inline(never)]
    fn merge(
        &mut self,
        world: &mut World<D>,
        slots: [usize; 2],
        end: f64,
        surroundings: Option<&Surroundings<D>>,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let separation = self.separation(world, slots, CollisionMode::Merge);
        let ([survivor, absorbed], happening) =
            respond::merge(world, slots, separation, surroundings);
        self.retire(world, absorbed);
        world.check_finite(survivor)?;
        world.check_fits(survivor)?;
        sink.emit(world, happening);
        self.calendar.note_change(survivor);
        if let Some(shells) = &mut self.planner.shells {
            shells.renew(world, survivor, 0.0);
        }
        self.replan(world, survivor, end);
        if world.bodies.traits[survivor].flags.is_immovable() {
            // An obstacle makes no plans, so those around it must notice that it has grown.
            let around = match (&self.planner.shells, &self.planner.sweep) {
                (Some(shells), _) => shells.neighbors(survivor).to_vec(),
                (None, sweep) => sweep.iter().flat_map(|sweep| sweep.neighbors(survivor)).collect(),
            };
            around.into_iter().for_each(|other| self.replan(world, other as usize, end));
        }
        Ok(())
    }

    fn hit_wall(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        axis: usize,
        end: f64,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        if world.boundary.walls[axis] == Wall::Remove {
            self.remove(world, slot, RemovalCause::Wall, end, sink);
            return Ok(());
        }
        let hit = respond::bounce_off_wall(world, slot, axis, self.planner.rest_speed);
        world.check_finite(slot)?;
        self.calendar.note_change(slot);
        let body = world.bodies.traits[slot].id;
        if hit.counts {
            sink.emit(world, Happening::Wall { body });
        }
        if hit.rests {
            sink.emit(world, Happening::Rest { body });
        }
        self.carry_on(world, slot, end, sink);
        Ok(())
    }

    #[inline(never)]
    fn remove(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        cause: RemovalCause,
        end: f64,
        sink: &mut EventSink,
    ) {
        let body = world.bodies.traits[slot].id;
        // Told first, so that the state shows where the body left.
        sink.emit(world, Happening::Remove { body, cause });
        let returning = respond::remove(world, slot, cause);
        self.retire(world, slot);
        if let Some(body) = returning {
            let slot = respond::respawn(world, body);
            self.calendar.add_slot();
            if let Some(shells) = &mut self.planner.shells {
                shells.add(world, slot);
            }
            sink.emit(world, Happening::Spawn { body: world.bodies.traits[slot].id });
            self.replan(world, slot, end);
        }
    }

    fn retire(&mut self, world: &World<D>, slot: usize) {
        self.calendar.note_change(slot);
        self.calendar.schedule(slot, Plan::NOTHING, &world.bodies.traits);
        if let Some(shells) = &mut self.planner.shells {
            shells.remove(slot);
        }
    }
}

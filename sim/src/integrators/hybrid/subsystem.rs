//! The drift of a group: with the star it is a small world of its own, which `adaptive` integrates.

use fearless_simd::Level;
use reprise_formats::snapshot::{BodyId, Event, Happening, Ledger, RemovalCause, Snapshot};

use super::groups::Group;
use super::kepler::kick_and_drift;
use super::ledger::potential_lost_outside;
use super::orbits::{Orbit, Orbits};
use super::perturbation::attraction;
use crate::event_sink::EventSink;
use crate::flight::Partner;
use crate::integrators::adaptive::{Adaptive, Contact, Stop};
use crate::math::Vector;
use crate::observer::{Observer, Progress, StateView, Subscription};
use crate::self_check::{RestCheck, SelfCheck};
use crate::world::{BodyProperties, ContactHistory, Motion, World};

/// A subsystem cannot be interrupted, so it gives up after steps worth about this many pairs, or a
/// second.
const MOST_PAIRS: usize = 1 << 26;

/// What a step costs besides its pairs, in pairs.
const STEP_PAIRS: usize = 64;

/// Bodies by index. The tracers of a group have subsystems of their own, each with a copy of its
/// masses, so that they cost in proportion to their number.
#[derive(Clone, Copy)]
pub(super) struct Subsystem<'a> {
    sources: &'a [usize],
    tracers: &'a [usize],
}

impl<'a> Subsystem<'a> {
    /// `is_near_obstacle` tells whether a mass that is alone needs more than its Kepler orbit.
    pub fn all_of<const D: usize>(
        orbits: &Orbits<D>,
        group: &'a Group,
        tracers_touch: bool,
        is_near_obstacle: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Self> {
        let (sources, tracers) =
            group.split_at(group.partition_point(|&index| orbits.is_source(index)));
        let has_own = sources.len() > 1 || sources.iter().any(|&index| is_near_obstacle(index));
        let batches = tracers.chunks(if tracers_touch { usize::MAX } else { 1 });
        has_own
            .then_some(&[][..])
            .into_iter()
            .chain(batches)
            .map(move |tracers| Self { sources, tracers })
    }

    /// The bodies whose step this one decides.
    pub fn owned(self) -> &'a [usize] {
        if self.tracers.is_empty() { self.sources } else { self.tracers }
    }
}

/// What became of a subsystem. Its times count from the start of the step.
pub(super) struct Outcome<const D: usize> {
    /// For each owned body, unless it is gone.
    pub bodies: Vec<Option<End<D>>>,
    pub ledger: Ledger,
    /// Those of the owned bodies. With each, the state after it if that was asked for.
    pub events: Vec<(Event, Option<Snapshot>)>,
    /// The masses that absorbed a tracer, and its radius.
    pub accreted: Vec<(BodyId, f64)>,
    pub rest_check: RestCheck,
}

pub(super) struct End<const D: usize> {
    pub orbit: Orbit<D>,
    pub properties: BodyProperties,
    pub radius: f64,
    pub history: ContactHistory<D>,
}

/// Memory for one subsystem after another. Allocating it would cost as much as the steps.
pub(super) struct Scratch<const D: usize> {
    world: World<D>,
    adaptive: Adaptive<D>,
    members: Vec<(usize, Vector<D>, Vector<D>)>,
}

/// What the subsystems of one step share.
pub(super) struct Start<'a, const D: usize> {
    level: Level,
    world: &'a World<D>,
    orbits: &'a Orbits<D>,
    time: f64,
    dt: f64,
    tolerance: f64,
    keeps_states: bool,
    star_position: Vector<D>,
    /// After half a step's kick by all masses.
    star_velocity: Vector<D>,
}

impl<'a, const D: usize> Start<'a, D> {
    pub fn new(
        level: Level,
        world: &'a World<D>,
        orbits: &'a Orbits<D>,
        [star_position, star_velocity]: [Vector<D>; 2],
        [time, dt, tolerance]: [f64; 3],
        keeps_states: bool,
    ) -> Self {
        let start = Self {
            level,
            world,
            orbits,
            time,
            dt,
            tolerance,
            keeps_states,
            star_position,
            star_velocity,
        };
        Self { star_velocity: star_velocity + start.star_kick(0..orbits.sources), ..start }
    }

    fn star_kick(&self, sources: impl Iterator<Item = usize>) -> Vector<D> {
        let pull = |index| {
            attraction(self.orbits.gm(index), self.orbits.get(index).position, Vector::ZERO)[0]
        };
        sources.fold(Vector::ZERO, |sum, index| sum + pull(index))
            * (0.5 * self.dt * self.orbits.star.recoil)
    }

    pub fn scratch(&self) -> Scratch<D> {
        let mut world = World::with_walls(self.world.rules.clone(), self.world.walls.clone());
        world.seed = self.world.seed;
        (world.physics, world.rest_scale) = (self.world.physics, self.world.rest_scale);
        let adaptive = Adaptive::start(&mut world, self.tolerance).up_to(self.dt);
        Scratch { world, adaptive, members: Vec::new() }
    }

    /// The subsystem after `elapsed`, which is the whole step unless an observer wants a state.
    ///
    /// Nothing if the step needs all bodies: for an event that changes the star's mass or the
    /// barycentre, for a respawn, and to report a collision of points or a crawl.
    pub fn integrate(
        &self,
        scratch: &mut Scratch<D>,
        subsystem: Subsystem,
        elapsed: f64,
    ) -> Option<Outcome<D>> {
        self.fill(scratch, subsystem);
        let Scratch { world, adaptive, .. } = scratch;
        let count = world.bodies.len();
        let steps_left = MOST_PAIRS / (count * (subsystem.sources.len() + 1) + STEP_PAIRS);
        let mut log = EventLog { keeps_states: self.keeps_states, steps_left, events: Vec::new() };
        let (mut checks, mut accreted) = (SelfCheck::default(), Vec::new());
        adaptive.restart(world);
        adaptive.forget_stalls();
        loop {
            let sink = &mut EventSink::new(&mut log, &mut checks);
            let contact = match adaptive.integrate(world, self.level, elapsed, sink).ok()? {
                Stop::At(Progress::Reached) => break,
                Stop::At(_) => return None,
                Stop::Contact(contact) => contact,
            };
            (self.is_local(world, contact) && sink.keep_going(world.time)).then_some(())?;
            let [a, b] = contact.rows().map(|row| world.bodies.row(row));
            let (heavy, light) = if a.1.mass < b.1.mass { (b, a) } else { (a, b) };
            if heavy.1.mass > 0.0 && light.1.mass == 0.0 {
                accreted.push((heavy.1.id, light.0.radius));
            }
            // The masses' own subsystem may have events at the start too, in an order with this one.
            (light.1.mass > 0.0 || world.time > 0.0 || subsystem.sources.len() < 2).then_some(())?;
            if subsystem.tracers.is_empty() != (light.1.mass > 0.0) {
                sink.subscription = Subscription::NONE;
            }
            adaptive.resolve(world, contact, sink).ok()?;
        }
        let is_limit = |it: &Event| {
            matches!(it.what, Happening::Remove { cause: RemovalCause::BounceLimit, .. })
        };
        (!log.events.iter().any(|(event, _)| is_limit(event))).then_some(())?;
        if subsystem.tracers.is_empty() && !log.events.is_empty() {
            let events = log.events.iter().map(|(event, _)| event.what);
            world.ledger.dissipated +=
                potential_lost_outside(self.world, self.orbits, subsystem.sources, events, self.dt);
        }
        let bodies = subsystem.owned().iter().map(|&index| self.end_of(world, index)).collect();
        Some(Outcome {
            bodies,
            ledger: world.ledger,
            events: log.events,
            accreted,
            rest_check: checks.rest,
        })
    }

    fn end_of(&self, small: &World<D>, index: usize) -> Option<End<D>> {
        let (orbit, bodies) = (self.orbits.get(index), &small.bodies);
        let own = |slot: usize| bodies.slot_of(self.world.bodies.properties[slot].id);
        let (slot, star) = (own(orbit.slot)?, &bodies.motion[own(self.orbits.star.slot)?]);
        let Motion { position, velocity, radius, .. } = bodies.motion[slot];
        let (position, velocity) = (position - star.position, velocity - star.velocity);
        let (properties, history) = (bodies.properties[slot], *bodies.history(slot));
        Some(End { orbit: Orbit { position, velocity, ..orbit }, properties, radius, history })
    }

    /// The orbits after a part of the step.
    pub fn orbits_after(&self, subsystems: &[Subsystem], elapsed: f64) -> Orbits<D> {
        let mut orbits = self.orbits.clone();
        kick_and_drift(self.level, &mut orbits.blocks, orbits.star, [0.5 * self.dt, elapsed]);
        let scratch = &mut self.scratch();
        for &subsystem in subsystems {
            let ends =
                self.integrate(scratch, subsystem, elapsed).into_iter().flat_map(|it| it.bodies);
            for (&index, end) in subsystem.owned().iter().zip(ends) {
                end.into_iter().for_each(|end| orbits.set_motion(index, end.orbit));
            }
        }
        orbits
    }

    fn is_local(&self, world: &World<D>, contact: Contact) -> bool {
        let star = self.world.bodies.properties[self.orbits.star.slot].id;
        let [a, b] = contact.rows().map(|row| world.bodies.row(row).1);
        match contact.partner {
            Some(Partner::Body(_)) => {
                a.mass == 0.0 || b.mass == 0.0 || (a.id != star && b.id != star)
            }
            _ => a.mass == 0.0 && world.rules.species[a.species.index()].respawn.is_none(),
        }
    }

    /// Makes the world that of the star and the bodies after the opening kick, at time 0.
    fn fill(&self, scratch: &mut Scratch<D>, Subsystem { sources, tracers }: Subsystem) {
        let (whole, Scratch { world, members, .. }) = (self.world, scratch);
        (world.time, world.ledger) = (0.0, Ledger::default());
        world.bodies.clear();
        let star_velocity = self.star_velocity - self.star_kick(sources.iter().copied());
        let bodies = sources.iter().chain(tracers).map(|&index| {
            let orbit = self.orbits.get(index);
            let velocity = orbit.velocity + orbit.perturbation * (0.5 * self.dt);
            (orbit.slot, self.star_position + orbit.position, star_velocity + velocity)
        });
        members.extend(bodies.chain([(self.orbits.star.slot, self.star_position, star_velocity)]));
        // Slots are in id order.
        members.sort_unstable_by_key(|member| member.0);
        for (slot, position, velocity) in members.drain(..) {
            let motion =
                Motion { position, velocity, time: 0.0, radius: whole.bodies.motion[slot].radius };
            let new = world.bodies.push(motion, whole.bodies.properties[slot], [0; D]);
            let history = whole.bodies.history(slot);
            if history.time >= 0.0 {
                *world.bodies.history_mut(new) = history.shifted(-self.time);
            }
        }
    }
}

struct EventLog {
    keeps_states: bool,
    steps_left: usize,
    events: Vec<(Event, Option<Snapshot>)>,
}

impl Observer for EventLog {
    fn subscription(&self) -> Subscription {
        Subscription { state: self.keeps_states, ..Subscription::ALL }
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        self.events.push((*event, state.map(StateView::snapshot)));
    }

    fn keep_going(&mut self, _: f64) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }
}

//! The drift of a group: with the star it is a small world of its own, which `adaptive` integrates.

use fearless_simd::Level;
use reprise_formats::snapshot::{BodyId, Event, Happening, RemovalCause, Snapshot};

use super::groups::Group;
use super::kepler::kick_and_drift;
use super::orbits::{Orbit, Orbits};
use super::perturbation::attraction;
use crate::event_sink::EventSink;
use crate::flight::Partner;
use crate::integrators::adaptive::{Adaptive, Contact, Stop};
use crate::math::Vector;
use crate::observer::{Observer, Progress, StateView, Subscription};
use crate::self_check::{RestCheck, SelfCheck};
use crate::world::{Motion, World};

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

pub(super) struct Outcome<const D: usize> {
    /// Its times count from the start of the step.
    pub world: World<D>,
    /// Those of the owned bodies. With each, the state after it if that was asked for.
    pub events: Vec<(Event, Option<Snapshot>)>,
    /// The masses that absorbed a tracer, and its radius.
    pub accreted: Vec<(BodyId, f64)>,
    pub rest_check: RestCheck,
}

impl<const D: usize> Outcome<D> {
    /// The slot here and the new orbit of the body with this index, unless it is gone.
    pub fn find(
        &self,
        world: &World<D>,
        orbits: &Orbits<D>,
        index: usize,
    ) -> Option<(usize, Orbit<D>)> {
        let (orbit, bodies) = (orbits.get(index), &self.world.bodies);
        let own = |slot: usize| bodies.slot_of(world.bodies.properties[slot].id);
        let (slot, star) = (own(orbit.slot)?, &bodies.motion[own(orbits.star.slot)?]);
        let Motion { position, velocity, .. } = bodies.motion[slot];
        Some((
            slot,
            Orbit {
                position: position - star.position,
                velocity: velocity - star.velocity,
                ..orbit
            },
        ))
    }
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

    /// The subsystem after `elapsed`, which is the whole step unless an observer wants a state.
    ///
    /// Nothing if the step needs all bodies: for an event that changes the star's mass or the
    /// barycentre, for a respawn, and to report a collision of points or a crawl.
    pub fn integrate(&self, subsystem: Subsystem, elapsed: f64) -> Option<Outcome<D>> {
        let mut world = self.world_of(subsystem);
        let count = world.bodies.len();
        let steps_left = MOST_PAIRS / (count * (subsystem.sources.len() + 1) + STEP_PAIRS);
        let mut log = EventLog { keeps_states: self.keeps_states, steps_left, events: Vec::new() };
        let (mut checks, mut accreted) = (SelfCheck::default(), Vec::new());
        let mut adaptive = Adaptive::start(&mut world, self.tolerance).up_to(self.dt);
        loop {
            let sink = &mut EventSink::new(&mut log, &mut checks);
            let contact = match adaptive.integrate(&mut world, self.level, elapsed, sink).ok()? {
                Stop::At(Progress::Reached) => break,
                Stop::At(_) => return None,
                Stop::Contact(contact) => contact,
            };
            (self.is_local(&world, contact) && sink.keep_going(world.time)).then_some(())?;
            let [a, b] = contact.rows().map(|row| world.bodies.row(row));
            let (heavy, light) = if a.1.mass < b.1.mass { (b, a) } else { (a, b) };
            if heavy.1.mass > 0.0 && light.1.mass == 0.0 {
                accreted.push((heavy.1.id, light.0.radius));
            }
            if subsystem.tracers.is_empty() != (light.1.mass > 0.0) {
                sink.subscription = Subscription::NONE;
            }
            adaptive.resolve(&mut world, contact, sink).ok()?;
        }
        let is_limit = |it: &Event| {
            matches!(it.what, Happening::Remove { cause: RemovalCause::BounceLimit, .. })
        };
        let events = log.events;
        (!events.iter().any(|(event, _)| is_limit(event))).then_some(Outcome {
            world,
            events,
            accreted,
            rest_check: checks.rest,
        })
    }

    /// The orbits after a part of the step.
    pub fn orbits_after(&self, subsystems: &[Subsystem], elapsed: f64) -> Orbits<D> {
        let mut orbits = self.orbits.clone();
        kick_and_drift(self.level, &mut orbits.blocks, orbits.star, [0.5 * self.dt, elapsed]);
        for &subsystem in subsystems {
            let Some(outcome) = self.integrate(subsystem, elapsed) else { continue };
            for &index in subsystem.owned() {
                if let Some((_, orbit)) = outcome.find(self.world, self.orbits, index) {
                    orbits.set_motion(index, orbit);
                }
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

    /// The star and the bodies after the opening kick, at time 0.
    fn world_of(&self, Subsystem { sources, tracers }: Subsystem) -> World<D> {
        let (whole, mut world) = (self.world, World::new(self.world.rules.clone()));
        (world.physics, world.rest_scale) = (whole.physics, whole.rest_scale);
        let star_velocity = self.star_velocity - self.star_kick(sources.iter().copied());
        let members = sources.iter().chain(tracers).map(|&index| {
            let orbit = self.orbits.get(index);
            let velocity = orbit.velocity + orbit.perturbation * (0.5 * self.dt);
            (orbit.slot, self.star_position + orbit.position, star_velocity + velocity)
        });
        let mut members: Vec<_> =
            members.chain([(self.orbits.star.slot, self.star_position, star_velocity)]).collect();
        // Slots are in id order.
        members.sort_unstable_by_key(|member| member.0);
        for (slot, position, velocity) in members {
            let motion =
                Motion { position, velocity, time: 0.0, radius: whole.bodies.motion[slot].radius };
            let new = world.bodies.push(motion, whole.bodies.properties[slot], [0; D]);
            let history = whole.bodies.history(slot);
            if history.time >= 0.0 {
                *world.bodies.history_mut(new) = history.shifted(-self.time);
            }
        }
        world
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

//! Taking over what the subsystems of a step found: their events, bodies and ledgers.

use reprise_formats::snapshot::{BodyId, Event, Happening, Snapshot};

use super::orbits::Orbits;
use super::subsystem::{End, Outcome, Subsystem};
use crate::event_sink::EventSink;
use crate::math::{Vector, lesser};
use crate::world::{ContactHistory, World};

pub(super) struct Outcomes<'a, const D: usize> {
    pub all: Vec<(Subsystem<'a>, Outcome<D>)>,
    /// Those of the step.
    pub start: f64,
    pub end: f64,
}

impl<const D: usize> Outcomes<'_, D> {
    fn events(&self) -> impl Iterator<Item = &(Event, Option<Snapshot>)> {
        self.all.iter().flat_map(|(_, outcome)| &outcome.events)
    }

    pub fn has_events(&self) -> bool {
        self.events().next().is_some()
    }

    /// Those that had events, in an order that does not depend on indices.
    fn eventful(&self) -> Vec<&Outcome<D>> {
        let outcomes = self.all.iter().map(|(_, outcome)| outcome);
        let mut outcomes: Vec<_> = outcomes.filter(|it| !it.events.is_empty()).collect();
        outcomes.sort_by_key(|outcome| first_body(&outcome.events[0].0));
        outcomes
    }

    /// In the order of time, which counts from the start. Each subsystem's keep their own order.
    fn sorted_events(&self) -> Vec<&(Event, Option<Snapshot>)> {
        let mut events: Vec<_> = self.eventful().into_iter().flat_map(|it| &it.events).collect();
        events.sort_by(|(a, _), (b, _)| a.time.total_cmp(&b.time));
        events
    }

    pub fn report(&self, world: &mut World<D>, sink: &mut EventSink) {
        for (event, _) in self.sorted_events() {
            world.time = lesser(self.start + event.time, self.end);
            sink.emit(world, event.what);
        }
    }

    /// For an observer that wants states. `copy` is the world at the start, and `sample` moves its
    /// bodies to a time in the step.
    pub fn report_with_states(
        &self,
        mut copy: World<D>,
        sink: &mut EventSink,
        sample: impl Fn(f64, &mut World<D>),
    ) {
        let remove =
            |copy: &mut World<D>, id| copy.bodies.slot_of(id).map(|slot| copy.bodies.remove(slot));
        for (event, state) in self.sorted_events() {
            if let Happening::Merge { absorbed, .. } = event.what {
                remove(&mut copy, absorbed);
            }
            sample(event.time, &mut copy);
            // The event's own subsystem may have more events in the same instant.
            state.iter().for_each(|state| {
                overlay(state, lesser(self.start + event.time, self.end), &mut copy)
            });
            sink.emit(&mut copy, event.what);
            if let Happening::Remove { body, .. } = event.what {
                remove(&mut copy, body);
            }
        }
    }

    /// Replaces the Kepler drift of each subsystem's bodies. Returns whether any are gone, so that
    /// indices have changed.
    pub fn adopt(
        &self,
        world: &mut World<D>,
        orbits: &mut Orbits<D>,
        sink: &mut EventSink,
    ) -> bool {
        let mut gone = Vec::new();
        for (subsystem, Outcome { bodies, ledger: own, rest_check, events, .. }) in &self.all {
            for (&index, end) in subsystem.owned().iter().zip(bodies) {
                let Some(End { orbit, properties, radius, history }) = *end else {
                    gone.push(index);
                    continue;
                };
                world.bodies.properties[orbit.slot] = properties;
                world.bodies.motion[orbit.slot].radius = radius;
                if history.time >= 0.0 {
                    let time = lesser(self.start + history.time, self.end);
                    *world.bodies.history_mut(orbit.slot) = ContactHistory { time, ..history };
                }
                if events.is_empty() {
                    orbits.set_motion(index, orbit)
                } else {
                    orbits.set(world, index, orbit)
                }
            }
            let ledger = &mut world.ledger;
            ledger.work += own.work;
            // The masses in a tracer's subsystem are copies.
            if orbits.is_source(subsystem.owned()[0]) {
                ledger.dissipated += own.dissipated;
                ledger.virial += own.virial;
                ledger.collisions += own.collisions;
                sink.checks.rest.add(rest_check, self.start);
            }
        }
        self.adopt_tracer_events(world, orbits);
        gone.sort_unstable();
        for &index in gone.iter().rev() {
            let slot = orbits.get(index).slot;
            orbits.remove(world, index);
            world.bodies.remove(slot);
        }
        world.bodies.drop_removed_rows();
        !gone.is_empty()
    }

    /// Scores the tracers, and adds their volume to the masses that absorbed them.
    fn adopt_tracer_events(&self, world: &mut World<D>, orbits: &mut Orbits<D>) {
        for outcome in self.eventful() {
            world.ledger.score += outcome.ledger.score;
            for &(id, radius) in outcome.accreted.iter().filter(|it| it.1 > 0.0) {
                let Some(slot) = world.bodies.slot_of(self.heir_of(id)) else { continue };
                let own = &mut world.bodies.motion[slot].radius;
                *own = libm::cbrt(*own * *own * *own + radius * radius * radius);
                if let Some(index) =
                    (0..orbits.sources).find(|&index| orbits.get(index).slot == slot)
                {
                    orbits.set(world, index, orbits.get(index));
                }
            }
        }
    }

    /// The body that this one is a part of at the end of the step.
    fn heir_of(&self, id: BodyId) -> BodyId {
        self.events().fold(id, |id, (event, _)| match event.what {
            Happening::Merge { survivor, absorbed, .. } if absorbed == id => survivor,
            _ => id,
        })
    }
}

/// A body that takes part in the events of one subsystem only.
fn first_body(event: &Event) -> Option<BodyId> {
    match event.what {
        Happening::Collision { a: body, .. }
        | Happening::Merge { absorbed: body, .. }
        | Happening::Wall { body }
        | Happening::MeshWall { body, .. }
        | Happening::Remove { body, .. } => Some(body),
        _ => None,
    }
}

fn overlay<const D: usize>(state: &Snapshot, time: f64, world: &mut World<D>) {
    world.time = time;
    world.bodies.motion.iter_mut().for_each(|motion| motion.time = time);
    for (row, &id) in state.ids.iter().enumerate() {
        let Some(slot) = world.bodies.slot_of(id) else { continue };
        let (motion, properties) =
            (&mut world.bodies.motion[slot], &mut world.bodies.properties[slot]);
        motion.position = Vector::from_slice(&state.positions[D * row..]);
        motion.velocity = Vector::from_slice(&state.velocities[D * row..]);
        motion.radius = state.radii[row];
        (properties.mass, properties.bounces) = (state.masses[row], state.bounces[row]);
    }
}

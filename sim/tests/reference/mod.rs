//! The slow, obvious engine. It tests every pair after every event and caches nothing.
//! The fast engine must equal it to the bit.

mod contact;
mod flight;
mod geometry;
pub mod gravity;
mod growth;
mod heat;
pub mod hybrid;
mod inputs;
pub mod life;
mod placement;
mod rest;
mod sleep;
mod slide;
mod step;
mod walls;

// Only arithmetic is shared with the fast engine, and that has tests of its own.
#[allow(dead_code)]
#[path = "../../src/math/random.rs"]
mod random;
#[path = "../../src/math/roots.rs"]
pub mod roots;
#[allow(dead_code)]
#[path = "../../src/math/vector.rs"]
mod vector;

use std::cell::Cell;

use geometry::{Face, faces_of};
use growth::Growth;
use reprise_formats::scenario::{Input, Rules, Run, Shape, Wall};
use reprise_formats::snapshot::{BodyId, Event, Happening, Snapshot, SpeciesId};
use reprise_sim::Simulation;
use rest::History;
use sleep::Anchor;
use slide::Slide;
pub(crate) use vector::Vector;

/// A body as of its last event.
#[derive(Clone, Copy)]
struct Body<const D: usize> {
    id: BodyId,
    species: SpeciesId,
    mass: f64,
    radius: f64,
    time: f64,
    position: Vector<D>,
    velocity: Vector<D>,
    image: [i32; D],
    bounces: u64,
    fixed: bool,
    /// Fixed, held or asleep.
    immovable: bool,
    asleep: bool,
    anchor: Option<Anchor<D>>,
    /// Its last event was with a body.
    struck: bool,
    resting: [bool; D],
    slide: Option<Slide<D>>,
    thermostat_time: f64,
    history: History,
    /// The acceleration of its last opening kick.
    kicked_by: Vector<D>,
}

impl<const D: usize> Body<D> {
    fn is_pinned(&self) -> bool {
        self.immovable && !self.asleep
    }

    /// Lying on no wall.
    fn lifted(self) -> Self {
        Self { resting: [false; D], slide: None, ..self }
    }
}

#[derive(Clone)]
pub struct Reference<const D: usize> {
    time: f64,
    /// In id order.
    bodies: Vec<Body<D>>,
    rules: Rules,
    faces: Vec<Face<D>>,
    growth: Option<Growth>,
    seed: u64,
    run: Run,
    inputs: Vec<Input>,
    next_id: u32,
    rest_scale: f64,
    sleep_interval: f64,
    inputs_applied: u64,
    /// How many sleepers have woken.
    pub wakings: usize,
    /// No kick has come since time 0 or the last input.
    may_overlap: bool,
    pub events: Vec<Event>,
    /// It has met a choice that is the fast engine's own, such as a random position.
    pub is_unsure: Cell<bool>,
}

impl<const D: usize> Reference<D> {
    /// Takes over the present state of a simulation, and goes on alone.
    pub fn from(simulation: &Simulation) -> Self {
        let stored = simulation.stored_bodies(0..simulation.sample().body_count());
        let checkpoint = simulation.checkpoint();
        let has_sleep = simulation.rules().collisions.is_some_and(|it| it.sleep);
        let (sleep_interval, (anchors, mut numbers)) = match &checkpoint.stepper[..] {
            [interval, count, rest @ ..] if has_sleep => {
                (*interval, rest.split_at(*count as usize * (3 + 2 * D)))
            }
            numbers => (0.0, (&[][..], numbers)),
        };
        let rules = simulation.rules();
        let take_if = |numbers: &mut &[f64], is_there: bool| {
            if is_there { *numbers.split_off_first().unwrap() as usize } else { 0 }
        };
        let slides = 0..take_if(&mut numbers, !rules.walls.is_empty());
        let slides: Vec<_> = slides.map(|_| Slide::take(&mut numbers)).collect();
        let growth = (take_if(&mut numbers, rules.growth.is_some()) > 0).then(|| {
            let growth = numbers.split_off(..6).unwrap();
            Growth { start: growth[0], rate: growth[1], end: growth[2] }
        });
        let has_thermostat = rules.thermostat.is_some_and(|thermostat| thermostat.rate > 0.0);
        let (thermostat_times, histories) =
            numbers.split_at(if has_thermostat { stored.ids.len() } else { 0 });
        let anchor = |id: BodyId| anchors.chunks(3 + 2 * D).find(|it| it[0] == f64::from(id.0));
        let is_asleep = |id| anchor(id).is_some_and(|it| it[1] >= 2.0);
        let history = |id: BodyId| match histories.chunks(5).find(|it| it[0] == f64::from(id.0)) {
            Some(&[_, time, load, speed, quick]) => {
                History { time: Some(time), load, speed, quick_contacts: quick as u32 }
            }
            _ => History::default(),
        };
        let body = |row: usize| Body {
            id: stored.ids[row],
            species: stored.species[row],
            mass: stored.masses[row],
            radius: stored.radii[row],
            time: stored.times[row],
            position: Vector::from_slice(&stored.positions[row * D..]),
            velocity: Vector::from_slice(&stored.velocities[row * D..]),
            image: std::array::from_fn(|axis| stored.images[row * D + axis]),
            bounces: stored.bounces[row],
            fixed: stored.flags[row] & 1 != 0,
            immovable: stored.flags[row] & 3 != 0 || is_asleep(stored.ids[row]),
            asleep: is_asleep(stored.ids[row]),
            anchor: anchor(stored.ids[row]).map(|it| Anchor {
                may_bear: it[1] > 0.0,
                hits: (it[1] - 2.0) as u32,
                time: it[2],
                position: Vector::from_slice(&it[3..]),
                down: Vector::from_slice(&it[3 + D..]),
            }),
            struck: stored.flags[row] & 4 != 0,
            resting: std::array::from_fn(|axis| stored.flags[row] & (16 << axis) != 0),
            slide: slides.iter().find(|it| it.0 == f64::from(stored.ids[row].0)).map(|it| it.1),
            thermostat_time: thermostat_times.get(row).copied().unwrap_or(f64::INFINITY),
            history: history(stored.ids[row]),
            kicked_by: Vector::ZERO,
        };
        let mut reference = Self {
            time: simulation.time(),
            bodies: (0..stored.ids.len()).map(body).collect(),
            rules: rules.clone(),
            faces: faces_of(&rules.walls),
            growth,
            seed: simulation.scenario().seed,
            run: simulation.scenario().run,
            inputs: simulation.scenario().inputs.clone(),
            next_id: checkpoint.next_id,
            rest_scale: checkpoint.rest_scale,
            sleep_interval,
            inputs_applied: checkpoint.inputs_applied,
            wakings: 0,
            may_overlap: false,
            events: Vec::new(),
            is_unsure: Cell::new(false),
        };
        if reference.time == 0.0 && reference.inputs_applied == 0 {
            reference.measure_rest_scale();
        }
        reference.may_overlap = reference.time == 0.0;
        reference
    }

    /// The same, for a simulation that has just applied inputs.
    pub fn after_inputs(simulation: &Simulation) -> Self {
        Self { may_overlap: true, ..Self::from(simulation) }
    }

    fn log(&mut self, what: Happening) {
        self.events.push(Event { time: self.time, what });
    }

    fn add(
        &mut self,
        species: SpeciesId,
        mass: f64,
        (position, radius): (Vector<D>, f64),
        velocity: Vector<D>,
    ) {
        let id = BodyId(self.next_id);
        self.next_id += 1;
        let body = self.wrapped(Body {
            id,
            species,
            mass,
            radius,
            time: self.time,
            position,
            velocity,
            image: [0; D],
            bounces: 0,
            fixed: false,
            immovable: false,
            asleep: false,
            anchor: None,
            struck: false,
            resting: [false; D],
            slide: None,
            thermostat_time: f64::INFINITY,
            history: History::default(),
            kicked_by: Vector::ZERO,
        });
        self.bodies.push(self.with_thermostat_time(Body { image: [0; D], ..body }));
        self.log(Happening::Spawn { body: id });
    }

    /// Runs events and steps, but no inputs.
    pub fn advance(&mut self, until: f64) {
        match self.run.dt {
            None => {
                while self.time < until {
                    let check = self.next_sleep_check();
                    self.fly(if check < until { check } else { until });
                    if self.time == check {
                        self.check_sleep();
                    }
                }
            }
            Some(dt) => ((self.time / dt).round() as u64..(until / dt).round() as u64)
                .for_each(|n| self.step(n, dt)),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        (snapshot.time, snapshot.dimensions) = (self.time, D);
        for body in self.bodies.iter().map(|body| self.wrapped(self.at(body, self.time))) {
            snapshot.ids.push(body.id);
            snapshot.species.push(body.species);
            snapshot.masses.push(body.mass);
            snapshot.radii.push(body.radius * self.swelling(self.time));
            snapshot.fixed.push(body.is_pinned());
            snapshot.bounces.push(body.bounces);
            snapshot.positions.extend(body.position.0);
            snapshot.velocities.extend(body.velocity.0);
            snapshot.images.extend(body.image);
        }
        snapshot
    }

    fn field(&self) -> Vector<D> {
        Vector::from_slice(&self.rules.field.unwrap_or_default())
    }

    fn acceleration(&self, body: &Body<D>) -> Vector<D> {
        if let Some(slide) = body.slide {
            return slide.acceleration;
        }
        Vector::from_fn(
            |axis| if body.immovable || body.resting[axis] { 0.0 } else { self.field()[axis] },
        )
    }

    fn after(&self, body: &Body<D>, elapsed: f64) -> Body<D> {
        if self.rules.field.is_none() {
            return Body { position: body.position + body.velocity * elapsed, ..*body };
        }
        let gain = self.acceleration(body) * elapsed;
        Body {
            position: body.position + (body.velocity + gain * 0.5) * elapsed,
            velocity: body.velocity + gain,
            ..*body
        }
    }

    fn at(&self, body: &Body<D>, time: f64) -> Body<D> {
        Body { time, ..self.after(body, time - body.time) }
    }

    /// The low and high end of the boundary along an axis.
    fn bounds(&self, axis: usize) -> [f64; 2] {
        let Some(boundary) = self.rules.boundary else { return [0.0; 2] };
        let half = match boundary.region.shape {
            Shape::Box { size } => size[axis] * 0.5,
            Shape::Sphere { radius } => radius,
        };
        [boundary.region.center[axis] - half, boundary.region.center[axis] + half]
    }

    fn period(&self) -> Vector<D> {
        Vector::from_fn(|axis| {
            match self.rules.boundary.map(|it| (it.walls[axis], it.region.shape)) {
                Some((Wall::Periodic, Shape::Box { size })) => size[axis],
                _ => 0.0,
            }
        })
    }

    fn wrapped(&self, mut body: Body<D>) -> Body<D> {
        for axis in 0..D {
            let ([low, high], period) = (self.bounds(axis), self.period()[axis]);
            if period > 0.0 && !(low..high).contains(&body.position[axis]) {
                let crossings = ((body.position[axis] - low) / period).floor();
                body.position[axis] -= crossings * period;
                body.image[axis] += crossings as i32;
            }
        }
        body
    }
}

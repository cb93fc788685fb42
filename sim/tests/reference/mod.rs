//! The slow, obvious engine. It tests every pair after every event and caches nothing.
//! The fast engine must equal it to the bit.

mod contact;
mod flight;
pub mod gravity;
pub mod life;
mod step;

// Only arithmetic is shared with the fast engine, and that has tests of its own.
#[path = "../../src/math/roots.rs"]
pub mod roots;
#[allow(dead_code)]
#[path = "../../src/math/vector.rs"]
mod vector;

use reprise_formats::scenario::{Rules, Run, Shape, Wall};
use reprise_formats::snapshot::{BodyId, Event, Snapshot, SpeciesId};
use reprise_sim::Simulation;
use vector::Vector;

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
    immovable: bool,
    /// Its last event was with a body.
    struck: bool,
    resting: [bool; D],
}

pub struct Reference<const D: usize> {
    time: f64,
    /// In id order.
    bodies: Vec<Body<D>>,
    rules: Rules,
    run: Run,
    rest_speed: f64,
    pub events: Vec<Event>,
}

impl<const D: usize> Reference<D> {
    /// Takes over the present state of a simulation, and goes on alone.
    pub fn from(simulation: &Simulation) -> Self {
        let stored = simulation.stored_bodies(0..simulation.sample().body_count());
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
            immovable: stored.flags[row] & 3 != 0,
            struck: stored.flags[row] & 4 != 0,
            resting: std::array::from_fn(|axis| stored.flags[row] & (16 << axis) != 0),
        };
        Self {
            time: simulation.time(),
            bodies: (0..stored.ids.len()).map(body).collect(),
            rules: simulation.rules().clone(),
            run: simulation.scenario().run,
            rest_speed: simulation.rest_speed(),
            events: Vec::new(),
        }
    }

    pub fn advance(&mut self, until: f64) {
        match self.run.dt {
            None => self.fly(until),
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
            snapshot.radii.push(body.radius);
            snapshot.fixed.push(body.immovable);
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

    /// The low and high walls of a box along an axis, and their distance if they are periodic.
    fn walls(&self, axis: usize) -> ([f64; 2], f64) {
        let Some(boundary) = self.rules.boundary else { return ([0.0; 2], 0.0) };
        let Shape::Box { size } = boundary.region.shape else { return ([0.0; 2], 0.0) };
        let (center, size) = (boundary.region.center[axis], size[axis]);
        (
            [center - size * 0.5, center + size * 0.5],
            if boundary.walls[axis] == Wall::Periodic { size } else { 0.0 },
        )
    }

    fn period(&self) -> Vector<D> {
        Vector::from_fn(|axis| self.walls(axis).1)
    }

    fn wrapped(&self, mut body: Body<D>) -> Body<D> {
        for axis in 0..D {
            let ([low, high], period) = self.walls(axis);
            if period > 0.0 && !(low..high).contains(&body.position[axis]) {
                let crossings = ((body.position[axis] - low) / period).floor();
                body.position[axis] -= crossings * period;
                body.image[axis] += crossings as i32;
            }
        }
        body
    }
}

//! The Rest rules, as docs/physics.md defines them.

use reprise_formats::scenario::{CollisionMode, Wall};

use super::vector::Vector;
use super::{Body, Reference};

/// What a body remembers of its contacts.
#[derive(Clone, Copy, Default)]
pub struct History {
    pub time: Option<f64>,
    pub load: f64,
    pub speed: f64,
    pub quick_contacts: u32,
}

impl History {
    fn is_collapsing(self) -> bool {
        self.quick_contacts >= 4
    }
}

fn largest(numbers: impl IntoIterator<Item = f64>) -> f64 {
    numbers.into_iter().max_by(f64::total_cmp).unwrap_or(0.0)
}

fn smallest_ball(radii: impl IntoIterator<Item = f64>) -> Option<f64> {
    radii.into_iter().filter(|&radius| radius > 0.0).min_by(f64::total_cmp)
}

impl<const D: usize> Reference<D> {
    fn restitutions(&self) -> impl Iterator<Item = f64> {
        let bodies = self.rules.collisions.filter(|it| it.mode == CollisionMode::Bounce);
        let walls = self.rules.boundary.filter(|it| it.walls[..D].contains(&Wall::Reflect));
        let faces = self.rules.walls.iter().map(|wall| wall.restitution);
        faces.chain(bodies.map(|it| it.restitution)).chain(walls.map(|it| it.restitution))
    }

    fn given_rest_speed(&self) -> Option<f64> {
        self.rules.collisions.and_then(|collisions| collisions.rest_speed)
    }

    pub(super) fn rest_speed(&self) -> f64 {
        let default = if self.restitutions().any(|e| e != 1.0) {
            self.rest_scale
        } else if self.rules.has_driving_force() {
            self.rest_scale / 1000.0
        } else {
            0.0
        };
        self.given_rest_speed().unwrap_or(default)
    }

    fn rests_only_in_collapse(&self) -> bool {
        self.run.physics().rests_only_in_collapse() && self.given_rest_speed().is_none()
    }

    fn point_size(&self) -> f64 {
        let side = |axis: usize| match self.rules.boundary {
            Some(_) => self.bounds(axis)[1] - self.bounds(axis)[0],
            None => {
                let places: Vec<_> = match self.faces[..] {
                    [] => self.bodies.iter().map(|body| body.position).collect(),
                    _ => self.faces.iter().flat_map(|face| face.corners).collect(),
                };
                let along = || places.iter().map(|place| place[axis]);
                largest(along()) + largest(along().map(|x| -x))
            }
        };
        largest((0..D).map(side)) / 1000.0
    }

    pub(super) fn measure_rest_scale(&mut self) {
        if self.restitutions().count() == 0 {
            return;
        }
        let stepped = self.stepped_accelerations();
        let free = || (0..self.bodies.len()).filter(|&i| !self.bodies[i].is_pinned());
        let accelerations = free().map(|i| (self.field() + stepped[i]).norm());
        let a = largest(accelerations.chain([self.field().norm()]));
        let radius = smallest_ball(free().map(|i| self.bodies[i].radius));
        let velocities = || free().map(|i| self.at(&self.bodies[i], self.time).velocity);
        let count = free().count().max(1) as f64;
        let rms_about = |mean: Vector<D>| {
            (velocities().fold(0.0, |sum, v| sum + (v - mean).norm_squared()) / count).sqrt()
        };
        let spread = rms_about(velocities().fold(Vector::ZERO, |sum, v| sum + v) / count);
        let speed = rms_about(Vector::ZERO);
        self.rest_scale = if a > 0.0 {
            (a * radius.unwrap_or_else(|| self.point_size())).sqrt() / 16.0
        } else {
            let growth = self.growth_rate() * largest(self.bodies.iter().map(|body| body.radius));
            1e-3 * largest([if spread > 1e-12 * speed { spread } else { speed }, growth])
        };
        let longest = 8.0 * self.rest_scale / a;
        let powers = (-200..200).map(|exponent| libm::ldexp(1.0, exponent));
        self.sleep_interval = largest(powers.filter(|&power| a > 0.0 && power <= longest));
    }

    /// Whether an input on these bodies, just applied among more than 256, derives the limit again.
    pub(super) fn needs_new_rest_scale(&self, touched: &[Body<D>]) -> bool {
        let (count, field) = (self.bodies.len(), self.field().norm());
        let matters = |body: &Body<D>| match field {
            0.0 => 1e-3 * (body.velocity.norm() / (count as f64).sqrt()) > self.rest_scale,
            _ => body.radius > 0.0 && (field * body.radius).sqrt() / 16.0 < self.rest_scale,
        };
        self.inputs_applied.is_multiple_of(count.div_ceil(256) as u64)
            || self.run.dt.is_some()
            || touched.iter().filter(|body| !body.is_pinned()).any(matters)
    }

    /// The rest speed below twice which this pair collides a little deeper.
    pub(super) fn slack_speed(&self, pair: [&Body<D>; 2]) -> f64 {
        let is_collapsing = pair.iter().any(|body| body.history.is_collapsing());
        if is_collapsing || !self.rests_only_in_collapse() { self.rest_speed() } else { 0.0 }
    }

    /// The least speed at which a contact parts, and whether it counts. One body means a wall,
    /// and `curve` is the radius of a round one.
    pub(super) fn rest_rule(
        &self,
        bodies: &mut [Body<D>],
        (normal, curve): (Vector<D>, Option<f64>),
        approach: f64,
    ) -> (f64, bool) {
        let limit = self.rest_speed();
        if limit == 0.0 || !self.rests_only_in_collapse() {
            return (limit, approach >= 4.0 * limit);
        }
        let u = largest([0.0, approach]);
        let radius =
            smallest_ball(bodies.iter().map(|body| body.radius * self.swelling(self.time)));
        let radius = radius.unwrap_or_else(|| self.point_size());
        let travel = |history: History, load: f64| match history.time {
            Some(time) => (u + 0.5 * load * (self.time - time)) * (self.time - time),
            None => f64::INFINITY,
        };
        let passed_on = bodies.iter().filter(|body| !body.immovable).map(|body| body.history);
        let passed_on = passed_on.filter(|&it| travel(it, it.load) <= radius / 4.0);
        let load =
            largest(passed_on.map(|it| it.load).chain([self.load(bodies, (normal, curve), u)]));
        let hop = (load * radius).sqrt() / 16.0;
        let mut speed = 0.0;
        for body in bodies.iter_mut().filter(|body| !body.immovable) {
            let travel = travel(body.history, load);
            let is_tiny = travel <= 1e-6 * radius;
            let is_quick = is_tiny || (load > 0.0 && travel <= radius / 4.0);
            let quick_contacts = if is_quick { body.history.quick_contacts + 1 } else { 0 };
            let fastest = if is_tiny { largest([body.history.speed, u]) } else { u };
            body.history = History { time: Some(self.time), load, speed: fastest, quick_contacts };
            if body.history.is_collapsing() {
                speed = largest([speed, hop, 1e-3 * fastest]);
            }
        }
        let speed = if speed < limit { speed } else { limit };
        (speed, approach >= 4.0 * speed && approach >= 1e-4 * hop)
    }

    fn load(&self, bodies: &[Body<D>], (normal, curve): (Vector<D>, Option<f64>), u: f64) -> f64 {
        let stepped = |body: &Body<D>| if body.immovable { Vector::ZERO } else { body.kicked_by };
        let first = &bodies[0];
        if let Some(second) = bodies.get(1) {
            return (self.acceleration(second) - self.acceleration(first)).norm()
                + (stepped(second) - stepped(first)).norm();
        }
        let curve = curve
            .map_or(0.0, |radius| largest([0.0, first.velocity.norm_squared() - u * u]) / radius);
        let inwards = |acceleration: Vector<D>| largest([0.0, acceleration.dot(normal)]);
        inwards(self.acceleration(first)) + inwards(stepped(first)) + curve
    }
}

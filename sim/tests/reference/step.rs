//! Steps: kicks around flights.

use reprise_formats::scenario::Integrator;

use super::vector::Vector;
use super::{Body, Reference, gravity, life};

impl<const D: usize> Reference<D> {
    /// The step from `n * dt` to `(n + 1) * dt`.
    pub(super) fn step(&mut self, n: u64, dt: f64) {
        let end = (n + 1) as f64 * dt;
        if self.run.integrator == Integrator::Yoshida4 {
            let outer = 1.351_207_191_959_657_8;
            self.time = end;
            self.bodies.iter_mut().for_each(|body| body.time = end);
            for h in [outer, 1.0 - 2.0 * outer, outer].map(|weight| weight * dt) {
                self.kick(0.5 * h, true);
                self.bodies = self.bodies.iter().map(|body| self.after(body, h)).collect();
                self.kick(0.5 * h, true);
            }
            return;
        }
        if std::mem::take(&mut self.may_overlap) && self.resolves_overlaps() {
            self.note_accelerations();
            self.fly(self.time);
        }
        self.note_accelerations();
        let is_leapfrog = self.run.integrator == Integrator::Leapfrog;
        self.kick(if is_leapfrog { 0.5 * dt } else { dt }, true);
        self.fly(end);
        self.bodies = self.bodies.iter().map(|body| self.wrapped(self.at(body, end))).collect();
        if is_leapfrog {
            self.kick(0.5 * dt, false);
        }
        if self.is_sleep_check_due(n + 1, dt) {
            self.check_sleep();
        }
    }

    fn resolves_overlaps(&self) -> bool {
        let is_captured = |body: &Body<D>| {
            let mut absorbers = self.absorbers().into_iter();
            absorbers
                .any(|(at, radius)| self.shortest(body.position - at).norm() < radius + body.radius)
        };
        self.run.physics().merges_overlaps_before_kick()
            && (self.merges() || self.bodies.iter().filter(|body| !body.immovable).any(is_captured))
    }

    fn note_accelerations(&mut self) {
        for (a, body) in self.stepped_accelerations().into_iter().zip(&mut self.bodies) {
            body.kicked_by = a;
        }
    }

    pub(super) fn stepped_accelerations(&self) -> Vec<Vector<D>> {
        let snapshot = self.snapshot();
        let by_life = self.rules.life.as_ref().map(|_| life::accelerations(&self.rules, &snapshot));
        let by_gravity = gravity::accelerations(&self.rules, &snapshot);
        let of = |(i, body): (usize, &Body<D>)| {
            let mut a =
                by_life.as_ref().map_or(Vector::ZERO, |by_life| Vector::from_slice(&by_life[i]));
            a += Vector::from_slice(&by_gravity[i]);
            self.add_attraction(body.position, &mut a);
            a
        };
        self.bodies.iter().enumerate().map(of).collect()
    }

    fn kick(&mut self, h: f64, is_opening: bool) {
        let drag =
            self.rules.friction.half_life.map_or(1.0, |half_life| libm::exp2(-h / half_life));
        let speed_loss = self.rules.friction.deceleration * h;
        let field = self.field();
        for (i, mut a) in self.stepped_accelerations().into_iter().enumerate() {
            let mut body = self.bodies[i];
            if body.immovable {
                continue;
            }
            let stepped = a;
            if body.slide.is_some() {
                a = self.along_supports(&body, stepped);
            }
            for axis in 0..D {
                body.resting[axis] &= (field[axis] + a[axis]) * field[axis] > 0.0;
                if body.resting[axis] {
                    a[axis] = 0.0;
                }
            }
            body.velocity = if is_opening {
                body.velocity * drag + a * h
            } else {
                (body.velocity + a * h) * drag
            };
            if speed_loss > 0.0 {
                let speed = body.velocity.norm();
                body.velocity = if speed > speed_loss {
                    body.velocity * (1.0 - speed_loss / speed)
                } else {
                    Vector::ZERO
                };
            }
            if body.slide.is_some() {
                body = self.resettled(body, &self.supports(&body), stepped);
            }
            self.bodies[i] = body;
        }
    }

    pub(super) fn add_attraction(&self, position: Vector<D>, a: &mut Vector<D>) {
        for attractor in &self.rules.attractors {
            let d = self.shortest(Vector::from_slice(&attractor.position) - position);
            let r = d.norm();
            if r > 0.0 && r < attractor.reach {
                *a += d * (attractor.strength / (r * r * r));
            }
        }
    }
}

//! The sleep rules, as docs/physics.md defines them.

use reprise_formats::scenario::{Shape, Wall};

use super::vector::Vector;
use super::{Body, Reference};

#[derive(Clone, Copy)]
pub struct Anchor<const D: usize> {
    pub position: Vector<D>,
    pub time: f64,
    pub may_bear: bool,
    /// A sleeper's acceleration when it fell asleep.
    pub down: Vector<D>,
    /// On a sleeper, since the last check.
    pub hits: u32,
}

/// A centre and a radius.
pub type Place<const D: usize> = (Vector<D>, f64);

impl<const D: usize> Reference<D> {
    pub(super) fn has_sleep(&self) -> bool {
        self.rules.collisions.is_some_and(|collisions| collisions.sleep)
    }

    /// The first check after the present, in a scene without steps.
    pub(super) fn next_sleep_check(&self) -> f64 {
        if !self.has_sleep() || self.sleep_interval == 0.0 {
            return f64::INFINITY;
        }
        ((self.time / self.sleep_interval).floor() + 1.0) * self.sleep_interval
    }

    pub(super) fn is_sleep_check_due(&self, steps: u64, dt: f64) -> bool {
        let every = ((self.sleep_interval / dt).round() as u64).max(1);
        self.has_sleep() && self.sleep_interval > 0.0 && steps.is_multiple_of(every)
    }

    fn place(&self, i: usize) -> Place<D> {
        (self.at(&self.bodies[i], self.time).position, self.bodies[i].radius)
    }

    pub(super) fn bearing_place(&self, i: usize) -> Option<Place<D>> {
        match self.bodies[i].anchor {
            _ if !self.has_sleep() => None,
            _ if self.bodies[i].is_pinned() => Some(self.place(i)),
            anchor => anchor.filter(|it| it.may_bear).map(|it| (it.position, self.place(i).1)),
        }
    }

    /// The vector from one place to another that it touches.
    fn toward(&self, from: Place<D>, to: Place<D>) -> Option<Vector<D>> {
        let (d, smaller) =
            (self.shortest(to.0 - from.0), if to.1 < from.1 { to.1 } else { from.1 });
        (d.norm() <= from.1 + to.1 + 0.08 * smaller).then_some(d)
    }

    pub(super) fn wake(&mut self, i: usize) {
        let body = self.wrapped(self.at(&self.bodies[i], self.time));
        let anchor = body.anchor.map(|anchor| Anchor { time: self.time, ..anchor });
        self.bodies[i] = Body { asleep: false, immovable: false, anchor, ..body };
        self.wakings += 1;
    }

    /// Wakes the sleepers in `woken`, those that leaned on the places, and all that lie on those.
    pub(super) fn wake_unsupported(&mut self, places: &[Place<D>], mut woken: Vec<usize>) {
        let leans_on = |i: usize, place, steepest: f64| {
            let down = self.bodies[i].anchor.expect("a sleeper has one").down;
            let toward = self.toward(place, self.place(i));
            toward.is_some_and(|d| d.dot(down) < steepest * d.norm() * down.norm())
        };
        while let Some(next) = (0..self.bodies.len()).find(|&i| {
            self.bodies[i].asleep
                && !woken.contains(&i)
                && (places.iter().any(|&place| leans_on(i, place, 0.5))
                    || woken.iter().any(|&under| leans_on(i, self.place(under), 0.0)))
        }) {
            woken.push(next);
        }
        woken.into_iter().for_each(|i| self.wake(i));
    }

    pub(super) fn check_sleep(&mut self) {
        let downs: Vec<_> =
            self.stepped_accelerations().iter().map(|&a| self.field() + a).collect();
        let (mut left, mut pulled, mut quiet) = (Vec::new(), Vec::new(), Vec::new());
        for i in 0..self.bodies.len() {
            let (body, a) = (self.at(&self.bodies[i], self.time), downs[i].norm());
            let is_near = |it: &Anchor<D>| {
                self.shortest(body.position - it.position).norm() <= 0.04 * body.radius
            };
            match body.anchor {
                Some(anchor @ Anchor { down, .. }) if body.asleep => {
                    self.bodies[i].anchor = Some(Anchor { hits: 0, ..anchor });
                    pulled.extend(((downs[i] - down).norm() > 0.1 * down.norm()).then_some(i));
                }
                _ if body.immovable || body.radius == 0.0 => {}
                Some(anchor) if is_near(&anchor) => {
                    self.bodies[i].anchor = Some(Anchor { may_bear: true, ..anchor });
                    let speeds = [self.rest_speed(), (a * body.radius).sqrt() / 16.0];
                    let is_slow = speeds.iter().any(|speed| body.velocity.norm() <= 4.0 * speed);
                    let is_long = self.time - anchor.time >= 2.0 * (body.radius / a).sqrt();
                    quiet.extend((is_slow && is_long).then_some(i));
                }
                _ => {
                    left.extend(self.bearing_place(i));
                    let (position, time) = (body.position, self.time);
                    self.bodies[i].anchor = Some(Anchor {
                        position,
                        time,
                        may_bear: false,
                        down: Vector::ZERO,
                        hits: 0,
                    });
                }
            }
        }
        self.wake_unsupported(&left, pulled);
        let mut supported: Vec<usize> = Vec::new();
        while let Some(&next) = quiet.iter().find(|&&i| {
            let bears = |j: usize| {
                (self.bodies[j].immovable || supported.contains(&j))
                    && self
                        .toward(self.place(i), self.place(j))
                        .is_some_and(|d| d.dot(downs[i]) > 0.0)
            };
            !supported.contains(&i)
                && (self.lies_on_wall(self.place(i), downs[i]) || (0..self.bodies.len()).any(bears))
        }) {
            supported.push(next);
        }
        for i in supported {
            let body = self.wrapped(self.at(&self.bodies[i], self.time));
            let (position, time) = (body.position, self.time);
            let anchor = Some(Anchor { position, time, may_bear: true, down: downs[i], hits: 0 });
            self.bodies[i] = Body {
                velocity: Vector::ZERO,
                asleep: true,
                immovable: true,
                anchor,
                slide: None,
                ..body
            };
        }
    }

    fn lies_on_wall(&self, (position, radius): Place<D>, down: Vector<D>) -> bool {
        if self.toward_faces(position, 1.08 * radius).iter().any(|toward| toward.dot(down) > 0.0) {
            return true;
        }
        let Some(boundary) = self.rules.boundary else { return false };
        let (reach, offset) =
            (1.08 * radius, position - Vector::from_slice(&boundary.region.center));
        (0..D).filter(|&axis| boundary.walls[axis] == Wall::Reflect).any(|axis| {
            let [low, high] = self.bounds(axis);
            match boundary.region.shape {
                Shape::Sphere { radius } => {
                    offset.norm() + reach >= radius && offset.dot(down) > 0.0
                }
                Shape::Box { .. } => {
                    (down[axis] < 0.0 && position[axis] - reach <= low)
                        || (down[axis] > 0.0 && position[axis] + reach >= high)
                }
            }
        })
    }
}

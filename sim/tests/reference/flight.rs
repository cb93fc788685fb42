//! Flight: find the first event of all, do it, and look again.

use reprise_formats::scenario::{CollisionMode, Shape, Wall};
use reprise_formats::snapshot::{Happening, RemovalCause};

use super::contact::{Path, flat_wall, flat_wall_while_growing};
use super::slide::Surface;
use super::vector::Vector;
use super::walls::FaceContact;
use super::{Body, Reference};

#[derive(Clone, Copy)]
enum Target<const D: usize> {
    Body { index: usize, shift: Vector<D> },
    Wall { axis: usize },
    Face(FaceContact<D>),
    EndOfSlide,
    Thermostat,
    Absorber(RemovalCause),
}

fn at_least(floor: f64, value: f64) -> f64 {
    if floor > value { floor } else { value }
}

impl<const D: usize> Reference<D> {
    pub(super) fn fly(&mut self, until: f64) {
        if let Some(growth) = self.growth.filter(|growth| growth.end <= until) {
            self.run_events(growth.end);
            self.end_growth();
        }
        self.run_events(until);
    }

    fn run_events(&mut self, until: f64) {
        loop {
            // Listed by lower id, then higher id, with a body's own events last: the first of equal times wins.
            let all = (0..self.bodies.len()).flat_map(|i| {
                self.contacts_of(i, until).into_iter().map(move |(t, target)| (t, i, target))
            });
            let first = all
                .filter(|&(time, ..)| time <= until)
                .reduce(|a, b| if b.0 < a.0 { b } else { a });
            let Some((time, i, target)) = first else { break };
            assert!(time >= self.time, "an event at {time} lies before {}", self.time);
            self.time = time;
            match target {
                Target::Body { index, shift } => self.collide(i, index, shift),
                Target::Wall { axis } => self.hit_wall(i, axis),
                Target::Face(contact) => self.hit_face(i, contact),
                Target::EndOfSlide => self.end_slide(i),
                Target::Thermostat => self.apply_thermostat(i),
                Target::Absorber(cause) => self.remove(i, cause),
            }
        }
        self.time = until;
    }

    fn path(&self, from: &Body<D>, to: &Body<D>) -> Path<D> {
        Path {
            d: to.position - from.position,
            v: to.velocity - from.velocity,
            a: self.acceleration(to) - self.acceleration(from),
            growth: 0.0,
            coordinates: from.position.abs_sum() + to.position.abs_sum(),
            speeds: from.velocity.abs_sum() + to.velocity.abs_sum(),
        }
    }

    fn path_from_point(&self, point: &[f64], body: &Body<D>) -> Path<D> {
        self.path(
            &Body {
                position: Vector::from_slice(point),
                velocity: Vector::ZERO,
                immovable: true,
                ..body.lifted()
            },
            body,
        )
    }

    fn contacts_of(&self, i: usize, until: f64) -> Vec<(f64, Target<D>)> {
        let (body, mut contacts) = (&self.bodies[i], Vec::new());
        for (index, other) in self.bodies.iter().enumerate().skip(i + 1) {
            let (Some(collisions), s) = (self.rules.collisions, body.radius + other.radius) else {
                break;
            };
            let pass = !collisions.between_tracers && body.mass == 0.0 && other.mass == 0.0;
            if s == 0.0 || pass || (body.immovable && other.immovable) {
                continue;
            }
            let since = at_least(body.time, other.time);
            let path = self.path(&self.at(body, since), &self.at(other, since));
            let (growth, s) = (self.growth_rate() / self.swelling(since), s * self.swelling(since));
            for (shift, path) in (Path { growth, ..path }).images(self.period(), s, until - since) {
                let delay = if collisions.mode == CollisionMode::Merge {
                    path.touch(s)
                } else {
                    path.bounce(s, self.slack_speed([body, other]))
                };
                contacts.extend(delay.map(|delay| (since + delay, Target::Body { index, shift })));
            }
        }
        if body.immovable {
            return contacts;
        }
        if let Some((axis, _)) = self.wall_to_leave(body) {
            contacts.push((body.time, Target::Wall { axis }));
        }
        for axis in 0..D {
            contacts.extend(
                self.wall_delays(body, axis)
                    .into_iter()
                    .flatten()
                    .map(|delay| (body.time + delay, Target::Wall { axis })),
            );
        }
        let face = self.first_face_contact(body, until);
        contacts.extend(face.map(|(time, contact)| (time, Target::Face(contact))));
        contacts.extend(body.slide.map(|slide| (slide.until, Target::EndOfSlide)));
        contacts.push((body.thermostat_time, Target::Thermostat));
        let zones = (0..)
            .zip(&self.rules.zones)
            .map(|(n, zone)| (zone.position, zone.radius, RemovalCause::Zone(n)));
        let attractors = (0..).zip(&self.rules.attractors).map(|(n, attractor)| {
            (attractor.position, attractor.radius, RemovalCause::Attractor(n))
        });
        for (position, radius, cause) in
            zones.chain(attractors.filter(|attractor| attractor.1 > 0.0))
        {
            let s = radius + body.radius * self.swelling(body.time);
            let growth = body.radius * self.growth_rate() / s;
            let path = Path { growth, ..self.path_from_point(&position, body) };
            for (_, path) in path.images(self.period(), s, until - body.time) {
                contacts.extend(
                    path.touch(s).map(|delay| (body.time + delay, Target::Absorber(cause))),
                );
            }
        }
        contacts
    }

    fn wall_delays(&self, body: &Body<D>, axis: usize) -> [Option<f64>; 2] {
        let Some(boundary) = self
            .rules
            .boundary
            .filter(|boundary| boundary.walls[axis].is_solid() && !body.resting[axis])
        else {
            return [None; 2];
        };
        let (size, growth) =
            (body.radius * self.swelling(body.time), body.radius * self.growth_rate());
        if let Shape::Sphere { radius } = boundary.region.shape {
            let (path, s) = (self.path_from_point(&boundary.region.center, body), radius - size);
            let growth = if growth > 0.0 { -growth / s } else { 0.0 };
            return [Path { growth, ..path }.leave(s), None];
        }
        let (walls, x, v, a) = (
            self.bounds(axis),
            body.position[axis],
            body.velocity[axis],
            self.acceleration(body)[axis],
        );
        [[x - size - walls[0], -v, -a], [walls[1] - size - x, v, a]].map(|side| match growth {
            0.0 => flat_wall(side[0], side[1], side[2], walls),
            _ => flat_wall_while_growing(side, growth, walls),
        })
    }

    /// A wall that the body has grown into, and the way out.
    fn wall_to_leave(&self, body: &Body<D>) -> Option<(usize, Vector<D>)> {
        let applies = self.merges() && self.run.physics().keeps_mergers_inside_walls();
        self.way_out((body.position, body.radius)).filter(|_| applies)
    }

    pub(super) fn merges(&self) -> bool {
        self.rules.collisions.is_some_and(|collisions| collisions.mode == CollisionMode::Merge)
    }

    fn collide(&mut self, i: usize, j: usize, shift: Vector<D>) {
        let collisions = self.rules.collisions.expect("only colliding bodies meet");
        let (a, b) = (self.at(&self.bodies[i], self.time), self.at(&self.bodies[j], self.time));
        let d = (b.position - a.position) - shift;
        if collisions.mode == CollisionMode::Merge {
            let b_survives = (b.immovable, b.mass) > (a.immovable, a.mass);
            return if b_survives {
                self.merge([j, i], [b, a], -d)
            } else {
                self.merge([i, j], [a, b], d)
            };
        }
        let normal = d / d.norm();
        let u = (a.velocity - b.velocity).dot(normal);
        let u = self.growth.map_or(u, |growth| u + (a.radius + b.radius) * growth.rate);
        for index in [i, j] {
            let sleeper = &mut self.bodies[index];
            let Some(anchor) = sleeper.anchor.as_mut().filter(|_| sleeper.asleep) else { continue };
            anchor.hits += 1;
            if anchor.hits >= 10_000 || u > 8.0 * self.rest_speed() {
                self.wake(index);
            }
        }
        let mut pair = [i, j].map(|index| self.at(&self.bodies[index], self.time));
        let (rest_speed, counts) = self.rest_rule(&mut pair, (normal, None), u);
        let [a, b] = pair;
        let change = at_least(u + at_least(rest_speed, collisions.restitution * u), 0.0);
        for (index, body, other, sign) in [(i, a, b, -1.0), (j, b, a, 1.0)] {
            if !body.immovable {
                let share =
                    sign * if other.immovable { 1.0 } else { other.mass / (a.mass + b.mass) };
                let velocity = body.velocity + normal * (change * share);
                self.bodies[index] = Body { velocity, struck: true, ..self.wrapped(body).lifted() };
            }
            self.bodies[index].bounces += u64::from(counts);
        }
        if counts {
            self.log(Happening::Collision { a: a.id, b: b.id });
        }
        let first_is_gone = self.remove_at_bounce_limit(i);
        self.remove_at_bounce_limit(j - usize::from(first_is_gone));
    }

    fn merge(
        &mut self,
        [kept_index, gone_index]: [usize; 2],
        [kept, gone]: [Body<D>; 2],
        d: Vector<D>,
    ) {
        let mass = kept.mass + gone.mass;
        let share = match (kept.immovable, mass > 0.0) {
            (true, _) => 0.0,
            (false, true) => gone.mass / mass,
            (false, false) => 0.5,
        };
        let merged = self.wrapped(Body {
            mass,
            radius: libm::cbrt(
                kept.radius * kept.radius * kept.radius + gone.radius * gone.radius * gone.radius,
            ),
            position: kept.position + d * share,
            velocity: kept.velocity + (gone.velocity - kept.velocity) * share,
            struck: true,
            ..kept.lifted()
        });
        self.bodies[kept_index] = merged;
        let way = if merged.is_pinned() { Vector::ZERO } else { self.way_out_of_faces(&merged) };
        if way != Vector::ZERO {
            self.bodies[kept_index].position += way;
        }
        self.bodies.remove(gone_index);
        self.log(Happening::Merge {
            survivor: kept.id,
            absorbed: gone.id,
            position: merged.position.to_point(),
            masses: [kept.mass, gone.mass],
            speed: (gone.velocity - kept.velocity).norm(),
        });
    }

    fn hit_wall(&mut self, i: usize, axis: usize) {
        let boundary = self.rules.boundary.expect("only a boundary has walls");
        if boundary.walls[axis] == Wall::Remove {
            return self.remove(i, RemovalCause::Wall);
        }
        if let Some((_, way_out)) = self.wall_to_leave(&self.bodies[i]) {
            return self.bodies[i].position += way_out;
        }
        let mut body = self.wrapped(self.at(&self.bodies[i], self.time));
        let from_center = body.position - Vector::from_slice(&boundary.region.center);
        let is_flat = matches!(boundary.region.shape, Shape::Box { .. });
        let mut outward = from_center / from_center.norm();
        if is_flat {
            outward = Vector::ZERO;
            outward[axis] = from_center[axis].signum();
        }
        let may_wedge = boundary.friction > 0.0 && !self.faces.is_empty();
        if self.growth.is_some()
            || boundary.temperature.is_some()
            || body.slide.is_some()
            || may_wedge
        {
            return self.bounce_at(i, Surface::Boundary { axis }, -outward, is_flat);
        }
        let u = body.velocity.dot(outward);
        let curve = self.boundary_radius();
        let (rest_speed, counts) =
            self.rest_rule(std::slice::from_mut(&mut body), (outward, curve), u);
        let rests = is_flat
            && self.field().dot(outward) > 0.0
            && boundary.restitution * u <= rest_speed
            && !body.struck;
        let rebound = if rests { 0.0 } else { at_least(rest_speed, boundary.restitution * u) };
        let mut along = body.velocity - outward * u;
        if boundary.friction > 0.0 {
            let speed_loss = boundary.friction * at_least(u + rebound, 0.0);
            along = along
                * if along.norm() > speed_loss { 1.0 - speed_loss / along.norm() } else { 0.0 };
        }
        body.velocity = along - outward * rebound;
        (body.struck, body.resting[axis]) = (false, rests);
        if u > 0.0 && counts {
            body.bounces += 1;
            self.log(Happening::Wall { body: body.id });
        }
        if rests {
            self.log(Happening::Rest { body: body.id });
        }
        self.bodies[i] = body;
        self.remove_at_bounce_limit(i);
    }

    pub(super) fn boundary_radius(&self) -> Option<f64> {
        match self.rules.boundary?.region.shape {
            Shape::Sphere { radius } => Some(radius),
            Shape::Box { .. } => None,
        }
    }

    pub(super) fn remove_at_bounce_limit(&mut self, i: usize) -> bool {
        let limit = self.rules.collisions.and_then(|collisions| collisions.max_bounces);
        let is_at_limit = !self.bodies[i].is_pinned()
            && limit.is_some_and(|limit| self.bodies[i].bounces >= limit);
        if is_at_limit {
            self.remove(i, RemovalCause::BounceLimit);
        }
        is_at_limit
    }

    pub(super) fn remove(&mut self, i: usize, cause: RemovalCause) {
        let place = self.bearing_place(i);
        let gone = self.bodies.remove(i);
        self.log(Happening::Remove { body: gone.id, cause });
        if !matches!(cause, RemovalCause::BounceLimit | RemovalCause::Input) {
            self.respawn(gone);
        }
        self.wake_unsupported(place.as_slice(), Vec::new());
    }
}

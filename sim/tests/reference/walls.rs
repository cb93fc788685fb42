//! `[[wall]]` tables, by a test of every part of every face. docs/walls.md defines the rules.

use reprise_formats::snapshot::Happening;

use super::contact::Path;
use super::geometry::{Feature, PARALLEL, Sphere, greater, lesser};
use super::slide::{Support, Surface};
use super::vector::Vector;
use super::{Body, Reference};

/// A part of a face, and the periodic image of the body that meets it.
#[derive(Clone, Copy)]
pub struct FaceContact<const D: usize> {
    face: usize,
    feature: Feature,
    image: Sphere<D>,
}

impl<const D: usize> Reference<D> {
    fn ball(&self, position: Vector<D>, radius: f64) -> Sphere<D> {
        let corners = self.faces.iter().flat_map(|face| face.corners);
        let coordinates = position.abs_sum() + corners.map(Vector::abs_sum).fold(0.0, greater);
        let (velocity, acceleration) = (Vector::ZERO, Vector::ZERO);
        Sphere { position, velocity, acceleration, radius, growth: 0.0, coordinates }
    }

    pub(super) fn sphere(&self, body: &Body<D>) -> Sphere<D> {
        Sphere {
            velocity: body.velocity,
            acceleration: self.acceleration(body),
            growth: body.radius * self.growth_rate(),
            ..self.ball(body.position, body.radius * self.swelling(body.time))
        }
    }

    /// Each face by its number, with each image of a sphere that could come within `reach` of it in
    /// the next `span`.
    pub(super) fn images_by_face(
        &self,
        sphere: Sphere<D>,
        reach: f64,
        span: f64,
    ) -> Vec<(usize, Sphere<D>)> {
        let mut all = Vec::new();
        for (number, face) in self.faces.iter().enumerate() {
            let [first, second, _] = face.corners;
            let (d, v, a) = (sphere.position - first, sphere.velocity, sphere.acceleration);
            let path = Path { d, v, a, growth: 0.0, coordinates: 0.0, speeds: 0.0 };
            let reach = reach + sphere.growth * span + (second - first).norm();
            for (shift, _) in path.images(self.period(), reach, span) {
                let coordinates = sphere.coordinates + shift.abs_sum();
                let position = sphere.position - shift;
                all.push((number, Sphere { position, coordinates, ..sphere }));
            }
        }
        all
    }

    /// The vector from a position to each face.
    pub fn toward_faces(&self, position: Vector<D>, reach: f64) -> Vec<Vector<D>> {
        let images = self.images_by_face(self.ball(position, 0.0), reach, 0.0).into_iter();
        let all = images.map(|(face, it)| self.faces[face].nearest(it.position) - it.position);
        all.filter(|toward| toward.norm() <= reach).collect()
    }

    pub(super) fn first_face_contact(
        &self,
        body: &Body<D>,
        until: f64,
    ) -> Option<(f64, FaceContact<D>)> {
        let (sphere, mut contacts) = (self.sphere(body), Vec::new());
        for (face, image) in self.images_by_face(sphere, sphere.reach(), until - body.time) {
            for feature in self.faces[face].features() {
                let is_behind = |support: Support<D>| {
                    let offsets =
                        self.faces[face].corners_of(feature).map(|it| it - image.position);
                    offsets.iter().all(|&offset| {
                        support.normal.dot(offset) + support.height
                            <= image.skin() + 2.0 * PARALLEL * offset.abs_sum()
                    })
                };
                if !body.slide.is_some_and(|slide| slide.supports().any(is_behind)) {
                    let delay = self.faces[face].delay(feature, &image);
                    contacts
                        .extend(delay.map(|delay| (delay, FaceContact { face, feature, image })));
                }
            }
        }
        let order = |&(delay, it): &(f64, FaceContact<D>)| (delay, it.feature, it.face);
        let (delay, contact) =
            contacts.into_iter().reduce(|a, b| if order(&b) < order(&a) { b } else { a })?;
        let time = body.time + delay;
        let time = if time - body.time > delay { time.next_down() } else { time };
        Some((greater(self.time, time), contact))
    }

    pub(super) fn hit_face(&mut self, i: usize, contact: FaceContact<D>) {
        let (face, FaceContact { feature, image, .. }) = (self.faces[contact.face], contact);
        let normal = face.normal_at(feature, image.position_after(self.time - self.bodies[i].time));
        self.bounce_at(i, Surface::Wall(face.wall), normal, feature == Feature::INTERIOR);
    }

    /// The bounce off a wall at any slope, which `normal` points away from.
    pub(super) fn bounce_at(
        &mut self,
        i: usize,
        surface: Surface,
        normal: Vector<D>,
        is_flat: bool,
    ) {
        let mut body = self.wrapped(self.at(&self.bodies[i], self.time));
        let (restitution, friction, temperature) = self.material(surface);
        let growth = body.radius * self.growth_rate();
        let (u, mut counts, mut rests) = (growth - body.velocity.dot(normal), true, false);
        if let Some(temperature) = temperature {
            body.velocity = self.thermal_velocity(&body, normal, temperature) + normal * growth;
            body = body.lifted();
        } else {
            let is_face = matches!(surface, Surface::Wall(_));
            let curve = self.boundary_radius().filter(|_| !is_face);
            let rest_speed;
            (rest_speed, counts) =
                self.rest_rule(std::slice::from_mut(&mut body), (-normal, curve), u);
            counts &= u > 0.0;
            let (before, supports) = (body.velocity, self.supports(&body));
            let leaving_at = |speed: f64, friction: f64| {
                let along = before - normal * before.dot(normal);
                let loss = friction * greater(0.0, u + speed);
                let kept = if along.norm() > loss { 1.0 - loss / along.norm() } else { 0.0 };
                Body { velocity: along * kept + normal * (speed + growth), ..body }
            };
            let kept_within = |speed: f64, body: &Body<D>| -> Vec<Support<D>> {
                let speed = greater(speed, 4.0 * PARALLEL * body.velocity.abs_sum());
                let is_kept = |it: &Support<D>| it.normal.dot(body.velocity).abs() <= speed;
                supports.iter().copied().filter(is_kept).collect()
            };
            let may_rest = is_flat
                && self.field() != Vector::ZERO
                && self.growth.is_none()
                && restitution * u <= rest_speed
                && !body.struck;
            let (stopped, new) =
                (leaving_at(0.0, friction), Support { surface, normal, height: body.radius });
            let kept = kept_within(rest_speed, &stopped);
            let settled = may_rest.then(|| self.settled(stopped, &kept, Some(new), body.kicked_by));
            rests = settled.flatten().is_some();
            body = settled.flatten().unwrap_or_else(|| {
                let ball = Sphere { velocity: before, ..self.ball(body.position, body.radius) };
                let least = greater(rest_speed, if is_face { ball.least_rebound() } else { 0.0 });
                let is_freed = least > restitution * u && self.is_wedged(&body, normal);
                let left = leaving_at(
                    greater(restitution * u, least),
                    if is_freed { 0.0 } else { friction },
                );
                if supports.is_empty() {
                    return left;
                }
                self.resettled(left, &kept_within(0.0, &left), body.kicked_by)
            });
        }
        self.bodies[i] = Body { struck: false, bounces: body.bounces + u64::from(counts), ..body };
        match surface {
            _ if !counts => {}
            Surface::Wall(wall) => self.log(Happening::MeshWall { body: body.id, wall }),
            Surface::Boundary { .. } => self.log(Happening::Wall { body: body.id }),
        }
        if rests {
            self.log(Happening::Rest { body: body.id });
        }
        self.remove_at_bounce_limit(i);
    }

    /// Whether a body touches a wall or the boundary in a direction.
    fn is_wedged(&self, body: &Body<D>, direction: Vector<D>) -> bool {
        let sphere = self.sphere(body);
        let reach = sphere.reach() + 1024.0 * sphere.skin();
        let mut touched = self.toward_faces(body.position, reach);
        for axis in (0..D).filter(|&axis| self.wall(axis).is_solid()) {
            let ([low, high], mut toward) = (self.bounds(axis), body.position - self.center());
            for other in (0..D).filter(|&other| other != axis && self.boundary_radius().is_none()) {
                toward[other] = 0.0;
            }
            touched.extend((toward.norm() + reach >= 0.5 * (high - low)).then_some(toward));
        }
        touched.iter().any(|toward| toward.dot(direction) > PARALLEL * toward.norm())
    }

    /// The restitution, the friction and the temperature.
    pub(super) fn material(&self, surface: Surface) -> (f64, f64, Option<f64>) {
        if let Surface::Wall(number) = surface {
            let wall = &self.rules.walls[number as usize];
            return (wall.restitution, wall.friction, wall.temperature);
        }
        let boundary = self.rules.boundary.expect("a body has met it");
        (boundary.restitution, boundary.friction, boundary.temperature)
    }

    /// What takes a merged body out of the walls, from the nearest one each time.
    pub(super) fn way_out_of_faces(&self, body: &Body<D>) -> Vector<D> {
        let mut way = Vector::ZERO;
        loop {
            let overlaps = self.toward_faces(body.position + way, (1.0 - 1e-9) * body.radius);
            let nearest =
                overlaps.into_iter().reduce(|a, b| if b.norm() < a.norm() { b } else { a });
            let Some(toward) = nearest else { return way };
            let distance = toward.norm();
            way += toward * (-lesser(body.radius - distance, 0.5 * distance) / distance);
        }
    }
}

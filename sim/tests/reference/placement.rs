//! The nearest free spot, by a test of every body at every try.

use reprise_formats::scenario::{Rules, Wall};

use super::random::{Key, Purpose, Random};
use super::vector::Vector;
use super::{Body, Reference};

const CLEARANCE: f64 = 1e-9;

/// A centre and a radius.
pub type Sphere<const D: usize> = (Vector<D>, f64);

impl<const D: usize> Reference<D> {
    pub(super) fn wall(&self, axis: usize) -> Wall {
        self.rules.boundary.map_or(Wall::Open, |boundary| boundary.walls[axis])
    }

    pub(super) fn center(&self) -> Vector<D> {
        Vector::from_slice(&self.rules.boundary.map(|it| it.region.center).unwrap_or_default())
    }

    fn is_round(&self) -> bool {
        self.boundary_radius().is_some()
    }

    fn diagonal(&self) -> f64 {
        Vector::<D>::from_fn(|axis| self.bounds(axis)[1] - self.bounds(axis)[0]).norm()
    }

    pub(super) fn shortest(&self, mut d: Vector<D>) -> Vector<D> {
        for axis in (0..D).filter(|&axis| self.period()[axis] > 0.0) {
            d[axis] -= (d[axis] / self.period()[axis]).round() * self.period()[axis];
        }
        d
    }

    /// The zones, then the attractors that capture.
    pub(super) fn absorbers(&self) -> Vec<Sphere<D>> {
        let zones = self.rules.zones.iter().map(|it| (it.position, it.radius));
        let all = zones.chain(self.rules.attractors.iter().map(|it| (it.position, it.radius)));
        all.filter(|it| it.1 > 0.0).map(|(at, radius)| (Vector::from_slice(&at), radius)).collect()
    }

    /// What a sphere has to be moved by to be out of the first solid wall that it reaches into.
    pub(super) fn way_out(&self, (position, radius): Sphere<D>) -> Option<(usize, Vector<D>)> {
        (0..D).filter(|&axis| self.wall(axis).is_solid()).find_map(|axis| {
            let ([low, high], mut outward) = (self.bounds(axis), position - self.center());
            for other in (0..D).filter(|&other| other != axis && !self.is_round()) {
                outward[other] = 0.0;
            }
            let depth = outward.norm() + radius - 0.5 * (high - low);
            let round_off = 3.552_713_678_800_501e-15 * (low.abs() + high.abs());
            (depth > 1e-10 * (high - low) + round_off)
                .then(|| (axis, outward * (-depth / outward.norm())))
        })
    }

    fn is_inside(&self, (position, radius): Sphere<D>, counts: impl Fn(Wall) -> bool) -> bool {
        (0..if self.is_round() { 1 } else { D }).filter(|&axis| counts(self.wall(axis))).all(
            |axis| {
                let ([low, high], offset) = (self.bounds(axis), position - self.center());
                let distance = if self.is_round() { offset.norm() } else { offset[axis].abs() };
                distance + radius <= (high - low) / 2.0 + 1e-14 * (low.abs() + high.abs())
            },
        )
    }

    fn brought_inside(&self, (position, radius): Sphere<D>) -> Vector<D> {
        let (center, offset) = (self.center(), position - self.center());
        let leeway = |axis: usize| (self.bounds(axis)[1] - self.bounds(axis)[0]) / 2.0 - radius;
        if self.is_inside((position, radius), Wall::is_solid) {
            position
        } else if self.is_round() {
            center + offset * (leeway(0) * (1.0 - CLEARANCE) / offset.norm())
        } else {
            Vector::from_fn(|axis| {
                let is_outside = self.wall(axis).is_solid() && offset[axis].abs() > leeway(axis);
                let inside = (leeway(axis) * (1.0 - CLEARANCE)).copysign(offset[axis]);
                if is_outside { center[axis] + inside } else { position[axis] }
            })
        }
    }

    /// The first absorber that a sphere touches, or else all the bodies that it overlaps.
    fn obstacles(
        &self,
        (position, radius): Sphere<D>,
        absorbers: &[Sphere<D>],
        bodies: &[Sphere<D>],
    ) -> Vec<Sphere<D>> {
        let excess = |&(center, other): &Sphere<D>, fraction: f64| {
            let contact = (radius + other) * fraction;
            self.shortest(center - position).norm_squared() - contact * contact
        };
        match absorbers.iter().find(|absorber| excess(absorber, 1.0) <= 0.0) {
            Some(&absorber) => vec![absorber],
            None => bodies.iter().copied().filter(|it| excess(it, 1.0 - CLEARANCE) < 0.0).collect(),
        }
    }

    /// The bodies that one of this mass must keep clear of, as of now.
    pub(super) fn solid_bodies(&self, except: Option<usize>, mass: f64) -> Vec<Sphere<D>> {
        let others = (0..self.bodies.len()).filter(|&i| Some(i) != except);
        let now = others.map(|i| self.at(&self.bodies[i], self.time));
        let is_solid = |other: &Body<D>| {
            self.rules.collisions.is_some_and(|it| it.between_tracers || mass + other.mass > 0.0)
        };
        now.filter(is_solid).map(|it| (it.position, it.radius)).collect()
    }

    pub(super) fn nearest_free(
        &self,
        (position, radius): Sphere<D>,
        absorbers: &[Sphere<D>],
        bodies: &[Sphere<D>],
    ) -> Option<Vector<D>> {
        let start = self.brought_inside((position, radius));
        let obstacles = self.obstacles((start, radius), absorbers, bodies);
        // The search among walls is the fast engine's own.
        let meets_walls = !self.toward_faces(start, 1.001 * radius).is_empty()
            || !(obstacles.is_empty() || self.faces.is_empty());
        self.is_unsure.set(self.is_unsure.get() || meets_walls);
        let Some(&(center, other)) = obstacles.first() else { return Some(start) };
        // The search may begin at the surface of any of them.
        self.is_unsure.set(self.is_unsure.get() || obstacles.len() > 1);
        let (outwards, contact) =
            (self.shortest(start - center), (other + radius) * (1.0 + CLEARANCE));
        let mut distance = contact - outwards.norm();
        let mut random = Random::new(Key::Group { seed: 0, number: 0 }, Purpose::Directions);
        let is_open = (0..D).any(|axis| self.wall(axis) == Wall::Open);
        while is_open || distance <= self.diagonal() {
            let mut directions = vec![outwards / outwards.norm()];
            directions.retain(|direction| direction.is_finite());
            for (axis, sign) in (0..D).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
                directions.push(Vector::from_fn(|other| if other == axis { sign } else { 0.0 }));
            }
            directions.extend((0..64 * (D - 1)).map(|_| random.direction::<D>()));
            for direction in directions {
                let spot = self.brought_inside((start + direction * distance, radius));
                if self.obstacles((spot, radius), absorbers, bodies).is_empty() {
                    return Some(spot);
                }
            }
            let least_step = radius.clamp(contact / 16.0, contact) / 4.0;
            distance += if distance / 32.0 > least_step { distance / 32.0 } else { least_step };
        }
        None
    }

    fn is_removed_at_once(&self, (position, radius): Sphere<D>) -> bool {
        let mut pull = self.field();
        self.add_attraction(position, &mut pull);
        let sizes = self.absorbers().into_iter().map(|it| it.1).chain([self.diagonal()]);
        let size = sizes.max_by(f64::total_cmp).unwrap_or(0.0) + radius;
        let fallen = (position + pull * (1e-6 * size / pull.norm()), radius);
        let is_free = self.is_inside(fallen, |wall| wall == Wall::Remove)
            && self.obstacles(fallen, &self.absorbers(), &[]).is_empty();
        self.run.physics().checks_respawn_spots() && fallen.0.is_finite() && !is_free
    }

    pub(super) fn respawns_without_end(&self, rules: &Rules) -> bool {
        let changed = Self { rules: rules.clone(), ..self.clone() };
        rules.species.iter().any(|species| {
            let radius = species.radius.unwrap_or(0.0);
            let point = species.respawn.map(|point| (Vector::from_slice(&point), radius));
            let spot = point.and_then(|it| changed.nearest_free(it, &changed.absorbers(), &[]));
            spot.is_some_and(|spot| changed.is_removed_at_once((spot, radius)))
        })
    }

    /// Puts back a body that has been removed, if its species respawns and it can.
    pub(super) fn respawn(&mut self, gone: Body<D>) {
        let Some(point) = self.rules.species[gone.species.index()].respawn else { return };
        assert!(self.rules.gravity.is_none_or(|it| it.softening > 0.0), "points need room too");
        let wanted = (Vector::from_slice(&point), gone.radius);
        let spot =
            self.nearest_free(wanted, &self.absorbers(), &self.solid_bodies(None, gone.mass));
        if let Some(spot) = spot.filter(|&spot| !self.is_removed_at_once((spot, gone.radius))) {
            self.add(gone.species, gone.mass, (spot, gone.radius), Vector::ZERO);
        }
    }
}

//! `rest_speed`: the least speed at which a contact separates, which prevents inelastic collapse.

use reprise_formats::scenario::{CollisionMode, Wall};

use super::World;
use crate::math::{Vector, greater, lesser};

/// The fraction of the contact distance at which slow bodies collide. The slack frees a row that is
/// wedged between walls.
pub(crate) const SLOW_DEPTH: f64 = 0.999;

/// A hop at this speed, against an acceleration, is a five-hundredth of `radius` high.
#[inline(always)]
pub(crate) fn hop_speed(acceleration: f64, radius: f64) -> f64 {
    (acceleration * radius).sqrt() / 16.0
}

impl<const D: usize> World<D> {
    /// Whether anything can bounce, off a body or a wall.
    pub fn needs_rest_speed(&self) -> bool {
        self.body_restitution().is_some() || self.wall_restitutions().next().is_some()
    }

    fn body_restitution(&self) -> Option<f64> {
        let collisions = self.rules.collisions?;
        (collisions.mode == CollisionMode::Bounce).then_some(collisions.restitution)
    }

    fn wall_restitutions(&self) -> impl Iterator<Item = f64> {
        let boundary =
            self.boundary.walls.contains(&Wall::Reflect).then_some(self.boundary.restitution);
        boundary.into_iter().chain(self.rules.walls.iter().map(|wall| wall.restitution))
    }

    pub fn given_rest_speed(&self) -> Option<f64> {
        self.rules.collisions?.rest_speed
    }

    /// Whether the Rest rules act only on collapsing bodies. [`Self::rest_speed`] is then their
    /// upper limit.
    #[inline(always)]
    pub fn rests_only_in_collapse(&self) -> bool {
        self.physics.rests_only_in_collapse() && self.given_rest_speed().is_none()
    }

    /// The scenario's own, or else the default for the present rules.
    pub fn rest_speed(&self) -> f64 {
        if let Some(speed) = self.given_rest_speed() {
            return speed;
        }
        match (self.is_elastic(), self.rules.has_driving_force()) {
            (false, _) => self.rest_scale,
            (true, true) => self.rest_scale / 1000.0,
            (true, false) => 0.0,
        }
    }

    fn is_elastic(&self) -> bool {
        self.body_restitution().into_iter().chain(self.wall_restitutions()).all(|e| e == 1.0)
    }

    /// Whether anything depends on `rest_scale` under the present rules.
    pub fn uses_rest_scale(&self) -> bool {
        let is_damped = !self.is_elastic() || self.rules.has_driving_force();
        self.has_sleep() || (self.given_rest_speed().is_none() && is_damped)
    }

    /// Under forces, the [`hop_speed`] of the smallest body. Without them, a thousandth of the RMS
    /// speed about the mean.
    pub fn natural_rest_scale(&self, largest_acceleration: f64) -> f64 {
        let movable = || {
            let slots = self.bodies.rows().iter().map(|&slot| slot as usize);
            slots
                .filter(|&slot| !self.bodies.properties[slot].flags.is_pinned())
                .map(|slot| self.motion_at(slot, self.time))
        };
        if largest_acceleration > 0.0 {
            let smallest =
                movable().map(|motion| motion.radius).filter(|&radius| radius > 0.0).reduce(lesser);
            return hop_speed(largest_acceleration, smallest.unwrap_or_else(|| self.point_size()));
        }
        let count = movable().count().max(1) as f64;
        let rms_about = |mean: Vector<D>| {
            (movable().fold(0.0, |sum, motion| sum + (motion.velocity - mean).norm_squared())
                / count)
                .sqrt()
        };
        let spread =
            rms_about(movable().fold(Vector::ZERO, |sum, motion| sum + motion.velocity) / count);
        // Bodies that all move alike still meet walls and obstacles at their full speed.
        let speed = rms_about(Vector::ZERO);
        let speed = if spread > 1e-12 * speed { spread } else { speed };
        // Bodies at rest that grow meet at the speed of their surfaces.
        1e-3 * self
            .growth
            .map_or(speed, |growth| greater(speed, growth.rate * self.largest_radius()))
    }

    /// Whether one body alone would change [`Self::natural_rest_scale`] much, in a scene without
    /// stepped forces: it is the smallest under a field, or else has the motion of all the others.
    pub fn would_change_rest_scale(&self, slot: usize) -> bool {
        let (motion, field) = (&self.bodies.motion[slot], self.field.norm());
        if self.bodies.properties[slot].flags.is_pinned() {
            false
        } else if field > 0.0 {
            motion.radius > 0.0 && hop_speed(field, motion.radius) < self.rest_scale
        } else {
            let rms_speed = motion.velocity.norm() / (self.bodies.len() as f64).sqrt();
            1e-3 * rms_speed > self.rest_scale
        }
    }

    /// The length that stands in for the radius of a point: a thousandth of the longest side of
    /// the boundary, or else of the box around the walls, or else of that around the bodies.
    pub fn point_size(&self) -> f64 {
        let side = |axis: usize| {
            if self.rules.boundary.is_some() {
                return self.boundary.high[axis] - self.boundary.low[axis];
            }
            if !self.walls.is_empty() {
                return self.walls.high[axis] - self.walls.low[axis];
            }
            let coordinates = || self.bodies.iter().map(move |(motion, _)| motion.position[axis]);
            coordinates().fold(f64::NEG_INFINITY, greater)
                - coordinates().fold(f64::INFINITY, lesser)
        };
        (0..D).map(side).fold(0.0, greater) / 1000.0
    }
}

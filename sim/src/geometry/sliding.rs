//! A body on planes: which of them bear it, and how it then slides against Coulomb friction.

use super::face::{PARALLEL, across};
use super::{Vector, greater, lesser};

/// Friction keeps its direction until the velocity has turned by this many radians.
const TURN: f64 = 1.0 / 64.0;

/// Planes at less than this angle cannot both bear a body.
const LEAST_ANGLE: f64 = 1e-6;

/// The planes that an acceleration presses a body on.
pub(crate) struct Balance<const D: usize> {
    /// By plane, the normal force over the mass: above 0 for those that bear, and else 0.
    pub loads: Vec<f64>,
    /// Orthonormal, and spanning the normals of those that bear.
    basis: Vec<Vector<D>>,
}

impl<const D: usize> Balance<D> {
    /// The first set of planes that all push, and leave an acceleration into none of the others.
    /// The normals point at the body.
    pub fn of(normals: &[Vector<D>], acceleration: Vector<D>) -> Self {
        let holds = |balance: &Self| {
            let (left, least) = (balance.along(acceleration), -PARALLEL * acceleration.abs_sum());
            normals.iter().all(|normal| normal.dot(left) >= least)
        };
        let mut sets =
            (1..1u32 << normals.len()).filter_map(|set| Self::on(normals, set, acceleration));
        sets.find(holds).unwrap_or(Self { loads: vec![0.0; normals.len()], basis: Vec::new() })
    }

    /// With the planes whose bits are set, by Gram-Schmidt.
    fn on(normals: &[Vector<D>], set: u32, acceleration: Vector<D>) -> Option<Self> {
        let members = || (0..normals.len()).filter(move |plane| set >> plane & 1 != 0);
        let mut balance = Self { loads: vec![0.0; normals.len()], basis: Vec::new() };
        for plane in members() {
            let new = balance.along(balance.along(normals[plane]));
            (new.norm() > LEAST_ANGLE).then_some(())?;
            balance.basis.push(new / new.norm());
        }
        let mut left = acceleration;
        for (plane, &axis) in members().rev().zip(balance.basis.iter().rev()) {
            let load = -left.dot(axis) / normals[plane].dot(axis);
            (load > 0.0).then_some(())?;
            balance.loads[plane] = load;
            left += normals[plane] * load;
        }
        Some(balance)
    }

    /// Adds a plane that bears nothing, if others do and the acceleration does not lead off it. Without
    /// that, a body would rattle for ever at the tip of a cone, where two opposite faces bear it all.
    pub fn lean_on(&mut self, normal: Vector<D>, acceleration: Vector<D>) -> bool {
        let new = self.along(self.along(normal));
        let stays = !self.basis.is_empty()
            && new.norm() > LEAST_ANGLE
            && normal.dot(self.along(acceleration)) <= PARALLEL * acceleration.abs_sum();
        self.basis.extend(stays.then(|| new / new.norm()));
        stays
    }

    /// The part of a vector along the planes that bear.
    pub fn along(&self, vector: Vector<D>) -> Vector<D> {
        if self.basis.len() == D {
            return Vector::ZERO;
        }
        self.basis.iter().fold(vector, |vector, &axis| across(vector, axis))
    }
}

/// A stretch of sliding with a constant acceleration.
pub(crate) struct SlidePlan<const D: usize> {
    pub velocity: Vector<D>,
    /// The acceleration by friction.
    pub friction: Vector<D>,
    /// Until the body stops or has turned.
    pub duration: f64,
}

impl<const D: usize> SlidePlan<D> {
    /// `pull` is the acceleration along the planes, and `grip` the most that friction can give.
    /// A speed that the round-off of `now` could leave is none.
    pub fn new(velocity: Vector<D>, pull: Vector<D>, grip: f64, now: f64) -> Self {
        let (speed, duration) = (velocity.norm(), f64::INFINITY);
        if grip == 0.0 {
            return Self { velocity, friction: Vector::ZERO, duration };
        }
        if speed <= 16.0 * f64::EPSILON * now * (pull.norm() + grip) {
            let friction = if pull.norm() <= grip { -pull } else { pull * (-grip / pull.norm()) };
            return Self { velocity: Vector::ZERO, friction, duration };
        }
        let heading = velocity / speed;
        let (braking, sideways) = (grip - pull.dot(heading), across(pull, heading).norm());
        let stop = if braking > 0.0 { speed / braking } else { duration };
        if sideways <= PARALLEL * pull.norm() {
            return Self { velocity, friction: heading * -grip, duration: stop };
        }
        // On a curve, friction takes the direction of the middle of the stretch, whose error is of
        // the second order. A velocity that is nearly down the slope still needs short stretches, or it
        // would swing past that direction for ever.
        let turning = lesser(pull.norm() + grip, greater(4.0 * sideways, pull.norm() / 16.0));
        let duration = lesser(stop, TURN * speed / turning);
        let middle = velocity + (pull - heading * grip) * (0.5 * duration);
        Self { velocity, friction: middle * (-grip / middle.norm()), duration }
    }
}

//! What the integrator carries from step to step.

use super::radau::AtNodes;
use crate::math::{Vector, greater};
use crate::world::World;

/// A compensated sum: it keeps the rounding error of each addition.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Compensated {
    /// The nearest f64.
    pub value: f64,
    pub residual: f64,
}

impl Compensated {
    pub fn new(value: f64) -> Self {
        Self { value, residual: 0.0 }
    }

    /// Adds a term and a much smaller one.
    #[inline(always)]
    #[must_use]
    pub fn plus(self, large: f64, small: f64) -> Self {
        let first = Self::sum(self.value, large);
        Self::sum(first.value, (first.residual + self.residual) + small)
    }

    /// Exact: Knuth's two-sum.
    #[inline(always)]
    fn sum(a: f64, b: f64) -> Self {
        let value = a + b;
        let taken = value - a;
        Self { value, residual: (a - (value - taken)) + (b - taken) }
    }
}

/// An acceleration during a step, as the polynomial through its values at the nodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct AccelerationPolynomial<const D: usize> {
    pub start: [f64; D],
    /// At each node, minus `start`.
    pub change: [AtNodes; D],
}

impl<const D: usize> AccelerationPolynomial<D> {
    /// More than its size ever is. Between and after the nodes it strays by less than five times
    /// its largest change at them.
    pub fn bound(&self) -> f64 {
        let largest = |nodes: &AtNodes| nodes.0.iter().fold(0.0, |most, x| greater(most, x.abs()));
        (0..D)
            .fold(0.0, |sum, axis| sum + self.start[axis].abs() + 5.0 * largest(&self.change[axis]))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Body<const D: usize> {
    pub position: [Compensated; D],
    pub velocity: [Compensated; D],
    /// During a step, the present estimate. After it, the predictor extrapolates it to the next.
    pub acceleration: AccelerationPolynomial<D>,
    pub mass: f64,
    pub radius: f64,
    pub moves: bool,
}

impl<const D: usize> Body<D> {
    /// How many numbers [`Self::numbers`] gives.
    pub const NUMBERS: usize = 13 * D;

    /// A body of the world as of now, with no estimate of its acceleration.
    pub fn of(world: &World<D>, slot: usize) -> Self {
        let (motion, properties) =
            (world.motion_at(slot, world.time), &world.bodies.properties[slot]);
        Self {
            position: motion.position.0.map(Compensated::new),
            velocity: motion.velocity.0.map(Compensated::new),
            acceleration: AccelerationPolynomial {
                start: [0.0; D],
                change: [AtNodes::default(); D],
            },
            mass: properties.mass,
            radius: motion.radius,
            moves: !properties.flags.is_immovable(),
        }
    }

    #[inline(always)]
    pub fn position(&self) -> Vector<D> {
        Vector::from_fn(|axis| self.position[axis].value)
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vector<D> {
        Vector::from_fn(|axis| self.velocity[axis].value)
    }

    /// All that the world does not hold, in the order in which checkpoints store it.
    pub fn numbers(&mut self) -> impl Iterator<Item = &mut f64> {
        let sums = self.position.iter_mut().chain(&mut self.velocity);
        let AccelerationPolynomial { start, change } = &mut self.acceleration;
        sums.flat_map(|sum| [&mut sum.value, &mut sum.residual])
            .chain(start)
            .chain(change.iter_mut().flat_map(|nodes| &mut nodes.0))
    }
}

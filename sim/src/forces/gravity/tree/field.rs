//! The gravitational field at one body, in f64.

use super::moments::Multipole;
use crate::math::Vector;

/// Without the factor g. Only the member that was asked for is complete.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field<const D: usize> {
    /// `sum m d / (|d|^2 + eps^2)^1.5`
    pub acceleration: Vector<D>,
    /// `sum m / (|d|^2 + eps^2)^0.5`
    pub potential: f64,
}

impl<const D: usize> Field<D> {
    pub const ZERO: Self = Self { acceleration: Vector::ZERO, potential: 0.0 };

    /// Adds a source at offset `d`, to quadrupole order.
    pub fn add(&mut self, d: Vector<D>, source: &Multipole<D>, softening: f64) {
        let squared = d.norm_squared() + softening * softening;
        let inverse = 1.0 / squared;
        let potential = source.monopole.mass * inverse.sqrt();
        let contracted = Vector::from_fn(|axis| Vector(source.covariance[axis]).dot(d) * inverse);
        let (along, trace) = (contracted.dot(d) * inverse, source.trace() * inverse);
        self.acceleration +=
            (d * (1.0 + 7.5 * along - 1.5 * trace) - contracted * 3.0) * (potential * inverse);
        self.potential +=
            if squared > 0.0 { potential * (1.0 + 1.5 * along - 0.5 * trace) } else { 0.0 };
    }
}

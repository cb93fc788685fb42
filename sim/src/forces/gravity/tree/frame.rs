//! A group's own origin and units, in which its pairs fit f32 wherever the scene lies and whatever
//! its units are.

use std::array::from_fn;

use super::Particle;
use super::bounds::Bounds;
use super::moments::Multipole;
use crate::math::{Vector, greater};

/// In group radii. Rounding the positions to f32 changes a longer distance by under 1e-4.
const CLOSE: f64 = 1.0 / (1 << 10) as f64;
/// In frame units. With `CLOSE`, it keeps an inverse distance between 2^-29 and 2^11.
const REMOTE: f64 = (1 << 28) as f64;
/// The total mass in frame units: as high as fits, which leaves the most range for light bodies.
const TOTAL_MASS: f64 = (1_u128 << 64) as f64;

pub(super) struct LocalFrame<const D: usize> {
    pub center: Vector<D>,
    pub half_size: Vector<D>,
    pub softening: f64,
    /// Within this distance of each other, f32 has too few digits for a pair.
    pub close: f64,
    /// From this distance from the group on, it has too little range.
    pub remote: f64,
    pub per_length: f64,
    pub per_mass: f64,
}

/// A point mass in a group's frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Point<const D: usize> {
    pub position: [f32; D],
    pub mass: f32,
}

/// A cell in a group's frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Quadrupole<const D: usize> {
    pub point: Point<D>,
    /// -3 times the covariance.
    pub tensor: [[f32; D]; D],
    /// Half the trace of `tensor`.
    pub half_trace: f32,
}

impl<const D: usize> LocalFrame<D> {
    #[inline(always)]
    pub fn new(group: &[Particle<D>], softening: f64, total_mass: f64) -> Self {
        let bounds = Bounds::of(group.iter().map(|body| body.position));
        let center = bounds.low + bounds.size() * 0.5;
        let half_size = bounds.to_farthest_corner(center);
        let radius = half_size.norm();
        Self {
            center,
            half_size,
            softening,
            close: radius * CLOSE,
            remote: (radius + softening) * REMOTE,
            per_length: 1.0 / greater(radius + softening, f64::MIN_POSITIVE),
            per_mass: TOTAL_MASS / greater(total_mass, TOTAL_MASS * f64::MIN_POSITIVE),
        }
    }

    #[inline(always)]
    pub fn point(&self, particle: &Particle<D>) -> Point<D> {
        let offset = (particle.position - self.center) * self.per_length;
        Point {
            position: from_fn(|axis| offset[axis] as f32),
            mass: (particle.mass * self.per_mass) as f32,
        }
    }

    #[inline(always)]
    pub fn quadrupole(&self, cell: &Multipole<D>) -> Quadrupole<D> {
        let factor = -3.0 * self.per_length * self.per_length;
        Quadrupole {
            point: self.point(&cell.monopole),
            tensor: from_fn(|i| from_fn(|j| (cell.covariance[i][j] * factor) as f32)),
            half_trace: (cell.trace() * (0.5 * factor)) as f32,
        }
    }

    /// Never subnormal, where emulations of a fused multiply-add disagree.
    #[inline(always)]
    pub fn close_square(&self) -> f32 {
        self.square(self.close) + 1e-30
    }

    #[inline(always)]
    pub fn square(&self, length: f64) -> f32 {
        ((length * self.per_length) * (length * self.per_length)) as f32
    }
}

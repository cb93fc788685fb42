//! The multipole moments of a cell, and the opening criterion.

use std::array::from_fn;

use super::Particle;
use super::bounds::Bounds;
use crate::math::{Vector, greater};

/// A cell's mass distribution to quadrupole order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Multipole<const D: usize> {
    /// The total mass, at the centre of mass.
    pub monopole: Particle<D>,
    /// The mass-weighted mean of `x_i x_j` about that centre.
    pub covariance: [[f64; D]; D],
}

impl<const D: usize> Multipole<D> {
    pub const NONE: Self = Self::of_body(Particle::NONE);

    #[inline(always)]
    pub const fn of_body(body: Particle<D>) -> Self {
        Self { monopole: body, covariance: [[0.0; D]; D] }
    }

    #[inline(always)]
    pub fn trace(&self) -> f64 {
        (1..D).fold(self.covariance[0][0], |sum, i| sum + self.covariance[i][i])
    }

    /// The squared norm of the traceless part of the covariance, taken in three dimensions: what a
    /// monopole gets wrong.
    #[inline(always)]
    fn quadrupole_squared(&self) -> f64 {
        let isotropic = self.trace() * (1.0 / 3.0);
        let mut squared = if D == 2 { isotropic * isotropic } else { 0.0 };
        for i in 0..D {
            squared += (self.covariance[i][i] - isotropic) * (self.covariance[i][i] - isotropic);
            for j in 0..i {
                squared += 2.0 * self.covariance[i][j] * self.covariance[i][j];
            }
        }
        squared
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Moments<const D: usize> {
    pub multipole: Multipole<D>,
    bounds: Bounds<D>,
}

impl<const D: usize> Moments<D> {
    pub const NONE: Self = Self { multipole: Multipole::NONE, bounds: Bounds::EMPTY };

    #[inline(always)]
    pub fn of_body(body: Particle<D>) -> Self {
        let bounds = Bounds { low: body.position, high: body.position };
        Self { multipole: Multipole::of_body(body), bounds }
    }

    /// The moments of some parts, added in order.
    #[inline(always)]
    pub fn of(parts: impl Iterator<Item = Self> + Clone) -> Self {
        // Offsets from a point inside keep their precision far from the origin.
        let anchor = parts.clone().next().unwrap_or(Self::NONE).multipole.monopole.position;
        let (mut total_mass, mut first, mut second) = (0.0, Vector::ZERO, [[0.0; D]; D]);
        let mut bounds = Bounds::EMPTY;
        for part in parts {
            let Multipole { monopole: Particle { position, mass }, covariance } = part.multipole;
            let offset = position - anchor;
            bounds = bounds.union(part.bounds);
            total_mass += mass;
            first += offset * mass;
            for i in 0..D {
                for j in 0..=i {
                    second[i][j] += (covariance[i][j] + offset[i] * offset[j]) * mass;
                }
            }
        }
        let inverse = 1.0 / greater(total_mass, f64::MIN_POSITIVE);
        let center = first * inverse;
        let monopole = Particle { position: anchor + center, mass: total_mass };
        let covariance =
            from_fn(|i| from_fn(|j| second[i.max(j)][i.min(j)] * inverse - center[i] * center[j]));
        Self { multipole: Multipole { monopole, covariance }, bounds }
    }

    pub fn is_point(&self) -> bool {
        self.bounds.size() == Vector::ZERO
    }

    /// `count` bodies are in the cell, of `total` in the tree.
    #[inline(always)]
    pub fn limits(&self, count: f64, total: f64, theta: f64) -> Limits {
        let radius =
            self.bounds.to_farthest_corner(self.multipole.monopole.position).norm_squared();
        let (quadrupole, trace) = (self.multipole.quadrupole_squared(), self.multipole.trace());
        // The errors of clumpy cells cancel, but those of flat ones add up. So what counts most is
        // the quadrupole in excess of the shot noise of this many bodies.
        let shot_noise = if D == 2 { 0.0 } else { trace * trace / count };
        let flatness =
            if trace > 0.0 { greater(0.0, quadrupole - shot_noise) / trace } else { 0.0 };
        // A cell with few of the bodies gives little of the force, so its relative error may be
        // larger.
        let weight = (count / total).sqrt().sqrt().sqrt();
        let size = 4.5 * weight * radius + 8.0 * quadrupole.sqrt() + 80.0 * flatness;
        let per_angle = 1.0 / (theta * theta);
        Limits {
            radius,
            opening: greater(radius, size * per_angle),
            monopole: greater(0.0, 3072.0 * flatness * per_angle),
        }
    }
}

/// Squared distances from a cell's centre of mass.
pub(super) struct Limits {
    /// To the farthest corner of the box around its bodies.
    pub radius: f64,
    /// Within this, the cell is opened. It is at least `radius`, so no cell acts on its own bodies.
    pub opening: f64,
    /// Beyond this, the cell counts as a point.
    pub monopole: f64,
}

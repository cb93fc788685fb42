//! Wrapping fixed-point coordinates (*sites*) for the centres of shells.
//!
//! A periodic axis fills the 32 bits exactly, so a wrapping difference is the nearest image. Other
//! axes wrap after millions of shells, which at worst makes neighbours of distant bodies.

use std::array::from_fn;

use crate::math::Vector;
use crate::world::Boundary;

pub(super) type Site<const D: usize> = [u32; D];

/// Coordinates wrap at this value.
pub(super) const COORDINATE_RANGE: f64 = (1u64 << 32) as f64;

/// The least resolution: steps in the radius of the smallest shell.
pub(super) const STEPS_PER_SHELL: f64 = 1024.0;

#[derive(Clone, Copy)]
pub(super) struct Lattice<const D: usize> {
    steps_per_length: Vector<D>,
    length_per_step: Vector<D>,
    /// A step in radii of the smallest shell, which keeps any units within the range of `f32`.
    pub step: [f32; D],
}

impl<const D: usize> Lattice<D> {
    /// All of space at one site, which makes every body a neighbour of every other.
    pub const POINT: Self =
        Self { steps_per_length: Vector::ZERO, length_per_step: Vector::ZERO, step: [0.0; D] };

    pub fn new(boundary: &Boundary<D>, shell_radius: f64) -> Self {
        let length_per_step = Vector::from_fn(|axis| match boundary.period[axis] {
            0.0 => shell_radius / STEPS_PER_SHELL,
            period => period / COORDINATE_RANGE,
        });
        Self {
            steps_per_length: Vector::from_fn(|axis| 1.0 / length_per_step[axis]),
            length_per_step,
            step: from_fn(|axis| (length_per_step[axis] / shell_radius) as f32),
        }
    }

    #[inline(always)]
    pub fn site(&self, position: Vector<D>) -> Site<D> {
        from_fn(|axis| (position[axis] * self.steps_per_length[axis]) as i64 as u32)
    }

    /// The vector from a site to a position near it.
    #[inline(always)]
    pub fn offset(&self, from: Site<D>, to: Vector<D>) -> Vector<D> {
        let to = self.site(to);
        Vector::from_fn(|axis| {
            f64::from(to[axis].wrapping_sub(from[axis]) as i32) * self.length_per_step[axis]
        })
    }

    /// In radii of the smallest shell. The grid does the same arithmetic, so both agree on a pair.
    #[inline(always)]
    pub fn distance_squared(&self, a: Site<D>, b: Site<D>) -> f32 {
        (0..D).fold(0.0, |sum, axis| {
            let difference = a[axis].wrapping_sub(b[axis]) as i32 as f32 * self.step[axis];
            sum + difference * difference
        })
    }

    /// A site's Morton key, at a resolution of about one shell.
    pub fn curve_key(&self, site: Site<D>) -> u64 {
        let cells: [u64; D] = from_fn(|axis| (site[axis] as f32 * self.step[axis]) as u64);
        (0..(64 / D).min(22)).fold(0, |key, bit| {
            (0..D).fold(key, |key, axis| key | (cells[axis] >> bit & 1) << (bit * D + axis))
        })
    }
}

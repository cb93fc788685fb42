//! The lattice that positions are snapped to, so that their differences are exact.
//!
//! A *site* is a position in whole steps. It is held in an f64, which has the range for any
//! outlier.

use std::array::from_fn;

use crate::math::{Vector, greater, lesser};
use crate::world::Boundary;

/// The widest radius is this many steps or up to twice as many, so that a separation within it is
/// exact in f32.
const STEPS_IN_RADIUS: f64 = (1u64 << 22) as f64;

/// A period is less than twice this many steps, so that adding one to a site is exact.
const STEPS_IN_PERIOD: f64 = (1u64 << 49) as f64;

/// Sites are clamped to this, so that their differences are finite in f32.
const EDGE: f64 = (1u128 << 120) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice<const D: usize> {
    /// The length of a step: a power of two.
    pub step: f64,
    steps_per_length: f64,
    corner: Vector<D>,
    /// In steps; 0 along axes that are not periodic.
    pub period: [f64; D],
    inverse_period: [f64; D],
    /// The widest radius in steps, with a margin for round-off in searches.
    pub cutoff: f64,
}

impl<const D: usize> Lattice<D> {
    pub fn new(widest_radius: f64, boundary: &Boundary<D>) -> Self {
        let longest_period = boundary.period.0.into_iter().fold(0.0, greater);
        let step = power_of_two(greater(
            widest_radius / STEPS_IN_RADIUS,
            longest_period / STEPS_IN_PERIOD,
        ));
        // Rounding up keeps a radius of half the box from reaching two images of one body.
        let period = boundary.period.0.map(|side| (side / step).ceil());
        let if_periodic = |axis: usize, value: f64| if period[axis] > 0.0 { value } else { 0.0 };
        Self {
            step,
            steps_per_length: 1.0 / step,
            corner: Vector::from_fn(|axis| if_periodic(axis, boundary.low[axis])),
            period,
            inverse_period: from_fn(|axis| if_periodic(axis, 1.0 / period[axis])),
            cutoff: (widest_radius / step).ceil() + 64.0,
        }
    }

    /// The site of a coordinate: along a periodic axis, its image nearest to the site `near`.
    #[inline(always)]
    pub fn site_near(&self, axis: usize, coordinate: f64, near: f64) -> f64 {
        let steps = (coordinate - self.corner[axis]) * self.steps_per_length;
        let site = lesser(EDGE, greater(-EDGE, steps)).round_ties_even();
        site - ((site - near) * self.inverse_period[axis]).round_ties_even() * self.period[axis]
    }

    /// The site of a position, from 0 to the period along periodic axes.
    #[inline(always)]
    pub fn site(&self, position: Vector<D>) -> [f64; D] {
        let mut site = [0.0; D];
        for axis in 0..D {
            site[axis] = self.site_near(axis, position[axis], self.period[axis] * 0.5);
        }
        site
    }
}

/// A site modulo 2^32. The wrapping difference of two is exact for bodies within 256 radii.
#[inline(always)]
pub(crate) fn low_bits(site: f64) -> i32 {
    const WRAP: f64 = (1u64 << 32) as f64;
    // A small integer plus 1.5 * 2^52 has that integer in its last bits.
    const SHIFTER: f64 = (3u64 << 51) as f64;
    let remainder = site - (site / WRAP).round_ties_even() * WRAP;
    (remainder + SHIFTER).to_bits() as i32
}

/// The greatest normal power of two that is at most `value`.
pub(crate) fn power_of_two(value: f64) -> f64 {
    f64::from_bits(greater(f64::MIN_POSITIVE, value).to_bits() & f64::INFINITY.to_bits())
}

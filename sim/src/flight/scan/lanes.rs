//! What the scans of straight paths share: eight pairs at a time, and the earliest of their contacts.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};

use super::{Earliest, columns};
use crate::flight::predict::{ROUND_OFF, TOUCHING};
use crate::math::LANES;
use crate::math::narrow::later;
use crate::world::{Motion, ROUNDER, Slot, World};

/// A body's neighbours as it sees them, each at the later of their two last events.
pub(super) struct Pairs<S: Simd, const D: usize> {
    pub since: f64x8<S>,
    /// Of the periodic image that is nearest now.
    pub position: [f64x8<S>; D],
    pub velocity: [f64x8<S>; D],
    /// The sum of the two stored radii.
    pub radii: f64x8<S>,
    coordinates: f64x8<S>,
}

impl<S: Simd, const D: usize> Pairs<S, D> {
    #[inline(always)]
    pub fn new(simd: S, world: &World<D>, own: &Motion<D>, slots: &[Slot; LANES]) -> Self {
        let (boundary, zero) = (&world.boundary, f64x8::splat(simd, 0.0));
        let other = columns(simd, &world.bodies.motion, slots);
        let since = later(other[2 * D], own.time);
        let (own_lag, other_lag, lag) =
            (since - own.time, since - other[2 * D], -since + world.time);
        let (mut d, mut v, mut coordinates) = ([zero; D], [zero; D], zero);
        for axis in 0..D {
            let from = own_lag * own.velocity[axis] + own.position[axis];
            let to = other_lag * other[D + axis] + other[axis];
            coordinates += from.abs() + to.abs();
            v[axis] = other[D + axis] - own.velocity[axis];
            d[axis] = to - from;
            let image =
                ((d[axis] + v[axis] * lag) * boundary.inverse_period[axis] + ROUNDER) - ROUNDER;
            d[axis] -= image * boundary.period[axis];
        }
        Self { since, position: d, velocity: v, radii: other[2 * D + 1] + own.radius, coordinates }
    }

    /// `gap` is the squared distance of the centres, less that of a contact.
    #[inline(always)]
    pub fn may_touch(&self, gap: f64x8<S>, distance: f64x8<S>) -> mask64x8<S> {
        // Twice the tolerance, because the coordinates were added in another order.
        gap.simd_le(distance * (distance * (2.0 * TOUCHING) + self.coordinates * (2.0 * ROUND_OFF)))
    }
}

/// The first of each lane's earliest contact, unless a lane is special or two partners tie.
#[inline(always)]
pub(super) fn first_of<S: Simd>(
    times: f64x8<S>,
    partners: u64x8<S>,
    is_special: mask64x8<S>,
) -> Option<Earliest> {
    let time = times.reduce_min();
    let is_earliest = times.simd_eq(time);
    let partner = partners[is_earliest.to_bitmask().trailing_zeros() as usize % LANES];
    let is_special = is_special | (is_earliest & partners.simd_ne(partner));
    is_special.all_false().then_some(Earliest { time, partner: partner as Slot })
}

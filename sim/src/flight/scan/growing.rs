//! The scan of a gas whose bodies grow: straight paths, and contacts that are nothing special.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};

use super::{Earliest, PairRules, columns, dot, widened};
use crate::flight::predict::{ROUND_OFF, TOUCHING};
use crate::math::LANES;
use crate::world::{Growth, ROUNDER, Slot, World};

/// There are at least eight neighbours. It gives up at a pair that touches and may meet, a slow
/// contact, a tie or a tiny periodic box.
#[inline(always)]
pub(super) fn scan<S: Simd, const D: usize>(
    simd: S,
    world: &World<D>,
    (rules, growth): (&PairRules, &Growth),
    slot: usize,
    neighbors: &[Slot],
) -> Option<Earliest> {
    let (motions, boundary) = (&world.bodies.motion[..], &world.boundary);
    let own = &motions[slot];
    let zero = f64x8::splat(simd, 0.0);
    let mut earliest = f64x8::splat(simd, f64::INFINITY);
    let mut partners = u64x8::splat(simd, 0);
    let mut is_special = mask64x8::splat(simd, false);
    let swelling_now = world.swelling(world.time);
    for start in (0..neighbors.len()).step_by(LANES) {
        let Some(slots) = neighbors[start.min(neighbors.len() - LANES)..].first_chunk() else {
            break;
        };
        let other = columns(simd, motions, slots);
        let since = other[2 * D].max(own.time);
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
        let (stored, swelling) =
            (other[2 * D + 1] + own.radius, (since - growth.start) * growth.rate + 1.0);
        let distance = stored * swelling;
        let spread = distance * (f64x8::splat(simd, growth.rate) / swelling);
        let (b, speed_squared, distance_squared) = (dot(&d, &v), dot(&v, &v), dot(&d, &d));
        let (gap, rate) = (distance_squared - distance * distance, b - distance * spread);
        let along = speed_squared.simd_gt(0.0).select(b / speed_squared, zero);
        for axis in 0..D {
            d[axis] -= v[axis] * along;
        }
        let discriminant = speed_squared * (distance * distance - dot(&d, &d))
            + spread * (spread * distance_squared - distance * 2.0 * b);
        let (root, bend) = (discriminant.abs().sqrt(), speed_squared - spread * spread);
        let (is_closing, overtakes) = (rate.simd_lt(0.0), bend.simd_lt(spread * -1e-12 * spread));
        let hits = discriminant.simd_gt(0.0) & (is_closing | overtakes) & stored.simd_gt(0.0);
        let time =
            since + is_closing.select(gap, rate + root) / is_closing.select(root - rate, -bend);

        // Twice the tolerance, because the coordinates were added in another order.
        let may_touch =
            gap.simd_le(distance * (distance * (2.0 * TOUCHING) + coordinates * (2.0 * ROUND_OFF)));
        let slots = widened(simd, slots);
        let reached = distance + spread * (time - since);
        is_special |= (may_touch & (is_closing | overtakes))
            | (stored * swelling_now).simd_gt(rules.single_image_distance)
            | (hits
                & (root.simd_lt(reached * rules.slow_speed)
                    | (time.simd_eq(earliest) & slots.simd_ne(partners))));
        let is_earlier = hits & time.simd_lt(earliest);
        earliest = is_earlier.select(time, earliest);
        partners = is_earlier.select(slots, partners);
    }
    let time = earliest.reduce_min();
    let is_earliest = earliest.simd_eq(time);
    let partner = partners[is_earliest.to_bitmask().trailing_zeros() as usize % LANES];
    is_special |= is_earliest & partners.simd_ne(partner);
    is_special.all_false().then_some(Earliest { time, partner: partner as Slot })
}

//! The scan of a gas whose bodies grow: straight paths, and contacts that are nothing special.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};

use super::lanes::{Pairs, first_of};
use super::{Earliest, PairRules, dot, widened};
use crate::math::LANES;
use crate::world::{Growth, Slot, World};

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
    let own = &world.bodies.motion[slot];
    let zero = f64x8::splat(simd, 0.0);
    let mut earliest = f64x8::splat(simd, f64::INFINITY);
    let mut partners = u64x8::splat(simd, 0);
    let mut is_special = mask64x8::splat(simd, false);
    let swelling_now = world.swelling(world.time);
    for start in (0..neighbors.len()).step_by(LANES) {
        let Some(slots) = neighbors[start.min(neighbors.len() - LANES)..].first_chunk() else {
            break;
        };
        let pairs = Pairs::new(simd, world, own, slots);
        let Pairs { since, position: mut d, velocity: v, radii: stored, .. } = pairs;
        let swelling = (since - growth.start) * growth.rate + 1.0;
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

        let may_touch = pairs.may_touch(gap, distance);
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
    first_of(earliest, partners, is_special)
}

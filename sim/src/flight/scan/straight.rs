//! The scan of a gas: straight paths and contacts that are nothing special.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};

use super::lanes::{Pairs, first_of};
use super::{Earliest, PairRules, dot, widened};
use crate::math::LANES;
use crate::world::{Slot, World};

/// There are at least eight neighbours. It gives up at a pair that touches, a slow contact, a tie
/// or a tiny periodic box.
#[inline(always)]
pub(super) fn scan<S: Simd, const D: usize>(
    simd: S,
    world: &World<D>,
    rules: &PairRules,
    slot: usize,
    neighbors: &[Slot],
) -> Option<Earliest> {
    let own = &world.bodies.motion[slot];
    let mut earliest = f64x8::splat(simd, f64::INFINITY);
    let mut partners = u64x8::splat(simd, 0);
    let mut is_special = mask64x8::splat(simd, false);
    for start in (0..neighbors.len()).step_by(LANES) {
        // The last batch overlaps the one before: testing a pair twice does no harm.
        let Some(slots) = neighbors[start.min(neighbors.len() - LANES)..].first_chunk() else {
            break;
        };
        let pairs = Pairs::new(simd, world, own, slots);
        let Pairs { since, position: mut d, velocity: v, radii: distance, .. } = pairs;
        let (b, speed_squared) = (dot(&d, &v), dot(&v, &v));
        let gap = dot(&d, &d) - distance * distance;
        let along = b / speed_squared;
        for axis in 0..D {
            d[axis] -= v[axis] * along;
        }
        let discriminant = speed_squared * (distance * distance - dot(&d, &d));
        let root = discriminant.abs().sqrt();
        let hits = b.simd_lt(0.0) & discriminant.simd_gt(0.0);
        let time = since + gap / (root - b);

        let may_touch = pairs.may_touch(gap, distance);
        let slots = widened(simd, slots);
        is_special |= (may_touch & b.simd_lt(rules.touching_rate))
            | distance.simd_gt(rules.single_image_distance)
            | (hits
                & (root.simd_lt(distance * rules.slow_speed)
                    | (time.simd_eq(earliest) & slots.simd_ne(partners))));
        let is_earlier = hits & time.simd_lt(earliest);
        earliest = is_earlier.select(time, earliest);
        partners = is_earlier.select(slots, partners);
    }
    first_of(earliest, partners, is_special)
}

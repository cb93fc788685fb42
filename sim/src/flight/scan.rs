//! The earliest contact of a body with its neighbours on straight paths, eight at a time.
//!
//! The arithmetic is that of `predict`, lane by lane. Special cases (a pair that touches, a slow
//! contact, a tie, a tiny periodic box) fall back to the scalar code there.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, mask64x8, u64x8};

use super::predict::{ROUND_OFF, SLOW_CONTACT, TOUCHING, single_image_distance};
use crate::world::{Motion, ROUNDER, Slot, World};

const LANES: usize = 8;

pub(super) enum Scan {
    /// The time is infinite if there is no contact.
    Earliest {
        time: f64,
        partner: Slot,
    },
    NeedsScalar,
}

/// The thresholds at which a scan falls back to the scalar code.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Contact speeds below this, with a margin, may be slow ones.
    slow_speed: f64,
    /// A touching pair matters if `d.v` is below this.
    touching_rate: f64,
    single_image_distance: f64,
}

impl Limits {
    pub fn new<const D: usize>(world: &World<D>, rest_speed: f64) -> Self {
        let merges = world.has_mergers();
        Self {
            slow_speed: if merges { 0.0 } else { 1.5 * SLOW_CONTACT * rest_speed },
            touching_rate: if merges { f64::INFINITY } else { 0.0 },
            single_image_distance: single_image_distance(&world.boundary),
        }
    }
}

pub(super) fn scan<const D: usize>(
    level: Level,
    world: &World<D>,
    limits: &Limits,
    slot: usize,
    neighbors: &[Slot],
) -> Scan {
    let Some(&last) = neighbors.last() else {
        return Scan::Earliest { time: f64::INFINITY, partner: 0 };
    };
    let padded: [Slot; LANES];
    let neighbors = if neighbors.len() < LANES {
        padded = std::array::from_fn(|lane| neighbors.get(lane).copied().unwrap_or(last));
        &padded
    } else {
        neighbors
    };
    dispatch!(level, simd => scan_lanes(simd, world, limits, slot, neighbors))
}

/// The numbers of a motion in memory order: position, velocity, time, radius.
#[inline(always)]
fn number<const D: usize>(motion: &Motion<D>, index: usize) -> f64 {
    match index {
        _ if index < D => motion.position[index],
        _ if index < 2 * D => motion.velocity[index - D],
        _ if index == 2 * D => motion.time,
        _ => motion.radius,
    }
}

/// The numbers of eight motions as columns. Whole cache lines are loaded and transposed, which is
/// several times faster than gathering.
#[inline(always)]
fn columns<S: Simd, const D: usize>(
    simd: S,
    motions: &[Motion<D>],
    slots: &[Slot; LANES],
) -> [f64x8<S>; 10] {
    let mut columns = [f64x8::splat(simd, 0.0); 10];
    for lane in 0..LANES {
        let motion = &motions[slots[lane] as usize];
        columns[lane] = if let Some(line) = motion.first_cache_line() {
            f64x8::load_array_ref(simd, line)
        } else {
            let mut row = [0.0; LANES];
            for index in 0..2 * D + 2 {
                row[index % LANES] = number(motion, index);
            }
            f64x8::load_array(simd, row)
        };
        for index in LANES..2 * D + 2 {
            columns[index][lane] = number(motion, index);
        }
    }
    for _ in 0..3 {
        let rows = columns;
        for pair in 0..LANES / 2 {
            (columns[pair], columns[pair + LANES / 2]) =
                rows[2 * pair].deinterleave(rows[2 * pair + 1]);
        }
    }
    columns
}

#[inline(always)]
fn dot<S: Simd, const D: usize>(a: &[f64x8<S>; D], b: &[f64x8<S>; D]) -> f64x8<S> {
    let mut sum = a[0] * b[0];
    for axis in 1..D {
        sum += a[axis] * b[axis];
    }
    sum
}

#[inline(always)]
fn scan_lanes<S: Simd, const D: usize>(
    simd: S,
    world: &World<D>,
    limits: &Limits,
    slot: usize,
    neighbors: &[Slot],
) -> Scan {
    let (motions, boundary) = (&world.bodies.motion[..], &world.boundary);
    let own = &motions[slot];
    let zero = f64x8::splat(simd, 0.0);
    let mut earliest = f64x8::splat(simd, f64::INFINITY);
    let mut partners = u64x8::splat(simd, 0);
    let mut needs_scalar = mask64x8::splat(simd, false);
    for start in (0..neighbors.len()).step_by(LANES) {
        // The last batch overlaps the one before: testing a pair twice does no harm.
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
        let distance = other[2 * D + 1] + own.radius;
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

        // Twice the tolerance, because the coordinates were added in another order.
        let may_touch =
            gap.simd_le(distance * (distance * (2.0 * TOUCHING) + coordinates * (2.0 * ROUND_OFF)));
        let mut wide = [0; LANES];
        for lane in 0..LANES {
            wide[lane] = u64::from(slots[lane]);
        }
        let slots = u64x8::load_array(simd, wide);
        needs_scalar |= (may_touch & b.simd_lt(limits.touching_rate))
            | distance.simd_gt(limits.single_image_distance)
            | (hits
                & (root.simd_lt(distance * limits.slow_speed)
                    | (time.simd_eq(earliest) & slots.simd_ne(partners))));
        let is_earlier = hits & time.simd_lt(earliest);
        earliest = is_earlier.select(time, earliest);
        partners = is_earlier.select(slots, partners);
    }
    let time = earliest.reduce_min();
    let is_earliest = earliest.simd_eq(time);
    let partner = partners[is_earliest.to_bitmask().trailing_zeros() as usize % LANES];
    needs_scalar |= is_earliest & partners.simd_ne(partner);
    if needs_scalar.any_true() {
        Scan::NeedsScalar
    } else {
        Scan::Earliest { time, partner: partner as Slot }
    }
}

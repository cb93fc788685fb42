//! The scan of a pile: a field, pairs that touch, and slow contacts.
//!
//! Two bodies that accelerate alike have a straight relative path, and their whole rule is done in
//! lanes. Any other pair is a quartic. The lanes give a lower bound on its time, and only the pairs
//! that may come first are solved.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};
use reprise_formats::scenario::CollisionMode;

use super::{Earliest, PairRules, columns, dot, widened};
use crate::flight::predict::{APPROACHING, ROUND_OFF, SLOW_CONTACT, TOUCHING};
use crate::math::narrow::later;
use crate::math::{LANES, lesser, set_bits};
use crate::world::{Flags, ROUNDER, SLOW_DEPTH, Slot, World};

/// Far above the tolerance of a contact and the round-off of a bound.
const BOUND_MARGIN: f64 = 1e-9;

const MAX_DEFERRED: usize = 3 * LANES;

pub(super) struct Scan<'a, const D: usize> {
    pub world: &'a World<D>,
    pub rules: &'a PairRules,
    pub slot: usize,
    /// At least eight, of which those from `count` on are padding.
    pub neighbors: &'a [Slot],
    pub count: usize,
    pub horizon: f64,
}

/// Eight neighbours as seen from the body, each at the later of the two last events.
struct Pairs<S: Simd, const D: usize> {
    since: f64x8<S>,
    position: [f64x8<S>; D],
    velocity: [f64x8<S>; D],
    acceleration: [f64x8<S>; D],
    is_curved: mask64x8<S>,
    /// One of the bodies slides on a wall, where friction may turn a pair faster than the field can.
    has_slide: bool,
    distance: f64x8<S>,
    coordinates: f64x8<S>,
    speeds: f64x8<S>,
}

/// Pairs that lanes cannot solve, each with a time before which it has no contact.
struct Deferred {
    bounds: [f64; MAX_DEFERRED],
    slots: [u64; MAX_DEFERRED],
    len: usize,
}

impl<const D: usize> Scan<'_, D> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S) -> Earliest {
        let Self { world, rules, neighbors, .. } = *self;
        let never = f64x8::splat(simd, f64::INFINITY);
        let has_slack =
            rules.has_slack_everywhere || world.bodies.history(self.slot).is_collapsing();
        let (mut earliest, mut times, mut partners) =
            (Earliest::NONE, never, u64x8::splat(simd, 0));
        let mut deferred = Deferred { bounds: [0.0; _], slots: [0; _], len: 0 };
        for start in (0..neighbors.len()).step_by(LANES) {
            // The last batch overlaps the one before.
            let first = start.min(neighbors.len() - LANES);
            let Some(slots) = neighbors[first..].first_chunk() else { break };
            let is_new = (0xff << (start - first)) & (0xff >> LANES.saturating_sub(self.count));
            let is_new = mask64x8::from_bitmask(simd, is_new);
            let pairs = self.pairs(simd, slots);
            let (time, is_doubtful) = self.straight_times(simd, &pairs, slots, has_slack);
            let is_special = pairs.distance.simd_gt(rules.single_image_distance)
                | (!pairs.is_curved & (is_doubtful | (time.simd_eq(times) & time.simd_lt(never))));
            let is_deferred = is_new & (pairs.is_curved | is_special);
            let is_earlier = is_new & !is_deferred & time.simd_lt(times);
            times = is_earlier.select(time, times);
            partners = is_earlier.select(widened(simd, slots), partners);

            if is_deferred.any_true() {
                if deferred.len > MAX_DEFERRED - LANES {
                    self.solve(&mut deferred, &mut earliest);
                }
                let turning = if pairs.has_slide { f64::INFINITY } else { rules.turning };
                let bounds = pairs.lower_bounds(simd, world.time, turning);
                let bounds = is_special.select(pairs.since, bounds);
                let may_be_first = is_deferred & bounds.simd_le(times.min(self.horizon));
                let kept = deferred.len..deferred.len + LANES;
                bounds.compress(may_be_first).store_slice(&mut deferred.bounds[kept.clone()]);
                widened(simd, slots).compress(may_be_first).store_slice(&mut deferred.slots[kept]);
                deferred.len += may_be_first.to_bitmask().count_ones() as usize;
            }
        }
        let time = times.reduce_min();
        if time < f64::INFINITY {
            let partners = partners.to_array();
            for lane in set_bits(times.simd_eq(time).to_bitmask() as u8) {
                earliest.consider(world, time, partners[lane] as Slot);
            }
        }
        if deferred.len > 0 {
            self.solve(&mut deferred, &mut earliest);
        }
        earliest
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self, simd: S, slots: &[Slot; LANES]) -> Pairs<S, D> {
        let (world, zero) = (self.world, f64x8::splat(simd, 0.0));
        let (own, other) =
            (&world.bodies.motion[self.slot], columns(simd, &world.bodies.motion, slots));
        let own_acceleration = world.acceleration(self.slot);
        let mut flags = [0; LANES];
        for lane in 0..LANES {
            flags[lane] = u64::from(world.bodies.properties[slots[lane] as usize].flags.0);
        }
        let flags = u64x8::load_array(simd, flags);
        let slides = world.bodies.has_slides()
            && (flags & u64::from(Flags::SLIDING.0)).simd_eq(0).any_false();

        let since = later(other[2 * D], own.time);
        let (own_lag, other_lag) = (since - own.time, since - other[2 * D]);
        let (mut position, mut velocity, mut acceleration) = ([zero; D], [zero; D], [zero; D]);
        let (mut sums, mut is_curved) = ([zero; 4], mask64x8::splat(simd, false));
        for axis in 0..D {
            let constraints = u64::from(Flags::IMMOVABLE.0 | Flags::resting_on(axis).0);
            let field = f64x8::splat(simd, world.field[axis]);
            let mut other_acceleration = (flags & constraints).simd_eq(0).select(field, zero);
            if slides {
                other_acceleration = f64x8::load_array(
                    simd,
                    slots.map(|slot| world.acceleration(slot as usize)[axis]),
                );
            }
            let (own_gain, other_gain) =
                (own_lag * own_acceleration[axis], other_lag * other_acceleration);
            let from = (own_gain * 0.5 + own.velocity[axis]) * own_lag + own.position[axis];
            let to = (other_gain * 0.5 + other[D + axis]) * other_lag + other[axis];
            let (own_velocity, other_velocity) =
                (own_gain + own.velocity[axis], other_gain + other[D + axis]);
            sums[0] += from.abs();
            sums[1] += to.abs();
            sums[2] += own_velocity.abs();
            sums[3] += other_velocity.abs();
            position[axis] = to - from;
            velocity[axis] = other_velocity - own_velocity;
            acceleration[axis] = other_acceleration - own_acceleration[axis];
            is_curved |= acceleration[axis].simd_ne(0.0);
        }
        if self.rules.is_periodic {
            let (lag, boundary) = (-since + world.time, &world.boundary);
            for axis in 0..D {
                let present =
                    position[axis] + (velocity[axis] + acceleration[axis] * (lag * 0.5)) * lag;
                let image = (present * boundary.inverse_period[axis] + ROUNDER) - ROUNDER;
                position[axis] -= image * boundary.period[axis];
            }
        }
        Pairs {
            since,
            position,
            velocity,
            acceleration,
            is_curved,
            has_slide: slides || world.is_sliding(self.slot),
            distance: other[2 * D + 1] + own.radius,
            coordinates: sums[0] + sums[1],
            speeds: sums[2] + sums[3],
        }
    }

    /// The contact times of the pairs whose relative paths are straight, infinite for none, and the
    /// lanes that are too near the limit of a slow contact to tell.
    #[inline(always)]
    fn straight_times<S: Simd>(
        &self,
        simd: S,
        pairs: &Pairs<S, D>,
        slots: &[Slot; LANES],
        has_slack: bool,
    ) -> (f64x8<S>, mask64x8<S>) {
        let (rules, approach) = (self.rules, Approach::of(pairs));
        let (zero, never) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, f64::INFINITY));
        let mut entry = approach.entry(pairs, pairs.distance);
        let mut is_doubtful = mask64x8::splat(simd, false);
        if rules.rest_speed > 0.0 {
            // At a later contact `d.v` is the root of the discriminant, but for round-off.
            let closing_squared =
                entry.is_now.select(approach.rate * approach.rate, entry.discriminant);
            let limit = pairs.distance * (SLOW_CONTACT * rules.rest_speed);
            let excess = closing_squared - limit * limit;
            let round_off =
                (approach.speed_squared * approach.distance_squared + limit * limit) * 1e-12;
            let happens = entry.is_now | entry.is_later;
            is_doubtful = happens & !excess.abs().simd_gt(round_off);
            let mut is_slow = happens & excess.simd_lt(0.0);
            if !has_slack {
                let lanes = set_bits(is_slow.to_bitmask() as u8).filter(|&lane| {
                    self.world.bodies.history(slots[lane] as usize).is_collapsing()
                });
                is_slow =
                    mask64x8::from_bitmask(simd, lanes.fold(0, |bits, lane| bits | 1 << lane));
            }
            entry =
                approach.entry(pairs, is_slow.select(pairs.distance * SLOW_DEPTH, pairs.distance));
        }
        if rules.mode == CollisionMode::Merge {
            entry.is_now |= (-entry.gap).simd_gt(pairs.tolerance(pairs.distance));
        }
        let later = entry.gap / (entry.discriminant.abs().sqrt() - approach.rate);
        // Neither two points nor a removed body, whose position is NaN, make a contact.
        let happens = (entry.is_now | entry.is_later) & pairs.distance.simd_gt(0.0);
        (happens.select(pairs.since + entry.is_now.select(zero, later), never), is_doubtful)
    }

    /// Solves pairs in the order of their bounds, for as long as one may come first.
    #[inline(never)]
    fn solve(&self, deferred: &mut Deferred, earliest: &mut Earliest) {
        let bounds = &mut deferred.bounds[..std::mem::take(&mut deferred.len)];
        for _ in 0..bounds.len() {
            let next = (1..bounds.len())
                .fold(0, |best, index| if bounds[index] < bounds[best] { index } else { best });
            if bounds[next] > lesser(self.horizon, earliest.time) {
                return;
            }
            bounds[next] = f64::INFINITY;
            let pair = [self.slot, deferred.slots[next] as usize];
            self.rules.solve(self.world, pair, self.horizon, earliest);
        }
    }
}

impl<S: Simd, const D: usize> Pairs<S, D> {
    #[inline(always)]
    fn tolerance(&self, distance: f64x8<S>) -> f64x8<S> {
        distance * (distance * TOUCHING + self.coordinates * ROUND_OFF)
    }

    /// When each neighbour reaches the plane that is now tangent to the sphere of contact, or, if it is
    /// inside that, when an acceleration of `turning` could have turned it back. NaN if it is removed.
    #[inline(always)]
    fn lower_bounds(&self, simd: S, now: f64, turning: f64) -> f64x8<S> {
        let lag = -self.since + now;
        let (mut position, mut velocity) = (self.position, self.velocity);
        for axis in 0..D {
            let gain = self.acceleration[axis] * lag;
            position[axis] += (velocity[axis] + gain * 0.5) * lag;
            velocity[axis] += gain;
        }
        // All three are times the distance between the centres.
        let (speed, push) = (-dot(&position, &velocity), -dot(&position, &self.acceleration));
        let length = dot(&position, &position).sqrt();
        let margin = (self.distance + length) * BOUND_MARGIN + self.coordinates * (1e3 * ROUND_OFF);
        let gap = (length - self.distance - margin) * length;
        let discriminant = speed * speed + push * gap * 2.0;
        let root = discriminant.abs().sqrt();
        let (is_closing, is_inside) = (speed.simd_gt(0.0), gap.simd_le(0.0));
        let distance = is_closing.select(gap * 2.0, root - speed);
        let pace = is_closing.select(speed + root, push);
        let parting = -speed - self.speeds * length * BOUND_MARGIN;
        let delay = is_inside.select(parting, distance) / is_inside.select(length * turning, pace);
        let arrives = (is_closing & discriminant.simd_ge(0.0)) | push.simd_gt(0.0) | is_inside;
        let never = length * 0.0 + f64::INFINITY;
        let time = arrives.select(delay * (1.0 - 1e-6) + now * (1.0 - 4.0 * f64::EPSILON), never);
        (is_inside & !parting.simd_gt(0.0)).select(f64x8::splat(simd, 0.0), time)
    }
}

/// What straight relative paths have in common at any contact distance.
struct Approach<S: Simd> {
    /// `d.v`
    rate: f64x8<S>,
    distance_squared: f64x8<S>,
    speed_squared: f64x8<S>,
    miss_squared: f64x8<S>,
}

impl<S: Simd> Approach<S> {
    #[inline(always)]
    fn of<const D: usize>(Pairs { position, velocity, .. }: &Pairs<S, D>) -> Self {
        let (rate, speed_squared) = (dot(position, velocity), dot(velocity, velocity));
        let (along, mut miss) = (rate / speed_squared, *position);
        for axis in 0..D {
            miss[axis] -= velocity[axis] * along;
        }
        let distance_squared = dot(position, position);
        Self { rate, distance_squared, speed_squared, miss_squared: dot(&miss, &miss) }
    }

    #[inline(always)]
    fn entry<const D: usize>(&self, pairs: &Pairs<S, D>, distance: f64x8<S>) -> Entry<S> {
        let gap = self.distance_squared - distance * distance;
        let discriminant = self.speed_squared * (distance * distance - self.miss_squared);
        let touches = gap.simd_le(pairs.tolerance(distance));
        Entry {
            gap,
            discriminant,
            is_now: touches & self.rate.simd_lt(distance * -APPROACHING * pairs.speeds),
            is_later: !touches & self.rate.simd_lt(0.0) & discriminant.simd_gt(0.0),
        }
    }
}

/// Whether straight paths come within a distance while they close.
struct Entry<S: Simd> {
    gap: f64x8<S>,
    discriminant: f64x8<S>,
    is_now: mask64x8<S>,
    is_later: mask64x8<S>,
}

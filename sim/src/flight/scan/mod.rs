//! The earliest contact of a body with its neighbours, eight at a time. The arithmetic is that of
//! `predict`, lane by lane.

mod general;
mod growing;
mod lanes;
mod straight;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, u64x8};
use reprise_formats::scenario::CollisionMode;

use super::predict::{SLOW_CONTACT, pair_contact, single_image_distance};
use crate::math::{LANES, lesser};
use crate::world::{Flags, Motion, Slot, World};

/// The first contact found so far.
#[derive(Clone, Copy)]
pub(super) struct Earliest {
    pub time: f64,
    pub partner: Slot,
}

impl Earliest {
    const NONE: Self = Self { time: f64::INFINITY, partner: 0 };

    /// Of simultaneous contacts, the one with the lowest id wins.
    #[inline(always)]
    fn consider<const D: usize>(&mut self, world: &World<D>, time: f64, partner: Slot) {
        let id = |slot: Slot| world.bodies.properties[slot as usize].id;
        if time < self.time || (time == self.time && id(partner) < id(self.partner)) {
            *self = Self { time, partner };
        }
    }
}

/// What a pair's contact time depends on, besides the pair.
#[derive(Clone, Copy)]
pub(super) struct PairRules {
    mode: CollisionMode,
    rest_speed: f64,
    /// Contact speeds below this, with a margin, may be slow ones.
    slow_speed: f64,
    /// A touching pair matters if `d.v` is below this.
    touching_rate: f64,
    single_image_distance: f64,
    /// Every slow contact has slack, not only one of a collapsing body.
    has_slack_everywhere: bool,
    is_periodic: bool,
    /// The greatest acceleration with which a parting pair comes back. One that merges need not.
    turning: f64,
}

impl PairRules {
    pub fn new<const D: usize>(world: &World<D>) -> Self {
        let merges = world.has_mergers();
        let rest_speed = if merges { 0.0 } else { world.rest_speed() };
        Self {
            mode: if merges { CollisionMode::Merge } else { CollisionMode::Bounce },
            rest_speed,
            slow_speed: 1.5 * SLOW_CONTACT * rest_speed,
            touching_rate: if merges { f64::INFINITY } else { 0.0 },
            single_image_distance: single_image_distance(&world.boundary),
            has_slack_everywhere: !world.rests_only_in_collapse(),
            is_periodic: world.boundary.is_periodic(),
            turning: if merges { f64::INFINITY } else { world.field.norm() },
        }
    }

    fn solve_all<const D: usize>(
        &self,
        world: &World<D>,
        slot: usize,
        neighbors: &[Slot],
        horizon: f64,
    ) -> Earliest {
        let mut earliest = Earliest::NONE;
        for &other in neighbors {
            self.solve(world, [slot, other as usize], horizon, &mut earliest);
        }
        earliest
    }

    /// Solves one pair. A contact after `horizon` may be left out.
    #[inline(never)]
    fn solve<const D: usize>(
        &self,
        world: &World<D>,
        [slot, other]: [usize; 2],
        horizon: f64,
        earliest: &mut Earliest,
    ) {
        let horizon = lesser(horizon, earliest.time);
        if !world.bodies.properties[other].flags.has(Flags::REMOVED)
            && let Some(contact) =
                pair_contact(world, [slot, other], self.mode, self.rest_speed, horizon)
        {
            earliest.consider(world, contact.time, other as Slot);
        }
    }
}

/// The first contact of a movable body. One after `horizon` may be left out.
#[inline(always)]
pub(super) fn scan<const D: usize>(
    level: Level,
    world: &World<D>,
    rules: &PairRules,
    (slot, neighbors): (usize, &[Slot]),
    horizon: f64,
) -> Earliest {
    let Some(&last) = neighbors.last() else { return Earliest::NONE };
    if neighbors.len() == 1 || !world.can_touch(world.bodies.properties[slot].mass, 0.0) {
        return rules.solve_all(world, slot, neighbors, horizon);
    }
    let count = neighbors.len();
    let padded: [Slot; LANES];
    let neighbors = if neighbors.len() < LANES {
        padded = std::array::from_fn(|lane| neighbors.get(lane).copied().unwrap_or(last));
        &padded
    } else {
        neighbors
    };
    let is_gas = !world.has_field()
        && (rules.rest_speed == 0.0 || !world.bodies.history(slot).is_collapsing());
    if let Some(growth) = &world.growth {
        let scan = || dispatch!(level, simd => growing::scan(simd, world, (rules, growth), slot, neighbors));
        return is_gas
            .then(scan)
            .flatten()
            .unwrap_or_else(|| rules.solve_all(world, slot, &neighbors[..count], horizon));
    }
    if is_gas
        && let Some(earliest) =
            dispatch!(level, simd => straight::scan(simd, world, rules, slot, neighbors))
    {
        return earliest;
    }
    let scan = general::Scan { world, rules, slot, neighbors, count, horizon };
    dispatch!(level, simd => scan.run(simd))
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
fn widened<S: Simd>(simd: S, slots: &[Slot; LANES]) -> u64x8<S> {
    let mut wide = [0; LANES];
    for lane in 0..LANES {
        wide[lane] = u64::from(slots[lane]);
    }
    u64x8::load_array(simd, wide)
}

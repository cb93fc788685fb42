//! Which bodies the map cannot follow through the next step.
//!
//! The tests look at the middle of the step, as Kepler motion predicts it. They give the same
//! answer backwards in time, to the third order, so switching adds no drift and no step is redone.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::obstacles::{Obstacles, travel_of};
use super::orbits::{Block, Orbits, Star};
use crate::integrators::near_pairs::{Mover, near_pairs};
use crate::math::{LANES, Lanes, Vector, VectorLanes, WideVector, set_bits};

/// The step is too long for a body if its mean anomaly advances by over the root of this.
const LONGEST_ARC_SQUARED: f64 = 2.0;

/// Two bodies take a step together within twice their contact distance, whose square is at most
/// this times the sum of their radii squared.
const SIZES_SQUARED: f64 = 8.0;

/// Bodies are given by index.
#[derive(Clone, Default)]
pub(super) struct Encounters {
    /// The lower index first.
    pub pairs: Vec<[usize; 2]>,
    /// Those that may touch the star, a wall or a zone.
    pub near_obstacles: Vec<usize>,
    /// Those that go round or pass the star too fast for the step.
    pub too_fast: Vec<usize>,
    pub is_star_near_obstacle: bool,
}

impl Encounters {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.pairs.len() + self.near_obstacles.len() + self.too_fast.len() == 0
            && !self.is_star_near_obstacle
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.near_obstacles.clear();
        self.too_fast.clear();
        self.is_star_near_obstacle = false;
    }

    pub fn extend(&mut self, other: Self) {
        self.pairs.extend(other.pairs);
        self.near_obstacles.extend(other.near_obstacles);
        self.too_fast.extend(other.too_fast);
        self.is_star_near_obstacle |= other.is_star_near_obstacle;
    }
}

/// Eight [`Mover`]s, at the middle of the step.
#[derive(Clone, Copy)]
struct MoverBlock<const D: usize> {
    position: VectorLanes<D>,
    travel: VectorLanes<D>,
    reach_squared: Lanes,
    count: usize,
}

#[derive(Clone, Default)]
pub(super) struct MidStep<const D: usize>(Vec<MoverBlock<D>>);

/// The position, the velocity times the step, and the square of the encounter distance.
#[inline(always)]
fn predict<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    star: Star,
    dt: f64,
) -> (WideVector<S, D>, WideVector<S, D>, f64x8<S>) {
    let (start, inverse) = (block.position.load(simd), block.inverse_distance.load(simd));
    let mu = block.gm.load(simd) * star.recoil + star.gm;
    let fall = start * ((mu * (0.5 * dt * dt) * inverse) * (inverse * inverse));
    let straight = block.velocity.load(simd) * dt;
    let position = (start - fall * 0.25) + straight * 0.5;
    let radius = block.radius.load(simd);
    let reach_squared =
        block.hill_squared.load(simd) * position.norm_squared() + radius * radius * SIZES_SQUARED;
    (position, straight - fall, reach_squared)
}

impl<const D: usize> MidStep<D> {
    #[inline(never)]
    pub fn predict(&mut self, level: Level, blocks: &[Block<D>], star: Star, dt: f64) {
        if self.0.len() != blocks.len() {
            let nans = VectorLanes::NAN;
            let empty = MoverBlock {
                position: nans,
                travel: nans,
                reach_squared: Lanes::default(),
                count: 0,
            };
            self.0.resize(blocks.len(), empty);
        }
        dispatch!(level, simd => for (movers, block) in self.0.iter_mut().zip(blocks) {
            let (position, travel, reach_squared) = predict(simd, block, star, dt);
            movers.position.store(position);
            movers.travel.store(travel);
            movers.reach_squared.store(reach_squared);
            movers.count = block.count;
        });
    }
}

pub(super) struct Search<'a, const D: usize> {
    pub level: Level,
    pub star: Star,
    pub dt: f64,
    /// Of the bodies with mass.
    pub sources: &'a MidStep<D>,
    pub obstacles: &'a Obstacles<'a, D>,
    /// Without a third body, a Kepler orbit is exact at any step.
    pub is_perturbed: bool,
}

impl<const D: usize> Search<'_, D> {
    /// Adds the encounters of these blocks, which begin with block number `first`.
    #[inline(never)]
    pub fn add(&self, first: usize, blocks: &[Block<D>], found: &mut Encounters) {
        dispatch!(self.level, simd => for (number, block) in (first..).zip(blocks) {
            self.add_block(simd, number, block, found);
        });
    }

    pub fn is_star_near_obstacle(&self) -> bool {
        dispatch!(self.level, simd => self.obstacles.may_reach_star(simd))
    }

    #[inline(always)]
    fn add_block<S: Simd>(&self, simd: S, number: usize, block: &Block<D>, found: &mut Encounters) {
        let indices = |lanes: u8| set_bits(lanes).map(move |lane| LANES * number + lane);
        let (position, travel, reach_squared) = predict(simd, block, self.star, self.dt);
        for (source_number, sources) in self.sources.0.iter().enumerate().take(number + 1) {
            let is_same_block = source_number == number;
            for lane in 0..sources.count.saturating_sub(usize::from(is_same_block)).min(LANES) {
                // The arithmetic of `Mover::is_near`.
                let apart = WideVector::splat(simd, sources.position.get(lane)) - position;
                let passing = WideVector::splat(simd, sources.travel.get(lane)) - travel;
                let limit =
                    (reach_squared + sources.reach_squared.0[lane]) + passing.norm_squared();
                let later = if is_same_block { 0xfe << lane } else { 0xff };
                let near = apart.norm_squared().simd_lt(limit).to_bitmask() as u8 & later;
                if near != 0 {
                    found
                        .pairs
                        .extend(indices(near).map(|index| [LANES * source_number + lane, index]));
                }
            }
        }
        if self.is_perturbed {
            let too_fast = self.too_fast(simd, block, position, travel);
            if too_fast != 0 {
                found.too_fast.extend(indices(too_fast));
            }
        }
        let near = if self.obstacles.is_empty() { 0 } else { self.obstacles.near(simd, block) };
        if near != 0 {
            found.near_obstacles.extend(indices(near));
        }
    }

    /// A bit for each lane whose period is too short, or whose pull on the star changes too fast
    /// for the kicks of the others. The rate of that change is the angular velocity on a circle,
    /// and several times more on an eccentric orbit.
    #[inline(always)]
    fn too_fast<S: Simd>(
        &self,
        simd: S,
        block: &Block<D>,
        position: WideVector<S, D>,
        travel: WideVector<S, D>,
    ) -> u8 {
        let (inverse, step_squared) = (block.inverse_distance.load(simd), self.dt * self.dt);
        let mu = block.gm.load(simd) * self.star.recoil + self.star.gm;
        let beta = mu * inverse * 2.0 - block.velocity.load(simd).norm_squared();
        let is_short = (beta * step_squared * (beta * beta)).simd_gt(mu * mu * LONGEST_ARC_SQUARED);

        let (square, radial) = (position.norm_squared(), position.dot(travel));
        // One step of Heron's method gives the distance.
        let circular = mu * (0.5 * step_squared) * (square * inverse + block.distance.load(simd));
        let excess = (travel.norm_squared() * square - circular).abs();
        let rate = circular + (excess * 4.0 + radial * radial * 8.0);
        (is_short | rate.simd_gt(block.rate_limit.load(simd) * (square * square))).to_bitmask()
            as u8
    }
}

/// The pairs of tracers that may touch.
pub(super) fn tracer_pairs<const D: usize>(
    level: Level,
    orbits: &Orbits<D>,
    dt: f64,
) -> Vec<[usize; 2]> {
    let mut mid_step = MidStep::default();
    mid_step.predict(level, &orbits.blocks[orbits.source_blocks..], orbits.star, dt);
    let mover = |place: usize| {
        let (movers, lane, index) =
            (&mid_step.0[place / LANES], place % LANES, orbits.first_tracer() + place);
        let (position, reach_squared) = (movers.position.get(lane), movers.reach_squared.0[lane]);
        let (start, travel) = (orbits.get(index).position, travel_of(orbits, index, dt));
        if travel > 2.0 * start.norm() {
            // It may pass the star, and then the prediction means nothing.
            let reach_squared = reach_squared + 4.0 * travel * travel;
            return Mover { position: start, travel: Vector::ZERO, reach_squared, index };
        }
        Mover { position, travel: movers.travel.get(lane), reach_squared, index }
    };
    near_pairs(&mut (0..orbits.tracers).map(mover).collect::<Vec<_>>())
}

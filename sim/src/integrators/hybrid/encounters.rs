//! Which bodies the map cannot follow through the next step.
//!
//! The tests look at the middle of the step, as Kepler motion predicts it. They give the same
//! answer backwards in time, to the third order, so switching adds no drift and no step is redone.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::obstacles::{Obstacles, travel};
use super::orbits::{Block, Orbits, Star};
use crate::integrators::near_pairs::{Mover, near_pairs};
use crate::math::{LANES, Lanes, Vector, VectorLanes, WideVector, set_bits};

/// The step is too long for a body if its mean anomaly advances by over the root of this.
const LONGEST_ARC_SQUARED: f64 = 2.0;

/// Bodies are given by index.
#[derive(Clone, Default)]
pub(super) struct Encounters {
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

#[derive(Clone, Copy)]
struct WideMover<S: Simd, const D: usize> {
    position: WideVector<S, D>,
    /// The velocity times the step.
    travel: WideVector<S, D>,
    reach_squared: f64x8<S>,
}

impl<S: Simd, const D: usize> WideMover<S, D> {
    #[inline(always)]
    fn predict(simd: S, block: &Block<D>, star: Star, dt: f64) -> Self {
        let (start, inverse) = (block.position.load(simd), block.inverse_distance.load(simd));
        let fall =
            start * ((block.mu(simd, star) * (0.5 * dt * dt) * inverse) * (inverse * inverse));
        let straight = block.velocity.load(simd) * dt;
        let position = (start - fall * 0.25) + straight * 0.5;
        let reach_squared =
            block.hill_squared.load(simd) * position.norm_squared() + block.size_squared.load(simd);
        Self { position, travel: straight - fall, reach_squared }
    }

    /// A bit for each lane in which [`Mover::is_near`] holds.
    #[inline(always)]
    fn near(self, other: Self) -> u8 {
        let limit = (self.reach_squared + other.reach_squared)
            + (other.travel - self.travel).norm_squared();
        (other.position - self.position).norm_squared().simd_lt(limit).to_bitmask() as u8
    }

    /// The lanes that are near those 1, 2, 3 and 4 further on. The first `count` hold bodies.
    #[inline(always)]
    fn near_each_other(self, count: usize) -> [u8; 4] {
        [
            self.near_ahead::<1>(count),
            self.near_ahead::<2>(count),
            self.near_ahead::<3>(count),
            self.near_ahead::<4>(count),
        ]
    }

    #[inline(always)]
    fn near_ahead<const OFFSET: usize>(self, count: usize) -> u8 {
        if count <= OFFSET {
            return 0;
        }
        self.near(Self {
            position: self.position.rotated::<OFFSET>(),
            travel: self.travel.rotated::<OFFSET>(),
            reach_squared: self.reach_squared.rotate_elements_left::<OFFSET>(),
        })
    }

    /// A bit for each lane whose period is too short, or whose pull on the star changes too fast
    /// for the kicks of the others. The rate of that change is the angular velocity on a circle,
    /// and several times more on an eccentric orbit.
    #[inline(always)]
    fn too_fast(self, simd: S, block: &Block<D>, star: Star, dt: f64) -> u8 {
        let (mu, inverse) = (block.mu(simd, star), block.inverse_distance.load(simd));
        let beta = mu * inverse * 2.0 - block.velocity.load(simd).norm_squared();
        let is_short = (beta * (dt * dt) * (beta * beta)).simd_gt(mu * mu * LONGEST_ARC_SQUARED);

        let (square, radial) = (self.position.norm_squared(), self.position.dot(self.travel));
        // One step of Heron's method gives the distance.
        let circular = mu * (0.5 * dt * dt) * (square * inverse + block.distance.load(simd));
        let excess = (self.travel.norm_squared() * square - circular).abs();
        let rate = circular + (excess * 4.0 + radial * radial * 8.0);
        (is_short | rate.simd_gt(block.rate_limit.load(simd) * (square * square))).to_bitmask()
            as u8
    }
}

#[derive(Clone, Default)]
pub(super) struct MidStep<const D: usize>(Vec<MoverBlock<D>>);

impl<const D: usize> MidStep<D> {
    #[inline(never)]
    pub fn predict(&mut self, level: Level, blocks: &[Block<D>], star: Star, dt: f64) {
        if self.0.len() != blocks.len() {
            let (nans, reach_squared) = (VectorLanes::NAN, Lanes::default());
            self.0.resize(
                blocks.len(),
                MoverBlock { position: nans, travel: nans, reach_squared, count: 0 },
            );
        }
        dispatch!(level, simd => for (movers, block) in self.0.iter_mut().zip(blocks) {
            let WideMover { position, travel, reach_squared } = WideMover::predict(simd, block, star, dt);
            movers.position.store(position);
            movers.travel.store(travel);
            movers.reach_squared.store(reach_squared);
            movers.count = block.count;
        });
    }
}

/// Whether [`Search`] would find nothing, where this block holds all bodies.
#[inline(always)]
pub(super) fn is_calm<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    star: Star,
    dt: f64,
    obstacles: &Obstacles<D>,
) -> bool {
    let movers = WideMover::predict(simd, block, star, dt);
    let too_fast = if block.count > 1 { movers.too_fast(simd, block, star, dt) } else { 0 };
    (movers.near_each_other(block.count), too_fast) == ([0; 4], 0)
        && (obstacles.is_empty()
            || (obstacles.near(simd, block) == 0 && !obstacles.may_reach_star(simd)))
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
        dispatch!(self.level, simd => {
            found.is_star_near_obstacle |= first == 0 && self.obstacles.may_reach_star(simd);
            for (number, block) in (first..).zip(blocks) {
                self.add_block(simd, number, block, found);
            }
        });
    }

    #[inline(always)]
    fn add_block<S: Simd>(&self, simd: S, number: usize, block: &Block<D>, found: &mut Encounters) {
        let (first, movers) = (LANES * number, WideMover::predict(simd, block, self.star, self.dt));
        for (source_number, sources) in self.sources.0.iter().enumerate().take(number) {
            for lane in 0..sources.count.min(LANES) {
                let near = movers.near(WideMover {
                    position: WideVector::splat(simd, sources.position.get(lane)),
                    travel: WideVector::splat(simd, sources.travel.get(lane)),
                    reach_squared: f64x8::splat(simd, sources.reach_squared.0[lane]),
                });
                if near != 0 {
                    add_each(&mut found.pairs, near, |own| {
                        [LANES * source_number + lane, first + own]
                    });
                }
            }
        }
        if number < self.sources.0.len() {
            for (offset, near) in
                (1..).zip(movers.near_each_other(block.count)).filter(|it| it.1 != 0)
            {
                add_each(&mut found.pairs, near, |own| {
                    [first + own, first + (own + offset) % LANES]
                });
            }
        }
        let too_fast =
            if self.is_perturbed { movers.too_fast(simd, block, self.star, self.dt) } else { 0 };
        let near = if self.obstacles.is_empty() { 0 } else { self.obstacles.near(simd, block) };
        if too_fast | near != 0 {
            add_each(&mut found.too_fast, too_fast, |lane| first + lane);
            add_each(&mut found.near_obstacles, near, |lane| first + lane);
        }
    }
}

/// Out of line, so that the loops around it keep their registers.
#[cold]
#[inline(never)]
fn add_each<T>(list: &mut Vec<T>, lanes: u8, item: impl Fn(usize) -> T) {
    list.extend(set_bits(lanes).map(item));
}

/// The pairs of tracers that may touch.
pub(super) fn tracer_pairs<const D: usize>(
    level: Level,
    orbits: &Orbits<D>,
    dt: f64,
) -> Vec<[usize; 2]> {
    let mut movers = Vec::with_capacity(orbits.tracers);
    dispatch!(level, simd => for block in &orbits.blocks[orbits.source_blocks..] {
        let (wide, travels) = (WideMover::predict(simd, block, orbits.star, dt), travel(simd, block, orbits.star, dt));
        for lane in 0..block.count {
            let (index, reach_squared) = (orbits.first_tracer() + movers.len(), wide.reach_squared[lane]);
            movers.push(if travels[lane] > 2.0 * block.distance.0[lane] {
                // It may pass the star, and then the prediction means nothing.
                let reach_squared = reach_squared + 4.0 * travels[lane] * travels[lane];
                Mover { position: block.position.get(lane), travel: Vector::ZERO, reach_squared, index }
            } else {
                let [position, travel] = [wide.position, wide.travel].map(|wide| Vector::from_fn(|axis| wide.0[axis][lane]));
                Mover { position, travel, reach_squared, index }
            });
        }
    });
    near_pairs(&mut movers)
}

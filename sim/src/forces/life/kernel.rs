//! The SIMD kernel. Each lane is a body that feels forces, and the bodies that exert them pass by
//! one at a time, so no lane ever needs another and the number of species does not matter.
//!
//! Two sieves choose who passes by: the listed tiles whose boxes are within reach of the lanes'
//! box, and then those of their bodies that are.

use fearless_simd::prelude::*;

use super::law::{ATTRACTION, BETA, Law, RADIUS, REPULSION};
use super::output::Output;
use crate::math::Vector;
use crate::search::{Block, NOBODY, TILE, Tiles};

/// A pair gives less than 2^22 quanta, so this many add up within an i32.
const PAIRS_IN_SUM: usize = 512;

/// Few enough tiles to stay in the cache between the sieve and the sum.
const TILES_IN_BATCH: usize = 64;

/// Adding 1.5 * 2^23 rounds to the nearest integer, and leaves it in the last bits.
const ROUNDER: f32 = (3 << 22) as f32;

const LANE_NUMBERS: [i32; TILE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The boxes of up to 16 listed tiles, side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Boxes<const D: usize> {
    low: [[i32; TILE]; D],
    high: [[i32; TILE]; D],
    /// Where each tile starts among the words; negative for none.
    starts: [i32; TILE],
}

/// What one species does to each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Coefficients([[f32; TILE]; 4]);

/// One thread's working memory.
#[repr(align(128))]
pub(super) struct Scratch<const D: usize> {
    boxes: Vec<Boxes<D>>,
    near_tiles: Vec<i32>,
    candidates: Box<[i32; (TILES_IN_BATCH + 1) * TILE]>,
    by_species: Box<[Coefficients; 256]>,
}

impl<const D: usize> Scratch<D> {
    pub fn new() -> Self {
        Self {
            boxes: Vec::new(),
            near_tiles: Vec::new(),
            candidates: Box::new([0; _]),
            by_species: Box::new([Coefficients([[0.0; TILE]; 4]); _]),
        }
    }

    /// Sets the coefficients that are the same for every pair.
    pub fn prepare(&mut self, law: &Law) {
        self.by_species[..law.species].fill(Coefficients(law.pairs[0].map(|value| [value; TILE])));
    }

    #[inline(always)]
    fn look_up(&mut self, law: &Law, species: &[i32]) {
        for which in (0..4).filter(|&which| law.varies[which]) {
            for (lane, &feels) in species.iter().enumerate() {
                let row = &law.pairs[feels as usize * law.species..][..law.species];
                for (coefficients, pair) in self.by_species.iter_mut().zip(row) {
                    coefficients.0[which][lane] = pair[which];
                }
            }
        }
    }

    #[inline(always)]
    fn collect_boxes(&mut self, tiles: &Tiles<D>, block: &Block<D>) {
        let count = block.images().map(|(_, near)| near.len().div_ceil(TILE)).sum();
        if self.boxes.len() < count {
            let unused = Boxes { low: [[0; TILE]; D], high: [[0; TILE]; D], starts: [-1; TILE] };
            self.boxes.resize(count, unused);
            self.near_tiles.resize((count + 1) * TILE, 0);
        }
        let lists = block.images().flat_map(|(_, near)| near.chunks(TILE));
        for (boxes, near) in self.boxes.iter_mut().zip(lists) {
            boxes.starts = [-1; TILE];
            for (lane, &tile) in (0..TILE).zip(near) {
                let corners = &tiles.corners[tile as usize];
                for axis in 0..D {
                    boxes.low[axis][lane] = corners.low[axis];
                    boxes.high[axis][lane] = corners.high[axis];
                }
                boxes.starts[lane] = (tile as usize * Tiles::<D>::COLUMNS * TILE) as i32;
            }
        }
    }
}

pub(super) struct Kernel<'a, const D: usize> {
    pub tiles: &'a Tiles<D>,
    pub law: &'a Law,
    /// The widest radius in steps, or a little more.
    pub reach: f32,
    pub output: Output<'a, D>,
}

impl<const D: usize> Kernel<'_, D> {
    /// Sets the accelerations of a block's bodies, and returns how many candidates passed by.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, block: &Block<D>, scratch: &mut Scratch<D>) -> usize {
        let (words, lanes) = (self.tiles.words(), S::i32s::LEN);
        scratch.collect_boxes(self.tiles, block);
        let mut met = 0;
        for tile in block.tiles.clone() {
            for first_lane in (0..TILE).step_by(lanes) {
                let start = tile * Tiles::<D>::COLUMNS * TILE + first_lane;
                let column = |column: usize| &words[start + column * TILE..][..lanes];
                let rows = column(Tiles::<D>::ROWS);
                if rows[0] == NOBODY {
                    break;
                }
                scratch.look_up(self.law, column(Tiles::<D>::SPECIES));
                let mut sums = [[0.0; TILE]; D];
                let mut first_box = 0;
                for (shift, near) in block.images() {
                    let targets = Targets::new(simd, &words[start..], shift, self.reach);
                    let boxes = &scratch.boxes[first_box..][..near.len().div_ceil(TILE)];
                    first_box += boxes.len();
                    for batch in
                        targets.sieve_tiles(boxes, &mut scratch.near_tiles).chunks(TILES_IN_BATCH)
                    {
                        let candidates =
                            targets.sieve_bodies(words, batch, &mut *scratch.candidates);
                        met += candidates.len();
                        for candidates in candidates.chunks(PAIRS_IN_SUM) {
                            let quanta = targets.sum(words, candidates, &scratch.by_species);
                            for axis in 0..D {
                                for lane in 0..lanes {
                                    sums[axis][lane] += f64::from(quanta[axis][lane]);
                                }
                            }
                        }
                    }
                }
                for (lane, &row) in rows.iter().enumerate().filter(|&(_, &row)| row != NOBODY) {
                    let quanta = Vector::from_fn(|axis| sums[axis][lane]);
                    self.output.set(row as usize, quanta * self.law.quantum);
                }
            }
        }
        met
    }
}

/// A vector of bodies that feel forces, and their box.
struct Targets<S: Simd, const D: usize> {
    simd: S,
    sites: [S::i32s; D],
    low: [S::i32s; D],
    high: [S::i32s; D],
    reach_squared: f32,
}

impl<S: Simd, const D: usize> Targets<S, D> {
    #[inline(always)]
    fn new(simd: S, words: &[i32], shift: [i32; D], reach: f32) -> Self {
        let zero = [S::i32s::splat(simd, 0); D];
        let mut targets =
            Self { simd, sites: zero, low: zero, high: zero, reach_squared: reach * reach };
        for axis in 0..D {
            let sites = targets.load(words, axis * TILE) + shift[axis];
            // Sites wrap round, so only their differences can be compared.
            let first = S::i32s::splat(simd, sites[0]);
            targets.low[axis] = first + (sites - first).reduce_min();
            targets.high[axis] = first + (sites - first).reduce_max();
            targets.sites[axis] = sites;
        }
        targets
    }

    #[inline(always)]
    fn load(&self, words: &[i32], start: usize) -> S::i32s {
        S::i32s::from_slice(self.simd, &words[start..][..S::i32s::LEN])
    }

    /// The square of the gap along an axis, from the targets' box to others.
    #[inline(always)]
    fn gap_squared(&self, axis: usize, low: S::i32s, high: S::i32s) -> S::f32s {
        let gap: S::f32s = (low - self.high[axis]).max(self.low[axis] - high).max(0).to_float();
        gap * gap
    }

    #[inline(always)]
    fn sieve_tiles<'a>(&self, boxes: &[Boxes<D>], kept: &'a mut [i32]) -> &'a [i32] {
        let mut count = 0;
        for boxes in boxes {
            for lane in (0..TILE).step_by(S::i32s::LEN) {
                let mut squared = S::f32s::splat(self.simd, -0.0);
                for axis in 0..D {
                    let (low, high) = (&boxes.low[axis], &boxes.high[axis]);
                    squared += self.gap_squared(axis, self.load(low, lane), self.load(high, lane));
                }
                let starts = self.load(&boxes.starts, lane);
                let is_near = squared.simd_lt(self.reach_squared) & starts.simd_ge(0);
                count += keep::<S>(starts, is_near, &mut kept[count..]);
            }
        }
        &kept[..count]
    }

    #[inline(always)]
    fn sieve_bodies<'a>(&self, words: &[i32], tiles: &[i32], kept: &'a mut [i32]) -> &'a [i32] {
        let mut count = 0;
        for &start in tiles {
            let tile = &words[start as usize..][..D * TILE];
            for lane in (0..TILE).step_by(S::i32s::LEN) {
                let mut squared = S::f32s::splat(self.simd, -0.0);
                for axis in 0..D {
                    let sites = self.load(tile, axis * TILE + lane);
                    squared += self.gap_squared(axis, sites, sites);
                }
                let bodies = self.load(&LANE_NUMBERS, lane) + start;
                count += keep::<S>(bodies, squared.simd_lt(self.reach_squared), &mut kept[count..]);
            }
        }
        &kept[..count]
    }

    /// The quanta of acceleration that the candidates give to each lane.
    #[inline(always)]
    fn sum(
        &self,
        words: &[i32],
        candidates: &[i32],
        by_species: &[Coefficients; 256],
    ) -> [S::i32s; D] {
        let simd = self.simd;
        let one = S::f32s::splat(simd, 1.0);
        let rounders = (ROUNDER.to_bits() as i32).wrapping_mul(candidates.len() as i32);
        let mut sums = [S::i32s::splat(simd, rounders.wrapping_neg()); D];
        for &candidate in candidates {
            let source = &words[candidate as u32 as usize..][..=Tiles::<D>::SPECIES * TILE];
            let weight = f32::from_bits(source[Tiles::<D>::WEIGHTS * TILE] as u32);
            let pair = &by_species[usize::from(source[Tiles::<D>::SPECIES * TILE] as u8)].0;
            let mut d = [one; D];
            let mut squared = S::f32s::splat(simd, -0.0);
            for axis in 0..D {
                d[axis] = (S::i32s::splat(simd, source[axis * TILE]) - self.sites[axis]).to_float();
                squared += d[axis] * d[axis];
            }
            let lanes = S::f32s::LEN;
            let radius = S::f32s::from_slice(simd, &pair[RADIUS][..lanes]);
            let beta = S::f32s::from_slice(simd, &pair[BETA][..lanes]);
            let repulsion = S::f32s::from_slice(simd, &pair[REPULSION][..lanes]);
            let attraction = S::f32s::from_slice(simd, &pair[ATTRACTION][..lanes]);
            // The two clamps make the force zero at distance 0 and beyond the radius.
            let nearness = (radius / squared.max(one).sqrt()).max(one);
            let (rising, falling) = (one - beta * nearness, nearness - one);
            let slope = rising.simd_lt(0.0).select(repulsion, attraction);
            let factor = rising.min(falling) * (slope * weight);
            for axis in 0..D {
                sums[axis] += (factor * d[axis] + ROUNDER).bitcast::<S::i32s>();
            }
        }
        sums
    }
}

/// Writes the chosen lanes to the start of `kept`, and returns how many they are.
#[inline(always)]
fn keep<S: Simd>(values: S::i32s, chosen: S::mask32s, kept: &mut [i32]) -> usize {
    values.compress(chosen).store_slice(&mut kept[..S::i32s::LEN]);
    chosen.to_bitmask().count_ones() as usize
}

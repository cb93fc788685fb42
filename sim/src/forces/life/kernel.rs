//! The SIMD kernel. Each lane is one target body, and candidate sources are broadcast one at a
//! time, so lanes are independent and the number of species does not matter.

use fearless_simd::prelude::*;
use reprise_formats::limits::MAX_SPECIES;

use super::law::{ATTRACTION, BETA, Law, RADIUS, REPULSION};
use super::neighbors::{NO_ROW, NearTiles, NeighborSearch, TILE, TILES_IN_BATCH, Targets, Tiles};
use super::output::Output;
use crate::math::Vector;
use crate::math::narrow::{max_with_positive, min_with_positive};

/// A pair gives less than 2^22 quanta, so this many add up within an i32.
const PAIRS_IN_SUM: usize = 512;

/// Adding 1.5 * 2^23 rounds to the nearest integer, and leaves it in the last bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// The coefficients between one source species and the target in each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Coefficients([[f32; TILE]; 4]);

/// One thread's working memory.
#[repr(align(128))]
pub(super) struct Scratch<const D: usize> {
    near_tiles: NearTiles<D>,
    tiles: Vec<i32>,
    candidates: Vec<i32>,
    by_species: BySpecies,
}

impl<const D: usize> Scratch<D> {
    pub fn new() -> Self {
        Self {
            near_tiles: NearTiles::default(),
            tiles: Vec::new(),
            candidates: Vec::new(),
            by_species: BySpecies(Box::new([Coefficients([[0.0; TILE]; 4]); _])),
        }
    }

    /// Sets the coefficients that are the same for every pair.
    pub fn prepare(&mut self, law: &Law) {
        let first = law.table[0].each_ref().map(|by_species| [by_species[0]; TILE]);
        self.by_species.0[..law.table.len()].fill(Coefficients(first));
    }
}

/// By the species that exerts the force.
struct BySpecies(Box<[Coefficients; MAX_SPECIES]>);

impl BySpecies {
    /// Sets the coefficients that differ between pairs, for lanes of these species.
    #[inline(always)]
    fn look_up<S: Simd>(&mut self, simd: S, law: &Law, species: &[i32]) {
        let lanes = S::i32s::LEN;
        // Where the four bytes of each lane's coefficient are, if one vector holds all species.
        let bytes = (S::i32s::from_slice(simd, species) * 0x0404_0404 + 0x0302_0100).to_bytes();
        for which in (0..4).filter(|&which| law.varies[which]) {
            for (from, into) in law.table.iter().zip(self.0.iter_mut()) {
                let (from, into) = (&from[which], &mut into.0[which][..lanes]);
                if law.table.len() <= lanes {
                    S::f32s::from_slice(simd, &from[..lanes]).swizzle_dyn(bytes).store_slice(into);
                } else {
                    for (into, &target) in into.iter_mut().zip(species) {
                        *into = from[usize::from(target as u8)];
                    }
                }
            }
        }
    }
}

pub(super) struct Kernel<'a, const D: usize> {
    pub search: &'a NeighborSearch<D>,
    pub law: &'a Law,
    pub output: Output<'a, D>,
}

impl<const D: usize> Kernel<'_, D> {
    /// Sets the accelerations of a block's bodies, and returns how many candidates it tested.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, block: usize, scratch: &mut Scratch<D>) -> usize {
        scratch.near_tiles.make(simd, self.search, block);
        let mut tested = 0;
        for tile in self.search.blocks()[block].tiles.clone() {
            for lane in (0..TILE).step_by(S::i32s::LEN) {
                tested += self.run_lanes(simd, tile * Tiles::<D>::WORDS + lane, scratch);
            }
        }
        tested
    }

    /// The same for the vector of bodies that starts at the word `first`.
    #[inline(always)]
    fn run_lanes<S: Simd>(&self, simd: S, first: usize, scratch: &mut Scratch<D>) -> usize {
        let (words, lanes) = (self.search.tiles().words(), S::i32s::LEN);
        let column = |column: usize| &words[first + column * TILE..][..lanes];
        let rows = column(Tiles::<D>::ROWS);
        let rows = &rows[..rows.iter().filter(|&&row| row != NO_ROW).count()];
        if rows.is_empty() {
            return 0;
        }
        rows.iter().for_each(|&row| self.output.prefetch(row as usize));
        scratch.by_species.look_up(simd, self.law, column(Tiles::<D>::SPECIES));
        // Whole numbers, and exact for 2^31 neighbours.
        let mut sums = [[0.0; TILE]; D];
        let mut tested = 0;
        for (shift, boxes) in scratch.near_tiles.images() {
            let targets = Targets::new(simd, self.search, first, shift);
            let accumulator =
                Accumulator { targets: &targets, words, by_species: &scratch.by_species.0 };
            for batch in targets.near_tiles(boxes, &mut scratch.tiles).chunks(TILES_IN_BATCH) {
                let candidates = targets.near_bodies(words, batch, &mut scratch.candidates);
                tested += candidates.len();
                for candidates in candidates.chunks(PAIRS_IN_SUM) {
                    let quanta = accumulator.sum(candidates);
                    for axis in 0..D {
                        for lane in 0..lanes {
                            sums[axis][lane] += f64::from(quanta[axis][lane]);
                        }
                    }
                }
            }
        }
        for (lane, &row) in (0..TILE).zip(rows) {
            self.output
                .set(row as usize, Vector::from_fn(|axis| sums[axis][lane]) * self.law.quantum);
        }
        tested
    }
}

struct Accumulator<'a, S: Simd, const D: usize> {
    targets: &'a Targets<S, D>,
    words: &'a [i32],
    by_species: &'a [Coefficients; MAX_SPECIES],
}

impl<'a, S: Simd, const D: usize> Accumulator<'a, S, D> {
    /// The quanta of acceleration that the candidates give to each lane.
    ///
    /// One pair is a chain of dependent operations, too long for the CPU to overlap several by
    /// itself. So the loop is software-pipelined: four pairs are under way, each at another stage.
    #[inline(always)]
    fn sum(&self, candidates: &[i32]) -> [S::i32s; D] {
        let simd = self.targets.simd;
        let one = S::f32s::splat(simd, 1.0);
        let mut pipeline =
            [Pair { d: [one; D], value: one, weight: &0, coefficients: &self.by_species[0] }; 4];
        let rounders =
            (ROUNDER.to_bits() as i32).wrapping_mul((candidates.len() + pipeline.len()) as i32);
        let mut sums = [S::i32s::splat(simd, rounders.wrapping_neg()); D];
        let (rounds, rest) = candidates.as_chunks::<4>();
        for round in rounds {
            self.advance_pipeline::<0>(&mut pipeline, round, &mut sums);
            self.advance_pipeline::<1>(&mut pipeline, round, &mut sums);
            self.advance_pipeline::<2>(&mut pipeline, round, &mut sums);
            self.advance_pipeline::<3>(&mut pipeline, round, &mut sums);
        }
        pipeline[3].divide(simd);
        for pair in pipeline {
            pair.add_to(simd, &mut sums);
        }
        for &candidate in rest {
            let mut pair = self.start_pair(candidate);
            pair.divide(simd);
            pair.add_to(simd, &mut sums);
        }
        sums
    }

    /// Adds the oldest pair, starts a new one in its place, and divides for the one before that.
    #[inline(always)]
    fn advance_pipeline<const K: usize>(
        &self,
        pipeline: &mut [Pair<'a, S, D>; 4],
        round: &[i32; 4],
        sums: &mut [S::i32s; D],
    ) {
        pipeline[K].add_to(self.targets.simd, sums);
        pipeline[K] = self.start_pair(round[K]);
        pipeline[(K + 3) % 4].divide(self.targets.simd);
    }

    #[inline(always)]
    fn start_pair(&self, candidate: i32) -> Pair<'a, S, D> {
        let Targets { simd, sites, .. } = *self.targets;
        let source = &self.words[candidate as u32 as usize..][..=Tiles::<D>::SPECIES * TILE];
        let mut squared = S::f32s::splat(simd, -0.0);
        let mut d = [squared; D];
        for axis in 0..D {
            d[axis] = (S::i32s::splat(simd, source[axis * TILE]) - sites[axis]).to_float();
            squared += d[axis] * d[axis];
        }
        Pair {
            d,
            // At distance 0 any finite factor gives no force.
            value: max_with_positive::<S>(squared, S::f32s::splat(simd, 1.0)),
            weight: &source[Tiles::<D>::WEIGHTS * TILE],
            coefficients: &self.by_species[usize::from(source[Tiles::<D>::SPECIES * TILE] as u8)],
        }
    }
}

/// One candidate against all lanes, as it passes through the pipeline.
#[derive(Clone, Copy)]
struct Pair<'a, S: Simd, const D: usize> {
    d: [S::f32s; D],
    /// The square of the distance, and after `divide` the radius over the distance.
    value: S::f32s,
    weight: &'a i32,
    coefficients: &'a Coefficients,
}

impl<S: Simd, const D: usize> Pair<'_, S, D> {
    #[inline(always)]
    fn coefficient(&self, simd: S, which: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.coefficients.0[which][..S::f32s::LEN])
    }

    #[inline(always)]
    fn divide(&mut self, simd: S) {
        self.value = self.coefficient(simd, RADIUS) / self.value.sqrt();
    }

    #[inline(always)]
    fn add_to(self, simd: S, sums: &mut [S::i32s; D]) {
        let one = S::f32s::splat(simd, 1.0);
        // This is the cut-off: beyond the radius, `falling` is zero.
        let inverse_distance = max_with_positive::<S>(self.value, one);
        let (rising, falling) =
            (one - self.coefficient(simd, BETA) * inverse_distance, inverse_distance - one);
        let is_repelled = rising.simd_lt(0.0);
        let slope = is_repelled
            .select(self.coefficient(simd, REPULSION), self.coefficient(simd, ATTRACTION));
        let factor =
            min_with_positive::<S>(rising, falling) * (slope * f32::from_bits(*self.weight as u32));
        for axis in 0..D {
            sums[axis] += (factor * self.d[axis] + ROUNDER).bitcast::<S::i32s>();
        }
    }
}

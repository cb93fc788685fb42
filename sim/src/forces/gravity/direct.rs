//! The sum over all pairs. One lane is one target, and sources add in id order.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Particle;
use crate::math::Vector;

/// About 10 microseconds of work: less is not worth handing to another thread.
const PAIRS_PER_TASK: usize = 1 << 14;
/// A multiple of every vector width.
const WIDEST: usize = 8;

/// The bodies of a direct sum, by row.
#[derive(Clone, Copy)]
pub(super) struct Direct<'a, const D: usize> {
    pub level: Level,
    pub particles: &'a [Particle<D>],
    /// The rows that have mass, ascending.
    pub sources: &'a [u32],
    pub softening: f64,
}

impl<const D: usize> Direct<'_, D> {
    /// Writes `sum m_j d / (|d|^2 + eps^2)^1.5` for each row.
    pub fn accelerations(self, accelerations: &mut [Vector<D>]) {
        self.in_tasks(accelerations, |first, accelerations| {
            dispatch!(self.level, simd => self.sum_accelerations(simd, first, accelerations));
        });
    }

    /// `sum m_i m_j / sqrt(|d|^2 + eps^2)` over the pairs, without those where it is infinite.
    pub fn potential_sum(self, terms: &mut Vec<f64>) -> f64 {
        terms.resize(self.sources.len(), 0.0);
        self.in_tasks(terms, |first, terms| {
            dispatch!(self.level, simd => self.sum_potentials(simd, first, terms));
        });
        terms.iter().fold(0.0, |sum, term| sum + term)
    }

    #[inline(always)]
    fn in_tasks<T: Send>(self, results: &mut [T], task: impl Fn(usize, &mut [T]) + Sync) {
        if results.len().saturating_mul(self.sources.len()) <= 2 * PAIRS_PER_TASK {
            return task(0, results);
        }
        let size = PAIRS_PER_TASK.div_ceil(self.sources.len()).next_multiple_of(WIDEST);
        let tasks = results.par_chunks_mut(size).enumerate().with_max_len(4);
        tasks.for_each(|(number, results)| task(number * size, results));
    }

    #[inline(always)]
    fn sum_accelerations<S: Simd>(self, simd: S, first: usize, accelerations: &mut [Vector<D>]) {
        let zero = S::f64s::splat(simd, 0.0);
        let lanes = S::f64s::from_fn(simd, |lane| lane as f64);
        for (block, accelerations) in accelerations.chunks_mut(S::f64s::LEN).enumerate() {
            let first = first + block * S::f64s::LEN;
            let last = first + accelerations.len() - 1;
            let rows = lanes + first as f64;
            let (mut position, mut sum) = ([zero; D], [zero; D]);
            for axis in 0..D {
                let row = |lane: usize| last.min(first + lane);
                position[axis] =
                    S::f64s::from_fn(simd, |lane| self.particles[row(lane)].position[axis]);
            }
            for &row in self.sources {
                let source = &self.particles[row as usize];
                let mut d = [zero; D];
                for axis in 0..D {
                    d[axis] = S::f64s::splat(simd, source.position[axis]) - position[axis];
                }
                let squared = self.softened_square::<S>(d);
                let inverse_cube = S::f64s::splat(simd, 1.0) / (squared * squared.sqrt());
                let weight = rows.simd_eq(f64::from(row)).select(zero, inverse_cube * source.mass);
                for axis in 0..D {
                    sum[axis] += d[axis] * weight;
                }
            }
            for (lane, acceleration) in accelerations.iter_mut().enumerate() {
                *acceleration = Vector(from_fn(|axis| sum[axis][lane]));
            }
        }
    }

    /// Writes `m_i sum m_j / sqrt(|d|^2 + eps^2)` for each source, over the sources after it.
    #[inline(always)]
    fn sum_potentials<S: Simd>(self, simd: S, first: usize, terms: &mut [f64]) {
        let zero = S::f64s::splat(simd, 0.0);
        let lanes = S::f64s::from_fn(simd, |lane| lane as f64);
        let source = |index: usize| &self.particles[self.sources[index] as usize];
        for (block, terms) in terms.chunks_mut(S::f64s::LEN).enumerate() {
            let first = first + block * S::f64s::LEN;
            let last = first + terms.len() - 1;
            let indices = lanes + first as f64;
            let (mut position, mut sum) = ([zero; D], zero);
            for axis in 0..D {
                position[axis] =
                    S::f64s::from_fn(simd, |lane| source(last.min(first + lane)).position[axis]);
            }
            for index in first + 1..self.sources.len() {
                let other = source(index);
                let mut d = [zero; D];
                for axis in 0..D {
                    d[axis] = S::f64s::splat(simd, other.position[axis]) - position[axis];
                }
                let squared = self.softened_square::<S>(d);
                let counts = indices.simd_lt(index as f64) & squared.simd_gt(0.0);
                sum += counts.select(S::f64s::splat(simd, other.mass) / squared.sqrt(), zero);
            }
            for (lane, term) in terms.iter_mut().enumerate() {
                *term = source(first + lane).mass * sum[lane];
            }
        }
    }

    #[inline(always)]
    fn softened_square<S: Simd>(self, d: [S::f64s; D]) -> S::f64s {
        let mut squared = d[0] * d[0];
        for axis in 1..D {
            squared += d[axis] * d[axis];
        }
        squared + self.softening * self.softening
    }
}

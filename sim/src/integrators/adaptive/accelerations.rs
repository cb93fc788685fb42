//! The direct sum at all eight nodes of a step at once. Sources add in id order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};
use rayon::prelude::*;

use super::radau::AtNodes;
use super::state::Body;
use crate::math::Vector;
use crate::world::World;

/// About 15 microseconds of work: less is not worth handing to another thread.
pub(super) const PAIRS_PER_TASK: usize = 4096;

/// What stays the same from one input to the next.
pub(super) struct Laws<const D: usize> {
    pub g: f64,
    pub softening_squared: f64,
    pub field: Vector<D>,
    /// The rows that pull, ascending.
    pub sources: Vec<usize>,
}

impl<const D: usize> Laws<D> {
    pub fn of(world: &World<D>) -> Self {
        let (g, softening) =
            world.rules.gravity.map_or((0.0, 0.0), |rules| (rules.g, rules.softening));
        let pulls = |&row: &usize| g != 0.0 && world.bodies.row(row).1.mass > 0.0;
        let sources = (0..world.bodies.len()).filter(pulls).collect();
        Self { g, softening_squared: softening * softening, field: world.field, sources }
    }
}

/// Where the bodies are during a step: at `position + shift`. The two parts are subtracted
/// separately, so a close pair keeps the digits that its distance from the origin would cost.
#[derive(Clone, Copy)]
pub(super) struct Paths<'a, const D: usize> {
    pub laws: &'a Laws<D>,
    pub bodies: &'a [Body<D>],
    pub shifts: &'a [[AtNodes; D]],
}

impl<const D: usize> Paths<'_, D> {
    /// Writes `sum m_j d / (|d|^2 + eps^2)^1.5` for each row. Both ways give the same bits.
    #[inline(always)]
    pub fn pulls<S: Simd>(self, simd: S, pulls: &mut [[AtNodes; D]]) {
        let (count, sources) = (self.bodies.len(), self.laws.sources.len());
        // Threads cannot share a pair between its two bodies, so two would gain nothing.
        let threads_needed = if 2 * sources > count { 3 } else { 2 };
        if count * sources <= 2 * PAIRS_PER_TASK || rayon::current_num_threads() < threads_needed {
            return self.pull_pairs(simd, pulls);
        }
        let (level, size) = (simd.level(), PAIRS_PER_TASK.div_ceil(sources));
        pulls.par_chunks_mut(size).enumerate().for_each(|(task, pulls)| {
            dispatch!(level, simd => self.pull_rows(simd, task * size, pulls));
        });
    }

    #[inline(always)]
    fn pull_rows<S: Simd>(self, simd: S, first: usize, pulls: &mut [[AtNodes; D]]) {
        for (pull, row) in pulls.iter_mut().zip(first..) {
            let mut sum = [f64x8::splat(simd, 0.0); D];
            for &other in self.laws.sources.iter().filter(|&&other| other != row) {
                let (d, inverse_cube) = self.pair(simd, row, other);
                let weight = inverse_cube * self.bodies[other].mass;
                for axis in 0..D {
                    sum[axis] += d[axis] * weight;
                }
            }
            for axis in 0..D {
                pull[axis].store(sum[axis]);
            }
        }
    }

    /// Takes each pair of sources once, for both its bodies.
    #[inline(always)]
    fn pull_pairs<S: Simd>(self, simd: S, pulls: &mut [[AtNodes; D]]) {
        let mut earlier = 0;
        for row in 0..self.bodies.len() {
            if self.laws.sources.get(earlier) != Some(&row) {
                self.pull_rows(simd, row, &mut pulls[row..=row]);
                continue;
            }
            let mass = self.bodies[row].mass;
            let mut sum = [f64x8::splat(simd, 0.0); D];
            for &other in &self.laws.sources[..earlier] {
                let (d, inverse_cube) = self.pair(simd, row, other);
                let (there, back) = (inverse_cube * self.bodies[other].mass, inverse_cube * mass);
                for (axis, pull) in pulls[other].iter_mut().enumerate() {
                    sum[axis] += d[axis] * there;
                    pull.store(pull.load(simd) - d[axis] * back);
                }
            }
            for axis in 0..D {
                pulls[row][axis].store(sum[axis]);
            }
            earlier += 1;
        }
    }

    /// The offset from `row` to `other`, and its softened inverse cube.
    #[inline(always)]
    fn pair<S: Simd>(self, simd: S, row: usize, other: usize) -> ([f64x8<S>; D], f64x8<S>) {
        let mut squared = f64x8::splat(simd, self.laws.softening_squared);
        let mut d = [squared; D];
        for axis in 0..D {
            let start =
                self.bodies[other].position[axis].value - self.bodies[row].position[axis].value;
            d[axis] =
                (self.shifts[other][axis].load(simd) - self.shifts[row][axis].load(simd)) + start;
            squared += d[axis] * d[axis];
        }
        (d, f64x8::splat(simd, 1.0) / (squared * squared.sqrt()))
    }
}

//! The direct sum and the attractors at all eight nodes of a step at once. Sources add in id order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};
use rayon::prelude::*;

use super::radau::AtNodes;
use super::state::Body;
use crate::math::{Vector, VectorLanes, WideVector};
use crate::world::World;

/// About 15 microseconds of work: less is not worth handing to another thread.
pub(super) const PAIRS_PER_TASK: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Attractor<const D: usize> {
    pub position: Vector<D>,
    pub strength: f64,
    pub reach: f64,
}

impl<const D: usize> Attractor<D> {
    /// Whether it acts in a step that starts at `position`. A step ends where that changes.
    #[inline(always)]
    pub fn reaches(&self, position: Vector<D>) -> bool {
        (position - self.position).norm() < self.reach
    }
}

/// What stays the same from one input or contact to the next.
#[derive(Clone)]
pub(super) struct ForceParameters<const D: usize> {
    pub g: f64,
    pub softening_squared: f64,
    pub field: Vector<D>,
    /// Whether steps are shortened for bodies that move towards or away from each other.
    pub has_radial_timescale: bool,
    /// The rows that exert gravity, ascending.
    pub sources: Vec<usize>,
    pub attractors: Vec<Attractor<D>>,
    /// Whether a wall, an absorber or the edge of an attractor's reach can end a step.
    pub has_obstacles: bool,
}

impl<const D: usize> ForceParameters<D> {
    pub fn of(world: &World<D>) -> Self {
        let (g, softening) =
            world.rules.gravity.map_or((0.0, 0.0), |rules| (rules.g, rules.softening));
        let attractors = world.rules.attractors.iter().map(|site| Attractor {
            position: Vector::from_slice(&site.position),
            strength: site.strength,
            reach: site.reach,
        });
        let mut parameters = Self {
            has_obstacles: world.has_obstacles()
                || attractors.clone().any(|site| site.reach < f64::INFINITY),
            attractors: attractors.collect(),
            g,
            softening_squared: softening * softening,
            field: world.field,
            has_radial_timescale: world.physics.has_unbiased_adaptive(),
            sources: Vec::new(),
        };
        parameters.find_sources(world);
        parameters
    }

    pub fn find_sources(&mut self, world: &World<D>) {
        let is_source = |&row: &usize| self.g != 0.0 && world.bodies.row(row).1.mass > 0.0;
        self.sources.clear();
        self.sources.extend((0..world.bodies.len()).filter(is_source));
    }
}

/// Where the bodies are during a step: at `position + displacement`. The two parts are subtracted
/// separately, so a close pair far from the origin keeps its precision.
#[derive(Clone, Copy)]
pub(super) struct NodePositions<'a, const D: usize> {
    pub parameters: &'a ForceParameters<D>,
    pub bodies: &'a [Body<D>],
    pub displacements: &'a [[AtNodes; D]],
}

impl<const D: usize> NodePositions<'_, D> {
    /// Writes `sum m_j d / (|d|^2 + eps^2)^1.5` for each row. Both ways give the same bits.
    #[inline(always)]
    pub fn accelerations<S: Simd>(self, simd: S, accelerations: &mut [[AtNodes; D]]) {
        let (count, sources) = (self.bodies.len(), self.parameters.sources.len());
        // In parallel each pair is computed once for each of its bodies, so two threads gain
        // nothing.
        let threads_needed = if 2 * sources > count { 3 } else { 2 };
        if count.saturating_mul(sources) <= 2 * PAIRS_PER_TASK
            || rayon::current_num_threads() < threads_needed
        {
            return self.sum_by_pair(simd, accelerations);
        }
        let (level, size) = (simd.level(), PAIRS_PER_TASK.div_ceil(sources));
        accelerations.par_chunks_mut(size).enumerate().for_each(|(task, accelerations)| {
            dispatch!(level, simd => self.sum_by_row(simd, task * size, accelerations));
        });
    }

    /// Multiplies what [`Self::accelerations`] gave by `g`, and adds the attractors.
    #[inline(always)]
    pub fn add_attractors<S: Simd>(self, simd: S, accelerations: &mut [[AtNodes; D]]) {
        for (row, acceleration) in accelerations.iter_mut().enumerate() {
            let position = self.bodies[row].position();
            let mut sum = VectorLanes(*acceleration).load(simd) * self.parameters.g;
            for site in self.parameters.attractors.iter().filter(|site| site.reaches(position)) {
                let d = WideVector::splat(simd, site.position - position)
                    - VectorLanes(self.displacements[row]).load(simd);
                let squared = d.norm_squared();
                let weight = f64x8::splat(simd, site.strength) / (squared * squared.sqrt());
                // At the very centre there is no direction to pull in.
                sum = (sum + d * weight).or(squared.simd_gt(0.0), sum);
            }
            for axis in 0..D {
                acceleration[axis].store(sum.0[axis]);
            }
        }
    }

    #[inline(always)]
    fn sum_by_row<S: Simd>(self, simd: S, first: usize, accelerations: &mut [[AtNodes; D]]) {
        for (acceleration, row) in accelerations.iter_mut().zip(first..) {
            let mut sum = [f64x8::splat(simd, 0.0); D];
            for &other in self.parameters.sources.iter().filter(|&&other| other != row) {
                let (d, inverse_cube) = self.pair(simd, row, other);
                let weight = inverse_cube * self.bodies[other].mass;
                for axis in 0..D {
                    sum[axis] += d[axis] * weight;
                }
            }
            for axis in 0..D {
                acceleration[axis].store(sum[axis]);
            }
        }
    }

    /// Takes each pair of sources once, for both its bodies.
    #[inline(always)]
    fn sum_by_pair<S: Simd>(self, simd: S, accelerations: &mut [[AtNodes; D]]) {
        let mut earlier = 0;
        for row in 0..self.bodies.len() {
            if self.parameters.sources.get(earlier) != Some(&row) {
                self.sum_by_row(simd, row, &mut accelerations[row..=row]);
                continue;
            }
            let mass = self.bodies[row].mass;
            let mut sum = [f64x8::splat(simd, 0.0); D];
            for &other in &self.parameters.sources[..earlier] {
                let (d, inverse_cube) = self.pair(simd, row, other);
                let (there, back) = (inverse_cube * self.bodies[other].mass, inverse_cube * mass);
                for (axis, acceleration) in accelerations[other].iter_mut().enumerate() {
                    sum[axis] += d[axis] * there;
                    acceleration.store(acceleration.load(simd) - d[axis] * back);
                }
            }
            for axis in 0..D {
                accelerations[row][axis].store(sum[axis]);
            }
            earlier += 1;
        }
    }

    /// The offset from `row` to `other`, and its softened inverse cube.
    #[inline(always)]
    fn pair<S: Simd>(self, simd: S, row: usize, other: usize) -> ([f64x8<S>; D], f64x8<S>) {
        let mut squared = f64x8::splat(simd, self.parameters.softening_squared);
        let mut d = [squared; D];
        for axis in 0..D {
            let start =
                self.bodies[other].position[axis].value - self.bodies[row].position[axis].value;
            d[axis] = (self.displacements[other][axis].load(simd)
                - self.displacements[row][axis].load(simd))
                + start;
            squared += d[axis] * d[axis];
        }
        (d, f64x8::splat(simd, 1.0) / (squared * squared.sqrt()))
    }
}

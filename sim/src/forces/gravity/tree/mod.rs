//! A Barnes-Hut tree. Nearby bodies share one walk, and then one lane is one body.
//!
//! Its constants and its order of summation are part of the definition of a result.

mod bounds;
mod build;
mod field;
mod frame;
mod fused;
mod kernel;
mod keys;
mod lanes;
mod moments;
mod snapshot;
mod walk;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Particle;
use crate::math::Vector;
use crate::world::World;
use build::SortedBodies;
use field::Field;
use frame::LocalFrame;
use kernel::evaluate;
pub(crate) use snapshot::TreeSnapshot;
use walk::InteractionLists;

/// Fewer bodies are not worth sorting on another thread. No result depends on it.
const BODIES_PER_TASK: usize = 4096;
const GROUPS_PER_TASK: usize = 8;

pub(super) struct Tree<const D: usize> {
    level: Level,
    sources: SortedBodies<D>,
    /// Test particles are sorted apart, so that they change nothing for the others.
    tracers: SortedBodies<D>,
    /// The bits of each row's acceleration. Threads write scattered rows, each of them once.
    accelerations: Vec<[AtomicU64; D]>,
}

impl<const D: usize> Tree<D> {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            sources: SortedBodies::new(),
            tracers: SortedBodies::new(),
            accelerations: Vec::new(),
        }
    }

    /// Sorts the rows that have mass into cells.
    pub fn build(&mut self, particles: &[Particle<D>], sources: &[u32], theta: f64) {
        self.sources.rebuild(particles, sources.iter().copied(), theta);
    }

    /// Computes what [`Self::acceleration`] returns, for the particles that the tree was built
    /// from.
    pub fn compute_accelerations(&mut self, particles: &[Particle<D>], softening: f64) {
        let has_tracers = self.sources.keys.len() < particles.len();
        let rows = 0..if has_tracers { particles.len() as u32 } else { 0 };
        self.tracers.rebuild(
            particles,
            rows.filter(|&row| particles[row as usize].mass <= 0.0),
            1.0,
        );
        self.accelerations.resize_with(particles.len(), || [const { AtomicU64::new(0) }; D]);
        for targets in [&self.sources, &self.tracers] {
            self.each_group::<false>(targets, particles, softening, |indices, fields| {
                for (key, field) in targets.keys[indices].iter().zip(fields) {
                    for (bits, component) in
                        self.accelerations[key.row()].iter().zip(field.acceleration.0)
                    {
                        bits.store(component.to_bits(), Relaxed);
                    }
                }
                0.0
            });
        }
    }

    /// About `sum m_j d / (|d|^2 + eps^2)^1.5`.
    #[inline(always)]
    pub fn acceleration(&self, row: usize) -> Vector<D> {
        Vector::from_fn(|axis| f64::from_bits(self.accelerations[row][axis].load(Relaxed)))
    }

    /// About `sum m_i m_j / sqrt(|d|^2 + eps^2)` over the pairs.
    pub fn potential_sum(&self, particles: &[Particle<D>], softening: f64) -> f64 {
        0.5 * self.each_group::<true>(&self.sources, particles, softening, |indices, fields| {
            let bodies = self.sources.keys[indices].iter().zip(fields);
            bodies.fold(0.0, |sum, (key, field)| sum + particles[key.row()].mass * field.potential)
        })
    }

    /// Moves the cells out. The tree is empty until it is built again.
    pub fn take_snapshot(&mut self, world: &World<D>) -> TreeSnapshot<D> {
        TreeSnapshot::new(std::mem::replace(&mut self.sources, SortedBodies::new()), world)
    }

    pub fn recycle(&mut self, tree_snapshot: TreeSnapshot<D>) {
        self.sources = tree_snapshot.into_cells();
    }

    /// Passes the fields at each group of `targets` to `consume`, and adds up its results in order.
    fn each_group<const POTENTIAL: bool>(
        &self,
        targets: &SortedBodies<D>,
        particles: &[Particle<D>],
        softening: f64,
        consume: impl Fn(Range<usize>, &[Field<D>]) -> f64 + Sync,
    ) -> f64 {
        let tasks = targets.groups.par_chunks(GROUPS_PER_TASK).with_max_len(8);
        let memory = <(InteractionLists<D>, Vec<Field<D>>, Vec<Particle<D>>)>::default;
        let sums = tasks.map_init(memory, |(lists, fields, coincident), groups| {
            groups.iter().fold(0.0, |sum, indices| {
                let mut group = &targets.bodies[indices.clone()];
                let frame = LocalFrame::new(group, softening, self.sources.mass());
                if frame.half_size == Vector::ZERO {
                    // The tree gave the first of these coincident bodies the mass of all.
                    coincident.clear();
                    let keys = &targets.keys[indices.clone()];
                    coincident.extend(keys.iter().map(|key| particles[key.row()]));
                    group = coincident;
                }
                dispatch!(self.level, simd => lists.walk(simd, &self.sources, &frame));
                evaluate::<D, POTENTIAL>(self.level, &frame, lists, group, fields);
                sum + consume(indices.clone(), fields)
            })
        });
        sums.collect::<Vec<f64>>().into_iter().fold(0.0, |sum, part| sum + part)
    }
}

//! A Barnes-Hut tree. Nearby bodies share one walk, and then one lane is one body.
//!
//! Its constants and its order of summation are part of the definition of a result.

mod bounds;
mod build;
mod field;
mod frame;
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
use build::Sorted;
use field::Field;
use frame::Frame;
use kernel::evaluate;
pub(crate) use snapshot::Surroundings;
use walk::Walk;

/// Fewer bodies are not worth sorting on another thread. No result depends on it.
const BODIES_PER_TASK: usize = 4096;
const GROUPS_PER_TASK: usize = 8;

pub(super) struct Tree<const D: usize> {
    level: Level,
    sources: Sorted<D>,
    /// Test particles are sorted apart, so that they change nothing for the others.
    tracers: Sorted<D>,
    /// The bits of each row's pull. Threads write scattered rows, each of them once.
    pulls: Vec<[AtomicU64; D]>,
}

impl<const D: usize> Tree<D> {
    pub fn new(level: Level) -> Self {
        Self { level, sources: Sorted::new(), tracers: Sorted::new(), pulls: Vec::new() }
    }

    /// Sorts the rows that have mass into cells.
    pub fn build(&mut self, particles: &[Particle<D>], sources: &[u32], theta: f64) {
        self.sources.rebuild(particles, sources.iter().copied(), theta);
    }

    /// Computes what [`Self::pull`] returns, for the particles that the tree was built from.
    pub fn find_pulls(&mut self, particles: &[Particle<D>], softening: f64) {
        let has_tracers = self.sources.keys.len() < particles.len();
        let rows = 0..if has_tracers { particles.len() as u32 } else { 0 };
        self.tracers.rebuild(
            particles,
            rows.filter(|&row| particles[row as usize].mass <= 0.0),
            1.0,
        );
        self.pulls.resize_with(particles.len(), || [const { AtomicU64::new(0) }; D]);
        for targets in [&self.sources, &self.tracers] {
            self.each_group::<false>(targets, particles, softening, |places, fields| {
                for (key, field) in targets.keys[places].iter().zip(fields) {
                    for (bits, component) in self.pulls[key.row()].iter().zip(field.pull.0) {
                        bits.store(component.to_bits(), Relaxed);
                    }
                }
                0.0
            });
        }
    }

    /// About `sum m_j d / (|d|^2 + eps^2)^1.5`.
    #[inline(always)]
    pub fn pull(&self, row: usize) -> Vector<D> {
        Vector::from_fn(|axis| f64::from_bits(self.pulls[row][axis].load(Relaxed)))
    }

    /// About `sum m_i m_j / sqrt(|d|^2 + eps^2)` over the pairs.
    pub fn binding(&self, particles: &[Particle<D>], softening: f64) -> f64 {
        0.5 * self.each_group::<true>(&self.sources, particles, softening, |places, fields| {
            let bodies = self.sources.keys[places].iter().zip(fields);
            bodies.fold(0.0, |sum, (key, field)| sum + particles[key.row()].mass * field.depth)
        })
    }

    /// Gives the cells away, until they are built again.
    pub fn lend(&mut self, world: &World<D>) -> Surroundings<D> {
        Surroundings::new(std::mem::replace(&mut self.sources, Sorted::new()), world)
    }

    pub fn take_back(&mut self, surroundings: Surroundings<D>) {
        self.sources = surroundings.into_cells();
    }

    /// Hands over the fields at each group of `targets`, and adds up what comes back in order.
    fn each_group<const DEPTH: bool>(
        &self,
        targets: &Sorted<D>,
        particles: &[Particle<D>],
        softening: f64,
        take: impl Fn(Range<usize>, &[Field<D>]) -> f64 + Sync,
    ) -> f64 {
        let tasks = targets.groups.par_chunks(GROUPS_PER_TASK).with_max_len(8);
        let memory = <(Walk<D>, Vec<Field<D>>, Vec<Particle<D>>)>::default;
        let sums = tasks.map_init(memory, |(walk, fields, pile), groups| {
            groups.iter().fold(0.0, |sum, places| {
                let mut group = &targets.bodies[places.clone()];
                let frame = Frame::new(group, softening, self.sources.mass());
                if frame.half_size == Vector::ZERO {
                    // The first of a pile was given the mass of all.
                    pile.clear();
                    pile.extend(targets.keys[places.clone()].iter().map(|key| particles[key.row()]));
                    group = pile;
                }
                dispatch!(self.level, simd => walk.find(simd, &self.sources, &frame));
                dispatch!(self.level, simd => evaluate::<_, D, DEPTH>(simd, &frame, walk, group, fields));
                sum + take(places.clone(), fields)
            })
        });
        sums.collect::<Vec<f64>>().into_iter().fold(0.0, |sum, part| sum + part)
    }
}

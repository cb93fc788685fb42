//! Particle life on the CPU: the search, then the kernel for each block on some thread.

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use reprise_formats::scenario::Life;

use super::kernel::{Kernel, Scratch};
use super::law::Law;
use super::neighbors::{Lattice, NeighborSearch};
use super::output::Output;
use crate::machine::Machine;
use crate::math::Vector;
use crate::world::Bodies;

/// Blocks differ a lot in cost, so threads take few at a time.
const BLOCKS_IN_TASK: usize = 4;

pub(super) struct Cpu<const D: usize> {
    level: Level,
    search: NeighborSearch<D>,
    law: Law,
    /// By thread.
    scratch: Vec<Mutex<Scratch<D>>>,
    /// The candidate neighbours that the kernel tested in the last step.
    candidates: usize,
}

impl<const D: usize> Cpu<D> {
    pub fn new(machine: &Machine) -> Self {
        Self {
            level: machine.level,
            search: NeighborSearch::new(machine),
            law: Law::default(),
            scratch: Vec::new(),
            candidates: 0,
        }
    }

    pub fn set_accelerations(
        &mut self,
        bodies: &Bodies<D>,
        lattice: &Lattice<D>,
        life: &Life,
        accelerations: &mut [Vector<D>],
    ) {
        // Until the kernel fills them in, the accelerations serve the search as working memory.
        self.search.update(bodies, lattice, self.candidates, accelerations);
        self.law.update(life, lattice.step, self.search.heaviest());
        self.scratch.resize_with(rayon::current_num_threads(), || Mutex::new(Scratch::new()));
        for scratch in &mut self.scratch {
            scratch.get_mut().unwrap_or_else(PoisonError::into_inner).prepare(&self.law);
        }
        let output = Output::new(accelerations);
        let kernel = Kernel { search: &self.search, law: &self.law, output };
        self.candidates = (0..self.search.blocks().len())
            .into_par_iter()
            .with_max_len(BLOCKS_IN_TASK)
            .map(|block| {
                let scratch = &self.scratch[rayon::current_thread_index().unwrap_or(0)];
                let mut scratch = scratch.lock().unwrap_or_else(PoisonError::into_inner);
                dispatch!(self.level, simd => kernel.run(simd, block, &mut scratch))
            })
            .reduce(|| 0, usize::saturating_add);
    }
}

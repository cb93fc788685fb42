//! Particle life on a GPU, with the same bits as on the CPU.
//!
//! Shaders have no f64, so the CPU snaps the positions and scales the sums. The shaders bin the
//! bodies and add up the pairs.

mod submissions;

mod device;
mod self_check;
#[cfg(test)]
mod tests;

use std::array::from_fn;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use reprise_formats::scenario::Life;

use super::law::Law;
use crate::error::Error;
use crate::forces::life::neighbors::{BodyColumns, Lattice, low_bits};
use crate::machine::{BODIES_PER_TASK, Machine};
use crate::math::{Vector, greater, lesser};
use crate::world::Bodies;
use device::{Device, Uniforms};
use submissions::Stage;

/// In steps. It keeps the cells of the longest period countable in an i32.
const NARROWEST_CELL: f64 = (1 << 22) as f64;

/// Cells are numbered from the origin up to here. Beyond it, only occupied cells are numbered.
const FARTHEST_CELL: f64 = (1 << 30) as f64;

pub(super) struct Gpu<const D: usize> {
    level: Level,
    device: Device<D>,
    body_columns: BodyColumns,
    law: Law,
    /// `words` in forces.wgsl.
    words: Vec<i32>,
}

impl<const D: usize> Gpu<D> {
    const WORDS_IN_BODY: usize = 2 * D + 2;

    /// Opens the GPU, and refuses it unless it agrees with the CPU.
    pub fn new(machine: &Machine) -> Result<Self, Error> {
        let mut gpu = Self {
            level: machine.level,
            device: Device::open(machine.gpu_number)?,
            body_columns: BodyColumns::default(),
            law: Law::default(),
            words: Vec::new(),
        };
        machine.install(|| self_check::run(&mut gpu, machine))?;
        Ok(gpu)
    }

    pub fn check_capacity(&self, bodies: usize) -> Result<(), Error> {
        self.device.check_capacity(bodies)
    }

    pub fn set_accelerations(
        &mut self,
        bodies: &Bodies<D>,
        lattice: &Lattice<D>,
        life: &Life,
        accelerations: &mut [Vector<D>],
    ) -> Result<(), Error> {
        let has_new_buffers = self.device.reserve(bodies.len())?;
        // Until the sums come back, the accelerations serve as working memory.
        self.body_columns.gather(bodies, accelerations);
        if self.law.update(life, lattice.step, self.body_columns.heaviest) || has_new_buffers {
            self.device.write_law(&self.law.table);
        }
        let uniforms = self.pack(accelerations, lattice);
        let stages = [Stage::Count, Stage::Reserve, Stage::Bin, Stage::Accumulate];
        self.device.run(&uniforms, &self.words, &stages, |sums| {
            let rows = accelerations.par_iter_mut().zip(sums.as_chunks::<D>().0);
            rows.with_min_len(BODIES_PER_TASK).for_each(|(acceleration, sums)| {
                let quanta =
                    sums.map(|[low, high]| (i64::from(high) << 32 | i64::from(low)) as f64);
                *acceleration = Vector(quanta) * self.law.quantum;
            });
        })
    }

    /// Fills `words`. Cells are at least a radius wide; the last of a period takes the remainder.
    fn pack(&mut self, positions: &[Vector<D>], lattice: &Lattice<D>) -> Uniforms {
        let width = greater(lattice.cutoff, NARROWEST_CELL);
        let cells = lattice
            .period
            .map(|period| if period > 0.0 { greater(1.0, (period / width).floor()) } else { 0.0 });
        let last_cell = cells.map(|cells| if cells > 0.0 { cells - 1.0 } else { f64::INFINITY });
        self.words.resize(positions.len() * Self::WORDS_IN_BODY, 0);
        let tasks = self.words.par_chunks_mut(BODIES_PER_TASK * Self::WORDS_IN_BODY).enumerate();
        let far_axes = tasks
            .map(|(task, words)| {
                let rows =
                    words.chunks_exact_mut(Self::WORDS_IN_BODY).zip(task * BODIES_PER_TASK..);
                let mut far_axes = 0u8;
                dispatch!(self.level, _ => for (words, row) in rows {
                    let site = lattice.site(positions[row]);
                    for axis in 0..D {
                        let cell = lesser((site[axis] / width).floor(), last_cell[axis]);
                        (words[axis], words[D + axis]) = (low_bits(site[axis]), cell as i32);
                        far_axes |= u8::from(cell.abs() > FARTHEST_CELL) << axis;
                    }
                    words[2 * D] = self.body_columns.weight(row).to_bits() as i32;
                    words[2 * D + 1] = self.body_columns.species[row].into();
                });
                far_axes
            })
            .reduce(|| 0, |a, b| a | b);
        for axis in (0..D).filter(|axis| far_axes >> axis & 1 == 1) {
            self.count_occupied_cells(axis, width, positions, lattice);
        }
        Uniforms {
            cells: from_fn(|axis| cells.get(axis).map_or(0, |&cells| cells as i32)),
            period: from_fn(|axis| lattice.period.get(axis).map_or(0, |&period| low_bits(period))),
            count: positions.len() as u32,
            buckets: positions.len().next_power_of_two() as u32,
            cutoff_squared: (lattice.cutoff * lattice.cutoff) as f32,
            ..Uniforms::default()
        }
    }

    /// Numbers the cells along an open axis so that any gap counts as one empty cell.
    fn count_occupied_cells(
        &mut self,
        axis: usize,
        width: f64,
        positions: &[Vector<D>],
        lattice: &Lattice<D>,
    ) {
        let mut sites: Vec<(f64, usize)> =
            positions.iter().map(|&position| lattice.site(position)[axis]).zip(0..).collect();
        sites.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut cell, mut cell_start) = (0, sites[0].0);
        for (site, row) in sites {
            if site - cell_start >= width {
                cell += if site - cell_start >= 2.0 * width { 2 } else { 1 };
                cell_start = site;
            }
            self.words[row * Self::WORDS_IN_BODY + D + axis] = cell;
        }
    }
}

//! Particle life. docs/life.md describes it, and `tests/reference/life.rs` defines it to the bit.

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod kernel;
mod law;
mod neighbors;
mod output;
#[cfg(test)]
mod tests;

use reprise_formats::scenario::Life;

use crate::error::Error;
use crate::machine::{Device, Machine};
use crate::math::Vector;
use crate::world::World;
use cpu::Cpu;
pub(crate) use law::unit_pair_force;
use neighbors::Lattice;

/// Memory kept from step to step. No result depends on it.
pub(crate) struct LifeSolver<const D: usize>(Processor<D>);

enum Processor<const D: usize> {
    Cpu(Box<Cpu<D>>),
    #[cfg(feature = "gpu")]
    Gpu(Box<gpu::Gpu<D>>),
}

impl<const D: usize> LifeSolver<D> {
    pub fn new(machine: &Machine) -> Result<Self, Error> {
        match machine.device {
            Device::Cpu => Ok(Self(Processor::Cpu(Box::new(Cpu::new(machine))))),
            #[cfg(feature = "gpu")]
            Device::Gpu => Ok(Self(Processor::Gpu(Box::new(gpu::Gpu::new(machine)?)))),
            #[cfg(not(feature = "gpu"))]
            Device::Gpu => Err(crate::machine::no_gpu_support()),
        }
    }

    /// Like [`Self::new`], but fails at once if the device cannot hold this many bodies.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub fn for_bodies(count: usize, machine: &Machine) -> Result<Self, Error> {
        let solver = Self::new(machine)?;
        #[cfg(feature = "gpu")]
        if let Processor::Gpu(gpu) = &solver.0 {
            gpu.check_capacity(count)?;
        }
        Ok(solver)
    }

    /// Overwrites `accelerations`, by row.
    pub fn set_accelerations(
        &mut self,
        world: &World<D>,
        life: &Life,
        accelerations: &mut [Vector<D>],
    ) -> Result<(), Error> {
        let bodies = &world.bodies;
        if bodies.len() == 0 {
            return Ok(());
        }
        let lattice = Lattice::new(life.radius.largest(), &world.boundary);
        match &mut self.0 {
            Processor::Cpu(cpu) => cpu.set_accelerations(bodies, &lattice, life, accelerations),
            #[cfg(feature = "gpu")]
            Processor::Gpu(gpu) => gpu.set_accelerations(bodies, &lattice, life, accelerations)?,
        }
        Ok(())
    }
}

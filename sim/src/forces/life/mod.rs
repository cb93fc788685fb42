//! Particle life. docs/life.md defines it, and `tests/reference/life.rs` is its plain twin.

mod cpu;
mod kernel;
mod law;
mod output;
#[cfg(test)]
mod tests;

use reprise_formats::scenario::Life;

use crate::error::Error;
use crate::machine::Machine;
use crate::math::Vector;
use crate::search::Lattice;
use crate::world::World;
use cpu::Cpu;

/// Memory kept from step to step. No result depends on it.
pub(crate) struct LifeSolver<const D: usize> {
    cpu: Cpu<D>,
}

impl<const D: usize> LifeSolver<D> {
    pub fn new(machine: &Machine) -> Result<Self, Error> {
        Ok(Self { cpu: Cpu::new(machine) })
    }

    /// Overwrites `accelerations`, by row.
    pub fn set_accelerations(
        &mut self,
        world: &World<D>,
        life: &Life,
        accelerations: &mut [Vector<D>],
    ) -> Result<(), Error> {
        if world.bodies.len() > 0 {
            let lattice = Lattice::new(law::widest_radius(life), &world.boundary);
            self.cpu.set_accelerations(&world.bodies, &lattice, life, accelerations);
        }
        Ok(())
    }
}

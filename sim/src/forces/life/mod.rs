//! Particle life.

use reprise_formats::scenario::Life;

use crate::error::Error;
use crate::machine::Machine;
use crate::math::Vector;
use crate::world::World;

/// Memory kept from step to step. No result depends on it.
pub(crate) struct LifeSolver<const D: usize> {}

impl<const D: usize> LifeSolver<D> {
    pub fn new(_machine: &Machine) -> Result<Self, Error> {
        Ok(Self {})
    }

    /// Overwrites `accelerations`, by row.
    pub fn set_accelerations(
        &mut self,
        _world: &World<D>,
        _life: &Life,
        _accelerations: &mut [Vector<D>],
    ) -> Result<(), Error> {
        todo!()
    }
}

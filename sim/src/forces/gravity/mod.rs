//! Softened gravity.

use reprise_formats::scenario::Gravity;

use crate::error::Error;
use crate::machine::Machine;
use crate::math::Vector;
use crate::world::World;

/// Memory kept from step to step. No result depends on it.
pub(crate) struct GravitySolver<const D: usize> {}

impl<const D: usize> GravitySolver<D> {
    pub fn new(_machine: &Machine) -> Self {
        Self {}
    }

    pub fn add_accelerations(
        &mut self,
        _world: &World<D>,
        _gravity: &Gravity,
        _accelerations: &mut [Vector<D>],
    ) -> Result<(), Error> {
        todo!()
    }

    /// The potential energy of all pairs.
    pub fn potential_energy(&mut self, _world: &World<D>, _gravity: &Gravity) -> f64 {
        todo!()
    }
}

/// The potential energy between the body in `slot` and all others as of `world.time`, which may be
/// in the middle of a flight, with removed rows still present.
pub(crate) fn potential_energy_of<const D: usize>(
    _world: &World<D>,
    _gravity: &Gravity,
    _slot: usize,
) -> f64 {
    todo!()
}

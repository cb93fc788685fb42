//! The adaptive integrator, for gravity and the field alone.

use crate::error::Error;
use crate::forces::gravity::GravitySolver;
use crate::watch::{Progress, Watcher};
use crate::world::World;

/// The integrator's own state, as of its last whole step. The world holds a sample of it.
pub(crate) struct Adaptive<const D: usize> {}

impl<const D: usize> Adaptive<D> {
    /// Starts from the world as it is: at time 0, and again after each input.
    pub fn start(_world: &World<D>, _tolerance: f64) -> Self {
        todo!()
    }

    /// Takes the whole steps that end by `until`, then writes into the world (bodies, their times
    /// and `world.time`) the result of a shortened step on a copy.
    pub fn advance(
        &mut self,
        _world: &mut World<D>,
        _gravity: &mut GravitySolver<D>,
        _until: f64,
        _watcher: &mut dyn Watcher,
    ) -> Result<Progress, Error> {
        todo!()
    }

    pub fn save(&self) -> Vec<f64> {
        todo!()
    }

    pub fn restore(_world: &World<D>, _tolerance: f64, _saved: &[f64]) -> Result<Self, Error> {
        todo!()
    }
}

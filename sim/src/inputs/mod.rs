//! Applying inputs to a world.

use reprise_formats::scenario::{Action, Run};
use reprise_formats::snapshot::Happening;

use crate::error::Error;
use crate::world::World;

/// Applies an action as of `world.time`, and lists the spawns and removals in `happenings`.
/// `seed` and `serial` key its random numbers. An error leaves the world as it was.
pub(crate) fn apply<const D: usize>(
    _world: &mut World<D>,
    _action: &Action,
    _run: &Run,
    _seed: u64,
    _serial: u64,
    _happenings: &mut Vec<Happening>,
) -> Result<(), Error> {
    todo!()
}

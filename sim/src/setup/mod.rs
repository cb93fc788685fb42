//! From a scenario to a world.

use reprise_formats::scenario::Scenario;

use crate::error::Error;
use crate::world::{NewBody, World};

/// The world at time 0, and the scenario with every default but `rest_speed` resolved.
pub(crate) fn build<const D: usize>(_scenario: &Scenario) -> Result<(World<D>, Scenario), Error> {
    todo!()
}

/// Moves a body to the nearest spot where, as of `world.time`, it is inside the walls and touches
/// no body, zone or capturing attractor. Returns false if there is none.
pub(crate) fn move_to_free_spot<const D: usize>(_world: &World<D>, _body: &mut NewBody<D>) -> bool {
    todo!()
}

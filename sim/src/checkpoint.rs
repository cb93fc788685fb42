//! Restoring a world from a checkpoint.

use reprise_formats::checkpoint::Checkpoint;
use reprise_formats::scenario::Scenario;
use reprise_formats::snapshot::StoredBodies;

use crate::error::Error;
use crate::world::World;

/// The bodies that follow a checkpoint, a range of rows at a time.
pub(crate) type BodyChunks<'a> = &'a mut dyn Iterator<Item = Result<StoredBodies, Error>>;

pub(crate) fn invalid(what: &str) -> Error {
    Error::Refused(format!("the checkpoint is not one that Reprise wrote: {what}"))
}

/// The world that a checkpoint describes. Checksums do not show that Reprise wrote a file, so
/// everything that the engine relies on is validated.
pub(crate) fn restore_world<const D: usize>(
    checkpoint: &Checkpoint,
    chunks: BodyChunks,
    scenario: &Scenario,
) -> Result<World<D>, Error> {
    let is_non_negative = |value: f64| value.is_finite() && value.is_sign_positive();
    if !is_non_negative(checkpoint.time) || !is_non_negative(checkpoint.rest_scale) {
        return Err(invalid("its time or rest speed is impossible"));
    }
    let mut world = World::new(checkpoint.rules.clone());
    (world.physics, world.seed) = (scenario.run.physics(), scenario.seed);
    world.time = checkpoint.time;
    world.names = checkpoint.names.clone();
    world.ledger = checkpoint.ledger;
    world.next_id = checkpoint.next_id;
    world.rest_scale = checkpoint.rest_scale;
    for chunk in chunks {
        world.restore_bodies(&chunk?).map_err(|what| invalid(&what))?;
    }
    if world.bodies.len() as u64 != checkpoint.body_count {
        return Err(invalid("bodies are missing"));
    }
    Ok(world)
}

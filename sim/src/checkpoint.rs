//! Storing a world's bodies as plain data, and restoring a world from a checkpoint.

use std::ops::Range;

use reprise_formats::checkpoint::Checkpoint;
use reprise_formats::snapshot::StoredBodies;

use crate::error::Error;
use crate::math::Vector;
use crate::world::{BodyProperties, Flags, Motion, World};

/// The bodies that follow a checkpoint, a range of rows at a time.
pub(crate) type BodyChunks<'a> = &'a mut dyn Iterator<Item = Result<StoredBodies, Error>>;

pub(crate) fn store_bodies<const D: usize>(world: &World<D>, rows: Range<usize>) -> StoredBodies {
    let slots = || world.bodies.rows()[rows.clone()].iter().map(|&slot| slot as usize);
    let motions = || slots().map(|slot| &world.bodies.motion[slot]);
    let properties = || slots().map(|slot| &world.bodies.properties[slot]);
    StoredBodies {
        ids: properties().map(|properties| properties.id).collect(),
        species: properties().map(|properties| properties.species).collect(),
        flags: properties().map(|properties| properties.flags.0).collect(),
        masses: properties().map(|properties| properties.mass).collect(),
        bounces: properties().map(|properties| properties.bounces).collect(),
        radii: motions().map(|motion| motion.radius).collect(),
        times: motions().map(|motion| motion.time).collect(),
        positions: motions().flat_map(|motion| motion.position.0).collect(),
        velocities: motions().flat_map(|motion| motion.velocity.0).collect(),
        images: slots().flat_map(|slot| world.bodies.images[slot]).collect(),
    }
}

fn invalid(what: &str) -> Error {
    Error::Refused(format!("the checkpoint is not one that Reprise wrote: {what}"))
}

/// The world that a checkpoint describes. Checksums do not show that Reprise wrote a file, so
/// everything that the engine relies on is validated.
pub(crate) fn restore_world<const D: usize>(
    checkpoint: &Checkpoint,
    chunks: BodyChunks,
) -> Result<World<D>, Error> {
    let is_non_negative = |value: f64| value.is_finite() && value.is_sign_positive();
    if !is_non_negative(checkpoint.time) || !is_non_negative(checkpoint.rest_scale) {
        return Err(invalid("its time or rest speed is impossible"));
    }
    let mut world = World::new(checkpoint.rules.clone());
    world.time = checkpoint.time;
    world.names = checkpoint.names.clone();
    world.ledger = checkpoint.ledger;
    world.next_id = checkpoint.next_id;
    world.rest_scale = checkpoint.rest_scale;
    for chunk in chunks {
        let chunk = chunk?;
        let count = chunk.ids.len();
        let scalars = [
            chunk.species.len(),
            chunk.flags.len(),
            chunk.masses.len(),
            chunk.bounces.len(),
            chunk.radii.len(),
            chunk.times.len(),
        ];
        if scalars != [count; 6]
            || [chunk.positions.len(), chunk.velocities.len(), chunk.images.len()] != [count * D; 3]
        {
            return Err(invalid("its columns differ in length"));
        }
        for row in 0..count {
            let motion = Motion {
                position: Vector::from_slice(&chunk.positions[row * D..]),
                velocity: Vector::from_slice(&chunk.velocities[row * D..]),
                time: chunk.times[row],
                radius: chunk.radii[row],
            };
            let (id, species, flags) =
                (chunk.ids[row], chunk.species[row], Flags(chunk.flags[row]));
            let properties = BodyProperties {
                mass: chunk.masses[row],
                bounces: chunk.bounces[row],
                id,
                species,
                flags,
            };
            let is_valid = motion.position.is_finite()
                && motion.velocity.is_finite()
                && [motion.time, motion.radius.abs(), properties.mass.abs()]
                    .into_iter()
                    .all(is_non_negative)
                && motion.radius >= 0.0
                && properties.mass >= 0.0
                && motion.time <= world.time
                && species.index() < world.rules.species.len()
                && !flags.has(Flags::REMOVED)
                && id.0 < world.next_id
                && world.bodies.properties.last().is_none_or(|last| last.id < id);
            if !is_valid {
                return Err(invalid(&format!("body {id} is impossible")));
            }
            let slot = world.bodies.push(motion, properties);
            world.bodies.images[slot].copy_from_slice(&chunk.images[row * D..][..D]);
        }
    }
    if world.bodies.len() as u64 != checkpoint.body_count {
        return Err(invalid("bodies are missing"));
    }
    Ok(world)
}

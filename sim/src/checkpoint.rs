//! A world to plain data, and back.

use std::ops::Range;

use reprise_formats::checkpoint::Checkpoint;
use reprise_formats::snapshot::StoredBodies;

use crate::error::Error;
use crate::math::Vector;
use crate::world::{Flags, Motion, Traits, World};

/// The ranges of bodies that follow a checkpoint.
pub(crate) type Parts<'a> = &'a mut dyn Iterator<Item = Result<StoredBodies, Error>>;

pub(crate) fn store_bodies<const D: usize>(world: &World<D>, rows: Range<usize>) -> StoredBodies {
    let slots = || world.bodies.rows()[rows.clone()].iter().map(|&slot| slot as usize);
    let motions = || slots().map(|slot| &world.bodies.motion[slot]);
    let traits = || slots().map(|slot| &world.bodies.traits[slot]);
    StoredBodies {
        ids: traits().map(|traits| traits.id).collect(),
        species: traits().map(|traits| traits.species).collect(),
        flags: traits().map(|traits| traits.flags.0).collect(),
        masses: traits().map(|traits| traits.mass).collect(),
        bounces: traits().map(|traits| traits.bounces).collect(),
        radii: motions().map(|motion| motion.radius).collect(),
        times: motions().map(|motion| motion.time).collect(),
        positions: motions().flat_map(|motion| motion.position.0).collect(),
        velocities: motions().flat_map(|motion| motion.velocity.0).collect(),
        images: slots().flat_map(|slot| world.bodies.images[slot]).collect(),
    }
}

fn unsound(what: &str) -> Error {
    Error::Refused(format!("the checkpoint is not one that Reprise wrote: {what}"))
}

/// The world that a checkpoint describes. A file's checksums say nothing of who wrote it, so
/// everything that the engine relies on is checked.
pub(crate) fn restore_world<const D: usize>(
    checkpoint: &Checkpoint,
    parts: Parts,
) -> Result<World<D>, Error> {
    let is_size = |value: f64| value.is_finite() && value.is_sign_positive();
    if !is_size(checkpoint.time) || !is_size(checkpoint.rest_scale) {
        return Err(unsound("its time or rest speed is impossible"));
    }
    let mut world = World::new(checkpoint.rules.clone());
    world.time = checkpoint.time;
    world.names = checkpoint.names.clone();
    world.ledger = checkpoint.ledger;
    world.next_id = checkpoint.next_id;
    world.rest_scale = checkpoint.rest_scale;
    for part in parts {
        let part = part?;
        let count = part.ids.len();
        let scalars = [
            part.species.len(),
            part.flags.len(),
            part.masses.len(),
            part.bounces.len(),
            part.radii.len(),
            part.times.len(),
        ];
        if scalars != [count; 6]
            || [part.positions.len(), part.velocities.len(), part.images.len()] != [count * D; 3]
        {
            return Err(unsound("its columns differ in length"));
        }
        for row in 0..count {
            let motion = Motion {
                position: Vector::from_slice(&part.positions[row * D..]),
                velocity: Vector::from_slice(&part.velocities[row * D..]),
                time: part.times[row],
                radius: part.radii[row],
            };
            let (id, species, flags) = (part.ids[row], part.species[row], Flags(part.flags[row]));
            let traits =
                Traits { mass: part.masses[row], bounces: part.bounces[row], id, species, flags };
            let is_sound = motion.position.is_finite()
                && motion.velocity.is_finite()
                && [motion.time, motion.radius.abs(), traits.mass.abs()].into_iter().all(is_size)
                && motion.radius >= 0.0
                && traits.mass >= 0.0
                && motion.time <= world.time
                && species.index() < world.rules.species.len()
                && !flags.has(Flags::REMOVED)
                && id.0 < world.next_id
                && world.bodies.traits.last().is_none_or(|last| last.id < id);
            if !is_sound {
                return Err(unsound(&format!("body {id} is impossible")));
            }
            let slot = world.bodies.push(motion, traits);
            world.bodies.images[slot].copy_from_slice(&part.images[row * D..][..D]);
        }
    }
    if world.bodies.len() as u64 != checkpoint.body_count {
        return Err(unsound("bodies are missing"));
    }
    Ok(world)
}

//! The exact state, to and from its stored form.

use std::ops::Range;

use super::error::Malformed;
use super::pack::{Columns, from_gaps, pack, to_gaps};
use super::v1;
use crate::checkpoint::Checkpoint;
use crate::scenario::Rules;
use crate::snapshot::{BodyId, Ledger, SpeciesId, StoredBodies};

/// The most rows in one record of a checkpoint: about half a megabyte.
pub(super) const PART_ROWS: usize = 8192;

/// A checkpoint's position among the other records.
#[derive(Clone, Debug)]
pub(super) struct RecordPosition {
    pub parts: Range<u64>,
    pub frames_before: u64,
    pub events_before: u64,
}

pub(super) fn encode(
    checkpoint: &Checkpoint,
    place: &RecordPosition,
    dimensions: usize,
) -> Vec<u8> {
    let Ledger { dissipated, virial, score, collisions, work } = checkpoint.ledger;
    v1::to_bytes(&v1::Checkpoint {
        first_bodies_record: place.parts.start,
        bodies_records: place.parts.end - place.parts.start,
        frames_before: place.frames_before,
        events_before: place.events_before,
        body_count: checkpoint.body_count,
        next_id: checkpoint.next_id,
        inputs_applied: checkpoint.inputs_applied,
        rest_scale: checkpoint.rest_scale,
        dissipated,
        virial,
        score,
        collisions,
        work,
        rules: v1::Text { bytes: checkpoint.rules.to_stored(dimensions).into_bytes() },
        names: v1::Names::new(checkpoint.names.iter()),
        stepper: checkpoint.stepper.clone(),
    })
}

pub(super) fn decode(
    payload: &[u8],
    time: f64,
    parse_rules: impl FnOnce(&str) -> Result<Rules, Malformed>,
) -> Result<(Checkpoint, RecordPosition), Malformed> {
    let stored: v1::Checkpoint = v1::from_bytes(payload)?;
    let v1::Checkpoint { dissipated, virial, score, collisions, work, .. } = stored;
    let first = stored.first_bodies_record;
    let place = RecordPosition {
        parts: first..first.saturating_add(stored.bodies_records),
        frames_before: stored.frames_before,
        events_before: stored.events_before,
    };
    let checkpoint = Checkpoint {
        time,
        body_count: stored.body_count,
        next_id: stored.next_id,
        inputs_applied: stored.inputs_applied,
        rest_scale: stored.rest_scale,
        rules: parse_rules(&stored.rules.into_string()?)?,
        names: stored.names.into_map()?,
        ledger: Ledger { dissipated, virial, score, collisions, work },
        stepper: stored.stepper,
    };
    Ok((checkpoint, place))
}

pub(super) fn encode_bodies(bodies: StoredBodies) -> Vec<u8> {
    let StoredBodies {
        ids,
        species,
        flags,
        masses,
        radii,
        times,
        positions,
        velocities,
        images,
        bounces,
    } = bodies;
    let mut columns = Vec::new();
    let mut put = |column: Vec<u64>| pack(&column, &mut columns);
    put(to_gaps(ids.iter().map(|id| id.0 as usize)));
    put(species.iter().map(|species| species.0.into()).collect());
    put(flags.iter().map(|&flags| flags.into()).collect());
    for numbers in [masses, radii, times] {
        put(numbers.into_iter().map(f64::to_bits).collect());
    }
    put(bounces);
    pack(&images, &mut columns);
    v1::to_bytes(&v1::Bodies { columns, positions, velocities })
}

pub(super) fn decode_bodies(payload: &[u8], dimensions: usize) -> Result<StoredBodies, Malformed> {
    let v1::Bodies { columns, positions, velocities } = v1::from_bytes(payload)?;
    let rows = positions.len() / dimensions;
    Malformed::unless(
        positions.len() == rows * dimensions && velocities.len() == positions.len(),
        "its columns differ in length",
    )?;
    let mut columns = Columns(&columns);
    let mut next = || columns.exactly::<u64>(rows);
    let numbers = |bits: Vec<u64>| bits.into_iter().map(f64::from_bits).collect();
    let ids = from_gaps(&next()?, u32::MAX as usize)?;
    let bodies = StoredBodies {
        ids: ids.into_iter().map(|id| BodyId(id as u32)).collect(),
        species: next()?.into_iter().map(|species| SpeciesId(species as u8)).collect(),
        flags: next()?.into_iter().map(|flags| flags as u8).collect(),
        masses: numbers(next()?),
        radii: numbers(next()?),
        times: numbers(next()?),
        bounces: next()?,
        images: columns.exactly(positions.len())?,
        positions,
        velocities,
    };
    let sizes = bodies.masses.iter().chain(&bodies.radii).chain(&bodies.times);
    let vectors = bodies.positions.iter().chain(&bodies.velocities);
    Malformed::unless(
        sizes.clone().all(|&size| size >= 0.0) && sizes.chain(vectors).all(|x| x.is_finite()),
        "a body is not finite",
    )?;
    Ok(bodies)
}

//! The bodies at one instant, and their hash.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::{BodyId, SpeciesId};

/// The bodies at one instant, in id order, as columns.
///
/// A vector column holds `dimensions` numbers for each body.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The instant.
    pub time: f64,
    /// 2, 3 or 4.
    pub dimensions: usize,
    /// Ascending.
    pub ids: Vec<BodyId>,
    /// Each body's species.
    pub species: Vec<SpeciesId>,
    /// Each body's mass.
    pub masses: Vec<f64>,
    /// Each body's radius.
    pub radii: Vec<f64>,
    /// Whether a body is fixed or held.
    pub fixed: Vec<bool>,
    /// Wrapped into the box along periodic axes.
    pub positions: Vec<f64>,
    /// Net periodic crossings by axis: the unwrapped position is `position + image * box size`.
    pub images: Vec<i32>,
    /// Empty in a frame that was recorded without velocities.
    pub velocities: Vec<f64>,
    /// Collisions and wall hits so far.
    pub bounces: Vec<u64>,
}

impl Snapshot {
    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Where a body stands in the columns, if it exists at this instant.
    pub fn row_of(&self, id: BodyId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// The position in a row.
    pub fn position(&self, row: usize) -> &[f64] {
        &self.positions[row * self.dimensions..][..self.dimensions]
    }

    /// The velocity in a row, if velocities are known.
    pub fn velocity(&self, row: usize) -> Option<&[f64]> {
        self.velocities.get(row * self.dimensions..(row + 1) * self.dimensions)
    }
}

/// The exact state at one instant, read a range at a time so that nobody needs a second copy of a
/// large scene. Rows are in id order.
pub trait Sample: Sync {
    fn time(&self) -> f64;

    fn body_count(&self) -> usize;

    fn row_of(&self, id: BodyId) -> Option<usize>;

    /// Replaces everything in `into` by these rows, reusing its memory.
    fn read(&self, rows: Range<usize>, into: &mut Snapshot);

    fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.read(0..self.body_count(), &mut snapshot);
        snapshot
    }
}

/// xxh3-64 over each body's id (u32), species (u8), mass, radius, position, velocity (f64) and
/// bounces (u64), little-endian, in id order.
pub fn state_hash(sample: &dyn Sample) -> u64 {
    const ROWS_IN_CACHE: usize = 256;
    let mut hasher = Xxh3Default::new();
    let mut part = Snapshot::default();
    let mut bytes = Vec::new();
    for start in (0..sample.body_count()).step_by(ROWS_IN_CACHE) {
        sample.read(start..sample.body_count().min(start + ROWS_IN_CACHE), &mut part);
        bytes.clear();
        for row in 0..part.len() {
            bytes.extend(part.ids[row].0.to_le_bytes());
            bytes.push(part.species[row].0);
            let scalars = [part.masses[row], part.radii[row]];
            for column in [&scalars, part.position(row), part.velocity(row).unwrap_or_default()] {
                column.iter().for_each(|value| bytes.extend(value.to_le_bytes()));
            }
            bytes.extend(part.bounces[row].to_le_bytes());
        }
        hasher.update(&bytes);
    }
    hasher.digest()
}

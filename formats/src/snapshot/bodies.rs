//! The bodies at one instant, and their hash.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::{BodyId, Point, SpeciesId};

/// The bodies at one instant, in id order, as columns.
///
/// A vector column holds `dimensions` numbers for each body.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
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

/// Defines what is done to every column alike. A column that is not listed does not compile.
macro_rules! for_all_columns {
    (scalars: $($scalar:ident),*; vectors: $($vector:ident),*) => {
        #[doc(hidden)]
        impl Snapshot {
            /// Leaves no bodies, and keeps the memory.
            pub fn reset(&mut self, time: f64, dimensions: usize) {
                (self.time, self.dimensions) = (time, dimensions);
                let Self { time: _, dimensions: _, $($scalar,)* $($vector,)* } = self;
                $($scalar.clear();)*
                $($vector.clear();)*
            }

            /// Appends a row of another snapshot.
            pub fn push_row(&mut self, from: &Self, row: usize) {
                let components = row * from.dimensions..(row + 1) * from.dimensions;
                $(self.$scalar.push(from.$scalar[row]);)*
                $(self.$vector.extend(from.$vector.get(components.clone()).unwrap_or_default());)*
            }

            /// Whether two rows agree in all but their vectors.
            pub fn has_same_scalars(&self, row: usize, other: &Self, other_row: usize) -> bool {
                $(self.$scalar[row] == other.$scalar[other_row])&&*
            }
        }
    };
}

for_all_columns! {
    scalars: ids, species, masses, radii, fixed, bounces;
    vectors: positions, images, velocities
}

impl Sample for Snapshot {
    fn time(&self) -> f64 {
        self.time
    }

    fn body_count(&self) -> usize {
        self.len()
    }

    fn row_of(&self, id: BodyId) -> Option<usize> {
        self.row_of(id)
    }

    fn read(&self, rows: Range<usize>, into: &mut Snapshot) {
        into.reset(self.time, self.dimensions);
        rows.for_each(|row| into.push_row(self, row));
    }
}

/// The exact state at one instant, read a range at a time to avoid a second copy of a
/// large scene. Rows are in id order.
pub trait Sample: Sync {
    fn time(&self) -> f64;

    fn body_count(&self) -> usize;

    fn row_of(&self, id: BodyId) -> Option<usize>;

    /// Replaces everything in `into` by these rows, reusing its memory.
    fn read(&self, rows: Range<usize>, into: &mut Snapshot);

    /// The size of the box along periodic axes, and 0 along the others. Only a running scene knows.
    fn periods(&self) -> Option<Point> {
        None
    }

    fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.read(0..self.body_count(), &mut snapshot);
        snapshot
    }

    /// One body, in row 0, if it exists at this instant.
    fn body(&self, id: BodyId) -> Option<Snapshot> {
        let (row, mut body) = (self.row_of(id)?, Snapshot::default());
        self.read(row..row + 1, &mut body);
        Some(body)
    }
}

/// xxh3-64 over each body's id (u32), species (u8), mass, radius, position, velocity (f64) and
/// bounces (u64), little-endian, in id order.
pub fn state_hash(sample: &dyn Sample) -> u64 {
    const ROWS_IN_CACHE: usize = 256;
    let mut hasher = StateHasher::default();
    let (mut part, mut bytes) = Default::default();
    for start in (0..sample.body_count()).step_by(ROWS_IN_CACHE) {
        sample.read(start..sample.body_count().min(start + ROWS_IN_CACHE), &mut part);
        hashed_bytes(&part, &mut bytes);
        hasher.update(&bytes);
    }
    hasher.digest()
}

pub(crate) type StateHasher = Xxh3Default;

/// Replaces `bytes` by what these bodies add to the state hash.
pub(crate) fn hashed_bytes(bodies: &Snapshot, bytes: &mut Vec<u8>) {
    match bodies.dimensions {
        2 => lay_out::<2>(bodies, bytes),
        3 => lay_out::<3>(bodies, bytes),
        _ => lay_out::<4>(bodies, bytes),
    }
}

/// With a constant dimension, each field is one store.
fn lay_out<const D: usize>(bodies: &Snapshot, bytes: &mut Vec<u8>) {
    let width = 29 + 16 * D;
    bytes.resize(bodies.len() * width, 0);
    let positions = bodies.positions.as_chunks::<D>().0;
    let velocities = bodies.velocities.as_chunks::<D>().0;
    for (row, bytes) in bytes.chunks_exact_mut(width).enumerate() {
        bytes[..4].copy_from_slice(&bodies.ids[row].0.to_le_bytes());
        bytes[4] = bodies.species[row].0;
        let words = bytes[5..].as_chunks_mut().0;
        words[0] = bodies.masses[row].to_le_bytes();
        words[1] = bodies.radii[row].to_le_bytes();
        words[2..2 + D].copy_from_slice(&positions[row].map(f64::to_le_bytes));
        words[2 + D..2 + 2 * D].copy_from_slice(&velocities[row].map(f64::to_le_bytes));
        words[2 + 2 * D] = bodies.bounces[row].to_le_bytes();
    }
}

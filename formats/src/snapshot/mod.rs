//! What a run looks like from outside: plain data whose dimension is known at run time.

mod bodies;
mod event;
mod stats;
mod stored;

use std::collections::BTreeMap;
use std::fmt;

pub use bodies::{Sample, Snapshot, state_hash};
pub(crate) use bodies::{StateHasher, hashed_bytes};
pub use event::{Event, EventKind, EventKinds, Happening, RemovalCause};
pub use stats::Stats;
pub use stored::{Ledger, StoredBodies};

/// The most dimensions a scene can have.
pub const MAX_DIMENSIONS: usize = 4;

/// The names of the axes.
pub const AXES: [&str; MAX_DIMENSIONS] = ["x", "y", "z", "w"];

/// A position or a direction. Components past the scene's dimensions are zero.
pub type Point = [f64; MAX_DIMENSIONS];

/// The names of the bodies that have one, including bodies that are gone.
pub type Names = BTreeMap<BodyId, String>;

/// A body's identity. Ids count from 0 and are never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct BodyId(pub u32);

impl fmt::Display for BodyId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A position in the scenario's list of species.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct SpeciesId(pub u8);

impl SpeciesId {
    /// The position as an index.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

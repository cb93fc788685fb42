//! Physics versions. docs/determinism.md lists what differs between them.

use std::fmt;

/// The version of the physics that a run follows.
///
/// A correction that changes results makes a new version, and the engine keeps the old behaviour
/// for the recordings that have it. Each difference is a method here, named for the question that
/// the engine asks. Nothing else compares version numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Physics(u32);

impl Physics {
    /// What a run takes unless its scenario names a version.
    pub const NEWEST: Self = Self(1);

    /// Any number will do: the frames of a newer recording can still be read.
    pub(crate) fn from_number(number: u32) -> Self {
        Self(number)
    }

    pub fn number(self) -> u32 {
        self.0
    }

    /// Whether this program can simulate it.
    pub fn is_known(self) -> bool {
        (1..=Self::NEWEST.0).contains(&self.0)
    }
}

impl fmt::Display for Physics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

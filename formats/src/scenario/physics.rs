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
    pub const NEWEST: Self = Self(2);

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

    /// Whether the default Rest rules leave alone the bodies that are not collapsing.
    pub fn rests_only_in_collapse(self) -> bool {
        self.0 >= 2
    }

    /// Whether bodies that start in a merger or a capture have it before they are kicked.
    pub fn merges_overlaps_before_kick(self) -> bool {
        self.0 >= 2
    }

    /// Whether a body that has grown into a wall is moved out of it, or removed by it.
    pub fn keeps_mergers_inside_walls(self) -> bool {
        self.0 >= 2
    }

    /// Whether a merger's potential energy is taken at the middle of a leapfrog step.
    pub fn books_mergers_at_mid_step(self) -> bool {
        self.0 >= 2
    }

    /// Whether `dissipated` returns to exactly 0 when all the energy that came in has gone again.
    pub fn clears_ledger_round_off(self) -> bool {
        self.0 >= 2
    }

    /// Whether `adaptive` has the shorter radial steps and exact weights that end its drift.
    pub fn has_unbiased_adaptive(self) -> bool {
        self.0 >= 2
    }

    /// Whether an input may give `adaptive` its first contact rule or attractor. A live session
    /// records refused inputs too, so they must be refused again.
    pub fn lets_inputs_add_contacts_to_adaptive(self) -> bool {
        self.0 >= 2
    }

    /// Whether, among many bodies, an input on a few takes no sum over all for the ledger and the
    /// rest speed.
    pub fn keeps_small_inputs_local(self) -> bool {
        self.0 >= 2
    }

    /// Whether a respawn avoids point masses, and spots from which it would be removed at once.
    pub fn checks_respawn_spots(self) -> bool {
        self.0 >= 2
    }
}

impl fmt::Display for Physics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

//! The bodies and running totals of a checkpoint.

use super::{BodyId, SpeciesId};

/// The running totals of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Ledger {
    /// Signed energy taken out by contacts, merges, friction, removals and inputs.
    pub dissipated: f64,
    /// The sum over bounces between bodies of impulse times the distance between the centres.
    pub virial: f64,
    pub score: f64,
    /// Bounces between bodies.
    pub collisions: u64,
    /// Body-steps plus events: a measure of effort that is the same on every machine.
    pub work: u64,
}

/// Bodies exactly as the engine stores them, in id order: each as of its own last event.
///
/// A vector column holds `dimensions` numbers for each body.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct StoredBodies {
    pub ids: Vec<BodyId>,
    pub species: Vec<SpeciesId>,
    /// Bit 0: fixed. Bit 1: held. Bit 2: its last event was with a body.
    /// Bits 4 to 7: it rests on a wall of axis x, y, z or w.
    pub flags: Vec<u8>,
    pub masses: Vec<f64>,
    pub radii: Vec<f64>,
    /// The time of each body's last event.
    pub times: Vec<f64>,
    pub positions: Vec<f64>,
    pub velocities: Vec<f64>,
    pub images: Vec<i32>,
    pub bounces: Vec<u64>,
}

//! Everything needed to continue a run, as plain data.

use super::{BodyId, Names, SpeciesId};
use crate::scenario::Rules;

/// The state of a run, except for its bodies, which follow as ranges of [`StoredBodies`].
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    /// The state is the one before this instant's inputs.
    pub time: f64,
    pub body_count: u64,
    /// The id that the next new body gets.
    pub next_id: u32,
    /// Inputs applied so far, repeats included. It keys the random numbers of the next one.
    pub inputs_applied: u64,
    /// The rules as inputs have left them, with every default resolved.
    pub rules: Rules,
    /// The speed from which the default `rest_speed` follows.
    pub rest_scale: f64,
    pub names: Names,
    pub ledger: Ledger,
    /// What the adaptive integrator carries from step to step; empty for the others.
    pub stepper: Vec<f64>,
}

/// The running totals of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

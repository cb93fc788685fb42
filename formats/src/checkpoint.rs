//! Everything needed to continue a run, as plain data.

use crate::scenario::Rules;
use crate::snapshot::{Ledger, Names};

/// The state of a run, except for its bodies, which follow as ranges of [`StoredBodies`](crate::snapshot::StoredBodies).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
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
    /// What the integrator carries from step to step, and then what the Rest rules remember of
    /// contacts.
    pub stepper: Vec<f64>,
}

//! A scenario: how to run, what to record, and the bodies at the start.

use super::{Body, Group, Input, Physics, Rules};
use crate::snapshot::EventKinds;

/// Everything that decides a run.
///
/// The types of the tables may change in any release; [`Self::set`] changes any key in them.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// Shown to users, and may be empty.
    pub name: String,
    /// 2, 3 or 4.
    pub dimensions: usize,
    /// For all random numbers.
    pub seed: u64,
    /// The `[run]` table.
    pub run: Run,
    /// The `[record]` table.
    pub record: Record,
    /// The tables that inputs can change during a run.
    pub rules: Rules,
    /// The `[[body]]` tables.
    pub bodies: Vec<Body>,
    /// The `[[group]]` tables.
    pub groups: Vec<Group>,
    /// The `[[input]]` tables.
    pub inputs: Vec<Input>,
    /// The `[view]` table, which only the viewer reads.
    pub view: toml::Table,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub duration: Option<f64>,
    /// The step. Present exactly when the run has fixed steps.
    pub dt: Option<f64>,
    pub integrator: Integrator,
    /// For integrators that have adaptive steps.
    pub tolerance: f64,
    /// The recording ends at the first event of these kinds.
    pub stop: EventKinds,
    /// Inputs that count as applied before the start. The count keys an input's random numbers.
    pub inputs_before: u64,
    /// The key `physics`, which is at the top of a file. A simulation resolves it.
    pub physics: Option<Physics>,
}

impl Run {
    /// The version in force.
    pub fn physics(&self) -> Physics {
        self.physics.unwrap_or(Physics::NEWEST)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrator {
    Euler,
    Leapfrog,
    Yoshida4,
    Adaptive,
    Hybrid,
}

impl Integrator {
    /// Whether it takes Gauss-Radau steps, always or in encounters, which `run.tolerance` controls.
    pub fn has_adaptive_steps(self) -> bool {
        matches!(self, Self::Adaptive | Self::Hybrid)
    }
}

/// What goes into the recording. None of it changes a state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// Time between frames. Setup resolves it.
    pub interval: Option<f64>,
    /// The largest position error in a frame. Setup resolves it.
    pub precision: Option<f64>,
    pub velocities: bool,
    pub events: EventKinds,
    /// Without it, checkpoints are spaced by work done.
    pub checkpoint_interval: Option<f64>,
}

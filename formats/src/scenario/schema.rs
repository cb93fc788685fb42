//! A scenario: how to run, what to record, and the bodies at the start.

use super::{Body, Group, Input, Physics, Rules};
use crate::snapshot::EventKinds;

/// Everything that decides a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub name: String,
    pub dimensions: usize,
    pub seed: u64,
    pub run: Run,
    pub record: Record,
    pub rules: Rules,
    pub bodies: Vec<Body>,
    pub groups: Vec<Group>,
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
    /// For [`Integrator::Adaptive`].
    pub tolerance: f64,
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

//! A copy of a live engine at one instant, to run ahead from.

use std::sync::Arc;

use reprise_sim::{Machine, Simulation};

use crate::error::Result;
use crate::scene::frame::Frame;

/// It is equal only to itself.
#[derive(Clone)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct EngineCopy(Arc<State>);

impl PartialEq for EngineCopy {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(not(target_family = "wasm"))]
struct State(std::sync::Mutex<Simulation>);

#[cfg(not(target_family = "wasm"))]
impl EngineCopy {
    pub fn of(simulation: &Simulation, _: &Frame) -> Result<Self> {
        Ok(Self(Arc::new(State(simulation.branch()?.into()))))
    }

    pub fn simulation(&self, _: &Machine) -> Option<Simulation> {
        self.0.0.lock().ok()?.branch().ok()
    }
}

/// From one Web Worker to another, it goes as a checkpoint.
#[cfg(target_family = "wasm")]
#[derive(serde::Serialize, serde::Deserialize)]
struct State {
    #[serde(with = "crate::browser::messages::shared")]
    scenario: Arc<reprise_sim::Scenario>,
    /// Those of the checkpoint, which may have large meshes.
    #[serde(with = "crate::browser::messages::shared")]
    rules: Arc<reprise_formats::scenario::Rules>,
    checkpoint: reprise_formats::checkpoint::Checkpoint,
    bodies: reprise_formats::snapshot::StoredBodies,
    has_due_inputs: bool,
}

#[cfg(target_family = "wasm")]
impl EngineCopy {
    /// `frame` is the simulation's present one.
    pub fn of(simulation: &Simulation, frame: &Frame) -> Result<Self> {
        let mut checkpoint = simulation.checkpoint();
        checkpoint.rules = Default::default();
        Ok(Self(Arc::new(State {
            scenario: Arc::clone(simulation.shared_scenario()),
            rules: Arc::clone(&frame.rules),
            checkpoint,
            bodies: simulation.stored_bodies(0..frame.bodies.len()),
            has_due_inputs: frame.engine_state.next_input_time <= frame.time(),
        })))
    }

    pub fn simulation(&self, machine: &Machine) -> Option<Simulation> {
        let State { scenario, rules, checkpoint, bodies, has_due_inputs } = &*self.0;
        let mut checkpoint = checkpoint.clone();
        checkpoint.rules.clone_from(rules);
        let bodies = &mut std::iter::once(Ok(bodies.clone()));
        let mut simulation = Simulation::restore(scenario, checkpoint, bodies, machine).ok()?;
        if !has_due_inputs {
            simulation.skip_due_inputs();
        }
        Some(simulation)
    }
}

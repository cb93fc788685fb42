//! The engine's public face.

use std::ops::Range;

use reprise_formats::scenario::{Input, Rules, Scenario};
use reprise_formats::snapshot::{Checkpoint, Names, Point, Sample, Snapshot, Stats, StoredBodies};

use crate::error::Error;
use crate::machine::Machine;
use crate::watch::{Progress, Watcher};

/// A running scene.
pub struct Simulation {}

#[allow(unused_variables)]
impl Simulation {
    /// Builds the scene at time 0.
    pub fn new(scenario: &Scenario, machine: &Machine) -> Result<Self, Error> {
        todo!()
    }
    /// The present time.
    pub fn time(&self) -> f64 {
        todo!()
    }
    /// Advances to `time`, or with fixed steps to the step nearest to it.
    pub fn advance(&mut self, time: f64) -> Result<(), Error> {
        todo!()
    }
    /// The exact state of all bodies.
    pub fn snapshot(&self) -> Snapshot {
        todo!()
    }
    /// Energy, momentum and the running totals.
    pub fn stats(&mut self) -> Stats {
        todo!()
    }
    /// A hash of the exact state.
    pub fn state_hash(&self) -> u64 {
        todo!()
    }
}

#[doc(hidden)]
#[allow(unused_variables)]
impl Simulation {
    /// Continues from a checkpoint. `scenario` is the resolved one, with every input so far.
    pub fn restore(
        scenario: &Scenario,
        checkpoint: Checkpoint,
        bodies: &mut dyn Iterator<Item = Result<StoredBodies, Error>>,
        machine: &Machine,
    ) -> Result<Self, Error> {
        todo!()
    }
    /// An independent copy, without pending inputs being lost: for previews and predicted paths.
    pub fn branch(&self) -> Result<Self, Error> {
        todo!()
    }
    /// The scenario with every default resolved. Inputs pushed later are not in it.
    pub fn scenario(&self) -> &Scenario {
        todo!()
    }
    pub fn machine(&self) -> &Machine {
        todo!()
    }
    /// The time that `advance(time)` reaches.
    pub fn snap(&self, time: f64) -> f64 {
        todo!()
    }
    pub fn advance_watched(
        &mut self,
        time: f64,
        watcher: &mut dyn Watcher,
    ) -> Result<Progress, Error> {
        todo!()
    }
    /// Queues an input for now or later, after all others of its instant, and returns its number.
    pub fn push_input(&mut self, input: Input) -> Result<u32, Error> {
        todo!()
    }
    /// Applies the inputs of the present instant, which advancing would do first. The state is then
    /// no longer "the state at t": take no frame or checkpoint before advancing.
    pub fn apply_due_inputs(&mut self, watcher: &mut dyn Watcher) -> Result<(), Error> {
        todo!()
    }
    pub fn sample(&self) -> &dyn Sample {
        todo!()
    }
    /// Each body's present acceleration, in id order.
    pub fn accelerations(&mut self) -> Result<Vec<Point>, Error> {
        todo!()
    }
    pub fn rules(&self) -> &Rules {
        todo!()
    }
    pub fn names(&self) -> &Names {
        todo!()
    }
    /// Body-steps plus events so far.
    pub fn work(&self) -> u64 {
        todo!()
    }
    pub fn checkpoint(&self) -> Checkpoint {
        todo!()
    }
    pub fn stored_bodies(&self, rows: Range<usize>) -> StoredBodies {
        todo!()
    }
}

//! The library's view of a recording.

use std::path::Path;

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::Scenario;
use reprise_formats::snapshot::{BodyId, Event, Snapshot, SpeciesId, Stats};

use crate::error::Error;
use crate::machine::Machine;
use crate::replay::Replay;
use crate::session::{Output, Session};
use crate::simulation::Simulation;

/// A recorded run: its frames, events and statistics, and any instant of it by replay.
///
/// Opening reads only the index. Every record's checksum is checked when it is read, and damage is
/// an error for that record alone.
#[derive(Clone)]
pub struct Recording {
    reader: Reader,
}

impl Recording {
    /// Opens a recording, which may be unfinished or still growing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { reader: Reader::open(path.as_ref())? })
    }

    /// Runs a scenario to its end and records it, as `sim run` does without `--force`.
    pub fn create(
        path: impl AsRef<Path>,
        scenario: &Scenario,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let output = Output { path: path.as_ref().to_owned(), force: false };
        Session::start(scenario, &output, machine)?.run(&mut ())?;
        Self::open(path)
    }

    /// Takes in what has been written since it was opened, and returns whether there was any.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        Ok(self.reader.refresh()?)
    }

    /// Whether the run reached its end.
    pub fn is_complete(&self) -> bool {
        self.reader.is_complete()
    }

    /// 2, 3 or 4.
    pub fn dimensions(&self) -> usize {
        self.reader.dimensions()
    }

    /// The time of the last frame.
    pub fn end_time(&self) -> f64 {
        self.reader.end_time()
    }

    /// The scenario with its defaults resolved and all its inputs. It runs to the same states.
    pub fn scenario(&self) -> Result<&Scenario, Error> {
        Ok(self.reader.scenario()?)
    }

    /// A body's name, if it has one.
    pub fn body_name(&self, id: BodyId) -> Result<Option<&str>, Error> {
        Ok(self.reader.names()?.get(&id).map(String::as_str))
    }

    /// A species' name as of the last frame, if there is such a species.
    pub fn species_name(&self, id: SpeciesId) -> Result<Option<String>, Error> {
        let species = self.reader.rules_at(usize::MAX)?.species;
        Ok(species.into_iter().nth(id.index()).map(|species| species.name))
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.reader.frame_count()
    }

    /// One frame, counting from 0. Its positions are within `record.precision` of the exact ones.
    pub fn frame(&self, number: usize) -> Result<Snapshot, Error> {
        self.decode(&mut FrameDecoder::default(), number)
    }

    /// All frames in order, which is much quicker than asking for each.
    pub fn frames(&self) -> impl Iterator<Item = Result<Snapshot, Error>> + '_ {
        let mut decoder = FrameDecoder::default();
        (0..self.frame_count()).map(move |number| self.decode(&mut decoder, number))
    }

    /// The exact totals at each frame.
    pub fn stats(&self) -> impl Iterator<Item = Result<Stats, Error>> + '_ {
        (0..self.frame_count()).map(|number| Ok(self.reader.stats(number)?))
    }

    /// The recorded events in order.
    pub fn events(&self) -> impl Iterator<Item = Result<Event, Error>> + '_ {
        self.reader.events(0.0, f64::INFINITY).map(|event| Ok(event?))
    }

    /// The exact state at `time`, or with fixed steps at the step nearest to it.
    pub fn state_at(&self, time: f64, machine: &Machine) -> Result<Snapshot, Error> {
        Ok(self.simulation_at(time, machine)?.snapshot())
    }

    /// The run at `time`, ready to be advanced, also past the end of the recording.
    pub fn simulation_at(&self, time: f64, machine: &Machine) -> Result<Simulation, Error> {
        Ok(Replay::at(&self.reader, time, machine)?.into_simulation())
    }

    fn decode(&self, decoder: &mut FrameDecoder, number: usize) -> Result<Snapshot, Error> {
        let mut frame = Snapshot::default();
        decoder.read(&self.reader, number, &mut frame)?;
        Ok(frame)
    }
}

//! The public interface to a recording.

use std::io::Write;
use std::path::Path;

use reprise_formats::recording::{FrameDecoder, Problem, Reader, RecordingError};
use reprise_formats::scenario::Scenario;
use reprise_formats::snapshot::{BodyId, Event, EventKind, Snapshot, SpeciesId, Stats};

use crate::damage::DamageReport;
use crate::error::Error;
use crate::export::{self, Destination, Export};
use crate::machine::Machine;
use crate::observer::{Observer, Progress, WarningLog};
use crate::replay::{self, Comparison, Distance, Replay};
use crate::self_check::LedgerCheck;
use crate::session::{Output, Session};
use crate::simulation::Simulation;
use crate::warning::Warning;

/// A recorded run: its frames, events and statistics, and any instant of it by replay.
///
/// Opening reads only the index. Every record's checksum is checked when it is read, and damage is
/// an error for that record alone.
#[derive(Clone)]
pub struct Recording {
    reader: Reader,
    warnings: Vec<Warning>,
}

impl Recording {
    /// Opens a recording, which may be unfinished or still growing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { reader: Reader::open(path.as_ref())?, warnings: Vec::new() })
    }

    /// Runs a scenario to its end and records it to [`Output::new`]`(path)`.
    ///
    /// A [`Session`] does the same with progress, interruption and inputs.
    pub fn create(
        path: impl AsRef<Path>,
        scenario: &Scenario,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let mut log = WarningLog::default();
        Session::start(scenario, &Output::new(path.as_ref()), machine)?.run(&mut log)?;
        Ok(Self { warnings: log.warnings, ..Self::open(path)? })
    }

    /// What the run of [`Self::create`] warned of, such as inputs that were refused. They are not in
    /// the file, so a recording that was opened has none.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Takes in what has been written since it was opened, and returns whether there was any.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        Ok(self.reader.refresh()?)
    }

    /// Whether the run reached its end.
    pub fn is_complete(&self) -> bool {
        self.reader.is_complete()
    }

    /// The kind of the event that ended the run, if `run.stop` did.
    pub fn stopped_by(&self) -> Result<Option<EventKind>, Error> {
        Ok(self.reader.stopped_by()?)
    }

    /// The version of this file's layout.
    pub fn format_version(&self) -> u32 {
        self.reader.format_version()
    }

    /// The version of the physics that made it, which its replays, resumes and forks follow.
    pub fn physics_version(&self) -> u32 {
        self.reader.physics().number()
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

    /// The hash of the exact state at a frame, as [`Simulation::state_hash`] gives it.
    pub fn state_hash(&self, frame: usize) -> Result<u64, Error> {
        Ok(self.reader.state_hash(frame)?)
    }

    /// The number of recorded events.
    pub fn event_count(&self) -> u64 {
        self.reader.event_count()
    }

    /// The exact totals at each frame.
    pub fn stats(&self) -> impl Iterator<Item = Result<Stats, Error>> + '_ {
        (0..self.frame_count()).map(|number| Ok(self.reader.stats(number)?))
    }

    /// The largest drift of kinetic, potential and dissipated energy together over all frames, as
    /// a share of their first total. A run with life has none.
    pub fn energy_error(&self) -> Option<f64> {
        LedgerCheck::of(&self.reader).error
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

    /// Checks every checksum, without simulating. Each damaged record is a warning to `observer`,
    /// and then the result is [`Error::Damaged`].
    pub fn verify_checksums(&self, observer: &mut dyn Observer) -> Result<(), Error> {
        let mut damage = DamageReport::default();
        self.reader.check().iter().for_each(|error| damage.add(error, observer));
        damage.finish(&self.reader)
    }

    /// Checks every checksum, then simulates the run again and compares every hash, frame, event
    /// and checkpoint. A difference is [`Error::Diverged`]. `observer` gets damage, progress, and
    /// the warnings that the run gave of itself.
    pub fn verify(
        &self,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        self.verify_checksums(observer)?;
        replay::verify(&self.reader, machine, observer)
    }

    /// Finds where two runs begin to differ, and how far apart they drift. `observer` gets the
    /// progress, frame by frame.
    pub fn diff(
        &self,
        other: &Self,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Comparison, Error> {
        replay::compare(&self.reader, &other.reader, machine, observer)
    }

    /// The exact distance between two runs at each frame of the shorter one, or of this one if they
    /// are as long. There are none if `observer` interrupts.
    pub fn distances(
        &self,
        other: &Self,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Option<Vec<Distance>>, Error> {
        replay::distances(&self.reader, &other.reader, machine, observer)
    }

    /// Writes a part of the recording to a file, which may not be a recording itself.
    ///
    /// `observer` gets warnings and progress. Damaged parts are left out, and the result is then
    /// [`Error::Damaged`]. After any other error, or an interruption, an earlier file is unchanged.
    pub fn export(
        &self,
        export: &Export,
        path: impl AsRef<Path>,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        export::write(&self.reader, export, Destination::File(path.as_ref()), machine, observer)
    }

    /// Like [`Self::export`], to any writer.
    pub fn export_to(
        &self,
        export: &Export,
        writer: impl Write + Send,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        export::write(
            &self.reader,
            export,
            Destination::Writer(Box::new(writer)),
            machine,
            observer,
        )
    }

    /// The number and the hash of its last sound frame, by which [`Self::reopen`] knows it.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Option<(usize, u64)> {
        (0..self.frame_count()).rev().find_map(|frame| Some((frame, self.state_hash(frame).ok()?)))
    }

    /// Opens a recording again. It may have grown, but another run may not have taken its place.
    #[doc(hidden)]
    pub fn reopen(path: &Path, fingerprint: Option<(usize, u64)>) -> Result<Self, Error> {
        let opened = Self::open(path)?;
        if fingerprint.is_some_and(|(frame, hash)| opened.state_hash(frame).ok() != Some(hash)) {
            return Err(RecordingError::new(path, Problem::Replaced).into());
        }
        Ok(opened)
    }

    /// For the hidden modules, which work on the file's own records.
    #[doc(hidden)]
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    fn decode(&self, decoder: &mut FrameDecoder, number: usize) -> Result<Snapshot, Error> {
        let mut frame = Snapshot::default();
        decoder.read(&self.reader, number, &mut frame)?;
        Ok(frame)
    }
}

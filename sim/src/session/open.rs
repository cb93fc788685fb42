//! The ways in which a session begins.

use std::path::Path;

use reprise_formats::recording::{
    Problem, Reader, Recorder, SavedCheckpoint, WriteLock, is_recording,
};
use reprise_formats::scenario::{Run, Scenario};

use super::end::{End, planned_end, resumed_end};
use super::file_warnings::{FileWarnings, damage_in};
use super::output_schedule::OutputSchedule;
use super::recording_observer::Flusher;
use super::{Output, Session};
use crate::analysis::recording_size;
use crate::error::Error;
use crate::machine::Machine;
use crate::replay::{check_replayable, restore};
use crate::self_check::LedgerCheck;
use crate::simulation::Simulation;
use crate::warning::Warning;

impl Session {
    /// Starts a run that goes to its scenario's end. The file is touched only if the scene builds.
    pub fn start(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<Self, Error> {
        let scenario = scenario.validated()?;
        let end = planned_end(&scenario)?;
        Self::create(scenario, end, output, machine)
    }

    /// Starts a run that goes on until [`Self::finish`], whatever its duration and `run.stop`.
    pub fn live(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<Self, Error> {
        Self::create(scenario.validated()?, End::Live, output, machine)
    }

    /// Continues the recording of this scenario that is at `output`, or starts it if there is none.
    pub fn start_or_resume(
        scenario: &Scenario,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let reader = match Reader::open(&output.path) {
            Ok(reader) => reader,
            Err(error) if matches!(error.problem(), Problem::NoStart) => {
                return Self::start(scenario, output, machine);
            }
            Err(error) if is_recording(&output.path) && !output.force => return Err(error.into()),
            Err(_) => return Self::start(scenario, output, machine),
        };
        let mut wanted = scenario.validated()?;
        planned_end(&wanted)?;
        // A job that is requeued after an upgrade goes on under the physics that began it.
        wanted.run.physics.get_or_insert(reader.physics());
        if reader.physics().is_known()
            && is_same_run(
                Simulation::from_validated(wanted, machine)?.scenario(),
                reader.scenario()?,
            )
        {
            // A longer run would stop at the same event.
            let (is_stopped, segments) = (reader.stopped_by()?.is_some(), reader.segments()?);
            let is_past_stop = |&end: &f64| is_stopped && segments.snap(end) >= reader.end_time();
            let duration = scenario.run.duration.filter(|end| !is_past_stop(end));
            Ok(Self::resume(&output.path, duration, machine)?
                .warning_first_of(Warning::of_files(scenario)))
        } else if output.force {
            Self::start(scenario, output, machine)
        } else {
            check_replayable(&reader)?;
            Err(Error::OtherScenario(output.path.clone()))
        }
    }

    /// Continues a stopped or killed run, or extends a finished one to a later end time.
    ///
    /// The session begins at the file's last checkpoint, so an observer sees the events since then
    /// again. The recording gets each of them once.
    ///
    /// A run that `run.stop` has ended is over: its session does not advance, and a duration is
    /// [`Error::EndedByEvent`].
    pub fn resume(
        path: impl AsRef<Path>,
        duration: Option<f64>,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::reopen(lock_recording(path)?, path, duration, false, machine)
    }

    /// Continues a recording until [`Self::finish`].
    #[doc(hidden)]
    pub fn resume_live(path: &Path, machine: &Machine) -> Result<Self, Error> {
        Self::reopen(lock_recording(path)?, path, None, true, machine)
    }

    fn create(
        validated: Scenario,
        end: End,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self, Error> {
        // Before a large scene is built, and again once the file is locked.
        output.probe()?;
        let simulation = Simulation::from_validated(validated, machine)?;
        simulation.scenario().check_new_run()?;
        machine.check_cancellation()?;
        let recorder = Recorder::create(output.lock()?, simulation.scenario())?;
        let warnings = Warning::of_files(simulation.scenario())
            .chain(Warning::of_extension(&output.path, "a recording"));
        Ok(Self::assemble(simulation, recorder, end, None).begin()?.warning_first_of(warnings))
    }

    pub(super) fn reopen(
        mut lock: WriteLock,
        path: &Path,
        duration: Option<f64>,
        live: bool,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let mut reader = Reader::open(path)?;
        check_replayable(&reader)?;
        let end = if live { End::Live } else { resumed_end(&reader, duration)? };
        let damage = damage_in(&reader);
        Recorder::truncate_torn_tail(&mut lock, &mut reader)?;
        let last = reader.checkpoint_count().checked_sub(1);
        let saved = last.map(|number| reader.checkpoint(number)).transpose()?;
        let simulation = restore(&reader, saved.as_ref(), machine)?;
        let mut recorder = Recorder::resume(lock, &reader, saved.as_ref())?;
        let is_complete = reader.is_complete() && (live || end == End::At(reader.end_time()));
        if let Some(duration) = duration
            && simulation.scenario().run.duration != Some(duration)
            && !is_complete
        {
            recorder.duration(duration)?;
        }
        let mut session = Self::assemble(simulation, recorder, end, saved.as_ref());
        let next_frame = saved.map_or(0, |saved| saved.frames_before());
        session.is_complete = is_complete;
        if !live {
            // The file may have gone past such events in a live session.
            session.stops_from = reader.reached_time();
            session.stopped_by = reader.stopped_by()?;
        }
        session.file_warnings.waiting.extend(damage);
        session.ledger_check = Some(LedgerCheck::of(&reader));
        session.known_frames = (next_frame < reader.frame_count()).then_some((reader, next_frame));
        session.begin()
    }

    fn assemble(
        simulation: Simulation,
        recorder: Recorder,
        end: End,
        saved: Option<&SavedCheckpoint>,
    ) -> Self {
        let last_checkpoint = saved.map(|saved| (saved.state.time, saved.state.ledger.work));
        Self {
            schedule: OutputSchedule::new(
                simulation.segments().clone(),
                end == End::Settled,
                last_checkpoint,
            ),
            simulation,
            recorder,
            flusher: Flusher::new(),
            file_warnings: FileWarnings::default(),
            ledger_check: Some(LedgerCheck::default()),
            end,
            stops_from: if end == End::Live { f64::INFINITY } else { 0.0 },
            stopped_by: None,
            next_stop: 0.0,
            known_frames: None,
            last_input_time: None,
            fork_time: 0.0,
            is_complete: false,
        }
    }

    pub(super) fn warning_first_of(mut self, warnings: impl Iterator<Item = Warning>) -> Self {
        self.file_warnings.waiting.splice(0..0, warnings);
        self
    }

    fn begin(mut self) -> Result<Self, Error> {
        self.stop_on_machine()?;
        self.recorder.flush()?;
        if let Some(end) = self.end_time() {
            self.file_warnings.waiting.extend(recording_size::of_schedule(&self.simulation, end));
        }
        Ok(self)
    }
}

/// Opens it first, so that a file that is no recording gets that error, and not one about locks.
fn lock_recording(path: &Path) -> Result<WriteLock, Error> {
    Reader::open(path)?;
    Ok(WriteLock::existing(path)?)
}

/// Whether two resolved scenarios give the same states, as far as both go.
fn is_same_run(a: &Scenario, b: &Scenario) -> bool {
    let run = |of: &Scenario| (of.dimensions, of.seed, Run { duration: None, ..of.run });
    run(a) == run(b)
        && (&a.rules, &a.bodies, &a.groups, &a.inputs)
            == (&b.rules, &b.bodies, &b.groups, &b.inputs)
}

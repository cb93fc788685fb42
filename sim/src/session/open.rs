//! The ways in which a session begins.

use std::path::Path;

use reprise_formats::recording::{
    Problem, Reader, Recorder, SavedCheckpoint, WriteLock, is_recording,
};
use reprise_formats::scenario::{Input, Run, Scenario, Wall};

use super::output_schedule::OutputSchedule;
use super::recording_observer::Flusher;
use super::{End, Output, Session};
use crate::error::Error;
use crate::input_queue::snap;
use crate::machine::Machine;
use crate::replay::{check_physics, restore};
use crate::simulation::Simulation;

impl Session {
    /// Starts a run that goes to its scenario's end. The file is touched only if the scene builds.
    pub fn start(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<Self, Error> {
        Self::create(scenario, planned_end(scenario)?, output, machine)
    }

    /// Starts a run that goes on until [`Self::finish`], whatever its duration.
    pub fn live(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<Self, Error> {
        Self::create(scenario, End::Live, output, machine)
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
                return Self::start(scenario, &Output { force: true, ..output.clone() }, machine);
            }
            Err(error) if is_recording(&output.path) && !output.force => return Err(error.into()),
            Err(_) => return Self::start(scenario, output, machine),
        };
        planned_end(scenario)?;
        // A job that is requeued after an upgrade goes on under the physics that began it.
        let mut wanted = scenario.clone();
        wanted.run.physics.get_or_insert(reader.physics());
        if reader.physics().is_known()
            && is_same_run(Simulation::new(&wanted, machine)?.scenario(), reader.scenario()?)
        {
            Self::resume(&output.path, scenario.run.duration, machine)
        } else if output.force {
            Self::start(scenario, output, machine)
        } else {
            Err(Error::Refused(format!(
                "{} is a recording of another scenario; use --force to replace it, or `sim resume` \
                 to continue it as it is",
                output.path.display()
            )))
        }
    }

    /// Continues a stopped or killed run, or extends a finished one to a later `duration`.
    pub fn resume(path: &Path, duration: Option<f64>, machine: &Machine) -> Result<Self, Error> {
        Self::reopen(lock_recording(path)?, path, duration, false, machine)
    }

    /// Continues a recording until [`Self::finish`].
    pub fn resume_live(path: &Path, machine: &Machine) -> Result<Self, Error> {
        Self::reopen(lock_recording(path)?, path, None, true, machine)
    }

    fn create(
        scenario: &Scenario,
        end: End,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self, Error> {
        // Before a large scene is built, and again once the file is ours.
        output.probe()?;
        let simulation = Simulation::new(scenario, machine)?;
        let recorder = Recorder::create(output.lock()?, simulation.scenario())?;
        Self::assemble(simulation, recorder, end, None).begin()
    }

    pub(super) fn reopen(
        mut lock: WriteLock,
        path: &Path,
        duration: Option<f64>,
        live: bool,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let mut reader = Reader::open(path)?;
        check_continuable(&reader)?;
        let end = if live { End::Live } else { resumed_end(&reader, duration)? };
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
                simulation.scenario(),
                end == End::Settled,
                last_checkpoint,
            ),
            simulation,
            recorder,
            flusher: Flusher::new(),
            end,
            next_stop: 0.0,
            known_frames: None,
            last_input_time: None,
            is_midway: false,
            is_complete: false,
        }
    }

    fn begin(mut self) -> Result<Self, Error> {
        self.simulation.machine().clone().install(|| self.stop())?;
        self.recorder.flush()?;
        Ok(self)
    }
}

/// Fails if a batch run of this scenario would never end.
pub fn check_end(scenario: &Scenario) -> Result<(), Error> {
    planned_end(scenario).map(drop)
}

fn planned_end(scenario: &Scenario) -> Result<End, Error> {
    if let Some(duration) = scenario.run.duration {
        return Ok(End::At(snap(duration, scenario.run.dt)));
    }
    let rules = &scenario.rules;
    let repeats = |input: &Input| input.every.is_some() && input.until.is_none();
    let lack = if rules.collisions.is_none_or(|collisions| collisions.max_bounces.is_none()) {
        ""
    } else if scenario.run.dt.is_some() || rules.has_stepped_force() {
        ": max_bounces may not end a run with stepped forces"
    } else if scenario.inputs.iter().any(repeats) {
        ": max_bounces cannot end a run with an input that repeats for ever"
    } else if !rules
        .boundary
        .is_some_and(|it| it.walls[..scenario.dimensions].iter().copied().all(Wall::is_solid))
    {
        ": max_bounces ends a run only within solid walls"
    } else {
        return Ok(End::Settled);
    };
    Err(Error::Refused(format!("the run needs an end; give it a run.duration{lack}")))
}

fn resumed_end(reader: &Reader, duration: Option<f64>) -> Result<End, Error> {
    let (path, reached) = (reader.path().display(), reader.reached_time());
    let mut scenario = reader.scenario()?.clone();
    if duration.is_none() && reader.is_complete() {
        return Ok(End::At(reached));
    }
    scenario.run.duration = duration.or(scenario.run.duration);
    let scenario = scenario.validated()?;
    match (planned_end(&scenario), duration) {
        (Ok(End::At(end)), Some(duration)) if end < reached => Err(Error::Refused(format!(
            "{path} has reached t = {reached}, which is past {duration}; the duration is the end \
             time, not the time to add"
        ))),
        // A live session may have gone past its scenario's end.
        (Ok(End::At(end)), None) if end < reached => {
            let dt = scenario.run.dt;
            Ok(End::At(snap(reached.next_up() + dt.unwrap_or(0.0), dt)))
        }
        (Err(_), _) => Err(Error::Refused(format!(
            "{path} has reached t = {reached} and has no end time; give it a --duration"
        ))),
        (end, _) => end,
    }
}

/// Says what is wrong with a file before asking for the right to write it.
fn lock_recording(path: &Path) -> Result<WriteLock, Error> {
    Reader::open(path)?;
    Ok(WriteLock::existing(path)?)
}

pub(super) fn check_continuable(reader: &Reader) -> Result<(), Error> {
    if reader.is_event_log() {
        let path = reader.path().display();
        return Err(Error::Refused(format!("{path} holds only events; use the run's recording")));
    }
    check_physics(reader)
}

/// Whether two resolved scenarios give the same states, as far as both go.
fn is_same_run(a: &Scenario, b: &Scenario) -> bool {
    let run = |of: &Scenario| (of.dimensions, of.seed, Run { duration: None, ..of.run });
    run(a) == run(b)
        && (&a.rules, &a.bodies, &a.groups, &a.inputs)
            == (&b.rules, &b.bodies, &b.groups, &b.inputs)
}

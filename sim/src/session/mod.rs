//! A simulation that is being recorded: in a batch, live, resumed or forked.

mod end;
mod event_log;
mod file_warnings;
mod fork;
mod fork_scenario;
pub mod gestures;
pub mod link;
mod open;
mod output_schedule;
mod recording_observer;
mod steering;
pub mod takes;

use std::path::Path;

use end::End;
pub use end::check_end;
pub use event_log::event_log_output;
use file_warnings::FileWarnings;
pub use fork::Fork;
use output_schedule::OutputSchedule;
use recording_observer::{Flusher, RecordingObserver};
pub use reprise_formats::recording::{Output, check_not_input};
use reprise_formats::recording::{Reader, Recorder};
use reprise_formats::scenario::{self, Action};
use reprise_formats::snapshot::{EventKind, Point, Stats};
pub use steering::Steered;

use crate::error::Error;
use crate::input_builder::{Input, RefusalCheck};
use crate::math::{greater, lesser};
use crate::observer::{Observer, Progress};
use crate::replay::check_frame;
use crate::self_check::LedgerCheck;
use crate::simulation::Simulation;
use crate::warning::Warning;

/// A simulation that is being recorded.
///
/// Begin one with [`Self::start`], [`Self::live`], [`Self::resume`] or [`Self::fork`]. Then either
/// [`Self::run`] it to its end, or steer it with [`Self::advance`] and [`Self::apply`] and
/// [`Self::finish`] it. If it is dropped unfinished, its recording opens and can be resumed.
pub struct Session {
    simulation: Simulation,
    recorder: Recorder,
    schedule: OutputSchedule,
    flusher: Flusher,
    file_warnings: FileWarnings,
    /// Over the frames so far; none once it has warned.
    ledger_check: Option<LedgerCheck>,
    end: End,
    /// The earliest time at which `run.stop` can end it; infinite in a live session.
    stops_from: f64,
    stopped_by: Option<EventKind>,
    /// The next time for a frame, a checkpoint or the end.
    next_stop: f64,
    /// After a resume: the file as it was, and the first of its frames that is still ahead.
    known_frames: Option<(Reader, usize)>,
    /// The state at an instant is the one before its inputs, so none can be stored at this time.
    last_input_time: Option<f64>,
    /// For a fork, its time. It starts at an earlier checkpoint, and must not change before this.
    fork_time: f64,
    /// The file ends with an end record, and nothing has happened since.
    is_complete: bool,
}

impl Session {
    /// The simulation as it is now.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Energy, momentum and the running totals.
    pub fn stats(&mut self) -> Stats {
        self.simulation.stats()
    }

    /// The recording.
    pub fn path(&self) -> &Path {
        self.recorder.path()
    }

    /// The time at which the run ends, if that is known.
    pub fn end_time(&self) -> Option<f64> {
        if let End::At(time) = self.end { Some(time) } else { None }
    }

    /// Runs to the end, or to an event of `run.stop`, and completes the recording, unless `observer` interrupts. A live session
    /// has no end, so it runs until it is interrupted.
    pub fn run(&mut self, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let progress = self.advance(f64::MAX, observer)?;
        if progress != Progress::Interrupted {
            self.finish()?;
            self.report_drift(observer);
        }
        Ok(progress)
    }

    /// Advances to `time`, or to the end if that comes first, and records on the way. Readers of
    /// the file then see every frame so far.
    pub fn advance(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        if time.is_nan() {
            return Err(Error::Refused(format!("cannot advance to t = {time}")));
        }
        self.file_warnings.report(observer);
        if let Some(kind) = self.stopped_by {
            return Ok(Progress::StoppedBy(kind));
        }
        let time = self.simulation.snap(lesser(time, self.end_time().unwrap_or(f64::MAX)));
        let machine = self.simulation.machine().clone();
        let bodies = self.simulation.sample().body_count();
        let outcome = machine.install_for(bodies, || self.advance_through_stops(time, observer));
        if let Err(Error::Stopped { .. }) = outcome {
            // The last events show what went wrong.
            self.recorder.close_event_block()?;
        }
        let flushed = self.recorder.flush();
        outcome.and_then(|progress| Ok(flushed.map(|()| progress)?))
    }

    /// Applies an input now and records it, so that a replay has it too. It is otherwise like
    /// [`Simulation::apply`].
    ///
    /// A resumed session first catches up with its file, and a fork with the time of the fork.
    pub fn apply(&mut self, input: &Input, observer: &mut dyn Observer) -> Result<(), Error> {
        let action = input.action(self.simulation.scenario().dimensions)?;
        Warning::of_action(&action, self.simulation.scenario())
            .for_each(|it| observer.warning(&it));
        let mut check = RefusalCheck::new(observer);
        self.catch_up(&mut check)?;
        check.first_new = Some(self.push_input(action, false)?);
        self.apply_inputs(&mut check)?;
        check.finish()
    }

    /// Completes the recording at the present time. If inputs were applied at this instant, it
    /// ends one step later, or without steps an instant later, so that it shows their effect.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.catch_up(&mut ())?;
        if self.is_complete {
            return Ok(());
        }
        let planned_end = self.end;
        let mut now = self.simulation.time();
        while self.last_input_time == Some(now) {
            self.end = End::Live;
            self.advance(self.simulation.segments().instant_after(now), &mut ())?;
            now = self.simulation.time();
        }
        self.end = End::At(now);
        self.stop_on_machine()?;
        if self.stopped_by.is_none() && ![End::Settled, self.end].contains(&planned_end) {
            self.recorder.duration(now)?;
        }
        self.recorder.end(now, self.stopped_by)?;
        self.is_complete = true;
        Ok(())
    }
}

#[doc(hidden)]
impl Session {
    /// Each body's present acceleration, in id order.
    pub fn accelerations(&mut self) -> Result<Vec<Point>, Error> {
        self.simulation.accelerations()
    }

    /// Advances without an observer, and keeps the warnings about the file for the next one.
    pub fn skip_to(&mut self, time: f64) -> Result<(), Error> {
        let kept = std::mem::take(&mut self.file_warnings);
        let outcome = self.advance(time, &mut ());
        self.file_warnings = kept;
        outcome.map(drop)
    }

    /// Writes an interactive input for the present instant, then queues it. Returns its number.
    pub fn push_input(&mut self, action: Action, same_gesture: bool) -> Result<u32, Error> {
        self.catch_up(&mut ())?;
        if let (Some(kind), Some(time)) = (self.stopped_by, self.end_time()) {
            return Err(Error::EndedByEvent { path: self.path().to_owned(), time, kind });
        }
        let now = self.simulation.time();
        let input = scenario::Input {
            interactive: true,
            same_gesture,
            ..scenario::Input::once(now, action)
        };
        // An input that does not read back would make the recording's scenario unreadable.
        let input = input.validated(self.simulation.scenario().dimensions)?;
        self.recorder.input(&input)?;
        (self.last_input_time, self.is_complete) = (Some(now), false);
        self.simulation.push_input(input)
    }

    /// Completes a live recording at the present time, as [`Self::finish`] does, and stays live.
    pub fn complete_so_far(&mut self) -> Result<(), Error> {
        self.finish()?;
        self.end = End::Live;
        self.stop_on_machine()
    }

    /// Applies the inputs of the present instant without advancing: for a paused viewer.
    pub fn apply_inputs(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        self.recorded(observer, |simulation, observer| simulation.apply_due_inputs(observer))
    }
}

impl Session {
    fn advance_through_stops(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        while self.simulation.time() < time || self.simulation.end_of_interrupted_step().is_some() {
            let stop = greater(lesser(time, self.next_stop), self.simulation.time());
            self.is_complete = false;
            let progress = self.recorded(observer, |simulation, observer| {
                simulation.advance_with(stop, observer)
            })?;
            let now = self.simulation.time();
            if let Progress::StoppedBy(kind) = progress {
                (self.stopped_by, self.end) = (Some(kind), End::At(now));
                self.stop()?;
            }
            if progress != Progress::Reached {
                return Ok(progress);
            }
            if now >= self.next_stop {
                self.stop()?;
                let end = self.end_time();
                self.file_warnings.check_events(&self.simulation, &self.recorder, end, observer);
                self.report_drift(observer);
            }
            if now < time && !observer.keep_going(now) {
                return Ok(Progress::Interrupted);
            }
        }
        Ok(Progress::Reached)
    }

    /// Advances to where an input or the end can be recorded: out of an interrupted step, up to the
    /// time of a fork, and past all that the file held before a resume.
    fn catch_up(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        if let Some(time) = self.simulation.end_of_interrupted_step() {
            self.advance(time, observer)?;
        }
        if self.simulation.time() < self.fork_time {
            self.advance(self.fork_time, observer)?;
        }
        while self.is_catching_up() && self.stopped_by.is_none() {
            let before = self.simulation.time();
            self.advance(self.next_stop, observer)?;
            if self.simulation.time() == before {
                let reason =
                    format!("{} has events that did not come again", self.path().display());
                return Err(Error::Diverged { time: before, reason });
            }
        }
        Ok(())
    }

    fn is_catching_up(&self) -> bool {
        self.known_frames.is_some() || self.recorder.expects_known_events()
    }

    fn recorded<T>(
        &mut self,
        observer: &mut dyn Observer,
        work: impl FnOnce(&mut Simulation, &mut RecordingObserver) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let segments = self.simulation.segments().clone();
        let mut recording = RecordingObserver {
            recorder: &mut self.recorder,
            flusher: &mut self.flusher,
            segments: &segments,
            stops_from: self.stops_from,
            stop_when_settled: self.end == End::Settled,
            last_input_time: &mut self.last_input_time,
            subscription: observer.subscription(),
            observer,
            failure: None,
        };
        let outcome = work(&mut self.simulation, &mut recording);
        recording.failure.map_or(outcome, |failure| Err(failure.into()))
    }

    fn stop_on_machine(&mut self) -> Result<(), Error> {
        let bodies = self.simulation.sample().body_count();
        self.simulation.machine().clone().install_for(bodies, || self.stop())
    }

    /// Writes the checkpoint and the frame that are due now, and plans the next stop.
    fn stop(&mut self) -> Result<(), Error> {
        let now = self.simulation.time();
        if let Some((reader, frame)) = &mut self.known_frames {
            if now >= reader.frame_time(*frame) {
                check_frame(reader, *frame, &self.simulation)?;
                *frame += 1;
                self.known_frames.take_if(|(reader, frame)| *frame == reader.frame_count());
            }
        } else if !self.is_catching_up() {
            let is_end = self.end_time().is_some_and(|end| now >= end);
            let is_saved = self.schedule.last_checkpoint.is_some_and(|(time, _)| time == now);
            // A run that is killed here must meet its event again, so it resumes from earlier.
            let may_save = !is_saved && self.stopped_by.is_none();
            if may_save && (is_end || self.schedule.is_checkpoint_due(&self.simulation)) {
                let state = self.simulation.checkpoint();
                self.recorder.checkpoint(&state, |rows| self.simulation.stored_bodies(rows))?;
                self.schedule.last_checkpoint = Some((now, state.ledger.work));
            }
            if self.recorder.last_frame_time() != Some(now) && (is_end || now >= self.next_frame())
            {
                let stats = self.simulation.stats();
                self.ledger_check.iter_mut().for_each(|check| check.add(&stats));
                let simulation = &self.simulation;
                let (rules, names) = (simulation.rules(), simulation.names());
                self.recorder.frame(simulation.sample(), &stats, rules, names)?;
            }
            self.flusher.wrote(&mut self.recorder, self.simulation.sample().body_count())?;
        }
        let times = [self.next_frame(), self.schedule.next_checkpoint_check(&self.simulation)];
        let ahead = times.into_iter().chain(self.end_time()).filter(|&time| time > now);
        self.next_stop = ahead.fold(f64::MAX, lesser);
        Ok(())
    }

    fn report_drift(&mut self, observer: &mut dyn Observer) {
        if let Some(warning) =
            self.ledger_check.and_then(|it| it.warning(self.simulation.scenario()))
        {
            observer.warning(&warning);
            self.ledger_check = None;
        }
    }

    fn next_frame(&self) -> f64 {
        if let Some((reader, frame)) = &self.known_frames {
            return reader.frame_time(*frame);
        }
        let next =
            self.schedule.next_frame(self.recorder.last_frame_time(), self.recorder.frame_count());
        // The end is a frame, so one within round-off of it would be a duplicate.
        self.end_time().filter(|end| next > 0.0 && (next - end).abs() < 1e-14 * end).unwrap_or(next)
    }
}

//! A simulation that is being recorded: in a batch, live, resumed or forked.

mod fork;
mod open;
mod output_schedule;
mod recording_observer;

use std::path::Path;

pub use fork::Fork;
pub use open::check_end;
use output_schedule::OutputSchedule;
use recording_observer::{Flusher, RecordingObserver};
pub use reprise_formats::recording::Output;
use reprise_formats::recording::{Reader, Recorder};
use reprise_formats::scenario::{Action, Input};
use reprise_formats::snapshot::{EventKind, Point, Stats};

use crate::error::Error;
use crate::math::{greater, lesser};
use crate::observer::{Observer, Progress};
use crate::replay::check_frame;
use crate::simulation::Simulation;

/// When a session is over.
#[derive(Clone, Copy, PartialEq)]
enum End {
    At(f64),
    /// At the last event, once nothing more can happen.
    Settled,
    /// When its user says so.
    Live,
}

/// Dropping one leaves a recording that can be resumed.
pub struct Session {
    simulation: Simulation,
    recorder: Recorder,
    schedule: OutputSchedule,
    flusher: Flusher,
    end: End,
    /// The next time for a frame, a checkpoint or the end.
    next_stop: f64,
    /// After a resume: the file as it was, and the first of its frames that is still ahead.
    known_frames: Option<(Reader, usize)>,
    /// The state at an instant is the one before its inputs, so none can be stored at this time.
    last_input_time: Option<f64>,
    /// Interrupted, perhaps in the middle of a step or an instant.
    is_midway: bool,
    /// The file ends with an end record, and nothing has happened since.
    is_complete: bool,
}

impl Session {
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Each body's present acceleration, in id order.
    pub fn accelerations(&mut self) -> Result<Vec<Point>, Error> {
        self.simulation.accelerations()
    }

    pub fn stats(&mut self) -> Stats {
        self.simulation.stats()
    }

    pub fn path(&self) -> &Path {
        self.recorder.path()
    }

    /// The time at which the run ends, if that is known.
    pub fn end_time(&self) -> Option<f64> {
        if let End::At(time) = self.end { Some(time) } else { None }
    }

    /// Keeps the events in a file of their own as well.
    pub fn log_events_to(&mut self, output: &Output) -> Result<(), Error> {
        Ok(self.recorder.log_events_to(output.lock()?)?)
    }

    /// Runs to the end and completes the recording, unless `observer` interrupts.
    pub fn run(&mut self, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let progress = self.advance(f64::MAX, observer)?;
        if progress != Progress::Interrupted {
            self.finish()?;
        }
        Ok(progress)
    }

    /// Advances to `time` or to the end, recording on the way. All whole records are then flushed.
    pub fn advance(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let time = self.simulation.snap(lesser(time, self.end_time().unwrap_or(f64::MAX)));
        let outcome = self.simulation.machine().clone().install(|| self.travel(time, observer));
        if let Err(Error::Stopped { .. }) = outcome {
            // The last events show what went wrong.
            self.recorder.close_event_block()?;
        }
        let flushed = self.recorder.flush();
        outcome.and_then(|progress| Ok(flushed.map(|()| progress)?))
    }

    /// Writes an interactive input for the present instant, then queues it. Returns its number.
    pub fn push_input(&mut self, action: Action) -> Result<u32, Error> {
        self.reach_a_fresh_instant()?;
        let input = Input { interactive: true, ..Input::once(self.simulation.time(), action) };
        // Text that does not parse would cost the recording its scenario.
        let dimensions = self.simulation.scenario().dimensions;
        let mut as_replayed = Input::parse_list(&input.to_toml(dimensions), dimensions)?;
        let input = as_replayed.pop().unwrap_or(input);
        self.recorder.input(&input)?;
        (self.last_input_time, self.is_complete) = (Some(input.time), false);
        self.simulation.push_input(input)
    }

    /// Applies the inputs of the present instant without advancing: for a paused viewer.
    pub fn apply_inputs(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        self.recorded(observer, |simulation, observer| simulation.apply_due_inputs(observer))
    }

    /// Ends the recording here, or just after any inputs of this instant.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.reach_a_fresh_instant()?;
        if self.is_complete {
            return Ok(());
        }
        let is_live = self.end == End::Live;
        let mut now = self.simulation.time();
        while self.last_input_time == Some(now) {
            self.end = End::Live;
            self.advance(self.schedule.instant_after(now), &mut ())?;
            now = self.simulation.time();
        }
        self.end = End::At(now);
        self.simulation.machine().clone().install(|| self.stop())?;
        if is_live {
            self.recorder.duration(now)?;
        }
        self.recorder.end(now)?;
        self.is_complete = true;
        Ok(())
    }

    fn travel(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        while self.simulation.time() < time || self.is_midway {
            let stop = greater(lesser(time, self.next_stop), self.simulation.time());
            self.is_complete = false;
            let progress = self.recorded(observer, |simulation, observer| {
                simulation.advance_with(stop, observer)
            })?;
            self.is_midway = progress == Progress::Interrupted;
            if progress != Progress::Reached {
                return Ok(progress);
            }
            let now = self.simulation.time();
            if now >= self.next_stop {
                self.stop()?;
            }
            if now < time && !observer.keep_going(now) {
                return Ok(Progress::Interrupted);
            }
        }
        Ok(Progress::Reached)
    }

    /// Leaves the middle of a step, and passes all that the file held before a resume.
    fn reach_a_fresh_instant(&mut self) -> Result<(), Error> {
        if self.is_midway {
            let now = self.simulation.time();
            let nearest = self.simulation.snap(now);
            let next = if nearest < now { self.schedule.instant_after(nearest) } else { nearest };
            self.advance(next, &mut ())?;
        }
        while self.is_retracing() {
            let before = self.simulation.time();
            self.advance(self.next_stop, &mut ())?;
            if self.simulation.time() == before {
                let reason =
                    format!("{} has events that did not come again", self.path().display());
                return Err(Error::Diverged { time: before, reason });
            }
        }
        Ok(())
    }

    fn is_retracing(&self) -> bool {
        self.known_frames.is_some() || self.recorder.expects_known_events()
    }

    fn recorded<T>(
        &mut self,
        observer: &mut dyn Observer,
        work: impl FnOnce(&mut Simulation, &mut RecordingObserver) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut recording = RecordingObserver {
            recorder: &mut self.recorder,
            flusher: &mut self.flusher,
            recorded: self.simulation.scenario().record.events.with(EventKind::Input),
            stop_when_settled: self.end == End::Settled,
            last_input_time: &mut self.last_input_time,
            subscription: observer.subscription(),
            observer,
            failure: None,
        };
        let outcome = work(&mut self.simulation, &mut recording);
        recording.failure.map_or(outcome, |failure| Err(failure.into()))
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
        } else if !self.is_retracing() {
            let is_end = self.end_time().is_some_and(|end| now >= end);
            let is_saved = self.schedule.last_checkpoint.is_some_and(|(time, _)| time == now);
            if !is_saved && (is_end || self.schedule.is_checkpoint_due(&self.simulation)) {
                let state = self.simulation.checkpoint();
                self.recorder.checkpoint(&state, |rows| self.simulation.stored_bodies(rows))?;
                self.schedule.last_checkpoint = Some((now, state.ledger.work));
            }
            if self.recorder.last_frame_time() != Some(now) && (is_end || now >= self.next_frame())
            {
                let stats = self.simulation.stats();
                let simulation = &self.simulation;
                let (rules, names) = (simulation.rules(), simulation.names());
                self.recorder.frame(simulation.sample(), &stats, rules, names)?;
            }
            self.flusher.wrote(&mut self.recorder, self.simulation.sample().body_count())?;
        }
        let times = [self.next_frame(), self.schedule.next_look(&self.simulation)];
        let ahead = times.into_iter().chain(self.end_time()).filter(|&time| time > now);
        self.next_stop = ahead.fold(f64::MAX, lesser);
        Ok(())
    }

    fn next_frame(&self) -> f64 {
        if let Some((reader, frame)) = &self.known_frames {
            return reader.frame_time(*frame);
        }
        let next =
            self.schedule.next_frame(self.recorder.last_frame_time(), self.recorder.frame_count());
        // The end is a frame, and one within round-off of it would be its twin.
        self.end_time().filter(|end| next > 0.0 && (next - end).abs() < 1e-14 * end).unwrap_or(next)
    }
}

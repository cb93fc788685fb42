//! Simulating a whole recording again and comparing everything in it.

use reprise_formats::recording::{FrameDecoder, Reader, RecordingError};
use reprise_formats::scenario::Segments;
use reprise_formats::snapshot::{Event, Snapshot};

use super::{check_frame, diverged, restore};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::lesser;
use crate::observer::{Observer, Progress, StateView, Subscription};
use crate::self_check::LedgerCheck;
use crate::simulation::Simulation;
use crate::warning::Warning;

/// Compares every hash, frame, event and checkpoint with a replay from the start. `observer` gets
/// no events, but the progress and the warnings that the run gave of itself.
pub fn verify(
    reader: &Reader,
    machine: &Machine,
    observer: &mut dyn Observer,
) -> Result<Progress, Error> {
    let first = (reader.checkpoint_count() > 0).then(|| reader.checkpoint(0)).transpose()?;
    let simulation = restore(reader, first.as_ref(), machine)?;
    if let Some(drift) = LedgerCheck::warning_of(reader) {
        observer.warning(&drift);
    }
    let segments = reader.segments()?;
    let stored = Box::new(reader.events(0.0, f64::INFINITY));
    let events = EventCheck { reader, segments, stored, failure: None, observer };
    machine.install(|| Verifier { reader, simulation, events }.run())
}

struct Verifier<'a> {
    reader: &'a Reader,
    simulation: Simulation,
    events: EventCheck<'a>,
}

impl Verifier<'_> {
    fn run(mut self) -> Result<Progress, Error> {
        let reader = self.reader;
        let (mut decoder, mut bodies) = (FrameDecoder::default(), Snapshot::default());
        let (mut frame, mut checkpoint) = (0, 0);
        while frame < reader.frame_count() || checkpoint < reader.checkpoint_count() {
            let frame_time = (frame < reader.frame_count()).then(|| reader.frame_time(frame));
            let checkpoint_time = (checkpoint < reader.checkpoint_count())
                .then(|| reader.checkpoint_time(checkpoint))
                .transpose()?;
            let next = frame_time.into_iter().chain(checkpoint_time).min_by(f64::total_cmp);
            if self.advance(next.unwrap_or_default())? == Progress::Interrupted {
                return Ok(Progress::Interrupted);
            }
            if next == checkpoint_time {
                self.compare_checkpoint(checkpoint)?;
                checkpoint += 1;
            } else {
                check_frame(reader, frame, &self.simulation)?;
                decoder.read(reader, frame, &mut bodies)?;
                self.compare_frame(frame, &bodies)?;
                frame += 1;
            }
        }
        // An unfinished run may have events past its last frame, and some at the very last instant.
        let mut end = reader.reached_time();
        if !reader.is_complete() {
            end = self.simulation.segments().instant_past(end);
        }
        match self.advance(end) {
            // That is why the run is unfinished.
            Err(Error::Stopped { .. }) if !reader.is_complete() => {}
            Ok(Progress::Reached) => {}
            other => return other,
        }
        match self.events.stored.next().transpose()? {
            Some(extra) => Err(self.differs(&format!("the replay lacks the event {extra:?}"))),
            None => Ok(Progress::Reached),
        }
    }

    fn advance(&mut self, time: f64) -> Result<Progress, Error> {
        let progress = self.simulation.advance_with(time, &mut self.events);
        let keeps_going = self.events.keep_going(time);
        match self.events.failure.take() {
            Some(failure) => Err(failure),
            None if keeps_going => progress,
            None => Ok(Progress::Interrupted),
        }
    }

    fn compare_frame(&self, number: usize, frame: &Snapshot) -> Result<(), Error> {
        let exact = self.simulation.snapshot();
        let asked = self.simulation.segments().before(exact.time).record.precision;
        let precision = asked.into_iter().fold(self.reader.precision(), lesser);
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= precision;
        let agrees = frame.len() == exact.len()
            && (0..frame.len()).all(|row| frame.has_same_scalars(row, &exact, row))
            && frame.images == exact.images
            && frame.positions.iter().zip(&exact.positions).all(is_near);
        if agrees { Ok(()) } else { Err(self.differs(&format!("frame {number} has other bodies"))) }
    }

    fn compare_checkpoint(&self, number: u64) -> Result<(), Error> {
        let saved = self.reader.checkpoint(number)?;
        let mut agrees = saved.state == self.simulation.checkpoint();
        let mut row = 0;
        for part in self.reader.checkpoint_bodies(&saved) {
            let part = part?;
            agrees = agrees && part == self.simulation.stored_bodies(row..row + part.ids.len());
            row += part.ids.len();
        }
        if agrees { Ok(()) } else { Err(self.differs(&format!("checkpoint {number} differs"))) }
    }

    fn differs(&self, what: &str) -> Error {
        diverged(self.reader, self.simulation.time(), what)
    }
}

/// Compares the events of the replay with the stored ones as they come.
struct EventCheck<'a> {
    reader: &'a Reader,
    segments: &'a Segments,
    stored: Box<dyn Iterator<Item = Result<Event, RecordingError>> + Send>,
    failure: Option<Error>,
    observer: &'a mut dyn Observer,
}

impl Observer for EventCheck<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::of(self.segments.recorded_kinds())
    }

    fn event(&mut self, event: &Event, _: Option<StateView>) {
        if !self.segments.records(event) {
            return;
        }
        let stored = match self.stored.next() {
            _ if self.failure.is_some() => return,
            Some(Ok(stored)) if stored == *event => return,
            None if !self.reader.is_complete() && event.time >= self.reader.end_time() => return,
            Some(Err(damage)) => return self.failure = Some(damage.into()),
            Some(Ok(stored)) => format!("{stored:?}"),
            None => "none".to_owned(),
        };
        let what = format!("the replay has the event {event:?} where the recording has {stored}");
        self.failure = Some(diverged(self.reader, event.time, &what));
    }

    fn warning(&mut self, warning: &Warning) {
        if let Warning::Suspect { .. } = warning {
            self.observer.warning(warning);
        }
    }

    fn keep_going(&mut self, time: f64) -> bool {
        self.failure.is_none() && self.observer.keep_going(time)
    }
}

//! The observer that records a simulation's events, and passes them on to the caller's.

use std::time::Duration;

use reprise_formats::platform::Instant;
use reprise_formats::recording::{Recorder, RecordingError};
use reprise_formats::scenario::Segments;
use reprise_formats::snapshot::{Event, Happening};

use crate::observer::{Observer, StateView, Subscription};
use crate::warning::Warning;

/// Records reach the file within about this long.
const FLUSH_INTERVAL: Duration = Duration::from_millis(250);

/// Flushes by the clock, which moves no record boundary.
pub(super) struct Flusher {
    last: Instant,
    /// Calls between readings of the clock, which costs as much as a tiny scene's step.
    calls_to_skip: usize,
    calls: usize,
}

impl Flusher {
    pub fn new() -> Self {
        Self { last: Instant::now(), calls_to_skip: 0, calls: 0 }
    }

    /// Call after writing a frame or checkpoint. A large scene's next step may take long.
    pub fn wrote(&mut self, recorder: &mut Recorder, bodies: usize) -> Result<(), RecordingError> {
        self.calls_to_skip = (1000 / bodies.max(1)).min(32);
        if self.calls_to_skip == 0 { recorder.flush() } else { self.tick(recorder) }
    }

    fn tick(&mut self, recorder: &mut Recorder) -> Result<(), RecordingError> {
        self.calls += 1;
        if self.calls > self.calls_to_skip {
            self.calls = 0;
            if self.last.elapsed() >= FLUSH_INTERVAL {
                self.last = Instant::now();
                recorder.flush()?;
            }
        }
        Ok(())
    }
}

pub(super) struct RecordingObserver<'a> {
    pub recorder: &'a mut Recorder,
    pub flusher: &'a mut Flusher,
    pub segments: &'a Segments,
    pub stop_when_settled: bool,
    pub stops_from: f64,
    pub last_input_time: &'a mut Option<f64>,
    pub observer: &'a mut dyn Observer,
    pub subscription: Subscription,
    /// The first write that failed. The simulation is then told to stop.
    pub failure: Option<RecordingError>,
}

impl Observer for RecordingObserver<'_> {
    fn subscription(&self) -> Subscription {
        Subscription {
            kinds: self.segments.recorded_kinds().union(self.subscription.kinds),
            state: self.subscription.state,
            stop_when_settled: self.stop_when_settled,
            stops_from: self.stops_from,
        }
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        let kind = event.what.kind();
        if self.segments.records(event)
            && let Err(error) = self.recorder.event(event)
        {
            self.failure.get_or_insert(error);
        }
        if let Happening::Input { .. } = event.what {
            *self.last_input_time = Some(event.time);
        }
        if self.subscription.kinds.contains(kind) {
            self.observer.event(event, state);
        }
    }

    fn warning(&mut self, warning: &Warning) {
        self.observer.warning(warning);
    }

    fn keep_going(&mut self, time: f64) -> bool {
        if let Err(error) = self.flusher.tick(self.recorder) {
            self.failure.get_or_insert(error);
        }
        self.failure.is_none() && self.observer.keep_going(time)
    }
}

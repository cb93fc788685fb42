//! A recording as the window's thread may use it.

use std::path::Path;

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Input, Scenario};
use reprise_sim::cli::options::Instant;
use reprise_sim::replay;

use crate::error::Result;
use crate::load::assert_off_window_thread;

/// A recording as it was when last read. Its methods decode nothing; a worker that must decode takes
/// [`Self::reader`]. Two revisions of a file are equal until it grows.
#[derive(Clone)]
pub struct RecordingRevision {
    reader: Reader,
    has_scenario: bool,
}

impl RecordingRevision {
    /// Parses the scenario, which the reader then keeps.
    pub fn new(reader: Reader) -> Self {
        assert_off_window_thread();
        Self { has_scenario: reader.segments().is_ok(), reader }
    }

    #[track_caller]
    pub fn reader(&self) -> &Reader {
        assert_off_window_thread();
        &self.reader
    }

    /// `None` if it is damaged.
    pub fn scenario(&self) -> Option<&Scenario> {
        self.has_scenario.then(|| self.reader.scenario().ok()).flatten()
    }

    /// Empty if the scenario is damaged.
    pub fn inputs(&self) -> &[Input] {
        self.scenario().map_or(&[], |scenario| &scenario.inputs)
    }

    /// The length of the fixed step at this time, if there is one.
    pub fn dt_at(&self, time: f64) -> Option<f64> {
        self.has_scenario.then(|| self.reader.segments().ok()?.dt_at(time)).flatten()
    }

    /// The time that an argument such as `--at` stands for, if the recording has it.
    pub fn time_of(&self, instant: Instant) -> Result<f64> {
        let time = instant.of(self.reader().end_time());
        // With fixed steps, a time within half a step of the end is the end.
        replay::instant(self.reader(), time).or_else(|error| match error {
            // The scenario is damaged, so the step is not known.
            reprise_sim::Error::Recording(_) if time <= self.end_time() => Ok(time),
            error => Err(error.into()),
        })
    }

    pub fn path(&self) -> &Path {
        self.reader.path()
    }

    pub fn byte_count(&self) -> u64 {
        self.reader.byte_count()
    }

    pub fn dimensions(&self) -> usize {
        self.reader.dimensions()
    }

    pub fn is_complete(&self) -> bool {
        self.reader.is_complete()
    }

    pub fn end_time(&self) -> f64 {
        self.reader.end_time()
    }

    pub fn reached_time(&self) -> f64 {
        self.reader.reached_time()
    }

    pub fn frame_count(&self) -> usize {
        self.reader.frame_count()
    }

    pub fn frame_time(&self, frame: usize) -> f64 {
        self.reader.frame_time(frame)
    }

    pub fn frame_at(&self, time: f64) -> Option<usize> {
        self.reader.frame_at(time)
    }

    pub fn frames_before(&self, time: f64) -> usize {
        self.reader.frames_before(time)
    }
}

impl PartialEq for RecordingRevision {
    fn eq(&self, other: &Self) -> bool {
        self.reader.byte_count() == other.reader.byte_count()
    }
}

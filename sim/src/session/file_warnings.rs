//! Warnings about the recording itself: that it is damaged, or will be huge.

use reprise_formats::recording::{Reader, Recorder};

use crate::analysis::recording_size;
use crate::observer::Observer;
use crate::simulation::Simulation;
use crate::warning::Warning;

/// Fewer events say too little of a run's rate.
const LEAST_EVENTS: u64 = 100_000;

#[derive(Default)]
pub(super) struct FileWarnings {
    /// Found while the session began, when it had no observer.
    pub waiting: Vec<Warning>,
    has_warned_of_events: bool,
}

impl FileWarnings {
    pub fn report(&mut self, observer: &mut dyn Observer) {
        self.waiting.drain(..).for_each(|warning| observer.warning(&warning));
    }

    pub fn check_events(
        &mut self,
        simulation: &Simulation,
        recorder: &Recorder,
        end: Option<f64>,
        observer: &mut dyn Observer,
    ) {
        let so_far = recorder.event_count();
        if let Some(end) = end.filter(|_| so_far >= LEAST_EVENTS && !self.has_warned_of_events)
            // After a resume, the file's events may be ahead of the simulation.
            && !recorder.expects_known_events()
            && let Some(warning) = recording_size::of_events(simulation, so_far, end)
        {
            self.has_warned_of_events = true;
            observer.warning(&warning);
        }
    }
}

/// Checks every checksum of a recording that is to be continued.
pub(super) fn damage_in(reader: &Reader) -> Option<Warning> {
    let damage = reader.check();
    Some(Warning::ResumedDamaged { reason: damage.first()?.to_string(), count: damage.len() })
}

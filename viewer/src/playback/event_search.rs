//! Stepping from event to event. Events must be decoded, so a job finds each one.

use reprise_formats::recording::RecordingError;
use reprise_formats::snapshot::Event;

use super::revision::RecordingRevision;
use super::timeline::Timeline;
use crate::job::{Job, take_finished};
use crate::messages::Messages;

struct Found {
    from: f64,
    is_back: bool,
    event: Result<Option<Event>, RecordingError>,
}

#[derive(Default)]
pub struct EventSearch {
    job: Option<Job<Found>>,
    /// Steps that were asked for and not yet started. Those back count as negative.
    steps: i32,
}

impl EventSearch {
    /// Asks to pause at the next event, or the one before.
    pub fn step(&mut self, recording: &RecordingRevision, timeline: &Timeline, is_back: bool) {
        self.steps += if is_back { -1 } else { 1 };
        self.start_next(recording, timeline);
    }

    /// Moves the play head to the event, once it is found.
    pub fn update(
        &mut self,
        recording: &RecordingRevision,
        timeline: &mut Timeline,
        messages: &mut Messages,
    ) {
        let Some(Found { from, is_back, event }) = take_finished(&mut self.job) else { return };
        let steps = std::mem::take(&mut self.steps);
        match event {
            // The user has moved the play head in the meantime.
            _ if !timeline.is_playing && timeline.time() != from => {}
            Ok(Some(event)) => {
                timeline.stop_at(event.time);
                self.steps = steps;
                self.start_next(recording, timeline);
            }
            Ok(None) => messages
                .info(format!("There is no {} event", if is_back { "earlier" } else { "later" })),
            Err(error) => messages.warn(error),
        }
    }

    fn start_next(&mut self, recording: &RecordingRevision, timeline: &Timeline) {
        if self.job.is_some() || self.steps == 0 {
            return;
        }
        let (recording, from, is_back) = (recording.clone(), timeline.time(), self.steps < 0);
        self.steps -= self.steps.signum();
        self.job = Some(Job::spawn(move || {
            let reader = recording.reader();
            let event = if is_back { reader.event_before(from) } else { reader.event_after(from) };
            Found { from, is_back, event }
        }));
    }
}

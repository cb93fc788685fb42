//! Playing a recording. All that decodes or simulates runs on worker threads.

mod blend;
mod cache;
mod decoder;
mod event_search;
mod exact;
#[cfg(target_family = "wasm")]
mod messages;
pub mod revision;
pub mod source;
pub mod timeline;

use event_search::EventSearch;
use reprise_sim::Machine;
use revision::RecordingRevision;
use source::{Derivatives, FrameRequest, FrameSource, Motion};
use timeline::Timeline;

use crate::job::until;
use crate::load::assert_off_window_thread;
use crate::messages::Messages;
use crate::scene::frame::Frame;
use crate::scene::trail_samples::Samples;

/// A recording, a play head in it, and the best frame so far for that time.
pub struct Playback {
    pub timeline: Timeline,
    source: FrameSource,
    event_search: EventSearch,
    machine: Machine,
    /// The latest frame of a live engine, which is ahead of its recording.
    live_frame: Option<Frame>,
    live_samples: Samples,
    /// The play head stays with `live_frame`, which is shown in place of the recording.
    follows_engine: bool,
}

impl Playback {
    /// Paused at the start.
    pub fn new(source: FrameSource, speed: f64, machine: &Machine) -> Self {
        let mut timeline = Timeline::new(source.recording().end_time(), speed);
        timeline.is_growing = !source.recording().is_complete();
        let (event_search, machine) = (EventSearch::default(), machine.clone());
        let (live_frame, live_samples, follows_engine) = Default::default();
        Self { timeline, source, event_search, machine, live_frame, live_samples, follows_engine }
    }

    pub fn recording(&self) -> &RecordingRevision {
        self.source.recording()
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn frame(&self) -> &Frame {
        self.live_frame.as_ref().filter(|_| self.follows_engine).unwrap_or(self.source.frame())
    }

    /// Whether the frame is for the last [`Self::fetch`], or is the engine's.
    pub fn is_current(&self) -> bool {
        self.follows_engine || self.source.is_current()
    }

    /// Whether no better frame will come for the last [`Self::fetch`].
    pub fn is_settled(&self) -> bool {
        self.source.is_settled()
    }

    /// Waits for the best frame that there will be at the play head.
    pub async fn wait_for_frame(
        &mut self,
        motion: Motion,
        derivatives: Derivatives,
        messages: &mut Messages,
    ) {
        assert_off_window_thread();
        until(|| {
            self.fetch(motion, derivatives, messages);
            self.is_settled()
        })
        .await;
    }

    pub fn motion(&self) -> Motion {
        match self.timeline {
            Timeline { is_playing: false, .. } => Motion::Paused,
            Timeline { is_reversed, speed, .. } => {
                Motion::Playing(if is_reversed { -speed } else { speed })
            }
        }
    }

    /// Takes over the play head of another recording, as far as this one goes.
    pub fn take_timeline(&mut self, timeline: &Timeline) {
        self.timeline = timeline.clone();
        self.seek_within(timeline.time());
    }

    /// Moves the play head, which another playback's decides, to a time or else to the end.
    pub fn seek_within(&mut self, time: f64) {
        self.timeline.set_end(self.end_time());
        self.timeline.seek(time);
        self.follows_engine = self.live_frame.is_some() && self.timeline.is_at_end();
    }

    /// That of the engine, if there is one.
    pub fn end_time(&self) -> f64 {
        self.live_frame.as_ref().map_or(self.recording().end_time(), Frame::time)
    }

    pub fn follows_engine(&self) -> bool {
        self.follows_engine
    }

    /// Takes a live engine's latest frame, and shows it unless the user has gone back in time.
    pub fn set_live_frame(&mut self, frame: Option<Frame>) {
        let is_leaving = self.timeline.is_playing && self.timeline.is_reversed;
        self.follows_engine = frame.is_some() && self.timeline.is_at_end() && !is_leaving;
        self.live_frame = frame;
    }

    /// Where a live engine's bodies have just been, which its file does not have yet.
    pub fn live_samples(&self) -> &Samples {
        &self.live_samples
    }

    pub fn set_live_samples(&mut self, samples: Samples) {
        self.live_samples = samples;
    }

    /// Goes on with another recording of the same scene, such as a fork.
    pub fn switch_to(&mut self, source: FrameSource) {
        (self.source, self.event_search) = (source, EventSearch::default());
    }

    /// Takes in what has been written to the file. Returns false if it now holds another run.
    pub fn refresh(&mut self) -> bool {
        self.source.refresh()
    }

    /// Moves the play head by the clock, and the frame after it.
    pub fn advance(&mut self, seconds: f64, derivatives: Derivatives, messages: &mut Messages) {
        let live_time = self.live_frame.as_ref().map(Frame::time);
        if let Some(time) = live_time.filter(|_| self.follows_engine) {
            return self.timeline.set_live_time(time);
        }
        self.timeline.set_end(self.end_time());
        self.timeline.is_growing = live_time.is_some() || !self.recording().is_complete();
        self.timeline.advance(seconds);
        self.fetch(self.motion(), derivatives, messages);
    }

    /// Brings the frame as near to the play head as is possible without waiting.
    pub fn fetch(&mut self, motion: Motion, derivatives: Derivatives, messages: &mut Messages) {
        self.source
            .update(FrameRequest { time: self.timeline.time(), motion, derivatives }, messages);
    }

    /// Pauses at the next stored frame, or the one before.
    pub fn step_frame(&mut self, is_back: bool) {
        let (recording, now) = (self.recording(), self.timeline.time());
        let time = match is_back {
            true => recording.frame_time(recording.frames_before(now).saturating_sub(1)),
            false => {
                Some(recording.frame_time(recording.frame_at(now).map_or(0, |frame| frame + 1)))
                    .filter(|&next| next > now)
                    .unwrap_or(self.timeline.end())
            }
        };
        self.timeline.stop_at(time);
    }

    /// Asks to pause at the next event, or the one before.
    pub fn step_event(&mut self, is_back: bool) {
        self.event_search.step(self.source.recording(), &self.timeline, is_back);
    }

    /// Pauses at the event that [`Self::step_event`] asked for, once it is found.
    pub fn finish_event_step(&mut self, messages: &mut Messages) {
        self.event_search.update(self.source.recording(), &mut self.timeline, messages);
    }
}

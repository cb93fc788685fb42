//! One open scene: its recording, how it is shown, and the engine that may be writing it.

use std::path::Path;
use std::time::Duration;

use reprise_formats::platform;
use reprise_formats::scenario::Scenario;
use reprise_formats::scenario::view::{ColorBy, View};
use reprise_sim::analysis::review;
use reprise_sim::session::Output;
use reprise_sim::{Machine, Warning};

use crate::error::Result;
use crate::job::{Job, take_finished};
use crate::live::Live;
use crate::load;
use crate::messages::Messages;
use crate::playback::Playback;
use crate::playback::source::{Derivatives, FrameSource, Motion};
use crate::scene::scene_view::SceneView;

/// For how long a recording that is opened is replayed, to find what its run warned of.
const REVIEW_EFFORT: Duration = Duration::from_secs(3);

/// Keeps its parts in step. Tools, panels and the renderer take only the parts that they need.
pub struct ViewerState {
    pub playback: Playback,
    pub scene: SceneView,
    pub live: Live,
    pub messages: Messages,
    /// Opens the new run that has replaced the file.
    reopening: Option<Job<Result<Self>>>,
    review: Option<Job<Vec<Warning>>>,
}

impl ViewerState {
    /// Opens a recording, paused at its start, with its own `[view]` unless another is given.
    pub fn open(path: &Path, view: Option<View>, machine: &Machine) -> Result<Self> {
        let source = FrameSource::open(path, machine)?;
        let (reader, mut messages) = (source.recording().reader(), Messages::default());
        let scenario = reader.scenario().inspect_err(|error| messages.warn(error)).ok();
        let own_view = scenario.map(|scenario| View::from_table(&scenario.view)).transpose()?;
        let view = view.or(own_view).unwrap_or_default();
        let speed = view.speed.unwrap_or_else(|| default_speed(scenario, reader.end_time()));
        Ok(Self {
            scene: SceneView::new(source.frame().clone(), view, speed),
            playback: Playback::new(source, speed, machine),
            live: Live::default(),
            messages,
            reopening: None,
            review: None,
        })
    }

    /// Builds a scene, and plays it live into a new recording.
    pub fn start_live(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<Self> {
        let session = load::new_session(scenario, output, machine)?;
        let mut state = Self::open(&output.path, None, machine)?;
        state.playback.timeline.is_playing = true;
        state.live = Live::start(session);
        Ok(state)
    }

    /// Shows what the run warned of, once that has been found. A live run warns as it goes.
    pub fn start_review(&mut self) {
        let recording = self.playback.recording().clone();
        self.review = Some(Job::spawn(move || review::warnings(recording.reader(), REVIEW_EFFORT)));
    }

    pub fn warn_if_unfinished(&mut self) {
        let recording = self.playback.recording();
        if !recording.is_complete() {
            let (path, end) = (recording.path().display(), recording.end_time());
            self.messages.warn(format!(
                "{path} is unfinished, or still being written; it reaches t = {end}"
            ));
        }
    }

    /// Moves on by `seconds` of the clock, without waiting. Returns whether the recording is now
    /// another one, which makes all that was derived from it stale.
    pub fn update(&mut self, seconds: f64, wants_engine_copy: bool) -> bool {
        let accelerations = self.derivatives().accelerations;
        let Self { live, playback, messages, .. } = self;
        let is_switched = live.update(playback, messages, accelerations, wants_engine_copy);
        let is_reopened = self.refresh();
        take_finished(&mut self.review).into_iter().flatten().for_each(|it| self.messages.warn(it));
        let derivatives = self.derivatives();
        if !self.live.is_opening() {
            self.playback.advance(seconds, derivatives, &mut self.messages);
        } else if self.playback.frame().time() != self.playback.timeline.time() {
            self.playback.fetch(Motion::Paused, derivatives, &mut self.messages);
        }
        self.scene.show(self.playback.frame().clone());
        is_switched || is_reopened
    }

    /// Waits for the best frame that there will be at the play head.
    pub fn wait_for_frame(&mut self, motion: Motion) {
        load::assert_off_window_thread();
        loop {
            self.playback.fetch(motion, self.derivatives(), &mut self.messages);
            self.scene.show(self.playback.frame().clone());
            if self.playback.is_settled() {
                return;
            }
            platform::sleep(Duration::from_millis(1));
        }
    }

    pub fn apply_view(&mut self, view: View) {
        self.playback.timeline.speed = view.speed.unwrap_or(self.playback.timeline.speed);
        self.scene.set_view(view);
    }

    /// The view with the current camera and speed.
    pub fn current_view(&self) -> View {
        let (camera, speed) = (self.scene.camera.viewpoint(), Some(self.playback.timeline.speed));
        View { camera, speed, ..self.scene.view.clone() }
    }

    fn derivatives(&self) -> Derivatives {
        let is_inspected = self.scene.selected.is_some();
        let velocities = is_inspected || self.scene.view.color == ColorBy::Speed;
        Derivatives { velocities, accelerations: is_inspected }
    }

    /// Follows the file. If another run has replaced it, this starts afresh and returns true.
    fn refresh(&mut self) -> bool {
        let is_replaced = !self.playback.refresh();
        let path = self.playback.recording().path();
        if self.live.has_engine() {
            self.reopening = None;
        } else if is_replaced && self.reopening.is_none() {
            let (path, machine) = (path.to_owned(), self.playback.machine().clone());
            self.reopening = Some(Job::spawn(move || Self::open(&path, None, &machine)));
        }
        // Until the new run has a frame it does not open, and the next refresh tries again.
        let Some(Ok(mut fresh)) = take_finished(&mut self.reopening) else { return false };
        fresh.messages.info(format!("{} has changed", path.display()));
        fresh.start_review();
        fresh.playback.timeline.is_playing = true;
        fresh.scene.camera.set_viewport(self.scene.camera.viewport);
        *self = fresh;
        true
    }
}

/// Thirty frames a second, as long as the whole run then takes from ten seconds to two minutes.
fn default_speed(scenario: Option<&Scenario>, end: f64) -> f64 {
    let by_frames = scenario.and_then(|scenario| scenario.record.interval).map(|step| 30.0 * step);
    let speed = by_frames.unwrap_or(end / 20.0);
    let speed = match scenario.and_then(|scenario| scenario.run.duration) {
        Some(duration) if duration > 0.0 => speed.clamp(duration / 120.0, duration / 10.0),
        _ => speed,
    };
    if speed > 0.0 { speed } else { 1.0 }
}

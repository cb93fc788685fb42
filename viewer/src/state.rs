//! One open scene: its recording, how it is shown, and the engine that may be writing it.

use std::path::Path;
use std::time::Duration;

use reprise_formats::scenario::Scenario;
use reprise_formats::scenario::view::{ColorBy, View, ViewChanges};
use reprise_sim::Machine;
use reprise_sim::analysis::review;
use reprise_sim::cli::options::Instant;
use reprise_sim::session::Output;

use crate::comparison::{Comparison, Layout};
use crate::error::{Error, Result};
use crate::isolate;
use crate::job::{Job, block_on, take_finished, until};
use crate::live::{EngineEvent, EngineSettings, Live};
use crate::load::{self, ScenarioSource};
use crate::messages::Messages;
use crate::playback::Playback;
use crate::playback::revision::RecordingRevision;
use crate::playback::source::{Derivatives, FrameSource, Motion};
use crate::render::Picture;
use crate::render::layers::Layers;
use crate::scene::arrows::Vector;
use crate::scene::camera::Viewport;
use crate::scene::scene_view::SceneView;
use crate::scene::trail_samples::Sampling;
use crate::takes::{Shown, Takes};

/// For how long a recording that is opened is replayed, to find what its run warned of.
const REVIEW_EFFORT: Duration = Duration::from_secs(3);

/// Keeps its parts in step. Tools, panels and the renderer take only the parts that they need.
pub struct ViewerState {
    pub playback: Playback,
    pub scene: SceneView,
    pub live: Live,
    pub messages: Messages,
    pub takes: Takes,
    pub comparison: Option<Comparison>,
    /// For whenever there is a comparison.
    pub layout: Layout,
    /// The part of the window that shows the scene, or both scenes.
    area: Viewport,
    /// Opens the new run that has replaced the file.
    reopening: Option<Job<Result<Self>>>,
    review: Option<Job<Vec<String>>>,
}

impl ViewerState {
    /// Opens a recording, paused at its start, with its own `[view]` and any changes to that.
    pub fn open(path: &Path, changes: Option<&ViewChanges>, machine: &Machine) -> Result<Self> {
        let source = FrameSource::open(path, machine)?;
        let (reader, mut messages) = (source.recording().reader(), Messages::default());
        let scenario = reader.scenario().inspect_err(|error| messages.warn(error)).ok();
        let own_view = scenario.map(|scenario| View::from_table(&scenario.view)).transpose()?;
        let own_view = own_view.unwrap_or_default();
        let view = changes.map(|changes| changes.apply_to(&own_view)).unwrap_or(own_view);
        let speed = view.speed.unwrap_or_else(|| default_speed(scenario, reader.end_time()));
        let (tree, warnings) = load::takes(reader);
        warnings.iter().for_each(|warning| messages.warn(warning));
        let scene = SceneView::new(source.frame().clone(), view, speed);
        Ok(Self {
            takes: Takes::new(tree),
            comparison: None,
            layout: Layout::Ghost,
            area: scene.camera.viewport,
            scene,
            playback: Playback::new(source, speed, machine),
            live: Live::default(),
            messages,
            reopening: None,
            review: None,
        })
    }

    /// Builds a scene, and plays it live into a new recording. The user makes its demo inputs.
    pub async fn start_live(
        source: ScenarioSource,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self> {
        let live = Live::start(source, output.clone(), machine).await?;
        let mut state = Self { live, ..Self::open(&output.path, None, machine)? };
        state.playback.timeline.is_playing = true;
        Ok(state)
    }

    /// Takes up a session that a viewer left unfinished, paused at the end of this take.
    pub async fn recover(path: &Path, machine: &Machine) -> Result<Self> {
        let mut state = Self::open(path, None, machine)?;
        match Live::attach(&state.playback).await {
            Ok(live) => {
                state.live = live;
                state.takes.adopt_all();
            }
            Err(error) => state.messages.warn(error),
        }
        state.playback.timeline.seek(state.playback.end_time());
        Ok(state)
    }

    /// Opens another recording on the same play head.
    pub fn compare_with(&mut self, path: &Path) -> Result<()> {
        let mut warnings = Vec::new();
        let path = self.takes.include(&load::recording(path)?, &mut warnings);
        warnings.iter().for_each(|warning| self.messages.warn(warning));
        if path == self.playback.recording().path() {
            return Err(Error::Message(format!("{} is given twice", path.display())));
        }
        let (machine, speed) = (self.playback.machine(), self.playback.timeline.speed);
        let other = Playback::new(FrameSource::open(&path, machine)?, speed, machine);
        self.comparison =
            Some(Comparison::new(&self.playback, &self.scene, other, Live::default())?);
        Ok(())
    }

    /// Shows what the runs warned of, once that has been found. A live run warns as it goes.
    pub fn start_review(&mut self) {
        let (recordings, machine) = (self.recordings(), self.playback.machine().clone());
        self.review = Some(Job::spawn_async(async move || {
            let found = isolate::call(|it, _| Ok(warnings_of(it)), recordings, &machine).await;
            found.unwrap_or_else(|error| vec![error.to_string()])
        }));
    }

    /// The one that is shown, and the one that is compared.
    pub fn recordings(&self) -> Vec<RecordingRevision> {
        let other = self.comparison.as_ref().map(|other| &other.playback);
        [&self.playback].into_iter().chain(other).map(|it| it.recording().clone()).collect()
    }

    pub fn warn_if_unfinished(&mut self) {
        for recording in self.recordings().iter().filter(|recording| !recording.is_complete()) {
            let (path, end) = (recording.path().display(), recording.end_time());
            self.messages.warn(format!(
                "{path} is unfinished, or still being written; it reaches t = {end}"
            ));
        }
    }

    /// Moves on by `seconds` of the clock, without waiting. Returns whether the recording is now
    /// another one, which makes all that was derived from it stale.
    pub fn update(&mut self, seconds: f64, wants_engine_copy: bool) -> bool {
        let event = self.live.receive(&mut self.playback, &mut self.messages);
        let is_opened = matches!(event, Some(EngineEvent::Opened(_)));
        let Self { playback, live, comparison, scene, messages, takes, .. } = self;
        let is_switched =
            takes.update(event, &mut Shown { playback, live, comparison, scene, messages });
        let is_reopened = self.refresh();
        take_finished(&mut self.review).into_iter().flatten().for_each(|it| self.messages.warn(it));

        let (derivatives, is_live) = (self.derivatives(), self.playback.follows_engine());
        let must_wait = self.comparison.as_ref().is_some_and(Comparison::is_behind);
        let timeline = &self.playback.timeline;
        self.live.configure(EngineSettings {
            speed: (is_live && timeline.is_playing && !must_wait).then_some(timeline.speed),
            until: None,
            wants_accelerations: is_live && derivatives.accelerations,
            wants_copy: wants_engine_copy,
            trails: Sampling::of(&self.scene),
        });
        if !self.live.is_opening() {
            self.playback.advance(seconds, derivatives, &mut self.messages);
        } else if self.playback.frame().time() != self.playback.timeline.time() {
            self.playback.fetch(Motion::Paused, derivatives, &mut self.messages);
        }
        let frame = match &mut self.comparison {
            Some(other) => other.follow(&self.playback, derivatives, &mut self.messages),
            None => Some(self.playback.frame().clone()),
        };
        self.scene.show(frame.unwrap_or_else(|| self.scene.frame().clone()));
        is_opened || is_switched || is_reopened
    }

    /// Waits for the best frame that there will be at the play head.
    pub fn wait_for_frame(&mut self, motion: Motion) {
        load::assert_off_window_thread();
        block_on(until(|| self.poll_frame(motion)));
    }

    /// Shows the best frame that there will be at the play head, or returns false until it has come.
    pub fn poll_frame(&mut self, motion: Motion) -> bool {
        self.show_if(Playback::is_settled, motion)
    }

    /// A recording opens with its first frame, which is not to be seen if the play head is
    /// elsewhere. This waits for stored frames only, as an exact replay can take long.
    pub async fn reach_play_head(&mut self) {
        if self.scene.frame().time() != self.playback.timeline.time() {
            until(|| self.show_if(Playback::is_current, Motion::Paused)).await;
        }
    }

    /// Fetches the frames at the play head, and shows them if each take is ready.
    fn show_if(&mut self, is_ready: fn(&Playback) -> bool, motion: Motion) -> bool {
        let (derivatives, time) = (self.derivatives(), self.playback.timeline.time());
        self.playback.fetch(motion, derivatives, &mut self.messages);
        let is_paired = self.comparison.as_mut().is_none_or(|other| {
            other.seek(time, motion, derivatives, &mut self.messages);
            is_ready(&other.playback)
        });
        let is_shown = is_paired && is_ready(&self.playback);
        if is_shown {
            self.scene.show(self.playback.frame().clone());
        }
        is_shown
    }

    /// The time that an argument such as `--at` stands for, if each recording has it.
    pub fn time_of(&self, instant: Instant) -> Result<f64> {
        let own = self.playback.recording();
        let Some(other) = self.comparison.as_ref().map(|other| other.playback.recording()) else {
            return own.time_of(instant);
        };
        let instant = Instant::At(instant.of(own.end_time().min(other.end_time())));
        other.time_of(instant).and(own.time_of(instant))
    }

    pub fn area(&self) -> Viewport {
        self.area
    }

    pub fn set_area(&mut self, area: Viewport) {
        self.area = area;
        self.scene.camera.set_viewport(self.halves().map_or(area, |[left, _]| left));
    }

    /// The viewports of two takes that are side by side.
    pub fn halves(&self) -> Option<[Viewport; 2]> {
        (self.comparison.is_some() && self.layout == Layout::Split).then(|| self.area.halves())
    }

    /// Brings all that is drawn up to date. Returns whether it must be drawn again.
    pub fn update_layers(&mut self, layers: &mut Layers) -> bool {
        self.set_area(self.area);
        let own_viewport = self.halves().map(|[_, right]| right);
        let other =
            self.comparison.as_mut().map(|other| other.update_layers(&self.scene, own_viewport));
        layers.update(&self.scene, &self.playback) | (other == Some(true))
    }

    pub fn pictures<'a>(&'a self, layers: &'a Layers) -> Vec<Picture<'a>> {
        let own = Picture { scene: &self.scene, layers, ghost: None };
        let Some(other @ Comparison { scene, layers, .. }) = &self.comparison else {
            return vec![own];
        };
        match self.layout {
            Layout::Split => vec![own, Picture { scene, layers, ghost: None }],
            Layout::Ghost => {
                vec![Picture { ghost: (!other.has_ended()).then_some((scene, layers)), ..own }]
            }
        }
    }

    /// Ends the recordings, once all that was asked of the takes is done.
    pub async fn finish(&mut self) -> Result<()> {
        until(|| {
            let is_busy = self.live.is_opening() || self.takes.is_busy();
            if is_busy {
                self.update(0.0, false);
            }
            !is_busy
        })
        .await;
        let other = match self.comparison.take() {
            Some(mut other) => other.live.finish().await,
            None => Ok(()),
        };
        self.live.finish().await.and(other)
    }

    pub fn change_view(&mut self, changes: &ViewChanges) {
        self.set_view(changes.apply_to(&self.current_view()));
    }

    pub fn set_view(&mut self, view: View) {
        let (before, camera) = (self.current_view(), self.scene.camera);
        let framing = |view: &View| (view.camera, view.table, view.compress_beyond);
        let keeps_camera = framing(&view) == framing(&before);
        self.playback.timeline.speed = view.speed.unwrap_or(self.playback.timeline.speed);
        self.scene.set_view(view);
        if keeps_camera {
            self.scene.camera = camera;
        }
    }

    /// The view with the current camera and speed.
    pub fn current_view(&self) -> View {
        let SceneView { view, camera, .. } = &self.scene;
        let camera = if self.scene.follows_path() { view.camera } else { camera.viewpoint() };
        View { camera, speed: Some(self.playback.timeline.speed), ..view.clone() }
    }

    fn derivatives(&self) -> Derivatives {
        let is_inspected = self.scene.selected.is_some();
        let has = |vector: Vector| is_inspected || vector.is_among(self.scene.view.arrows);
        let view = &self.scene.view;
        let velocities = has(Vector::Velocity) || view.color == ColorBy::Speed || view.orbits;
        Derivatives { velocities, accelerations: has(Vector::Force) }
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
        fresh.set_area(self.area);
        *self = fresh;
        true
    }
}

fn warnings_of(recordings: Vec<RecordingRevision>) -> Vec<String> {
    let mut found = Vec::new();
    for recording in &recordings {
        let path = recording.path().display();
        let of = if recordings.len() > 1 { format!("{path}: ") } else { String::new() };
        let warnings = review::warnings(recording.reader(), REVIEW_EFFORT);
        found.extend(warnings.iter().map(|warning| format!("{of}{warning}")));
    }
    found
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

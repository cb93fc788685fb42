//! One open recording and how it is being looked at: what tools, panels and the renderer share.

use std::path::Path;

use macroquad::math::DVec3;
use reprise_formats::scenario::view::{ColorBy, View};
use reprise_formats::scenario::{BodyRef, Scenario};
use reprise_formats::snapshot::BodyId;
use reprise_sim::Machine;

use crate::controls::Controls;
use crate::error::Result;
use crate::job::{Job, take_finished};
use crate::load::assert_off_window_thread;
use crate::messages::Messages;
use crate::playback::event_search::EventSearch;
use crate::playback::revision::RecordingRevision;
use crate::playback::source::{FrameRequest, FrameSource, Motion};
use crate::playback::timeline::Timeline;
use crate::scene::bounds::Bounds;
use crate::scene::camera::{Camera, Ray};
use crate::scene::frame::Frame;
use crate::scene::geometry::Color;
use crate::scene::overlay::Overlay;
use crate::scene::projection::{Ball, BodyProjection};

/// How far, in points, a click may miss a small body.
const PICK_TOLERANCE: f64 = 8.0;

pub struct ViewerState {
    /// What is drawn.
    pub frame: Frame,
    /// While there is one, it is drawn in place of the recording and the head stays at its time.
    pub live_frame: Option<Frame>,
    /// The time of a live engine, which is ahead of its recording.
    pub live_time: Option<f64>,
    pub view: View,
    pub projection: BodyProjection,
    pub camera: Camera,
    pub timeline: Timeline,
    pub controls: Controls,
    pub selected: Option<BodyId>,
    pub overlay: Overlay,
    pub messages: Messages,
    pub machine: Machine,
    /// The scene at its start.
    pub initial_bounds: Bounds,
    pub initial_count: usize,
    /// The speed that the view opened with.
    pub base_speed: f64,
    /// Goes up whenever the recording becomes another one.
    pub generation: u64,
    default_projection: BodyProjection,
    source: FrameSource,
    event_search: EventSearch,
    /// Opens the new run that has replaced the file.
    reopening: Option<Job<Result<Self>>>,
}

impl ViewerState {
    /// Opens a recording, paused at its start, with its own `[view]` unless another is given.
    pub fn open(path: &Path, view: Option<View>, machine: &Machine) -> Result<Self> {
        let source = FrameSource::open(path, machine)?;
        let reader = source.recording().reader();
        let frame = source.frame().clone();
        let mut messages = Messages::default();
        let scenario = reader.scenario().inspect_err(|error| messages.warn(error)).ok();
        let own_view = scenario.map(|scenario| View::from_table(&scenario.view)).transpose()?;
        let view = view.or(own_view).unwrap_or_default();
        let speed = view.speed.unwrap_or_else(|| default_speed(scenario, reader.end_time()));
        let initial_bounds = Bounds::of(&frame);
        let default_projection = BodyProjection::for_scene(&frame, &initial_bounds);
        let mut timeline = Timeline::new(reader.end_time(), speed);
        timeline.is_growing = !reader.is_complete();
        Ok(Self {
            initial_count: frame.bodies.len(),
            frame,
            live_frame: None,
            live_time: None,
            projection: default_projection.adjusted(&view),
            camera: Camera::new(reader.dimensions(), initial_bounds, &view.camera),
            view,
            timeline,
            controls: Controls::default(),
            selected: None,
            overlay: Overlay::default(),
            messages,
            machine: machine.clone(),
            initial_bounds,
            base_speed: speed,
            generation: 0,
            default_projection,
            source,
            event_search: EventSearch::default(),
            reopening: None,
        })
    }

    pub fn recording(&self) -> &RecordingRevision {
        self.source.recording()
    }

    /// Pauses at the next event, or the one before, once it is found.
    pub fn step_event(&mut self, is_back: bool) {
        self.event_search.step(self.source.recording(), &self.timeline, is_back);
    }

    /// Moves the play head to an event that [`Self::step_event`] asked for.
    pub fn finish_event_step(&mut self) {
        self.event_search.update(self.source.recording(), &mut self.timeline, &mut self.messages);
    }

    pub fn warn_if_unfinished(&mut self) {
        if !self.recording().is_complete() {
            let (path, end) = (self.recording().path().display(), self.recording().end_time());
            self.messages.warn(format!(
                "{path} is unfinished, or still being written; it reaches t = {end}"
            ));
        }
    }

    /// Goes on with another recording of the same scene, such as a fork.
    pub fn switch_to(&mut self, source: FrameSource) {
        (self.source, self.event_search) = (source, EventSearch::default());
        self.generation += 1;
    }

    /// Takes in what has been written to the file, which may be a new run by now.
    pub fn refresh(&mut self) {
        let is_replaced = !self.source.refresh();
        if self.live_time.is_some() {
            self.reopening = None;
        } else if is_replaced && self.reopening.is_none() {
            let (path, machine) = (self.recording().path().to_owned(), self.machine.clone());
            self.reopening = Some(Job::spawn(move || Self::open(&path, None, &machine)));
        }
        // Until the new run has a frame it does not open, and the next refresh tries again.
        if let Some(Ok(mut fresh)) = take_finished(&mut self.reopening) {
            fresh.messages.info(format!("{} has changed", self.recording().path().display()));
            fresh.timeline.is_playing = true;
            fresh.generation = self.generation + 1;
            fresh.camera.set_viewport(self.camera.viewport);
            *self = fresh;
        }
    }

    /// Moves the head by the clock, and the frame after it.
    pub fn advance(&mut self, seconds: f64) {
        if let Some(frame) = self.live_frame.clone() {
            self.timeline.set_live_time(frame.time());
            return self.show(frame);
        }
        self.timeline.set_end(self.live_time.unwrap_or(self.recording().end_time()));
        self.timeline.is_growing = !self.recording().is_complete();
        self.timeline.advance(seconds);
        let Timeline { is_playing, is_reversed, speed, .. } = self.timeline;
        let speed = if is_reversed { -speed } else { speed };
        self.fetch(if is_playing { Motion::Playing(speed) } else { Motion::Paused });
    }

    /// Brings the frame as near to the head as is possible without waiting.
    pub fn fetch(&mut self, motion: Motion) {
        let accelerations = self.selected.is_some();
        let velocities = accelerations || self.view.color == ColorBy::Speed;
        let request =
            FrameRequest { time: self.timeline.time(), motion, velocities, accelerations };
        self.source.update(request, &mut self.messages);
        self.show(self.source.frame().clone());
    }

    /// Waits for the best frame that there will be for the head.
    pub fn wait_for_frame(&mut self, motion: Motion) {
        assert_off_window_thread();
        self.fetch(motion);
        while !self.source.is_settled() {
            std::thread::sleep(std::time::Duration::from_millis(1));
            self.fetch(motion);
        }
    }

    /// How a body is drawn, if it is.
    pub fn ball_of(&self, id: BodyId) -> Option<Ball> {
        self.projection.ball(&self.frame.bodies, self.frame.bodies.row_of(id)?)
    }

    /// Draws a circle a little way round a ball.
    pub fn ring(&mut self, ball: Ball, color: Color) {
        let radius = ball.radius + 5.0 * self.camera.units_per_point(ball.center);
        self.overlay.outline(&self.camera, Ball { radius, ..ball }, color, 1.5);
    }

    fn show(&mut self, frame: Frame) {
        self.frame = frame;
        self.projection = self.default_projection.adjusted(&self.view);
        if let Some(position) = self.followed().and_then(|id| self.frame.position_of(id)) {
            self.camera.move_to(position);
        }
    }

    pub fn followed(&self) -> Option<BodyId> {
        self.frame.id_of(self.view.follow.as_ref()?)
    }

    pub fn follow(&mut self, id: Option<BodyId>) {
        let name = |id| self.frame.names.get(&id).cloned();
        self.view.follow = id.map(|id| name(id).map_or(BodyRef::Id(id), BodyRef::Name));
    }

    /// Shows the whole scene as it is now.
    pub fn fit(&mut self) {
        self.view.follow = None;
        self.camera.fit(Bounds::of(&self.frame));
    }

    pub fn apply_view(&mut self, view: View) {
        let viewport = self.camera.viewport;
        self.camera = Camera::new(self.recording().dimensions(), self.initial_bounds, &view.camera);
        self.camera.set_viewport(viewport);
        self.timeline.speed = view.speed.unwrap_or(self.timeline.speed);
        self.view = view;
    }

    /// The view with the present camera and speed.
    pub fn current_view(&self) -> View {
        let (camera, speed) = (self.camera.viewpoint(), Some(self.timeline.speed));
        View { camera, speed, ..self.view.clone() }
    }

    /// How much of the past a trail shows.
    pub fn trail_length(&self) -> f64 {
        self.view.trail_length.unwrap_or(1.5 * self.base_speed)
    }

    /// The line of sight through the pointer.
    pub fn ray(&self) -> Ray {
        self.camera.ray(self.controls.pointer)
    }

    /// What the pointer is on, in the plane through `through` that faces the camera.
    pub fn pointer_at(&self, through: DVec3) -> DVec3 {
        self.camera.unproject(self.controls.pointer, through)
    }

    /// The first body under the pointer, or else the one that it misses most narrowly.
    pub fn pick(&self) -> Option<BodyId> {
        let (Ray { origin, direction }, bodies) = (self.ray(), &self.frame.bodies);
        let at_eye = self.camera.units_per_point(origin);
        let per_span = self.camera.units_per_point(origin + direction * self.camera.span) - at_eye;
        let candidates = (0..bodies.len()).filter_map(|row| {
            let ball = self.projection.ball(bodies, row)?;
            let along = (ball.center - origin).dot(direction);
            let across = (ball.center - origin).distance(direction * along);
            let miss = (across - ball.radius) / (at_eye + per_span * along / self.camera.span);
            let depth = along - (ball.radius.powi(2) - across.powi(2)).max(0.0).sqrt();
            (along > 0.0 && miss <= PICK_TOLERANCE).then_some((
                miss.max(0.0),
                depth,
                bodies.ids[row],
            ))
        });
        candidates.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., id)| id)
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

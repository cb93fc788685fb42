//! A second take that follows the play head of the first.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reprise_formats::platform::Instant;

use crate::error::{Error, Result};
use crate::history::divergence::{PartingFinder, parting_finder};
use crate::live::{EngineSettings, Live};
use crate::messages::Messages;
use crate::playback::Playback;
use crate::playback::source::{Derivatives, Motion};
use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::scene::frame::Frame;
use crate::scene::scene_view::SceneView;
use crate::scene::trail_samples::Sampling;

/// Once a frame has waited this long for its partner, the first take's engine waits too.
const MAX_WAIT: Duration = Duration::from_millis(100);
/// An engine that is more seconds of playing behind than this catches up unseen.
const MAX_LAG: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Layout {
    /// Faintly, over the first
    Ghost,
    /// Side by side
    Split,
}

pub struct Comparison {
    pub playback: Playback,
    /// If it has an engine, that keeps up with a live first take.
    pub live: Live,
    pub scene: SceneView,
    pub layers: Layers,
    pub parting: PartingFinder,
    /// The partner of the first take's frame that is shown.
    frame: Frame,
    /// A frame of the first take that has no partner yet, and since when.
    waiting: Option<(Frame, Instant)>,
    has_ended: bool,
}

impl Comparison {
    pub fn new(
        first: &Playback,
        scene: &SceneView,
        playback: Playback,
        live: Live,
    ) -> Result<Self> {
        let [a, b] = [first.recording(), playback.recording()];
        if a.dimensions() != b.dimensions() {
            return Err(Error::Message(format!(
                "cannot compare {}, in {} dimensions, with {}, in {}",
                a.path().display(),
                a.dimensions(),
                b.path().display(),
                b.dimensions()
            )));
        }
        let (frame, machine) = (playback.frame().clone(), first.machine());
        let (scene, parting) = (scene.twin(frame.clone(), None), parting_finder(machine));
        let layers = Layers::new(&scene, machine);
        Ok(Self { playback, live, scene, layers, parting, frame, waiting: None, has_ended: false })
    }

    pub fn path(&self) -> &Path {
        self.playback.recording().path()
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Whether the play head is past all that it has.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn is_behind(&self) -> bool {
        self.waiting.as_ref().is_some_and(|(_, since)| since.elapsed() > MAX_WAIT)
    }

    /// Returns a frame of `first` once it has its own for the same time. If each were shown as it
    /// came, a ghost would be out of place where the takes agree.
    pub fn follow(
        &mut self,
        first: &Playback,
        derivatives: Derivatives,
        messages: &mut Messages,
    ) -> Option<Frame> {
        self.live.receive(&mut self.playback, messages);
        self.parting.update([first.recording().clone(), self.playback.recording().clone()]);
        let mut paired: Option<Frame> = None;
        while !paired.as_ref().is_some_and(|it| Arc::ptr_eq(&it.bodies, &first.frame().bodies)) {
            let (waiting, _) =
                self.waiting.get_or_insert_with(|| (first.frame().clone(), Instant::now()));
            let time = waiting.time();
            if !self.fetch(time, first, derivatives, messages) {
                break;
            }
            self.keep_frame(time);
            paired = self.waiting.take().map(|(frame, _)| frame);
        }
        paired
    }

    /// Brings its frame as near to `time` as is possible without waiting.
    pub fn seek(
        &mut self,
        time: f64,
        motion: Motion,
        derivatives: Derivatives,
        messages: &mut Messages,
    ) {
        self.playback.seek_within(time);
        self.playback.fetch(motion, derivatives, messages);
        self.keep_frame(time);
    }

    /// Takes the look of `first`. Returns whether it must be drawn again.
    pub fn update_layers(&mut self, first: &SceneView, own_viewport: Option<Viewport>) -> bool {
        self.scene = first.twin(self.frame.clone(), own_viewport);
        if own_viewport.is_some() {
            self.scene.ring_selected(first.selected);
        }
        self.layers.update(&self.scene, &self.playback)
    }

    /// Returns whether it has the frame for `time`, or will have none soon.
    fn fetch(
        &mut self,
        time: f64,
        first: &Playback,
        derivatives: Derivatives,
        messages: &mut Messages,
    ) -> bool {
        let (speed, lag) = (first.timeline.speed, time - self.playback.end_time());
        let runs_on = first.follows_engine() && self.live.has_engine() && lag > 0.0;
        self.live.configure(EngineSettings {
            speed: runs_on.then_some(speed),
            until: runs_on.then_some(time),
            wants_accelerations: derivatives.accelerations,
            wants_copy: false,
            trails: Sampling::of(&self.scene),
        });
        self.playback.timeline.is_playing = first.timeline.is_playing;
        self.playback.seek_within(time);
        if !self.playback.follows_engine() {
            self.playback.fetch(first.motion(), derivatives, messages);
        }
        if runs_on { lag > MAX_LAG * speed } else { self.playback.is_current() }
    }

    fn keep_frame(&mut self, time: f64) {
        self.has_ended = time > self.playback.end_time() * (1.0 + 1e-12);
        self.frame = self.playback.frame().clone();
    }
}

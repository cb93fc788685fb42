//! One scene in the window: its state, tools and panels, updated and drawn once a frame.

mod keeping;
mod keys;
mod saving;
mod sharing;

use egui::Context;
use keeping::Temporary;
use macroquad::math::DVec2;
use reprise_formats::scenario::view::Tool;
use reprise_formats::take_list::family_name;
use sharing::Sharing;

use super::file_jobs::FileJobs;
use crate::error::Result;
use crate::render::layers::Layers;
use crate::render::{Picture, Renderer};
use crate::scene::camera::Viewport;
use crate::state::ViewerState;
use crate::tools::controls::Controls;
use crate::tools::{Tools, navigate};
use crate::ui::{Panels, Request, UiContext};

/// After this many slow frames in a row, moving pictures are no longer supersampled.
const SLOW_FRAMES: u32 = 4;
const SLOW_FRAME_SECONDS: f64 = 0.025;
/// A picture counts as still after this many seconds.
const STILL_SECONDS: f64 = 0.3;

pub struct Player {
    pub state: ViewerState,
    /// Requests from keys and buttons, which the main loop takes.
    pub requests: Vec<Request>,
    layers: Layers,
    tools: Tools,
    panels: Panels,
    file_jobs: FileJobs,
    temporary: Option<Temporary>,
    sharing: Sharing,
    is_laid_out: bool,
    /// How many pictures were last drawn, and whether with a ghost.
    parts: (usize, bool),
    slow_frames: u32,
    /// For how long a picture that is not supersampled has been shown.
    coarse_seconds: Option<f64>,
}

impl Player {
    pub fn new(mut state: ViewerState) -> Self {
        // Whoever throws a lone ball wants to see its numbers.
        if let ([only], Tool::Throw) = (&state.scene.frame().bodies.ids[..], state.scene.view.tool)
        {
            state.scene.selected = Some(*only);
        }
        let machine = state.playback.machine();
        Self {
            layers: Layers::new(&state.scene, machine),
            tools: Tools::new(&state.scene, machine),
            panels: Panels::new(&state.scene, machine),
            requests: Vec::new(),
            file_jobs: FileJobs::default(),
            parts: (0, false),
            slow_frames: 0,
            coarse_seconds: None,
            state,
            temporary: None,
            sharing: Sharing::default(),
            is_laid_out: false,
        }
    }

    /// The scenario's name, or else the file's.
    pub fn title(&self) -> String {
        let recording = self.state.playback.recording();
        let name = recording.scenario().map(|it| it.name.clone()).filter(|name| !name.is_empty());
        name.unwrap_or_else(|| family_name(recording.path()))
    }

    pub fn show_panels(&mut self, context: &Context, film_progress: Option<[u64; 2]>) {
        if !std::mem::replace(&mut self.is_laid_out, true) {
            // The legend comes from the layers, and egui places a panel by its height in the last
            // pass. Without both, the scene would jump after its first frames.
            self.state.update_layers(&mut self.layers);
            context.request_discard("the panels of a new scene");
        }
        let Self { state, tools, layers, requests, .. } = self;
        let ViewerState { scene, playback, live, messages, takes, comparison, layout, .. } = state;
        let comparison = comparison.as_mut();
        let mut cx = UiContext {
            scene,
            playback,
            live,
            messages,
            takes,
            comparison,
            layout,
            tools,
            layers,
            requests,
            temporary_bytes: self
                .temporary
                .as_ref()
                .map(|it| it.bytes.latest().copied().unwrap_or(0)),
            film_progress,
            verdict: self.sharing.verdict,
        };
        let area = self.panels.show(context, &mut cx);
        let [corner, size] = [area.min.to_vec2(), area.size()]
            .map(|vector| DVec2::new(vector.x.into(), vector.y.into()));
        state.set_area(Viewport { corner, size });
    }

    /// Handles the keys and the mouse, and advances by the clock. The last frame took `seconds`.
    pub fn update(&mut self, controls: &mut Controls, seconds: f64) {
        self.panels.frame_rate.count(seconds);
        self.state.playback.finish_event_step(&mut self.state.messages);
        if controls.begins_gesture {
            self.state.live.begin_gesture();
        }
        for &(key, is_repeat) in &controls.keys {
            self.press(key, is_repeat, controls.ctrl);
        }
        if self.state.takes.has_commands() {
            // A drag ends in the take that it began in.
            self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        }
        // Over the take that is only compared, the mouse moves the camera and nothing else.
        let halves = self.state.halves().filter(|[_, right]| right.contains(controls.drag_start()));
        let shift = halves.map_or(DVec2::ZERO, |[left, right]| right.corner - left.corner);
        // The tools act on the frame that the user saw.
        let ViewerState { scene, playback, live, messages, .. } = &mut self.state;
        let mut unused = Controls::default();
        let for_tools = if halves.is_some() { &mut unused } else { &mut *controls };
        scene.overlay.clear();
        self.tools.update(scene, for_tools, &mut live.inputs(playback), messages);
        let pointer = controls.pointer - shift;
        navigate::move_camera(scene, controls, pointer);
        if self.state.update(controls.seconds, self.tools.wants_copy()) {
            let machine = self.state.playback.machine();
            self.layers = Layers::new(&self.state.scene, machine);
            self.tools.switch_recording(machine);
            self.panels.reset_workers(machine);
        }
        self.tools.mark(&mut self.state.scene);
        self.file_jobs.take_finished().into_iter().for_each(|outcome| self.report(outcome));
        self.watch_temporary();
        self.update_sharing();
    }

    /// Brings all that is drawn up to date. Returns that, and whether it has changed.
    pub fn prepare(&mut self) -> (Vec<Picture<'_>>, bool) {
        let is_changed = self.state.update_layers(&mut self.layers);
        (self.state.pictures(&self.layers), is_changed)
    }

    pub fn draw(&mut self, renderer: &mut Renderer, pixels_per_point: f64, seconds: f64) {
        let is_changed = self.state.update_layers(&mut self.layers);
        let fine = pixels_per_point.max(2.0);
        let pictures = self.state.pictures(&self.layers);
        let parts = (pictures.len(), pictures[0].ghost.is_some());
        let is_changed = is_changed | (std::mem::replace(&mut self.parts, parts) != parts);
        if is_changed && self.slow_frames < SLOW_FRAMES {
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
            renderer.render(&pictures, fine);
        } else if is_changed {
            self.coarse_seconds = Some(0.0);
            renderer.render(&pictures, pixels_per_point);
        } else if let Some(shown) = self.coarse_seconds.take() {
            self.coarse_seconds = Some(shown + seconds)
                .filter(|_| shown < STILL_SECONDS || self.state.playback.timeline.is_playing);
            if self.coarse_seconds.is_none() {
                renderer.render(&pictures, fine);
            }
        }
        renderer.present(pixels_per_point);
    }

    /// Ends the recording, and waits for the files that are being written.
    pub async fn finish(mut self) -> Result<()> {
        self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        self.file_jobs.wait_for_all().await.into_iter().for_each(|outcome| self.report(outcome));
        let finished = self.state.finish().await;
        drop(self.state);
        finished.and(self.temporary.map_or(Ok(()), |temporary| temporary.folder.delete()))
    }
}

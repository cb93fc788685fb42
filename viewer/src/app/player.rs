//! One scene in the window: its stage, engine, tools and panels, a frame at a time.

use egui_macroquad::egui::Context;
use macroquad::math::DVec2;
use reprise_formats::scenario::Action;
use reprise_formats::scenario::view::{MeshMode, Tool};

use super::file_jobs::{FileJobs, Outcome};
use crate::controls::KeyCode;
use crate::error::Result;
use crate::export::obj::{self, Style};
use crate::export::{image, settings};
use crate::live::Live;
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::state::ViewerState;
use crate::tools::navigate;
use crate::tools::{Tools, life};
use crate::ui::{Panels, Request, UiContext};

/// After this many slow frames in a row, moving pictures are no longer supersampled.
const SLOW_FRAMES: u32 = 4;
const SLOW_FRAME_SECONDS: f64 = 0.025;
/// A picture counts as still after this many seconds.
const STILL_SECONDS: f64 = 0.3;

pub struct Player {
    pub state: ViewerState,
    pub live: Live,
    /// What the application has yet to do.
    pub requests: Vec<Request>,
    layers: Layers,
    tools: Tools,
    panels: Panels,
    generation: u64,
    file_jobs: FileJobs,
    slow_frames: u32,
    /// For how long a picture that is not supersampled has been shown.
    coarse_seconds: Option<f64>,
}

impl Player {
    pub fn new(mut state: ViewerState, live: Live) -> Self {
        // A lone ball's numbers are the point of throwing it.
        if let ([only], Tool::Throw) = (&state.frame.bodies.ids[..], state.view.tool) {
            state.selected = Some(*only);
        }
        Self {
            layers: Layers::new(&state),
            tools: Tools::new(&state),
            panels: Panels::new(&state),
            generation: state.generation,
            requests: Vec::new(),
            file_jobs: FileJobs::default(),
            slow_frames: 0,
            coarse_seconds: None,
            state,
            live,
        }
    }

    pub fn show_panels(&mut self, context: &Context) {
        let Self { state, live, tools, layers, requests, .. } = self;
        let scene =
            self.panels.show(context, &mut UiContext { state, live, tools, layers, requests });
        let [corner, size] = [scene.min.to_vec2(), scene.size()]
            .map(|vector| DVec2::new(vector.x.into(), vector.y.into()));
        state.camera.set_viewport(Viewport { corner, size });
    }

    /// Follows the keys, the mouse and the clock.
    pub fn update(&mut self) {
        self.state.finish_event_step();
        for (key, is_repeat) in self.state.controls.keys.clone() {
            self.press(key, is_repeat);
        }
        // The tools act on the frame that the user saw.
        self.state.overlay.clear();
        self.tools.update(&mut self.state, &mut self.live);
        navigate::move_camera(&mut self.state);
        self.live.update(&mut self.state, self.tools.wants_copy());
        self.state.refresh();
        if !self.live.is_opening() {
            self.state.advance(self.state.controls.seconds);
        } else if self.state.frame.time() != self.state.timeline.time() {
            self.state.fetch(Motion::Paused);
        }
        self.tools.mark_selected(&mut self.state);
        if std::mem::replace(&mut self.generation, self.state.generation) != self.generation {
            self.layers = Layers::new(&self.state);
            self.tools.reset_workers(&self.state);
            self.panels.reset_workers(&self.state);
        }
        self.file_jobs.take_finished().into_iter().for_each(|outcome| self.report(outcome));
    }

    pub fn draw(&mut self, renderer: &mut Renderer, pixels_per_point: f64) {
        let (seconds, fine) = (self.state.controls.seconds, pixels_per_point.max(2.0));
        let is_changed = self.layers.update(&self.state);
        if is_changed && self.slow_frames < SLOW_FRAMES {
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
            renderer.render(&self.state, &self.layers, fine);
        } else if is_changed {
            self.coarse_seconds = Some(0.0);
            renderer.render(&self.state, &self.layers, pixels_per_point);
        } else if let Some(shown) = self.coarse_seconds.take() {
            self.coarse_seconds = Some(shown + seconds)
                .filter(|_| shown < STILL_SECONDS || self.state.timeline.is_playing);
            if self.coarse_seconds.is_none() {
                renderer.render(&self.state, &self.layers, fine);
            }
        }
        renderer.present(&self.state, pixels_per_point);
    }

    /// Does what concerns this scene alone.
    pub fn handle(
        &mut self,
        request: Request,
        renderer: &mut Renderer,
        pixels_per_point: f64,
    ) -> Result<()> {
        let Self { state, file_jobs, .. } = self;
        let (name, frame, view) =
            (state.recording().path(), state.frame.clone(), state.current_view());
        match request {
            Request::Obj(style) => {
                let (projection, has_forces) = (state.projection, view.mesh == MeshMode::Forces);
                file_jobs.save(name, ["snapshot", "obj"], move |path| {
                    obj::write(&path, &frame, &projection, style, has_forces)?;
                    Ok(Outcome::Saved(path))
                });
            }
            Request::Screenshot => {
                let size = (state.camera.viewport.size * pixels_per_point).round().as_uvec2();
                let size = size.to_array().map(|side| side.max(1));
                renderer.render(state, &self.layers, pixels_per_point.max(2.0));
                let pixels = renderer.pixels(view.effect, size)?;
                file_jobs.save(name, ["screenshot", "png"], move |path| {
                    image::write_png(&path, size, &pixels)?;
                    Ok(Outcome::Saved(path))
                });
            }
            Request::SaveView => file_jobs.save(name, ["view", "toml"], move |path| {
                settings::write_view(&path, &view)?;
                Ok(Outcome::SavedView(path))
            }),
            Request::SaveScenario { has_current_bodies } => {
                let recording = state.recording().clone();
                file_jobs.save(name, ["scenario", "toml"], move |path| {
                    settings::write_scenario(&path, &recording, &frame, &view, has_current_bodies)?;
                    Ok(Outcome::Saved(path))
                });
            }
            Request::LoadView => file_jobs.load_view(self.panels.view_path.clone().into()),
            Request::Starters | Request::PlayAgain => {}
        }
        Ok(())
    }

    /// Ends the recording, and waits for the files that are being written.
    pub fn finish(mut self) -> Result<()> {
        self.tools.end_gesture(&mut self.state, &mut self.live);
        self.file_jobs.wait_for_all().into_iter().for_each(|outcome| self.report(outcome));
        self.live.finish()
    }

    fn press(&mut self, key: KeyCode, is_repeat: bool) {
        let Self { state, live, panels, requests, .. } = self;
        if state.controls.ctrl {
            return;
        }
        if key == KeyCode::Period {
            live.step_if_live(state);
        }
        match key {
            _ if is_repeat => {}
            KeyCode::F => panels.are_shown = !panels.are_shown,
            KeyCode::Slash | KeyCode::F1 => panels.has_help = !panels.has_help,
            KeyCode::Escape => panels.has_help = false,
            KeyCode::O => requests.push(Request::Obj(Style::of(&state.view))),
            KeyCode::F12 => requests.push(Request::Screenshot),
            KeyCode::R => life::random_matrix(state, live),
            KeyCode::P => live.act(state, Action::Scatter),
            KeyCode::B => life::toggle_border(state, live),
            _ => {}
        }
        navigate::press(state, key, is_repeat);
    }

    fn report(&mut self, outcome: Result<Outcome>) {
        if let Ok(Outcome::SavedView(path)) = &outcome {
            self.panels.view_path = path.display().to_string();
        }
        match outcome {
            Ok(Outcome::Saved(path) | Outcome::SavedView(path)) => {
                self.state.messages.info(format!("Saved {}", path.display()));
            }
            Ok(Outcome::LoadedView(view)) => self.state.apply_view(*view),
            Err(error) => self.state.messages.warn(error),
        }
    }
}

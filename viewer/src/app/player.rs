//! One scene in the window: its state, tools and panels, updated and drawn once a frame.

use egui_macroquad::egui::Context;
use macroquad::math::DVec2;
use reprise_formats::scenario::Action;
use reprise_formats::scenario::view::{MeshMode, Tool};

use super::file_jobs::{FileJobs, Outcome};
use crate::error::Result;
use crate::export::obj::{self, Style};
use crate::export::{image, settings};
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::state::ViewerState;
use crate::tools::controls::{Controls, KeyCode};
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
    pub controls: Controls,
    /// Requests from keys and buttons, which the main loop takes.
    pub requests: Vec<Request>,
    layers: Layers,
    tools: Tools,
    panels: Panels,
    file_jobs: FileJobs,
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
            panels: Panels::new(machine),
            requests: Vec::new(),
            file_jobs: FileJobs::default(),
            slow_frames: 0,
            coarse_seconds: None,
            state,
            controls: Controls::default(),
        }
    }

    pub fn show_panels(&mut self, context: &Context) {
        let Self { state, tools, layers, requests, .. } = self;
        let ViewerState { scene, playback, live, messages, .. } = state;
        let mut cx = UiContext { scene, playback, live, messages, tools, layers, requests };
        let area = self.panels.show(context, &mut cx, self.controls.seconds);
        let [corner, size] = [area.min.to_vec2(), area.size()]
            .map(|vector| DVec2::new(vector.x.into(), vector.y.into()));
        scene.camera.set_viewport(Viewport { corner, size });
    }

    /// Handles the keys and the mouse, and advances by the clock.
    pub fn update(&mut self) {
        self.state.playback.finish_event_step(&mut self.state.messages);
        for (key, is_repeat) in self.controls.keys.clone() {
            self.press(key, is_repeat);
        }
        // The tools act on the frame that the user saw.
        let ViewerState { scene, playback, live, messages, .. } = &mut self.state;
        scene.overlay.clear();
        self.tools.update(scene, &mut self.controls, &mut live.inputs(playback), messages);
        navigate::move_camera(scene, &mut self.controls);
        if self.state.update(self.controls.seconds, self.tools.wants_copy()) {
            let machine = self.state.playback.machine();
            self.layers = Layers::new(&self.state.scene, machine);
            self.tools.reset_workers(machine);
            self.panels.reset_workers(machine);
        }
        self.tools.mark_selected(&mut self.state.scene);
        self.file_jobs.take_finished().into_iter().for_each(|outcome| self.report(outcome));
    }

    pub fn draw(&mut self, renderer: &mut Renderer, pixels_per_point: f64) {
        let (seconds, fine) = (self.controls.seconds, pixels_per_point.max(2.0));
        let is_changed = self.layers.update(&self.state.scene, &self.state.playback);
        if is_changed && self.slow_frames < SLOW_FRAMES {
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
            renderer.render(&self.state.scene, &self.layers, fine);
        } else if is_changed {
            self.coarse_seconds = Some(0.0);
            renderer.render(&self.state.scene, &self.layers, pixels_per_point);
        } else if let Some(shown) = self.coarse_seconds.take() {
            self.coarse_seconds = Some(shown + seconds)
                .filter(|_| shown < STILL_SECONDS || self.state.playback.timeline.is_playing);
            if self.coarse_seconds.is_none() {
                renderer.render(&self.state.scene, &self.layers, fine);
            }
        }
        renderer.present(&self.state.scene, pixels_per_point);
    }

    /// Handles the requests that concern only this scene.
    pub fn handle(
        &mut self,
        request: Request,
        renderer: &mut Renderer,
        pixels_per_point: f64,
    ) -> Result<()> {
        let Self { state, file_jobs, .. } = self;
        let (name, frame, view) =
            (state.playback.recording().path(), state.scene.frame().clone(), state.current_view());
        match request {
            Request::Obj(style) => {
                let (projection, has_forces) =
                    (state.scene.projection(), view.mesh == MeshMode::Forces);
                file_jobs.save(name, ["snapshot", "obj"], move |path| {
                    obj::write(&path, &frame, &projection, style, has_forces)?;
                    Ok(Outcome::Saved(path))
                });
            }
            Request::Screenshot => {
                let size = (state.scene.camera.viewport.size * pixels_per_point).round().as_uvec2();
                let size = size.to_array().map(|side| side.max(1));
                renderer.render(&state.scene, &self.layers, pixels_per_point.max(2.0));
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
                let recording = state.playback.recording().clone();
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
        self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        self.file_jobs.wait_for_all().into_iter().for_each(|outcome| self.report(outcome));
        self.state.live.finish()
    }

    fn press(&mut self, key: KeyCode, is_repeat: bool) {
        let Self {
            state: ViewerState { scene, playback, live, messages, .. },
            panels,
            requests,
            ..
        } = self;
        if self.controls.ctrl {
            return;
        }
        if key == KeyCode::Period {
            live.step_if_live(playback);
        }
        match key {
            _ if is_repeat => {}
            KeyCode::F => panels.are_shown = !panels.are_shown,
            KeyCode::Slash | KeyCode::F1 => panels.has_help = !panels.has_help,
            KeyCode::Escape => panels.has_help = false,
            KeyCode::O => requests.push(Request::Obj(Style::of(&scene.view))),
            KeyCode::F12 => requests.push(Request::Screenshot),
            KeyCode::R => life::random_matrix(scene, &mut live.inputs(playback), messages),
            KeyCode::P => live.inputs(playback).act(Action::Scatter),
            KeyCode::B => life::toggle_border(scene, &mut live.inputs(playback)),
            _ => {}
        }
        navigate::press(scene, playback, key, is_repeat);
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

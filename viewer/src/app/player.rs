//! One scene in the window: its state, tools and panels, updated and drawn once a frame.

use egui_macroquad::egui::Context;
use macroquad::math::DVec2;
use reprise_formats::scenario::Action;
use reprise_formats::scenario::view::{Choice, MeshMode, Tool};

use super::file_jobs::{FileJobs, Outcome};
use crate::comparison::Layout;
use crate::error::Result;
use crate::export::obj::{self, Style};
use crate::export::{image, plot, settings};
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::state::ViewerState;
use crate::takes::Command;
use crate::tools::controls::{Controls, KeyCode};
use crate::tools::navigate;
use crate::tools::{Tools, life, pointer_force};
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
            panels: Panels::new(machine),
            requests: Vec::new(),
            file_jobs: FileJobs::default(),
            parts: (0, false),
            slow_frames: 0,
            coarse_seconds: None,
            state,
            controls: Controls::default(),
        }
    }

    pub fn show_panels(&mut self, context: &Context) {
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
        };
        let area = self.panels.show(context, &mut cx, self.controls.seconds);
        let [corner, size] = [area.min.to_vec2(), area.size()]
            .map(|vector| DVec2::new(vector.x.into(), vector.y.into()));
        state.set_area(Viewport { corner, size });
    }

    /// Handles the keys and the mouse, and advances by the clock.
    pub fn update(&mut self) {
        self.state.playback.finish_event_step(&mut self.state.messages);
        if self.controls.begins_gesture {
            self.state.live.begin_gesture();
        }
        for (key, is_repeat) in self.controls.keys.clone() {
            self.press(key, is_repeat);
        }
        if self.state.takes.has_commands() {
            // A drag ends in the take that it began in.
            self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        }
        // Over the take that is only compared, the mouse moves the camera and nothing else.
        let halves =
            self.state.halves().filter(|[_, right]| right.contains(self.controls.drag_start()));
        let shift = halves.map_or(DVec2::ZERO, |[left, right]| right.corner - left.corner);
        // The tools act on the frame that the user saw.
        let ViewerState { scene, playback, live, messages, .. } = &mut self.state;
        let mut unused = Controls::default();
        let controls = if halves.is_some() { &mut unused } else { &mut self.controls };
        scene.overlay.clear();
        self.tools.update(scene, controls, &mut live.inputs(playback), messages);
        let pointer = self.controls.pointer - shift;
        navigate::move_camera(scene, &mut self.controls, pointer);
        if self.state.update(self.controls.seconds, self.tools.wants_copy()) {
            let machine = self.state.playback.machine();
            self.layers = Layers::new(&self.state.scene, machine);
            self.tools.switch_recording(machine);
            self.panels.reset_workers(machine);
        }
        self.tools.mark(&mut self.state.scene);
        self.file_jobs.take_finished().into_iter().for_each(|outcome| self.report(outcome));
    }

    pub fn draw(&mut self, renderer: &mut Renderer, pixels_per_point: f64) {
        let (seconds, fine) = (self.controls.seconds, pixels_per_point.max(2.0));
        let is_changed = self.state.update_layers(&mut self.layers);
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
                renderer.render(&state.pictures(&self.layers), pixels_per_point.max(2.0));
                let size = (renderer.size() * pixels_per_point).round().as_uvec2();
                let size = size.to_array().map(|side| side.max(1));
                let pixels = renderer.pixels(size)?;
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
                let frame = pointer_force::without_force(&state.scene, recording.scenario());
                file_jobs.save(name, ["scenario", "toml"], move |path| {
                    settings::write_scenario(&path, &recording, &frame, &view, has_current_bodies)?;
                    Ok(Outcome::Saved(path))
                });
            }
            Request::SaveChart(label, chart) => file_jobs.save(name, [label, "csv"], move |path| {
                plot::write_chart(&path, &chart, &view.units)?;
                Ok(Outcome::Saved(path))
            }),
            Request::SaveHistory(kind) => {
                let (playback, selected) = (&state.playback, state.scene.selected);
                let (recording, machine) =
                    (playback.recording().clone(), playback.machine().clone());
                let choice = (selected, playback.timeline.zoomed());
                file_jobs.save(name, [kind.word(), "csv"], move |path| {
                    plot::write_history(&path, &recording, kind, choice, &view.units, &machine)?;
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
        self.state.finish()
    }

    fn press(&mut self, key: KeyCode, is_repeat: bool) {
        let Self {
            state: ViewerState { scene, playback, live, messages, takes, comparison, layout, .. },
            panels,
            requests,
            ..
        } = self;
        if self.controls.ctrl {
            match key {
                _ if is_repeat => {}
                KeyCode::Z => takes.push(Command::Undo),
                KeyCode::Enter | KeyCode::KpEnter => takes.push(Command::ContinueFromHere),
                KeyCode::C => life::copy_matrix(scene, messages),
                KeyCode::V => life::paste_matrix(scene, &mut live.inputs(playback), messages),
                _ => {}
            }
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
            KeyCode::PageUp | KeyCode::PageDown => {
                takes.push(Command::Step(key == KeyCode::PageUp))
            }
            KeyCode::N => takes.push(Command::Butterfly),
            KeyCode::K if comparison.is_none() => {
                *layout = Layout::Ghost;
                takes.push(Command::CompareWithLast);
            }
            KeyCode::K if *layout == Layout::Ghost => *layout = Layout::Split,
            KeyCode::K => takes.push(Command::StopComparing),
            KeyCode::R => {
                life::generate_matrix("random", scene, &mut live.inputs(playback), messages)
            }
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

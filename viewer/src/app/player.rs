//! One scene in the window: its state, tools and panels, updated and drawn once a frame.

use std::path::PathBuf;

use egui::Context;
use macroquad::math::DVec2;
use reprise_formats::platform::Instant;
use reprise_formats::scenario::Action;
use reprise_formats::scenario::view::{Choice, MeshMode, Tool};
use reprise_formats::take_list::family_name;

use super::file_jobs::{FileJobs, Outcome};
use crate::comparison::Layout;
use crate::error::Result;
use crate::export::obj::{self, Style};
use crate::export::{image, plot, settings};
use crate::paths::unused_path;
use crate::recent;
use crate::render::layers::Layers;
use crate::render::{Picture, Renderer};
use crate::scene::camera::Viewport;
use crate::state::ViewerState;
use crate::takes::Command;
use crate::temporary::{TemporaryFolder, bytes_in};
use crate::tools::controls::{Controls, Key, KeyCode};
use crate::tools::navigate;
use crate::tools::{Tools, life, pointer_force};
use crate::ui::{Panels, Request, UiContext};
use crate::worker::BackgroundValue;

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
    /// How many pictures were last drawn, and whether with a ghost.
    parts: (usize, bool),
    slow_frames: u32,
    /// For how long a picture that is not supersampled has been shown.
    coarse_seconds: Option<f64>,
}

/// The folder of a session that has not been kept.
struct Temporary {
    folder: TemporaryFolder,
    /// Measured once in each second since `opened`.
    bytes: BackgroundValue<u64, u64>,
    opened: Instant,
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
        }
    }

    /// The folder that its files are in is deleted when it finishes, or once they have been kept.
    pub fn with_temporary(self, folder: Option<TemporaryFolder>) -> Self {
        let temporary = folder.map(|folder| {
            let path = folder.path().to_owned();
            Temporary {
                folder,
                bytes: BackgroundValue::new(move |_| bytes_in(&path)),
                opened: Instant::now(),
            }
        });
        Self { temporary, ..self }
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn has_unkept_gestures(&self) -> bool {
        let ViewerState { live, playback, takes, .. } = &self.state;
        self.is_temporary() && (live.can_undo(playback) || takes.tree().takes().len() > 1)
    }

    /// A new file in the working directory.
    pub fn path_to_keep(&self) -> PathBuf {
        let name = format!("{}.bin", family_name(self.state.playback.recording().path()));
        unused_path(name.as_ref(), "session", "bin")
    }

    pub fn keep(&mut self, path: PathBuf) {
        self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        self.state.takes.push(Command::Keep(path));
    }

    pub fn load_view(&mut self, path: PathBuf) {
        self.file_jobs.load_view(path);
    }

    /// The scenario's name, or else the file's.
    pub fn title(&self) -> String {
        let recording = self.state.playback.recording();
        let name = recording.scenario().map(|it| it.name.clone()).filter(|name| !name.is_empty());
        name.unwrap_or_else(|| family_name(recording.path()))
    }

    pub fn show_panels(&mut self, context: &Context, film_progress: Option<[u64; 2]>) {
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
    }

    /// Measures the temporary folder, and deletes it once the session has moved out.
    fn watch_temporary(&mut self) {
        let Some(temporary) = &mut self.temporary else { return };
        temporary.bytes.update(Some(temporary.opened.elapsed().as_secs()));
        let ViewerState { playback, takes, .. } = &self.state;
        let is_kept = |it: &mut Temporary| {
            !takes.is_busy() && !playback.recording().path().starts_with(it.folder.path())
        };
        if let Some(Temporary { folder, .. }) = self.temporary.take_if(is_kept) {
            let kept = takes.tree().takes()[0].path.clone();
            self.file_jobs.run(move || {
                recent::add(&kept);
                folder.delete()
            });
        }
    }

    /// Brings all that is drawn up to date. Returns that, and whether it has changed.
    pub fn prepare(&mut self) -> (Vec<Picture<'_>>, bool) {
        let is_changed = self.state.update_layers(&mut self.layers);
        (self.state.pictures(&self.layers), is_changed)
    }

    pub fn draw(&mut self, renderer: &mut Renderer, pixels_per_point: f64, seconds: f64) {
        let (is_changed, fine) = (self.prepare().1, pixels_per_point.max(2.0));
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
                Ok(Outcome::Saved(path))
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
            _ => {}
        }
        Ok(())
    }

    /// Ends the recording, and waits for the files that are being written.
    pub fn finish(mut self) -> Result<()> {
        self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        self.file_jobs.wait_for_all().into_iter().for_each(|outcome| self.report(outcome));
        let finished = self.state.finish();
        drop(self.state);
        finished.and(self.temporary.map_or(Ok(()), |temporary| temporary.folder.delete()))
    }

    fn press(&mut self, key: Key, is_repeat: bool, has_ctrl: bool) {
        use Key::{Char, Named};
        let Self {
            state: ViewerState { scene, playback, live, messages, takes, comparison, layout, .. },
            panels,
            requests,
            ..
        } = self;
        if has_ctrl {
            match key {
                _ if is_repeat => {}
                Char('z') => takes.push(Command::Undo),
                Named(KeyCode::Enter | KeyCode::KpEnter) => takes.push(Command::ContinueFromHere),
                Char('s') => requests.push(Request::Keep),
                Char('c') => life::copy_matrix(scene, messages),
                Char('v') => life::paste_matrix(scene, &mut live.inputs(playback), messages),
                _ => {}
            }
            return;
        }
        if key == Char('.') {
            live.step_if_live(playback);
        }
        match key {
            _ if is_repeat => {}
            Char('f') => panels.are_shown = !panels.are_shown,
            Char('?' | '/') | Named(KeyCode::F1) => panels.has_help = !panels.has_help,
            Named(KeyCode::Escape) => panels.has_help = false,
            Char('o') => requests.push(Request::Obj(Style::of(&scene.view))),
            Named(KeyCode::F12) => requests.push(Request::Screenshot),
            Named(KeyCode::PageUp | KeyCode::PageDown) => {
                takes.push(Command::Step(key == Named(KeyCode::PageUp)))
            }
            Char('n') => takes.push(Command::Butterfly),
            Char('k') if comparison.is_none() => {
                *layout = Layout::Ghost;
                takes.push(Command::CompareWithLast);
            }
            Char('k') if *layout == Layout::Ghost => *layout = Layout::Split,
            Char('k') => takes.push(Command::StopComparing),
            Char('r') => {
                life::generate_matrix("random", scene, &mut live.inputs(playback), messages)
            }
            Char('p') => live.inputs(playback).act(Action::Scatter),
            Char('b') => life::toggle_border(scene, &mut live.inputs(playback)),
            _ => {}
        }
        navigate::press(scene, playback, key, is_repeat);
    }

    fn report(&mut self, outcome: Result<Outcome>) {
        match outcome {
            Ok(Outcome::Done) => {}
            Ok(Outcome::Saved(path)) => {
                self.state.messages.info(format!("Saved {}", path.display()))
            }
            Ok(Outcome::LoadedView(changes)) => self.state.change_view(&changes),
            Err(error) => self.state.messages.warn(error),
        }
    }
}

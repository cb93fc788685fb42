//! One scene in the window: its stage, engine, tools and panels, a frame at a time.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use egui_macroquad::egui::Context;
use macroquad::math::DVec2;
use reprise_formats::scenario::Action;
use reprise_formats::scenario::view::{MeshMode, Tool, View};

use crate::controls::KeyCode;
use crate::error::Result;
use crate::export::obj::{self, Style};
use crate::export::{image, settings};
use crate::live::Live;
use crate::paths::unused_path;
use crate::render::Renderer;
use crate::render::picture::Picture;
use crate::scene::camera::Viewport;
use crate::stage::Stage;
use crate::tools::navigate;
use crate::tools::{Tools, life};
use crate::ui::{Desk, Panels, Request};

/// After this many slow frames in a row, moving pictures are no longer supersampled.
const SLOW_FRAMES: u32 = 4;
const SLOW_FRAME_SECONDS: f64 = 0.025;
/// A picture counts as still after this many seconds.
const STILL_SECONDS: f64 = 0.3;

pub struct Player {
    pub stage: Stage,
    pub live: Live,
    /// What the application has yet to do.
    pub requests: Vec<Request>,
    picture: Picture,
    tools: Tools,
    panels: Panels,
    generation: u64,
    exports: Vec<JoinHandle<Result<PathBuf>>>,
    slow_frames: u32,
    /// For how long a picture that is not supersampled has been shown.
    coarse_seconds: Option<f64>,
}

impl Player {
    pub fn new(mut stage: Stage, live: Live) -> Self {
        // A lone ball's numbers are the point of throwing it.
        if let ([only], Tool::Throw) = (&stage.frame.bodies.ids[..], stage.view.tool) {
            stage.selected = Some(*only);
        }
        Self {
            picture: Picture::new(&stage),
            tools: Tools::new(&stage),
            panels: Panels::new(&stage),
            generation: stage.generation,
            requests: Vec::new(),
            exports: Vec::new(),
            slow_frames: 0,
            coarse_seconds: None,
            stage,
            live,
        }
    }

    pub fn show_panels(&mut self, context: &Context) {
        let Self { stage, live, tools, picture, requests, .. } = self;
        let scene = self.panels.show(context, &mut Desk { stage, live, tools, picture, requests });
        let [corner, size] = [scene.min.to_vec2(), scene.size()]
            .map(|vector| DVec2::new(vector.x.into(), vector.y.into()));
        stage.camera.set_viewport(Viewport { corner, size });
    }

    /// Follows the keys, the mouse and the clock.
    pub fn update(&mut self) {
        for (key, is_repeat) in self.stage.controls.keys.clone() {
            self.press(key, is_repeat);
        }
        // The tools act on the frame that the user saw.
        self.stage.overlay.clear();
        self.tools.update(&mut self.stage, &mut self.live);
        navigate::move_camera(&mut self.stage);
        self.live.update(&mut self.stage, self.tools.wants_copy());
        self.stage.refresh();
        if !self.live.is_opening() {
            self.stage.advance(self.stage.controls.seconds);
        }
        self.tools.mark_selected(&mut self.stage);
        if std::mem::replace(&mut self.generation, self.stage.generation) != self.generation {
            self.picture = Picture::new(&self.stage);
            self.tools.forget_recording(&self.stage);
            self.panels.forget_recording(&self.stage);
        }
        self.report_exports(|export| export.is_finished());
    }

    pub fn draw(&mut self, renderer: &mut Renderer, pixels_per_point: f64) {
        let (seconds, fine) = (self.stage.controls.seconds, pixels_per_point.max(2.0));
        let is_changed = self.picture.update(&self.stage);
        if is_changed && self.slow_frames < SLOW_FRAMES {
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
            renderer.render(&self.stage, &self.picture, fine);
        } else if is_changed {
            self.coarse_seconds = Some(0.0);
            renderer.render(&self.stage, &self.picture, pixels_per_point);
        } else if let Some(shown) = self.coarse_seconds.take() {
            self.coarse_seconds = Some(shown + seconds)
                .filter(|_| shown < STILL_SECONDS || self.stage.timeline.is_playing);
            if self.coarse_seconds.is_none() {
                renderer.render(&self.stage, &self.picture, fine);
            }
        }
        renderer.present(&self.stage, pixels_per_point);
    }

    /// Does what concerns this scene alone.
    pub fn fulfil(
        &mut self,
        request: Request,
        renderer: &mut Renderer,
        pixels_per_point: f64,
    ) -> Result<()> {
        let stage = &mut self.stage;
        let name = PathBuf::from(stage.reader().path().file_name().unwrap_or_default());
        let path = match request {
            Request::Obj(style) => {
                let (path, frame, lens) =
                    (unused_path(&name, "snapshot", "obj"), stage.frame.clone(), stage.lens);
                let has_forces = stage.view.mesh == MeshMode::Forces;
                self.exports.push(std::thread::spawn(move || {
                    obj::write(&path, &frame, &lens, style, has_forces).map(|()| path)
                }));
                return Ok(());
            }
            Request::Screenshot => {
                let size = (stage.camera.viewport.size * pixels_per_point)
                    .round()
                    .as_uvec2()
                    .to_array()
                    .map(|side| side.max(1));
                let path = unused_path(&name, "screenshot", "png");
                renderer.render(stage, &self.picture, pixels_per_point.max(2.0));
                image::write_png(&path, size, &renderer.pixels(stage.view.effect, size)?)?;
                path
            }
            Request::SaveView => {
                let path = unused_path(&name, "view", "toml");
                settings::write_view(&path, stage)?;
                self.panels.view_path = path.display().to_string();
                path
            }
            Request::SaveScenario { has_present_bodies } => {
                let path = unused_path(&name, "scenario", "toml");
                settings::write_scenario(&path, stage, has_present_bodies)?;
                path
            }
            Request::LoadView => {
                return View::load(Path::new(&self.panels.view_path))
                    .map(|view| stage.apply_view(view))
                    .map_err(Into::into);
            }
            Request::Starters | Request::PlayAgain => return Ok(()),
        };
        stage.messages.info(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Ends the recording, and waits for the files that are being written.
    pub fn finish(mut self) -> Result<()> {
        self.tools.drop_gesture(&mut self.stage, &mut self.live);
        self.report_exports(|_| true);
        self.live.finish()
    }

    fn press(&mut self, key: KeyCode, is_repeat: bool) {
        let Self { stage, live, panels, requests, .. } = self;
        if stage.controls.ctrl {
            return;
        }
        if key == KeyCode::Period {
            live.step_if_at_head(stage);
        }
        match key {
            _ if is_repeat => {}
            KeyCode::F => panels.are_shown = !panels.are_shown,
            KeyCode::Slash | KeyCode::F1 => panels.has_help = !panels.has_help,
            KeyCode::Escape => panels.has_help = false,
            KeyCode::O => requests.push(Request::Obj(Style::of(&stage.view))),
            KeyCode::F12 => requests.push(Request::Screenshot),
            KeyCode::R => life::random_matrix(stage, live),
            KeyCode::P => live.act(stage, Action::Scatter),
            KeyCode::B => life::toggle_border(stage, live),
            _ => {}
        }
        navigate::press(stage, key, is_repeat);
    }

    fn report_exports(&mut self, is_due: impl Fn(&mut JoinHandle<Result<PathBuf>>) -> bool) {
        for export in self.exports.extract_if(.., is_due).filter_map(|export| export.join().ok()) {
            match export {
                Ok(path) => self.stage.messages.info(format!("Saved {}", path.display())),
                Err(error) => self.stage.messages.warn(error),
            }
        }
    }
}

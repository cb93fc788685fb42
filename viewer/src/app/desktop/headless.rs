//! `--html`, `--obj`, `--screenshot` and `--video`. Nobody watches these being made, so they wait for workers.

use std::path::{Path, PathBuf};

use reprise_formats::platform::{is_same_file, is_stream};
use reprise_formats::recording::check_not_input;
use reprise_formats::scenario::view::{MeshMode, View};
use reprise_sim::cli::options::Instant;

use super::arguments::Arguments;
use super::window;
use crate::error::{Error, Result};
use crate::export::film::{Film, FilmSettings, MAX_FRAMES};
use crate::export::image::OffscreenView;
use crate::export::obj::{self, Style};
use crate::export::page::{Page, Presentation};
use crate::export::video::{Encoder, MAX_GIF_RATE, is_gif};
use crate::export::{check_target, image};
use crate::load;
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::state::ViewerState;

impl Arguments {
    pub(super) fn is_export(&self) -> bool {
        !self.outputs().is_empty()
    }

    fn outputs(&self) -> Vec<&PathBuf> {
        [&self.html, &self.obj, &self.screenshot, &self.video].into_iter().flatten().collect()
    }

    fn page(&self) -> Result<Page> {
        self.page.as_deref().map_or_else(Page::own, Page::load)
    }

    /// A page is the only export that can run a scenario.
    pub(super) fn export_scenario(&self, path: &Path) -> Result<()> {
        let (Some(html), [_], None) = (&self.html, &self.outputs()[..], self.at) else {
            let path = path.display();
            return Err(Error::Message(format!(
                "{path} is a scenario; make a recording of it with `sim run` first"
            )));
        };
        if self.output.is_some() || self.slice.is_some() || self.speed.is_some() {
            return Err(Error::Message("-o, --slice and --speed are not for the page of a scenario; use --set view.KEY=VALUE".into()));
        }
        let (mut scenario, files) = load::scenario_file(path, &self.set)?;
        check_not_input(html, files.iter().chain(&self.view).chain(&self.page))?;
        if let Some(changes) = self.load_view()? {
            scenario.view = changes.apply_to(&View::from_table(&scenario.view)?).to_table();
        }
        self.page()?.write_scenario(
            html,
            &scenario,
            &path.file_name().unwrap_or_default().to_string_lossy(),
        )
    }

    pub(super) fn export(self, mut state: ViewerState) -> Result<()> {
        let outputs = self.outputs();
        for (place, path) in outputs.iter().enumerate() {
            check_target(path)?;
            check_not_input(path, self.view.iter().chain(&self.page))?;
            if !is_stream(path) && outputs[..place].iter().any(|other| is_same_file(path, other)) {
                return Err(Error::writing(path, "each output needs a file of its own"));
            }
        }
        if self.turntable && state.scene.camera.is_flat {
            return Err(Error::Message("--turntable is for a run in 3 or 4 dimensions".into()));
        }
        self.video.as_ref().map_or(Ok(()), |_| Encoder::probe())?;
        state.warn_if_unfinished();
        if let Some(path) = &self.html {
            let at = self.at.map(|_| state.playback.timeline.time());
            self.page()?.write_recordings(
                path,
                &state.recordings(),
                &Presentation::of(&state, at),
            )?;
        }
        if let Some(path) = &self.obj {
            state.wait_for_frame(Motion::Paused);
            let style = self.obj_style.unwrap_or(Style::of(&state.scene.view));
            obj::write(
                path,
                state.scene.frame(),
                &state.scene.projection(),
                style,
                state.scene.view.mesh == MeshMode::Forces,
            )?;
        }
        if self.screenshot.is_none() && self.video.is_none() {
            return Ok(());
        }
        let film = self.video.as_ref().map(|_| self.film_settings(&mut state)).transpose()?;
        let size = self.size.unwrap_or(window::DEFAULT_SIZE);
        window::open(Some([160, 90]), "Reprise".into(), async move {
            let (mut renderer, mut view) =
                (Renderer::new()?, OffscreenView::new(state, size, self.show));
            if let Some(path) = &self.screenshot {
                image::write_png(path, size, &view.take(&mut renderer)?)?;
            }
            let Some((path, settings)) = self.video.zip(film) else { return Ok(()) };
            let mut film = Film::start(view, &path, settings)?;
            match film.advance(&mut renderer, || true) {
                Ok(_) => film.into_encoder().finish(),
                Err(error) => Err(error).inspect_err(|_| film.into_encoder().cancel()),
            }
        })
    }

    fn film_settings(&self, state: &mut ViewerState) -> Result<FilmSettings> {
        let from = state.time_of(self.from.unwrap_or(Instant::At(0.0)))?;
        let range = [from, state.time_of(self.to.unwrap_or(Instant::End))?];
        let speed = state.playback.timeline.speed;
        let settings = FilmSettings { range, speed, fps: self.fps, is_turntable: self.turntable };
        if settings.frame_count().is_none() {
            return Err(Error::Message(format!(
                "a video goes forward, for at most {MAX_FRAMES} frames; check --from, --to and --speed"
            )));
        }
        if self.fps > MAX_GIF_RATE && self.video.as_deref().is_some_and(is_gif) {
            state
                .messages
                .warn(format!("browsers slow down a GIF of over {MAX_GIF_RATE} frames a second"));
        }
        Ok(settings)
    }
}

//! `--obj`, `--screenshot` and `--video`. Nobody watches these being made, so they wait for workers.

use reprise_formats::platform::{is_same_file, is_stream};
use reprise_formats::recording::check_not_input;
use reprise_formats::scenario::view::MeshMode;
use reprise_sim::cli::options::Instant;

use super::arguments::Arguments;
use super::window;
use crate::error::{Error, Result};
use crate::export::film::{Film, FilmSettings, MAX_FRAMES};
use crate::export::image::OffscreenView;
use crate::export::obj::{self, Style};
use crate::export::video::{Encoder, MAX_GIF_RATE, is_gif};
use crate::export::{check_target, image};
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::state::ViewerState;

impl Arguments {
    pub(super) fn export(self, mut state: ViewerState) -> Result<()> {
        let outputs: Vec<_> =
            [&self.obj, &self.screenshot, &self.video].into_iter().flatten().collect();
        for (place, path) in outputs.iter().enumerate() {
            check_target(path)?;
            check_not_input(path, &self.view)?;
            if !is_stream(path) && outputs[..place].iter().any(|other| is_same_file(path, other)) {
                return Err(Error::writing(path, "each output needs a file of its own"));
            }
        }
        if self.turntable && state.scene.camera.is_flat {
            return Err(Error::Message("--turntable is for a run in 3 or 4 dimensions".into()));
        }
        self.video.as_ref().map_or(Ok(()), |_| Encoder::probe())?;
        state.warn_if_unfinished();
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

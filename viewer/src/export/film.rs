//! A film, made a frame at a time so that a window can go on meanwhile.

use std::path::Path;
use std::time::Duration;

use reprise_formats::platform;

use super::image::OffscreenView;
use super::video::Encoder;
use crate::error::{Error, Result};
use crate::playback::source::Motion;
use crate::render::Renderer;

pub const MAX_FRAMES: f64 = 1e7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FilmSettings {
    /// In time of the run.
    pub range: [f64; 2],
    /// Time of the run for each second of the film.
    pub speed: f64,
    pub fps: f64,
    /// The camera goes once round the scene.
    pub is_turntable: bool,
}

impl FilmSettings {
    /// None if the range runs backwards, or makes more than [`MAX_FRAMES`].
    pub fn frame_count(&self) -> Option<u64> {
        let [from, to] = self.range;
        let frames = ((to - from) / self.speed * self.fps).round().max(1.0);
        (from <= to && frames <= MAX_FRAMES).then_some(frames as u64)
    }
}

pub struct Film {
    view: OffscreenView,
    settings: FilmSettings,
    encoder: Encoder,
    done: u64,
    count: u64,
}

impl Film {
    pub fn start(mut view: OffscreenView, path: &Path, settings: FilmSettings) -> Result<Self> {
        let count = settings.frame_count().ok_or_else(|| {
            Error::Message(format!("a film goes forward, for at most {MAX_FRAMES} frames"))
        })?;
        if settings.is_turntable {
            view.state.scene.camera.fit_for_a_turn();
        }
        let encoder = Encoder::start(path, view.size(), settings.fps)?;
        Ok(Self { view, settings, encoder, done: 0, count })
    }

    /// The frames that are done, and all of them.
    pub fn progress(&self) -> [u64; 2] {
        [self.done, self.count]
    }

    /// Films for as long as `keep_going` allows. Returns whether no frame is left to film.
    pub fn advance(
        &mut self,
        renderer: &mut Renderer,
        keep_going: impl Fn() -> bool,
    ) -> Result<bool> {
        let FilmSettings { range: [from, _], speed, fps, is_turntable } = self.settings;
        while self.done < self.count && !self.encoder.has_failed() {
            if !keep_going() {
                return Ok(false);
            }
            let frame = self.done as f64;
            self.view.state.playback.timeline.seek(from + frame * speed / fps);
            let turn = if is_turntable { 360.0 * frame / self.count as f64 } else { 0.0 };
            if self.encoder.has_room()
                && let Some(pixels) = self.view.poll(renderer, Motion::Filming(speed), turn)?
            {
                self.encoder.write(pixels);
                self.done += 1;
            } else {
                platform::sleep(Duration::from_millis(1));
            }
        }
        Ok(true)
    }

    /// For finishing the file, or cancelling it.
    pub fn into_encoder(self) -> Encoder {
        self.encoder
    }
}

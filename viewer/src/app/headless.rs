//! `--obj`, `--screenshot` and `--video`. Nobody watches these being made, so they wait for workers.

use std::path::Path;

use reprise_formats::platform::{is_same_file, is_stream};
use reprise_formats::recording::check_not_input;
use reprise_formats::scenario::view::MeshMode;
use reprise_sim::cli::options::Instant;

use super::arguments::Arguments;
use super::window;
use crate::error::{Error, Result};
use crate::export::obj::{self, Style};
use crate::export::video::Encoder;
use crate::export::{check_target, image};
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::state::ViewerState;

const MAX_VIDEO_FRAMES: f64 = 1e7;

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
        window::open([160, 90], async move {
            let (mut renderer, mut layers) =
                (Renderer::new()?, Layers::new(&state.scene, state.playback.machine()));
            if let Some(path) = &self.screenshot {
                let pixels =
                    image::take(&mut state, &mut layers, &mut renderer, Motion::Paused, self.size)?;
                image::write_png(path, self.size, &pixels)?;
            }
            self.video.as_ref().map_or(Ok(()), |path| {
                self.write_video(path, &mut state, &mut layers, &mut renderer)
            })
        })
    }

    fn write_video(
        &self,
        path: &Path,
        state: &mut ViewerState,
        layers: &mut Layers,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let from = state.time_of(self.from.unwrap_or(Instant::At(0.0)))?;
        let (to, speed) =
            (state.time_of(self.to.unwrap_or(Instant::End))?, state.playback.timeline.speed);
        let frames = ((to - from) / speed * self.fps).round().max(1.0);
        if from > to || frames > MAX_VIDEO_FRAMES {
            return Err(Error::Message(format!(
                "a video goes forward, for at most {MAX_VIDEO_FRAMES} frames; check --from, --to and --speed"
            )));
        }
        let mut encoder = Encoder::start(path, self.size, self.fps)?;
        for frame in 0..frames as u64 {
            state.playback.timeline.seek(from + frame as f64 * speed / self.fps);
            if !encoder.write(&image::take(
                state,
                layers,
                renderer,
                Motion::Filming(speed),
                self.size,
            )?) {
                break;
            }
        }
        encoder.finish()
    }
}

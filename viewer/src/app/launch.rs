//! From the arguments to a window or an export.

use std::path::Path;

use reprise_formats::recording::is_recording;
use reprise_formats::scenario::view::{MeshMode, View};
use reprise_sim::options::Instant;
use reprise_sim::session::Output;
use reprise_sim::{Machine, Scenario};

use super::arguments::Arguments;
use super::player::Player;
use super::{main_loop, window};
use crate::error::{Error, Result};
use crate::export::obj::{self, Style};
use crate::export::video::Encoder;
use crate::export::{check_target, image};
use crate::live::Live;
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::state::ViewerState;

const MAX_VIDEO_FRAMES: f64 = 1e7;

impl Arguments {
    pub fn execute(self) -> Result<()> {
        let machine = self.machine.build()?;
        let view = self.view.as_deref().map(View::load).transpose()?;
        let is_export = self.obj.is_some() || self.screenshot.is_some() || self.video.is_some();
        let is_toml = |path: &Path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        };
        match self.file.clone() {
            None => window::open(self.size, main_loop::run(|| Ok(None), machine)),
            Some(path) if is_toml(&path) && !is_recording(&path) => {
                match is_export || self.at.is_some() {
                    true => Err(Error::Message(format!(
                        "{} is a scenario; make a recording of it with `sim run` first",
                        path.display()
                    ))),
                    false => self.run_live(&path, view, machine),
                }
            }
            Some(_) if self.output.is_some() || !self.set.is_empty() => {
                Err(Error::Message("-o and --set are for a scenario, in a .toml file".into()))
            }
            Some(path) => {
                let mut state = ViewerState::open(&path, view, &machine)?;
                self.adjust(&mut state)?;
                if is_export { self.export(state) } else { self.play(state, machine) }
            }
        }
    }

    fn adjust(&self, state: &mut ViewerState) -> Result<()> {
        if self.slice.is_some() && state.reader().dimensions() != 4 {
            return Err(Error::Message("--slice is for a run in 4 dimensions".into()));
        }
        state.view.slice = self.slice.or(state.view.slice);
        state.timeline.speed = self.speed.unwrap_or(state.timeline.speed);
        if let Some(at) = self.at {
            state.timeline.seek(time_in(state, at)?);
        }
        Ok(())
    }

    fn run_live(self, path: &Path, view: Option<View>, machine: Machine) -> Result<()> {
        let scenario = Scenario::load(path, &self.set)?;
        let output = self.output.clone().map_or_else(
            || main_loop::new_session(path),
            |path| Output { path, force: self.force },
        );
        output.probe()?;
        let (size, engine) = (self.size, machine.clone());
        let start = move || {
            let (live, mut state) = Live::start(&scenario, &output, &engine)?;
            view.into_iter().for_each(|view| state.apply_view(view));
            self.adjust(&mut state)?;
            Ok(Some(Player::new(state, live)))
        };
        window::open(size, main_loop::run(start, machine))
    }

    fn play(self, mut state: ViewerState, machine: Machine) -> Result<()> {
        let size = self.size;
        let start = move || {
            let mut live = Live::default();
            state.timeline.is_playing = self.at.is_none();
            if self.live {
                live.continue_from_end(&mut state);
            } else {
                state.warn_if_unfinished();
            }
            Ok(Some(Player::new(state, live)))
        };
        window::open(size, main_loop::run(start, machine))
    }

    fn export(self, mut state: ViewerState) -> Result<()> {
        [&self.obj, &self.screenshot, &self.video]
            .into_iter()
            .flatten()
            .try_for_each(|path| check_target(path))?;
        self.video.as_ref().map_or(Ok(()), |_| Encoder::probe())?;
        state.warn_if_unfinished();
        if let Some(path) = &self.obj {
            state.wait_for_frame(Motion::Paused);
            let style = self.obj_style.unwrap_or(Style::of(&state.view));
            obj::write(
                path,
                &state.frame,
                &state.projection,
                style,
                state.view.mesh == MeshMode::Forces,
            )?;
        }
        if self.screenshot.is_none() && self.video.is_none() {
            return Ok(());
        }
        window::open([160, 90], async move {
            let (mut renderer, mut layers) = (Renderer::new()?, Layers::new(&state));
            if let Some(path) = &self.screenshot {
                let pixels =
                    image::take(&mut state, &mut layers, &mut renderer, Motion::Paused, self.size)?;
                image::write_png(path, self.size, &pixels)?;
            }
            self.video
                .as_ref()
                .map_or(Ok(()), |path| self.video(path, &mut state, &mut layers, &mut renderer))
        })
    }

    fn video(
        &self,
        path: &Path,
        state: &mut ViewerState,
        layers: &mut Layers,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let from = time_in(state, self.from.unwrap_or(Instant::At(0.0)))?;
        let (to, speed) = (time_in(state, self.to.unwrap_or(Instant::End))?, state.timeline.speed);
        let frames = ((to - from) / speed * self.fps).round().max(1.0);
        if from > to || frames > MAX_VIDEO_FRAMES {
            return Err(Error::Message(format!(
                "a video goes forward, for at most {MAX_VIDEO_FRAMES} frames; check --from, --to and --speed"
            )));
        }
        let mut encoder = Encoder::start(path, self.size, self.fps)?;
        for frame in 0..frames as u64 {
            state.timeline.seek(from + frame as f64 * speed / self.fps);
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

fn time_in(state: &ViewerState, instant: Instant) -> Result<f64> {
    let time = instant.of(state.reader());
    // With fixed steps, a time within half a step of the end is the end.
    reprise_sim::replay::instant(state.reader(), time).or_else(|error| match error {
        reprise_sim::Error::Recording(_) if time <= state.timeline.end() => Ok(time),
        error => Err(error.into()),
    })
}

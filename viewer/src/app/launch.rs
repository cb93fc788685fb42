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
use crate::export::film::Encoder;
use crate::export::obj::{self, Style};
use crate::export::{check_target, image};
use crate::live::Live;
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::render::picture::Picture;
use crate::stage::Stage;

const MOST_VIDEO_FRAMES: f64 = 1e7;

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
                let mut stage = Stage::open(&path, view, &machine)?;
                self.adjust(&mut stage)?;
                if is_export { self.export(stage) } else { self.play(stage, machine) }
            }
        }
    }

    fn adjust(&self, stage: &mut Stage) -> Result<()> {
        if self.slice.is_some() && stage.reader().dimensions() != 4 {
            return Err(Error::Message("--slice is for a run in 4 dimensions".into()));
        }
        stage.view.slice = self.slice.or(stage.view.slice);
        stage.timeline.speed = self.speed.unwrap_or(stage.timeline.speed);
        if let Some(at) = self.at {
            stage.timeline.seek(time_in(stage, at)?);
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
            let (live, mut stage) = Live::start(&scenario, &output, &engine)?;
            view.into_iter().for_each(|view| stage.apply_view(view));
            self.adjust(&mut stage)?;
            Ok(Some(Player::new(stage, live)))
        };
        window::open(size, main_loop::run(start, machine))
    }

    fn play(self, mut stage: Stage, machine: Machine) -> Result<()> {
        let size = self.size;
        let start = move || {
            let mut live = Live::default();
            stage.timeline.is_playing = self.at.is_none();
            if self.live {
                live.continue_from_end(&mut stage);
            } else {
                stage.warn_if_unfinished();
            }
            Ok(Some(Player::new(stage, live)))
        };
        window::open(size, main_loop::run(start, machine))
    }

    fn export(self, mut stage: Stage) -> Result<()> {
        [&self.obj, &self.screenshot, &self.video]
            .into_iter()
            .flatten()
            .try_for_each(|path| check_target(path))?;
        self.video.as_ref().map_or(Ok(()), |_| Encoder::probe())?;
        stage.warn_if_unfinished();
        if let Some(path) = &self.obj {
            stage.settle(Motion::Paused);
            let style = self.obj_style.unwrap_or(Style::of(&stage.view));
            obj::write(
                path,
                &stage.frame,
                &stage.lens,
                style,
                stage.view.mesh == MeshMode::Forces,
            )?;
        }
        if self.screenshot.is_none() && self.video.is_none() {
            return Ok(());
        }
        window::open([160, 90], async move {
            let (mut renderer, mut picture) = (Renderer::new()?, Picture::new(&stage));
            if let Some(path) = &self.screenshot {
                let pixels = image::take(
                    &mut stage,
                    &mut picture,
                    &mut renderer,
                    Motion::Paused,
                    self.size,
                )?;
                image::write_png(path, self.size, &pixels)?;
            }
            self.video
                .as_ref()
                .map_or(Ok(()), |path| self.film(path, &mut stage, &mut picture, &mut renderer))
        })
    }

    fn film(
        &self,
        path: &Path,
        stage: &mut Stage,
        picture: &mut Picture,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let from = time_in(stage, self.from.unwrap_or(Instant::At(0.0)))?;
        let (to, speed) = (time_in(stage, self.to.unwrap_or(Instant::End))?, stage.timeline.speed);
        let frames = ((to - from) / speed * self.fps).round().max(1.0);
        if from > to || frames > MOST_VIDEO_FRAMES {
            return Err(Error::Message(format!(
                "a video goes forward, for at most {MOST_VIDEO_FRAMES} frames; check --from, --to and --speed"
            )));
        }
        let mut encoder = Encoder::start(path, self.size, self.fps)?;
        for frame in 0..frames as u64 {
            stage.timeline.seek(from + frame as f64 * speed / self.fps);
            if !encoder.write(&image::take(
                stage,
                picture,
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

fn time_in(stage: &Stage, instant: Instant) -> Result<f64> {
    let time = instant.of(stage.reader());
    // With fixed steps, a time within half a step of the end is the end.
    reprise_sim::replay::instant(stage.reader(), time).or_else(|error| match error {
        reprise_sim::Error::Recording(_) if time <= stage.timeline.end() => Ok(time),
        error => Err(error.into()),
    })
}

//! `viewer`: plays and films recordings, and runs scenarios live.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use reprise_formats::recording::is_recording;
use reprise_formats::scenario::view::{MeshMode, View};
use reprise_sim::options::{Instant, MachineOptions};
use reprise_sim::session::Output;
use reprise_sim::{Machine, Scenario};
use reprise_viewer::error::{Error, Result};
use reprise_viewer::export::film::Encoder;
use reprise_viewer::export::obj::{self, Style};
use reprise_viewer::export::{check_target, image};
use reprise_viewer::live::Live;
use reprise_viewer::picture::Picture;
use reprise_viewer::player::Player;
use reprise_viewer::render::Renderer;
use reprise_viewer::source::playback::Motion;
use reprise_viewer::stage::Stage;
use reprise_viewer::{app, messages, window};

const MOST_PIXELS_A_SIDE: u32 = 8192;
const MOST_VIDEO_FRAMES: f64 = 1e7;

/// Play a Reprise recording, or run a scenario live. Press ? in the window for the controls.
#[derive(Parser)]
#[command(name = "viewer", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  viewer run.bin\n  viewer billiards.toml -o game.bin\n  viewer run.bin --at 2.5 --screenshot out.png"
)]
struct Arguments {
    /// A recording to play, or a scenario to run live [default: offer the starters]
    file: Option<PathBuf>,
    /// Open paused at this time, which may be "end"
    #[arg(long, value_name = "T", value_parser = Instant::parse, requires = "file")]
    at: Option<Instant>,
    /// Use the [view] of this file
    #[arg(long, value_name = "FILE", requires = "file")]
    view: Option<PathBuf>,
    /// The w at which a 4D run is cut
    #[arg(long, value_name = "W", allow_negative_numbers = true, value_parser = finite, requires = "file")]
    slice: Option<f64>,
    /// The size of the window, picture or video
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],

    /// Record the session here [default: a new file]
    #[arg(short, long, value_name = "FILE", help_heading = "Live", requires = "file")]
    output: Option<PathBuf>,
    /// Change a setting of the scenario; may be repeated
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Live", requires = "file")]
    set: Vec<String>,
    /// Replace a file that is no recording, is unfinished, or holds interactive inputs
    #[arg(long, help_heading = "Live", requires = "output")]
    force: bool,
    /// Run a recording on from its end: in its own file if that is unfinished, else in a fork
    #[arg(long, help_heading = "Live", requires = "file", conflicts_with_all = ["at", "obj", "screenshot", "video"])]
    live: bool,

    /// Write an OBJ snapshot and exit; needs no display
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "file")]
    obj: Option<PathBuf>,
    /// What the OBJ holds [default: as the view shows]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Export", requires = "obj")]
    obj_style: Option<Style>,
    /// Write a PNG without panels and exit
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "file")]
    screenshot: Option<PathBuf>,
    /// Write a video through ffmpeg and exit
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "file")]
    video: Option<PathBuf>,
    /// The time at which the video starts
    #[arg(long, value_name = "T", value_parser = Instant::parse, help_heading = "Export", requires = "video")]
    from: Option<Instant>,
    /// The time at which it ends
    #[arg(long, value_name = "T", value_parser = Instant::parse, help_heading = "Export", requires = "video")]
    to: Option<Instant>,
    /// Its frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = positive, help_heading = "Export")]
    fps: f64,
    /// Time of the run for each second of playing [default: the view's]
    #[arg(long, value_name = "T", value_parser = positive, help_heading = "Export", requires = "file")]
    speed: Option<f64>,

    #[command(flatten)]
    machine: MachineOptions,
}

fn finite(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let side = |side: &str| {
        side.trim().parse().ok().filter(|side| (1..=MOST_PIXELS_A_SIDE).contains(side))
    };
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        format!("expected a size such as 1280x720, up to {MOST_PIXELS_A_SIDE} a side")
    })
}

fn main() -> ExitCode {
    match Arguments::parse().execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            messages::tell(&format!("viewer: {error}"));
            ExitCode::FAILURE
        }
    }
}

impl Arguments {
    fn execute(self) -> Result<()> {
        let machine = self.machine.build()?;
        let view = self.view.as_deref().map(View::load).transpose()?;
        let is_export = self.obj.is_some() || self.screenshot.is_some() || self.video.is_some();
        let is_toml = |path: &Path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        };
        match self.file.clone() {
            None => window::open(self.size, app::run(|| Ok(None), machine)),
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
        let output = self
            .output
            .clone()
            .map_or_else(|| app::new_session(path), |path| Output { path, force: self.force });
        output.probe()?;
        let (size, engine) = (self.size, machine.clone());
        let start = move || {
            let (live, mut stage) = Live::start(&scenario, &output, &engine)?;
            view.into_iter().for_each(|view| stage.apply_view(view));
            self.adjust(&mut stage)?;
            Ok(Some(Player::new(stage, live)))
        };
        window::open(size, app::run(start, machine))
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
        window::open(size, app::run(start, machine))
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

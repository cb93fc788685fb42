//! The command line.

use std::path::PathBuf;

use clap::Parser;
use reprise_sim::cli::options::{Instant, MachineOptions};

use crate::annotations::Annotation;
use crate::comparison::Layout;
use crate::export::obj::Style;

const MAX_PIXELS_A_SIDE: u32 = 8192;

/// Play a Reprise recording, or run a scenario live. Press ? in the window for the controls.
#[derive(Parser)]
#[command(name = "viewer", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  viewer run.bin\n  viewer billiards.toml -o game.bin\n  viewer run.bin --at 2.5 --screenshot out.png\n  viewer a.bin b.bin --compare split"
)]
#[command(group = clap::ArgGroup::new("picture").args(["screenshot", "video"]).multiple(true))]
pub struct Arguments {
    /// A recording to play, a scenario to run live, or a link to replay [default: show the gallery]
    pub(super) file: Option<PathBuf>,
    /// A second recording, to compare with the first on one timeline
    pub(super) other: Option<PathBuf>,
    /// How the second recording is shown [default: ghost]
    #[arg(long, value_enum, ignore_case = true, value_name = "HOW", requires = "other")]
    pub(super) compare: Option<Layout>,
    /// Open paused at this time, which may be "end"
    #[arg(long, value_name = "T", value_parser = Instant::parse, requires = "file")]
    pub(super) at: Option<Instant>,
    /// Change the view by the keys in the [view] of this file
    #[arg(long, value_name = "FILE", requires = "file")]
    pub(super) view: Option<PathBuf>,
    /// The w at which a 4D run is cut
    #[arg(long, value_name = "W", allow_negative_numbers = true, value_parser = finite, requires = "file")]
    pub(super) slice: Option<f64>,
    /// The size of the window, picture or video [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(super) size: Option<[u32; 2]>,

    /// Record the session or the link here [default: a new file]
    #[arg(short, long, value_name = "FILE", help_heading = "Live", requires = "file")]
    pub(super) output: Option<PathBuf>,
    /// Change a setting of the scenario; may be repeated
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Live", requires = "file")]
    pub(super) set: Vec<String>,
    /// Replace a file that is no recording, is unfinished, or holds interactive inputs
    #[arg(long, help_heading = "Live", requires = "output")]
    pub(super) force: bool,
    /// Run a recording on from its end: in its own file if that is unfinished, else in a fork
    #[arg(long, help_heading = "Live", requires = "file", conflicts_with_all = ["at", "html", "obj", "screenshot", "video"])]
    pub(super) live: bool,

    /// Write one file that plays it in a browser, and exit; needs no display
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "file")]
    pub(super) html: Option<PathBuf>,
    /// The page to put it in, as viewer/web/build makes it [default: the one built in]
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "html")]
    pub(super) page: Option<PathBuf>,
    /// Write an OBJ snapshot and exit; needs no display
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Export",
        requires = "file",
        conflicts_with = "other"
    )]
    pub(super) obj: Option<PathBuf>,
    /// What the OBJ holds [default: as the view shows]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Export", requires = "obj")]
    pub(super) obj_style: Option<Style>,
    /// Write a PNG without panels and exit
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "file")]
    pub(super) screenshot: Option<PathBuf>,
    /// Write a video through ffmpeg and exit
    #[arg(long, value_name = "FILE", help_heading = "Export", requires = "file")]
    pub(super) video: Option<PathBuf>,
    /// The time at which the video starts
    #[arg(long, value_name = "T", value_parser = Instant::parse, help_heading = "Export", requires = "video")]
    pub(super) from: Option<Instant>,
    /// The time at which it ends
    #[arg(long, value_name = "T", value_parser = Instant::parse, help_heading = "Export", requires = "video")]
    pub(super) to: Option<Instant>,
    /// Turn the camera once round the scene, over the video
    #[arg(long, help_heading = "Export", requires = "video")]
    pub(super) turntable: bool,
    /// What to write on the picture or video, separated by commas
    #[arg(
        long,
        value_enum,
        ignore_case = true,
        value_delimiter = ',',
        value_name = "WHAT",
        help_heading = "Export",
        requires = "picture"
    )]
    pub(super) show: Vec<Annotation>,
    /// The video's frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = positive, help_heading = "Export")]
    pub(super) fps: f64,
    /// Time of the run for each second of playing [default: the view's]
    #[arg(long, value_name = "T", value_parser = positive, help_heading = "Export", requires = "file")]
    pub(super) speed: Option<f64>,

    #[command(flatten)]
    pub(super) machine: MachineOptions,
}

fn finite(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let side =
        |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_PIXELS_A_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        format!("expected a size such as 1280x720, up to {MAX_PIXELS_A_SIDE} a side")
    })
}

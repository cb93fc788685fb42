//! The commands that print the text report: `sim report` and `sim balls`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::failure::Outcome;
use super::print;
use crate::cli::options::MachineOptions;
use crate::export::report;
use crate::session::check_not_input;
use crate::{Error, Output, Recording, Scenario};

/// Print every body after every event, as text
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim report run.bin")]
pub struct Report {
    /// The recording
    recording: PathBuf,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Report {
    pub fn execute(self) -> Outcome {
        let recording = Recording::open(&self.recording)?;
        Ok(report::of_recording(recording.reader(), print::stdout(), &self.machine.build()?)?)
    }
}

/// Bounce balls in a sphere until each has had its last bounce, and print the report
///
/// Standard input has a line for each ball: mass, radius, x, y, z, vx, vy, vz and a name.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '20 1 0 0 0 0 0 1 one' | sim balls 120 5")]
pub struct Balls {
    /// The radius of the universe
    #[arg(allow_negative_numbers = true)]
    radius: String,
    /// A ball disappears after this many bounces
    #[arg(allow_negative_numbers = true)]
    max_bounces: String,
    /// Also write a recording
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a file that is no recording, is unfinished, or holds interactive inputs
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Balls {
    pub fn execute(self) -> Outcome {
        // Parsed here because bad numbers are bad input, with exit code 1.
        let radius =
            self.radius.parse().ok().filter(|radius: &f64| *radius > 0.0 && radius.is_finite());
        let radius = radius
            .ok_or_else(|| format!("RADIUS must be a positive number, not {:?}", self.radius))?;
        let limit = self.max_bounces.parse().ok().filter(|limit: &u64| *limit > 0);
        let limit = limit.ok_or_else(|| {
            format!("MAX_BOUNCES must be a positive whole number, not {:?}", self.max_bounces)
        })?;
        if let Some(path) = &self.output {
            check_not_input(path, ["/dev/stdin"]).map_err(Error::from)?;
        }
        if io::stdin().is_terminal() {
            print::message("type a ball a line: mass radius x y z vx vy vz name. End with Ctrl-D.");
        }
        let (scenario, machine) =
            (Scenario::balls(io::stdin(), radius, limit)?, self.machine.build()?);
        let output = self.output.map(|path| Output::new(path).force(self.force));
        Ok(report::of_run(&scenario, output.as_ref(), print::stdout(), &machine)?)
    }
}

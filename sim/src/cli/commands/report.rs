//! The commands that print the text report: `sim report` and `sim balls`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::Observer;
use crate::replay::Replay;
use crate::session::{Output, Session};
use crate::{Error, Scenario, Simulation};
use reprise_formats::export::{Scene, report};
use reprise_formats::snapshot::{EventKinds, Names};

use crate::cli::commands::arguments::{MachineOptions, open_whole};
use crate::cli::commands::stream::EventWriter;
use crate::cli::commands::{Outcome, stream};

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
        let reader = open_whole(&self.recording)?;
        let mut replay = Replay::before(&reader, 0.0, &self.machine.build()?)?;
        print_start(replay.simulation())?;
        print_events(reader.names()?, false, |observer| {
            replay.advance_past(reader.end_time(), observer)
        })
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
        if io::stdin().is_terminal() {
            stream::complain(
                "type a ball a line: mass radius x y z vx vy vz name. End with Ctrl-D.",
            );
        }
        let (scenario, machine) =
            (Scenario::balls(io::stdin(), radius, limit)?, self.machine.build()?);
        if let Some(path) = self.output {
            let mut session =
                Session::start(&scenario, &Output { path, force: self.force }, &machine)?;
            print_start(session.simulation())?;
            print_events(&session.simulation().names().clone(), true, |observer| {
                session.run(observer)
            })
        } else {
            let mut simulation = Simulation::new(&scenario, &machine)?;
            print_start(&simulation)?;
            print_events(&simulation.names().clone(), true, |observer| {
                simulation.advance_with(f64::MAX, observer)
            })
        }
    }
}

fn print_start(simulation: &Simulation) -> io::Result<()> {
    let (mut out, bodies) = (stream::stdout(), simulation.snapshot());
    report::write_start(
        &mut out,
        Scene { bodies: &bodies, rules: simulation.rules(), names: simulation.names() },
    )?;
    out.flush()
}

fn print_events<T>(
    names: &Names,
    stop_when_settled: bool,
    run: impl FnOnce(&mut dyn Observer) -> Result<T, Error>,
) -> Outcome {
    let mut out = stream::stdout();
    let mut writer = EventWriter::new(EventKinds::ALL, |event, state| {
        report::write_event(&mut out, event, names, || state.snapshot())
    });
    writer.stop_when_settled = stop_when_settled;
    run(&mut writer)?;
    writer.finish()?;
    Ok(out.flush()?)
}

//! The commands that record: `sim run`, `sim resume` and `sim fork`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Instant as Clock;

use indicatif::DecimalBytes;

use super::arguments::ScenarioFile;
use super::failure::Outcome;
use super::print;
use super::progress::{Interrupt, Monitor};
use crate::cli::options::{Instant, MachineOptions, time};
use crate::export::PercentG;
use crate::session::{check_not_input, event_log_output};
use crate::{Error, Output, Progress, Recording, Scenario, Session};

/// Run a scenario and record it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim run gas.toml -o run.bin --set run.duration=5")]
pub struct Run {
    #[command(flatten)]
    scenario: ScenarioFile,
    /// The recording to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write the events as a file of their own
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Replace a file that is no recording, is unfinished, or holds interactive inputs
    #[arg(long)]
    force: bool,
    /// Continue the recording if it is there, else start it: for requeued jobs
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let (scenario, files) = Scenario::load_with_files(&self.scenario.path, &self.scenario.set)?;
        for path in [&self.output].into_iter().chain(&self.events) {
            check_not_input(path, &files).map_err(Error::from)?;
        }
        let machine = self.machine.build()?;
        let output = Output::new(self.output).force(self.force);
        let log =
            self.events.map(|path| event_log_output(&path, &output, self.resume)).transpose()?;
        let interrupt = Interrupt::on_signals()?;
        let start = if self.resume { Session::start_or_resume } else { Session::start };
        let mut session = start(&scenario, &output, &machine)
            .map_err(|error| error.in_scenario(&self.scenario.path))?;
        if let Some(log) = &log {
            session.log_events_to(log)?;
        }
        record(session, interrupt)
    }
}

/// Continue a stopped or killed run, or extend a finished one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim resume run.bin --duration 20")]
pub struct Resume {
    /// The recording
    recording: PathBuf,
    /// The new end time
    #[arg(long, value_name = "T", value_parser = time)]
    duration: Option<f64>,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Resume {
    pub fn execute(self) -> Outcome {
        let interrupt = Interrupt::on_signals()?;
        record(Session::resume(&self.recording, self.duration, &self.machine.build()?)?, interrupt)
    }
}

/// Go back to a time, change something, and record what happens then
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sim fork run.bin --at 2 --set collisions.restitution=0.5 -o what-if.bin\n  sim fork run.bin --at 2 --set run.dt=1e-5 --set record.interval=1e-3 --duration 3 -o zoom.bin\n  sim fork run.bin --at 0 --perturb 1e-12 -o twin.bin"
)]
pub struct Fork {
    /// The recording to start from
    recording: PathBuf,
    /// The history is the same up to this time, which may be "end"
    #[arg(long, value_name = "T", value_parser = Instant::parse)]
    at: Instant,
    /// The recording to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Change a rule, or a key of run or record, from then on; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Move every free body by this distance, in a random direction
    #[arg(long, value_name = "DISTANCE", value_parser = distance)]
    perturb: Option<f64>,
    /// The seed for those directions [default: that of the scenario]
    #[arg(long, value_name = "N", requires = "perturb")]
    seed: Option<u64>,
    /// A file of [[input]] tables to add
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// The end time [default: that of the recording]
    #[arg(long, value_name = "T", value_parser = time)]
    duration: Option<f64>,
    /// Replace a file that is no recording, is unfinished, or holds interactive inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Fork {
    pub fn execute(self) -> Outcome {
        let at = self.at.of(Recording::open(&self.recording)?.end_time());
        let mut fork = crate::Fork::at(at).set(&self.set);
        if let Some(distance) = self.perturb {
            fork = fork.perturb(distance, self.seed);
        }
        if let Some(path) = self.inputs {
            fork = fork.inputs_from(path);
        }
        if let Some(duration) = self.duration {
            fork = fork.duration(duration);
        }
        let output = Output::new(self.output).force(self.force);
        let interrupt = Interrupt::on_signals()?;
        record(Session::fork(&self.recording, &fork, &output, &self.machine.build()?)?, interrupt)
    }
}

fn distance(text: &str) -> Result<f64, &'static str> {
    let is_valid = |distance: &f64| distance.is_finite() && *distance > 0.0;
    text.parse().ok().filter(is_valid).ok_or("expected a distance above 0, such as 1e-12")
}

fn record(mut session: Session, interrupt: Interrupt) -> Outcome {
    let clock = Clock::now();
    let mut monitor = Monitor::new(session.simulation().time(), session.end_time(), interrupt);
    let outcome = session.run(&mut monitor);
    // Clears the bar.
    drop(monitor);
    let progress = outcome?;
    let (path, time) = (session.path(), PercentG(session.simulation().time()));
    if progress == Progress::Interrupted {
        let path = path.display();
        return Err(format!("{path}: interrupted at t = {time}; `sim resume` continues it").into());
    }
    if io::stderr().is_terminal() {
        let (size, seconds) = (DecimalBytes(path.metadata()?.len()), clock.elapsed().as_secs_f64());
        let end = match (progress, session.end_time()) {
            (Progress::StoppedBy(kind), Some(end)) => {
                format!("stopped by {} at t = {}", kind.name(), PercentG(end))
            }
            _ => format!("reached t = {time}"),
        };
        print::message(format!("{}: {end} in {seconds:.1} s, {size}", path.display()));
    }
    Ok(())
}

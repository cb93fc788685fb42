//! The commands that record: `sim run`, `sim resume` and `sim fork`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Instant as Clock;

use crate::Progress;
use crate::session::{self, Output, Session};
use indicatif::DecimalBytes;
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::{Action, Input};

use crate::cli::commands::arguments::{Instant, MachineOptions, ScenarioFile, open_whole, time};
use crate::cli::commands::progress::{Interrupt, Monitor};
use crate::cli::commands::{Outcome, stream};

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
        let (scenario, machine) = (self.scenario.load()?, self.machine.build()?);
        let output = Output { path: self.output, force: self.force };
        let log = self.events.map(|path| {
            // The log of a cut run is unfinished, and is written again from the recording.
            let is_ours = self.resume
                && reprise_formats::recording::Reader::open(&path)
                    .is_ok_and(|log| log.is_event_log());
            Output { path, force: self.force || is_ours }
        });
        if let Some(log) = &log {
            if std::path::absolute(&log.path)? == std::path::absolute(&output.path)? {
                return Err("--events needs a file of its own".into());
            }
            log.probe()?;
        }
        let interrupt = Interrupt::on_signals()?;
        let start = if self.resume { Session::start_or_resume } else { Session::start };
        let mut session = start(&scenario, &output, &machine)?;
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
    after_help = "Example:\n  sim fork run.bin --at 2 --set collisions.restitution=0.5 -o what-if.bin"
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
    /// Change a setting from then on; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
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
        let parent = open_whole(&self.recording)?;
        let at = self.at.of(&parent);
        let mut inputs = Vec::new();
        for assignment in &self.set {
            inputs.push(Input::once(at, Action::from_assignment(assignment)?));
        }
        if let Some(path) = &self.inputs {
            inputs.extend(Input::load_list(path, parent.dimensions())?);
        }
        let fork = session::Fork { at, inputs, duration: self.duration, live: false };
        let output = Output { path: self.output, force: self.force };
        let interrupt = Interrupt::on_signals()?;
        record(Session::fork(&parent, fork, &output, &self.machine.build()?)?, interrupt)
    }
}

fn record(mut session: Session, interrupt: Interrupt) -> Outcome {
    let clock = Clock::now();
    let progress = session.run(&mut Monitor::new(
        session.simulation().time(),
        session.end_time(),
        interrupt,
    )?)?;
    let (path, time) = (session.path(), PercentG(session.simulation().time()));
    if progress == Progress::Interrupted {
        let path = path.display();
        return Err(format!("{path}: interrupted at t = {time}; `sim resume` continues it").into());
    }
    if io::stderr().is_terminal() {
        let (size, seconds) = (DecimalBytes(path.metadata()?.len()), clock.elapsed().as_secs_f64());
        stream::complain(format!(
            "{}: reached t = {time} in {seconds:.1} s, {size}",
            path.display()
        ));
    }
    Ok(())
}

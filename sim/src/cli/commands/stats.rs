//! `sim stats`.

use std::path::PathBuf;

use super::failure::Outcome;
use super::write_export::write_export;
use crate::cli::options::MachineOptions;
use crate::{Export, Machine, Recording};

/// Print energy, momentum, pressure and score as CSV, a row a frame
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim stats run.bin > stats.csv")]
pub struct Stats {
    /// The recording
    recording: PathBuf,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replay, to add the force per area on the walls
    #[arg(long)]
    walls: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Stats {
    pub fn execute(self) -> Outcome {
        let recording = Recording::open(&self.recording)?;
        let machine = if self.walls { self.machine.build()? } else { Machine::new(Some(1))? };
        write_export(
            &recording,
            &Export::stats().walls(self.walls),
            self.output.as_deref(),
            &machine,
        )
    }
}

//! `sim info`.

use std::io::Write;
use std::path::PathBuf;

use super::failure::Outcome;
use super::print;
use crate::Recording;
use crate::export::info;

/// Describe a recording
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim info run.bin --json")]
pub struct Info {
    /// The recording
    recording: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the scenario, with all its inputs
    #[arg(long, conflicts_with = "json")]
    scenario: bool,
}

impl Info {
    pub fn execute(self) -> Outcome {
        let (recording, mut out) = (Recording::open(&self.recording)?, print::stdout());
        if self.scenario {
            write!(out, "{}", recording.scenario()?.to_toml())?;
            return Ok(out.flush()?);
        }
        Ok(info::write(recording.reader(), self.json, out, &mut print::Warnings)?)
    }
}

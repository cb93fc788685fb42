//! `sim verify`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::failure::Outcome;
use super::print;
use super::progress::{Interrupt, Monitor};
use crate::Recording;
use crate::cli::options::MachineOptions;
use crate::text::printable;

/// Check every checksum, then simulate again and compare every hash
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim verify run.bin --threads 1")]
pub struct Verify {
    /// The recording
    recording: PathBuf,
    /// Check the checksums only
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Verify {
    pub fn execute(self) -> Outcome {
        let (recording, path) = (Recording::open(&self.recording)?, self.recording.display());
        let (mut verdict, end) = (String::from("every checksum is right"), recording.end_time());
        if self.quick {
            recording.verify_checksums(&mut print::Warnings)?;
        } else {
            recording.verify(
                &self.machine.build()?,
                &mut Monitor::new(0.0, Some(end), Interrupt::default()),
            )?;
            let (frames, events) = (recording.frame_count(), recording.event_count());
            verdict +=
                &format!(", and a replay gives the same {frames} frames and {events} events");
        }
        if !recording.is_complete() {
            print::warning(format!("{path} is unfinished at t = {end}; `sim resume` continues it"));
        }
        Ok(writeln!(io::stdout(), "{}: {verdict}", printable(&path.to_string()))?)
    }
}

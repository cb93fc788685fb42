//! `sim verify`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::replay::verify;
use reprise_formats::recording::Reader;

use crate::cli::commands::arguments::MachineOptions;
use crate::cli::commands::progress::{Interrupt, Monitor};
use crate::cli::commands::{Outcome, stream};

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
        let reader = Reader::open(&self.recording)?;
        let path = self.recording.display();
        let damage = reader.check();
        if !damage.is_empty() {
            damage.iter().for_each(stream::complain);
            return Err(format!("{path} is damaged; its other parts can still be read").into());
        }
        let mut verdict = String::from("every checksum is right");
        if !self.quick {
            let mut monitor = Monitor::new(0.0, Some(reader.end_time()), Interrupt::default())?;
            verify(&reader, &self.machine.build()?, &mut monitor)?;
            let (frames, events) = (reader.frame_count(), reader.event_count());
            verdict +=
                &format!(", and a replay gives the same {frames} frames and {events} events");
        }
        if !reader.is_complete() {
            stream::warn(format!(
                "{path} is unfinished at t = {}; `sim resume` continues it",
                reader.end_time()
            ));
        }
        Ok(writeln!(io::stdout(), "{path}: {verdict}")?)
    }
}

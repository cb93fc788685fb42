//! `sim stats`.

use std::path::PathBuf;

use reprise_formats::export::stats;
use reprise_formats::export::table::Table;

use crate::cli::commands::arguments::open_whole;
use crate::cli::commands::{Outcome, stream};

/// Print energy, momentum, pressure and score as CSV, a row a frame
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim stats run.bin > stats.csv")]
pub struct Stats {
    /// The recording
    recording: PathBuf,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Stats {
    pub fn execute(self) -> Outcome {
        let reader = open_whole(&self.recording)?;
        let dimensions = reader.dimensions();
        let mut table =
            Table::csv(stream::create(self.output.as_deref())?, &stats::header(dimensions))?;
        let (mut damage, mut earlier) = (stream::Damage::default(), None);
        for frame in 0..reader.frame_count() {
            if let Some(now) = damage.pass(reader.stats(frame)) {
                table.row(stats::row(&now, &earlier.replace(now).unwrap_or(now), dimensions))?;
            }
        }
        table.flush()?;
        damage.finish()
    }
}

//! `sim diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::replay::{Comparison, Difference, compare};
use reprise_formats::export::report::PercentG;
use reprise_formats::snapshot::Names;

use crate::cli::commands::arguments::{MachineOptions, open_whole};
use crate::cli::commands::{Outcome, stream};

const MAX_SHOWN_BODIES: usize = 10;

/// Find where two runs part, and how far apart they drift; exits with 1 if they differ
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim diff run.bin what-if.bin")]
pub struct Diff {
    /// One recording
    a: PathBuf,
    /// The other
    b: PathBuf,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Diff {
    pub fn execute(self) -> Outcome {
        let (a, b) = (open_whole(&self.a)?, open_whole(&self.b)?);
        match compare(&a, &b, &self.machine.build()?)? {
            Comparison::SameUntil(time) => {
                let ends =
                    if a.end_time() == b.end_time() { "both end" } else { "the shorter one ends" };
                Ok(writeln!(io::stdout(), "The runs are the same up to t = {time}, where {ends}.")?)
            }
            Comparison::Different(difference) => {
                // The exit code is the answer, even if nobody reads the rest.
                let _ = print(&difference, a.names()?);
                Err("the runs differ".into())
            }
        }
    }
}

fn print(difference: &Difference, names: &Names) -> io::Result<()> {
    let mut out = stream::stdout();
    writeln!(out, "The runs first differ at t = {}.", difference.time)?;
    if let Some(time) = difference.last_same {
        writeln!(out, "They are the same at t = {time}.")?;
    }
    let label = |id: &crate::BodyId| match names.get(id) {
        Some(name) => format!("{} {name:?}", id.0),
        None => id.0.to_string(),
    };
    let shown: Vec<String> = difference.bodies.iter().take(MAX_SHOWN_BODIES).map(label).collect();
    write!(
        out,
        "Bodies that differ: {}",
        if shown.is_empty() { "none".into() } else { shown.join(", ") }
    )?;
    match difference.bodies.len() - shown.len() {
        0 => writeln!(out)?,
        more => writeln!(out, " and {more} more")?,
    }
    writeln!(out, "\n{:>12} {:>10} {:>14} {:>14}", "time", "bodies", "rms distance", "largest")?;
    for row in &difference.growth {
        let [time, rms, largest] = [row.time, row.rms, row.largest].map(PercentG);
        writeln!(out, "{time:>12} {:>10} {rms:>14} {largest:>14}", row.differing_bodies)?;
    }
    out.flush()
}

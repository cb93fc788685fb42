//! `sim diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::failure::Outcome;
use super::print;
use crate::cli::options::MachineOptions;
use crate::export::PercentG;
use crate::{BodyId, Comparison, Difference, Recording};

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
        let (a, b) = (Recording::open(&self.a)?, Recording::open(&self.b)?);
        match a.diff(&b, &self.machine.build()?, &mut ())? {
            Comparison::SameUntil(time) => {
                let ends =
                    if a.end_time() == b.end_time() { "both end" } else { "the shorter one ends" };
                Ok(writeln!(io::stdout(), "The runs are the same up to t = {time}, where {ends}.")?)
            }
            Comparison::Different(difference) => {
                // The exit code is the answer, even if nobody reads the rest.
                let _ = show(&difference, &a);
                Err("the runs differ".to_owned().into())
            }
            Comparison::Interrupted => Err("interrupted".to_owned().into()),
        }
    }
}

fn show(difference: &Difference, recording: &Recording) -> io::Result<()> {
    let mut out = print::stdout();
    writeln!(out, "The runs first differ at t = {}.", difference.time)?;
    if let Some(time) = difference.last_same {
        writeln!(out, "They are the same at t = {time}.")?;
    }
    let label = |id: &BodyId| match recording.body_name(*id).ok().flatten() {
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

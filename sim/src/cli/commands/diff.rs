//! `sim diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::failure::Outcome;
use super::print;
use crate::cli::options::MachineOptions;
use crate::export::{PercentG, distances};
use crate::{BodyId, Comparison, Difference, Distance, EFolding, Machine, Recording};

const MAX_SHOWN_BODIES: usize = 10;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Where they part, some distances, and the e-folding time
    Text,
    /// The time and the distance, a row a frame
    Csv,
}

/// Find where two runs part, and how far apart they drift; exits with 1 if they differ
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sim diff run.bin what-if.bin\n  sim diff run.bin twin.bin --format csv"
)]
pub struct Diff {
    /// One recording
    a: PathBuf,
    /// The other
    b: PathBuf,
    /// The form to write
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Diff {
    pub fn execute(self) -> Outcome {
        let (a, b) = (Recording::open(&self.a)?, Recording::open(&self.b)?);
        let machine = self.machine.build()?;
        if self.format == Format::Csv {
            return write_csv(&a, &b, &machine);
        }
        match a.diff(&b, &machine, &mut ())? {
            Comparison::SameUntil(time) => {
                let ends =
                    if a.end_time() == b.end_time() { "both end" } else { "the shorter one ends" };
                Ok(writeln!(io::stdout(), "The runs are the same up to t = {time}, where {ends}.")?)
            }
            Comparison::Different(difference) => {
                // The exit code is the answer, even if nobody reads the rest.
                warn_of_shortened_steps(&difference.growth);
                let _ = show(&difference, &a);
                Err("the runs differ".to_owned().into())
            }
            Comparison::Interrupted => Err("interrupted".to_owned().into()),
        }
    }
}

fn write_csv(a: &Recording, b: &Recording, machine: &Machine) -> Outcome {
    let rows = a.distances(b, machine, &mut ())?.ok_or_else(|| "interrupted".to_owned())?;
    warn_of_shortened_steps(&rows);
    let written = distances::write(&rows, print::stdout());
    if rows.iter().all(|row| row.differing_bodies == 0) {
        return Ok(written?);
    }
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Err("the runs differ".to_owned().into()),
    }
}

fn warn_of_shortened_steps(rows: &[Distance]) {
    distances::shortened_steps(rows).into_iter().for_each(print::warning);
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
    match difference.e_folding {
        EFolding::Exponential { time, span } => {
            let ([from, to], time) = (span.map(PercentG), PercentG(time));
            writeln!(out, "\nFitted from t = {from} to {to}, the e-folding time is {time}.")?;
        }
        EFolding::NotExponential => writeln!(
            out,
            "\nThe distance does not grow exponentially in these frames, so there is no e-folding time."
        )?,
        EFolding::TooFewFrames => {
            writeln!(out, "\nToo few frames show the distance growing to fit an e-folding time.")?;
        }
    }
    out.flush()
}

//! `sim events`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::arguments::Selection;
use super::failure::Outcome;
use super::write_export::write_export;
use crate::cli::options::MachineOptions;
use crate::{EventKind, Export, ExportFormat, Recording};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

/// List collisions, mergers and other events
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim events run.bin --kind collision --body white --exact")]
pub struct Events {
    /// The recording, or a file of events
    recording: PathBuf,
    /// The form of the rows [default: by extension, else csv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replay, to add positions and velocities; this also finds events that were not recorded
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    selection: Selection,
    /// Keep only these kinds
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = kind_parser())]
    kind: Vec<EventKind>,
    #[command(flatten)]
    machine: MachineOptions,
}

fn kind_parser() -> impl TypedValueParser<Value = EventKind> {
    PossibleValuesParser::new(EventKind::ALL.map(EventKind::name))
        .try_map(|word| EventKind::named(&word))
}

impl Events {
    pub fn execute(self) -> Outcome {
        let recording = Recording::open(&self.recording)?;
        let mut export = self.selection.narrow(Export::events().exact(self.exact), &recording);
        if !self.kind.is_empty() {
            export = export.kinds(self.kind);
        }
        if let Some(format) = self.format {
            export = export.format(match format {
                Format::Csv => ExportFormat::Csv,
                Format::Jsonl => ExportFormat::JsonLines,
            });
        }
        write_export(&recording, &export, self.output.as_deref(), &self.machine.build()?)
    }
}

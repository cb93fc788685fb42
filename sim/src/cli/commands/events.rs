//! `sim events`.

use std::path::PathBuf;

use crate::replay::Replay;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reprise_formats::export::events;
use reprise_formats::export::table::Table;
use reprise_formats::recording::Reader;
use reprise_formats::snapshot::{Event, EventKind, EventKinds};

use crate::cli::commands::arguments::{MachineOptions, Selection, open_whole};
use crate::cli::commands::stream::{Damage, EventWriter};
use crate::cli::commands::{Outcome, stream};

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
    PossibleValuesParser::new(EventKind::ALL.map(EventKind::name)).try_map(|word| {
        EventKind::ALL
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(&word))
            .ok_or("unknown kind")
    })
}

impl Events {
    pub fn execute(self) -> Outcome {
        let reader =
            if self.exact { open_whole(&self.recording)? } else { Reader::open(&self.recording)? };
        let (names, dimensions) = (reader.names()?, reader.dimensions());
        let ((from, to), bodies) = (self.selection.span(&reader)?, self.selection.bodies(&reader)?);
        let kinds = if self.kind.is_empty() {
            EventKinds::ALL
        } else {
            self.kind.iter().copied().collect()
        };
        let is_wanted = |event: &Event| {
            let ids = event.what.bodies();
            (from..=to).contains(&event.time)
                && kinds.contains(event.what.kind())
                && bodies
                    .as_ref()
                    .is_none_or(|bodies| ids.iter().flatten().any(|id| bodies.contains(id)))
        };
        let replay = if self.exact {
            Some(Replay::before(&reader, from, &self.machine.build()?)?)
        } else {
            None
        };

        let (out, header) =
            (stream::create(self.output.as_deref())?, events::header(dimensions, self.exact));
        let mut table = match self.format.or_else(|| stream::by_extension(self.output.as_deref())) {
            None | Some(Format::Csv) => Table::csv(out, &header)?,
            Some(Format::Jsonl) => Table::json_lines(out, &header),
        };
        let mut damage = Damage::default();
        if let Some(mut replay) = replay {
            let mut writer = EventWriter::new(kinds, |event, state| match is_wanted(event) {
                true => events::write(&mut table, event, Some(state), names, dimensions),
                false => Ok(()),
            });
            replay.advance_past(to, &mut writer)?;
            writer.finish()?;
        } else {
            self.warn_of_unrecorded(&reader)?;
            for event in
                reader.events(from, to).filter_map(|read| damage.pass(read)).filter(is_wanted)
            {
                events::write(&mut table, &event, None, names, dimensions)?;
            }
        }
        table.flush()?;
        damage.finish()
    }

    fn warn_of_unrecorded(&self, reader: &Reader) -> Outcome {
        let recorded = reader.scenario()?.record.events.with(EventKind::Input);
        let wanted = if self.kind.is_empty() { &EventKind::ALL[..] } else { &self.kind };
        if wanted.iter().any(|&kind| !recorded.contains(kind)) {
            stream::warn(
                "record.events left some kinds of event out; --exact finds them by replay",
            );
        }
        Ok(())
    }
}

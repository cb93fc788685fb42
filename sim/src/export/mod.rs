//! Writing a recording's frames, states, events and statistics for other programs.

// A module imports only those above it.
mod request;

mod destination;
mod selection;

mod elements;
mod event_writer;
mod gsd;
mod wall_names;

mod bodies;
pub mod distances;
mod events;
pub mod info;
pub mod report;
mod stats;
pub mod trajectory;

pub(crate) use destination::Destination;
use reprise_formats::export::columns::Columns;
pub use reprise_formats::export::report::PercentG;
use reprise_formats::platform::Draft;
use reprise_formats::recording::Reader;
use request::Content;
pub use request::{Export, ExportFormat};
pub use stats::stats_row;

use crate::damage::DamageReport;
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress};
use crate::replay::check_has_frames;

/// One export in progress.
struct Exporter<'a> {
    reader: &'a Reader,
    export: &'a Export,
    format: ExportFormat,
    machine: &'a Machine,
    observer: &'a mut dyn Observer,
    damage: DamageReport,
    /// The files that are being written.
    drafts: Vec<Draft>,
}

/// What would be CSV, in memory; nothing if `observer` interrupts. The rows of a damaged part are
/// left out, with a warning.
pub fn columns(
    reader: &Reader,
    export: &Export,
    machine: &Machine,
    observer: &mut dyn Observer,
) -> Result<Option<Columns>, Error> {
    let mut columns = Columns::default();
    match write(reader, export, Destination::Memory(&mut columns), machine, observer) {
        Ok(Progress::Interrupted) => Ok(None),
        Ok(_) | Err(Error::Damaged(_)) => Ok(Some(columns)),
        Err(error) => Err(error),
    }
}

pub(crate) fn write(
    reader: &Reader,
    export: &Export,
    destination: Destination,
    machine: &Machine,
    observer: &mut dyn Observer,
) -> Result<Progress, Error> {
    let format = export.checked_format(destination.path())?;
    if export.content != Content::Events || export.is_exact {
        check_has_frames(reader)?;
    }
    if let Some(warning) =
        destination.path().and_then(|path| export.misleading_extension(path, format))
    {
        observer.warning(&warning);
    }
    let (path, damage, drafts) = (destination.path(), DamageReport::default(), Vec::new());
    let mut exporter = Exporter { reader, export, format, machine, observer, damage, drafts };
    let written = machine.install(|| match export.content {
        Content::Frames => exporter.frames(destination),
        Content::State(time) => exporter.state(time, destination),
        Content::Events => exporter.events(destination),
        Content::Stats => exporter.stats(destination),
    });
    let committed = written.and_then(|progress| exporter.commit(progress).map(|()| progress));
    let progress = committed.map_err(|error| match (error, path) {
        (Error::Io(error), Some(path)) => Error::in_file(path)(error),
        (error, _) => error,
    })?;
    exporter.damage.finish(reader).map(|()| progress)
}

//! Exports of events, as recorded or by replay.

use reprise_formats::export::events;
use reprise_formats::export::table::Table;
use reprise_formats::snapshot::{EventKind, EventKinds};

use super::Exporter;
use super::destination::Destination;
use super::event_writer::write_events;
use super::selection::Selection;
use super::wall_names::WallNames;
use crate::error::Error;
use crate::observer::{Progress, Subscription};
use crate::replay::Replay;
use crate::warning::Warning;

/// Stored events between two reports of progress.
const EVENTS_PER_REPORT: usize = 4096;

impl Exporter<'_> {
    pub fn events(&mut self, destination: Destination) -> Result<Progress, Error> {
        let (reader, is_exact) = (self.reader, self.export.is_exact);
        let (names, dimensions) = (reader.names()?, reader.dimensions());
        let selection = Selection::new(self.export, reader)?;
        let kinds = self.export.kinds.unwrap_or(EventKinds::ALL);
        let replay =
            is_exact.then(|| Replay::before(reader, selection.from, self.machine)).transpose()?;

        let header = events::header(dimensions, is_exact);
        let mut table = Table::new(self.sink(destination)?, &header, events::TYPES)?;
        let mut progress = Progress::Reached;
        if let Some(mut replay) = replay {
            let mut walls = WallNames::new(reader.scenario()?, replay.simulation().rules());
            progress = write_events(
                Subscription::of(kinds.with(EventKind::Input)),
                self.observer,
                |event, state| {
                    walls.follow(event);
                    if !(kinds.contains(event.what.kind()) && selection.has_event(event)) {
                        return Ok(());
                    }
                    events::write(
                        &mut table,
                        event,
                        Some(state),
                        (names, walls.of(event)),
                        dimensions,
                    )
                },
                |writer| replay.advance_past(selection.to, writer),
            )?;
        } else {
            let segments = reader.segments()?;
            let later =
                segments.changes().filter(|&time| time >= selection.from && time < selection.to);
            let in_span =
                later.map(|time| segments.after(time)).chain([segments.before(selection.from)]);
            let mut recorded = in_span.map(|it| it.record.events.with(EventKind::Input));
            if recorded.any(|recorded| recorded.union(kinds) != recorded) {
                self.observer.warning(&Warning::EventsNotRecorded);
            }
            let mut walls = WallNames::before(reader, selection.from)?;
            for (count, read) in reader.events(selection.from, selection.to).enumerate() {
                let Some(event) = self.damage.check(read, self.observer) else { continue };
                if count % EVENTS_PER_REPORT == 0 && !self.observer.keep_going(event.time) {
                    progress = Progress::Interrupted;
                    break;
                }
                walls.follow(&event);
                if kinds.contains(event.what.kind()) && selection.has_event(&event) {
                    events::write(&mut table, &event, None, (names, walls.of(&event)), dimensions)?;
                }
            }
        }
        table.flush()?;
        Ok(progress)
    }
}

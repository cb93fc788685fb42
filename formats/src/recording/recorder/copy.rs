//! Starting a file with records of another: forks, and files of events alone.

use super::{Recorder, Result};
use crate::recording::catalog::Entry;
use crate::recording::container::Kind;
use crate::recording::output::WriteLock;
use crate::recording::reader::Reader;
use crate::recording::v1;
use crate::recording::writer::{RecordInfo, Writer};
use crate::scenario::Scenario;
use crate::snapshot::Happening;

pub(super) fn belongs_in_event_log(kind: Kind) -> bool {
    use Kind::{Duration, End, Events, Input, Names};
    matches!(kind, Names | Events | Input | Duration | End)
}

/// Visits the records that start at or before an offset, in order.
fn for_each_until(reader: &Reader, last: u64, mut visit: impl FnMut(&Entry) -> Result) -> Result {
    for span in 0..=reader.catalog().span_at(last) {
        let records = reader.catalog().records(span).map_err(|problem| reader.error(problem))?;
        let entries = records.in_file_order();
        entries.iter().take_while(|entry| entry.offset <= last).try_for_each(&mut visit)?;
    }
    Ok(())
}

impl Recorder {
    /// Keeps the events, those so far included, in a second file too.
    pub fn log_events_to(&mut self, lock: WriteLock) -> Result {
        self.flush()?;
        let reader = Reader::open(self.path())?;
        let start = v1::Start { has_frames: false, ..reader.start() };
        let scenario = reader.payload(&reader.entry(Kind::Scenario, 0)?)?;
        let mut log = Writer::create(lock, reader.versions(), &start, &scenario)?;
        for_each_until(&reader, u64::MAX, |entry| {
            if belongs_in_event_log(entry.kind) {
                log.append(RecordInfo::of(entry), &reader.payload(entry)?)?;
            }
            Ok(())
        })?;
        log.commit()?;
        self.event_log = Some(log);
        Ok(())
    }

    /// Starts a recording of `scenario` with its parent's records, up to the last frame or
    /// checkpoint not after `time`, and gives the file back for resuming. `input_numbers` has the
    /// new number of each of the parent's inputs.
    pub fn fork(
        lock: WriteLock,
        scenario: &Scenario,
        parent: &Reader,
        time: f64,
        input_numbers: &[u32],
    ) -> Result<WriteLock> {
        // Records are copied as they are, so the format stays the parent's.
        let mut fork = Self::create_in(parent.format_version(), lock, scenario)?;
        let renumbers = input_numbers.iter().zip(0..).any(|(&new, old)| new != old);
        for_each_until(parent, parent.last_state_offset(time)?, |entry| match entry.kind {
            Kind::Start | Kind::Scenario | Kind::Input | Kind::Duration => Ok(()),
            Kind::Index | Kind::End => Ok(()),
            Kind::Events if renumbers => {
                for mut event in parent.event_block(entry.header.number)? {
                    if let Happening::Input { number } = &mut event.what {
                        *number = input_numbers.get(*number as usize).copied().unwrap_or(*number);
                    }
                    fork.event(&event)?;
                }
                fork.close_event_block()
            }
            _ => fork.append(RecordInfo::of(entry), &parent.payload(entry)?),
        })?;
        fork.writer.into_lock()
    }
}

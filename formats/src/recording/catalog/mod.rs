//! Finding records in a file of any length without reading it through.
//!
//! Index records cut the file into spans. Each says what comes before it, and every header points
//! to the latest one, so opening follows a short chain back from the end, even if the writer was
//! killed. A span's headers are read when something in it is needed.

mod source;
mod span;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

pub(super) use source::Source;
pub(super) use span::{Entry, Records, Totals};

use super::container::{CRC_BYTES, HEADER_BYTES, Header, Kind, PREAMBLE_BYTES};
use super::error::Problem;
use super::v1;

/// The spans whose headers are kept, so that memory does not grow with the length of a file.
const KEPT_SPANS: usize = 32;

struct Span {
    start: u64,
    before: Totals,
}

pub(super) struct Catalog {
    pub source: Source,
    spans: Vec<Span>,
    /// The spans read last, by their place, latest first.
    recent: Mutex<VecDeque<(usize, Arc<Records>)>>,
    pub totals: Totals,
}

impl Catalog {
    pub fn open(source: Source) -> Result<Self, Problem> {
        let mut catalog =
            Self { source, spans: Vec::new(), recent: Mutex::default(), totals: Totals::default() };
        catalog.spans = catalog.follow_index()?;
        catalog.totals = catalog.records(catalog.spans.len() - 1)?.after;
        Ok(catalog)
    }

    /// Where the chain is broken, all before the break is one span, which a scan rebuilds.
    fn follow_index(&self) -> Result<Vec<Span>, Problem> {
        let mut spans: Vec<Span> = Vec::new();
        let mut link = self.source.last_header()?;
        while let Some((later, Header { index: start, .. })) = link {
            if !(PREAMBLE_BYTES + 1..later).contains(&start) {
                break;
            }
            let Some((header, before)) = self.index_at(start) else { break };
            let fits = |kind: Kind| {
                let later_count = spans.last().map_or(u64::MAX, |span| span.before.count(kind));
                before.count(kind) <= span::max_items(kind, start).min(later_count)
                    && (0.0..=f64::MAX).contains(&before.last_time(kind))
            };
            if !Kind::ALL.into_iter().all(fits) {
                break;
            }
            spans.push(Span { start, before });
            link = Some((start, header));
        }
        spans.push(Span { start: PREAMBLE_BYTES, before: Totals::default() });
        spans.reverse();
        Ok(spans)
    }

    fn index_at(&self, offset: u64) -> Option<(Header, Totals)> {
        let header = self.source.header_at(offset).ok()?.filter(|header| {
            header.kind() == Some(Kind::Index)
                && header.length == size_of::<v1::ArchivedIndex>() as u64
        })?;
        let v1::Index { counts, last_times } =
            v1::from_bytes(&self.checked_payload(offset, &header).ok()??).ok()?;
        Some((header, Totals { counts, last_times }))
    }

    pub fn span_count(&self) -> usize {
        self.spans.len()
    }

    pub fn span_at(&self, offset: u64) -> usize {
        self.spans.partition_point(|span| span.start <= offset).saturating_sub(1)
    }

    /// What the file holds before a span, and with it.
    pub fn totals_around(&self, place: usize) -> (Totals, Totals) {
        (
            self.spans[place].before,
            self.spans.get(place + 1).map_or(self.totals, |next| next.before),
        )
    }

    pub fn records(&self, place: usize) -> Result<Arc<Records>, Problem> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, records)) = recent().iter().find(|(kept, _)| *kept == place) {
            return Ok(Arc::clone(records));
        }
        let span = &self.spans[place];
        let end = self.spans.get(place + 1).map_or(self.source.length, |next| next.start);
        let records = Arc::new(Records::scan(&self.source, span.start..end, span.before)?);
        let mut recent = recent();
        recent.truncate(KEPT_SPANS - 1);
        recent.push_front((place, Arc::clone(&records)));
        Ok(records)
    }

    /// The last record that is whole.
    pub fn last_entry(&self) -> Result<Option<Entry>, Problem> {
        let records = self.records(self.spans.len() - 1)?;
        let lasts = records.by_kind.iter().filter_map(|entries| entries.last());
        Ok(lasts.max_by_key(|entry| entry.offset).copied())
    }

    /// The record that holds an item.
    pub fn entry(&self, kind: Kind, number: u64) -> Result<Entry, Problem> {
        if number >= self.totals.count(kind) {
            return Err(Problem::Missing(kind.describe(number)));
        }
        let place = self.spans.partition_point(|span| span.before.count(kind) <= number) - 1;
        let records = self.records(place)?;
        let entries = &records.by_kind[kind as usize];
        let earlier = entries.partition_point(|entry| entry.next_number() <= number);
        entries.get(earlier).filter(|entry| entry.header.number <= number).copied().ok_or_else(
            || {
                let after = entries[..earlier].last().map_or(self.spans[place].start, Entry::end);
                let gap = records.gaps.get(records.gaps.partition_point(|&gap| gap < after));
                Problem::Damaged {
                    what: kind.describe(number),
                    offset: gap.copied().unwrap_or(after),
                    reason: "its header is unreadable".to_owned(),
                }
            },
        )
    }

    /// The first item of the record after the one that holds `number`, or that would if it were
    /// not damaged.
    pub fn next_record(&self, kind: Kind, number: u64) -> u64 {
        let place = self.spans.partition_point(|span| span.before.count(kind) <= number) - 1;
        let records = self.records(place);
        let entries = records.as_ref().map_or(&[][..], |span| &span.by_kind[kind as usize]);
        match entries.get(entries.partition_point(|entry| entry.next_number() <= number)) {
            Some(entry) if entry.header.number <= number => entry.next_number(),
            Some(entry) => entry.header.number,
            None => self.totals_around(place).1.count(kind),
        }
    }

    /// The number of items in the leading records of a kind whose time is early enough.
    pub fn count_while(&self, kind: Kind, is_early: impl Fn(f64) -> bool) -> u64 {
        let starts_early =
            |span: &Span| span.before.count(kind) == 0 || is_early(span.before.last_time(kind));
        let place = self.spans.partition_point(starts_early).saturating_sub(1);
        let records = self.records(place);
        let entries = records.as_ref().map_or(&[][..], |span| &span.by_kind[kind as usize]);
        let early = &entries[..entries.partition_point(|entry| is_early(entry.header.time))];
        let count = early.last().map_or(self.spans[place].before.count(kind), Entry::next_number);
        count.min(self.totals.count(kind))
    }

    pub fn payload(&self, entry: &Entry) -> Result<Vec<u8>, Problem> {
        self.checked_payload(entry.offset, &entry.header)?
            .ok_or_else(|| entry.damaged("its checksum is wrong"))
    }

    /// None if the checksum is wrong.
    pub fn checked_payload(
        &self,
        offset: u64,
        header: &Header,
    ) -> Result<Option<Vec<u8>>, Problem> {
        let mut bytes =
            self.source.read(offset + HEADER_BYTES as u64..offset + header.record_bytes())?;
        let crc = bytes.split_off(bytes.len().saturating_sub(CRC_BYTES));
        Ok((crc == crc32fast::hash(&bytes).to_le_bytes()).then_some(bytes))
    }
}

//! The records between two index records, found by walking their headers.

use std::ops::Range;

use super::source::Source;
use crate::recording::container::{HEADER_BYTES, Header, KINDS, Kind, OPTIONAL};
use crate::recording::error::Problem;

/// A whole record whose header is valid.
#[derive(Clone, Copy, Debug)]
pub(in crate::recording) struct Entry {
    pub offset: u64,
    pub kind: Kind,
    pub header: Header,
}

impl Entry {
    pub fn end(&self) -> u64 {
        self.offset + self.header.record_bytes()
    }

    /// The number of the first item after this record.
    pub fn next_number(&self) -> u64 {
        self.header.number + u64::from(self.header.count)
    }

    pub fn damaged(&self, reason: impl Into<String>) -> Problem {
        let what = self.kind.describe(self.header.number);
        Problem::Damaged { what, offset: self.offset, reason: reason.into() }
    }
}

/// By kind of record, what a file holds up to some offset.
#[derive(Clone, Copy, Default)]
pub(in crate::recording) struct Totals {
    pub counts: [u64; KINDS],
    pub last_times: [f64; KINDS],
}

impl Totals {
    pub fn count(&self, kind: Kind) -> u64 {
        self.counts[kind as usize]
    }

    pub fn last_time(&self, kind: Kind) -> f64 {
        self.last_times[kind as usize]
    }

    pub fn add(&mut self, kind: Kind, header: &Header) {
        self.counts[kind as usize] = header.number + u64::from(header.count);
        self.last_times[kind as usize] = header.time;
    }
}

/// The most items of a kind that fit before `offset`: an event takes a bit, the rest a header.
pub(super) fn max_items(kind: Kind, offset: u64) -> u64 {
    if kind == Kind::Events { offset.saturating_mul(8) } else { offset / HEADER_BYTES as u64 }
}

#[derive(Default)]
pub(in crate::recording) struct Records {
    pub by_kind: [Vec<Entry>; KINDS],
    /// Optional records of a later version.
    pub unknown: Vec<(u64, Header)>,
    /// Where a header should be and is not.
    pub gaps: Vec<u64>,
    pub after: Totals,
}

impl Records {
    pub fn scan(source: &Source, bytes: Range<u64>, before: Totals) -> Result<Self, Problem> {
        let mut records = Self { after: before, ..Self::default() };
        let mut offset = bytes.start;
        while bytes.end.saturating_sub(offset) >= HEADER_BYTES as u64 {
            let header = source.header_at(offset)?.filter(|header| records.allows(header, offset));
            match header {
                Some(header) if header.record_bytes() <= bytes.end - offset => {
                    records.push(header, offset)?;
                    offset += header.record_bytes();
                }
                _ => {
                    let next = source.next_header(offset + 1..bytes.end)?;
                    let is_torn_tail =
                        header.is_some() && next.is_none() && bytes.end == source.length;
                    if !is_torn_tail {
                        records.gaps.push(offset);
                    }
                    offset = next.unwrap_or(bytes.end);
                }
            }
        }
        Ok(records)
    }

    fn allows(&self, header: &Header, offset: u64) -> bool {
        let Some(kind) = header.kind() else { return true };
        let max_count = if kind == Kind::Events { header.length.saturating_mul(8) } else { 1 };
        (self.after.count(kind)..=max_items(kind, offset)).contains(&header.number)
            && (1..=max_count).contains(&u64::from(header.count))
            && (0.0..=f64::MAX).contains(&header.time)
    }

    fn push(&mut self, header: Header, offset: u64) -> Result<(), Problem> {
        match header.kind() {
            Some(kind) => {
                self.after.add(kind, &header);
                self.by_kind[kind as usize].push(Entry { offset, kind, header });
            }
            None if header.flags & OPTIONAL != 0 => self.unknown.push((offset, header)),
            None => {
                let kind = header.kind;
                return Err(Problem::Newer(format!(
                    "the record of kind {kind} at offset {offset}"
                )));
            }
        }
        Ok(())
    }

    pub fn in_file_order(&self) -> Vec<Entry> {
        let mut entries = self.by_kind.concat();
        entries.sort_by_key(|entry| entry.offset);
        entries
    }
}

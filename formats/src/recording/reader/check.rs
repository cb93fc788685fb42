//! Checking every checksum of a file.

use std::ops::RangeInclusive;

use super::Reader;
use crate::recording::container::Kind;
use crate::recording::error::{Problem, RecordingError};

impl Reader {
    /// All the damage in the file. A record that is merely cut off at the end is none.
    pub fn check(&self) -> Vec<RecordingError> {
        self.check_within(0..=u64::MAX)
    }

    /// Fails if anything that a fork at `time` inherits is damaged.
    pub fn check_until(&self, time: f64) -> Result<(), RecordingError> {
        self.check_within(0..=self.last_state_offset(time)?).into_iter().next().map_or(Ok(()), Err)
    }

    /// The offset of the last frame or checkpoint that is not after `time`.
    pub(in crate::recording) fn last_state_offset(&self, time: f64) -> Result<u64, RecordingError> {
        let offset_of = |kind| match self.catalog().count_while(kind, |taken| taken <= time) {
            0 => Ok(0),
            count => self.entry(kind, count - 1).map(|entry| entry.offset),
        };
        Ok(offset_of(Kind::Frame)?.max(offset_of(Kind::Checkpoint)?))
    }

    /// The damage to records that start at these offsets.
    pub(in crate::recording) fn check_within(
        &self,
        offsets: RangeInclusive<u64>,
    ) -> Vec<RecordingError> {
        let catalog = self.catalog();
        let mut problems = Vec::new();
        for span in catalog.span_at(*offsets.start())..=catalog.span_at(*offsets.end()) {
            if let Err(problem) = self.check_span(span, &offsets, &mut problems) {
                problems.push(problem);
            }
        }
        let offset = |problem: &Problem| match problem {
            Problem::Damaged { offset, .. } => Some(*offset),
            _ => None,
        };
        problems.retain(|problem| offset(problem).is_none_or(|offset| offsets.contains(&offset)));
        problems.sort_by_key(offset);
        problems
            .dedup_by(|later, earlier| offset(later).is_some() && offset(later) == offset(earlier));
        problems.into_iter().map(|problem| self.error(problem)).collect()
    }

    fn check_span(
        &self,
        span: usize,
        offsets: &RangeInclusive<u64>,
        problems: &mut Vec<Problem>,
    ) -> Result<(), Problem> {
        let catalog = self.catalog();
        let records = catalog.records(span)?;
        let (before, after) = catalog.totals_around(span);
        for kind in Kind::ALL {
            let mut number = before.count(kind);
            while number < after.count(kind) {
                match catalog.entry(kind, number) {
                    Ok(entry) if !offsets.contains(&entry.offset) => {}
                    Ok(entry) => problems.extend(catalog.payload(&entry).err()),
                    Err(problem) => problems.push(problem),
                }
                number = catalog.next_record(kind, number);
            }
        }
        let damaged = |offset: u64, reason: &str| Problem::Damaged {
            what: "a record".to_owned(),
            offset,
            reason: reason.to_owned(),
        };
        for (offset, header) in &records.unknown {
            if catalog.checked_payload(*offset, header)?.is_none() {
                problems.push(damaged(*offset, "its checksum is wrong"));
            }
        }
        problems.extend(records.gaps.iter().map(|&gap| damaged(gap, "its header is unreadable")));
        Ok(())
    }
}

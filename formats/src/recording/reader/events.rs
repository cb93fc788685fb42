//! Events, by time or by number.

use super::{Reader, Result};
use crate::recording::container::Kind;
use crate::recording::events;
use crate::snapshot::Event;

impl Reader {
    pub fn event_count(&self) -> u64 {
        self.count(Kind::Events)
    }

    /// The events in the blocks that end by `time`, from the index alone. A block ends at each frame.
    pub fn events_until(&self, time: f64) -> u64 {
        self.catalog().count_while(Kind::Events, |last| last <= time)
    }

    /// The events from one time to another, both included. A damaged block is one error, after
    /// which the events go on.
    pub fn events(&self, from: f64, to: f64) -> impl Iterator<Item = Result<Event>> + Send + use<> {
        let first = self.catalog().count_while(Kind::Events, |last| last < from);
        // The first block that ends after `to` may start before it.
        let last = self.events_until(to);
        Events { reader: self.clone(), next: first, last, block: Vec::new().into_iter() }
            .filter(move |event| !event.as_ref().is_ok_and(|event| event.time < from))
            .take_while(move |event| !event.as_ref().is_ok_and(|event| event.time > to))
    }

    /// The first event after `time`.
    pub fn event_after(&self, time: f64) -> Result<Option<Event>> {
        self.events(time.next_up(), f64::INFINITY).next().transpose()
    }

    /// The last event before `time`.
    pub fn event_before(&self, time: f64) -> Result<Option<Event>> {
        let next_block = self.catalog().count_while(Kind::Events, |last| last < time);
        for number in [Some(next_block), next_block.checked_sub(1)].into_iter().flatten() {
            if number < self.event_count()
                && let Some(event) =
                    self.event_block(number)?.into_iter().rfind(|event| event.time < time)
            {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    /// The block that holds an event.
    pub(in crate::recording) fn event_block(&self, number: u64) -> Result<Vec<Event>> {
        self.read(Kind::Events, number, |bytes, entry| events::decode(bytes, entry.header.count))
    }
}

struct Events {
    reader: Reader,
    /// The number of the first event that is not yet decoded.
    next: u64,
    /// No block that starts after this event is read.
    last: u64,
    block: std::vec::IntoIter<Event>,
}

impl Iterator for Events {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.block.len() == 0 {
            if self.next > self.last || self.next >= self.reader.event_count() {
                return None;
            }
            let block = self.reader.event_block(self.next);
            self.next = self.reader.catalog().next_record(Kind::Events, self.next);
            match block {
                Ok(block) => self.block = block.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
        self.block.next().map(Ok)
    }
}

//! A domain's events of one window, and how the journals of all go into the ledger and the log in the
//! order of one thread.

use std::sync::atomic::{AtomicU8, Ordering};

use reprise_formats::snapshot::{BodyId, Event, Happening, Ledger};

use crate::event_sink::EventSink;
use crate::flight::event_queue::Entry;
use crate::observer::{Observer, StateView, Subscription};
use crate::warning::Warning;
use crate::world::World;

const COLLISION: u8 = 1;
const WALL: u8 = 2;
const REST: u8 = 4;
/// Anything else, which only a run on one thread reports rightly.
const UNUSUAL: u8 = 8;

/// Notes what an event reports, as bits. The event loop holds it, so the bits are shared.
pub(super) struct Reports<'a>(pub &'a AtomicU8);

impl Reports<'_> {
    fn note(&self, bit: u8) {
        self.0.store(self.0.load(Ordering::Relaxed) | bit, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn take(&self) -> u8 {
        let bits = self.0.load(Ordering::Relaxed);
        self.0.store(0, Ordering::Relaxed);
        bits
    }
}

impl Observer for Reports<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::ALL
    }

    fn event(&mut self, event: &Event, _: Option<StateView>) {
        self.note(match event.what {
            Happening::Collision { .. } => COLLISION,
            Happening::Wall { .. } => WALL,
            Happening::Rest { .. } => REST,
            _ => UNUSUAL,
        });
    }

    fn warning(&mut self, _: &Warning) {
        self.note(UNUSUAL);
    }
}

/// An event, and those that it causes at once and that have lower keys. They follow it directly, so
/// their order is not that of their keys.
#[derive(Clone, Copy, Default, PartialEq)]
struct Chain {
    /// The first event's [`Entry::key`].
    key: [u64; 2],
    len: u32,
    /// A hash of the keys of the others, in order.
    digest: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    chain: Chain,
    /// Its place in the chain, in the low 24 bits, and its reports.
    place_and_reports: u32,
    ids: [BodyId; 2],
    dissipated: f64,
    virial: f64,
}

impl Line {
    const PLACES: u32 = 1 << 24;

    fn place(&self) -> u32 {
        self.place_and_reports % Self::PLACES
    }
}

/// The events whose body of the lower id the domain owns.
#[derive(Default)]
pub(super) struct Journal {
    lines: Vec<Line>,
    /// The present one, and the first line of it.
    chain: Chain,
    first_line: usize,
}

impl Journal {
    pub fn clear(&mut self) {
        self.lines.clear();
        (self.chain, self.first_line) = Default::default();
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Notes an event, with the ids of its bodies if it is the domain's, and what it added to the
    /// ledger. Returns false if only a run on one thread can report it.
    #[inline(always)]
    pub fn note(
        &mut self,
        entry: &Entry,
        ids: Option<[BodyId; 2]>,
        ledger: Ledger,
        reports: u8,
    ) -> bool {
        let key = entry.key();
        if key > self.chain.key {
            self.end_chain();
            self.chain = Chain { key, len: 1, digest: 0 };
        } else {
            let hash = (u64::from(self.chain.digest) ^ key[1]).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (self.chain.len, self.chain.digest) = (self.chain.len + 1, (hash >> 32) as u32);
        }
        if let Some(ids) = ids {
            let (chain, Ledger { dissipated, virial, .. }) = (self.chain, ledger);
            let place_and_reports = chain.len - 1 + Line::PLACES * u32::from(reports);
            self.lines.push(Line { chain, place_and_reports, ids, dissipated, virial });
        }
        key[0] == self.chain.key[0] && self.chain.len < Line::PLACES && reports & UNUSUAL == 0
    }

    /// Call after the last event too.
    #[inline(always)]
    pub fn end_chain(&mut self) {
        if self.chain.len > 1 {
            self.lines[self.first_line..].iter_mut().for_each(|line| line.chain = self.chain);
        }
        self.first_line = self.lines.len();
    }
}

/// Puts the lines of all journals from the time `from` to before `to` in order. Returns false if the
/// domains that share a chain have not all seen the whole of it.
pub(super) fn merge<'a>(
    journals: impl Iterator<Item = &'a Journal>,
    [from, to]: [f64; 2],
    merged: &mut Vec<Line>,
) -> bool {
    merged.clear();
    for Journal { lines, .. } in journals {
        let before = |time: f64| lines.partition_point(|line| line.chain.key[0] < time.to_bits());
        merged.extend(&lines[before(from)..before(to)]);
    }
    // A stable sort merges the runs that it finds.
    merged.sort_by_key(|line| u128::from(line.chain.key[0]) << 64 | u128::from(line.chain.key[1]));
    merged.chunk_by_mut(|a, b| a.chain.key == b.chain.key).all(|lines| {
        if lines.len() > 1 {
            lines.sort_unstable_by_key(Line::place);
        }
        let whole = Chain { len: lines.len() as u32, ..lines[0].chain };
        (0..).zip(lines).all(|(place, line)| line.chain == whole && line.place() == place)
    })
}

/// Books and reports events. The world's bodies are not those of their times.
pub(super) fn commit<const D: usize>(lines: &[Line], world: &mut World<D>, sink: &mut EventSink) {
    for &Line { chain, place_and_reports, ids: [a, b], dissipated, virial } in lines {
        let reports = (place_and_reports / Line::PLACES) as u8;
        world.time = f64::from_bits(chain.key[0]);
        world.ledger.dissipated += dissipated;
        world.ledger.virial += virial;
        world.ledger.collisions += u64::from(reports & COLLISION != 0);
        world.ledger.work += 1;
        let happenings = [
            (COLLISION, Happening::Collision { a, b }),
            (WALL, Happening::Wall { body: a }),
            (REST, Happening::Rest { body: a }),
        ];
        for (bit, happening) in happenings {
            if reports & bit != 0 {
                sink.emit(world, happening);
            }
        }
    }
}

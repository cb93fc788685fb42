//! Each body's shell and its list of neighbours, side by side in memory.

use std::array::from_fn;

use crate::flight::broad_phase::lattice::Site;
use crate::world::Slot;

/// A record is the shell's centre, a header word, and then the list. A list that does not fit goes
/// to `long_lists`, and the record holds its index.
pub(super) struct Lists<const D: usize> {
    words: Vec<u32>,
    /// Where the first record starts, so that records share as few cache lines as they can.
    origin: usize,
    stride: usize,
    long_lists: Vec<Vec<Slot>>,
    unused_long_lists: Vec<u32>,
}

const LEN: u32 = 0xff;
const IS_LONG: u32 = 1 << 8;
/// A fixed or held body predicts no events, so its list need not be kept complete.
const IS_OBSTACLE: u32 = 1 << 9;
const TIER_SHIFT: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Shell<const D: usize> {
    pub center: Site<D>,
    /// The shell's radius is the smallest one times `2^tier`.
    pub tier: usize,
}

impl<const D: usize> Lists<D> {
    /// Empty lists in records of `stride` words.
    pub fn new(slots: usize, stride: usize) -> Self {
        const LINE: usize = 128;
        let mut words = vec![0; slots * stride + LINE / 4];
        let origin = words.as_ptr().align_offset(LINE).min(LINE / 4);
        words.truncate(origin + slots * stride);
        Self { words, origin, stride, long_lists: Vec::new(), unused_long_lists: Vec::new() }
    }

    pub fn add_slot(&mut self) {
        self.words.resize(self.words.len() + self.stride, 0);
    }

    #[inline(always)]
    pub fn record(&self, slot: usize) -> &[u32] {
        &self.words[self.origin + slot * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn record_mut(&mut self, slot: usize) -> &mut [u32] {
        &mut self.words[self.origin + slot * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn shell(&self, slot: usize) -> Shell<D> {
        let record = &self.record(slot)[..=D];
        Shell { center: from_fn(|axis| record[axis]), tier: (record[D] >> TIER_SHIFT) as usize }
    }

    #[inline(always)]
    pub fn set_shell(&mut self, slot: usize, shell: Shell<D>, is_obstacle: bool) {
        let record = self.record_mut(slot);
        record[..D].copy_from_slice(&shell.center);
        let kept = record[D] & (LEN | IS_LONG);
        record[D] =
            kept | (shell.tier as u32) << TIER_SHIFT | if is_obstacle { IS_OBSTACLE } else { 0 };
    }

    #[inline(always)]
    pub fn neighbors(&self, slot: usize) -> &[Slot] {
        let record = self.record(slot);
        if record[D] & IS_LONG == 0 {
            &record[D + 1..][..(record[D] & LEN) as usize]
        } else {
            &self.long_lists[record[D + 1] as usize]
        }
    }

    /// Replaces a list, leaving room for at least `spare` more.
    #[inline]
    pub fn set_neighbors(&mut self, slot: usize, neighbors: &[Slot], spare: usize) {
        let (header, first) = (self.record(slot)[D], self.record(slot)[D + 1]);
        if header & IS_LONG != 0 {
            self.unused_long_lists.push(first);
        }
        let header = header & !(LEN | IS_LONG);
        if D + 1 + neighbors.len() + spare <= self.stride {
            let record = self.record_mut(slot);
            record[D] = header | neighbors.len() as u32;
            record[D + 1..][..neighbors.len()].copy_from_slice(neighbors);
            return;
        }
        let number = self.unused_long_lists.pop().unwrap_or_else(|| {
            self.long_lists.push(Vec::new());
            self.long_lists.len() as u32 - 1
        });
        let list = &mut self.long_lists[number as usize];
        list.clear();
        list.reserve_exact(neighbors.len() + neighbors.len() / 3 + spare);
        list.extend_from_slice(neighbors);
        self.record_mut(slot)[D..][..2].copy_from_slice(&[header | IS_LONG, number]);
    }

    /// Adds a neighbour to a list, unless that is full.
    #[inline(always)]
    pub fn try_add(&mut self, slot: usize, neighbor: Slot) -> bool {
        let record = self.record_mut(slot);
        let header = record[D];
        if header & (IS_LONG | IS_OBSTACLE) == 0 {
            let Some(place) = record.get_mut(D + 1 + (header & LEN) as usize) else { return false };
            *place = neighbor;
            record[D] += 1;
        } else if header & IS_OBSTACLE == 0 {
            let number = record[D + 1] as usize;
            let list = &mut self.long_lists[number];
            if list.len() == list.capacity() {
                return false;
            }
            list.push(neighbor);
        }
        true
    }
}

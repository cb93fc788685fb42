//! Each body's next event, in the order (time, lower id, higher id).
//!
//! The near future is cut into buckets of equal width, and only the open bucket is sorted. A plan
//! that has been replaced is not looked for: it is dropped when its turn comes. Plans beyond the
//! last bucket wait until the buckets are used up and laid out again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::math::{greater, lesser};
use crate::world::{Slot, Traits};

/// What a body meets next: another body's slot, or one of the codes at the top of the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Encounter(u32);

pub(super) enum Met {
    Body(usize),
    Trap(usize),
    Wall {
        axis: usize,
    },
    /// The limit of the region that its prediction holds for.
    Horizon,
}

impl Encounter {
    pub const HORIZON: Self = Self(u32::MAX);
    const FIRST_WALL: u32 = u32::MAX - 4;
    const FIRST_TRAP: u32 = 1 << 31;

    pub fn body(slot: Slot) -> Self {
        Self(slot)
    }

    pub fn trap(number: usize) -> Self {
        Self(Self::FIRST_TRAP + number as u32)
    }

    pub fn wall(axis: usize) -> Self {
        Self(Self::FIRST_WALL + axis as u32)
    }

    #[inline(always)]
    pub fn decode(self) -> Met {
        match self.0 {
            slot @ ..Self::FIRST_TRAP => Met::Body(slot as usize),
            u32::MAX => Met::Horizon,
            code @ Self::FIRST_WALL.. => Met::Wall { axis: (code - Self::FIRST_WALL) as usize },
            code => Met::Trap((code - Self::FIRST_TRAP) as usize),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Infinite if nothing lies ahead.
    pub time: f64,
    pub with: Encounter,
    /// The calendar's serial numbers for when the plan was made and when the body last changed.
    made: u32,
    changed: u32,
}

impl Plan {
    pub const NOTHING: Self = Self::new(f64::INFINITY, Encounter::HORIZON);

    pub const fn new(time: f64, with: Encounter) -> Self {
        Self { time, with, made: 0, changed: 0 }
    }
}

/// A plan in the open bucket.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    /// Times are never negative, so their bits sort as they do.
    time_bits: u64,
    ids: u64,
    pub slot: Slot,
    pub with: Encounter,
    made: u32,
}

impl Entry {
    #[inline(always)]
    fn new(slot: Slot, plan: &Plan, traits: &[Traits]) -> Self {
        let own = u64::from(traits[slot as usize].id.0);
        // A body's own events come after its pairs, as if with the highest id.
        let other = traits
            .get(plan.with.0 as usize)
            .map_or(u64::from(u32::MAX), |other| u64::from(other.id.0));
        let ids =
            if plan.with == Encounter::HORIZON { 0 } else { own.min(other) << 32 | own.max(other) };
        Self { time_bits: plan.time.to_bits(), ids, slot, with: plan.with, made: plan.made }
    }

    pub fn time(&self) -> f64 {
        f64::from_bits(self.time_bits)
    }
}

/// Few enough that the tail of each stays in the cache.
const MAX_BUCKETS: usize = 1024;

/// The buckets span this many times the median wait.
const MEDIANS_SPANNED: f64 = 8.0;

/// Larger buckets give their memory back once they have been opened.
const KEPT_BUCKET_CAPACITY: usize = 2048;

#[derive(Default)]
pub(super) struct Calendar {
    plans: Vec<Plan>,
    serial: u32,
    /// Plans after this time will be made afresh before they are needed.
    end: f64,
    start: f64,
    buckets_per_time: f64,
    buckets: Vec<Vec<Slot>>,
    open: usize,
    /// The open bucket, sorted, and how much of it has been handed out.
    sorted: Vec<Entry>,
    taken: usize,
    /// Plans made for the open bucket after it was sorted.
    late: BinaryHeap<Reverse<Entry>>,
    serial_at_layout: u32,
    /// Widens the buckets where few bodies are busy, so that laying them out stays a small cost.
    stretch: f64,
}

impl Calendar {
    /// Starts afresh with the plans that `fill` makes, one for each slot, good until `end`.
    pub fn reset(
        &mut self,
        slots: usize,
        end: f64,
        traits: &[Traits],
        fill: impl FnOnce(&mut [Plan]),
    ) {
        self.plans.resize(slots, Plan::NOTHING);
        fill(&mut self.plans);
        (self.serial, self.end, self.stretch) = (0, end, 1.0);
        self.lay_out(traits);
    }

    /// Whether the serial numbers are nearly used up, so that a reset is due.
    pub fn is_worn(&self) -> bool {
        self.serial > u32::MAX - 64
    }

    /// Spoils the plans that others have made with this body.
    #[inline(always)]
    pub fn note_change(&mut self, slot: usize) {
        self.serial += 1;
        self.plans[slot].changed = self.serial;
    }

    pub fn add_slot(&mut self) {
        self.plans.push(Plan::NOTHING);
    }

    /// Whether the partner is still as it was when the plan was made.
    #[inline(always)]
    pub fn still_holds(&self, entry: &Entry, partner: usize) -> bool {
        self.plans[partner].changed <= entry.made
    }

    #[inline(always)]
    pub fn plan_of(&self, slot: usize) -> &Plan {
        &self.plans[slot]
    }

    #[inline(always)]
    pub fn schedule(&mut self, slot: usize, plan: Plan, traits: &[Traits]) {
        self.serial += 1;
        self.plans[slot] = Plan { made: self.serial, changed: self.plans[slot].changed, ..plan };
        self.file(slot, traits);
    }

    #[inline(always)]
    fn bucket_of(&self, time: f64) -> usize {
        ((time - self.start) * self.buckets_per_time) as u32 as usize
    }

    #[inline(always)]
    fn file(&mut self, slot: usize, traits: &[Traits]) {
        let plan = &self.plans[slot];
        if plan.time > self.end {
            return;
        }
        let bucket = self.bucket_of(plan.time);
        if bucket <= self.open {
            self.late.push(Reverse(Entry::new(slot as Slot, plan, traits)));
        } else if let Some(bucket) = self.buckets.get_mut(bucket) {
            bucket.push(slot as Slot);
        }
    }

    /// Takes the first plan, if it falls no later than `until`.
    #[inline(always)]
    pub fn pop(&mut self, until: f64, traits: &[Traits]) -> Option<Entry> {
        // Replaced plans pile up in buckets that are far too wide.
        if (self.serial - self.serial_at_layout) as usize > 64 * self.plans.len() + 256 {
            self.stretch = 1.0;
            self.lay_out(traits);
        }
        loop {
            let (entry, is_late) = match (self.sorted.get(self.taken), self.late.peek()) {
                (Some(sorted), Some(Reverse(late))) if late < sorted => (*late, true),
                (Some(sorted), _) => (*sorted, false),
                (None, Some(Reverse(late))) => (*late, true),
                (None, None) => {
                    if self.open_next(traits) {
                        continue;
                    }
                    return None;
                }
            };
            if entry.time() > until {
                return None;
            }
            if is_late {
                self.late.pop();
            } else {
                self.taken += 1;
            }
            if self.plans[entry.slot as usize].made == entry.made {
                return Some(entry);
            }
        }
    }

    /// A plan that will probably be taken after `turns` others.
    #[inline(always)]
    pub fn upcoming(&self, turns: usize) -> Option<&Entry> {
        self.sorted.get(self.taken + turns)
    }

    /// Returns false if no plan is left.
    #[inline(never)]
    fn open_next(&mut self, traits: &[Traits]) -> bool {
        if self.open >= self.bucket_of(self.end) {
            return false;
        }
        if self.open + 1 >= self.buckets.len() {
            if ((self.serial - self.serial_at_layout) as usize) < self.plans.len() {
                self.stretch *= 4.0;
            }
            return self.lay_out(traits);
        }
        self.open += 1;
        let mut slots = std::mem::take(&mut self.buckets[self.open]);
        let mut kept = 0;
        for index in 0..slots.len() {
            let slot = slots[index];
            let time = self.plans[slot as usize].time;
            slots[kept] = slot;
            kept += usize::from((self.bucket_of(time) == self.open) & (time <= self.end));
        }
        self.sorted.clear();
        self.taken = 0;
        self.sorted.extend(
            slots[..kept].iter().map(|&slot| Entry::new(slot, &self.plans[slot as usize], traits)),
        );
        self.sorted.sort_unstable_by_key(|entry| {
            u128::from(entry.time_bits) << 64 | u128::from(entry.ids)
        });
        if slots.capacity() <= KEPT_BUCKET_CAPACITY {
            slots.clear();
            self.buckets[self.open] = slots;
        }
        true
    }

    /// Lays the buckets out from the earliest plan on. Returns false if there is none.
    #[inline(never)]
    fn lay_out(&mut self, traits: &[Traits]) -> bool {
        const SAMPLES: usize = 31;
        let end = self.end;
        let due = || self.plans.iter().map(|plan| plan.time).filter(|&time| time <= end);
        let (count, start) =
            due().fold((0, f64::INFINITY), |(count, start), time| (count + 1, lesser(start, time)));
        let bucket_count = (count / 4).clamp(1, MAX_BUCKETS);
        let mut span = f64::INFINITY;
        if bucket_count > 1 {
            let mut sample: Vec<f64> =
                due().step_by(count.div_ceil(SAMPLES)).filter(|&time| time > start).collect();
            sample.sort_unstable_by(f64::total_cmp);
            if let Some(median) = sample.get(sample.len() / 2) {
                span =
                    lesser((median - start) * MEDIANS_SPANNED * self.stretch, 1.01 * (end - start));
            }
        }
        self.start = if count > 0 { start } else { 0.0 };
        self.buckets_per_time = bucket_count as f64 / greater(span, 1e-300);
        self.buckets.resize_with(bucket_count, Vec::new);
        self.buckets.iter_mut().for_each(Vec::clear);
        self.sorted.clear();
        self.late.clear();
        (self.open, self.taken, self.serial_at_layout) = (0, 0, self.serial);
        if count > 0 {
            (0..self.plans.len()).for_each(|slot| self.file(slot, traits));
        }
        count > 0
    }
}

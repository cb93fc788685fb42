//! A calendar queue of each body's next event, in the order (time, lower id, higher id).
//!
//! The near future is cut into buckets of equal width, and only the current bucket is sorted.
//! Deletion is lazy: a prediction that has been replaced is dropped when it comes up. Predictions
//! beyond the last bucket wait until the buckets are used up and rebuilt.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::geometry::Feature;
use crate::math::{greater, lesser};
use crate::world::{BodyProperties, Slot};

/// A [`Target`] in 32 bits: another body's slot, or one of the codes at the top of the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PackedTarget(u32);

/// What a body meets next.
pub(super) enum Target {
    Body(usize),
    Absorber(usize),
    Wall {
        axis: usize,
    },
    /// A part of a `[[wall]]`, by the number of its face.
    Face(usize, Feature),
    /// The end of its slide.
    Slide,
    Thermostat,
    /// The edge of the region in which the prediction is valid, such as the body's shell.
    Horizon,
}

impl PackedTarget {
    pub const HORIZON: Self = Self(u32::MAX);
    const FIRST_WALL: u32 = u32::MAX - 4;
    pub const SLIDE: Self = Self(Self::FIRST_WALL - 1);
    pub const THERMOSTAT: Self = Self(Self::FIRST_WALL - 2);
    const FIRST_FACE: u32 = 3 << 30;
    const FIRST_ABSORBER: u32 = 1 << 31;

    pub fn body(slot: Slot) -> Self {
        Self(slot)
    }

    pub fn absorber(number: usize) -> Self {
        Self(Self::FIRST_ABSORBER + number as u32)
    }

    pub fn face(number: u32, feature: Feature) -> Self {
        Self(Self::FIRST_FACE + 8 * number + u32::from(feature.0))
    }

    pub fn wall(axis: usize) -> Self {
        Self(Self::FIRST_WALL + axis as u32)
    }

    #[inline(always)]
    pub fn decode(self) -> Target {
        match self.0 {
            slot @ ..Self::FIRST_ABSORBER => Target::Body(slot as usize),
            u32::MAX => Target::Horizon,
            code @ Self::FIRST_WALL.. => Target::Wall { axis: (code - Self::FIRST_WALL) as usize },
            _ if self == Self::SLIDE => Target::Slide,
            _ if self == Self::THERMOSTAT => Target::Thermostat,
            code @ Self::FIRST_FACE.. => {
                Target::Face((code - Self::FIRST_FACE) as usize / 8, Feature(code as u8 % 8))
            }
            code => Target::Absorber((code - Self::FIRST_ABSORBER) as usize),
        }
    }
}

/// A body's next event.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    /// Infinite if nothing lies ahead.
    pub time: f64,
    pub target: PackedTarget,
    /// The queue's serial numbers for when this was predicted and when the body last changed.
    created: u32,
    changed: u32,
}

impl Prediction {
    pub const NOTHING: Self = Self::new(f64::INFINITY, PackedTarget::HORIZON);

    pub const fn new(time: f64, target: PackedTarget) -> Self {
        Self { time, target, created: 0, changed: 0 }
    }
}

/// A prediction in the current bucket.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    /// Times are never negative, so their bits sort as they do.
    time_bits: u64,
    ids: u64,
    pub slot: Slot,
    pub target: PackedTarget,
    created: u32,
}

impl Entry {
    #[inline(always)]
    fn new(slot: Slot, prediction: &Prediction, properties: &[BodyProperties]) -> Self {
        let own = u64::from(properties[slot as usize].id.0);
        // A body's own events come after its pairs, as if they had the highest id.
        let other = properties
            .get(prediction.target.0 as usize)
            .map_or(u64::from(u32::MAX), |other| u64::from(other.id.0));
        let ids = if prediction.target == PackedTarget::HORIZON {
            0
        } else {
            own.min(other) << 32 | own.max(other)
        };
        Self {
            time_bits: prediction.time.to_bits(),
            ids,
            slot,
            target: prediction.target,
            created: prediction.created,
        }
    }

    /// Events come in the order of this.
    #[inline(always)]
    pub fn key(&self) -> [u64; 2] {
        [self.time_bits, self.ids]
    }

    pub fn time(&self) -> f64 {
        f64::from_bits(self.time_bits)
    }
}

/// Few enough that the tail of each stays in the cache.
const MAX_BUCKETS: usize = 1024;

/// The buckets span this many times the median wait.
const MEDIANS_SPANNED: f64 = 8.0;

/// Larger buckets free their memory once they have been sorted.
const KEPT_BUCKET_CAPACITY: usize = 2048;

#[derive(Default)]
pub(super) struct EventQueue {
    predictions: Vec<Prediction>,
    serial: u32,
    /// Predictions after this time are not queued: the queue is reset before then.
    end: f64,
    start: f64,
    buckets_per_time: f64,
    buckets: Vec<Vec<Slot>>,
    current: usize,
    /// The current bucket, sorted, and how many of its entries have been popped.
    sorted: Vec<Entry>,
    taken: usize,
    /// Predictions added to the current bucket after it was sorted.
    late: BinaryHeap<Reverse<Entry>>,
    serial_at_rebuild: u32,
    /// Widens the buckets where few bodies have events, so that rebuilding them stays a small cost.
    width_factor: f64,
}

impl EventQueue {
    /// Starts afresh with the predictions that `fill` makes, one for each slot, valid until `end`.
    pub fn reset(
        &mut self,
        slots: usize,
        end: f64,
        properties: &[BodyProperties],
        fill: impl FnOnce(&mut [Prediction]),
    ) {
        self.predictions.resize(slots, Prediction::NOTHING);
        fill(&mut self.predictions);
        (self.serial, self.end, self.width_factor) = (0, end, 1.0);
        self.rebuild_buckets(properties);
    }

    /// Whether the serial numbers are nearly used up, so that a reset is due.
    pub fn needs_reset(&self) -> bool {
        // One event may renew the predictions of all its neighbours.
        self.serial > 3 << 30
    }

    /// Invalidates the events that other bodies have predicted with this one.
    #[inline(always)]
    pub fn invalidate(&mut self, slot: usize) {
        self.serial += 1;
        self.predictions[slot].changed = self.serial;
    }

    pub fn add_slot(&mut self) {
        self.predictions.push(Prediction::NOTHING);
    }

    /// Whether the partner is unchanged since the prediction was made.
    #[inline(always)]
    pub fn is_valid(&self, entry: &Entry, partner: usize) -> bool {
        self.predictions[partner].changed <= entry.created
    }

    #[inline(always)]
    pub fn prediction_of(&self, slot: usize) -> &Prediction {
        &self.predictions[slot]
    }

    #[inline(always)]
    pub fn schedule(&mut self, slot: usize, prediction: Prediction, properties: &[BodyProperties]) {
        self.serial += 1;
        self.predictions[slot] = Prediction {
            created: self.serial,
            changed: self.predictions[slot].changed,
            ..prediction
        };
        self.insert(slot, properties);
    }

    #[inline(always)]
    fn bucket_of(&self, time: f64) -> usize {
        ((time - self.start) * self.buckets_per_time) as u32 as usize
    }

    #[inline(always)]
    fn insert(&mut self, slot: usize, properties: &[BodyProperties]) {
        let prediction = &self.predictions[slot];
        if prediction.time > self.end {
            return;
        }
        let bucket = self.bucket_of(prediction.time);
        if bucket <= self.current {
            self.late.push(Reverse(Entry::new(slot as Slot, prediction, properties)));
        } else if let Some(bucket) = self.buckets.get_mut(bucket) {
            bucket.push(slot as Slot);
        }
    }

    /// Takes the earliest prediction, if it falls no later than `until`.
    #[inline(always)]
    pub fn pop(&mut self, until: f64, properties: &[BodyProperties]) -> Option<Entry> {
        // Stale entries accumulate in buckets that are far too wide.
        if (self.serial - self.serial_at_rebuild) as usize > 64 * self.predictions.len() + 256 {
            self.width_factor = 1.0;
            self.rebuild_buckets(properties);
        }
        loop {
            let (entry, is_late) = match (self.sorted.get(self.taken), self.late.peek()) {
                (Some(sorted), Some(Reverse(late))) if late < sorted => (*late, true),
                (Some(sorted), _) => (*sorted, false),
                (None, Some(Reverse(late))) => (*late, true),
                (None, None) => {
                    if self.next_bucket(properties) {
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
            if self.predictions[entry.slot as usize].created == entry.created {
                return Some(entry);
            }
        }
    }

    /// The entry that will probably be popped after `ahead` others.
    #[inline(always)]
    pub fn upcoming(&self, ahead: usize) -> Option<&Entry> {
        self.sorted.get(self.taken + ahead)
    }

    /// Returns false if no prediction is left.
    #[inline(never)]
    fn next_bucket(&mut self, properties: &[BodyProperties]) -> bool {
        if self.current >= self.bucket_of(self.end) {
            return false;
        }
        if self.current + 1 >= self.buckets.len() {
            if ((self.serial - self.serial_at_rebuild) as usize) < self.predictions.len() {
                self.width_factor *= 4.0;
            }
            return self.rebuild_buckets(properties);
        }
        self.current += 1;
        let mut slots = std::mem::take(&mut self.buckets[self.current]);
        let mut kept = 0;
        for index in 0..slots.len() {
            let slot = slots[index];
            let time = self.predictions[slot as usize].time;
            slots[kept] = slot;
            kept += usize::from((self.bucket_of(time) == self.current) & (time <= self.end));
        }
        self.sorted.clear();
        self.taken = 0;
        self.sorted.extend(
            slots[..kept]
                .iter()
                .map(|&slot| Entry::new(slot, &self.predictions[slot as usize], properties)),
        );
        self.sorted.sort_unstable_by_key(|entry| {
            u128::from(entry.time_bits) << 64 | u128::from(entry.ids)
        });
        if slots.capacity() <= KEPT_BUCKET_CAPACITY {
            slots.clear();
            self.buckets[self.current] = slots;
        }
        true
    }

    /// Lays the buckets out from the earliest prediction on. Returns false if there is none.
    #[inline(never)]
    fn rebuild_buckets(&mut self, properties: &[BodyProperties]) -> bool {
        const SAMPLES: usize = 31;
        let end = self.end;
        let due = || {
            self.predictions.iter().map(|prediction| prediction.time).filter(|&time| time <= end)
        };
        let (count, start) =
            due().fold((0, f64::INFINITY), |(count, start), time| (count + 1, lesser(start, time)));
        let bucket_count = (count / 4).clamp(1, MAX_BUCKETS);
        let mut span = f64::INFINITY;
        if bucket_count > 1 {
            let mut sample: Vec<f64> =
                due().step_by(count.div_ceil(SAMPLES)).filter(|&time| time > start).collect();
            sample.sort_unstable_by(f64::total_cmp);
            if let Some(median) = sample.get(sample.len() / 2) {
                span = lesser(
                    (median - start) * MEDIANS_SPANNED * self.width_factor,
                    1.01 * (end - start),
                );
            }
        }
        self.start = if count > 0 { start } else { 0.0 };
        self.buckets_per_time = bucket_count as f64 / greater(span, 1e-300);
        self.buckets.resize_with(bucket_count, Vec::new);
        self.buckets.iter_mut().for_each(Vec::clear);
        self.sorted.clear();
        self.late.clear();
        (self.current, self.taken, self.serial_at_rebuild) = (0, 0, self.serial);
        if count > 0 {
            (0..self.predictions.len()).for_each(|slot| self.insert(slot, properties));
        }
        count > 0
    }
}

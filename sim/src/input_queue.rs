//! The inputs that are still to come.

use std::collections::BTreeMap;

use reprise_formats::scenario::{Input, Segments};

/// Inputs by the time of their next occurrence, and then by number.
#[derive(Clone)]
pub(crate) struct InputQueue {
    segments: Segments,
    /// Times are never negative, so their bits sort as they do.
    pending: BTreeMap<(u64, u32), Input>,
    count: u32,
}

impl InputQueue {
    /// The occurrences of these inputs from `now` on.
    pub fn new(inputs: &[Input], segments: Segments, now: f64) -> Self {
        let mut queue = Self { segments, pending: BTreeMap::new(), count: 0 };
        for input in inputs {
            queue.push(input.clone(), now);
        }
        queue
    }

    /// Gives an input the next number, and queues it if it occurs from `now` on.
    pub fn push(&mut self, input: Input, now: f64) -> u32 {
        self.queue(self.count, input, now);
        self.count += 1;
        self.count - 1
    }

    fn queue(&mut self, number: u32, input: Input, earliest: f64) {
        let snap = |time| self.segments.snap(time);
        if let Some(time) = input.first_occurrence(earliest, snap) {
            self.pending.insert((snap(time).to_bits(), number), input);
        }
    }

    /// When the next input is due; infinite if there is none.
    pub fn next_time(&self) -> f64 {
        self.pending.first_key_value().map_or(f64::INFINITY, |(&(bits, _), _)| f64::from_bits(bits))
    }

    /// Takes the next input that is due. One that repeats occurs at most once in an instant.
    pub fn pop_due(&mut self, now: f64) -> Option<(u32, Input)> {
        if self.next_time() > now {
            return None;
        }
        let ((_, number), input) = self.pending.pop_first()?;
        if input.every.is_some() {
            self.queue(number, input.clone(), now.next_up());
        }
        Some((number, input))
    }
}

//! The inputs that are still to come.

use std::collections::BTreeMap;

use reprise_formats::scenario::Input;

/// Rounds a time to the nearest step, if there are steps.
pub(crate) fn snap(time: f64, dt: Option<f64>) -> f64 {
    // Adding 0 turns -0 into 0.
    dt.map_or(time, |dt| (time / dt).round() * dt) + 0.0
}

/// The next step, or without steps the next number.
pub(crate) fn instant_after(time: f64, dt: Option<f64>) -> f64 {
    dt.map_or(time.next_up(), |step| snap(time + step, dt))
}

/// Inputs by the time of their next occurrence, and then by number.
#[derive(Clone)]
pub(crate) struct InputQueue {
    dt: Option<f64>,
    /// Times are never negative, so their bits sort as they do.
    pending: BTreeMap<(u64, u32), Input>,
    count: u32,
}

impl InputQueue {
    /// The occurrences of these inputs from `now` on.
    pub fn new(inputs: &[Input], dt: Option<f64>, now: f64) -> Self {
        let mut queue = Self { dt, pending: BTreeMap::new(), count: 0 };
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
        if let Some(time) = self.first_occurrence(&input, earliest) {
            self.pending.insert((time.to_bits(), number), input);
        }
    }

    fn first_occurrence(&self, input: &Input, earliest: f64) -> Option<f64> {
        let Some(every) = input.every else {
            return Some(snap(input.time, self.dt)).filter(|&time| time >= earliest);
        };
        let time_of = |repeat: u64| input.time + repeat as f64 * every;
        // The repeats ascend in time, so bisection finds the first that is late enough.
        let (mut low, mut high) = (0, 1u64 << 53);
        while low < high {
            let middle = low + (high - low) / 2;
            if snap(time_of(middle), self.dt) >= earliest {
                high = middle
            } else {
                low = middle + 1
            }
        }
        // The margin keeps a last repeat that is at `until` in decimals: 3 * 0.1 exceeds 0.3.
        let is_in_range = input.until.is_none_or(|until| time_of(low) <= until * (1.0 + 1e-12));
        Some(snap(time_of(low), self.dt)).filter(|&time| is_in_range && time >= earliest)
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

//! The times of a run, counted from a restart.

use std::convert::identity;
use std::iter::successors;

use crate::scenario::{Action, Input, Scenario, Segments};

/// Round-off decides the step of a repeat that is halfway between two. This many are kept on theirs.
const MAX_CHECKED: usize = 1000;

pub(super) struct Clock {
    now: f64,
    /// What is subtracted from later times: `now`, to within round-off.
    origin: f64,
    /// The steps of the run, and those of its restart.
    old: Segments,
    new: Segments,
    has_steps: bool,
    duration: Option<f64>,
}

impl Clock {
    /// `restarted` has no inputs yet. It gets those from `earliest` on.
    pub fn new(
        original: &Scenario,
        old: Segments,
        restarted: &Scenario,
        now: f64,
        earliest: f64,
    ) -> Self {
        let (has_steps, duration) = (old.has_steps_from(now), original.run.duration);
        // With no more digits than the end time has, it subtracts exactly from round times. So
        // repeats that coincide with other inputs still do, and keep their order.
        let has_repeats = original.inputs.iter().any(|input| input.every.is_some());
        let end = duration.filter(|_| has_repeats && !has_steps).unwrap_or(0.0);
        let origin = (now + end) - end;
        let clock = Self { now, origin, new: old.clone(), old, has_steps, duration };
        let is_later_change =
            |input: &&Input| matches!(input.action, Action::Configure(_)) && input.time >= earliest;
        let shifted = |input: &Input| Input { time: clock.since(input.time), ..input.clone() };
        let inputs = original.inputs.iter().filter(is_later_change).map(shifted);
        let inputs: Vec<Input> = inputs.collect();
        Self { new: Segments::new(restarted.run, restarted.record, &inputs), ..clock }
    }

    fn since(&self, time: f64) -> f64 {
        if time > self.now && time > self.origin { time - self.origin } else { 0.0 }
    }

    /// What is left of the run, or its whole length if nothing is.
    pub fn duration<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Input>,
        earliest: f64,
    ) -> Option<f64> {
        let end = self.old.snap(self.duration?);
        if end <= self.now {
            return self.duration;
        }
        // An input at the very end is not applied, so round-off may not move one before it.
        let first_too_late = |input: &Input| {
            let every = input.every.filter(|_| !self.has_steps)?;
            let first = input.first_occurrence(earliest, identity)?;
            let repeats = ((input.first_occurrence(end, identity)? - first) / every).round();
            Some(self.since(first) + repeats * every)
        };
        Some(inputs.filter_map(first_too_late).fold(self.since(end), lesser))
    }

    /// The occurrences of an input from `earliest` on. Those that the shift would move to another
    /// step become inputs of their own.
    pub fn shifted(&self, input: &Input, earliest: f64) -> Vec<Input> {
        let (old, new) = (|time| self.old.snap(time), |time| self.new.snap(time));
        let after = |time: &f64| input.first_occurrence(old(*time).next_up(), old);
        let times = successors(input.first_occurrence(earliest, old), after).enumerate();
        let mut pieces = Vec::new();
        // The input that is repeating, and its last occurrence so far.
        let mut current: Option<(Input, f64)> = None;
        for (count, time) in times {
            let is_past_end = self.duration.is_some_and(|end| time > end);
            if current.is_some() && (!self.has_steps || is_past_end || count > MAX_CHECKED) {
                break;
            }
            let step = new(self.since(old(time)));
            let is_on_step = |time: &f64| new(*time) == step;
            if let Some((repeating, last)) = current.take() {
                match repeating.first_occurrence(new(last).next_up(), new) {
                    Some(next) if is_on_step(&next) => {
                        current = Some((repeating, next));
                        continue;
                    }
                    _ => pieces.push(Input { until: Some(last), ..repeating }),
                }
            }
            // One that is rounded up to the start cannot lead the others: they would all be late.
            let can_lead =
                time >= self.now && (is_on_step(&self.since(time)) || count > MAX_CHECKED);
            if input.every.is_some() && can_lead {
                current = Some((self.repeating_from(input, time), self.since(time)));
            } else {
                pieces.push(Input::once(step, input.action.clone()));
            }
        }
        pieces.extend(current.map(|(repeating, _)| repeating));
        pieces
    }

    fn repeating_from(&self, input: &Input, first: f64) -> Input {
        let time = self.since(first);
        let until = input.until.zip(input.every).map(|(until, every)| {
            // The count of repeats must survive the subtraction, which magnifies round-off.
            let too_late = Input { until: None, ..input.clone() }
                .first_occurrence((until * (1.0 + 1e-12)).next_up(), identity);
            let repeats = too_late.map(|too_late| ((too_late - first) / every).round() - 1.0);
            repeats.map_or(self.since(until), |repeats| time + repeats * every)
        });
        Input { time, until, ..input.clone() }
    }
}

fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

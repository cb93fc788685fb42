//! The `[run]` and `[record]` in force at each time, and so the times at which steps end.

use std::sync::Arc;

use super::{Action, Configuration, Input, Integrator, Record, Run, Scenario, read};
use crate::snapshot::{Event, EventKind, EventKinds};

/// The times at which fixed steps end: `origin + steps * dt`, never a running sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepClock {
    pub origin: f64,
    pub dt: f64,
}

impl StepClock {
    #[inline(always)]
    pub fn time_after(self, steps: u64) -> f64 {
        self.origin + steps as f64 * self.dt
    }

    /// The number of steps that end nearest to `time`.
    pub fn steps_to(self, time: f64) -> u64 {
        self.nearest_step(time) as u64
    }

    /// The end of the nearest step. The time may be infinite.
    pub fn snap(self, time: f64) -> f64 {
        self.origin + self.nearest_step(time) * self.dt
    }

    fn nearest_step(self, time: f64) -> f64 {
        ((time - self.origin) / self.dt).round()
    }
}

/// A part of a run with one `[run]` and one `[record]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// It follows the state at this instant, which is the end of a step of the segment before.
    pub start: f64,
    /// The number of the `configure` input that starts it; none for the first.
    pub input: Option<u32>,
    pub run: Run,
    pub record: Record,
    /// Present exactly when it has fixed steps.
    pub clock: Option<StepClock>,
    /// Its input gives `run.stop`, so the run does not end at `start` for an earlier event.
    pub resets_stop: bool,
}

impl Segment {
    fn first(run: Run, record: Record) -> Self {
        let clock = run.dt.map(|dt| StepClock { origin: 0.0, dt });
        Self { start: 0.0, input: None, run, record, clock, resets_stop: false }
    }

    fn followed_by(&self, start: f64, number: u32, change: &Configuration) -> Self {
        let old = (self.run, self.record);
        // Reading the input has checked each of its keys.
        let (mut run, record) = read::configured(old, change).unwrap_or(old);
        run.dt = run.dt.filter(|_| run.integrator != Integrator::Adaptive);
        let clock = if run.dt == self.run.dt {
            self.clock
        } else {
            run.dt.map(|dt| StepClock { origin: start, dt })
        };
        let resets_stop = change.run.contains_key("stop");
        Self { start, input: Some(number), run, record, clock, resets_stop }
    }

    fn snap(&self, time: f64) -> f64 {
        // Adding 0 turns -0 into 0.
        self.clock.map_or(time, |clock| clock.snap(time)) + 0.0
    }
}

/// The segments of a run, in order. There is at least one, and clones share them.
#[derive(Clone, Debug, PartialEq)]
pub struct Segments(Arc<[Segment]>);

impl Segments {
    pub fn of(scenario: &Scenario) -> Self {
        Self::new(scenario.run, scenario.record, &scenario.inputs)
    }

    pub(crate) fn new(run: Run, record: Record, inputs: &[Input]) -> Self {
        let inputs = inputs.iter().zip(0..);
        let mut waiting: Vec<(f64, u32, &Configuration)> = inputs
            .filter_map(|(input, number)| match &input.action {
                Action::Configure(change) => Some((input.time, number, change)),
                _ => None,
            })
            .collect();
        let mut last = Segment::first(run, record);
        let mut segments = vec![last];
        loop {
            // Each change decides the steps on which the later ones fall.
            let start_for =
                |time: f64| if time > last.start { last.snap(time) } else { last.start };
            let starts = waiting.iter().map(|&(time, ..)| start_for(time)).enumerate();
            let Some((position, start)) = starts.min_by(|(_, a), (_, b)| a.total_cmp(b)) else {
                return Self(segments.into());
            };
            let (_, number, change) = waiting.remove(position);
            last = last.followed_by(start, number, change);
            segments.push(last);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Segment> {
        self.0.iter()
    }

    /// The one in which the run goes on from `time`.
    pub fn after(&self, time: f64) -> &Segment {
        &self.0[self.0[1..].partition_point(|segment| segment.start <= time)]
    }

    /// The one that leads up to the state at `time`.
    #[inline]
    pub fn before(&self, time: f64) -> &Segment {
        &self.0[self.0[1..].partition_point(|segment| segment.start < time)]
    }

    /// The one that an input starts.
    pub fn started_by(&self, input: u32) -> Option<&Segment> {
        self.iter().find(|segment| segment.input == Some(input))
    }

    /// The times at which the settings change, in order.
    pub fn changes(&self) -> impl Iterator<Item = f64> {
        self.0[1..].iter().map(|segment| segment.start)
    }

    /// Each segment with the length that it has between two times.
    pub fn lengths(&self, from: f64, to: f64) -> impl Iterator<Item = (&Segment, f64)> {
        let within = move |time: f64| {
            if time > to {
                to
            } else if time < from {
                from
            } else {
                time
            }
        };
        let ends = self.changes().chain([to]);
        self.iter().zip(ends).map(move |(it, end)| (it, within(end) - within(it.start)))
    }

    /// The length of the step that starts at `time`, if there are fixed steps then.
    pub fn dt_at(&self, time: f64) -> Option<f64> {
        self.after(time).run.dt
    }

    /// Whether any part of the run from `time` on has fixed steps.
    pub fn has_steps_from(&self, time: f64) -> bool {
        self.dt_at(time).is_some() || self.iter().any(|it| it.start > time && it.clock.is_some())
    }

    /// Rounds a time to the nearest step, if there are steps.
    pub fn snap(&self, time: f64) -> f64 {
        self.after(time).snap(time)
    }

    /// The end of the step that starts at `instant`, or without steps the next number.
    pub fn instant_after(&self, instant: f64) -> f64 {
        let clock = self.after(instant).clock;
        clock.map_or(instant.next_up(), |clock| clock.snap(instant + clock.dt))
    }

    /// The start and the end of the fixed step that `time` is in.
    pub fn step_around(&self, time: f64) -> Option<[f64; 2]> {
        let clock = self.after(time).clock?;
        let nearest = clock.snap(time);
        let start = if nearest > time { clock.snap(nearest - clock.dt) } else { nearest };
        Some([start, self.instant_after(start)])
    }

    /// An instant by which every event at `time` has come, those that inputs cause included.
    pub fn instant_past(&self, time: f64) -> f64 {
        self.step_around(time).map_or(time.next_up(), |[_, end]| end)
    }

    /// The kinds of event that some part of the run records.
    pub fn recorded_kinds(&self) -> EventKinds {
        let inputs = EventKinds::NONE.with(EventKind::Input);
        self.iter().map(|segment| segment.record.events).fold(inputs, EventKinds::union)
    }

    #[inline]
    pub fn records(&self, event: &Event) -> bool {
        self.before(event.time).record.events.with(EventKind::Input).contains(event.what.kind())
    }
}

//! Warnings that a recording will be huge.

use reprise_formats::scenario::Record;
use reprise_formats::snapshot::{Event, EventKinds};

use crate::error::Error;
use crate::math::greater;
use crate::observer::{Observer, Progress, StateView, Subscription};
use crate::simulation::Simulation;
use crate::warning::Warning;

const HUGE_BYTES: f64 = 1e9;

const BYTES_PER_EVENT: f64 = 10.0;
/// The headers and statistics of a frame, or the headers and rules of a checkpoint.
const BYTES_PER_STOP: f64 = 290.0;
const BYTES_PER_FRAME_COORDINATE: f64 = 1.5;
/// A position and a velocity.
const BYTES_PER_CHECKPOINT_COORDINATE: f64 = 16.0;

/// The reports of progress to sample: steps, or a few thousand events each.
const SAMPLED_REPORTS: u32 = 100;

/// The warnings for a run that has not started. It is simulated briefly, for its rate of events.
pub fn before_run(mut simulation: Simulation, observer: &mut dyn Observer) -> Result<(), Error> {
    let scenario = simulation.scenario();
    let Some(end) = scenario.run.duration else { return Ok(()) };
    of_schedule(&simulation, end).iter().for_each(|warning| observer.warning(warning));
    if !scenario.rules.has_bounces() {
        return Ok(());
    }
    let mut counter =
        EventCounter { kinds: scenario.record.events, events: 0, reports_left: SAMPLED_REPORTS };
    if simulation.advance_with(end, &mut counter)? == Progress::Interrupted {
        of_events(&simulation, counter.events, end).inspect(|warning| observer.warning(warning));
    }
    Ok(())
}

/// For the frames and checkpoints from now to `end`.
pub(crate) fn of_schedule(simulation: &Simulation, end: f64) -> Vec<Warning> {
    let scenario = simulation.scenario();
    let coordinates = simulation.sample().body_count() as f64 * scenario.dimensions as f64;
    let huge_bytes = |of: fn(&Record) -> (Option<f64>, f64)| {
        let segments = simulation.segments().lengths(simulation.time(), end);
        let bytes = segments.filter_map(|(segment, length)| {
            let (interval, per_coordinate) = of(&segment.record);
            let count = length / greater(interval?, segment.run.dt.unwrap_or(0.0));
            Some(count * (BYTES_PER_STOP + coordinates * per_coordinate))
        });
        Some(bytes.sum()).filter(|&bytes| bytes > HUGE_BYTES)
    };
    let frames = huge_bytes(|record| {
        let vectors = if record.velocities { 2.0 } else { 1.0 };
        (record.interval, vectors * BYTES_PER_FRAME_COORDINATE)
    });
    let checkpoints =
        huge_bytes(|record| (record.checkpoint_interval, BYTES_PER_CHECKPOINT_COORDINATE));
    let frames = frames.map(|bytes| Warning::HugeFrames { bytes });
    frames.into_iter().chain(checkpoints.map(|bytes| Warning::HugeCheckpoints { bytes })).collect()
}

/// For the events up to `end`, if they go on at the rate of those so far.
pub(crate) fn of_events(simulation: &Simulation, so_far: u64, end: f64) -> Option<Warning> {
    let limit = simulation.rules().collisions.and_then(|collisions| collisions.max_bounces);
    let bodies = simulation.sample().body_count() as u64;
    let most = limit.map_or(u64::MAX, |limit| limit.saturating_mul(bodies).saturating_add(so_far));
    let events = ((so_far as f64 * end / simulation.time()) as u64).min(most);
    let bytes = events as f64 * BYTES_PER_EVENT;
    (simulation.time() > 0.0 && bytes > HUGE_BYTES).then_some(Warning::HugeEventLog { bytes })
}

struct EventCounter {
    kinds: EventKinds,
    events: u64,
    reports_left: u32,
}

impl Observer for EventCounter {
    fn subscription(&self) -> Subscription {
        Subscription::of(self.kinds)
    }

    fn event(&mut self, _: &Event, _: Option<StateView>) {
        self.events += 1;
    }

    fn keep_going(&mut self, _: f64) -> bool {
        self.reports_left = self.reports_left.saturating_sub(1);
        self.reports_left > 0
    }
}

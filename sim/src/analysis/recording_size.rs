//! How large a recording will be, estimated before the run.

use reprise_formats::snapshot::{Event, EventKinds};

use crate::error::Error;
use crate::observer::{Observer, Progress, StateView, Subscription};
use crate::simulation::Simulation;

pub const BYTES_PER_EVENT: f64 = 10.0;
const BYTES_PER_COORDINATE: f64 = 1.5;

/// The reports of progress to sample: steps, or a few thousand events each.
const SAMPLED_REPORTS: u32 = 100;

/// The bytes of all frames; 0 if the run has no duration.
pub fn frame_bytes(simulation: &Simulation) -> f64 {
    let scenario = simulation.scenario();
    let frames = scenario
        .run
        .duration
        .zip(scenario.record.interval)
        .map_or(0.0, |(end, interval)| end / interval);
    let coordinates = (1 + usize::from(scenario.record.velocities)) * scenario.dimensions;
    frames * (simulation.sample().body_count() as f64 * coordinates as f64) * BYTES_PER_COORDINATE
}

/// The events that will be recorded if they keep their rate at the start. None if there are no
/// bounces or no duration, or if the sample reaches the end.
pub fn event_count(mut simulation: Simulation) -> Result<Option<u64>, Error> {
    let scenario = simulation.scenario();
    let Some(duration) = scenario.run.duration.filter(|_| scenario.rules.has_bounces()) else {
        return Ok(None);
    };
    let limit = scenario.rules.collisions.and_then(|collisions| collisions.max_bounces);
    let most = limit
        .map_or(u64::MAX, |limit| limit.saturating_mul(simulation.sample().body_count() as u64));
    let mut counter =
        EventCounter { kinds: scenario.record.events, events: 0, reports_left: SAMPLED_REPORTS };
    let is_sample = simulation.advance_with(duration, &mut counter)? == Progress::Interrupted;
    let events = counter.events as f64 * duration / simulation.time();
    Ok((is_sample && simulation.time() > 0.0).then_some((events as u64).min(most)))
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

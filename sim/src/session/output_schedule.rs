//! When a run stops for a frame or a checkpoint.
//!
//! Every answer is a function of the run's own state, so a resumed run stops where the first did.

use reprise_formats::scenario::{Rules, Segments};

use crate::math::{greater, lesser};
use crate::simulation::Simulation;

/// A run that goes on until nothing can happen keeps its frame interval for this many frames, and
/// then doubles it every [`FRAMES_PER_DOUBLING`]: its last ball may be very slow.
const EVEN_FRAMES: u64 = 10_000;
const FRAMES_PER_DOUBLING: u64 = 250;

/// The work between the first checkpoints: a few seconds of life steps on one core.
const FIRST_WORK: f64 = 3e7;

/// The least work between checkpoints for each body, so that they stay a small share of the cost.
const WORK_PER_BODY: f64 = 50.0;

pub(super) struct OutputSchedule {
    segments: Segments,
    has_no_duration: bool,
    /// The time and the work at the latest checkpoint.
    pub last_checkpoint: Option<(f64, u64)>,
}

impl OutputSchedule {
    pub fn new(
        segments: Segments,
        has_no_duration: bool,
        last_checkpoint: Option<(f64, u64)>,
    ) -> Self {
        Self { segments, has_no_duration, last_checkpoint }
    }

    /// The time of the frame that follows `count` frames, the last of them at `last`. A change of
    /// the settings is a frame too.
    pub fn next_frame(&self, last: Option<f64>, count: u64) -> f64 {
        let Some(last) = last else { return 0.0 };
        let doublings = if self.has_no_duration { count.saturating_sub(EVEN_FRAMES) } else { 0 };
        let interval =
            libm::scalbn(self.frame_interval(last), doublings.div_ceil(FRAMES_PER_DOUBLING) as i32);
        let change = self.segments.changes().find(|&time| time > last);
        change.into_iter().fold(self.next_multiple(interval, last), lesser)
    }

    pub fn is_checkpoint_due(&self, simulation: &Simulation) -> bool {
        let Some((time, work)) = self.last_checkpoint else { return true };
        match self.segments.before(simulation.time()).record.checkpoint_interval {
            Some(interval) => simulation.time() >= self.next_multiple(interval, time),
            None => {
                simulation.work().saturating_sub(work) as f64
                    >= work_between_checkpoints(simulation)
            }
        }
    }

    /// The next time at which a checkpoint may be due, however far off the next frame is.
    pub fn next_checkpoint_check(&self, simulation: &Simulation) -> f64 {
        let (now, segments) = (simulation.time(), &self.segments);
        let segment = segments.after(now);
        if let Some(interval) = segment.record.checkpoint_interval {
            return self.next_multiple(interval, now);
        }
        // The time that a quarter of that work takes at the mean rate so far, up to `now`.
        let share =
            lesser(1.0, 0.25 * work_between_checkpoints(simulation) / simulation.work() as f64);
        // A finer step has a higher rate, so the strides start short again.
        let elapsed = now - segment.start;
        let stride = if elapsed > 0.0 { elapsed * share } else { self.frame_interval(now) / 1e6 };
        greater(segments.snap(now + stride), segments.instant_after(now))
    }

    fn frame_interval(&self, time: f64) -> f64 {
        self.segments.after(time).record.interval.unwrap_or(f64::MAX)
    }

    fn next_multiple(&self, interval: f64, time: f64) -> f64 {
        let dt = self.segments.dt_at(time);
        let multiple = |extra: f64| {
            let time = ((time / interval).floor() + extra) * interval;
            self.segments.snap(if dt.is_some() { time } else { round_to_decimal(time) })
        };
        let later = [1.0, 2.0].into_iter().map(multiple).find(|&multiple| multiple > time);
        let skips_steps = dt.is_none_or(|dt| interval > dt);
        later.filter(|_| skips_steps).unwrap_or_else(|| self.segments.instant_after(time))
    }
}

/// Rounds to 15 digits, so that the third frame at intervals of 0.1 is at 0.3.
fn round_to_decimal(time: f64) -> f64 {
    format!("{time:.14e}").parse().unwrap_or(time)
}

/// The work from one checkpoint to the next. It grows as the square root of the work so far, and so
/// do the checkpoints' bytes and the time that a kill can cost.
fn work_between_checkpoints(simulation: &Simulation) -> f64 {
    let bodies = simulation.sample().body_count();
    let first = greater(
        FIRST_WORK / cost_of_work(simulation.rules(), bodies),
        WORK_PER_BODY * bodies as f64,
    );
    greater(first, (first * simulation.work() as f64).sqrt())
}

/// Roughly what a body-step or an event costs, in life steps.
fn cost_of_work(rules: &Rules, bodies: usize) -> f64 {
    let gravity = if rules.gravity.is_some() { (bodies / 200).min(10) } else { 0 };
    let collisions = if rules.collisions.is_some() { 3 } else { 0 };
    (1 + gravity + collisions) as f64
}

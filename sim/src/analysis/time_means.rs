//! Means over time of a recording's totals.

use reprise_formats::recording::{Reader, RecordingError};
use reprise_formats::snapshot::Stats;

use super::typed_time::earliest_meant;

pub const COLUMNS: [&str; 7] =
    ["bodies", "kinetic", "potential", "dissipated", "pressure", "collision_rate", "score"];

/// The means of [`COLUMNS`] over the frames from `start` on, where the run has them.
pub fn since(reader: &Reader, start: f64) -> Result<[Option<f64>; 7], RecordingError> {
    let frames = reader.frames_before(earliest_meant(start))..reader.frame_count();
    let frames = &frames.map(|frame| reader.stats(frame)).collect::<Result<Vec<Stats>, _>>()?;
    Ok([
        of_values(frames, |stats| Some(stats.bodies as f64)),
        of_values(frames, |stats| Some(stats.kinetic)),
        of_values(frames, |stats| stats.potential),
        of_values(frames, |stats| stats.dissipated),
        of_intervals(frames, |earlier, later| later.pressure_since(earlier, reader.dimensions())),
        of_intervals(frames, |earlier, later| {
            Some(
                (later.collisions as f64 - earlier.collisions as f64) / (later.time - earlier.time),
            )
        }),
        of_values(frames, |stats| Some(stats.score)),
    ])
}

/// The mean of a value that each interval between two frames has, weighted by its length.
fn of_intervals(frames: &[Stats], value: impl Fn(&Stats, &Stats) -> Option<f64>) -> Option<f64> {
    let span = frames.last()?.time - frames.first()?.time;
    let weighted =
        |pair: &[Stats]| Some(value(&pair[0], &pair[1])? * (pair[1].time - pair[0].time));
    Some(frames.windows(2).map(weighted).sum::<Option<f64>>()? / span).filter(|_| span > 0.0)
}

/// The mean of a value that each frame has, by the trapezoid rule.
fn of_values(frames: &[Stats], value: impl Fn(&Stats) -> Option<f64>) -> Option<f64> {
    let first = value(frames.first()?)?;
    if frames.len() == 1 {
        return Some(first);
    }
    // Measured from the first value, so that a constant has no round-off.
    let excess =
        |earlier: &Stats, later: &Stats| Some((value(earlier)? + value(later)?) / 2.0 - first);
    Some(first + of_intervals(frames, excess)?)
}

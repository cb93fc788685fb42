//! The events of a stretch of a recording, at a cost that does not grow with it.

use std::collections::VecDeque;

use reprise_formats::recording::Reader;
use reprise_formats::snapshot::{BodyId, Event};

use crate::math::greater;

/// With more events in the range, their density takes their place.
const MAX_MARKS: u64 = 300;
const BINS: usize = 240;
/// How many events are listed on each side of a time.
const LISTED: usize = 6;
/// How many are searched on each side for those of one body.
const SEARCHED: u64 = 300_000;

/// What a timeline shows.
#[derive(Debug, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct TimelineSummary {
    /// From and to which time.
    pub range: [f64; 2],
    /// The events, if there are few.
    pub marks: Vec<Event>,
    /// Otherwise their counts in equal bins over the range, scaled so that the largest is 1.
    pub density: Vec<f32>,
    /// The times of inputs, thinned to a thousandth of the range.
    pub input_times: Vec<f64>,
}

/// Summarizes a range of time. Damaged records are left out.
pub fn summarize(reader: &Reader, range @ [from, to]: [f64; 2]) -> TimelineSummary {
    let mut summary = TimelineSummary { range, ..TimelineSummary::default() };
    let count = reader.events_until(to) - reader.events_until(from);
    if count <= MAX_MARKS {
        summary.marks = reader.events(from, to).flatten().take(2 * MAX_MARKS as usize).collect();
    } else {
        let edges: Vec<f64> = (0..=BINS)
            .map(|bin| events_until(reader, from + (to - from) * bin as f64 / BINS as f64))
            .collect();
        let counts = || edges.windows(2).map(|pair| pair[1] - pair[0]);
        let fullest = counts().fold(f64::MIN_POSITIVE, greater);
        summary.density = counts().map(|count| (count / fullest) as f32).collect();
    }
    if let Ok(scenario) = reader.scenario() {
        summary.input_times = scenario
            .inputs
            .iter()
            .map(|input| input.time)
            .filter(|time| (from..=to).contains(time))
            .collect();
        summary.input_times.dedup_by(|a, b| (*a - *b).abs() < (to - from) / 1000.0);
    }
    summary
}

/// The index counts events by frame; between two frames they are taken as evenly spread.
fn events_until(reader: &Reader, time: f64) -> f64 {
    let frame = reader.frame_at(time).unwrap_or(0);
    let times = [frame, frame + 1].map(|frame| reader.frame_time(frame));
    let [before, after] = times.map(|time| reader.events_until(time) as f64);
    if times[1] > times[0] {
        before + (after - before) * (time - times[0]) / (times[1] - times[0])
    } else {
        before
    }
}

/// The last few events up to a time and the first few after it, of one body or of all.
pub fn events_around(reader: &Reader, time: f64, body: Option<BodyId>) -> Vec<Event> {
    let searched = if body.is_some() { SEARCHED } else { LISTED as u64 };
    let wanted = reader.events_until(time).saturating_sub(searched);
    // Bisection for a time that has about that many events before it.
    let (mut from, mut late) = (0.0, time);
    for _ in 0..if wanted > 0 { 40 } else { 0 } {
        let middle = (from + late) / 2.0;
        *if reader.events_until(middle) < wanted { &mut from } else { &mut late } = middle;
    }
    let is_wanted = |event: &Event| body.is_none() || event.what.bodies().contains(&body);
    let mut listed = VecDeque::new();
    for event in reader.events(from, time).flatten().filter(is_wanted) {
        listed.push_back(event);
        listed.drain(..listed.len().saturating_sub(LISTED));
    }
    let later = reader.events(time.next_up(), f64::INFINITY).flatten().take(searched as usize);
    listed.extend(later.filter(is_wanted).take(LISTED));
    listed.into()
}

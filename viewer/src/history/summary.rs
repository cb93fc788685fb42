//! A stretch of a recording at a glance: its events and its totals.

use std::collections::VecDeque;

use reprise_formats::recording::Reader;
use reprise_formats::snapshot::{BodyId, Event, Stats};

/// With more events in view, the track shows their density.
const MAX_MARKS: u64 = 300;
const BINS: usize = 240;
const PLOT_POINTS: usize = 400;
/// Events listed on each side of the play head, and searched for those of one body.
const LISTED: usize = 6;
const SEARCHED: u64 = 300_000;

#[derive(Default)]
pub struct TimelineSummary {
    pub range: [f64; 2],
    pub marks: Vec<Event>,
    /// In place of marks: equal bins over the range, the fullest of them 1.
    pub density: Vec<f32>,
    pub input_times: Vec<f64>,
    pub stats: Vec<Stats>,
}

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
        let fullest = counts().fold(f64::MIN_POSITIVE, f64::max);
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
    let [first, last] = range.map(|time| reader.frame_at(time).unwrap_or(0));
    let frames = (first..=last).step_by((last - first) / PLOT_POINTS + 1);
    summary.stats = frames.chain([last + 1]).filter_map(|frame| reader.stats(frame).ok()).collect();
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
    let reach = if body.is_some() { SEARCHED } else { LISTED as u64 };
    let wanted = reader.events_until(time).saturating_sub(reach);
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
    let later = reader.events(time.next_up(), f64::INFINITY).flatten().take(reach as usize);
    listed.extend(later.filter(is_wanted).take(LISTED));
    listed.into()
}

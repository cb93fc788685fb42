//! The worker that finds where two takes part, and how far apart they get.

use reprise_sim::Machine;
use reprise_sim::analysis::plots::Chart;
use reprise_sim::replay::DivergenceTracker;

use super::TIME_SLICE;
use crate::playback::revision::RecordingRevision;
use crate::worker::{Progressive, time_limit};

#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Parting {
    /// None while the two have not been found to differ.
    pub time: Option<f64>,
    pub distance: Chart,
}

pub type PartingFinder = Progressive<[RecordingRevision; 2], Parting>;

pub fn parting_finder(machine: &Machine) -> PartingFinder {
    Progressive::isolated(machine, (), |(), machine| {
        let (machine, mut tracker) = (super::one_thread(machine), None);
        move |recordings: &[RecordingRevision; 2]| {
            let readers = recordings.each_ref().map(RecordingRevision::reader);
            let tracker = match &mut tracker {
                Some(tracker) => tracker,
                none => none.insert(DivergenceTracker::new(readers, &machine)?),
            };
            let is_whole = tracker.update(readers, time_limit(TIME_SLICE))?;
            let found = tracker.found();
            Ok((Parting { time: found.parted_at, distance: Chart::of_distance(found) }, is_whole))
        }
    })
}

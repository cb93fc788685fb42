//! Where two recordings begin to differ, and how fast they drift from each other.

use reprise_formats::recording::Reader;
use reprise_formats::snapshot::BodyId;

use super::distance::{
    Distance, Run, at_each, distance, exact_distance, frame_times, quick_distance,
};
use super::e_folding::EFolding;
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::Observer;

/// The rows of [`Difference::growth`] after the first.
const GROWTH_ROWS: usize = 10;

/// The result of comparing two recordings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Comparison {
    /// The states agree wherever both recordings have one, which is up to this time.
    SameUntil(f64),
    /// They do not.
    Different(Difference),
    /// The observer interrupted the comparison.
    Interrupted,
}

/// Where two runs begin to differ, and how the difference grows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The last instant at which the states agree; none if they differ from the start.
    pub last_same: Option<f64>,
    /// The first at which they do not.
    pub time: f64,
    /// The bodies that differ then, or that only one run has.
    pub bodies: Vec<BodyId>,
    /// The distance then, and at some later frames up to the end of the shorter run.
    pub growth: Vec<Distance>,
    /// How fast the distance grows, from every frame.
    pub e_folding: EFolding,
}

pub fn compare(
    a: &Reader,
    b: &Reader,
    machine: &Machine,
    observer: &mut dyn Observer,
) -> Result<Comparison, Error> {
    let mut runs = [Run::new(a, machine)?, Run::new(b, machine)?];
    if a.dimensions() != b.dimensions() {
        let (bodies, growth) = Default::default();
        return Ok(Comparison::Different(Difference {
            last_same: None,
            time: 0.0,
            bodies,
            growth,
            e_folding: EFolding::TooFewFrames,
        }));
    }
    let mut times = frame_times(a, b);
    let end = times[times.len() - 1];
    let changes: Vec<f64> = runs.iter().flat_map(|run| run.segments.changes()).collect();
    if changes.is_empty() {
        // Runs with different steps are compared where both have one.
        times.retain(|&time| runs.iter().all(|run| run.has_instant(time)));
    } else {
        // A fork's steps need never meet its parent's again, so no frame can be left out.
        times.extend(changes.into_iter().filter(|&time| time < end));
        times.sort_by(f64::total_cmp);
        times.dedup();
    }

    let mut same = 0;
    while same < times.len() && runs[0].hash_at(times[same])? == runs[1].hash_at(times[same])? {
        if !observer.keep_going(times[same]) {
            return Ok(Comparison::Interrupted);
        }
        same += 1;
    }
    let mut last_same = times[..same].last().copied();
    let Some(&(mut time)) = times.get(same) else {
        return Ok(Comparison::SameUntil(last_same.unwrap_or(0.0)));
    };
    if let Some(same) = &mut last_same {
        (*same, time) = bisect(&mut runs, *same, time)?;
    }

    let (bodies, first) = distance(&mut runs, time)?;
    let later = &times[same..];
    let rows = GROWTH_ROWS.min(later.len());
    let shown = (1..=rows).map(|row| later[row * later.len() / rows - 1]);
    let shown: Vec<f64> = shown.filter(|&later| later > time).collect();
    let Some(shown) = at_each(&shown, observer, |time| exact_distance(&mut runs, time))? else {
        return Ok(Comparison::Interrupted);
    };
    let Some(all) = at_each(later, observer, |time| quick_distance(&mut runs, time))? else {
        return Ok(Comparison::Interrupted);
    };
    let growth = [first].into_iter().chain(shown).collect();
    let e_folding = EFolding::fit(last_same.unwrap_or(0.0), &all);
    Ok(Comparison::Different(Difference { last_same, time, bodies, growth, e_folding }))
}

/// Bisects to two neighbouring instants, the runs agreeing at the first and not at the second. Runs
/// with different steps have no such instants, and the times come back as they are.
pub(super) fn bisect(
    runs: &mut [Run; 2],
    mut same: f64,
    mut different: f64,
) -> Result<(f64, f64), Error> {
    if runs[0].segments.after(same).clock != runs[1].segments.after(same).clock {
        return Ok((same, different));
    }
    let mut agreed = [runs[0].at(same)?.branch()?, runs[1].at(same)?.branch()?];
    loop {
        // Halving the bits ends after 64 rounds, even next to 0.
        let middle = match runs[0].segments.dt_at(same) {
            Some(_) => agreed[0].snap(same.midpoint(different)),
            None => f64::from_bits(same.to_bits().midpoint(different.to_bits())),
        };
        if middle <= same || middle >= different {
            return Ok((same, different));
        }
        let mut trial = [agreed[0].branch()?, agreed[1].branch()?];
        trial.iter_mut().try_for_each(|simulation| simulation.advance(middle))?;
        if trial[0].state_hash() == trial[1].state_hash() {
            (same, agreed) = (middle, trial);
        } else {
            different = middle;
        }
    }
}

//! When two runs part and how far apart they get, worked out piece by piece while both may grow.

use reprise_formats::recording::Reader;

use super::diff::bisect;
use super::distance::{Distance, Run, check_dimensions, exact_distance, quick_distance};
use super::e_folding::EFolding;
use crate::error::Error;
use crate::machine::Machine;

/// This many frames after the parting are all taken, then every second one, and so on.
const SAMPLES: usize = 500;

/// What is known so far.
#[derive(Clone, Debug, Default)]
pub struct Divergence {
    /// The first instant at which the states differ.
    pub parted_at: Option<f64>,
    /// At the parting and at frames, in order.
    pub distances: Vec<Distance>,
}

impl Divergence {
    /// If the distance grows exponentially.
    pub fn e_folding_time(&self) -> Option<f64> {
        match EFolding::fit(self.parted_at?, &self.distances) {
            EFolding::Exponential { time, .. } => Some(time),
            _ => None,
        }
    }
}

pub struct DivergenceTracker {
    runs: [Run; 2],
    found: Divergence,
}

impl DivergenceTracker {
    pub fn new([a, b]: [&Reader; 2], machine: &Machine) -> Result<Self, Error> {
        check_dimensions(a, b)?;
        let runs = [Run::new(a, machine)?, Run::new(b, machine)?];
        Ok(Self { runs, found: Divergence::default() })
    }

    pub fn found(&self) -> &Divergence {
        &self.found
    }

    /// Goes on with these revisions of the two. Returns whether it has reached the shorter's end.
    pub fn update(
        &mut self,
        [a, b]: [&Reader; 2],
        mut keep_going: impl FnMut() -> bool,
    ) -> Result<bool, Error> {
        self.runs.iter_mut().zip([a, b]).for_each(|(run, reader)| run.follow(reader));
        let shorter = if b.end_time() < a.end_time() { b } else { a };
        let (count, found) = (shorter.frame_count(), &mut self.found);
        loop {
            let last = found.distances.last().map(|distance| distance.time);
            if last.is_some_and(|last| last >= shorter.end_time()) {
                return Ok(true);
            }
            // Before the parting, a bisection makes up for long strides. After it, the growth is quick.
            let stride = |frame: usize| match found.parted_at {
                Some(time) => 1 + frame.saturating_sub(shorter.frames_before(time)) / SAMPLES,
                None => count.div_ceil(SAMPLES),
            };
            let frame = last.and_then(|time| shorter.frame_at(time));
            let time = shorter.frame_time(frame.map_or(0, |it| (it + stride(it)).min(count - 1)));
            // A damaged frame has the time of the one before it.
            let time =
                if last.is_some_and(|last| time <= last) { shorter.end_time() } else { time };
            let mut distance = match found.parted_at {
                Some(_) => quick_distance(&mut self.runs, time)?,
                None => exact_distance(&mut self.runs, time)?,
            };
            if found.parted_at.is_none() && distance.differing_bodies > 0 {
                if let Some(same) = last {
                    let (_, different) = bisect(&mut self.runs, same, time)?;
                    distance = exact_distance(&mut self.runs, different)?;
                }
                found.parted_at = Some(distance.time);
            }
            found.distances.push(distance);
            if !keep_going() {
                return Ok(false);
            }
        }
    }
}

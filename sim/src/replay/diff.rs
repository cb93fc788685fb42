//! Where two recordings begin to differ, and how fast they drift from each other.

use reprise_formats::recording::Reader;
use reprise_formats::snapshot::BodyId;

use super::{Replay, check_has_frames};
use crate::error::Error;
use crate::input_queue::snap;
use crate::machine::Machine;
use crate::math::{greater, lesser};
use crate::observer::Observer;
use crate::simulation::Simulation;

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
}

/// How far apart two runs have the same bodies. Periodic axes take the shorter way round.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distance {
    /// The instant.
    pub time: f64,
    /// The bodies that differ in any way, or that only one run has.
    pub differing_bodies: usize,
    /// The root mean square, over the bodies that both runs have.
    pub rms: f64,
    /// The largest among them.
    pub largest: f64,
}

pub fn compare(
    a: &Reader,
    b: &Reader,
    machine: &Machine,
    observer: &mut dyn Observer,
) -> Result<Comparison, Error> {
    check_has_frames(a)?;
    check_has_frames(b)?;
    if a.dimensions() != b.dimensions() {
        let (bodies, growth) = Default::default();
        return Ok(Comparison::Different(Difference {
            last_same: None,
            time: 0.0,
            bodies,
            growth,
        }));
    }
    let mut runs = [Run::new(a, machine)?, Run::new(b, machine)?];
    // The shorter run's frames include the end that they share.
    let shorter = if b.end_time() < a.end_time() { b } else { a };
    let frame_times = (0..shorter.frame_count().max(1)).map(|frame| shorter.frame_time(frame));
    let mut times: Vec<f64> = frame_times.chain([shorter.end_time()]).collect();
    times.dedup();
    times.retain(|&time| runs.iter().all(|run| run.has_instant(time)));

    let mut same = 0;
    while same < times.len() && runs[0].hash_at(times[same])? == runs[1].hash_at(times[same])? {
        if !observer.keep_going(times[same]) {
            return Ok(Comparison::Interrupted);
        }
        same += 1;
    }
    let mut last_same = times[..same].last().copied();
    let Some((&time, later)) = times[same..].split_first() else {
        return Ok(Comparison::SameUntil(last_same.unwrap_or(0.0)));
    };
    let mut time = time;
    if let Some(same) = last_same.as_mut().filter(|_| runs[0].dt == runs[1].dt) {
        (*same, time) = bisect(&mut runs, *same, time)?;
    }

    let (bodies, first) = distance(&mut runs, time)?;
    let mut growth = vec![first];
    let rows = GROWTH_ROWS.min(later.len() + 1);
    for row in 1..=rows {
        let later = times[same + row * (later.len() + 1) / rows - 1];
        if !observer.keep_going(later) {
            return Ok(Comparison::Interrupted);
        }
        if later > time {
            growth.push(distance(&mut runs, later)?.1);
        }
    }
    Ok(Comparison::Different(Difference { last_same, time, bodies, growth }))
}

struct Run<'a> {
    reader: &'a Reader,
    machine: &'a Machine,
    dt: Option<f64>,
    replay: Option<Replay>,
}

impl<'a> Run<'a> {
    fn new(reader: &'a Reader, machine: &'a Machine) -> Result<Self, Error> {
        Ok(Self { reader, machine, dt: reader.scenario()?.run.dt, replay: None })
    }

    /// Runs with different steps can be compared only where both have one.
    fn has_instant(&self, time: f64) -> bool {
        let instant = snap(time, self.dt);
        (instant - time).abs() <= 1e-12 * time && instant <= self.reader.end_time()
    }

    fn hash_at(&mut self, time: f64) -> Result<u64, Error> {
        match self.reader.frame_at(time).filter(|&frame| self.reader.frame_time(frame) == time) {
            Some(frame) => Ok(self.reader.state_hash(frame)?),
            None => Ok(self.at(time)?.state_hash()),
        }
    }

    fn at(&mut self, time: f64) -> Result<&Simulation, Error> {
        let mut replay = match self.replay.take() {
            Some(replay) => replay,
            None => Replay::start(self.reader, time, self.machine)?,
        };
        replay.seek(time)?;
        Ok(self.replay.insert(replay).simulation())
    }
}

/// Bisects to two neighbouring instants, the runs agreeing at the first and not at the second.
fn bisect(runs: &mut [Run; 2], mut same: f64, mut different: f64) -> Result<(f64, f64), Error> {
    let mut agreed = [runs[0].at(same)?.branch()?, runs[1].at(same)?.branch()?];
    loop {
        // Halving the bits ends after 64 rounds, even next to 0.
        let middle = match runs[0].dt {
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

/// The bodies that differ at `time`, and by how much.
fn distance(runs: &mut [Run; 2], time: f64) -> Result<(Vec<BodyId>, Distance), Error> {
    let period = runs[0].at(time)?.rules().periods();
    let [a, b] = [runs[0].at(time)?.snapshot(), runs[1].at(time)?.snapshot()];
    let mut bodies: Vec<BodyId> =
        b.ids.iter().copied().filter(|&id| a.row_of(id).is_none()).collect();
    let (mut shared, mut sum, mut largest) = (0.0, 0.0, 0.0);
    for (i, &id) in a.ids.iter().enumerate() {
        let Some(j) = b.row_of(id) else {
            bodies.push(id);
            continue;
        };
        if !a.has_same_scalars(i, &b, j)
            || (a.position(i), a.velocity(i)) != (b.position(j), b.velocity(j))
        {
            bodies.push(id);
        }
        let squared_gap = |axis: usize| {
            let gap = (a.position(i)[axis] - b.position(j)[axis]).abs();
            let gap =
                if period[axis] > 0.0 { lesser(gap, (period[axis] - gap).abs()) } else { gap };
            gap * gap
        };
        let squared: f64 = (0..a.dimensions).map(squared_gap).sum();
        (shared, sum, largest) = (shared + 1.0, sum + squared, greater(largest, squared));
    }
    bodies.sort_unstable();
    let rms = (sum / greater(shared, 1.0)).sqrt();
    let distance = Distance { time, differing_bodies: bodies.len(), rms, largest: largest.sqrt() };
    Ok((bodies, distance))
}

//! How far apart two runs are at an instant, and at each frame.

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::Segments;
use reprise_formats::snapshot::{BodyId, Point, Snapshot, state_hash};

use super::{Replay, check_has_frames};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::{greater, lesser};
use crate::observer::Observer;
use crate::simulation::Simulation;

/// From this many times their precision, stored frames give a distance to about 0.1%.
const WELL_RESOLVED: f64 = 20.0;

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
    /// The instant is within a fixed step of one run, which got there by a shortened step on a copy.
    pub is_within_step: bool,
}

/// The distance at each frame of the shorter run; none if `observer` interrupts.
pub fn distances(
    a: &Reader,
    b: &Reader,
    machine: &Machine,
    observer: &mut dyn Observer,
) -> Result<Option<Vec<Distance>>, Error> {
    let mut runs = [Run::new(a, machine)?, Run::new(b, machine)?];
    check_dimensions(a, b)?;
    at_each(&frame_times(a, b), observer, |time| exact_distance(&mut runs, time))
}

pub(super) fn check_dimensions(a: &Reader, b: &Reader) -> Result<(), Error> {
    let [a, b] = [a, b].map(Reader::dimensions);
    if a == b {
        return Ok(());
    }
    Err(Error::Refused(format!("runs in {a} and {b} dimensions have no distance")))
}

/// Those of the shorter run, which include the end that the two share.
pub(super) fn frame_times(a: &Reader, b: &Reader) -> Vec<f64> {
    let shorter = if b.end_time() < a.end_time() { b } else { a };
    let frame_times = (0..shorter.frame_count().max(1)).map(|frame| shorter.frame_time(frame));
    let mut times: Vec<f64> = frame_times.chain([shorter.end_time()]).collect();
    times.dedup();
    times
}

/// The distances at some times; none if `observer` interrupts.
pub(super) fn at_each(
    times: &[f64],
    observer: &mut dyn Observer,
    mut distance_at: impl FnMut(f64) -> Result<Distance, Error>,
) -> Result<Option<Vec<Distance>>, Error> {
    let row = |&time: &f64| observer.keep_going(time).then(|| distance_at(time)).transpose();
    times.iter().map(row).collect()
}

pub(super) fn exact_distance(runs: &mut [Run; 2], time: f64) -> Result<Distance, Error> {
    // A replay needs no frame, so it stands in for a damaged one.
    let [a, b] = runs.each_ref().map(|run| run.stored_hash(time).ok().flatten());
    if a.is_some() && a == b {
        return Ok(Distance {
            time,
            differing_bodies: 0,
            rms: 0.0,
            largest: 0.0,
            is_within_step: false,
        });
    }
    Ok(distance(runs, time)?.1)
}

/// From the stored frames where those are good enough, which spares most of a long run's replay.
pub(super) fn quick_distance(runs: &mut [Run; 2], time: f64) -> Result<Distance, Error> {
    if let [Some((a, period)), Some((b, _))] = runs.each_mut().map(|run| run.stored_state(time)) {
        let (_, rounded) = between(&a, &b, period);
        if rounded.rms > WELL_RESOLVED * (runs[0].reader.precision() + runs[1].reader.precision()) {
            return Ok(rounded);
        }
    }
    exact_distance(runs, time)
}

/// One of the two runs.
pub(super) struct Run {
    reader: Reader,
    machine: Machine,
    pub segments: Segments,
    replay: Option<Replay>,
    decoder: FrameDecoder,
}

impl Run {
    pub fn new(reader: &Reader, machine: &Machine) -> Result<Self, Error> {
        check_has_frames(reader)?;
        Ok(Self {
            reader: reader.clone(),
            machine: machine.clone(),
            segments: reader.segments()?.clone(),
            replay: None,
            decoder: FrameDecoder::default(),
        })
    }

    /// Goes on with a later revision of its recording.
    pub fn follow(&mut self, reader: &Reader) {
        self.replay.take_if(|replay| replay.follow(reader).is_err());
        self.reader = reader.clone();
    }

    /// Whether it has a state at this time, but for round-off.
    pub fn has_instant(&self, time: f64) -> bool {
        let instant = self.segments.snap(time);
        (instant - time).abs() <= 1e-12 * time && instant <= self.reader.end_time()
    }

    fn frame_at(&self, time: f64) -> Option<usize> {
        self.reader.frame_at(time).filter(|&frame| self.reader.frame_time(frame) == time)
    }

    fn stored_hash(&self, time: f64) -> Result<Option<u64>, Error> {
        Ok(self.frame_at(time).map(|frame| self.reader.state_hash(frame)).transpose()?)
    }

    /// Like [`Self::state_at`] but rounded, if there is a sound frame at this time.
    fn stored_state(&mut self, time: f64) -> Option<(Snapshot, Point)> {
        let (frame, mut bodies) = (self.frame_at(time)?, Snapshot::default());
        self.decoder.read(&self.reader, frame, &mut bodies).ok()?;
        Some((bodies, self.reader.rules_at(frame).ok()?.periods()))
    }

    pub fn hash_at(&mut self, time: f64) -> Result<u64, Error> {
        match self.stored_hash(time)? {
            Some(hash) => Ok(hash),
            None => Ok(state_hash(&self.state_at(time)?.0)),
        }
    }

    /// The bodies and the periods of the box.
    fn state_at(&mut self, time: f64) -> Result<(Snapshot, Point), Error> {
        let step = self.segments.step_around(time).filter(|_| !self.has_instant(time));
        let simulation = self.at(step.map_or(time, |[start, _]| start))?;
        let bodies = match step {
            Some(_) => simulation.after_shortened_step(time)?,
            None => simulation.snapshot(),
        };
        Ok((bodies, simulation.rules().periods()))
    }

    pub fn at(&mut self, time: f64) -> Result<&Simulation, Error> {
        let mut replay = match self.replay.take() {
            Some(replay) => replay,
            None => Replay::start(&self.reader, time, &self.machine)?,
        };
        replay.seek(time)?;
        Ok(self.replay.insert(replay).simulation())
    }
}

/// The bodies that differ at `time`, and by how much.
pub(super) fn distance(runs: &mut [Run; 2], time: f64) -> Result<(Vec<BodyId>, Distance), Error> {
    let [(a, period), (b, _)] = [runs[0].state_at(time)?, runs[1].state_at(time)?];
    let (bodies, distance) = between(&a, &b, period);
    let is_within_step = !runs.iter().all(|run| run.has_instant(time));
    Ok((bodies, Distance { time, is_within_step, ..distance }))
}

fn between(a: &Snapshot, b: &Snapshot, period: Point) -> (Vec<BodyId>, Distance) {
    let mut bodies: Vec<BodyId> =
        b.ids.iter().copied().filter(|&id| a.row_of(id).is_none()).collect();
    let (mut shared, mut sum, mut largest) = (0.0, 0.0, 0.0);
    for (i, &id) in a.ids.iter().enumerate() {
        let Some(j) = b.row_of(id) else {
            bodies.push(id);
            continue;
        };
        if !a.has_same_scalars(i, b, j)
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
    let (differing_bodies, largest) = (bodies.len(), largest.sqrt());
    (bodies, Distance { time: a.time, differing_bodies, rms, largest, is_within_step: false })
}

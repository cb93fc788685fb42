//! Scrubbing: a replay that goes back cheaply, from copies of itself.

use reprise_formats::recording::Reader;

use super::seek::{HashCheck, Replay};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::lesser;
use crate::observer::{Observer, Progress};
use crate::simulation::Simulation;

/// Up to this many bodies, a [`Seeker`] runs on one thread and keeps copies to go back to.
pub const SMALL_SCENE: usize = 2000;

/// Body-steps and events between two copies: a few milliseconds' worth.
const WORK_BETWEEN_COPIES: u64 = 10_000;
const MAX_COPIES: usize = 48;

/// Gives the run at any time of one recording, which may grow between calls.
pub struct Seeker {
    machine: Machine,
    current: Option<Replay>,
    /// `current` was interrupted, perhaps in the middle of a step.
    is_interrupted: bool,
    copies: Vec<Replay>,
}

impl Seeker {
    /// For a scene of about this many bodies.
    pub fn new(machine: &Machine, bodies: usize) -> Self {
        // On a thread of its own, a short replay does not queue behind long ones.
        let own = (bodies <= SMALL_SCENE).then(|| Machine::new(Some(1)).ok()).flatten();
        let machine = own.unwrap_or_else(|| machine.clone());
        Self { machine, current: None, is_interrupted: false, copies: Vec::new() }
    }

    /// The run at `time`, at the step nearest to it, or at the end if that is earlier; `None` if
    /// `observer` interrupts. The observer may see events from before the previous call's time.
    pub fn seek(
        &mut self,
        reader: &Reader,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Option<&mut Simulation>, Error> {
        self.current.take_if(|replay| replay.follow(reader).is_err());
        self.copies.retain_mut(|replay| replay.follow(reader).is_ok());
        let mut replay = self.nearest_start(reader, lesser(time, reader.end_time()))?;
        let time = lesser(replay.simulation().snap(time), reader.end_time());
        // A difference persists, so the last frame's hash checks the frames before it too.
        let progress =
            replay.advance_through_frames(time, HashCheck::LastFrame, observer, &mut |replay| {
                keep_copy(&mut self.copies, replay)
            })?;
        self.is_interrupted = progress == Progress::Interrupted;
        Ok(Some(self.current.insert(replay).simulation_mut()).filter(|_| !self.is_interrupted))
    }

    /// Frees the simulations that it holds.
    pub fn release(&mut self) {
        self.current = None;
        self.copies.clear();
    }

    /// The latest of the current replay, the copies and the checkpoints that is not after `time`.
    fn nearest_start(&mut self, reader: &Reader, time: f64) -> Result<Replay, Error> {
        let now = |replay: &Replay| replay.simulation().time();
        let target = |replay: &Replay| replay.simulation().snap(time);
        let is_useful = |replay: &Replay| {
            now(replay) <= target(replay)
                && reader.checkpoints_until(now(replay)) == reader.checkpoints_until(target(replay))
        };
        let current = self.current.take().filter(|current| {
            is_useful(current) && !(self.is_interrupted && now(current) == target(current))
        });
        let copies = self.copies.iter().filter(|copy| is_useful(copy));
        match (current, copies.max_by(|a, b| now(a).total_cmp(&now(b)))) {
            (Some(current), copy) if copy.is_none_or(|copy| now(copy) <= now(&current)) => {
                Ok(current)
            }
            (_, Some(copy)) => copy.branch(),
            (_, None) => Ok(Replay::start(reader, time, &self.machine)?.skip_current_frame()),
        }
    }
}

/// Adds a copy of `replay` unless there is one nearby, and drops the farthest to make room.
fn keep_copy(copies: &mut Vec<Replay>, replay: &Replay) -> Result<(), Error> {
    let simulation = replay.simulation();
    let distance = |copy: &Replay| copy.simulation().work().abs_diff(simulation.work());
    if simulation.sample().body_count() <= SMALL_SCENE
        && copies.iter().all(|copy| distance(copy) >= WORK_BETWEEN_COPIES)
    {
        copies.sort_by_key(distance);
        copies.truncate(MAX_COPIES - 1);
        copies.push(replay.branch()?);
    }
    Ok(())
}

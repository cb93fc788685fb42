//! The loop that advances a simulation through the frames of a recording.

use reprise_formats::recording::Reader;

use super::{check_frame, instant, restore};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::lesser;
use crate::observer::{Observer, Progress};
use crate::simulation::Simulation;

/// A simulation that follows a recording, and checks itself against each frame that it passes.
pub struct Replay {
    reader: Reader,
    simulation: Simulation,
    /// The first frame that is not yet checked.
    next_frame: usize,
}

impl Replay {
    /// The run at `time`, or with fixed steps at the step nearest to it.
    pub fn at(reader: &Reader, time: f64, machine: &Machine) -> Result<Self, Error> {
        let mut replay = Self::start(reader, time, machine)?;
        replay.advance(time, &mut ())?;
        Ok(replay)
    }

    /// The run at its last sound checkpoint that is not after `time`.
    pub fn start(reader: &Reader, time: f64, machine: &Machine) -> Result<Self, Error> {
        Self::from_checkpoints(reader, reader.checkpoints_until(instant(reader, time)?), machine)
    }

    /// The run from where every event at `time` or later is still to come.
    pub fn before(reader: &Reader, time: f64, machine: &Machine) -> Result<Self, Error> {
        Self::from_checkpoints(reader, reader.checkpoints_until(time.next_down()).max(1), machine)
    }

    /// Starts at the latest of the first `count` checkpoints that is undamaged.
    fn from_checkpoints(reader: &Reader, count: u64, machine: &Machine) -> Result<Self, Error> {
        let restore_number = |number| restore(reader, Some(&reader.checkpoint(number)?), machine);
        let simulation = (0..count)
            .rev()
            .map(restore_number)
            .find(|restored| !matches!(restored, Err(Error::Recording(_))))
            .unwrap_or_else(|| restore(reader, None, machine))?;
        let next_frame = reader.frames_before(simulation.time());
        Ok(Self { reader: reader.clone(), simulation, next_frame })
    }

    pub fn advance(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let time = instant(&self.reader, time)?;
        self.simulation.machine().clone().install(|| {
            while self.next_frame < self.reader.frame_count() {
                let frame_time = self.reader.frame_time(self.next_frame);
                if frame_time > time {
                    break;
                }
                // A damaged frame has no time or hash to check; the next one checks it all the same.
                if frame_time >= self.simulation.time() {
                    let progress = self.simulation.advance_with(frame_time, observer)?;
                    if progress == Progress::Interrupted {
                        return Ok(progress);
                    }
                    match check_frame(&self.reader, self.next_frame, &self.simulation) {
                        Ok(()) | Err(Error::Recording(_)) => {}
                        Err(error) => return Err(error),
                    }
                }
                self.next_frame += 1;
                if frame_time < time && !observer.keep_going(frame_time) {
                    return Ok(Progress::Interrupted);
                }
            }
            self.simulation.advance_with(time, observer)
        })
    }

    /// Advances until every recorded event up to `time` has come, those of its inputs included.
    pub fn advance_past(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        let later = time.next_up() + self.simulation.scenario().run.dt.unwrap_or(0.0);
        self.advance(lesser(later, self.reader.end_time()), observer)
    }

    /// Goes to `time` by the shortest way: on from here, or from a checkpoint.
    pub fn seek(&mut self, time: f64) -> Result<(), Error> {
        let (time, now) = (instant(&self.reader, time)?, self.simulation.time());
        if time < now || self.reader.checkpoints_until(time) > self.reader.checkpoints_until(now) {
            *self = Self::start(&self.reader, time, self.simulation.machine())?;
        }
        self.advance(time, &mut ()).map(drop)
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }
}

//! The loop that advances a simulation through the frames of a recording.

use reprise_formats::recording::Reader;

use super::{check_frame, instant, restore};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::lesser;
use crate::observer::{Observer, Progress};
use crate::simulation::Simulation;

/// Which of the frames on the way have their hash checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HashCheck {
    EveryFrame,
    /// Cheaper, but it does not say where a replay began to differ.
    LastFrame,
}

/// A simulation that follows a recording, and checks itself against each frame that it passes.
pub struct Replay {
    reader: Reader,
    simulation: Simulation,
    /// The first frame that it has not yet passed.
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

    /// Advances to `time`, and checks the hash of each frame on the way.
    pub fn advance(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let time = instant(&self.reader, time)?;
        self.advance_through_frames(time, HashCheck::EveryFrame, observer, &mut |_| Ok(()))
    }

    /// Advances to `time`, which must be an instant of the recording, and calls `at_frame` after
    /// each frame.
    pub(super) fn advance_through_frames(
        &mut self,
        time: f64,
        check: HashCheck,
        observer: &mut dyn Observer,
        at_frame: &mut (dyn FnMut(&Self) -> Result<(), Error> + Send),
    ) -> Result<Progress, Error> {
        let end = self.reader.frame_at(time).map_or(0, |last| last + 1);
        self.simulation.machine().clone().install(|| {
            for frame in self.next_frame..end {
                let frame_time = self.reader.frame_time(frame);
                // A damaged frame has no time or hash to check; the next one checks it all the same.
                if frame_time >= self.simulation.time() {
                    let progress = self.simulation.advance_with(frame_time, observer)?;
                    if progress == Progress::Interrupted {
                        return Ok(progress);
                    }
                    if check == HashCheck::EveryFrame || frame + 1 == end {
                        match check_frame(&self.reader, frame, &self.simulation) {
                            Ok(()) | Err(Error::Recording(_)) => {}
                            Err(error) => return Err(error),
                        }
                    }
                }
                self.next_frame = frame + 1;
                at_frame(self)?;
                if frame_time < time && !observer.keep_going(frame_time) {
                    return Ok(Progress::Interrupted);
                }
            }
            self.simulation.advance_with(time, observer)
        })
    }

    /// Continues with `reader`, a later revision of the same growing recording, and queues its new
    /// inputs. If one is in the simulation's past this fails, and the replay must be dropped.
    pub fn follow(&mut self, reader: &Reader) -> Result<(), Error> {
        if reader.byte_count() != self.reader.byte_count() {
            let known = self.reader.scenario()?.inputs.len();
            for input in reader.scenario()?.inputs.iter().skip(known) {
                self.simulation.push_input(input.clone())?;
            }
            self.reader = reader.clone();
        }
        Ok(())
    }

    /// An independent copy.
    pub(super) fn branch(&self) -> Result<Self, Error> {
        let (reader, simulation) = (self.reader.clone(), self.simulation.branch()?);
        Ok(Self { reader, simulation, next_frame: self.next_frame })
    }

    /// Leaves the frame at the present time unchecked, if there is one.
    pub(super) fn skip_current_frame(mut self) -> Self {
        self.next_frame = self.reader.frame_at(self.simulation.time()).map_or(0, |frame| frame + 1);
        self
    }

    /// Advances until every recorded event up to `time` has come, those of its inputs included.
    pub fn advance_past(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        let later = self.simulation.segments().instant_past(time);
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

//! Any instant of a recording, had again: a checkpoint, then the simulation from there.

mod diff;
mod verify;

pub use diff::{Comparison, Difference, Distance, compare};
use reprise_formats::recording::{Reader, SavedCheckpoint};
pub use verify::verify;

use crate::error::Error;
use crate::input_queue::snap;
use crate::machine::Machine;
use crate::math::lesser;
use crate::observer::{Observer, Progress};
use crate::simulation::Simulation;

/// Goes up with every release that changes a bit of any result. A recording replays only with
/// the physics that made it.
pub const PHYSICS_VERSION: u32 = 1;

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

/// The instant of a recording that `time` stands for.
pub fn instant(reader: &Reader, time: f64) -> Result<f64, Error> {
    let (instant, end) = (snap(time, reader.scenario()?.run.dt), reader.end_time());
    if time >= 0.0 && instant <= end {
        return Ok(instant.abs());
    }
    let path = reader.path().display();
    Err(Error::Refused(format!("{path} goes from t = 0 to {end}, so it has no t = {time}")))
}

pub(crate) fn check_physics(reader: &Reader) -> Result<(), Error> {
    match reader.physics_version() {
        PHYSICS_VERSION => Ok(()),
        other => Err(Error::Refused(format!(
            "{} was made with physics version {other} and this program has {PHYSICS_VERSION}, so \
             it cannot be simulated again; its frames, events and statistics can be read",
            reader.path().display()
        ))),
    }
}

/// The simulation at a checkpoint. Without one, the stored scenario is built again.
pub(crate) fn restore(
    reader: &Reader,
    saved: Option<&SavedCheckpoint>,
    machine: &Machine,
) -> Result<Simulation, Error> {
    check_physics(reader)?;
    let scenario = reader.scenario()?;
    let Some(saved) = saved else { return Simulation::new(scenario, machine) };
    let mut bodies = reader.checkpoint_bodies(saved).map(|part| Ok(part?));
    Simulation::restore(scenario, saved.state.clone(), &mut bodies, machine)
}

/// Fails unless a simulation that is at a frame's time has that frame's hash.
pub(crate) fn check_frame(
    reader: &Reader,
    frame: usize,
    simulation: &Simulation,
) -> Result<(), Error> {
    let (stored, found) = (reader.state_hash(frame)?, simulation.state_hash());
    if stored == found {
        return Ok(());
    }
    let what = format!("frame {frame} has hash {stored:016x} and the replay has {found:016x}");
    Err(diverged(reader, simulation.time(), &what))
}

pub(crate) fn diverged(reader: &Reader, time: f64, what: &str) -> Error {
    Error::Diverged { time, reason: format!("in {}, {what}", reader.path().display()) }
}

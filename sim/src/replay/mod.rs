//! Any instant of a recording, restored from a checkpoint and simulated from there.

mod diff;
mod distance;
mod divergence;
mod e_folding;
mod seek;
mod seeker;
mod verify;

pub use diff::{Comparison, Difference, compare};
pub use distance::{Distance, distances};
pub use divergence::{Divergence, DivergenceTracker};
pub use e_folding::EFolding;
use reprise_formats::recording::{Reader, SavedCheckpoint};
use reprise_formats::scenario::Physics;
pub use seek::Replay;
pub use seeker::{SMALL_SCENE, Seeker};
pub use verify::verify;

use crate::error::Error;
use crate::machine::Machine;
use crate::simulation::Simulation;

/// The instant of a recording that `time` stands for.
pub fn instant(reader: &Reader, time: f64) -> Result<f64, Error> {
    let (instant, end) = (reader.segments()?.snap(time), reader.end_time());
    if time >= 0.0 && instant <= end {
        return Ok(instant.abs());
    }
    let path = reader.path().display();
    Err(Error::Refused(format!("{path} goes from t = 0 to {end}, so it has no t = {time}")))
}

pub fn check_has_frames(reader: &Reader) -> Result<(), Error> {
    if reader.is_event_log() { Err(Error::EventsOnly(reader.path().to_owned())) } else { Ok(()) }
}

/// Fails unless a run can go on from this recording.
pub(crate) fn check_replayable(reader: &Reader) -> Result<(), Error> {
    check_has_frames(reader)?;
    check_physics(reader)
}

fn check_physics(reader: &Reader) -> Result<(), Error> {
    let (physics, newest) = (reader.physics(), Physics::NEWEST);
    if physics.is_known() {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "{} was made with physics version {physics} and this program has versions up to {newest}, \
         so it cannot be simulated again; its frames, events and statistics can be read",
        reader.path().display()
    )))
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

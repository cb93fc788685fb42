//! The force per area on the walls, from the impulses of a replay.

use reprise_formats::recording::Reader;
use reprise_formats::scenario::Integrator;

use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress, ProgressOnly};
use crate::replay::Replay;
use crate::world::Measured;

pub(crate) struct WallPressure {
    replay: Replay,
    /// The whole first.
    measured: Vec<Measured>,
    pub has_sleep: bool,
}

impl WallPressure {
    pub fn new(reader: &Reader, machine: &Machine) -> Result<Self, Error> {
        let refusal = |reason| Error::Refused(format!("{}: {reason}", reader.path().display()));
        if reader.segments()?.iter().any(|segment| segment.run.integrator == Integrator::Hybrid) {
            return Err(refusal(
                "the force on walls is not measured under \"hybrid\"; use \"adaptive\"",
            ));
        }
        let (mut measured, mut last_rules, mut has_sleep) = (Vec::new(), None, false);
        for frame in 0..reader.frame_count() {
            let number = reader.rules_number_at(frame);
            if last_rules.replace(number) != Some(number) {
                let rules = reader.rules_at(frame)?;
                has_sleep |= rules.collisions.is_some_and(|collisions| collisions.sleep);
                let all = Measured::all(&rules, reader.dimensions());
                let new: Vec<_> =
                    all.into_iter().map(|it| it.0).filter(|it| !measured.contains(it)).collect();
                measured.extend(new);
            }
        }
        if measured.is_empty() {
            return Err(refusal(
                "the run has no wall that bodies bounce off; the column pressure needs none",
            ));
        }
        let mut replay = Replay::at(reader, 0.0, machine)?;
        replay.simulation_mut().add_gauge();
        Ok(Self { replay, measured, has_sleep })
    }

    /// What tells each column from the first.
    pub fn labels(&self) -> impl Iterator<Item = Option<String>> {
        self.measured.iter().map(Measured::label)
    }

    /// The means from the last call to `time`. A wall that was not there has none, and none has while
    /// bodies sleep. Nothing if the observer interrupts.
    pub fn mean_until(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Option<Vec<Option<f64>>>, Error> {
        let elapsed = time - self.replay.simulation().time();
        if self.replay.advance(time, &mut ProgressOnly(observer))? == Progress::Interrupted {
            return Ok(None);
        }
        let readings = self.replay.simulation_mut().read_gauge().filter(|_| elapsed > 0.0);
        let mean = |measured| Some(readings.as_ref()?.get(measured)? / elapsed);
        Ok(Some(self.measured.iter().map(mean).collect()))
    }
}

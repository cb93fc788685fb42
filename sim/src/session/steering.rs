//! A run that a program steers, whether or not it is recorded.

use reprise_formats::scenario::Scenario;
use reprise_formats::snapshot::Stats;

use super::{Output, Session};
use crate::error::Error;
use crate::input_builder::Input;
use crate::machine::Machine;
use crate::observer::{Observer, Progress};
use crate::simulation::Simulation;

/// Both kinds give the same states and the same errors for the same calls.
pub enum Steered {
    Unrecorded(Box<Simulation>),
    Recorded(Box<Session>),
}

impl Steered {
    /// `observer` gets what there is to say of the scenario's files.
    pub fn start(
        scenario: &Scenario,
        output: Option<&Output>,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let Some(output) = output else {
            let simulation = Simulation::new(scenario, machine)?;
            simulation.warnings().iter().for_each(|warning| observer.warning(warning));
            return Ok(Self::Unrecorded(Box::new(simulation)));
        };
        let mut session = Session::live(scenario, output, machine)?;
        session.file_warnings.report(observer);
        Ok(Self::Recorded(Box::new(session)))
    }

    pub fn simulation(&self) -> &Simulation {
        match self {
            Self::Unrecorded(simulation) => simulation,
            Self::Recorded(session) => session.simulation(),
        }
    }

    /// Advances to a time that is finite, and not in the past.
    pub fn advance(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let now = self.simulation().time();
        if !time.is_finite() || self.simulation().snap(time) < now {
            return Err(Error::Refused(format!(
                "cannot advance to t = {time}: the run is at t = {now}, and times count from its \
                 start"
            )));
        }
        match self {
            Self::Unrecorded(simulation) => simulation.advance_with(time, observer),
            Self::Recorded(session) => session.advance(time, observer),
        }
    }

    /// Makes the state whole again after an interruption. `observer` must not interrupt.
    pub fn complete_step(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        let end = self.simulation().end_of_interrupted_step();
        end.map_or(Ok(()), |time| self.advance(time, observer).map(drop))
    }

    pub fn apply(&mut self, input: &Input, observer: &mut dyn Observer) -> Result<(), Error> {
        match self {
            Self::Unrecorded(simulation) => simulation.apply(input, observer),
            Self::Recorded(session) => session.apply(input, observer),
        }
    }

    pub fn stats(&mut self) -> Stats {
        match self {
            Self::Unrecorded(simulation) => simulation.stats(),
            Self::Recorded(session) => session.stats(),
        }
    }

    /// Completes the recording if it can, and gives up the file in any case.
    pub fn finish(self) -> (Self, Result<(), Error>) {
        let Self::Recorded(mut session) = self else { return (self, Ok(())) };
        let outcome = session.finish();
        (Self::Unrecorded(Box::new(session.simulation)), outcome)
    }
}

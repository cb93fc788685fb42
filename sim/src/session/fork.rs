//! What if: a run that shares its past with another.

use reprise_formats::recording::{Reader, Recorder};
use reprise_formats::scenario::{Action, Input, Scenario};

use super::open::{check_continuable, check_end};
use super::{Output, Session};
use crate::error::Error;
use crate::input_queue::snap;
use crate::machine::Machine;
use crate::observer::{Observer, Subscription};
use crate::replay::{Replay, instant};
use crate::warning::Warning;

/// How a fork differs from its parent.
#[derive(Clone, Debug, Default)]
pub struct Fork {
    /// The history up to this time is the parent's.
    pub at: f64,
    /// They come after the parent's own, and not before `at`.
    pub inputs: Vec<Input>,
    /// The end time. Default: the parent's.
    pub duration: Option<f64>,
    /// It has no end, and takes interactive inputs.
    pub live: bool,
}

impl Session {
    /// Starts a recording that shares its parent's past. It keeps the later scripted inputs and
    /// drops the later interactive ones. The session is at the last checkpoint before `fork.at`.
    pub fn fork(
        parent: &Reader,
        fork: Fork,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self, Error> {
        check_continuable(parent)?;
        if output.path.canonicalize().ok() == parent.path().canonicalize().ok() {
            let path = output.path.display();
            return Err(Error::Refused(format!("{path} is the parent; a fork needs its own file")));
        }
        output.probe()?;
        let at = instant(parent, fork.at)?;
        let (scenario, input_numbers) = forked_scenario(parent, &fork, at)?;
        if !fork.live {
            check_end(&scenario)?;
        }
        parent.check_until(at)?;
        check_settings(parent, &fork.inputs, at, machine)?;
        let lock = Recorder::fork(output.lock()?, &scenario, parent, at, &input_numbers)?;
        Self::reopen(lock, &output.path, None, fork.live, machine)
    }
}

/// The fork's scenario, and the number there of each of the parent's inputs.
fn forked_scenario(parent: &Reader, fork: &Fork, at: f64) -> Result<(Scenario, Vec<u32>), Error> {
    let mut scenario = parent.scenario()?.clone();
    let dt = scenario.run.dt;
    if let Some(early) = fork.inputs.iter().find(|input| snap(input.time, dt) < at) {
        return Err(Error::Refused(format!(
            "an input at t = {} comes before the fork at t = {at}; times count from the start",
            early.time
        )));
    }
    let (mut numbers, mut kept) = (Vec::new(), 0);
    scenario.inputs.retain(|input| {
        let stays = !input.interactive || snap(input.time, dt) < at;
        numbers.push(kept);
        kept += u32::from(stays);
        stays
    });
    scenario.inputs.extend_from_slice(&fork.inputs);
    // A live parent may have gone past its scenario's end.
    let reached = parent.end_time();
    let inherited = |end: f64| if snap(end, dt) < reached { reached } else { end };
    scenario.run.duration = fork.duration.or(scenario.run.duration.map(inherited));
    if let Some(end) = scenario.run.duration.filter(|&end| snap(end, dt) < at) {
        return Err(Error::Refused(format!(
            "the fork at t = {at} would end at t = {end}; the duration is the end time"
        )));
    }
    let scenario = scenario.validated()?;
    if scenario.run.dt != dt {
        return Err(Error::Refused("a fork cannot change the step of its parent".to_owned()));
    }
    Ok((scenario, numbers))
}

/// Tries the settings that are what the fork is for, so that a slip is an error, not a warning.
fn check_settings(
    parent: &Reader,
    inputs: &[Input],
    at: f64,
    machine: &Machine,
) -> Result<(), Error> {
    let scenario = parent.scenario()?;
    let mut at_once = inputs.iter().filter(|input| snap(input.time, scenario.run.dt) == at);
    if !at_once.clone().any(|input| matches!(input.action, Action::Set { .. })) {
        return Ok(());
    }
    let mut simulation = Replay::at(parent, at, machine)?.into_simulation();
    let mut refusal = Refusal { first_number: scenario.inputs.len() as u32, reason: None };
    at_once.try_for_each(|input| simulation.push_input(input.clone()).map(drop))?;
    simulation.apply_due_inputs(&mut refusal)?;
    refusal.reason.map_or(Ok(()), |reason| Err(Error::Refused(reason)))
}

/// Keeps the first refusal of an input from `first_number` on.
struct Refusal {
    first_number: u32,
    reason: Option<String>,
}

impl Observer for Refusal {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        let Warning::InputRefused { number, reason, .. } = warning;
        if *number >= self.first_number {
            self.reason.get_or_insert_with(|| reason.to_owned());
        }
    }
}

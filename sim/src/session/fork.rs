//! Forks: runs that share their past with another.

use std::path::{Path, PathBuf};

use reprise_formats::platform;
use reprise_formats::recording::{Reader, Recorder, check_not_input};
use reprise_formats::scenario::{self, Action, Scenario};

use super::end::check_end;
use super::{Output, Session};
use crate::error::Error;
use crate::input_builder::{Input, RefusalCheck};
use crate::input_queue::snap;
use crate::machine::Machine;
use crate::replay::{Replay, check_replayable, instant};

/// How a fork differs from its parent. Changes at one time apply in the order given, after the
/// parent's own inputs.
#[derive(Clone, Debug)]
pub struct Fork {
    at: f64,
    changes: Vec<Change>,
    duration: Option<f64>,
    is_live: bool,
}

/// Read only once the parent's dimensions are known.
#[derive(Clone, Debug)]
enum Change {
    Assignment(String),
    Input(f64, Input),
    File(PathBuf),
}

impl Fork {
    /// The history up to `time` is the parent's. With fixed steps, it means the nearest step.
    pub fn at(time: f64) -> Self {
        Self { at: time, changes: Vec::new(), duration: None, is_live: false }
    }

    /// Changes rules at the time of the fork, as in `["collisions.restitution=0.9"]`.
    #[must_use]
    pub fn set(mut self, assignments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.changes
            .extend(assignments.into_iter().map(|it| Change::Assignment(it.as_ref().into())));
        self
    }

    /// Adds an input at the time of the fork or later. Times count from the start of the run.
    #[must_use]
    pub fn input(mut self, time: f64, input: Input) -> Self {
        self.changes.push(Change::Input(time, input));
        self
    }

    /// Adds the `[[input]]` tables of a file.
    #[must_use]
    pub fn inputs_from(mut self, path: impl Into<PathBuf>) -> Self {
        self.changes.push(Change::File(path.into()));
        self
    }

    /// The end time. Default: the parent's.
    #[must_use]
    pub fn duration(self, duration: f64) -> Self {
        Self { duration: Some(duration), ..self }
    }

    /// The fork goes on until [`Session::finish`], whatever its duration.
    #[must_use]
    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    fn inputs(&self, dimensions: usize, output: &Output) -> Result<Vec<scenario::Input>, Error> {
        let mut inputs = Vec::new();
        for change in &self.changes {
            match change {
                Change::Assignment(text) => {
                    inputs.push(scenario::Input::once(self.at, Action::from_assignment(text)?));
                }
                Change::Input(time, input) => inputs.push(input.at(*time, dimensions)?),
                Change::File(path) => {
                    let (listed, files) = scenario::Input::load_list(path, dimensions)?;
                    check_not_input(&output.path, files)?;
                    inputs.extend(listed);
                }
            }
        }
        Ok(inputs)
    }

    /// Checks the inputs together. An error names the file of inputs without which they would pass.
    fn check<T>(
        &self,
        inputs: &[scenario::Input],
        reread: impl Fn(&Self) -> Result<Vec<scenario::Input>, Error>,
        check: impl Fn(&[scenario::Input]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        check(inputs).map_err(|error| {
            for (position, change) in self.changes.iter().enumerate() {
                let Change::File(path) = change else { continue };
                let mut others = self.clone();
                others.changes.remove(position);
                if reread(&others).is_ok_and(|inputs| check(&inputs).is_ok()) {
                    return error.in_scenario(path);
                }
            }
            error
        })
    }
}

impl Session {
    /// Starts a recording that shares its past with the one at `parent`, under the same physics
    /// version. It keeps the parent's later scripted inputs, and drops the later interactive ones.
    ///
    /// The session begins at the last checkpoint before the fork.
    pub fn fork(
        parent: impl AsRef<Path>,
        fork: &Fork,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let parent = &Reader::open(parent.as_ref())?;
        check_replayable(parent)?;
        let read = |fork: &Fork| fork.inputs(parent.dimensions(), output);
        let inputs = read(fork)?;
        if platform::is_same_file(&output.path, parent.path()) {
            let path = output.path.display();
            return Err(Error::Refused(format!("{path} is the parent; a fork needs its own file")));
        }
        output.probe()?;
        let at = instant(parent, fork.at)?;
        let (scenario, input_numbers) =
            fork.check(&inputs, read, |inputs| forked_scenario(parent, inputs, fork.duration, at))?;
        if !fork.is_live {
            check_end(&scenario)?;
        }
        parent.check_until(at)?;
        fork.check(&inputs, read, |inputs| check_settings(parent, inputs, at, machine))?;
        let lock = Recorder::fork(output.lock()?, &scenario, parent, at, &input_numbers)?;
        let session = Self::reopen(lock, &output.path, None, fork.is_live, machine)?;
        Ok(Self { fork_time: at, ..session })
    }
}

/// The fork's scenario, and the number there of each of the parent's inputs.
fn forked_scenario(
    parent: &Reader,
    inputs: &[scenario::Input],
    duration: Option<f64>,
    at: f64,
) -> Result<(Scenario, Vec<u32>), Error> {
    let mut scenario = parent.scenario()?.clone();
    let dt = scenario.run.dt;
    if let Some(early) = inputs.iter().find(|input| snap(input.time, dt) < at) {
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
    scenario.inputs.extend_from_slice(inputs);
    // A live parent may have gone past its scenario's end.
    let reached = parent.end_time();
    let inherited = |end: f64| if snap(end, dt) < reached { reached } else { end };
    scenario.run.duration = duration.or(scenario.run.duration.map(inherited));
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

/// Tries the settings that change at the fork itself. They are its purpose, so a refusal is an
/// error, not a warning.
fn check_settings(
    parent: &Reader,
    inputs: &[scenario::Input],
    at: f64,
    machine: &Machine,
) -> Result<(), Error> {
    let scenario = parent.scenario()?;
    let mut at_once = inputs.iter().filter(|input| snap(input.time, scenario.run.dt) == at);
    if !at_once.clone().any(|input| matches!(input.action, Action::Set { .. })) {
        return Ok(());
    }
    let mut simulation = Replay::at(parent, at, machine)?.into_simulation();
    let mut ignored = ();
    let mut check = RefusalCheck::new(&mut ignored);
    check.first_new = Some(scenario.inputs.len() as u32);
    at_once.try_for_each(|input| simulation.push_input(input.clone()).map(drop))?;
    simulation.apply_due_inputs(&mut check)?;
    check.finish()
}

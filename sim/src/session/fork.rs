//! Forks: runs that share their past with another.

use std::path::{Path, PathBuf};

use reprise_formats::platform;
use reprise_formats::recording::{Reader, Recorder, check_not_input};
use reprise_formats::scenario::{self, Action, Configuration};

use super::end::check_end;
use super::fork_scenario::{check_settings, forked_scenario};
use super::{Output, Session};
use crate::error::Error;
use crate::input_builder::Input;
use crate::machine::Machine;
use crate::math::greater;
use crate::replay::{check_replayable, instant};
use crate::warning::Warning;

/// How a fork differs from its parent. Changes at one time apply in the order given, after the
/// parent's own inputs.
#[derive(Clone, Debug)]
pub struct Fork {
    at: f64,
    changes: Vec<Change>,
    duration: Option<f64>,
    is_live: bool,
    /// How many of the parent's inputs may stay, if that is not decided by the time alone.
    kept_inputs: Option<usize>,
}

/// Read only once the parent's dimensions are known.
#[derive(Clone, Debug)]
enum Change {
    Assignment(String),
    Perturbation { distance: f64, seed: Option<u64> },
    Input(f64, Input),
    File(PathBuf),
}

impl Fork {
    /// The history up to `time` is the parent's. With fixed steps, it means the nearest step.
    pub fn at(time: f64) -> Self {
        Self { at: time, changes: Vec::new(), duration: None, is_live: false, kept_inputs: None }
    }

    /// Changes rules at the time of the fork, as in `["collisions.restitution=0.9"]`, or
    /// `run.dt`, `run.integrator`, `run.tolerance`, `run.stop` and the keys of `record`.
    #[must_use]
    pub fn set(mut self, assignments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.changes
            .extend(assignments.into_iter().map(|it| Change::Assignment(it.as_ref().into())));
        self
    }

    /// Moves every free body by `distance` at the time of the fork, each in a random direction.
    /// Without a seed, the scenario's is taken.
    #[must_use]
    pub fn perturb(mut self, distance: f64, seed: Option<u64>) -> Self {
        self.changes.push(Change::Perturbation { distance, seed });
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

    /// The fork goes on until [`Session::finish`], whatever its duration and `run.stop`.
    #[must_use]
    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// Of the parent's interactive inputs, keeps those before this place in its list of inputs, even
    /// at the very instant of the fork.
    pub(super) fn keeping_inputs(self, count: usize) -> Self {
        Self { kept_inputs: Some(count), ..self }
    }

    /// Its inputs, for a fork at the instant `at`.
    fn inputs(
        &self,
        at: f64,
        dimensions: usize,
        output: &Output,
    ) -> Result<Vec<scenario::Input>, Error> {
        let mut inputs = Vec::new();
        // `[run]` and `[record]` change in one input. The rules must suit it, so it comes where the
        // integrator is chosen or the step taken away, and else first.
        let demands = |it: &Configuration| {
            (it.run.get("integrator").cloned(), it.run.get("dt").is_some_and(toml::Value::is_str))
        };
        let (mut configuration, mut position) = (Configuration::default(), 0);
        for change in &self.changes {
            match change {
                Change::Assignment(text) => {
                    let before = demands(&configuration);
                    if !configuration.assign(text)? {
                        inputs.push(scenario::Input::once(at, Action::from_assignment(text)?));
                    } else if demands(&configuration) != before {
                        position = inputs.len();
                    }
                }
                &Change::Perturbation { distance, seed } => {
                    inputs.push(scenario::Input::once(at, Action::Perturb { distance, seed }));
                }
                Change::Input(time, input) => inputs.push(input.at(*time, dimensions)?),
                Change::File(path) => {
                    let (listed, files) = scenario::Input::load_list(path, dimensions)?;
                    check_not_input(&output.path, files)?;
                    inputs.extend(listed);
                }
            }
        }
        if !configuration.is_empty() {
            inputs.insert(position, scenario::Input::once(at, Action::Configure(configuration)));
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
    /// A fork at the end of a run that `run.stop` ended goes on to the next such event.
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
        let at = instant(parent, fork.at)?;
        let read = |fork: &Fork| fork.inputs(at, parent.dimensions(), output);
        let inputs = read(fork)?;
        if platform::is_same_file(&output.path, parent.path()) {
            let path = output.path.display();
            return Err(Error::Refused(format!("{path} is the parent; a fork needs its own file")));
        }
        output.probe()?;
        let forked = |inputs: &[scenario::Input]| {
            forked_scenario(parent, inputs, fork.duration, at, fork.kept_inputs)
        };
        let (scenario, input_numbers) = fork.check(&inputs, read, forked)?;
        if !fork.is_live {
            check_end(&scenario)?;
        }
        parent.check_until(at)?;
        fork.check(&inputs, read, |inputs| {
            check_settings(parent, &forked(inputs)?.0, inputs.len(), at, machine)
        })?;
        let lock = Recorder::fork(output.lock()?, &scenario, parent, at, &input_numbers)?;
        let session = Self::reopen(lock, &output.path, None, fork.is_live, machine)?;
        let in_files = inputs.iter().flat_map(|it| Warning::of_action(&it.action, &scenario));
        let session = session.warning_first_of(in_files);
        Ok(Self { fork_time: at, stops_from: greater(session.stops_from, at), ..session })
    }
}

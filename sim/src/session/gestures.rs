//! Going on from the past of a session that a user steered, whose inputs come in gestures.

use std::path::Path;

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, BodyRef, Input, Rules, Scenario};

use super::{Fork, Output, Session};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::lesser;
use crate::replay::instant;

/// Where a new take leaves the one that it comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum ForkPoint {
    /// Before the gestures of this instant.
    At(f64),
    /// After them.
    AfterGesturesAt(f64),
    BeforeLastGesture,
}

impl Session {
    /// A live fork that has reached its fork point.
    #[doc(hidden)]
    pub fn new_take(
        parent: &Path,
        point: ForkPoint,
        output: &Output,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let reader = Reader::open(parent)?;
        let (inputs, segments) = (&reader.scenario()?.inputs, reader.segments()?);
        let first_dropped = |is_late: &dyn Fn(f64) -> bool| {
            let is_dropped = |it: &Input| it.interactive && is_late(segments.snap(it.time));
            inputs.iter().position(is_dropped).unwrap_or(inputs.len())
        };
        let (at, count) = match point {
            ForkPoint::At(time) => {
                let at = instant(&reader, time)?;
                (at, first_dropped(&|time| time >= at))
            }
            ForkPoint::AfterGesturesAt(time) => {
                let at = instant(&reader, time)?;
                (at, first_dropped(&|time| time > at))
            }
            ForkPoint::BeforeLastGesture => {
                let start = inputs.iter().rposition(starts_gesture);
                let start = start.ok_or(Error::Refused("there is no gesture to undo".into()))?;
                (lesser(segments.snap(inputs[start].time), reader.end_time()), start)
            }
        };
        let fork = Fork::at(at).live().keeping_inputs(count);
        let mut session = Self::fork(parent, &fork, output, machine)?;
        session.advance(at, &mut ())?;
        let held = held_by_cut_gesture(inputs, count);
        for &body in &held {
            session.push_input(Action::Release(body.clone()), true)?;
        }
        if !held.is_empty() || inputs[..count].iter().any(|it| it.interactive && it.time == at) {
            session.apply_inputs(&mut ())?;
        }
        Ok(session)
    }
}

fn starts_gesture(input: &Input) -> bool {
    input.interactive && !input.same_gesture
}

/// The bodies that a drag would hold for good, if only the first `count` inputs stayed.
fn held_by_cut_gesture(inputs: &[Input], count: usize) -> Vec<&BodyRef> {
    let mut held = Vec::new();
    if inputs.get(count).is_some_and(|next| next.same_gesture) {
        let start = inputs[..count].iter().rposition(starts_gesture).unwrap_or(count);
        for input in inputs[start..count].iter().filter(|input| input.interactive) {
            match &input.action {
                Action::Hold(body) => held.push(body),
                Action::Release(body) => held.retain(|&other| other != body),
                _ => {}
            }
        }
    }
    held
}

/// Whether any `perturb` at `time` changes more than the positions: it draws the thermostat's times
/// again, wakes sleepers, and gives later inputs other random numbers. Only a run that is perturbed
/// too, in other directions, is then a fair twin.
pub fn perturbing_has_side_effects(scenario: &Scenario, rules: &Rules, time: f64) -> bool {
    let draws_later = |input: &Input| {
        let draws = match &input.action {
            Action::Set { key, value } => key.starts_with("life") && !value.is_float(),
            Action::SpawnGroup(_) | Action::AddSpecies(_) => true,
            action => matches!(action, Action::Scatter | Action::Perturb { .. }),
        };
        draws && !input.interactive && input.first_occurrence(time.next_up(), |it| it).is_some()
    };
    rules.thermostat.is_some()
        || rules.collisions.is_some_and(|collisions| collisions.sleep)
        || scenario.inputs.iter().any(draws_later)
}

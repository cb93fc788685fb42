//! The scenario of a fork: its parent's, with other inputs.

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, Configuration, Input, Scenario, Segments};
use reprise_formats::snapshot::EventKind;

use crate::error::Error;
use crate::input_builder::RefusalCheck;
use crate::machine::Machine;
use crate::replay::Replay;

/// The fork's scenario, which ends with `inputs`, and the number there of each of the parent's.
pub(super) fn forked_scenario(
    parent: &Reader,
    inputs: &[Input],
    duration: Option<f64>,
    at: f64,
    kept_inputs: Option<usize>,
) -> Result<(Scenario, Vec<u32>), Error> {
    let (mut scenario, segments) = (parent.scenario()?.clone(), parent.segments()?);
    if let Some(early) = inputs.iter().find(|input| segments.snap(input.time) < at) {
        return Err(Error::Refused(format!(
            "an input at t = {} comes before the fork at t = {at}; times count from the start",
            early.time
        )));
    }
    let at_once = inputs.iter().filter(|input| segments.snap(input.time) == at);
    let configurations: Vec<&Configuration> = at_once.filter_map(configuration_in).collect();
    let (mut numbers, mut kept) = (Vec::new(), 0);
    scenario.inputs.retain_mut(|input| {
        let stays = match &mut input.action {
            Action::Configure(later) if input.time > at => {
                configurations.iter().for_each(|own| later.defer_to(own));
                !later.is_empty()
            }
            _ if !input.interactive => true,
            _ => match kept_inputs {
                Some(count) => numbers.len() < count && segments.snap(input.time) <= at,
                None => segments.snap(input.time) < at,
            },
        };
        numbers.push(kept);
        kept += u32::from(stays);
        stays
    });
    let reached = parent.end_time();
    if at == reached
        && parent.stopped_by()?.is_some()
        && !configurations.iter().any(|own| own.run.contains_key("stop"))
    {
        // Otherwise its scenario would end where the fork begins.
        let kinds: Vec<_> = segments.after(at).run.stop.iter().map(EventKind::name).collect();
        let mut again = Configuration::default();
        again.run.insert("stop".to_owned(), kinds.into());
        scenario.inputs.push(Input::once(at, Action::Configure(again)));
    }
    scenario.inputs.extend_from_slice(inputs);
    // A live parent may have gone past its scenario's end.
    let inherited = |end: f64| if segments.snap(end) < reached { reached } else { end };
    scenario.run.duration = duration.or(scenario.run.duration.map(inherited));
    if let Some(end) = scenario.run.duration.filter(|&end| segments.snap(end) < at) {
        return Err(Error::Refused(format!(
            "the fork at t = {at} would end at t = {end}; the duration is the end time"
        )));
    }
    let scenario = scenario.validated()?;
    if scenario.run.dt != parent.scenario()?.run.dt {
        return Err(Error::Refused("a fork cannot change the step of its parent".to_owned()));
    }
    Ok((scenario, numbers))
}

fn configuration_in(input: &Input) -> Option<&Configuration> {
    if let Action::Configure(change) = &input.action { Some(change) } else { None }
}

/// Tries what changes at the fork itself, among the last `count` inputs of its scenario. That is its
/// purpose, so a refusal is an error, not a warning.
pub(super) fn check_settings(
    parent: &Reader,
    scenario: &Scenario,
    count: usize,
    at: f64,
    machine: &Machine,
) -> Result<(), Error> {
    let (first_new, segments) = (scenario.inputs.len() - count, Segments::of(scenario));
    let is_setting = |input: &Input| {
        matches!(input.action, Action::Set { .. } | Action::Configure(_) | Action::Perturb { .. })
            && segments.snap(input.time) == at
    };
    if !scenario.inputs[first_new..].iter().any(is_setting) {
        return Ok(());
    }
    let replay = Replay::at(parent, at, machine)?;
    let mut simulation = replay.into_simulation().continued_as(scenario)?;
    let mut ignored = ();
    let mut check = RefusalCheck::new(&mut ignored);
    check.first_new = Some(first_new as u32);
    match simulation.apply_due_inputs(&mut check) {
        Err(Error::Stopped { reason, .. }) => Err(Error::Refused(reason)),
        applied => applied.and_then(|()| check.finish()),
    }
}

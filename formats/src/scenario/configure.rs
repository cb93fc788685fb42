//! Changing `[run]` and `[record]` during a run.

use toml::Value;

use super::fault::{Checked, Fault};
use super::key::split;
use super::segments::{Segment, Segments};
use super::values::table;
use super::{Action, Configuration, Integrator, Scenario, dotted, read};
use crate::limits::{MAX_CHECKPOINTS, MAX_CONFIGURATIONS, MAX_FRAMES, MAX_STEPS, MIN_TOLERANCE};

/// Adds a `KEY=VALUE` to a change, unless it is for another table.
pub(super) fn assign(change: &mut Configuration, assignment: &str) -> Checked<bool> {
    let (key, value) = dotted::assignment(assignment)?;
    let steps = split(key)?;
    let keys = match steps[0].as_str() {
        "run" => &mut change.run,
        "record" => &mut change.record,
        _ => return Ok(false),
    };
    match &steps[..] {
        [_, key] => drop(keys.insert(key.clone(), value)),
        [name] => keys.extend(table(&value).map_err(|fault| fault.at(name))?.clone()),
        _ => return Err(Fault::sentence(format!("{} is set as a whole", steps[..2].join(".")))),
    }
    read::configured(Default::default(), change).map(|_| true)
}

/// Call before [`Segments::of`], whose cost grows as the square of their number.
pub(super) fn check_count(scenario: &Scenario) -> Checked<()> {
    let changes = scenario.inputs.iter().filter(|it| matches!(it.action, Action::Configure(_)));
    match changes.count() {
        count if count > MAX_CONFIGURATIONS => Err(Fault::sentence(format!(
            "{count} inputs have the action \"configure\"; the limit is {MAX_CONFIGURATIONS}"
        ))
        .at("input")),
        _ => Ok(()),
    }
}

/// Checks each change, and gives it the time of its step: its own steps count from there, so
/// rounding the given time again would lead elsewhere.
pub(super) fn resolve(scenario: &mut Scenario, has_stepped_force: bool) -> Checked<()> {
    let segments = Segments::of(scenario);
    for (segment, length) in segments.lengths(0.0, scenario.run.duration.unwrap_or(0.0)) {
        let Some(number) = segment.input else { continue };
        let input = &mut scenario.inputs[number as usize];
        input.time = segment.start;
        if let Action::Configure(change) = &input.action {
            has_effect(change, segment, has_stepped_force)
                .and_then(|()| is_within_limits(segment, length))
                .map_err(|fault| Fault::sentence(fault.describe()).at(number).at("input"))?;
        }
    }
    if Segments::of(scenario) != segments {
        let message = "two inputs with the action \"configure\" fall on one step, but are not listed \
                       in the order of their times";
        return Err(Fault::sentence(message).at("input"));
    }
    Ok(())
}

fn has_effect(change: &Configuration, segment: &Segment, has_stepped_force: bool) -> Checked<()> {
    let integrator = segment.run.integrator;
    let gives = |key| change.run.get(key).is_some_and(|value: &Value| !value.is_str());
    let (key, reason) = if gives("dt") && integrator == Integrator::Adaptive {
        ("run.dt", "\"adaptive\" chooses its own steps; set run.tolerance, or run.integrator too")
    } else if gives("dt") && !has_stepped_force {
        ("run.dt", "no force acts in steps, so the motion is exact already")
    } else if gives("tolerance") && !integrator.has_adaptive_steps() {
        (
            "run.tolerance",
            "only \"adaptive\" and \"hybrid\" have one; set run.dt, or run.integrator too",
        )
    } else if change.run.contains_key("integrator")
        && integrator != Integrator::Adaptive
        && !has_stepped_force
    {
        ("run.integrator", "no force acts in steps, so the motion is exact already")
    } else {
        return Ok(());
    };
    Err(Fault::value(format!("would have no effect: {reason}")).under(key))
}

fn is_within_limits(segment: &Segment, length: f64) -> Checked<()> {
    let Segment { run, record, start, .. } = segment;
    let at_least_dt = |interval: f64| run.dt.filter(|&dt| dt > interval).unwrap_or(interval);
    // Steps are told apart by their times, which count from 0.
    at_most(start + length, run.dt, MAX_STEPS, "steps").map_err(|f| f.under("run.dt"))?;
    at_most(length, record.interval, MAX_FRAMES, "frames")
        .map_err(|f| f.under("record.interval"))?;
    at_most(length, record.checkpoint_interval.map(at_least_dt), MAX_CHECKPOINTS, "checkpoints")
        .map_err(|fault| fault.under("record.checkpoint_interval"))?;
    if run.integrator.has_adaptive_steps() { check_tolerance(run.tolerance) } else { Ok(()) }
}

pub(super) fn check_tolerance(tolerance: f64) -> Checked<()> {
    if tolerance >= MIN_TOLERANCE {
        return Ok(());
    }
    Err(Fault::value(format!(
        "must be at least {MIN_TOLERANCE:e}, or the steps are too short for the run to end"
    ))
    .under("run.tolerance"))
}

pub(super) fn at_most(span: f64, spacing: Option<f64>, limit: f64, what: &str) -> Checked<()> {
    match spacing.map(|spacing| span / spacing) {
        Some(count) if count > limit => {
            Err(Fault::value(format!("gives {count:.1e} {what}; the limit is {limit:e}")))
        }
        _ => Ok(()),
    }
}

//! The `[run]` and `[record]` tables, and changes to them.

use toml::Value;

use crate::scenario::choices::INTEGRATORS;
use crate::scenario::fault::Checked;
use crate::scenario::key::Key;
use crate::scenario::values::{
    Keys, REMOVE, choice, expected, flag, list, non_negative, positive, whole,
};
use crate::scenario::{Configuration, Integrator, Record, Run};
use crate::snapshot::{EventKind, EventKinds};

const DEFAULT_TOLERANCE: f64 = 1e-9;

impl Default for Run {
    fn default() -> Self {
        let integrator = Integrator::Leapfrog;
        Self {
            duration: None,
            dt: None,
            integrator,
            tolerance: DEFAULT_TOLERANCE,
            stop: EventKinds::NONE,
            inputs_before: 0,
            physics: None,
        }
    }
}

pub(super) const RUN_KEYS: &[Key] = &[
    Key::value("duration").optional(),
    Key::value("dt").optional(),
    Key::value("integrator"),
    Key::value("tolerance"),
    Key::value("stop").optional(),
    Key::value("inputs_before"),
];

pub(super) fn run(value: &Value, default: Run) -> Checked<Run> {
    let keys = Keys::of(value, RUN_KEYS)?;
    Ok(Run {
        duration: keys.optional("duration", non_negative)?.or(default.duration),
        dt: keys.optional("dt", positive)?.or(default.dt),
        integrator: keys.or("integrator", default.integrator, |value| {
            choice(value, "integrator", INTEGRATORS)
        })?,
        tolerance: keys.or("tolerance", default.tolerance, positive)?,
        stop: keys.or("stop", default.stop, stop_kinds)?,
        inputs_before: keys
            .or("inputs_before", default.inputs_before, |value| whole(value, 0, u64::MAX))?,
        physics: default.physics,
    })
}

impl Default for Record {
    fn default() -> Self {
        Self {
            interval: None,
            precision: None,
            velocities: false,
            events: EventKinds::ALL,
            checkpoint_interval: None,
        }
    }
}

pub(super) const RECORD_KEYS: &[Key] = &[
    Key::value("interval").optional(),
    Key::value("precision").optional(),
    Key::value("velocities"),
    Key::value("events"),
    Key::value("checkpoint_interval").optional(),
];

pub(super) fn record(value: &Value, default: Record) -> Checked<Record> {
    let keys = Keys::of(value, RECORD_KEYS)?;
    Ok(Record {
        interval: keys.optional("interval", positive)?.or(default.interval),
        precision: keys.optional("precision", positive)?.or(default.precision),
        velocities: keys.or("velocities", default.velocities, flag)?,
        events: keys.or("events", default.events, event_kinds)?.with(EventKind::Input),
        checkpoint_interval: keys
            .optional("checkpoint_interval", positive)?
            .or(default.checkpoint_interval),
    })
}

fn event_kinds(value: &Value) -> Checked<EventKinds> {
    match value {
        Value::Boolean(true) => Ok(EventKinds::ALL),
        Value::Boolean(false) => Ok(EventKinds::NONE),
        Value::Array(_) => Ok(list(value, event_kind)?.into_iter().collect()),
        _ => Err(expected("true, false or a list of kinds of event", value)),
    }
}

fn event_kind(value: &Value) -> Checked<EventKind> {
    choice(value, "kind of event", &EventKind::ALL.map(|kind| (kind.name(), kind)))
}

fn stop_kinds(value: &Value) -> Checked<EventKinds> {
    match value {
        Value::String(_) => Ok(EventKinds::NONE.with(event_kind(value)?)),
        Value::Array(_) => Ok(list(value, event_kind)?.into_iter().collect()),
        _ => Err(expected("a kind of event such as \"merge\", or a list of kinds", value)),
    }
}

/// The settings after a change. Whether they suit each other and the rules is not checked here.
pub fn configured(
    (mut old_run, mut old_record): (Run, Record),
    change: &Configuration,
) -> Checked<(Run, Record)> {
    let Configuration { run: mut run_keys, record: mut record_keys } = change.clone();
    Keys::of_table(&run_keys, &[RUN_KEYS])
        .and_then(|keys| keys.refuse(["duration", "inputs_before"], "cannot change during a run"))
        .map_err(|fault| fault.at("run"))?;
    let removes = |keys: &mut toml::Table, key: &str| {
        keys.get(key).and_then(Value::as_str) == Some(REMOVE) && keys.remove(key).is_some()
    };
    if removes(&mut run_keys, "dt") {
        old_run.dt = None;
    }
    if removes(&mut run_keys, "stop") {
        old_run.stop = EventKinds::NONE;
    }
    if removes(&mut record_keys, "checkpoint_interval") {
        old_record.checkpoint_interval = None;
    }
    Ok((
        run(&run_keys.into(), old_run).map_err(|fault| fault.at("run"))?,
        record(&record_keys.into(), old_record).map_err(|fault| fault.at("record"))?,
    ))
}

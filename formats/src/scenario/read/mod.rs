//! From TOML tables to the scenario's types, each key checked on its own.

mod bodies;
mod input;
mod rules;

use std::path::Path;

use bodies::{BODY_KEYS, GROUP_KEYS, SHARED_KEYS};
pub(super) use bodies::{body, group};
pub(super) use input::{INPUT_LIST_KEY, input, inputs};
pub(super) use rules::{RULE_KEYS, rules};
use toml::{Table, Value};

use super::choices::INTEGRATORS;
use super::fault::{Checked, Fault};
use super::key::{Key, KeyLists, Kind};
use super::values::{Keys, choice, expected, flag, list, name, positive, whole};
use super::{Integrator, Physics, Record, Run, Scenario, view};
use crate::limits::MAX_BODIES;
use crate::snapshot::{EventKind, EventKinds};

pub(super) const SCENE_KEYS: &[Key] = &[
    Key::new("name", Kind::Text),
    Key::value("dimensions"),
    Key::value("seed"),
    Key::value("physics").optional(),
    Key::new("run", Kind::Table(&[RUN_KEYS])),
    Key::new("record", Kind::Table(&[RECORD_KEYS])),
    Key::new("body", Kind::Tables(&[BODY_KEYS, SHARED_KEYS])).optional(),
    Key::new("group", Kind::Tables(&[GROUP_KEYS, SHARED_KEYS])).optional(),
    INPUT_LIST_KEY,
    Key::new("view", Kind::Table(&[view::KEYS])).optional(),
];

pub(super) const SCENARIO_KEYS: KeyLists = &[SCENE_KEYS, RULE_KEYS];

const DEFAULT_TOLERANCE: f64 = 1e-9;

/// What the keys of a table are read against.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub dimensions: usize,
    pub origin: Origin<'a>,
}

/// Who wrote the text.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// Relative paths start at this folder.
    User { folder: &'a Path },
    /// Reprise itself, so it is read strictly and refers to no other file.
    Stored,
}

pub(super) fn scenario(root: &Table, origin: Origin) -> Checked<Scenario> {
    let keys = Keys::of_table(root, SCENARIO_KEYS)?;
    let dimensions = keys.or("dimensions", 3, |value| whole(value, 2, 4))? as usize;
    let context = Context { dimensions, origin };
    let groups = keys.tables("group", MAX_BODIES, |value| group(value, context))?;
    let rules = rules(keys, dimensions, &groups)?;
    let integrator = if rules.life.is_some() { Integrator::Euler } else { Integrator::Leapfrog };
    let default_run =
        Run { integrator, physics: keys.optional("physics", physics)?, ..Run::default() };
    Ok(Scenario {
        name: keys.or("name", String::new(), name)?,
        dimensions,
        seed: keys.or("seed", 0, |value| seed(value, origin))?,
        run: keys.or("run", default_run, |value| run(value, default_run))?,
        record: keys.or("record", Record::default(), record)?,
        rules,
        bodies: keys.tables("body", MAX_BODIES, |value| body(value, dimensions))?,
        groups,
        inputs: inputs(keys, context)?,
        view: keys.or("view", Table::new(), view::checked)?,
    })
}

/// TOML's integers end at 2^63, so a larger seed is digits in quotes.
fn seed(value: &Value, origin: Origin) -> Checked<u64> {
    if let Some(seed) = value.as_str().and_then(|digits| digits.parse().ok()) {
        return Ok(seed);
    }
    match (value, origin) {
        // Format version 1 may also hold such a seed as the negative number with the same bits.
        (&Value::Integer(bits), Origin::Stored) => Ok(bits.cast_unsigned()),
        _ => whole(value, 0, u64::MAX),
    }
}

fn physics(value: &Value) -> Checked<Physics> {
    let physics = Physics::from_number(whole(value, 1, u64::MAX)?.try_into().unwrap_or(u32::MAX));
    if physics.is_known() {
        return Ok(physics);
    }
    let newest = Physics::NEWEST;
    Err(Fault::value(format!(
        "is {value}, but this program has versions up to {newest}; install a newer Reprise"
    )))
}

impl Default for Run {
    fn default() -> Self {
        let integrator = Integrator::Leapfrog;
        Self {
            duration: None,
            dt: None,
            integrator,
            tolerance: DEFAULT_TOLERANCE,
            inputs_before: 0,
            physics: None,
        }
    }
}

const RUN_KEYS: &[Key] = &[
    Key::value("duration").optional(),
    Key::value("dt").optional(),
    Key::value("integrator"),
    Key::value("tolerance"),
    Key::value("inputs_before"),
];

fn run(value: &Value, default: Run) -> Checked<Run> {
    let keys = Keys::of(value, RUN_KEYS)?;
    Ok(Run {
        duration: keys.optional("duration", super::values::non_negative)?,
        dt: keys.optional("dt", positive)?,
        integrator: keys.or("integrator", default.integrator, |value| {
            choice(value, "integrator", INTEGRATORS)
        })?,
        tolerance: keys.or("tolerance", default.tolerance, positive)?,
        inputs_before: keys.or("inputs_before", 0, |value| whole(value, 0, u64::MAX))?,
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

const RECORD_KEYS: &[Key] = &[
    Key::value("interval").optional(),
    Key::value("precision").optional(),
    Key::value("velocities"),
    Key::value("events"),
    Key::value("checkpoint_interval").optional(),
];

fn record(value: &Value) -> Checked<Record> {
    let keys = Keys::of(value, RECORD_KEYS)?;
    Ok(Record {
        interval: keys.optional("interval", positive)?,
        precision: keys.optional("precision", positive)?,
        velocities: keys.or("velocities", false, flag)?,
        events: keys.or("events", EventKinds::ALL, event_kinds)?.with(EventKind::Input),
        checkpoint_interval: keys.optional("checkpoint_interval", positive)?,
    })
}

fn event_kinds(value: &Value) -> Checked<EventKinds> {
    let kinds = EventKind::ALL.map(|kind| (kind.name(), kind));
    match value {
        Value::Boolean(true) => Ok(EventKinds::ALL),
        Value::Boolean(false) => Ok(EventKinds::NONE),
        Value::Array(_) => {
            Ok(list(value, |kind| choice(kind, "kind of event", &kinds))?.into_iter().collect())
        }
        _ => Err(expected("true, false or a list of kinds of event", value)),
    }
}

//! From TOML tables to the scenario's types, each key checked on its own.

mod arrays;
mod bodies;
mod file;
mod input;
mod orbit;
mod rules;
mod settings;
mod wall;

use std::path::Path;

use bodies::{BODY_KEYS, GROUP_KEYS, SHARED_KEYS};
pub(super) use bodies::{body, group};
pub(super) use input::{INPUT_LIST_KEY, input, inputs, set_action};
pub(super) use rules::{RULE_KEYS, rules};
pub(super) use settings::configured;
use settings::{RECORD_KEYS, RUN_KEYS, record, run};
use toml::{Table, Value};
pub(super) use wall::{MeshFinder, SHAPE_KEYS, included_mesh};

use super::fault::{Checked, Fault};
use super::key::{Key, KeyLists, Kind};
use super::values::{Keys, name, whole};
use super::{Integrator, Physics, Record, Run, Scenario, view};
use crate::limits::MAX_BODIES;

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

/// What the keys of a table are read against.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub dimensions: usize,
    pub origin: Origin<'a>,
    /// The names in the `[[species]]` tables, where they are known.
    pub species: &'a [String],
}

impl<'a> Context<'a> {
    pub fn new(dimensions: usize, origin: Origin<'a>) -> Self {
        Self { dimensions, origin, species: &[] }
    }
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
    let context = Context { dimensions, origin, species: &rules::species_names(keys)? };
    let groups = keys.tables("group", MAX_BODIES, |value| group(value, context))?;
    let rules = rules(keys, context, &groups, &|_| None)?;
    let integrator = if rules.life.is_some() { Integrator::Euler } else { Integrator::Leapfrog };
    let default_run =
        Run { integrator, physics: keys.optional("physics", physics)?, ..Run::default() };
    Ok(Scenario {
        name: keys.or("name", String::new(), name)?,
        dimensions,
        seed: keys.or("seed", 0, |value| seed(value, origin))?,
        run: keys.or("run", default_run, |value| run(value, default_run))?,
        record: keys.or("record", Record::default(), |value| record(value, Record::default()))?,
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

//! The `[[input]]` tables.

use toml::{Table, Value};

use super::Context;
use super::bodies::{BODY_KEYS, GROUP_KEYS, SHARED_KEYS, body_from, body_ref, count, group_from};
use super::rules::{SPECIES_KEYS, species};
use crate::scenario::fault::{Checked, Fault};
use crate::scenario::values::{
    Keys, choice, flag, name, non_negative, positive, table, text, vector,
};
use crate::scenario::{Action, Input, Species};

const TIMING_KEYS: &[&str] = &["time", "action", "every", "until", "interactive"];

type KeyLists = &'static [&'static [&'static str]];
type ReadAction = fn(Keys, Context) -> Checked<Action>;

/// Each action with its own keys.
const ACTIONS: [(&str, (KeyLists, ReadAction)); 8] = [
    ("spawn", (&[BODY_KEYS, SHARED_KEYS, GROUP_KEYS], spawn)),
    ("remove", (&[&["body", "species", "count"]], remove)),
    ("set_body", (&[&["body", "position", "velocity", "mass", "radius"]], set_body)),
    ("hold", (&[&["body"]], |keys, _| keys.required("body", body_ref).map(Action::Hold))),
    ("release", (&[&["body"]], |keys, _| keys.required("body", body_ref).map(Action::Release))),
    ("scatter", (&[], |_, _| Ok(Action::Scatter))),
    ("add_species", (&[SPECIES_KEYS], add_species)),
    ("set", (&[&["key", "value"]], set)),
];

pub fn inputs(keys: Keys, context: Context) -> Checked<Vec<Input>> {
    keys.tables("input", u32::MAX as usize, |value| input(table(value)?, context))
}

fn input(table: &Table, context: Context) -> Checked<Input> {
    let Some(action) = table.get("action") else {
        let every_key = ACTIONS.iter().flat_map(|(_, (keys, _))| keys.iter().copied());
        Keys::of_table(table, &every_key.chain([TIMING_KEYS]).collect::<Vec<_>>())?;
        return Err(Fault::value("is missing").at("action"));
    };
    let (own_keys, read_action) =
        choice(action, "action", &ACTIONS).map_err(|fault| fault.at("action"))?;
    let keys = Keys::of_table(table, &[&[TIMING_KEYS], own_keys].concat())?;
    let input = Input {
        time: keys.required("time", non_negative)?,
        every: keys.optional("every", positive)?,
        until: keys.optional("until", non_negative)?,
        interactive: keys.or("interactive", false, flag)?,
        action: read_action(keys, context)?,
    };
    if input.every.is_none() {
        keys.refuse(&["until"], "ends the repeats, so it needs \"every\"")?;
    }
    if input.until.is_some_and(|until| until < input.time) {
        return Err(Fault::value("is before the input's time").at("until"));
    }
    Ok(input)
}

fn spawn(keys: Keys, context: Context) -> Checked<Action> {
    if GROUP_KEYS.iter().any(|key| keys.has(key)) {
        keys.refuse(BODY_KEYS, "is for a single body; a group has a region")?;
        group_from(keys, context).map(Action::SpawnGroup)
    } else {
        body_from(keys, context.dimensions).map(Action::SpawnBody)
    }
}

fn remove(keys: Keys, _: Context) -> Checked<Action> {
    if let Some(body) = keys.optional("body", body_ref)? {
        keys.refuse(&["species", "count"], "cannot be given together with a body")?;
        return Ok(Action::RemoveBody(body));
    }
    let species = keys.optional("species", name)?;
    Ok(Action::RemoveSpecies {
        species: species.ok_or_else(|| Fault::value("needs a body or a species to remove"))?,
        count: keys.optional("count", count)?,
    })
}

fn set_body(keys: Keys, context: Context) -> Checked<Action> {
    if !["position", "velocity", "mass", "radius"].iter().any(|key| keys.has(key)) {
        return Err(Fault::value("needs a position, velocity, mass or radius to set"));
    }
    Ok(Action::SetBody {
        body: keys.required("body", body_ref)?,
        position: keys.optional("position", vector(context.dimensions))?,
        velocity: keys.optional("velocity", vector(context.dimensions))?,
        mass: keys.optional("mass", non_negative)?,
        radius: keys.optional("radius", non_negative)?,
    })
}

fn add_species(keys: Keys, context: Context) -> Checked<Action> {
    let name = keys.required("name", name)?;
    // Its place in the list is not known yet, so its name picks a colour past the palette.
    let index = 16 + name.bytes().map(usize::from).sum::<usize>();
    species(keys, context.dimensions, Species::named(name, index)).map(Action::AddSpecies)
}

fn set(keys: Keys, _: Context) -> Checked<Action> {
    Ok(Action::Set {
        key: keys.required("key", text)?.to_owned(),
        value: keys.required("value", |value: &Value| Ok(value.clone()))?,
    })
}

//! The `[[input]]` tables.

use toml::{Table, Value};

use super::bodies::{BODY_KEYS, GROUP_KEYS, SHARED_KEYS, body_from, count, group_from};
use super::rules::{SPECIES_KEYS, species};
use super::settings::{RECORD_KEYS, RUN_KEYS, configured};
use super::wall::include_meshes;
use super::{Context, Origin, seed};
use crate::scenario::fault::{Checked, Fault};
use crate::scenario::key::Kind::{self, Tables, Vector};
use crate::scenario::key::{Key, KeyLists, names, split};
use crate::scenario::values::{
    Keys, body_ref, choice, flag, name, non_negative, positive, table, text, vector,
};
use crate::scenario::{Action, Configuration, Input, Species};

const TIMING_KEYS: &[Key] = &[
    Key::value("time"),
    Key::value("action"),
    Key::value("every"),
    Key::value("until"),
    Key::value("interactive"),
    Key::value("same_gesture"),
    Key::value("demo"),
];
const TARGET_KEYS: &[Key] = &[Key::value("body").optional()];
const REMOVE_KEYS: &[Key] = &[Key::value("species"), Key::value("count")];
const SET_BODY_KEYS: &[Key] = &[
    Key::new("position", Vector),
    Key::new("velocity", Vector),
    Key::value("mass").optional(),
    Key::value("radius").optional(),
];
const SET_MASS_KEYS: &[Key] = &[Key::value("species"), Key::value("mass")];
const SET_KEYS: &[Key] = &[Key::value("key"), Key::value("value")];
const PERTURB_KEYS: &[Key] = &[Key::value("distance"), Key::value("seed").optional()];
const CONFIGURE_KEYS: &[Key] = &[
    Key::new("run", Kind::Table(&[RUN_KEYS])).optional(),
    Key::new("record", Kind::Table(&[RECORD_KEYS])).optional(),
];

/// The keys of all actions together.
const INPUT_KEYS: KeyLists = &[
    BODY_KEYS,
    SHARED_KEYS,
    GROUP_KEYS,
    TARGET_KEYS,
    REMOVE_KEYS,
    SET_BODY_KEYS,
    SPECIES_KEYS,
    SET_KEYS,
    PERTURB_KEYS,
    CONFIGURE_KEYS,
    TIMING_KEYS,
];

/// The one key of a file of inputs.
pub const INPUT_LIST_KEY: Key = Key::new("input", Tables(INPUT_KEYS)).optional();

type ReadAction = fn(Keys, Context) -> Checked<Action>;

/// Each action with its own keys.
const ACTIONS: [(&str, (KeyLists, ReadAction)); 11] = [
    ("spawn", (&[BODY_KEYS, SHARED_KEYS, GROUP_KEYS], spawn)),
    ("remove", (&[TARGET_KEYS, REMOVE_KEYS], remove)),
    ("set_body", (&[TARGET_KEYS, SET_BODY_KEYS], set_body)),
    ("set_mass", (&[SET_MASS_KEYS], set_mass)),
    ("hold", (&[TARGET_KEYS], |keys, _| keys.required("body", body_ref).map(Action::Hold))),
    ("release", (&[TARGET_KEYS], |keys, _| keys.required("body", body_ref).map(Action::Release))),
    ("scatter", (&[], |_, _| Ok(Action::Scatter))),
    ("perturb", (&[PERTURB_KEYS], perturb)),
    ("add_species", (&[SPECIES_KEYS], add_species)),
    ("set", (&[SET_KEYS], set)),
    ("configure", (&[CONFIGURE_KEYS], configure)),
];

pub fn inputs(keys: Keys, context: Context) -> Checked<Vec<Input>> {
    keys.tables("input", u32::MAX as usize, |value| input(table(value)?, context))
}

pub fn input(table: &Table, context: Context) -> Checked<Input> {
    let Some(action) = table.get("action") else {
        Keys::of_table(table, INPUT_KEYS)?;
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
        same_gesture: keys.or("same_gesture", false, flag)?,
        demo: keys.or("demo", false, flag)?,
        action: read_action(keys, context)?,
    };
    if let Action::Configure(_) = input.action {
        keys.refuse(["every"], "cannot be given: the action \"configure\" does not repeat")?;
        if input.interactive {
            return Err(Fault::sentence(Configuration::NOT_LIVE));
        }
    }
    if input.interactive {
        keys.refuse(["demo"], "is for a scripted input")?;
    } else {
        keys.refuse(["same_gesture"], "is for an interactive input")?;
    }
    if input.every.is_none() {
        keys.refuse(["until"], "ends the repeats, so it needs \"every\"")?;
    }
    if input.until.is_some_and(|until| until < input.time) {
        return Err(Fault::value("is before the input's time").at("until"));
    }
    Ok(input)
}

fn spawn(keys: Keys, context: Context) -> Checked<Action> {
    if names(GROUP_KEYS).any(|key| keys.has(key)) {
        keys.refuse(names(BODY_KEYS), "is for a single body; a group has a region")?;
        group_from(keys, context).map(Action::SpawnGroup)
    } else {
        body_from(keys, context.dimensions).map(Action::SpawnBody)
    }
}

fn remove(keys: Keys, _: Context) -> Checked<Action> {
    if let Some(body) = keys.optional("body", body_ref)? {
        keys.refuse(names(REMOVE_KEYS), "cannot be given together with a body")?;
        return Ok(Action::RemoveBody(body));
    }
    let species = keys.optional("species", name)?;
    Ok(Action::RemoveSpecies {
        species: species.ok_or_else(|| Fault::value("needs a body or a species to remove"))?,
        count: keys.optional("count", count)?,
    })
}

fn set_body(keys: Keys, context: Context) -> Checked<Action> {
    if !names(SET_BODY_KEYS).any(|key| keys.has(key)) {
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

fn set_mass(keys: Keys, _: Context) -> Checked<Action> {
    let (species, mass) = (keys.required("species", name)?, keys.required("mass", non_negative)?);
    Ok(Action::SetMass { species, mass })
}

fn add_species(keys: Keys, context: Context) -> Checked<Action> {
    let name = keys.required("name", name)?;
    // Its place in the list is not known yet, so its name picks a colour past the palette.
    let index = 16 + name.bytes().map(usize::from).sum::<usize>();
    species(keys, context.dimensions, Species::named(name, index)).map(Action::AddSpecies)
}

fn set(keys: Keys, context: Context) -> Checked<Action> {
    let key = keys.required("key", text)?;
    keys.required("value", |value| set_action(key, value.clone(), context.origin))
}

/// Whether the key and the value suit the rules is not checked here.
pub fn set_action(key: &str, mut value: Value, origin: Origin) -> Checked<Action> {
    let mut key = key.to_owned();
    if let Ok(mut steps) = split(&key) {
        let last = steps[steps.len() - 1].clone();
        include_meshes(&mut steps, &mut value, origin)?;
        if let Some((wall, _)) = key.rsplit_once('.').filter(|_| steps.last() != Some(&last)) {
            key = format!("{wall}.data");
        }
    }
    Ok(Action::Set { key, value })
}

fn perturb(keys: Keys, context: Context) -> Checked<Action> {
    Ok(Action::Perturb {
        distance: keys.required("distance", positive)?,
        seed: keys.optional("seed", |value| seed(value, context.origin))?,
    })
}

fn configure(keys: Keys, _: Context) -> Checked<Action> {
    let read = |key| keys.or(key, Table::new(), |value| table(value).cloned());
    let change = Configuration { run: read("run")?, record: read("record")? };
    if change.is_empty() {
        return Err(Fault::value("needs a key of run or record to change"));
    }
    configured(Default::default(), &change)?;
    Ok(Action::Configure(change))
}

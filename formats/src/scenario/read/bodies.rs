//! The `[[body]]` and `[[group]]` tables.

use toml::Value;

use super::Context;
use super::arrays::{ARRAY_KEYS, FIXED_MOVES, arrays, is_array};
use super::file::file;
use super::orbit::{ORBIT_KEYS, orbit};
use super::rules::{REGION_KEYS, region};
use crate::limits::MAX_BODIES;
use crate::scenario::fault::{Checked, Fault};
use crate::scenario::key::Kind::{Table, Text, Vector};
use crate::scenario::key::{Key, names};
use crate::scenario::values::{
    Keys, choice, flag, list, name, non_negative, number_that, packing, positive, primary, range,
    table, vector, whole,
};
use crate::scenario::{Body, Group, GroupSource, Layout, PLUMMER_CUT, Region, Shape};
use crate::snapshot::Point;

/// The keys that bodies and groups have in common.
pub(super) const SHARED_KEYS: &[Key] = &[
    Key::value("species"),
    Key::value("mass").optional(),
    Key::value("radius").optional(),
    Key::value("density").optional(),
    Key::new("velocity", Vector),
    Key::value("fixed"),
];
pub(super) const BODY_KEYS: &[Key] = &[
    Key::new("name", Text),
    Key::new("position", Vector),
    Key::new("orbit", Table(&[ORBIT_KEYS])),
    Key::value("bounces"),
    Key::value("held"),
];
pub(super) const GROUP_KEYS: &[Key] = &[
    Key::value("layout"),
    Key::value("count"),
    Key::new("region", Table(&[REGION_KEYS])).optional(),
    Key::value("temperature").optional(),
    Key::value("packing").optional(),
    Key::value("spacing"),
    Key::value("scale"),
    Key::value("primary"),
    Key::value("inner"),
    Key::value("outer"),
    Key::value("e_rms"),
    Key::value("i_rms"),
    Key::new("path", Text),
    Key::value("data"),
    Key::value("columns").optional(),
    Key::value("frame").optional(),
    Key::value("positions").optional(),
    Key::value("velocities").optional(),
    Key::value("masses").optional(),
    Key::value("radii").optional(),
    Key::value("names").optional(),
];

type ReadLayout = fn(Keys, Context, &mut GroupSource) -> Checked<Layout>;

/// Each layout with those of the group's keys that it takes.
const LAYOUTS: [(&str, (&[&str], ReadLayout)); 5] = [
    ("uniform", (&["count", "region", "temperature", "packing"], |_, _, _| Ok(Layout::Uniform))),
    ("lattice", (&["count", "region", "temperature", "packing", "spacing"], lattice)),
    ("plummer", (&["count", "region", "scale"], plummer)),
    ("disc", (&["count", "primary", "inner", "outer", "e_rms", "i_rms"], disc)),
    ("file", (&["temperature", "path", "data", "columns", "frame", "primary"], file)),
];

pub fn body(value: &Value, dimensions: usize) -> Checked<Body> {
    body_from(Keys::of_table(table(value)?, &[BODY_KEYS, SHARED_KEYS])?, dimensions)
}

pub(super) fn body_from(keys: Keys, dimensions: usize) -> Checked<Body> {
    if keys.has("orbit") {
        keys.refuse(["position", "velocity"], "cannot be given with an orbit, which sets it")?;
    }
    let fixed = keys.or("fixed", false, flag)?;
    let velocity = velocity(keys, fixed, dimensions)?;
    let held = keys.or("held", false, flag)?;
    if held && (fixed || keys.has("orbit") || velocity != Point::default()) {
        return Err(Fault::value("is for a body that is at rest and not fixed").at("held"));
    }
    Ok(Body {
        name: keys.optional("name", name)?,
        species: keys.optional("species", name)?,
        mass: keys.optional("mass", non_negative)?,
        radius: keys.optional("radius", non_negative)?,
        density: keys.optional("density", positive)?,
        position: keys.or("position", Point::default(), vector(dimensions))?,
        velocity,
        fixed,
        held,
        orbit: keys.optional("orbit", |value| orbit(value, dimensions))?,
        bounces: keys.or("bounces", 0, |value| whole(value, 0, u64::MAX))?,
    })
}

fn velocity(keys: Keys, fixed: bool, dimensions: usize) -> Checked<Point> {
    let velocity = keys.or("velocity", Point::default(), vector(dimensions))?;
    if fixed && velocity != Point::default() {
        return Err(Fault::value(FIXED_MOVES).at("velocity"));
    }
    Ok(velocity)
}

pub fn group(value: &Value, context: Context) -> Checked<Group> {
    group_from(Keys::of_table(table(value)?, &[GROUP_KEYS, SHARED_KEYS])?, context)
}

/// The reader of a group's layout, once it is known to have no key of another.
fn layout_reader(keys: Keys) -> Checked<ReadLayout> {
    if keys.has("positions") {
        let is_own = |key: &&str| ["positions", "temperature"].contains(key);
        let others = names(GROUP_KEYS).filter(|key| !is_own(key) && !ARRAY_KEYS.contains(key));
        keys.refuse(others, "cannot be given with positions, which list the bodies")?;
        return Ok(arrays);
    }
    keys.refuse(ARRAY_KEYS, "needs positions, a list with one for each body")?;
    let (own_keys, read_layout) =
        keys.or("layout", LAYOUTS[0].1, |value| choice(value, "layout", &LAYOUTS))?;
    if let Some(key) = names(&GROUP_KEYS[1..]).find(|key| keys.has(key) && !own_keys.contains(key))
    {
        let owners = LAYOUTS.iter().filter(|(_, (keys, _))| keys.contains(&key));
        let owners: Vec<_> = owners.map(|(layout, _)| format!("{layout:?}")).collect();
        return Err(Fault::value(format!("is for layout = {}", owners.join(" or "))).at(key));
    }
    Ok(read_layout)
}

pub(super) fn group_from(keys: Keys, context: Context) -> Checked<Group> {
    let mut source = GroupSource::default();
    let layout = layout_reader(keys)?(keys, context, &mut source)?;
    let fixed = !is_array(keys, "fixed") && keys.or("fixed", false, flag)?;
    let velocity = velocity(keys, fixed, context.dimensions)?;
    Ok(Group {
        count: match &layout {
            Layout::File { bodies } | Layout::Orbits { bodies, .. } => bodies.len(),
            _ => keys.required("count", count)?,
        },
        species: keys.or("species", Vec::new(), |value| match value {
            _ if is_array(keys, "species") => Ok(Vec::new()),
            Value::Array(_) => list(value, name),
            _ => Ok(vec![name(value)?]),
        })?,
        mass: keys.optional("mass", range)?,
        radius: keys.optional("radius", range)?,
        density: keys.optional("density", positive)?,
        region: keys
            .optional("region", |value| group_region(value, &layout, context.dimensions))?,
        temperature: keys.optional("temperature", non_negative)?,
        packing: keys.optional("packing", packing)?,
        velocity,
        fixed,
        layout,
        source,
    })
}

pub(super) fn count(value: &Value) -> Checked<usize> {
    Ok(whole(value, 0, MAX_BODIES as u64)? as usize)
}

fn group_region(value: &Value, layout: &Layout, dimensions: usize) -> Checked<Region> {
    let keys = Keys::of(value, REGION_KEYS)?;
    let Layout::Plummer { scale } = layout else { return region(keys, dimensions, non_negative) };
    keys.refuse(["size", "shape"], "is not for a Plummer sphere; a radius cuts one off")?;
    Ok(Region {
        center: keys.or("center", Point::default(), vector(dimensions))?,
        shape: Shape::Sphere { radius: keys.or("radius", PLUMMER_CUT * scale, positive)? },
    })
}

fn lattice(keys: Keys, _: Context, _: &mut GroupSource) -> Checked<Layout> {
    Ok(Layout::Lattice { spacing: keys.optional("spacing", positive)? })
}

fn plummer(keys: Keys, _: Context, _: &mut GroupSource) -> Checked<Layout> {
    Ok(Layout::Plummer { scale: keys.or("scale", 1.0, positive)? })
}

fn disc(keys: Keys, context: Context, _: &mut GroupSource) -> Checked<Layout> {
    let (inner, outer) = (keys.required("inner", positive)?, keys.required("outer", positive)?);
    if outer < inner {
        return Err(Fault::value(format!("must be at least inner, {inner:?}")).at("outer"));
    }
    let i_rms = keys.or("i_rms", 0.0, non_negative)?;
    if context.dimensions == 2 && i_rms > 0.0 {
        return Err(Fault::value("must be 0 in two dimensions").at("i_rms"));
    }
    let e_rms = keys.or("e_rms", 0.0, |value| {
        number_that(value, "0 or more, and below 1", |e| (0.0..1.0).contains(&e))
    })?;
    Ok(Layout::Disc { primary: keys.required("primary", primary)?, inner, outer, e_rms, i_rms })
}

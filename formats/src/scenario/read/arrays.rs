//! A group that lists its bodies in arrays, with an entry for each.

use toml::Value;

use super::Context;
use crate::import::ListedBody;
use crate::limits::MAX_BODIES;
use crate::scenario::fault::{Checked, Fault};
use crate::scenario::values::{Keys, expected, flag, name, non_negative, vector, whole};
use crate::scenario::{GroupSource, Layout};
use crate::snapshot::Point;

pub(super) const FIXED_MOVES: &str = "must be zero: a fixed body cannot move";

/// The keys that need `positions`.
pub(super) const ARRAY_KEYS: [&str; 4] = ["velocities", "masses", "radii", "names"];

pub(super) fn arrays(keys: Keys, context: Context, _: &mut GroupSource) -> Checked<Layout> {
    for (array, other) in [("masses", "mass"), ("radii", "radius"), ("velocities", "temperature")] {
        if keys.has(array) {
            keys.refuse([other], &format!("cannot be given together with {array}"))?;
        }
    }
    let count = keys.required("positions", |value| match value.as_array().map(Vec::len) {
        Some(count @ ..=MAX_BODIES) => Ok(count),
        Some(count) => Err(Fault::value(format!("has {count} entries; the limit is {MAX_BODIES}"))),
        None => Err(expected("a list with a position for each body", value)),
    })?;
    let mut bodies = vec![ListedBody::default(); count];
    let mut fill = |key, read: &dyn Fn(&Value, &mut ListedBody) -> Checked<()>| {
        keys.optional(key, |value| {
            let wanted = || expected(&format!("a list of {count}, one for each position"), value);
            let entries = value.as_array().filter(|it| it.len() == count).ok_or_else(wanted)?;
            let mut rows = entries.iter().zip(&mut bodies).enumerate();
            rows.try_for_each(|(row, (entry, body))| read(entry, body).map_err(|it| it.at(row)))
        })
    };
    let point = vector(context.dimensions);
    fill("positions", &|value, body| point(value).map(|it| body.position = it))?;
    fill("velocities", &|value, body| point(value).map(|it| body.velocity = it))?;
    fill("masses", &|value, body| non_negative(value).map(|it| body.mass = Some(it)))?;
    fill("radii", &|value, body| non_negative(value).map(|it| body.radius = Some(it)))?;
    fill("names", &|value, body| name(value).map(|it| body.name = Some(it)))?;
    if is_array(keys, "species") {
        fill("species", &|value, body| species(value, context).map(|it| body.species = Some(it)))?;
    }
    let all_fixed = if is_array(keys, "fixed") {
        fill("fixed", &|value, body| flag(value).map(|it| body.fixed = it))?;
        false
    } else {
        keys.or("fixed", false, flag)?
    };
    let moves = |body: &ListedBody| (all_fixed || body.fixed) && body.velocity != Point::default();
    if let Some(row) = bodies.iter().position(moves) {
        return Err(Fault::value(FIXED_MOVES).at(row).at("velocities"));
    }
    Ok(Layout::File { bodies: bodies.into() })
}

/// Whether a key that any group may have holds an entry for each body.
pub(super) fn is_array(keys: Keys, key: &str) -> bool {
    keys.has("positions") && matches!(keys.optional(key, Ok), Ok(Some(Value::Array(_))))
}

/// By name, or by number as a frame has it.
fn species(value: &Value, context: Context) -> Checked<String> {
    if value.is_str() {
        return name(value);
    }
    let default = ["default".to_owned()];
    let known = if context.species.is_empty() { &default } else { context.species };
    let last = known.len() - 1;
    let number = whole(value, 0, last as u64)
        .map_err(|_| expected(&format!("a name, or a number of a species up to {last}"), value))?;
    Ok(known[number as usize].clone())
}

//! Typed values out of TOML values.

use toml::{Table, Value};

use super::fault::{Checked, Fault};
use super::key::{Key, names};
use super::{BodyRef, color};
use crate::import::text::quoted;
use crate::limits::{MAX_MAGNITUDE, MAX_NAME_BYTES};
use crate::snapshot::{BodyId, MAX_DIMENSIONS, Point};

/// The value that takes a key, a table or an entry of a list away.
pub(super) const REMOVE: &str = "none";

/// A table that holds no unknown key.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a>(&'a Table);

impl<'a> Keys<'a> {
    pub fn of(value: &'a Value, known: &[Key]) -> Checked<Self> {
        Self::of_table(table(value)?, &[known])
    }

    pub fn of_table(table: &'a Table, known: &[&[Key]]) -> Checked<Self> {
        let known = || known.iter().copied().flat_map(names);
        match table.keys().find(|key| !known().any(|name| name == *key)) {
            Some(key) => Err(Fault::unknown("key", key, known()).at(key)),
            None => Ok(Self(table)),
        }
    }

    pub fn has(self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn optional<T>(
        self,
        key: &str,
        read: impl FnOnce(&'a Value) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.0.get(key).map(read).transpose().map_err(|fault| fault.at(key))
    }

    pub fn or<T>(
        self,
        key: &str,
        default: T,
        read: impl FnOnce(&'a Value) -> Checked<T>,
    ) -> Checked<T> {
        Ok(self.optional(key, read)?.unwrap_or(default))
    }

    pub fn required<T>(self, key: &str, read: impl FnOnce(&'a Value) -> Checked<T>) -> Checked<T> {
        self.optional(key, read)?.ok_or_else(|| Fault::value("is missing").at(key))
    }

    /// The `[[key]]` tables, if there are any.
    pub fn tables<T>(
        self,
        key: &str,
        limit: usize,
        read: impl FnMut(&'a Value) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        self.or(key, Vec::new(), |value| match value.as_array() {
            None => Err(Fault::value(format!("is a list of tables: start each with [[{key}]]"))),
            Some(items) if items.len() > limit => {
                Err(Fault::value(format!("has {} entries; the limit is {limit}", items.len())))
            }
            Some(_) => list(value, read),
        })
    }

    /// Refuses known keys that would have no effect here.
    pub fn refuse<'k>(
        self,
        keys: impl IntoIterator<Item = &'k str>,
        predicate: &str,
    ) -> Checked<()> {
        match keys.into_iter().find(|key| self.has(key)) {
            Some(key) => Err(Fault::value(predicate).at(key)),
            None => Ok(()),
        }
    }
}

/// "must be `wanted`, not" what was found.
pub(super) fn expected(wanted: &str, found: &Value) -> Fault {
    let found = match found {
        Value::String(text) => format!("the text {}", quoted(text)),
        Value::Float(number) => format!("{number:?}"),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Table(_) => "a table".into(),
        other => other.to_string(),
    };
    Fault::value(format!("must be {wanted}, not {found}"))
}

pub(super) fn table(value: &Value) -> Checked<&Table> {
    value.as_table().ok_or_else(|| expected("a table", value))
}

pub(super) fn list<'a, T>(
    value: &'a Value,
    mut read: impl FnMut(&'a Value) -> Checked<T>,
) -> Checked<Vec<T>> {
    let items = value.as_array().ok_or_else(|| expected("a list", value))?;
    items.iter().enumerate().map(|(index, item)| read(item).map_err(|f| f.at(index))).collect()
}

pub(super) fn number(value: &Value) -> Checked<f64> {
    match *value {
        Value::Integer(number) => Ok(number as f64),
        Value::Float(number) if number.abs() <= MAX_MAGNITUDE => Ok(number),
        Value::Float(_) => Err(expected("a number between -1e100 and 1e100", value)),
        _ => Err(expected("a number", value)),
    }
}

pub(super) fn number_that(value: &Value, wanted: &str, is_good: fn(f64) -> bool) -> Checked<f64> {
    Some(number(value)?).filter(|&number| is_good(number)).ok_or_else(|| expected(wanted, value))
}

pub(super) fn positive(value: &Value) -> Checked<f64> {
    number_that(value, "above 0", |number| number > 0.0)
}

pub(super) fn non_negative(value: &Value) -> Checked<f64> {
    number_that(value, "0 or more", |number| number >= 0.0)
}

pub(super) fn fraction(value: &Value) -> Checked<f64> {
    number_that(value, "from 0 to 1", |number| (0.0..=1.0).contains(&number))
}

/// A share of space that bodies fill.
pub(super) fn packing(value: &Value) -> Checked<f64> {
    number_that(value, "above 0 and below 1", |number| number > 0.0 && number < 1.0)
}

/// Also takes a float such as `1e6`.
pub(super) fn whole(value: &Value, low: u64, high: u64) -> Checked<u64> {
    let high = high.min(i64::MAX as u64);
    let number = match *value {
        Value::Integer(number) => u64::try_from(number).ok(),
        Value::Float(number) if number >= 0.0 && number.fract() == 0.0 => Some(number as u64),
        _ => None,
    };
    number.filter(|number| (low..=high).contains(number)).ok_or_else(|| {
        if high == i64::MAX as u64 {
            expected(&format!("a whole number of {low} or more"), value)
        } else {
            expected(&format!("a whole number from {low} to {high}"), value)
        }
    })
}

pub(super) fn flag(value: &Value) -> Checked<bool> {
    value.as_bool().ok_or_else(|| expected("true or false", value))
}

pub(super) fn text(value: &Value) -> Checked<&str> {
    value.as_str().ok_or_else(|| expected("text in quotes", value))
}

pub(super) fn name(value: &Value) -> Checked<String> {
    match text(value)? {
        "" => Err(Fault::value("is empty")),
        name if name.len() > MAX_NAME_BYTES => {
            Err(Fault::value(format!("is longer than the limit of {MAX_NAME_BYTES} bytes")))
        }
        name => Ok(name.to_owned()),
    }
}

/// One of a few words, in any letter case.
pub(super) fn choice<T: Copy>(value: &Value, kind: &str, choices: &[(&str, T)]) -> Checked<T> {
    let word = text(value)?;
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found
        .map(|&(_, meaning)| meaning)
        .ok_or_else(|| Fault::unknown(kind, word, choices.iter().map(|(name, _)| name)))
}

pub(super) fn vector_of(
    value: &Value,
    dimensions: usize,
    component: fn(&Value) -> Checked<f64>,
) -> Checked<Point> {
    if value.as_array().is_none_or(|items| items.len() != dimensions) {
        let wanted = format!("a list of {dimensions} numbers (dimensions = {dimensions})");
        return Err(expected(&wanted, value));
    }
    let mut point = [0.0; MAX_DIMENSIONS];
    point[..dimensions].copy_from_slice(&list(value, component)?);
    Ok(point)
}

pub(super) fn vector(dimensions: usize) -> impl Fn(&Value) -> Checked<Point> + Copy {
    move |value| vector_of(value, dimensions, number)
}

/// A number or `[low, high]`, neither negative.
pub(super) fn range(value: &Value) -> Checked<[f64; 2]> {
    if !value.is_array() {
        return Ok([non_negative(value)?; 2]);
    }
    match list(value, non_negative)?[..] {
        [low, high] if low <= high => Ok([low, high]),
        [_, _] => Err(Fault::value("must be [low, high], the lower first")),
        _ => Err(expected("a number or [low, high]", value)),
    }
}

pub(super) fn body_ref(value: &Value) -> Checked<BodyRef> {
    match value {
        Value::String(_) => name(value).map(BodyRef::Name),
        Value::Integer(_) => Ok(BodyRef::Id(BodyId(whole(value, 0, u32::MAX.into())? as u32))),
        _ => Err(expected("a body's name or id", value)),
    }
}

/// One body, or a list of bodies that stands for their barycentre.
pub(super) fn primary(value: &Value) -> Checked<Vec<BodyRef>> {
    match value.as_array() {
        None => Ok(vec![body_ref(value)?]),
        Some(items) if items.is_empty() => Err(Fault::value("needs at least one body")),
        Some(_) => list(value, body_ref),
    }
}

pub(super) fn rgb(value: &Value) -> Checked<[u8; 3]> {
    color::parse(text(value)?)
        .ok_or_else(|| expected("a colour such as \"#e5484d\" or \"red\"", value))
}

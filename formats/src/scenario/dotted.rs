//! Dotted keys such as `life.matrix.red.blue`, as overrides and the `set` input take them.

use toml::{Table, Value};

use super::fault::{Checked, Fault};
use super::key::{Key, Kind};
use super::read::SCENARIO_KEYS;
use super::values::REMOVE;
use crate::snapshot::AXES;

/// More than any key of a scenario has.
const MAX_STEPS: usize = 8;

/// Splits `KEY=VALUE`. A value that is not TOML is text, since shells strip quotes.
pub(super) fn assignment(text: &str) -> Checked<(&str, Value)> {
    let (key, value) = text
        .split_once('=')
        .ok_or_else(|| Fault::sentence("expected KEY=VALUE, such as run.duration=10"))?;
    let value = value.trim();
    let parsed = match value.parse::<Value>() {
        Ok(Value::Datetime(_)) => value.into(),
        Ok(parsed) => parsed,
        Err(error) if value.starts_with(['[', '{', '"']) => {
            return Err(Fault::sentence(format!("the value is not TOML: {}", error.message())));
        }
        Err(_) => value.into(),
    };
    Ok((key.trim(), parsed))
}

/// The steps of a key. Double quotes keep the dots in a name.
pub(super) fn split(key: &str) -> Checked<Vec<String>> {
    let mut steps = vec![String::new()];
    let mut is_quoted = false;
    for letter in key.chars() {
        match letter {
            '"' => is_quoted = !is_quoted,
            '.' if !is_quoted => steps.push(String::new()),
            _ => steps.last_mut().expect("never empty").push(letter),
        }
    }
    if is_quoted || steps.len() > MAX_STEPS || steps.iter().any(String::is_empty) {
        return Err(Fault::sentence("expected a dotted key such as group.0.count"));
    }
    Ok(steps)
}

/// Whether the key is an entry of a matrix that is still to be generated.
pub(super) fn is_in_generated_matrix(root: &Table, steps: &[String]) -> bool {
    steps.len() > 2
        && steps[..2] == ["life", "matrix"]
        && root.get("life").is_some_and(|life| life.get("matrix").is_none_or(Value::is_str))
}

/// Puts a value under a key, and returns the key's steps with names replaced by list positions.
pub(super) fn assign(root: &mut Table, steps: &[String], value: Value) -> Checked<Vec<String>> {
    let species = species_names(root);
    let dimensions = root.get("dimensions").and_then(Value::as_integer).unwrap_or(3).clamp(2, 4);
    let is_removal = value.as_str() == Some(REMOVE) && !matches!(kind_of(steps), Some(Kind::Text));
    let mut whole = Value::Table(std::mem::take(root));
    let mut walker = PathWalker { species, dimensions: dimensions as usize, path: Vec::new() };
    let outcome = walker.assign(&mut whole, steps, (!is_removal).then_some(value));
    if let Value::Table(table) = whole {
        *root = table;
    }
    outcome.map(|()| walker.path)
}

fn kind_of(path: &[String]) -> Option<Kind> {
    Key::find(SCENARIO_KEYS, path).map(|key| key.kind)
}

fn species_names(root: &Table) -> Vec<String> {
    let listed = root.get("species").and_then(Value::as_array).filter(|list| !list.is_empty());
    let Some(listed) = listed else { return vec!["default".into()] };
    let names = listed.iter().enumerate().map(|(index, species)| {
        name_of(species).map_or_else(|| format!("species{index}"), str::to_owned)
    });
    names.collect()
}

fn name_of(item: &Value) -> Option<&str> {
    item.get("name")?.as_str()
}

struct PathWalker {
    species: Vec<String>,
    dimensions: usize,
    /// The steps so far, with names replaced by list positions.
    path: Vec<String>,
}

impl PathWalker {
    fn assign(&mut self, place: &mut Value, steps: &[String], value: Option<Value>) -> Checked<()> {
        let [step, rest @ ..] = steps else { return Ok(()) };
        self.broadcast(place);
        let inner = match place {
            Value::Table(table) => {
                self.path.push(step.clone());
                if value.is_none() && (rest.is_empty() || !table.contains_key(step)) {
                    // An unknown key stays, so that the reader names it.
                    let is_optional =
                        Key::find(SCENARIO_KEYS, &self.path).is_some_and(|key| key.is_optional);
                    if table.remove(step).is_none() && !is_optional {
                        table.insert(step.clone(), REMOVE.into());
                    }
                    return Ok(());
                }
                self.drop_other_shape(table, step);
                table.entry(step).or_insert_with(|| self.default_value())
            }
            Value::Array(items) => {
                let index = self.position(items, step)?;
                self.path.push(index.to_string());
                if index == items.len() {
                    items.push(Table::new().into());
                }
                if rest.is_empty() && value.is_none() {
                    items.remove(index);
                    return Ok(());
                }
                &mut items[index]
            }
            _ => {
                let owner = self.path.join(".");
                return Err(Fault::sentence(format!("{owner} has no part {step:?}")));
            }
        };
        match value {
            Some(value) if rest.is_empty() => *inner = value,
            value => self.assign(inner, rest, value)?,
        }
        Ok(())
    }

    fn is_in_life(&self) -> bool {
        self.path.first().is_some_and(|first| first == "life")
    }

    /// What stands in for a key that the text leaves out, so that a part of it can be set.
    fn default_value(&self) -> Value {
        match kind_of(&self.path) {
            Some(Kind::Tables(_)) => Value::Array(Vec::new()),
            Some(Kind::PerPair(number)) => number.into(),
            Some(Kind::PerAxis(Some(word))) => word.into(),
            Some(Kind::Vector) => vec![0.0; self.dimensions].into(),
            _ => Table::new().into(),
        }
    }

    /// Turns one value for all axes, or for all pairs of species, into a value for each.
    fn broadcast(&self, place: &mut Value) {
        if place.is_array() || place.is_table() {
            return;
        }
        let species = self.species.len();
        match kind_of(&self.path) {
            Some(Kind::PerAxis(_)) => *place = vec![place.clone(); self.dimensions].into(),
            Some(Kind::PerPair(_)) => *place = vec![vec![place.clone(); species]; species].into(),
            _ => {}
        }
    }

    /// A size makes a region a box and a radius makes it a sphere, whatever it was before.
    fn drop_other_shape(&self, table: &mut Table, key: &str) {
        let [.., owner, _] = &self.path[..] else { return };
        let other = match key {
            "size" => "radius",
            "radius" => "size",
            _ => return,
        };
        if (owner == "boundary" || owner == "region") && table.remove(other).is_some() {
            table.remove("shape");
        }
    }

    /// An entry of a list, by name or by number. A list of tables grows by one at its end.
    fn position(&self, items: &[Value], step: &str) -> Checked<usize> {
        let is_table_list = matches!(kind_of(&self.path), Some(Kind::Tables(_)));
        let names: Vec<Option<&str>> = if is_table_list {
            items.iter().map(name_of).collect()
        } else if self.is_in_life() {
            self.species.iter().take(items.len()).map(|name| Some(name.as_str())).collect()
        } else {
            AXES.into_iter().take(items.len()).map(Some).collect()
        };
        let owner = self.path.join(".");
        match (names.iter().position(|&name| name == Some(step)), step.parse::<usize>()) {
            (Some(index), _) => Ok(index),
            (None, Ok(index)) if index < items.len() + usize::from(is_table_list) => Ok(index),
            (None, Ok(index)) => Err(Fault::sentence(format!(
                "there is no {owner}.{index}: {owner} has {} entries, counted from 0",
                items.len()
            ))),
            (None, Err(_)) if names.iter().all(Option::is_none) => Err(Fault::sentence(format!(
                "{owner} is a list: say which entry, as in {owner}.0.{step}"
            ))),
            (None, Err(_)) => {
                Err(Fault::unknown(&format!("entry of {owner}"), step, names.iter().flatten()))
            }
        }
    }
}

//! Dotted keys such as `life.matrix.red.blue`, as overrides and the `set` input take them.

use toml::{Table, Value};

use super::fault::{Checked, Fault};
use super::key::{Key, Kind};
use super::read::{SCENARIO_KEYS, SHAPE_KEYS};
use super::values::REMOVE;
use crate::snapshot::AXES;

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
    fn assign(
        &mut self,
        place: &mut Value,
        steps: &[String],
        mut value: Option<Value>,
    ) -> Checked<()> {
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
                self.name_wall(items, steps, value.as_mut());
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

    /// A whole wall that is set under a name takes that name, and is added if it is new.
    fn name_wall(&self, walls: &mut Vec<Value>, steps: &[String], value: Option<&mut Value>) {
        let ([name], Some(Value::Table(wall))) = (steps, value) else { return };
        if self.path == ["wall"] && name.parse::<usize>().is_err() {
            wall.entry("name").or_insert_with(|| name.as_str().into());
            if !walls.iter().any(|other| name_of(other) == Some(name)) {
                walls.push(Table::from_iter([("name".to_owned(), name.as_str().into())]).into());
            }
        }
    }

    /// A size makes a region a box and a radius makes it a sphere, whatever it was before. A wall's
    /// new shape likewise replaces its old one.
    fn drop_other_shape(&self, table: &mut Table, key: &str) {
        if self.path.len() == 3 && self.path[0] == "wall" && SHAPE_KEYS.contains(&key) {
            table.retain(|other, _| other == key || !SHAPE_KEYS.contains(&other));
        }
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

//! Bodies in one frame of extended XYZ: a count, a line of keys, and a line for each body.

use super::columns::{Column, Rows, SEVERAL_FRAMES};
use super::numbers::Numbers;
use super::text::{lines, quoted};
use super::{LineError, ListedBody, escape};
use crate::limits::MAX_LINE_BYTES;

/// The columns of plain XYZ, whose second line is a comment.
const PLAIN: &str = "species:S:1:pos:R:3";

pub(super) fn parse(text: &str, dimensions: usize) -> Result<Vec<ListedBody>, LineError> {
    let mut lines = lines(text).skip_while(|(_, line)| line.trim().is_empty());
    let (first, count) = lines.next().unwrap_or((1, ""));
    let count: usize = count.trim().parse().map_err(|_| {
        (first, format!("XYZ starts with the number of bodies, not {}", quoted(count.trim())))
    })?;
    let keys = lines.next().map_or("", |(_, keys)| keys);
    let columns = columns(properties(keys).unwrap_or(PLAIN)).map_err(|why| (first + 1, why))?;
    let width = columns.len();
    let mut rows = Rows::new(columns, dimensions, Numbers::default(), escape::from_word);
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
    for read in 0..count {
        let (number, line) = lines.next().ok_or_else(|| {
            (first, format!("{count} bodies are announced, but the file ends after {read}"))
        })?;
        let cells: Vec<&str> = line.split_whitespace().collect();
        if cells.len() != width {
            return Err((number, format!("{} fields, but Properties lists {width}", cells.len())));
        }
        rows.push(&cells, number)?;
    }
    match lines.next() {
        Some((number, line)) if line.trim().parse::<usize>().is_ok() => {
            Err((number, SEVERAL_FRAMES.into()))
        }
        Some((number, _)) => Err((number, format!("line {first} announces only {count} bodies"))),
        None => rows.finish(),
    }
}

/// The value of the key `Properties`.
fn properties(keys: &str) -> Option<&str> {
    let lowered = keys.to_ascii_lowercase();
    lowered.match_indices("properties").find_map(|(start, key)| {
        let value = keys[start + key.len()..].trim_start().strip_prefix('=')?;
        Some(value.split_whitespace().next()?.trim_matches('"'))
    })
}

/// A column for each field of `name:kind:width:name:kind:width...`.
fn columns(properties: &str) -> Result<Vec<Column>, String> {
    let properties = properties.to_ascii_lowercase();
    let parts: Vec<&str> = properties.split(':').collect();
    let has = |names: &[&str]| parts.iter().step_by(3).any(|name| names.contains(name));
    const VELOCITIES: &[&str] = &["velo", "vel", "velocity", "velocities"];
    let (has_type, has_velocity) = (has(&["type"]), has(VELOCITIES));
    let mut columns = Vec::new();
    for property in parts.chunks(3) {
        let width = property.get(2).and_then(|width| width.parse::<usize>().ok());
        let width =
            width.filter(|&width| width <= MAX_LINE_BYTES - columns.len()).ok_or_else(|| {
                format!("Properties must be name:kind:width triples, not {}", quoted(&properties))
            })?;
        columns.extend((0..width).map(|axis| match (property[0], width) {
            ("pos" | "positions", 2..=4) => Column::Position(axis),
            (name, 2..=4) if VELOCITIES.contains(&name) => Column::Velocity(axis),
            ("momenta", 2..=4) if !has_velocity => Column::Momentum(axis),
            ("w", 1) => Column::Position(3),
            ("vw", 1) => Column::Velocity(3),
            ("id", 1) => Column::Id,
            ("name", 1) => Column::Name,
            ("type", 1) => Column::Species,
            ("species", 1) if !has_type => Column::Species,
            ("mass" | "masses", 1) => Column::Mass,
            ("radius" | "radii", 1) => Column::Radius,
            ("fixed", 1) => Column::Fixed,
            ("bounces", 1) => Column::Bounces,
            _ => Column::Ignored,
        }));
    }
    if !columns.contains(&Column::Position(0)) {
        return Err("Properties lists no positions, as pos:R:3 would".into());
    }
    Ok(columns)
}

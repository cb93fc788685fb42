//! The CSV in which a scenario's text holds the bodies of a file group.
//!
//! It is part of the recording format, so it is read exactly as it is written, with none of the
//! guesses that a user's file needs: those would take some names for a header or a row of totals.

use super::columns::Column;
use super::text::quoted;
use super::{LineError, ListedBody, escape};
use crate::limits::{MAX_BODIES, MAX_BOUNCES, MAX_MAGNITUDE, MAX_NAME_BYTES};

/// In the order in which they are written.
fn all_columns(dimensions: usize) -> impl Iterator<Item = Column> {
    use Column::{Bounces, Fixed, Mass, Name, Position, Radius, Species, Velocity};
    let motion = (0..dimensions).map(Position).chain((0..dimensions).map(Velocity));
    motion.chain([Mass, Radius, Fixed, Bounces, Species, Name])
}

/// CSV that reads back as the same bodies, with only the columns that hold a value.
pub(crate) fn write(bodies: &[ListedBody], dimensions: usize) -> String {
    let cell = |body: &ListedBody, column: Column| {
        let text =
            |text: &Option<String>| text.as_deref().map(|text| escape::to_literal(text).into());
        let number = |number: f64| format!("{number:?}");
        match column {
            Column::Position(axis) => Some(number(body.position[axis])),
            Column::Velocity(axis) => {
                Some(body.velocity[axis]).filter(|v| v.to_bits() != 0).map(number)
            }
            Column::Mass => body.mass.map(number),
            Column::Radius => body.radius.map(number),
            Column::Fixed => body.fixed.then(|| "true".into()),
            Column::Bounces => (body.bounces > 0).then(|| body.bounces.to_string()),
            Column::Species => text(&body.species),
            Column::Name => text(&body.name),
            _ => None,
        }
    };
    let is_used = |&column: &Column| {
        matches!(column, Column::Position(_))
            || bodies.iter().any(|body| cell(body, column).is_some())
    };
    let columns: Vec<Column> = all_columns(dimensions).filter(is_used).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = || {
        writer.write_record(columns.iter().map(|column| column.heading()))?;
        bodies.iter().try_for_each(|body| {
            writer
                .write_record(columns.iter().map(|&column| cell(body, column).unwrap_or_default()))
        })
    };
    write().expect("memory takes every write");
    String::from_utf8(writer.into_inner().expect("memory takes every write"))
        .expect("cells are text")
}

/// Undoes [`write`].
pub(super) fn read(text: &str, dimensions: usize) -> Result<Vec<ListedBody>, LineError> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().map_err(|error| (1, error.to_string()))?;
    let mut known = all_columns(dimensions);
    let columns = header.iter().map(|heading| known.find(|column| column.heading() == heading));
    let columns = columns
        .collect::<Option<Vec<Column>>>()
        .filter(|columns| columns.get(dimensions - 1) == Some(&Column::Position(dimensions - 1)))
        .ok_or_else(|| (1, "this is not the header of stored bodies".to_owned()))?;

    let (mut bodies, mut record) = (Vec::new(), csv::StringRecord::new());
    loop {
        let line = reader.position().line() as usize;
        if !reader.read_record(&mut record).map_err(|error| (line, error.to_string()))? {
            return Ok(bodies);
        }
        if bodies.len() == MAX_BODIES {
            return Err((line, format!("the limit is {MAX_BODIES} bodies")));
        }
        let mut body = ListedBody::default();
        for (&column, cell) in columns.iter().zip(&record) {
            read_cell(cell, column, &mut body).ok_or_else(|| {
                (line, format!("{} cannot be {}", column.heading(), quoted(cell)))
            })?;
        }
        bodies.push(body);
    }
}

fn read_cell(cell: &str, column: Column, body: &mut ListedBody) -> Option<()> {
    let number = || cell.parse().ok().filter(|number: &f64| number.abs() <= MAX_MAGNITUDE);
    let size = || number().filter(|&size| size >= 0.0);
    let name = || {
        Some(escape::from_literal(cell).into_owned()).filter(|name| name.len() <= MAX_NAME_BYTES)
    };
    match column {
        Column::Position(axis) => body.position[axis] = number()?,
        _ if cell.is_empty() => {}
        Column::Velocity(axis) => body.velocity[axis] = number()?,
        Column::Mass => body.mass = Some(size()?),
        Column::Radius => body.radius = Some(size()?),
        Column::Fixed => body.fixed = cell.parse().ok()?,
        Column::Bounces => {
            body.bounces = cell.parse().ok().filter(|&count| count <= MAX_BOUNCES)?
        }
        Column::Species => body.species = Some(name()?),
        Column::Name => body.name = Some(name()?),
        _ => return None,
    }
    Some(())
}

//! From rows of cells to bodies, whatever the format.

use std::borrow::Cow;

use super::numbers::Numbers;
use super::text::quoted;
use super::{LineError, ListedBody};
use crate::limits::{MAX_BODIES, MAX_BOUNCES, MAX_MAGNITUDE, MAX_NAME_BYTES};
use crate::snapshot::{AXES, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Column {
    Id,
    Time,
    Name,
    Species,
    Mass,
    Radius,
    Position(usize),
    Velocity(usize),
    Momentum(usize),
    Fixed,
    Bounces,
    Ignored,
}

impl Column {
    /// Its heading in CSV.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Time => "time",
            Self::Name => "name",
            Self::Species => "species",
            Self::Mass => "mass",
            Self::Radius => "radius",
            Self::Position(axis) => AXES[axis],
            Self::Velocity(axis) => ["vx", "vy", "vz", "vw"][axis],
            Self::Momentum(_) => "momentum",
            Self::Fixed => "fixed",
            Self::Bounces => "bounces",
            Self::Ignored => "",
        }
    }
}

pub(super) struct Rows {
    columns: Vec<Column>,
    dimensions: usize,
    numbers: Numbers,
    unescape: fn(&str) -> Cow<'_, str>,
    time: Option<String>,
    bodies: Vec<(Option<u64>, ListedBody)>,
    last_line: usize,
}

impl Rows {
    pub fn new(
        columns: Vec<Column>,
        dimensions: usize,
        numbers: Numbers,
        unescape: fn(&str) -> Cow<'_, str>,
    ) -> Self {
        Self {
            columns,
            dimensions,
            numbers,
            unescape,
            time: None,
            bodies: Vec::new(),
            last_line: 0,
        }
    }

    pub fn push(&mut self, cells: &[&str], line: usize) -> Result<(), LineError> {
        if self.bodies.len() == MAX_BODIES {
            return Err((line, format!("the limit is {MAX_BODIES} bodies")));
        }
        let (mut id, mut body, mut momentum) = (None, ListedBody::default(), Point::default());
        for (&column, &cell) in self.columns.iter().zip(cells) {
            let heading = column.heading();
            let wrong =
                |wanted: &str| (line, format!("{heading} must be {wanted}, not {}", quoted(cell)));
            let mut number = || self.numbers.read(cell, heading, line);
            let mut size =
                || Some(number()?).filter(|&size| size >= 0.0).ok_or_else(|| wrong("0 or more"));
            let text = |cell| match (self.unescape)(cell) {
                text if text.len() > MAX_NAME_BYTES => {
                    Err(wrong(&format!("at most {MAX_NAME_BYTES} bytes long")))
                }
                text => Ok(Some(text.into_owned()).filter(|text| !text.is_empty())),
            };
            match column {
                Column::Name => body.name = text(cell)?,
                Column::Position(axis) if axis < self.dimensions => body.position[axis] = number()?,
                _ if cell.trim().is_empty() => {}
                Column::Position(axis) | Column::Velocity(axis) | Column::Momentum(axis)
                    if axis >= self.dimensions =>
                {
                    if number()? != 0.0 {
                        return Err(wrong(&format!("0 where dimensions = {}", self.dimensions)));
                    }
                }
                Column::Velocity(axis) => body.velocity[axis] = number()?,
                Column::Momentum(axis) => momentum[axis] = number()?,
                Column::Species => body.species = text(cell.trim())?,
                Column::Mass => body.mass = Some(size()?),
                Column::Radius => body.radius = Some(size()?),
                Column::Id => id = cell.trim().parse().ok(),
                Column::Bounces => {
                    let count = size()?;
                    if count.fract() != 0.0 || count > MAX_BOUNCES as f64 {
                        return Err(wrong("a whole number"));
                    }
                    body.bounces = count as u64;
                }
                Column::Fixed => body.fixed = flag(cell).ok_or_else(|| wrong("true or false"))?,
                Column::Time if self.time.get_or_insert_with(|| cell.into()) != cell => {
                    return Err((line, SEVERAL_FRAMES.into()));
                }
                Column::Time | Column::Position(_) | Column::Ignored => {}
            }
        }
        if momentum != Point::default() {
            body.velocity = momentum.map(|component| component / body.mass.unwrap_or(0.0));
            if !body.velocity.iter().all(|component| component.abs() <= MAX_MAGNITUDE) {
                return Err((line, "a momentum gives no velocity without a mass above 0".into()));
            }
        }
        self.bodies.push((id, body));
        self.last_line = line;
        Ok(())
    }

    fn ends_with_totals(&self) -> bool {
        let Some(((id, body), above)) = self.bodies.split_last() else { return false };
        let is_sum = |axis: usize| {
            let sum: f64 = above.iter().map(|(_, body)| body.position[axis]).sum();
            (body.position[axis] - sum).abs() < 1e-3 * sum.abs()
        };
        // An export gives each body an id and a species, which a row of totals has no use for.
        (id.is_none() || body.species.is_none())
            && body.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("total"))
            && (is_sum(0) || is_sum(1))
    }

    /// The bodies in the order of their ids if they all have one, and else of their rows.
    pub fn finish(mut self) -> Result<Vec<ListedBody>, LineError> {
        if self.ends_with_totals() {
            return Err((
                self.last_line,
                "this row holds the totals of those above; delete it".into(),
            ));
        }
        self.numbers.finish()?;
        if self.bodies.iter().all(|(id, _)| id.is_some()) {
            self.bodies.sort_by_key(|(id, _)| *id);
        }
        Ok(self.bodies.into_iter().map(|(_, body)| body).collect())
    }
}

pub(super) const SEVERAL_FRAMES: &str =
    "a second frame starts here, and a group takes one; export the state at one time";

fn flag(cell: &str) -> Option<bool> {
    match cell.trim().to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "1" => Some(true),
        "false" | "f" | "no" | "0" => Some(false),
        _ => None,
    }
}

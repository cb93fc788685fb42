//! Rows of typed cells, as CSV, as lines of JSON, or in memory.

use std::fmt::Write as _;
use std::io::{self, Write};

use serde_json::Value;

use super::columns::{Column, ColumnTypes, Columns};
use crate::import::escape::{to_cell, to_trimmed_cell};
use crate::printable;
use crate::snapshot::AXES;

#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Empty,
    Count(u64),
    /// Written with the fewest digits that read back to the same bits.
    Number(f64),
    /// Neither a spreadsheet nor a terminal will run it.
    Text(&'a str),
    /// Text for a column whose cells are trimmed on import, so spaces at its ends are escaped too.
    Trimmed(&'a str),
}

impl From<Option<f64>> for Cell<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }
}

/// A cell for each axis, empty where the vector is unknown.
pub fn vector_cells<'a>(
    vector: Option<&[f64]>,
    dimensions: usize,
) -> impl Iterator<Item = Cell<'a>> {
    (0..dimensions).map(move |axis| vector.map(|vector| vector[axis]).into())
}

/// The column names for the axes of a vector, such as `vx` and `vy`.
pub fn vector_columns(prefix: &str, dimensions: usize) -> impl Iterator<Item = String> {
    AXES[..dimensions].iter().map(move |axis| format!("{prefix}{axis}"))
}

/// Column names from a list with commas.
pub fn columns(names: &str) -> Vec<String> {
    names.split(',').map(String::from).collect()
}

/// Where the rows of a table go.
pub enum Sink<'m, W> {
    Csv(W),
    JsonLines(W),
    Memory(&'m mut Columns),
}

pub enum Table<'m, W: Write> {
    Csv { writer: Box<csv::Writer<W>>, digits: String },
    JsonLines { out: W, keys: Vec<String> },
    Memory(&'m mut Columns),
}

impl<'m, W: Write> Table<'m, W> {
    /// Writes the header.
    pub fn new(sink: Sink<'m, W>, header: &[String], types: ColumnTypes) -> io::Result<Self> {
        match sink {
            Sink::Csv(out) => Self::csv(out, header),
            Sink::JsonLines(out) => Ok(Self::json_lines(out, header)),
            Sink::Memory(columns) => {
                *columns = Columns::new(header, types);
                Ok(Self::Memory(columns))
            }
        }
    }

    /// Writes the header.
    pub fn csv(out: W, columns: &[String]) -> io::Result<Self> {
        let mut table =
            Self::Csv { writer: Box::new(csv::Writer::from_writer(out)), digits: String::new() };
        table.row(columns.iter().map(|name| Cell::Text(name)))?;
        Ok(table)
    }

    fn json_lines(out: W, columns: &[String]) -> Self {
        let keys = columns.iter().map(|name| Value::from(name.as_str()).to_string()).collect();
        Self::JsonLines { out, keys }
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        match self {
            Self::Csv { writer, digits } => csv_row(writer, digits, cells).map_err(|error| {
                // The kind tells a closed pipe from a full disk.
                match error.into_kind() {
                    csv::ErrorKind::Io(error) => error,
                    other => io::Error::other(format!("{other:?}")),
                }
            }),
            Self::JsonLines { out, keys } => {
                for (column, (key, cell)) in keys.iter().zip(cells).enumerate() {
                    let value = match cell {
                        Cell::Empty => Value::Null,
                        Cell::Count(count) => count.into(),
                        Cell::Number(number) => number.into(),
                        Cell::Text(text) | Cell::Trimmed(text) => text.into(),
                    };
                    let value = value.to_string();
                    let value = printable::json(&value);
                    write!(out, "{}{key}:{value}", if column == 0 { '{' } else { ',' })?;
                }
                writeln!(out, "}}")
            }
            Self::Memory(columns) => {
                let mut pairs = columns.0.iter_mut().zip(cells);
                pairs.try_for_each(|((name, column), cell)| {
                    let misfit = || io::Error::other(format!("{name} cannot hold {cell:?}"));
                    push(column, cell).ok_or_else(misfit)
                })
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Csv { writer, .. } => writer.flush(),
            Self::JsonLines { out, .. } => out.flush(),
            Self::Memory(_) => Ok(()),
        }
    }
}

/// Nothing if the cell is not of the column's type.
fn push(column: &mut Column, cell: Cell) -> Option<()> {
    match (column, cell) {
        (Column::Numbers(rows), Cell::Number(number)) => rows.push(number),
        (Column::Numbers(rows), Cell::Count(count)) => rows.push(count as f64),
        (Column::Numbers(rows), Cell::Empty) => rows.push(f64::NAN),
        (Column::Counts(rows), Cell::Count(count)) => rows.push(count),
        (Column::Counts(rows), Cell::Empty) => rows.push(u64::MAX),
        (column @ Column::Texts { .. }, Cell::Empty) => push(column, Cell::Text(""))?,
        (Column::Texts { codes, rows }, Cell::Text(text) | Cell::Trimmed(text)) => {
            let (known, next) = (codes.get(text).copied(), codes.len() as u32);
            rows.push(known.unwrap_or_else(|| *codes.entry(text.into()).or_insert(next)));
        }
        _ => return None,
    }
    Some(())
}

fn csv_row<'a>(
    writer: &mut csv::Writer<impl Write>,
    digits: &mut String,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> csv::Result<()> {
    for cell in cells {
        digits.clear();
        // Writing to a string cannot fail.
        let _ = match cell {
            Cell::Empty => Ok(()),
            Cell::Count(count) => write!(digits, "{count}"),
            Cell::Number(number) => write!(digits, "{number:?}"),
            Cell::Text(text) => digits.write_str(&to_cell(text)),
            Cell::Trimmed(text) => digits.write_str(&to_trimmed_cell(text)),
        };
        writer.write_field(&*digits)?;
    }
    writer.write_record(None::<&[u8]>)
}

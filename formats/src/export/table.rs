//! Rows of typed cells, as CSV or as lines of JSON.

use std::fmt::Write as _;
use std::io::{self, Write};

use serde_json::Value;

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

pub enum Table<W: Write> {
    Csv { writer: Box<csv::Writer<W>>, digits: String },
    JsonLines { out: W, keys: Vec<String> },
}

impl<W: Write> Table<W> {
    /// Writes the header.
    pub fn csv(out: W, columns: &[String]) -> io::Result<Self> {
        let mut table =
            Self::Csv { writer: Box::new(csv::Writer::from_writer(out)), digits: String::new() };
        table.row(columns.iter().map(|name| Cell::Text(name)))?;
        Ok(table)
    }

    pub fn json_lines(out: W, columns: &[String]) -> Self {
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
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Csv { writer, .. } => writer.flush(),
            Self::JsonLines { out, .. } => out.flush(),
        }
    }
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

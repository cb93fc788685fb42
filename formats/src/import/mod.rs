//! Files from outside: bodies as CSV, extended XYZ or the input of `sim balls`, and meshes as OBJ.

mod balls;
mod columns;
mod csv;
pub(crate) mod escape;
mod numbers;
pub(crate) mod obj;
mod stored;
pub(crate) mod text;
mod xyz;

use std::path::Path;

pub(crate) use self::stored::write as to_stored;
use crate::limits::{MAX_BODY_FILE_BYTES, MAX_LINE_BYTES};
use crate::snapshot::Point;

/// A body as a file lists it. Its group and species supply what is missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListedBody {
    pub name: Option<String>,
    pub species: Option<String>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
    pub position: Point,
    pub velocity: Point,
    pub fixed: bool,
    pub bounces: u64,
}

/// The ways to list bodies.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    Csv,
    Xyz,
    /// Mass, radius, position, velocity and name: nine fields a line.
    Balls,
    /// The CSV that Reprise writes into a scenario, read strictly.
    Stored,
}

/// What is wrong, on a line that counts from 1.
type LineError = (usize, String);

/// Reads extended XYZ if the file's name ends that way, and else CSV.
pub(crate) fn load(path: &Path, dimensions: usize) -> Result<Vec<ListedBody>, String> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let format =
        if extension == "xyz" || extension == "extxyz" { Format::Xyz } else { Format::Csv };
    let text = text::read_file(path, MAX_BODY_FILE_BYTES)?;
    parse(&text, format, dimensions, &path.display().to_string())
}

/// Reads the `data` of a user's scenario. Text that is exactly what Reprise would write came from
/// a recording or an export, and must give the bodies that were written.
pub(crate) fn parse_data(text: &str, dimensions: usize) -> Result<Vec<ListedBody>, String> {
    match stored::read(text, dimensions) {
        Ok(bodies) if stored::write(&bodies, dimensions) == text => Ok(bodies),
        _ => parse(text, Format::Csv, dimensions, "data"),
    }
}

/// Reads a list of bodies. An error starts with `origin` and the line.
pub fn parse(
    text: &str,
    format: Format,
    dimensions: usize,
    origin: &str,
) -> Result<Vec<ListedBody>, String> {
    let outcome = match text::lines(text).find(|(_, line)| line.len() > MAX_LINE_BYTES) {
        Some((number, _)) => {
            Err((number, format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes")))
        }
        None => match format {
            Format::Csv => csv::parse(text, dimensions),
            Format::Xyz => xyz::parse(text, dimensions),
            Format::Balls => balls::parse(text),
            Format::Stored => stored::read(text, dimensions),
        },
    };
    outcome.map_err(|(line, message)| format!("{origin}:{line}: {message}"))
}

//! Bodies in CSV, with columns found by their headings.

use csv::{ReaderBuilder, StringRecord};

use super::columns::{Column, Rows};
use super::numbers::Numbers;
use super::text::{line_at, lines, quoted};
use super::{LineError, ListedBody, escape};
use crate::limits::MAX_LINE_BYTES;
use crate::snapshot::AXES;

const SEPARATORS: [u8; 5] = *b",;\t| ";

/// How the header of an exported state starts.
const EXPORTED_HEADER: &str = "id,name,species,mass,radius,x,y,";

/// Lines of title and comment that may stand above the header.
const MAX_LINES_ABOVE: usize = 100;

pub(super) fn parse(text: &str, dimensions: usize) -> Result<Vec<ListedBody>, LineError> {
    let (mut line, start, separator) = find_header(text)?;
    let text = &text[start..];
    let mut reader = reader(text, separator);
    let mut record = StringRecord::new();
    reader.read_record(&mut record).map_err(|error| (line, error.to_string()))?;
    let header = record.clone();
    // Spaces around a name are part of it, unless the header shows that they pad the columns.
    let is_padded = header.iter().any(|heading| heading != heading.trim());
    let headings = cells(&header, separator, is_padded);
    let columns = columns(&headings).map_err(|message| (line, message))?;
    let is_optional = |column: &Column| matches!(column, Column::Name | Column::Ignored);
    let needed = columns.iter().rposition(|column| !is_optional(column)).map_or(0, |last| last + 1);
    let numbers =
        if separator == b';' { Numbers::between_semicolons() } else { Numbers::default() };
    let mut rows = Rows::new(columns, dimensions, numbers, escape::from_cell);

    let (first_line, mut counted) = (line, 0);
    let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
    while reader.read_record(&mut record).map_err(|error| (line, error.to_string()))? {
        let begin = record.position().map_or(0, |position| position.byte() as usize);
        let begin = text.len() - text[begin..].trim_start_matches(['\r', '\n']).len();
        line += text.as_bytes()[counted..begin].iter().filter(|&&byte| byte == line_end).count();
        counted = begin;
        let cells = cells(&record, separator, is_padded);
        let filled = cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |at| at + 1);
        let is_comment = filled < needed && text[begin..].starts_with('#');
        if filled == 0 || is_comment || cells == headings {
            continue;
        }
        let is_last = reader.position().byte() as usize == text.len();
        if is_last && cells[filled - 1].contains('\n') && !text.trim_end().ends_with('"') {
            return Err((line, "a quote is opened and never closed".into()));
        }
        if cells.len() < needed || filled > headings.len() {
            let (found, wanted) = (cells.len(), headings.len());
            let hint =
                if found > wanted { "; does a number or a name hold the separator?" } else { "" };
            let message =
                format!("{found} cells, but line {first_line} has {wanted} headings{hint}");
            return Err((line, message));
        }
        rows.push(&cells, line)?;
    }
    rows.finish()
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

fn cells(record: &StringRecord, separator: u8, is_padded: bool) -> Vec<&str> {
    let cells = record.iter().filter(|cell| separator != b' ' || !["", "#"].contains(cell));
    cells
        .map(|cell| match cell.trim() {
            _ if !is_padded => cell,
            cell => cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell),
        })
        .collect()
}

/// The line, offset and separator of the header: of the lines near the top that name an x and a y
/// column, the first that names the most columns.
fn find_header(text: &str) -> Result<(usize, usize, u8), LineError> {
    // The names in an export may look like a better header.
    if text.starts_with(EXPORTED_HEADER) {
        return Ok((1, 0, b','));
    }
    let mut best: Option<(usize, (usize, usize, u8))> = None;
    let mut start = 0;
    for (number, line) in lines(text).take(MAX_LINES_ABOVE + 1) {
        for separator in SEPARATORS {
            let Some(Ok(record)) = reader(line, separator).into_records().next() else { continue };
            let known: Vec<_> =
                record.iter().map(column).filter(|&c| c != Column::Ignored).collect();
            let has_position = (0..2).all(|axis| known.contains(&Column::Position(axis)));
            // A title in words can name x and y too, so spaces yield to any other separator.
            let score = known.len() + if separator == b' ' { 0 } else { MAX_LINE_BYTES };
            if has_position && best.is_none_or(|(most, _)| score > most) {
                best = Some((score, (number, start, separator)));
            }
        }
        start += line.len() + 1;
    }
    best.map(|(_, header)| header).ok_or_else(|| {
        let offset = text.len() - text.trim_start().len();
        let first = lines(&text[offset..]).next().map_or("", |(_, line)| line.trim());
        let message = format!(
            "no header names the columns x and y, as \"x,y,z,vx,vy,vz,mass,radius\" does; the \
             file starts with {}",
            quoted(first)
        );
        (line_at(text, offset), message)
    })
}

/// A heading without its letter case, spaces, punctuation and unit in brackets.
fn bare(heading: &str) -> String {
    let word = heading.split(['(', '[']).next().unwrap_or_default();
    word.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn column(heading: &str) -> Column {
    let word = bare(heading);
    let along = |names: &[&str]| {
        AXES.iter().position(|axis| {
            let rest = word.strip_suffix(axis).or_else(|| word.strip_prefix(axis));
            rest.is_some_and(|rest| names.contains(&rest))
        })
    };
    match word.as_str() {
        "id" => Column::Id,
        "time" => Column::Time,
        "name" => Column::Name,
        "species" | "type" => Column::Species,
        "mass" | "m" => Column::Mass,
        "radius" | "r" => Column::Radius,
        "fixed" => Column::Fixed,
        "bounces" => Column::Bounces,
        _ => (along(&["", "pos", "position"]).map(Column::Position))
            .or_else(|| along(&["v", "vel", "velocity"]).map(Column::Velocity))
            .unwrap_or(Column::Ignored),
    }
}

fn columns(headings: &[&str]) -> Result<Vec<Column>, String> {
    let mut columns: Vec<Column> = headings.iter().map(|heading| column(heading)).collect();
    // Beside the full heading, a short or loose one means something else, such as r for red.
    for (loose, full) in [("m", "mass"), ("r", "radius"), ("type", "species")] {
        if headings.iter().any(|heading| bare(heading) == full) {
            let found = headings.iter().zip(&mut columns).filter(|(word, _)| bare(word) == loose);
            found.for_each(|(_, column)| *column = Column::Ignored);
        }
    }
    let mut seen = Vec::new();
    for &column in columns.iter().filter(|&&column| column != Column::Ignored) {
        if seen.contains(&column) {
            return Err(format!("two columns give {}", column.heading()));
        }
        seen.push(column);
    }
    // Passing over a misspelt heading would lose a column without a word.
    let missing = [Column::Species, Column::Mass, Column::Radius, Column::Fixed, Column::Bounces];
    for wanted in missing.into_iter().filter(|column| !seen.contains(column)).map(Column::heading) {
        if let Some(word) = headings.iter().find(|h| strsim::osa_distance(&bare(h), wanted) == 1) {
            return Err(format!("unknown column {}; did you mean {wanted:?}?", quoted(word)));
        }
    }
    Ok(columns)
}

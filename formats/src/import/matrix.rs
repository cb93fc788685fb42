//! The matrix of particle life as text to copy and paste.

use super::text::{lines, quoted, too_large};
use crate::limits::{MAX_MAGNITUDE, MAX_PASTED_BYTES};

/// The key of `[life]`, with every digit.
pub fn to_text(rows: &[Vec<f64>]) -> String {
    let lines: String = rows.iter().map(|row| format!("    {row:?},\n")).collect();
    format!("matrix = [\n{lines}]\n")
}

/// Reads rows in brackets, as TOML, JSON and Python have them, or a row a line, as from a
/// spreadsheet.
pub fn parse(text: &str, species: usize) -> Result<Vec<Vec<f64>>, String> {
    if text.len() > MAX_PASTED_BYTES {
        return Err(too_large("the text", MAX_PASTED_BYTES as u64));
    }
    let lines: Vec<&str> = lines(text.trim_start_matches('\u{feff}'))
        .map(|(_, line)| line.split('#').next().unwrap_or_default())
        .collect();
    let text = lines.join("\n");
    let rows: Vec<String> = match text.contains("[[") || text.contains('=') {
        true => bracketed_rows(&text),
        false => lines.iter().map(|line| with_decimal_points(line)).collect(),
    };
    let rows = rows.iter().map(|row| numbers(row)).collect::<Result<Vec<_>, _>>()?;
    let rows: Vec<Vec<f64>> = rows.into_iter().filter(|row| !row.is_empty()).collect();
    if rows.len() != species {
        return Err(format!("it has {} rows, and the scene has {species} species", rows.len()));
    }
    match rows.iter().position(|row| row.len() != species) {
        Some(row) => Err(format!("row {} has {} numbers, not {species}", row + 1, rows[row].len())),
        None => Ok(rows),
    }
}

/// What is inside each innermost pair of brackets, after the `=` if there is one.
fn bracketed_rows(text: &str) -> Vec<String> {
    let value = text.rsplit_once('=').map_or(text, |(_, value)| value);
    value.split('[').filter_map(|part| Some(part.split_once(']')?.0.into())).collect()
}

/// Where tabs or semicolons separate the cells, a comma is a decimal point.
fn with_decimal_points(line: &str) -> String {
    let has_cells = line.trim().contains(['\t', ';']) && !line.contains('[');
    if has_cells { line.replace(',', ".") } else { line.into() }
}

fn numbers(row: &str) -> Result<Vec<f64>, String> {
    let words = row.split(|it: char| it.is_whitespace() || ",;[]".contains(it));
    let number = |word: &str| {
        let number = word.replace('−', "-").parse::<f64>().ok();
        let number = number.filter(|number| number.abs() <= MAX_MAGNITUDE);
        number.ok_or_else(|| format!("{} is not a number", quoted(word)))
    };
    words.filter(|word| !word.is_empty()).map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_is_read_as_people_paste_it() {
        let rows = vec![vec![0.5, -1.0], vec![0.0, 0.25]];
        for text in [
            &to_text(&rows),
            "[life]\nmatrix = [\n  [0.5, -1], # red\n  [0, 0.25],\n]",
            "[[0.5,-1],[0,0.25]]",
            "matrix=[\n[0.5,-1],\n[0,0.25]]",
            "[\n\t[0.5, -1],\n\t[0, 0.25]\n]",
            "array([[ 0.5 , -1.  ],\n       [ 0.  ,  0.25]])",
            "0.5\t-1.0\r\n0.0\t0.25\r\n\r\n",
            "\u{feff}0,5;−1\n0;0,25",
            "0.5, -1\r0, 0.25",
        ] {
            assert_eq!(parse(text, 2).as_ref(), Ok(&rows), "{text}");
        }
        let exact = vec![vec![0.1 + 0.2]];
        assert_eq!(parse(&to_text(&exact), 1), Ok(exact));
    }

    #[test]
    fn what_is_no_such_matrix_is_refused_with_its_cause() {
        for (text, message) in [
            ("1 2\n3 4\n5 6", "it has 3 rows, and the scene has 2 species"),
            ("1 2\n3", "row 2 has 1 numbers, not 2"),
            ("1 nan\n3 4", "\"nan\" is not a number"),
        ] {
            assert_eq!(parse(text, 2).unwrap_err(), message);
        }
    }
}

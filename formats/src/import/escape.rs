//! Keeping users' names as text in CSV and XYZ, and getting them back.

use std::borrow::Cow;

use crate::printable::{is_control, replace};

/// A spreadsheet runs a cell that starts with one of these, but for the apostrophe that stops it.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// Text that a spreadsheet will not run.
pub(super) fn to_literal(text: &str) -> Cow<'_, str> {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}").into() } else { text.into() }
}

pub(super) fn from_literal(cell: &str) -> Cow<'_, str> {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(cell).into()
}

/// A CSV cell that neither a spreadsheet nor a terminal will run. CSV has no escapes, so text with
/// control characters other than tabs and line feeds is an apostrophe and then percent-encoded.
pub(crate) fn to_cell(text: &str) -> Cow<'_, str> {
    if has_control(text) { encoded_cell(text).into() } else { to_literal(text) }
}

/// Like [`to_cell`], for a column whose cells are trimmed when they are read.
pub(crate) fn to_trimmed_cell(text: &str) -> Cow<'_, str> {
    if text.trim() != text { encoded_cell(text).into() } else { to_cell(text) }
}

/// Undoes both. Any other cell is the text that it seems to be.
pub(super) fn from_cell(cell: &str) -> Cow<'_, str> {
    let decoded = cell.strip_prefix('\'').map(from_word);
    decoded.filter(|text| to_trimmed_cell(text) == cell).unwrap_or_else(|| from_literal(cell))
}

fn has_control(text: &str) -> bool {
    text.contains(|character| is_control(character) && !matches!(character, '\t' | '\n'))
}

fn encoded_cell(text: &str) -> String {
    // After the apostrophe, a dash would mark a literal.
    format!("'{}", percent_encoded(text, "_."))
}

/// Text as one field of XYZ or OBJ: percent-encoded, and a dash if it is empty.
pub(crate) fn to_word(text: &str) -> Cow<'_, str> {
    match text {
        "" => "-".into(),
        "-" => "%2D".into(),
        _ => percent_encoded(text, "_-."),
    }
}

/// Leaves letters, digits and the `plain` characters as they are.
fn percent_encoded<'a>(text: &'a str, plain: &str) -> Cow<'a, str> {
    replace(
        text,
        |character| !character.is_alphanumeric() && !plain.contains(character),
        |character| character.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
    )
}

/// Undoes percent-encoding. A dash alone is no text.
pub(super) fn from_word(word: &str) -> Cow<'_, str> {
    if word == "-" {
        return "".into();
    }
    let mut pieces = word.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece.get(..2).filter(|pair| pair.bytes().all(|b| b.is_ascii_hexdigit()));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8(bytes).map_or(word.into(), Cow::from)
}

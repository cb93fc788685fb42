//! Keeping users' names as text in CSV and XYZ, and getting them back.

use std::borrow::Cow;

/// A spreadsheet runs a cell that starts with one of these, but for the apostrophe that stops it.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// A CSV cell that a spreadsheet will not run.
pub(crate) fn to_cell(text: &str) -> Cow<'_, str> {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}").into() } else { text.into() }
}

pub(super) fn from_cell(cell: &str) -> Cow<'_, str> {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(cell).into()
}

/// Text as one field of XYZ or OBJ: percent-encoded, and a dash if it is empty.
pub(crate) fn to_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    match text {
        "" => "-".into(),
        "-" => "%2D".into(),
        _ if text.chars().all(is_plain) => text.into(),
        _ => {
            let encoded = |c: char| -> String {
                c.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")).collect()
            };
            text.chars()
                .map(|c| if is_plain(c) { c.into() } else { encoded(c) })
                .collect::<String>()
                .into()
        }
    }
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

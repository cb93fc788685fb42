//! Keeping the control characters in users' text from acting on a terminal.

use std::borrow::Cow;

/// C0, DEL and C1, and the characters that reorder a line of text.
pub(crate) fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text on one line, with escapes such as `\n` and `\u{1b}` for its control characters.
pub fn line(text: &str) -> Cow<'_, str> {
    replace(text, is_control, |character| character.escape_default().to_string())
}

/// The same JSON, with escapes for the control characters that its writer leaves in strings.
pub fn json(text: &str) -> Cow<'_, str> {
    replace(text, needs_escape, |character| format!("\\u{:04x}", u32::from(character)))
}

/// The same TOML, with escapes for the control characters that its writer leaves in strings.
pub fn toml(text: String) -> String {
    if !text.contains(needs_escape) {
        return text;
    }
    // A string in single quotes takes no escapes. A JSON string is a TOML string that does.
    let mut strings = Vec::new();
    if let Ok(root) = toml::de::DeTable::parse(&text) {
        list_strings(&toml::de::DeValue::Table(root.into_inner()), 0..0, &mut strings);
    }
    strings.sort_by_key(|(span, _)| span.start);
    let (mut quoted, mut done) = (String::new(), 0);
    for (span, string) in strings {
        quoted += &text[done..span.start];
        quoted += &serde_json::Value::from(string).to_string();
        done = span.end;
    }
    json(&(quoted + &text[done..])).into_owned()
}

type Span = std::ops::Range<usize>;

/// Finds the keys and values that need escapes.
fn list_strings(value: &toml::de::DeValue, span: Span, found: &mut Vec<(Span, String)>) {
    use toml::de::DeValue;
    match value {
        DeValue::String(text) if text.contains(needs_escape) => {
            found.push((span, text.to_string()))
        }
        DeValue::Array(items) => {
            items.iter().for_each(|item| list_strings(item.get_ref(), item.span(), found));
        }
        DeValue::Table(table) => {
            for (key, item) in table {
                list_strings(&DeValue::String(key.get_ref().clone()), key.span(), found);
                list_strings(item.get_ref(), item.span(), found);
            }
        }
        _ => {}
    }
}

fn needs_escape(character: char) -> bool {
    character != '\n' && is_control(character)
}

pub(crate) fn replace(
    text: &str,
    is_replaced: impl Fn(char) -> bool,
    replacement: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&is_replaced) {
        return text.into();
    }
    let mut replaced = String::new();
    for character in text.chars() {
        if is_replaced(character) {
            replaced += &replacement(character);
        } else {
            replaced.push(character);
        }
    }
    replaced.into()
}

/// Users' text as messages quote it: escaped, and cut if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

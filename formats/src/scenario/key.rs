//! The keys that a table may hold. Each reader lists its own, and dotted keys follow those lists.

use super::fault::{Checked, Fault};

/// More than any key of a scenario has.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// Leaving it out means that there is none, so removing it twice is no mistake.
    pub is_optional: bool,
}

/// The keys of one table, in parts that several tables may share.
pub(super) type KeyLists = &'static [&'static [Key]];

/// What a key holds, as far as setting a part of it needs to know.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Value,
    /// The user's own text, in which no word has a special meaning.
    Text,
    /// A number for each axis. Default: zeros.
    Vector,
    /// One value for all axes or one for each, and the word that is its default.
    PerAxis(Option<&'static str>),
    /// One number for all pairs of species or one for each, and its default.
    PerPair(f64),
    Table(KeyLists),
    Tables(KeyLists),
}

impl Key {
    pub const fn new(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, is_optional: false }
    }

    pub const fn value(name: &'static str) -> Self {
        Self::new(name, Kind::Value)
    }

    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// The key that a path from the top of `table` ends at, if it ends at a known one.
    pub fn find(table: KeyLists, path: &[String]) -> Option<Self> {
        let (name, rest) = path.split_first()?;
        let key = *table.iter().copied().flatten().find(|key| key.name == name)?;
        match (key.kind, rest) {
            (_, []) => Some(key),
            (Kind::Table(inner), rest) | (Kind::Tables(inner), [_, rest @ ..]) => {
                Self::find(inner, rest)
            }
            _ => None,
        }
    }
}

/// The steps of a dotted key. Double quotes keep the dots in a name.
pub(super) fn split(key: &str) -> Checked<Vec<String>> {
    let mut steps = vec![String::new()];
    let mut is_quoted = false;
    for letter in key.chars() {
        match letter {
            '"' => is_quoted = !is_quoted,
            '.' if !is_quoted => steps.push(String::new()),
            _ => steps.last_mut().expect("never empty").push(letter),
        }
    }
    if is_quoted || steps.len() > MAX_STEPS || steps.iter().any(String::is_empty) {
        return Err(Fault::sentence("expected a dotted key such as group.0.count"));
    }
    Ok(steps)
}

pub(super) fn names(keys: &[Key]) -> impl Iterator<Item = &'static str> + Clone {
    keys.iter().map(|key| key.name)
}

//! A mistake in a scenario and the key that it belongs to. Its line is looked up only on failure.

use toml::de::{DeTable, DeValue};

use crate::import::text::line_at;
use crate::{printable, spelling};

pub(super) type Checked<T> = Result<T, Fault>;

#[derive(Debug)]
pub(super) struct Fault {
    /// Keys and list positions, from the top.
    pub path: Vec<String>,
    message: String,
    /// Whether the message is a predicate that needs the path as its subject.
    needs_subject: bool,
}

impl Fault {
    /// What is wrong with a value, as in "must be above 0".
    pub fn value(predicate: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: predicate.into(), needs_subject: true }
    }

    /// A message that stands on its own.
    pub fn sentence(message: impl Into<String>) -> Self {
        Self { needs_subject: false, ..Self::value(message) }
    }

    /// A `word` that is not among the `known` ones.
    pub fn unknown<S: AsRef<str>>(
        kind: &str,
        word: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::sentence(spelling::unknown(kind, word, known))
    }

    /// Puts the fault under a key or a list position.
    pub fn at(mut self, step: impl ToString) -> Self {
        self.path.insert(0, step.to_string());
        self
    }

    /// Puts the fault under a dotted path of plain keys.
    pub fn under(self, path: &str) -> Self {
        path.rsplit('.').fold(self, Self::at)
    }

    pub fn describe(&self) -> String {
        let subject = if self.needs_subject { self.path.join(".") + " " } else { String::new() };
        printable::line(&(subject + &self.message)).into_owned()
    }

    /// For a table that has no lines to point at.
    pub fn describe_with_key(&self) -> String {
        if self.needs_subject || self.path.is_empty() {
            return self.describe();
        }
        format!("{}: {}", printable::line(&self.path.join(".")), self.describe())
    }

    /// The line of the key, or of the innermost table around it that the text has.
    pub fn line_in(&self, text: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
        let (mut value, mut offset) = (&root, None);
        for step in &self.path {
            let position = step.parse::<usize>().ok().filter(|_| value.is_array());
            let inner = position.map_or_else(|| value.get(step.as_str()), |index| value.get(index));
            let Some(inner) = inner else { break };
            (value, offset) = (inner.get_ref(), Some(inner.span().start));
        }
        offset.map(|offset| line_at(text, offset))
    }
}

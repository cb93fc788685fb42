//! A mistake in a scenario and the key that it belongs to. Its line is looked up only on failure.

use toml::de::{DeTable, DeValue};

use crate::import::text::{line_at, quoted};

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

    /// A `word` that is not among the `known` ones, with the nearest of them.
    pub fn unknown<S: AsRef<str>>(
        kind: &str,
        word: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let typed: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
        let mut choices: Vec<(usize, S)> = known
            .into_iter()
            .map(|choice| {
                let lowered = choice.as_ref().to_lowercase();
                let is_related = lowered.len().min(typed.len()) > 2
                    && (lowered.contains(&typed) || typed.contains(&lowered));
                let distance = strsim::osa_distance(&typed, &lowered);
                (if is_related { distance.min(2) } else { distance }, choice)
            })
            .collect();
        let mut message = format!("unknown {kind} {}", quoted(word));
        let all: Vec<&str> = choices.iter().take(25).map(|(_, choice)| choice.as_ref()).collect();
        let all = (all.len() < 25).then(|| all.join(", "));
        choices.sort_by_key(|(distance, _)| *distance);
        if let Some((distance, nearest)) = choices.first() {
            message += &format!("; did you mean {}?", quoted(nearest.as_ref()));
            if let Some(all) = all.filter(|_| *distance > 2 && choices.len() > 1) {
                message += &format!(" The choices are: {all}");
            }
        }
        Self::sentence(message)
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
        if self.needs_subject {
            format!("{} {}", self.path.join("."), self.message)
        } else {
            self.message.clone()
        }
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

//! A scenario's text and overrides, and which of them an error points at.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::fault::{Checked, Fault};
use super::key::split;
use super::read::Origin;
use super::{Action, Input, Scenario, ScenarioError, check, dotted, read};
use crate::import::text::{self, line_at};
use crate::limits::MAX_SCENARIO_BYTES;
use crate::platform::has_memory_for;

/// Less than `[[body]]` tables were measured to take, so that no text that fits is refused.
const BYTES_PER_TABLE: u64 = 1000;
const BYTES_PER_KEY: u64 = 400;

pub(super) struct Source<'a> {
    /// What errors call it.
    name: String,
    text: Cow<'a, str>,
    pub origin: Origin<'a>,
    /// Those that were read for it so far: its own, and those that it names.
    files: RefCell<Vec<PathBuf>>,
}

impl<'a> Source<'a> {
    pub fn file(path: &'a Path) -> Result<Self, ScenarioError> {
        Ok(Self {
            name: path.display().to_string(),
            text: text::read_file(path, MAX_SCENARIO_BYTES).map_err(ScenarioError)?.into(),
            origin: Origin::User { folder: path.parent().unwrap_or(Path::new("")) },
            files: vec![path.to_owned()].into(),
        })
    }

    pub fn text(text: &'a str) -> Self {
        Self {
            name: "scenario".into(),
            text: text.into(),
            origin: Origin::User { folder: Path::new("") },
            files: RefCell::default(),
        }
    }

    /// For a table that a program built.
    pub fn without_text(folder: &'a Path) -> Self {
        Self { origin: Origin::User { folder }, ..Self::text("") }
    }

    pub fn named(self, path: &Path) -> Self {
        Self { name: path.display().to_string(), ..self }
    }

    pub fn stored(text: &'a str) -> Self {
        Self { origin: Origin::Stored, ..Self::text(text) }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Table) -> Checked<T>) -> Result<T, ScenarioError> {
        let root = self.table()?;
        self.note_files(&root);
        read(&root).map_err(|fault| self.error(&fault))
    }

    pub fn scenario(&self, overrides: &[String]) -> Result<Scenario, ScenarioError> {
        if let Origin::User { .. } = self.origin {
            self.check_memory()?;
        }
        self.with_overrides(self.table()?, overrides)
    }

    pub fn with_overrides(
        &self,
        mut root: Table,
        overrides: &[String],
    ) -> Result<Scenario, ScenarioError> {
        let mut overridden: Vec<(Vec<String>, &String)> = Vec::new();
        let mut first_inputs: Vec<(Input, &String)> = Vec::new();
        for assignment in overrides {
            let attribute = |fault| override_error(assignment, &fault);
            let (key, value) = dotted::assignment(assignment).map_err(attribute)?;
            let steps = split(key).map_err(attribute)?;
            if dotted::is_in_generated_matrix(&root, &steps) {
                // The rows exist only once the run starts; an input at 0 comes before any force.
                let action = Action::Set { key: key.to_owned(), value };
                first_inputs.push((Input::once(0.0, action), assignment));
            } else {
                overridden.push((
                    dotted::assign(&mut root, &steps, value).map_err(attribute)?,
                    assignment,
                ));
            }
        }
        self.note_files(&root);
        let outcome = read::scenario(&root, self.origin).and_then(|mut scenario| {
            let scripted = scenario.inputs.len();
            for (index, (input, assignment)) in first_inputs.into_iter().enumerate() {
                overridden.push((vec!["input".into(), (scripted + index).to_string()], assignment));
                scenario.inputs.push(input);
            }
            check::scenario(&mut scenario)?;
            if let Origin::User { .. } = self.origin {
                check::new_run(&scenario)?;
            }
            Ok(scenario)
        });
        drop(root);
        outcome.map_err(|fault| {
            let is_cause = |path: &[String]| path.iter().zip(&fault.path).all(|(a, b)| a == b);
            match overridden.iter().rfind(|(path, _)| is_cause(path)) {
                Some((_, assignment)) => override_error(assignment, &fault),
                None => self.error(&fault),
            }
        })
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.files.into_inner()
    }

    /// A key that names a file is called `path`, in whichever table it is.
    fn note_files(&self, table: &Table) {
        let Origin::User { folder } = self.origin else { return };
        for (key, value) in table {
            match value {
                Value::String(path) if key == "path" => {
                    self.files.borrow_mut().push(folder.join(path))
                }
                Value::Table(inner) => self.note_files(inner),
                Value::Array(items) => {
                    items
                        .iter()
                        .filter_map(Value::as_table)
                        .for_each(|inner| self.note_files(inner));
                }
                _ => {}
            }
        }
    }

    /// Refuses a text with more tables and keys than fit in memory once parsed.
    fn check_memory(&self) -> Result<(), ScenarioError> {
        let lines = self.text.lines().filter_map(|line| line.split('#').next());
        let (mut tables, mut keys) = (0, 0);
        for line in lines {
            tables += (line.matches("[[").count() + line.matches('{').count()) as u64;
            keys += line.matches('=').count() as u64;
        }
        let bytes = tables * BYTES_PER_TABLE + keys * BYTES_PER_KEY;
        if has_memory_for(bytes) {
            return Ok(());
        }
        Err(ScenarioError(format!(
            "{}: there is not enough memory for its {tables} tables, which need over {} MB; bodies \
             take far less as CSV, in a group with layout = \"file\"",
            self.name,
            bytes / 1_000_000
        )))
    }

    fn table(&self) -> Result<Table, ScenarioError> {
        self.text.parse().map_err(|error: toml::de::Error| {
            let line = line_at(&self.text, error.span().map_or(0, |span| span.start));
            let found = text::quoted(self.text.lines().nth(line - 1).unwrap_or_default().trim());
            ScenarioError(format!("{}:{line}: {} in {found}", self.name, error.message()))
        })
    }

    fn error(&self, fault: &Fault) -> ScenarioError {
        let line = fault.line_in(&self.text).map(|line| format!(":{line}")).unwrap_or_default();
        let message =
            if self.text.is_empty() { fault.describe_with_key() } else { fault.describe() };
        ScenarioError(format!("{}{line}: {message}", self.name))
    }
}

pub(super) fn override_error(assignment: &str, fault: &Fault) -> ScenarioError {
    ScenarioError(format!("{assignment}: {}", fault.describe()))
}

//! A scenario that is still to be read: a file, or the table that a program built in its place.

use std::path::PathBuf;

use toml::{Table, Value};

use super::source::Source;
use super::values::REMOVE;
use super::{Scenario, ScenarioError, dotted};

#[derive(Clone, Debug)]
pub struct Document {
    pub content: Content,
    /// Where relative paths start, if that is not this process's working directory.
    pub directory: PathBuf,
}

#[derive(Clone, Debug)]
pub enum Content {
    File(PathBuf),
    Table(Table),
}

impl Document {
    pub fn file(path: PathBuf) -> Self {
        Self { content: Content::File(path), directory: PathBuf::new() }
    }

    /// The file, as messages call it.
    pub fn path(&self) -> Option<&PathBuf> {
        if let Content::File(path) = &self.content { Some(path) } else { None }
    }

    /// The scenario, and the files that were read for it.
    pub fn read(self, overrides: &[String]) -> Result<(Scenario, Vec<PathBuf>), ScenarioError> {
        match self.content {
            Content::File(path) => {
                let full_path = self.directory.join(&path);
                let source = Source::file(&full_path)?.named(&path);
                Ok((source.scenario(overrides)?, source.into_files()))
            }
            Content::Table(table) => {
                let source = Source::without_text(&self.directory);
                Ok((source.with_overrides(table, overrides)?, source.into_files()))
            }
        }
    }
}

/// What to type after `KEY=` for this value, or to take the key away. Text has quotes only where it
/// would be misread without them.
pub fn override_text(value: Option<&Value>) -> String {
    let Some(value) = value else { return REMOVE.to_owned() };
    let reads_back = |text: &&str| {
        !text.is_empty() && dotted::assignment(&format!("={text}")).is_ok_and(|it| it.1 == *value)
    };
    value.as_str().filter(reads_back).map_or_else(|| value.to_string(), str::to_owned)
}

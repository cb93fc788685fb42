//! Scenarios: TOML text, parsed once into validated types.

mod input;
mod rules;
mod schema;

use std::path::Path;

pub use input::*;
pub use rules::*;
pub use schema::*;

/// Why a scenario, or a change to one, was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ScenarioError(pub String);

impl Scenario {
    /// Reads a scenario file, with `KEY=VALUE` overrides as `--set` takes them.
    pub fn load(_path: &Path, _overrides: &[String]) -> Result<Self, ScenarioError> {
        todo!()
    }

    /// Reads a scenario from text.
    pub fn parse(_text: &str) -> Result<Self, ScenarioError> {
        todo!()
    }

    /// Text that parses back to an equal scenario.
    pub fn to_toml(&self) -> String {
        todo!()
    }
}

impl Rules {
    pub fn parse(_text: &str, _dimensions: usize) -> Result<Self, ScenarioError> {
        todo!()
    }

    pub fn to_toml(&self, _dimensions: usize) -> String {
        todo!()
    }
}

impl Input {
    /// Reads a list of `[[input]]` tables.
    pub fn parse_list(_text: &str, _dimensions: usize) -> Result<Vec<Self>, ScenarioError> {
        todo!()
    }

    /// One `[[input]]` table.
    pub fn to_toml(&self, _dimensions: usize) -> String {
        todo!()
    }
}

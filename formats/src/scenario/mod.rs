//! Scenarios: TOML text, parsed once into validated types.

// A module imports only those above it.
mod color;
mod fault;
mod key;
mod physics;
mod region;
mod wall;

mod bodies;

mod rules;

mod values;

mod input;

mod schema;

mod choices;

pub mod view;

mod read;
mod write;

mod dotted;

mod change;
mod integrator;
mod segments;

mod configure;

mod check;
mod file_warnings;

mod source;
mod validate;

mod balls;
mod document;
mod imported;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use bodies::*;
pub use document::{Content, Document, override_text};
use fault::Fault;
pub use file_warnings::FileWarning;
pub use imported::{Import, Imported};
pub use physics::Physics;
pub use region::*;
use view::ViewChanges;

pub use input::*;
use read::{Context, INPUT_LIST_KEY, MeshFinder, RULE_KEYS, SCENARIO_KEYS};
pub use rules::*;
pub use schema::*;
pub use segments::{Segment, Segments, StepClock};
use source::Source;
use values::Keys;
pub use wall::*;
use write::Meshes;

use crate::mesh::Mesh;

/// Why a scenario, or a change to one, was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ScenarioError(#[doc(hidden)] pub String);

impl From<Fault> for ScenarioError {
    fn from(fault: Fault) -> Self {
        Self(fault.describe())
    }
}

impl Scenario {
    /// Reads a scenario file, with overrides such as `"run.duration=5"`.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self, ScenarioError> {
        Source::file(path)?.scenario(overrides)
    }

    /// Like [`Self::load`], with the files that were read, which an output must not replace.
    #[doc(hidden)]
    pub fn load_with_files(
        path: &Path,
        overrides: &[String],
    ) -> Result<(Self, Vec<PathBuf>), ScenarioError> {
        Document::file(path.to_owned()).read(overrides)
    }

    /// Reads a scenario from text. Paths in it start from the working directory.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        Self::parse_with(text, &[])
    }

    /// Like [`Self::parse`], with overrides as [`Self::load`] takes them.
    pub fn parse_with(text: &str, overrides: &[String]) -> Result<Self, ScenarioError> {
        Source::text(text).scenario(overrides)
    }

    /// Changes settings by their dotted keys, as in `["run.dt=0.01", "gravity.g=1"]`. A value is
    /// TOML, and `none` removes a key. All are checked together, and on an error none is applied.
    ///
    /// They apply to the text of [`Self::to_toml`], in which defaults are written out.
    pub fn set(
        &mut self,
        assignments: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), ScenarioError> {
        let overrides: Vec<String> = assignments.into_iter().map(|it| it.as_ref().into()).collect();
        let mut changed = Source::text("")
            .with_overrides(write::scenario_table(&self.validated()?), &overrides)?;
        changed.keep_sources_of(self);
        *self = changed;
        Ok(())
    }

    /// Text that parses back to an equal scenario, and needs no other file.
    pub fn to_toml(&self) -> String {
        crate::printable::toml(write::scenario_table(self).to_string())
    }

    /// The keys of [`Self::to_toml`].
    #[doc(hidden)]
    pub fn to_table(&self) -> toml::Table {
        write::scenario_table(self)
    }

    /// The text for a recording, whose preamble holds the physics version.
    pub(crate) fn to_stored(&self) -> String {
        let mut table = write::scenario_table(self);
        table.retain(|key, _| key != "physics");
        table.to_string()
    }

    /// Reads the scenario of a recording.
    pub(crate) fn from_stored(text: &str, physics: Physics) -> Result<Self, ScenarioError> {
        let mut scenario = Source::stored(text).scenario(&[])?;
        scenario.run.physics = Some(physics);
        Ok(scenario)
    }

    /// Checks a scenario that was changed in code, and returns it as parsing its text would.
    #[doc(hidden)]
    pub fn validated(&self) -> Result<Self, ScenarioError> {
        Ok(validate::scenario(self)?)
    }

    /// The checks that a scenario from a recording is spared. Resolved defaults make them stricter.
    #[doc(hidden)]
    pub fn check_new_run(&self) -> Result<(), ScenarioError> {
        Ok(check::new_run(self)?)
    }

    /// The mesh with this [`Mesh::key`], among those of its walls and its inputs.
    pub(crate) fn mesh(&self, key: &str) -> Option<Arc<Mesh>> {
        let included = |input: &Input| match &input.action {
            Action::Set { value, .. } => read::included_mesh(value, key).map(Arc::new),
            _ => None,
        };
        self.rules.mesh(key).or_else(|| self.inputs.iter().find_map(included))
    }

    /// The position of the earliest input that the check before a run refuses.
    pub(crate) fn first_refused_input(&self) -> Option<usize> {
        match &check::scenario(&mut self.clone()).err()?.path[..] {
            [list, position, ..] if list == "input" => position.parse().ok(),
            _ => None,
        }
    }
}

#[cfg(target_family = "wasm")]
impl serde::Serialize for Scenario {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        (self.to_stored(), self.run.physics().number()).serialize(out)
    }
}

#[cfg(target_family = "wasm")]
impl<'de> serde::Deserialize<'de> for Scenario {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (text, physics) = <(String, u32)>::deserialize(from)?;
        Self::from_stored(&text, Physics::from_number(physics)).map_err(serde::de::Error::custom)
    }
}

impl Rules {
    pub fn parse(text: &str, dimensions: usize) -> Result<Self, ScenarioError> {
        Self::from_stored(text, dimensions, &|_| None)
    }

    pub fn to_toml(&self, dimensions: usize) -> String {
        write::rules_table(self, dimensions, Meshes::Whole).to_string()
    }

    /// Reads rules of a recording, whose scenario holds the meshes.
    pub(crate) fn from_stored(
        text: &str,
        dimensions: usize,
        find: MeshFinder,
    ) -> Result<Self, ScenarioError> {
        let source = Source::stored(text);
        let context = Context::new(dimensions, source.origin);
        source.read(|root| read::rules(Keys::of_table(root, &[RULE_KEYS])?, context, &[], find))
    }

    pub(crate) fn to_stored(&self, dimensions: usize) -> String {
        write::rules_table(self, dimensions, Meshes::ByKey).to_string()
    }

    /// The walls after a `set` input that a run has applied.
    pub fn walls_after(&self, action: &Action, dimensions: usize) -> Option<Vec<MeshWall>> {
        let Action::Set { key, value } = action else { return None };
        action
            .changes_walls()
            .then(|| change::set(self, key, value, dimensions).ok())?
            .map(|it| it.walls)
    }

    /// The rules after a `set` input. A matrix generator is left for the caller to run.
    pub fn with_setting(
        &self,
        key: &str,
        value: &toml::Value,
        run: &Run,
        dimensions: usize,
    ) -> Result<Self, ScenarioError> {
        Ok(check::setting(self, key, value, run, dimensions)?)
    }

    /// Fails unless they suit a `[run]` that has just changed.
    pub fn check_run(&self, run: &Run, dimensions: usize) -> Result<(), ScenarioError> {
        Ok(check::new_settings(self, run, dimensions)?)
    }

    /// The rules after an `add_species` input, with zeros in the matrix for the new species.
    pub fn with_species(&self, species: &Species) -> Result<Self, ScenarioError> {
        Ok(change::add_species(self, species)?)
    }
}

impl Input {
    /// Reads a list of `[[input]]` tables.
    pub fn parse_list(text: &str, dimensions: usize) -> Result<Vec<Self>, ScenarioError> {
        Self::list_from(&Source::text(text), dimensions)
    }

    /// Reads the `[[input]]` tables of a recording.
    pub(crate) fn from_stored(text: &str, dimensions: usize) -> Result<Vec<Self>, ScenarioError> {
        Self::list_from(&Source::stored(text), dimensions)
    }

    /// Reads a file of `[[input]]` tables, and lists the files that were read.
    pub fn load_list(
        path: &Path,
        dimensions: usize,
    ) -> Result<(Vec<Self>, Vec<PathBuf>), ScenarioError> {
        let source = Source::file(path)?;
        Ok((Self::list_from(&source, dimensions)?, source.into_files()))
    }

    fn list_from(source: &Source, dimensions: usize) -> Result<Vec<Self>, ScenarioError> {
        let context = Context::new(dimensions, source.origin);
        source.read(|root| read::inputs(Keys::of_table(root, &[&[INPUT_LIST_KEY]])?, context))
    }

    /// Reads one input from its keys.
    pub fn from_table(table: &toml::Table, dimensions: usize) -> Result<Self, ScenarioError> {
        let context = Context::new(dimensions, Source::text("").origin);
        Ok(read::input(table, context).map_err(|fault| fault.at("input"))?)
    }

    /// Checks an input that was built in code, and returns it as a recording will give it back.
    pub fn validated(&self, dimensions: usize) -> Result<Self, ScenarioError> {
        Ok(Self::from_stored(&self.to_toml(dimensions), dimensions)?.remove(0))
    }

    /// One `[[input]]` table.
    pub fn to_toml(&self, dimensions: usize) -> String {
        write::inputs_table(std::slice::from_ref(self), dimensions).to_string()
    }
}

impl Action {
    /// The `set` action for a `KEY=VALUE` override.
    pub fn from_assignment(assignment: &str) -> Result<Self, ScenarioError> {
        dotted::assignment(assignment)
            .and_then(|(key, value)| read::set_action(key, value, Source::text("").origin))
            .map_err(|fault| source::override_error(assignment, &fault))
    }

    pub fn changes_walls(&self) -> bool {
        matches!(self, Self::Set { key, .. } if key::split(key).is_ok_and(|steps| steps[0] == "wall"))
    }
}

impl Configuration {
    /// Adds a `KEY=VALUE` override if it is for `[run]` or `[record]`, and returns whether it is.
    pub fn assign(&mut self, assignment: &str) -> Result<bool, ScenarioError> {
        configure::assign(self, assignment)
            .map_err(|fault| source::override_error(assignment, &fault))
    }
}

impl ViewChanges {
    /// Reads the `[view]` of a file, which may be a whole scenario.
    pub fn load(path: &Path) -> Result<Self, ScenarioError> {
        Source::file(path)?.read(|root| {
            if !root.contains_key("view") {
                return Err(Fault::sentence("there is no [view] table"));
            }
            Keys::of_table(root, SCENARIO_KEYS)?.required("view", view::checked).map(Self)
        })
    }
}

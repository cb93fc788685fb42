//! Options that several commands share.

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::Instant;
use crate::{Error, Export, Recording, Scenario};

#[derive(Args)]
pub struct ScenarioFile {
    /// The scenario, in TOML
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    /// Change a setting, such as run.duration=5; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl ScenarioFile {
    pub fn load(&self) -> Result<Scenario, Error> {
        Ok(Scenario::load(&self.path, &self.set)?)
    }
}

/// A part of a recording.
#[derive(Args)]
pub struct Selection {
    /// Start at this time
    #[arg(long, value_name = "T", value_parser = Instant::parse)]
    from: Option<Instant>,
    /// Stop after this time
    #[arg(long, value_name = "T", value_parser = Instant::parse)]
    to: Option<Instant>,
    /// Keep only this body, by name or id; may be repeated
    #[arg(long, value_name = "BODY")]
    body: Vec<String>,
}

impl Selection {
    pub fn narrow(&self, mut export: Export, recording: &Recording) -> Export {
        if self.from.is_some() || self.to.is_some() {
            // An unfinished run may have events after its last frame, and `--to end` keeps them.
            let to = self.to.map_or(f64::INFINITY, |to| to.of(f64::INFINITY));
            export =
                export.between(self.from.map_or(0.0, |from| from.of(recording.end_time())), to);
        }
        if self.body.is_empty() { export } else { export.bodies(&self.body) }
    }
}

//! Options that several commands share.

use std::path::PathBuf;

pub use crate::cli::options::{Instant, MachineOptions, time};
use crate::{BodyId, Scenario};
use clap::Args;
use reprise_formats::recording::Reader;
use reprise_formats::snapshot::Names;

use crate::cli::commands::Outcome;

/// The share by which a typed time may miss a frame's, so that `3 * 0.1` counts as 0.3.
pub const ROUND_OFF: f64 = 4.0 * f64::EPSILON;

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
    pub fn load(&self) -> Outcome<Scenario> {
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
    /// The first and the last time.
    pub fn span(&self, reader: &Reader) -> Outcome<(f64, f64)> {
        let from = self.from.map_or(0.0, |from| from.of(reader));
        let to = self
            .to
            .filter(|to| matches!(to, Instant::At(_)))
            .map_or(f64::INFINITY, |to| to.of(reader));
        if from > to {
            return Err(format!("--from {from} is later than --to {to}").into());
        }
        Ok((from * (1.0 - ROUND_OFF), to * (1.0 + ROUND_OFF)))
    }

    /// The ids asked for, ascending, or `None` for all.
    pub fn bodies(&self, reader: &Reader) -> Outcome<Option<Vec<BodyId>>> {
        let mut ids = Vec::new();
        for word in &self.body {
            ids.extend(ids_of(word, reader.names()?)?);
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(Some(ids).filter(|ids| !ids.is_empty()))
    }
}

/// A name has several ids if its body respawned.
pub fn ids_of(word: &str, names: &Names) -> Outcome<Vec<BodyId>> {
    let named: Vec<BodyId> =
        names.iter().filter(|(_, name)| *name == word).map(|(&id, _)| id).collect();
    match word.parse() {
        _ if !named.is_empty() => Ok(named),
        Ok(id) => Ok(vec![BodyId(id)]),
        Err(_) => Err(format!("no body is named {word:?}").into()),
    }
}

/// Opens a recording for a command that needs more than its events.
pub fn open_whole(path: &std::path::Path) -> Outcome<Reader> {
    let reader = Reader::open(path)?;
    if reader.is_event_log() {
        return Err(format!("{} holds only events; `sim events` reads it", path.display()).into());
    }
    Ok(reader)
}

//! Inputs: the only thing besides physics that changes a world.

use super::{Body, BodyRef, Group, Species};
use crate::snapshot::Point;

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub time: f64,
    /// Repeats at `time + n * every`.
    pub every: Option<f64>,
    pub until: Option<f64>,
    /// Made by the user during a session, not written in the scenario.
    pub interactive: bool,
    pub action: Action,
}

impl Input {
    /// A scripted input that does not repeat.
    pub fn once(time: f64, action: Action) -> Self {
        Self { time, every: None, until: None, interactive: false, action }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    SpawnBody(Body),
    SpawnGroup(Group),
    RemoveBody(BodyRef),
    /// Without a count, every body of the species.
    RemoveSpecies {
        species: String,
        count: Option<usize>,
    },
    SetBody {
        body: BodyRef,
        position: Option<Point>,
        velocity: Option<Point>,
        mass: Option<f64>,
        radius: Option<f64>,
    },
    Hold(BodyRef),
    Release(BodyRef),
    Scatter,
    AddSpecies(Species),
    Set {
        key: String,
        value: toml::Value,
    },
}

//! Inputs: the only thing besides physics that changes a world.

use super::{Body, BodyRef, Group, Species};
use crate::snapshot::Point;

/// Rounds a time to the nearest step, if there are steps.
pub fn snap(time: f64, dt: Option<f64>) -> f64 {
    // Adding 0 turns -0 into 0.
    dt.map_or(time, |dt| (time / dt).round() * dt) + 0.0
}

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

    /// The time of its first occurrence from `earliest` on, before it is rounded to a step.
    pub fn first_occurrence(&self, earliest: f64, dt: Option<f64>) -> Option<f64> {
        let is_late_enough = |time: &f64| snap(*time, dt) >= earliest;
        let Some(every) = self.every else { return Some(self.time).filter(is_late_enough) };
        let time_of = |repeat: u64| self.time + repeat as f64 * every;
        // The repeats ascend in time, so bisection finds the first that is late enough.
        let (mut low, mut high) = (0, 1u64 << 53);
        while low < high {
            let middle = low + (high - low) / 2;
            if is_late_enough(&time_of(middle)) { high = middle } else { low = middle + 1 }
        }
        // The margin keeps a last repeat that is at `until` in decimals: 3 * 0.1 exceeds 0.3.
        let is_in_range = self.until.is_none_or(|until| time_of(low) <= until * (1.0 + 1e-12));
        Some(time_of(low)).filter(|time| is_in_range && is_late_enough(time))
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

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
    /// It belongs to the gesture of the interactive input before it, as the moves of a drag do.
    pub same_gesture: bool,
    /// It stands in for a player, so the viewer leaves it out of a live session.
    pub demo: bool,
    pub action: Action,
}

impl Input {
    /// A scripted input that does not repeat.
    pub fn once(time: f64, action: Action) -> Self {
        let (interactive, same_gesture, demo) = Default::default();
        Self { time, every: None, until: None, interactive, same_gesture, demo, action }
    }

    /// The time of its first occurrence from `earliest` on, before `snap` rounds it to a step.
    pub fn first_occurrence(&self, earliest: f64, snap: impl Fn(f64) -> f64) -> Option<f64> {
        let is_late_enough = |time: &f64| snap(*time) >= earliest;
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
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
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
    /// Of every body of the species, and of those to come.
    SetMass {
        species: String,
        mass: f64,
    },
    Hold(BodyRef),
    Release(BodyRef),
    Scatter,
    /// Moves every free body by `distance`, in a random direction.
    Perturb {
        distance: f64,
        /// Default: the scenario's.
        seed: Option<u64>,
    },
    AddSpecies(Species),
    Set {
        key: String,
        #[cfg_attr(target_family = "wasm", serde(with = "as_text"))]
        value: toml::Value,
    },
    /// Starts a new [`Segment`](super::Segment). It leaves the world alone, so it is no event.
    #[cfg_attr(target_family = "wasm", serde(skip))]
    Configure(Configuration),
}

/// The keys of `[run]` and `[record]` that change, as they were given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configuration {
    pub run: toml::Table,
    pub record: toml::Table,
}

impl Configuration {
    /// The steps of a run are known from its start, since every time is rounded to them.
    pub const NOT_LIVE: &str =
        "[run] and [record] change only in a scenario or a fork, not in a run that has begun";

    /// The keys of `[run]` that make sense only together.
    const METHOD_KEYS: [&str; 3] = ["dt", "integrator", "tolerance"];

    pub fn is_empty(&self) -> bool {
        self.run.is_empty() && self.record.is_empty()
    }

    /// Leaves out the keys that would undo a part of `other`.
    pub fn defer_to(&mut self, other: &Self) {
        let sets_method = Self::METHOD_KEYS.iter().any(|&key| other.run.contains_key(key));
        self.run.retain(|key, _| {
            !(other.run.contains_key(key) || sets_method && Self::METHOD_KEYS.contains(&key))
        });
        self.record.retain(|key, _| !other.record.contains_key(key));
    }
}

/// A value as TOML, since the format of messages does not say what type follows.
#[cfg(target_family = "wasm")]
mod as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &toml::Value, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(value)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<toml::Value, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

//! The payloads of format version 1.
//!
//! These are frozen: rkyv cannot see that a struct has changed, so a change needs a new version.
//! They stand apart from the engine's types so that those can change.

use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Failure;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::{Archive, Deserialize, Serialize};

use super::error::Malformed;
use crate::snapshot::{self, BodyId};

pub(super) fn to_bytes<T>(payload: &T) -> Vec<u8>
where
    T: for<'a> Serialize<HighSerializer<Vec<u8>, ArenaHandle<'a>, Failure>>,
{
    rkyv::api::high::to_bytes_in(payload, Vec::new()).expect("writing to memory cannot fail")
}

pub(super) fn from_bytes<T>(bytes: &[u8]) -> Result<T, Malformed>
where
    T: Archive,
    T::Archived:
        for<'a> CheckBytes<HighValidator<'a, Failure>> + Deserialize<T, HighDeserializer<Failure>>,
{
    rkyv::from_bytes(bytes).map_err(|_: Failure| "its layout is invalid".into())
}

/// What frames need to be read, without parsing the scenario.
#[derive(Archive, Serialize, Deserialize, Clone, Copy, PartialEq)]
pub(super) struct Start {
    pub dimensions: u8,
    /// False in a file of events alone.
    pub has_frames: bool,
    pub precision: f64,
    /// xxh3-64 of the scenario's text: it tells one recording from another.
    pub scenario_hash: u64,
}

/// TOML: a scenario, the rules, or one input.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Text {
    pub bytes: Vec<u8>,
}

impl Text {
    pub fn encode(text: String) -> Vec<u8> {
        to_bytes(&Self { bytes: text.into_bytes() })
    }

    pub fn decode(payload: &[u8]) -> Result<String, Malformed> {
        from_bytes::<Self>(payload)?.into_string()
    }

    pub fn into_string(self) -> Result<String, Malformed> {
        String::from_utf8(self.bytes).map_err(|_| "its text is not UTF-8".into())
    }
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Names {
    pub names: Vec<Name>,
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Name {
    pub id: u32,
    pub text: Text,
}

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = (&'a BodyId, &'a String)>) -> Self {
        let stored = |(id, name): (&BodyId, &String)| Name {
            id: id.0,
            text: Text { bytes: name.clone().into_bytes() },
        };
        Self { names: names.map(stored).collect() }
    }

    pub fn into_map(self) -> Result<snapshot::Names, Malformed> {
        self.names.into_iter().map(|name| Ok((BodyId(name.id), name.text.into_string()?))).collect()
    }
}

/// The totals and hash that go with a frame.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Stats {
    pub state_hash: u64,
    pub bodies: u64,
    pub kinetic: f64,
    pub potential: Option<f64>,
    pub dissipated: Option<f64>,
    pub momentum: [f64; 4],
    pub angular_momentum: [f64; 3],
    pub collisions: u64,
    pub virial: f64,
    pub volume: Option<f64>,
    pub score: f64,
}

impl Stats {
    pub fn new(stats: &snapshot::Stats, state_hash: u64) -> Self {
        Self {
            state_hash,
            bodies: stats.bodies,
            kinetic: stats.kinetic,
            potential: stats.potential,
            dissipated: stats.dissipated,
            momentum: stats.momentum,
            angular_momentum: stats.angular_momentum,
            collisions: stats.collisions,
            virial: stats.virial,
            volume: stats.volume,
            score: stats.score,
        }
    }

    pub fn at(&self, time: f64) -> snapshot::Stats {
        snapshot::Stats {
            time,
            bodies: self.bodies,
            kinetic: self.kinetic,
            potential: self.potential,
            dissipated: self.dissipated,
            momentum: self.momentum,
            angular_momentum: self.angular_momentum,
            collisions: self.collisions,
            virial: self.virial,
            volume: self.volume,
            score: self.score,
        }
    }
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Frame {
    pub has_velocities: bool,
    pub blocks: Vec<Block>,
}

/// The bodies of one range of ids in one frame.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Block {
    pub number: u32,
    /// 0: stands alone. 1: differences from the frame before. 2: differences of differences.
    pub order: u8,
    pub columns: Vec<u8>,
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Events {
    pub columns: Vec<u8>,
}

/// Some rows of a checkpoint.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Bodies {
    pub columns: Vec<u8>,
    pub positions: Vec<f64>,
    pub velocities: Vec<f64>,
}

/// Written after its [`Bodies`], so that a checkpoint that is there is whole.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub first_bodies_record: u64,
    pub bodies_records: u64,
    pub frames_before: u64,
    pub events_before: u64,
    pub body_count: u64,
    pub next_id: u32,
    pub inputs_applied: u64,
    pub rest_scale: f64,
    pub dissipated: f64,
    pub virial: f64,
    pub score: f64,
    pub collisions: u64,
    pub work: u64,
    pub rules: Text,
    pub names: Names,
    pub stepper: Vec<f64>,
}

/// By kind of record, what the file holds before this one.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Index {
    pub counts: [u64; 13],
    pub last_times: [f64; 13],
}

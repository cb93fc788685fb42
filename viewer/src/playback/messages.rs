//! Recordings in the messages between a page and its workers. Each end reads the file itself.

use std::path::PathBuf;

use reprise_formats::recording::Reader;
use reprise_sim::Machine;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::revision::RecordingRevision;
use super::source::FrameSource;
use crate::browser::messages::Connection;

impl Serialize for RecordingRevision {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (path, length) = (self.path(), self.byte_count());
        Connection::with_current(|it| {
            it.needs_files |= it.sent_lengths.insert(path.into(), length) != Some(length);
        });
        (path, length).serialize(out)
    }
}

impl<'de> Deserialize<'de> for RecordingRevision {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (path, length) = <(PathBuf, u64)>::deserialize(from)?;
        Connection::with_current(|Connection { readers, .. }| {
            let reader = match readers.remove(&path) {
                Some(mut known) => {
                    // A take that was deleted meanwhile reads as it last did.
                    drop(known.refresh_until(length));
                    known
                }
                None => Reader::open_until(&path, length).map_err(D::Error::custom)?,
            };
            readers.insert(path, reader.clone());
            Ok(Self::new(reader))
        })
    }
}

impl Serialize for FrameSource {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.recording().path().serialize(out)
    }
}

impl<'de> Deserialize<'de> for FrameSource {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::open(&PathBuf::deserialize(from)?, &Machine::on_demand(None))
            .map_err(D::Error::custom)
    }
}

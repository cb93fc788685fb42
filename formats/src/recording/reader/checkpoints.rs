//! Checkpoints.

use super::{Reader, Result};
use crate::checkpoint::Checkpoint;
use crate::recording::checkpoints::{self, RecordPosition};
use crate::recording::container::Kind;
use crate::recording::error::Malformed;
use crate::snapshot::StoredBodies;

/// A checkpoint in a file. [`Reader::checkpoint_bodies`] reads its bodies.
#[derive(Clone, Debug)]
pub struct SavedCheckpoint {
    pub state: Checkpoint,
    pub(in crate::recording) place: RecordPosition,
    pub(in crate::recording) offset: u64,
}

impl SavedCheckpoint {
    /// The number of frames that were written before it.
    pub fn frames_before(&self) -> usize {
        self.place.frames_before as usize
    }
}

impl Reader {
    pub fn checkpoint_count(&self) -> u64 {
        self.count(Kind::Checkpoint)
    }

    /// The number of checkpoints at or before `time`.
    pub fn checkpoints_until(&self, time: f64) -> u64 {
        self.catalog().count_while(Kind::Checkpoint, |saved| saved <= time)
    }

    pub fn checkpoint_time(&self, number: u64) -> Result<f64> {
        Ok(self.entry(Kind::Checkpoint, number)?.header.time)
    }

    pub fn checkpoint(&self, number: u64) -> Result<SavedCheckpoint> {
        self.read(Kind::Checkpoint, number, |payload, entry| {
            let (state, place) =
                checkpoints::decode(payload, entry.header.time, |text| self.parse_rules(text))?;
            // A body takes at least its position and velocity.
            let room = entry.offset / (16 * self.dimensions() as u64);
            Malformed::unless(
                state.body_count <= room.min(state.next_id.into())
                    && place.parts.end <= self.count(Kind::Bodies)
                    && place.frames_before <= self.count(Kind::Frame)
                    && place.events_before <= self.count(Kind::Events),
                "it claims more than the file holds",
            )?;
            Ok(SavedCheckpoint { state, place, offset: entry.offset })
        })
    }

    /// The bodies of a checkpoint, a range of rows at a time.
    pub fn checkpoint_bodies(
        &self,
        saved: &SavedCheckpoint,
    ) -> impl Iterator<Item = Result<StoredBodies>> + Send + use<> {
        let reader = self.clone();
        let (parts, species) = (saved.place.parts.clone(), saved.state.rules.species.len());
        let Checkpoint { next_id, body_count, time, .. } = saved.state;
        let (mut last_id, mut rows) = (None, 0);
        parts.clone().map(move |part| {
            reader.read(Kind::Bodies, part, |payload, _| {
                let bodies = checkpoints::decode_bodies(payload, reader.dimensions())?;
                let follows = bodies.ids.first().copied() > last_id;
                last_id = bodies.ids.last().copied();
                rows += bodies.ids.len() as u64;
                Malformed::unless(
                    follows
                        && last_id.is_some_and(|id| id.0 < next_id)
                        && (part + 1 < parts.end || rows == body_count)
                        && bodies.species.iter().all(|id| id.index() < species)
                        && bodies.times.iter().all(|&since| since <= time),
                    "its bodies do not fit the checkpoint",
                )?;
                Ok(bodies)
            })
        })
    }
}

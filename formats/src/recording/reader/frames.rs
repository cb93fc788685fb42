//! Frames and their statistics.

use std::path::PathBuf;

use super::{Reader, Result};
use crate::recording::container::{KEY_FRAME, Kind};
use crate::recording::frames::DeltaCodec;
use crate::recording::v1;
use crate::snapshot::{Snapshot, Stats};

impl Reader {
    pub fn frame_count(&self) -> usize {
        self.count(Kind::Frame) as usize
    }

    /// The time of a frame. Where damage hides it, or past the end, that of the latest one before.
    pub fn frame_time(&self, frame: usize) -> f64 {
        let time_of = |frame: u64| {
            let entry = |kind| self.catalog().entry(kind, frame).ok();
            entry(Kind::Frame).or_else(|| entry(Kind::Stats)).map(|entry| entry.header.time)
        };
        (0..self.count(Kind::Frame).min((frame as u64).saturating_add(1)))
            .rev()
            .find_map(time_of)
            .unwrap_or(0.0)
    }

    /// The number of frames before `time`, which is also that of the first one from then on.
    pub fn frames_before(&self, time: f64) -> usize {
        self.catalog().count_while(Kind::Frame, |frame_time| frame_time < time) as usize
    }

    /// The last frame at or before `time`.
    pub fn frame_at(&self, time: f64) -> Option<usize> {
        let count = self.catalog().count_while(Kind::Frame, |frame_time| frame_time <= time);
        (count as usize).checked_sub(1)
    }

    /// The totals of a frame. Its bodies are not read.
    pub fn stats(&self, frame: usize) -> Result<Stats> {
        self.read(Kind::Stats, frame as u64, |payload, entry| {
            Ok(v1::from_bytes::<v1::Stats>(payload)?.at(entry.header.time))
        })
    }

    /// The hash of the exact state at a frame.
    pub fn state_hash(&self, frame: usize) -> Result<u64> {
        self.read(Kind::Stats, frame as u64, |payload, _| {
            Ok(v1::from_bytes::<v1::Stats>(payload)?.state_hash)
        })
    }

    /// The latest key frame that is not after `frame`.
    pub(in crate::recording) fn key_frame_for(&self, frame: u64) -> Result<u64> {
        let mut key = frame;
        while self.entry(Kind::Frame, key)?.header.flags & KEY_FRAME == 0 && key > 0 {
            key -= 1;
        }
        Ok(key)
    }
}

/// Decodes frames in any order. Going forward costs one frame; a jump starts at a key frame.
#[derive(Default)]
pub struct FrameDecoder {
    pub(in crate::recording) codec: DeltaCodec,
    /// The file and the frame that `codec` decoded last.
    held: Option<(PathBuf, v1::Start, u64)>,
}

impl FrameDecoder {
    /// Replaces everything in `into` by a frame, reusing its memory.
    pub fn read(&mut self, reader: &Reader, frame: usize, into: &mut Snapshot) -> Result<()> {
        self.seek(reader, frame as u64)?;
        self.codec.read(reader.frame_time(frame), reader.quantizer(), into);
        Ok(())
    }

    pub(in crate::recording) fn seek(&mut self, reader: &Reader, frame: u64) -> Result<()> {
        let key = reader.key_frame_for(frame)?;
        let held = self.held.take().filter(|(path, start, held)| {
            path == reader.path() && *start == reader.start() && (key..=frame).contains(held)
        });
        if held.is_none() {
            self.codec = DeltaCodec::default();
        }
        for next in held.map_or(key, |(.., held)| held + 1)..=frame {
            reader
                .read(Kind::Frame, next, |bytes, _| self.codec.decode(bytes, reader.quantizer()))?;
        }
        self.held = Some((reader.path().to_owned(), reader.start(), frame));
        Ok(())
    }
}

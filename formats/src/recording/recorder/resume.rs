//! Writing on at the end of a recording.

use super::{Recorder, Result};
use crate::recording::container::Kind;
use crate::recording::output::WriteLock;
use crate::recording::reader::{FrameDecoder, Reader, SavedCheckpoint};
use crate::recording::rules::RulesEncoder;
use crate::recording::writer::Writer;

impl Recorder {
    /// Cuts off what a writer had not finished: part of a record, or records that lead up to a
    /// frame or checkpoint that never came. A replay writes the same bytes again.
    pub fn truncate_torn_tail(lock: &mut WriteLock, reader: &mut Reader) -> Result {
        loop {
            let last = reader.last_entry();
            let is_whole = match last.kind {
                Kind::Rules | Kind::Names | Kind::Stats | Kind::Bodies | Kind::Index => false,
                Kind::Frame | Kind::Events | Kind::Checkpoint | Kind::End => {
                    let payload = reader.catalog().checked_payload(last.offset, &last.header);
                    payload.map_err(|problem| reader.error(problem))?.is_some()
                }
                // These cannot be made again, so damage to them is reported, not dropped.
                Kind::Start | Kind::Scenario | Kind::Input | Kind::Duration => true,
            };
            lock.truncate(if is_whole { last.end() } else { last.offset })?;
            reader.refresh()?;
            if is_whole {
                return Ok(());
            }
        }
    }

    /// Continues a file without a torn tail, for a run that starts again at its last checkpoint.
    /// Events that the file has are skipped when they come again; its frames must not be passed.
    pub fn resume(
        lock: WriteLock,
        reader: &Reader,
        from: Option<&SavedCheckpoint>,
    ) -> Result<Self> {
        let (offset, frames_before, events_before) = from.map_or((0, 0, 0), |saved| {
            (saved.offset, saved.place.frames_before, saved.place.events_before)
        });
        if let Some(damage) = reader.check_within(offset..=u64::MAX).into_iter().next() {
            return Err(damage);
        }
        let segments = reader.segments()?.clone();
        let mut recorder =
            Self::new(Writer::append_to(lock, reader)?, reader.quantizer(), segments);
        recorder.events_to_skip = reader.event_count() - events_before;
        recorder.last_named = reader.names()?.keys().next_back().copied();
        if let Some(last) = reader.count(Kind::Rules).checked_sub(1) {
            recorder.rules = RulesEncoder::after(&reader.rules(last)?, reader.dimensions());
        }
        let frames = reader.count(Kind::Frame);
        if frames > frames_before {
            let mut decoder = FrameDecoder::default();
            decoder.seek(reader, frames - 1)?;
            recorder.codec = decoder.codec;
            recorder.frames_since_key = frames - reader.key_frame_for(frames - 1)?;
        }
        Ok(recorder)
    }
}

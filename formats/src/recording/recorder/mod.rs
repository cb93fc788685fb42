//! Turning what a run produces into records.
//!
//! Where a record starts and ends depends on the run alone, never on the clock or on a flush, so
//! a run that is killed and resumed writes the bytes of one that was not.

mod copy;
mod resume;

use std::ops::Range;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::checkpoints::{self, PART_ROWS, RecordPosition};
use super::container::{FORMAT_VERSION, KEY_FRAME, Kind, Versions};
use super::error::RecordingError;
use super::events::{BLOCK_EVENTS, EventBlock};
use super::frames::{DeltaCodec, Quantizer, Scratch};
use super::output::WriteLock;
use super::rules::RulesEncoder;
use super::v1;
use super::writer::{RecordInfo, Writer};
use crate::checkpoint::Checkpoint;
use crate::scenario::{Input, Rules, Scenario, Segments};
use crate::snapshot::{BodyId, Event, EventKind, Names, Sample, Stats, StoredBodies};

type Result<T = ()> = std::result::Result<T, RecordingError>;

/// The most frames from one key frame to the next. More would save bytes and slow a jump.
const KEY_FRAME_SPACING: u64 = 16;

pub struct Recorder {
    writer: Writer,
    /// The file of events alone, if one was asked for.
    event_log: Option<Writer>,
    quantizer: Quantizer,
    segments: Segments,
    codec: DeltaCodec,
    scratch: Scratch,
    /// The frames that depend on the last key frame, itself included; 0 asks for a new one.
    frames_since_key: u64,
    events: EventBlock,
    /// After a resume: the events that will come again and are in the file already.
    events_to_skip: u64,
    rules: RulesEncoder,
    last_named: Option<BodyId>,
}

impl Recorder {
    /// Starts a recording of a scenario whose defaults are resolved.
    pub fn create(lock: WriteLock, scenario: &Scenario) -> Result<Self> {
        Self::create_in(FORMAT_VERSION, lock, scenario)
    }

    fn create_in(format: u32, lock: WriteLock, scenario: &Scenario) -> Result<Self> {
        let (text, physics) = (scenario.to_stored(), scenario.run.physics());
        let start = v1::Start {
            dimensions: scenario.dimensions as u8,
            has_frames: true,
            precision: scenario.record.precision.expect("the scenario is resolved"),
            scenario_hash: xxh3_64(text.as_bytes()),
        };
        let writer =
            Writer::create(lock, Versions { format, physics }, &start, &v1::Text::encode(text))?;
        let quantizer = Quantizer::new(scenario.dimensions, start.precision);
        Ok(Self::new(writer, quantizer, Segments::of(scenario)))
    }

    fn new(writer: Writer, quantizer: Quantizer, segments: Segments) -> Self {
        Self {
            writer,
            event_log: None,
            quantizer,
            segments,
            codec: DeltaCodec::default(),
            scratch: Scratch::default(),
            frames_since_key: 0,
            events: EventBlock::default(),
            events_to_skip: 0,
            rules: RulesEncoder::default(),
            last_named: None,
        }
    }

    pub fn path(&self) -> &Path {
        self.writer.path()
    }

    pub fn frame_count(&self) -> u64 {
        self.writer.totals.count(Kind::Frame)
    }

    /// The events in the blocks that are written.
    pub fn event_count(&self) -> u64 {
        self.writer.totals.count(Kind::Events)
    }

    pub fn last_frame_time(&self) -> Option<f64> {
        (self.frame_count() > 0).then(|| self.writer.totals.last_time(Kind::Frame))
    }

    /// Whether events that are in the file have yet to come again.
    pub fn expects_known_events(&self) -> bool {
        self.events_to_skip > 0
    }

    #[inline]
    pub fn event(&mut self, event: &Event) -> Result {
        if self.events_to_skip > 0 {
            self.events_to_skip -= 1;
            return Ok(());
        }
        self.events.push(event);
        if self.events.len() == BLOCK_EVENTS { self.close_event_block() } else { Ok(()) }
    }

    /// Writes the events that are waiting for their block to fill.
    pub fn close_event_block(&mut self) -> Result {
        let count = self.events.len() as u32;
        if count == 0 {
            return Ok(());
        }
        let info = RecordInfo { count, ..RecordInfo::new(Kind::Events, self.events.last_time) };
        let payload = self.events.take();
        self.append(info, &payload)
    }

    pub fn frame(
        &mut self,
        sample: &dyn Sample,
        stats: &Stats,
        rules: &Rules,
        names: &Names,
    ) -> Result {
        let time = sample.time();
        self.close_event_block()?;
        self.write_rules_if_changed(rules, time)?;
        self.write_new_names(names, time)?;
        let is_key = self.frames_since_key.is_multiple_of(KEY_FRAME_SPACING);
        if is_key {
            self.codec = DeltaCodec::default();
        }
        self.frames_since_key += 1;
        let record = self.segments.before(time).record;
        let quantizer = self.quantizer.within(record.precision);
        let (frame, hash) =
            self.codec.encode(sample, quantizer, record.velocities, &mut self.scratch);
        self.append(
            RecordInfo::new(Kind::Stats, time),
            &v1::to_bytes(&v1::Stats::new(stats, hash)),
        )?;
        let flags = if is_key { KEY_FRAME } else { 0 };
        self.append(
            RecordInfo { flags, ..RecordInfo::new(Kind::Frame, time) },
            &v1::to_bytes(&frame),
        )
    }

    fn write_rules_if_changed(&mut self, rules: &Rules, time: f64) -> Result {
        let number = self.writer.totals.count(Kind::Rules);
        let Some((flags, payload)) = self.rules.encode(rules, number, self.quantizer.dimensions)
        else {
            return Ok(());
        };
        self.append(RecordInfo { flags, ..RecordInfo::new(Kind::Rules, time) }, &payload)
    }

    fn write_new_names(&mut self, names: &Names, time: f64) -> Result {
        let last = names.keys().next_back().copied();
        if last > self.last_named {
            let first_new = self.last_named.map_or(0, |id| id.0 + 1);
            let new = v1::Names::new(names.range(BodyId(first_new)..));
            self.append(RecordInfo::new(Kind::Names, time), &v1::to_bytes(&new))?;
            self.last_named = last;
        }
        Ok(())
    }

    /// Writes the exact state, asking for its bodies a range of rows at a time.
    pub fn checkpoint(
        &mut self,
        checkpoint: &Checkpoint,
        bodies: impl Fn(Range<usize>) -> StoredBodies,
    ) -> Result {
        self.close_event_block()?;
        // The next frame is a key frame, so that damage before a checkpoint ends there.
        (self.codec, self.frames_since_key) = (DeltaCodec::default(), 0);
        let (time, rows) = (checkpoint.time, checkpoint.body_count as usize);
        let first_part = self.writer.totals.count(Kind::Bodies);
        for start in (0..rows).step_by(PART_ROWS) {
            let payload = checkpoints::encode_bodies(bodies(start..rows.min(start + PART_ROWS)));
            self.append(RecordInfo::new(Kind::Bodies, time), &payload)?;
        }
        let totals = self.writer.totals;
        let place = RecordPosition {
            parts: first_part..totals.count(Kind::Bodies),
            frames_before: totals.count(Kind::Frame),
            events_before: totals.count(Kind::Events),
        };
        let payload = checkpoints::encode(checkpoint, &place, self.quantizer.dimensions);
        self.append(RecordInfo::new(Kind::Checkpoint, time), &payload)
    }

    /// Adds an input to the scenario's, and flushes, because a replay could not restore it.
    pub fn input(&mut self, input: &Input) -> Result {
        let text = input.to_toml(self.quantizer.dimensions);
        self.append(RecordInfo::new(Kind::Input, input.time), &v1::Text::encode(text))?;
        self.flush()
    }

    /// Replaces the scenario's duration.
    pub fn duration(&mut self, duration: f64) -> Result {
        self.append(RecordInfo::new(Kind::Duration, duration), &[])
    }

    /// Marks the run as complete, and waits until it is on the disk.
    pub fn end(&mut self, time: f64, stopped_by: Option<EventKind>) -> Result {
        self.close_event_block()?;
        let payload = stopped_by.map_or(Vec::new(), |kind| v1::Text::encode(kind.name().into()));
        self.append(RecordInfo::new(Kind::End, time), &payload)?;
        self.event_log.iter_mut().chain([&mut self.writer]).try_for_each(Writer::sync)
    }

    /// Writes all whole records to the file, where readers see them and a kill cannot lose them.
    /// With its first checkpoint, a recording takes the place of the earlier file.
    pub fn flush(&mut self) -> Result {
        if self.writer.totals.count(Kind::Checkpoint) > 0 {
            self.writer.commit()?;
        }
        [&mut self.writer].into_iter().chain(&mut self.event_log).try_for_each(Writer::flush)
    }

    fn append(&mut self, info: RecordInfo, payload: &[u8]) -> Result {
        self.writer.append(info, payload)?;
        match &mut self.event_log {
            Some(log) if copy::belongs_in_event_log(info.kind) => log.append(info, payload),
            _ => Ok(()),
        }
    }
}

//! Reading a recording: finished, cut short, damaged, or still being written.

mod check;
mod checkpoints;
mod events;
mod frames;
mod rules;

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use checkpoints::SavedCheckpoint;
pub use frames::FrameDecoder;

use super::catalog::{Catalog, Entry, Source};
use super::container::{Kind, PREAMBLE_BYTES, Versions, read_preamble};
use super::error::{Malformed, Problem, RecordingError};
use super::frames::Quantizer;
use super::v1;
use crate::platform::{self, File};
use crate::scenario::{Input, Physics, Scenario, Segments};
use crate::snapshot::{EventKind, MAX_DIMENSIONS, Names};

type Result<T> = std::result::Result<T, RecordingError>;

/// A recording as it was when opened or last refreshed. Clones share the open file.
#[derive(Clone)]
pub struct Reader(Arc<Shared>);

struct Shared {
    path: PathBuf,
    catalog: Catalog,
    versions: Versions,
    start: v1::Start,
    last: Entry,
    /// Parsed on first use: a scenario may list a hundred thousand bodies.
    scenario: OnceLock<Arc<Scenario>>,
    segments: OnceLock<Segments>,
    names: OnceLock<Arc<Names>>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_until(path, u64::MAX)
    }

    /// The recording as it was when its file had this many bytes.
    pub fn open_until(path: &Path, length: u64) -> Result<Self> {
        let open = || {
            // Opening a pipe would wait for its writer.
            if !platform::metadata(path)?.is_file() {
                return Err(Problem::NotARecording);
            }
            let mut source = Source::new(Box::new(File::open(path)?))?;
            source.length = source.length.min(length);
            Self::new(path, source)
        };
        open().map_err(|problem| RecordingError::new(path, problem))
    }

    /// Reads a recording that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let path = Path::new("recording");
        let open = || Self::new(path, Source::new(Box::new(Cursor::new(bytes)))?);
        open().map_err(|problem| RecordingError::new(path, problem))
    }

    fn new(path: &Path, source: Source) -> std::result::Result<Self, Problem> {
        let versions = read_preamble(&source.read(0..PREAMBLE_BYTES)?)?;
        let catalog = Catalog::open(source)?;
        let last = catalog.last_entry()?.filter(|last| last.kind != Kind::Start);
        let last = last.ok_or(Problem::NoStart)?;
        let entry = catalog.entry(Kind::Start, 0).map_err(|problem| match problem {
            Problem::Missing(what) => {
                let reason = "its header is unreadable".to_owned();
                Problem::Damaged { what, offset: PREAMBLE_BYTES, reason }
            }
            problem => problem,
        })?;
        let start = v1::from_bytes::<v1::Start>(&catalog.payload(&entry)?).ok().filter(|start| {
            (2..=MAX_DIMENSIONS).contains(&start.dimensions.into()) && start.precision > 0.0
        });
        let start = start.ok_or_else(|| entry.damaged("its values are impossible"))?;
        let (scenario, segments, names) = Default::default();
        let path = path.to_owned();
        Ok(Self(Arc::new(Shared {
            path,
            catalog,
            versions,
            start,
            last,
            scenario,
            segments,
            names,
        })))
    }

    /// Takes in what a writer has added, and returns whether anything changed.
    pub fn refresh(&mut self) -> Result<bool> {
        self.refresh_until(u64::MAX)
    }

    /// Like [`Self::refresh`], up to a length of the file.
    pub fn refresh_until(&mut self, length: u64) -> Result<bool> {
        let metadata = platform::metadata(self.path()).map_err(|error| self.error(error.into()))?;
        if metadata.len().min(length) == self.byte_count() {
            return Ok(false);
        }
        let fresh = Self::open_until(self.path(), length)?;
        if fresh.0.start != self.0.start {
            return Err(self.error(Problem::Replaced));
        }
        let is_unchanged = |kind| fresh.count(kind) == self.count(kind);
        // A long live session has many inputs, and only the new ones need parsing.
        if let Some(mut scenario) = self.0.scenario.get().cloned()
            && is_unchanged(Kind::Duration)
            && fresh.count(Kind::Input) >= self.count(Kind::Input)
            && (is_unchanged(Kind::Input)
                || fresh.add_inputs(Arc::make_mut(&mut scenario), self.count(Kind::Input)).is_ok())
        {
            fresh.0.scenario.get_or_init(|| scenario);
        }
        if let Some(names) = self.0.names.get().filter(|_| is_unchanged(Kind::Names)) {
            fresh.0.names.get_or_init(|| Arc::clone(names));
        }
        *self = fresh;
        Ok(true)
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn byte_count(&self) -> u64 {
        self.catalog().source.length
    }

    /// That of this file, which may be older than the one that this program writes.
    pub fn format_version(&self) -> u32 {
        self.0.versions.format
    }

    pub fn physics(&self) -> Physics {
        self.0.versions.physics
    }

    pub fn dimensions(&self) -> usize {
        self.0.start.dimensions.into()
    }

    /// The largest error in a coordinate of a frame.
    pub fn precision(&self) -> f64 {
        self.0.start.precision
    }

    /// Whether it is a file of events alone.
    pub fn is_event_log(&self) -> bool {
        !self.0.start.has_frames
    }

    /// Whether the run reached its end.
    pub fn is_complete(&self) -> bool {
        self.0.last.kind == Kind::End && self.0.last.end() == self.byte_count()
    }

    /// The kind of the event that ended the run, if `run.stop` did.
    pub fn stopped_by(&self) -> Result<Option<EventKind>> {
        if !self.is_complete() || self.0.last.header.length == 0 {
            return Ok(None);
        }
        self.read(Kind::End, self.0.last.header.number, |payload, _| {
            let word = v1::Text::decode(payload)?;
            let mut kinds = EventKind::ALL.into_iter().chain([EventKind::Pressure]);
            let kind = kinds.find(|kind| kind.name() == word);
            kind.map(Some).ok_or_else(|| "its kind of event is unknown".into())
        })
    }

    /// The time of the last frame; in a file of events alone, the last time that it knows of.
    pub fn end_time(&self) -> f64 {
        if self.is_event_log() { self.reached_time() } else { self.last_time(Kind::Frame) }
    }

    /// The latest time of any record: an unfinished run may have events past its last frame.
    pub fn reached_time(&self) -> f64 {
        let kinds = [Kind::Frame, Kind::Events, Kind::Checkpoint, Kind::End];
        kinds.map(|kind| self.last_time(kind)).into_iter().max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// The resolved scenario, with every input so far and the latest duration.
    pub fn scenario(&self) -> Result<&Scenario> {
        if let Some(scenario) = self.0.scenario.get() {
            return Ok(scenario);
        }
        let mut scenario = self.read(Kind::Scenario, 0, |payload, _| {
            let scenario = Scenario::from_stored(&v1::Text::decode(payload)?, self.physics())?;
            Malformed::unless(scenario.dimensions == self.dimensions(), "its dimensions differ")?;
            Ok(scenario)
        })?;
        self.add_inputs(&mut scenario, 0)?;
        if self.count(Kind::Duration) > 0 {
            scenario.run.duration = Some(self.last_time(Kind::Duration));
        }
        Ok(self.0.scenario.get_or_init(|| Arc::new(scenario)))
    }

    /// The `[run]` and `[record]` in force at each time.
    pub fn segments(&self) -> Result<&Segments> {
        let scenario = self.scenario()?;
        Ok(self.0.segments.get_or_init(|| Segments::of(scenario)))
    }

    /// Appends the interactive inputs from the `first` on.
    fn add_inputs(&self, scenario: &mut Scenario, first: u64) -> Result<()> {
        for number in first..self.count(Kind::Input) {
            scenario.inputs.extend(self.read(Kind::Input, number, |payload, _| {
                Ok(Input::from_stored(&v1::Text::decode(payload)?, self.dimensions())?)
            })?);
        }
        Ok(())
    }

    /// The names of all bodies that have had one.
    pub fn names(&self) -> Result<&Names> {
        if let Some(names) = self.0.names.get() {
            return Ok(names);
        }
        let mut names = Names::new();
        for number in 0..self.count(Kind::Names) {
            names.extend(self.read(Kind::Names, number, |payload, _| {
                v1::from_bytes::<v1::Names>(payload)?.into_map()
            })?);
        }
        Ok(self.0.names.get_or_init(|| Arc::new(names)))
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    pub(super) fn versions(&self) -> Versions {
        self.0.versions
    }

    pub(super) fn start(&self) -> v1::Start {
        self.0.start
    }

    pub(super) fn last_entry(&self) -> Entry {
        self.0.last
    }

    pub(super) fn quantizer(&self) -> Quantizer {
        Quantizer::new(self.dimensions(), self.precision())
    }

    pub(super) fn count(&self, kind: Kind) -> u64 {
        self.catalog().totals.count(kind)
    }

    fn last_time(&self, kind: Kind) -> f64 {
        self.catalog().totals.last_time(kind)
    }

    pub(super) fn error(&self, problem: Problem) -> RecordingError {
        RecordingError::new(self.path(), problem)
    }

    pub(super) fn entry(&self, kind: Kind, number: u64) -> Result<Entry> {
        self.catalog().entry(kind, number).map_err(|problem| self.error(problem))
    }

    pub(super) fn payload(&self, entry: &Entry) -> Result<Vec<u8>> {
        self.catalog().payload(entry).map_err(|problem| self.error(problem))
    }

    /// Finds a record, checks its checksum and decodes it.
    pub(super) fn read<T>(
        &self,
        kind: Kind,
        number: u64,
        decode: impl FnOnce(&[u8], &Entry) -> std::result::Result<T, Malformed>,
    ) -> Result<T> {
        let entry = self.entry(kind, number)?;
        decode(&self.payload(&entry)?, &entry)
            .map_err(|Malformed(reason)| self.error(entry.damaged(reason)))
    }
}

//! Appending records to a file.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::catalog::{Entry, Totals};
use super::container::{Header, Kind, PREAMBLE_BYTES, Versions, preamble};
use super::error::{Problem, RecordingError, Remains};
use super::output::WriteLock;
use super::reader::Reader;
use super::v1;
use crate::platform::{Draft, File};

/// The records in the first span. Each later span has one more, so that both a span and the chain
/// of index records grow only as the square root of a file's length.
const FIRST_SPAN_RECORDS: u64 = 256;

/// The fields of a record's header that the caller gives. The writer derives the others.
#[derive(Clone, Copy)]
pub(super) struct RecordInfo {
    pub kind: Kind,
    pub time: f64,
    pub count: u32,
    pub flags: u8,
}

impl RecordInfo {
    pub fn new(kind: Kind, time: f64) -> Self {
        Self { kind, time, count: 1, flags: 0 }
    }

    pub fn of(entry: &Entry) -> Self {
        let Header { time, count, flags, .. } = entry.header;
        Self { kind: entry.kind, time, count, flags }
    }
}

pub(super) struct Writer {
    file: BufWriter<File>,
    path: PathBuf,
    /// What `file` writes to, until it takes the place of an earlier file.
    draft: Option<Draft>,
    remains: Remains,
    offset: u64,
    pub totals: Totals,
    last_index: u64,
    records_in_span: u64,
    /// After a write that failed part-way, another would bury a torn record inside the file.
    has_failed: bool,
}

impl Writer {
    /// Starts a recording with its scenario's record. An earlier file stays until [`Self::commit`].
    pub fn create(
        WriteLock { file, path }: WriteLock,
        versions: Versions,
        start: &v1::Start,
        scenario: &[u8],
    ) -> Result<Self, RecordingError> {
        let open = || {
            if file.metadata()?.len() == 0 {
                return Ok((file, None));
            }
            let draft = Draft::replacing(file, &path)?;
            Ok((draft.file().try_clone()?, Some(draft)))
        };
        let (file, draft) = open().map_err(|error| {
            RecordingError::new(&path, Problem::Write(error, Remains::EarlierFile))
        })?;
        let empty = Self::new(WriteLock { file, path }, PREAMBLE_BYTES);
        let mut writer = Self { draft, remains: Remains::Nothing, ..empty };
        writer.attempt(|file| file.write_all(&preamble(versions)))?;
        writer.append(RecordInfo::new(Kind::Start, 0.0), &v1::to_bytes(start))?;
        writer.append(RecordInfo::new(Kind::Scenario, 0.0), scenario)?;
        writer.flush()?;
        writer.remains = if start.has_frames { Remains::Recording } else { Remains::EventLog };
        Ok(writer)
    }

    /// Goes on after the last record that `reader` has.
    pub fn append_to(mut lock: WriteLock, reader: &Reader) -> Result<Self, RecordingError> {
        let (catalog, last) = (reader.catalog(), reader.last_entry());
        let span = catalog.records(catalog.span_count() - 1).map_err(|it| reader.error(it))?;
        lock.truncate(last.end())?;
        Ok(Self {
            totals: catalog.totals,
            last_index: last.header.index,
            records_in_span: span.by_kind.iter().map(|entries| entries.len() as u64).sum(),
            ..Self::new(lock, last.end())
        })
    }

    fn new(lock: WriteLock, offset: u64) -> Self {
        Self {
            file: BufWriter::with_capacity(1 << 16, lock.file),
            path: lock.path,
            draft: None,
            remains: Remains::Recording,
            offset,
            totals: Totals::default(),
            last_index: 0,
            records_in_span: 0,
            has_failed: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn into_lock(mut self) -> Result<WriteLock, RecordingError> {
        self.commit()?;
        Ok(WriteLock { file: self.file.into_parts().0, path: self.path })
    }

    pub fn append(&mut self, info: RecordInfo, payload: &[u8]) -> Result<(), RecordingError> {
        if self.records_in_span >= FIRST_SPAN_RECORDS + self.totals.count(Kind::Index) {
            let Totals { counts, last_times } = self.totals;
            let (offset, index) = (self.offset, v1::Index { counts, last_times });
            self.records_in_span = 0;
            self.put(RecordInfo::new(Kind::Index, info.time), &v1::to_bytes(&index))?;
            self.last_index = offset;
        }
        self.put(info, payload)
    }

    fn put(&mut self, info: RecordInfo, payload: &[u8]) -> Result<(), RecordingError> {
        let header = Header {
            kind: info.kind as u8,
            flags: info.flags,
            count: info.count,
            length: payload.len() as u64,
            number: self.totals.count(info.kind),
            time: info.time,
            index: self.last_index,
        };
        self.attempt(|file| {
            file.write_all(&header.to_bytes())?;
            file.write_all(payload)?;
            file.write_all(&crc32fast::hash(payload).to_le_bytes())
        })?;
        self.offset += header.record_bytes();
        self.records_in_span += 1;
        self.totals.add(info.kind, &header);
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), RecordingError> {
        self.attempt(BufWriter::flush)
    }

    /// Flushes, and replaces the earlier file if there is one.
    pub fn commit(&mut self) -> Result<(), RecordingError> {
        self.flush()?;
        let Some(draft) = self.draft.take() else { return Ok(()) };
        // Whether the earlier file is still there after a failure depends on where that came.
        let remains = std::mem::replace(&mut self.remains, Remains::Unknown);
        self.attempt(|file| draft.commit().map(|in_place| *file.get_mut() = in_place))?;
        self.remains = remains;
        Ok(())
    }

    /// Waits for the disk. Network file systems report a full quota only now.
    pub fn sync(&mut self) -> Result<(), RecordingError> {
        self.flush()?;
        self.attempt(|file| {
            if file.get_ref().metadata()?.is_file() { file.get_ref().sync_data() } else { Ok(()) }
        })
    }

    fn attempt(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), RecordingError> {
        let outcome = if self.has_failed {
            Err(io::Error::other("an earlier write failed"))
        } else {
            write(&mut self.file)
        };
        self.has_failed = outcome.is_err();
        outcome
            .map_err(|error| RecordingError::new(&self.path, Problem::Write(error, self.remains())))
    }

    fn remains(&self) -> Remains {
        if self.draft.as_ref().is_some_and(Draft::has_earlier) {
            Remains::EarlierFile
        } else if self.file.get_ref().metadata().is_ok_and(|found| found.is_file()) {
            self.remains
        } else {
            Remains::Unknown
        }
    }
}

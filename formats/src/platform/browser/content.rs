//! The bytes of one file in memory.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicU32, Ordering};

/// Files are held in pieces of this size, so that one grows without being copied.
pub const CHUNK_BYTES: usize = 1 << 18;

/// Fills a buffer from an offset in the page's file of this version.
pub type ReadFromPage = fn(version: u32, offset: usize, into: &mut [u8]);

/// The first bytes of a worker's file, which stay with the page.
#[derive(Clone, Copy)]
pub struct Mounted {
    pub version: u32,
    pub length: usize,
    pub read: ReadFromPage,
}

pub(super) struct Content {
    /// It stays the same for as long as the file only grows.
    pub version: u32,
    pub mounted: Option<Mounted>,
    /// What follows the mounted bytes. All but the last are full.
    chunks: Vec<Vec<u8>>,
    /// Whether this instance has changed it.
    pub is_written: bool,
    /// The first byte that has changed since the changes were last taken.
    pub changed_from: Option<usize>,
}

fn new_version() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

impl Content {
    pub fn new(mounted: Option<Mounted>) -> Self {
        let (is_written, changed_from) = (mounted.is_none(), mounted.is_none().then_some(0));
        Self { version: new_version(), mounted, chunks: Vec::new(), is_written, changed_from }
    }

    pub fn len(&self) -> usize {
        let full = self.chunks.len().saturating_sub(1) * CHUNK_BYTES;
        self.mounted_length() + full + self.chunks.last().map_or(0, Vec::len)
    }

    fn mounted_length(&self) -> usize {
        self.mounted.map_or(0, |mounted| mounted.length)
    }

    /// Reads up to the end of a chunk, and returns how many bytes that was.
    pub fn read(&self, offset: usize, into: &mut [u8]) -> usize {
        if let Some(mounted) = self.mounted.filter(|mounted| offset < mounted.length) {
            let count = into.len().min(mounted.length - offset);
            let count = count.min(CHUNK_BYTES - offset % CHUNK_BYTES);
            (mounted.read)(mounted.version, offset, &mut into[..count]);
            return count;
        }
        let own = offset - self.mounted_length();
        let rest = self.chunks.get(own / CHUNK_BYTES).and_then(|it| it.get(own % CHUNK_BYTES..));
        let rest = rest.unwrap_or_default();
        let count = into.len().min(rest.len());
        into[..count].copy_from_slice(&rest[..count]);
        count
    }

    /// Writes up to the end of a chunk, and returns how many bytes that was.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> io::Result<usize> {
        if !(self.mounted_length()..=self.len()).contains(&offset) {
            return Err(ErrorKind::Unsupported.into());
        }
        let own = offset - self.mounted_length();
        let (number, start) = (own / CHUNK_BYTES, own % CHUNK_BYTES);
        let bytes = &bytes[..bytes.len().min(CHUNK_BYTES - start)];
        self.note_change(offset);
        if number == self.chunks.len() {
            self.chunks.push(Vec::new());
        }
        let chunk = &mut self.chunks[number];
        if number > 0 || start + bytes.len() > CHUNK_BYTES / 4 {
            chunk.reserve_exact(CHUNK_BYTES - chunk.len());
        }
        chunk.resize(chunk.len().max(start + bytes.len()), 0);
        chunk[start..start + bytes.len()].copy_from_slice(bytes);
        Ok(bytes.len())
    }

    pub fn truncate(&mut self, length: usize) {
        self.note_change(length);
        self.mounted.iter_mut().for_each(|mounted| mounted.length = mounted.length.min(length));
        let own = length - self.mounted_length();
        self.chunks.truncate(own.div_ceil(CHUNK_BYTES));
        let full = self.chunks.len().saturating_sub(1) * CHUNK_BYTES;
        self.chunks.last_mut().into_iter().for_each(|last| last.truncate(own - full));
    }

    fn note_change(&mut self, offset: usize) {
        if offset < self.len() {
            self.version = new_version();
        }
        self.is_written = true;
        self.changed_from = Some(self.changed_from.map_or(offset, |from| from.min(offset)));
    }
}

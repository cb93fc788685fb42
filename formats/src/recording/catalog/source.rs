//! The bytes of a recording, read at any offset from any thread.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::recording::container::{HEADER_BYTES, Header};

/// The bytes read at a time when looking for a header.
const WINDOW: u64 = 1 << 14;

pub(in crate::recording) trait Bytes: Read + Seek + Send {}

impl<T: Read + Seek + Send> Bytes for T {}

type Buffered = BufReader<Box<dyn Bytes>>;

pub(in crate::recording) struct Source {
    /// With its position, unless a failure left that unknown.
    reader: Mutex<(Buffered, Option<u64>)>,
    /// The length when it was opened. What a writer has added since is not looked at.
    pub length: u64,
}

impl Source {
    pub fn new(mut bytes: Box<dyn Bytes>) -> io::Result<Self> {
        let length = bytes.seek(SeekFrom::End(0))?;
        Ok(Self { reader: Mutex::new((BufReader::with_capacity(4096, bytes), None)), length })
    }

    fn fill(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let (reader, position) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        match position.take() {
            // This keeps the buffer, which holds many records of a small scene.
            Some(position) => reader.seek_relative(offset.wrapping_sub(position) as i64)?,
            None => drop(reader.seek(SeekFrom::Start(offset))?),
        }
        reader.read_exact(into)?;
        *position = Some(offset + into.len() as u64);
        Ok(())
    }

    /// The part of `range` that the file has.
    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let length = range.end.min(self.length).saturating_sub(range.start);
        // A shorter read would fail its checksum, and a resume would then cut the record off.
        let length = isize::try_from(length).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let mut bytes = vec![0; length.cast_unsigned()];
        self.fill(range.start.min(self.length), &mut bytes)?;
        Ok(bytes)
    }

    pub fn header_at(&self, offset: u64) -> io::Result<Option<Header>> {
        if self.length.saturating_sub(offset) < HEADER_BYTES as u64 {
            return Ok(None);
        }
        let mut bytes = [0; HEADER_BYTES];
        self.fill(offset, &mut bytes)?;
        Ok(Header::parse(&bytes))
    }

    /// The offset of the first header that starts in `range`.
    pub fn next_header(&self, range: Range<u64>) -> io::Result<Option<u64>> {
        for start in range.clone().step_by(WINDOW as usize) {
            if let Some((offset, _)) = headers(start, &self.window(start)?).next() {
                return Ok(range.contains(&offset).then_some(offset));
            }
        }
        Ok(None)
    }

    /// The last header of the file, with its offset.
    pub fn last_header(&self) -> io::Result<Option<(u64, Header)>> {
        for start in (0..self.length.div_ceil(WINDOW)).rev().map(|window| window * WINDOW) {
            if let Some(found) = headers(start, &self.window(start)?).next_back() {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn window(&self, start: u64) -> io::Result<Vec<u8>> {
        self.read(start..start + WINDOW + HEADER_BYTES as u64)
    }
}

fn headers(start: u64, window: &[u8]) -> impl DoubleEndedIterator<Item = (u64, Header)> {
    let candidates = window.iter().enumerate().filter(|&(_, &byte)| byte == 0xff);
    candidates.filter_map(move |(place, _)| {
        Some((start + place as u64, Header::parse(&window[place..])?))
    })
}

//! The preamble of a file, and the header and checksum around each record.

use super::error::Problem;
use crate::scenario::Physics;

/// The version of the layout for new recordings, and the newest that this program reads.
pub(super) const FORMAT_VERSION: u32 = 1;

pub(super) const MAGIC: [u8; 8] = *b"\x89REPRISE";
pub const PREAMBLE_BYTES: u64 = 20;
pub const HEADER_BYTES: usize = 44;
pub const CRC_BYTES: usize = 4;

/// Starts every header. 0xFF is never in UTF-8, so no text can pass for a header.
const SYNC: [u8; 2] = [0xff, b'R'];

/// A reader that does not know the record's kind may skip it.
pub const OPTIONAL: u8 = 1;
/// The frame can be decoded without earlier ones.
pub(super) const KEY_FRAME: u8 = 2;
/// The rules have life's tables as changes to those of the record before.
pub(super) const CHANGED_ENTRIES: u8 = 4;

/// What the preamble says. A file keeps both for life, and passes them on to its forks.
#[derive(Clone, Copy)]
pub(super) struct Versions {
    pub format: u32,
    pub physics: Physics,
}

pub(super) fn preamble(Versions { format, physics }: Versions) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &format.to_le_bytes(), &physics.number().to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Checks the first bytes of a file.
pub(super) fn read_preamble(bytes: &[u8]) -> Result<Versions, Problem> {
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(Problem::NotARecording);
    }
    let (&[_, _, format, physics, crc], []) = bytes.as_chunks::<4>() else {
        return Err(Problem::NoStart);
    };
    let format = u32::from_le_bytes(format);
    if format > FORMAT_VERSION {
        return Err(Problem::Newer(format!("format version {format}")));
    }
    if crc32fast::hash(&bytes[..16]).to_le_bytes() != crc || format == 0 {
        let reason = "its checksum is wrong".to_owned();
        return Err(Problem::Damaged { what: "the preamble".to_owned(), offset: 0, reason });
    }
    Ok(Versions { format, physics: Physics::from_number(u32::from_le_bytes(physics)) })
}

/// The discriminants are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Start = 0,
    Scenario = 1,
    Rules = 2,
    Names = 3,
    Stats = 4,
    Frame = 5,
    Events = 6,
    Input = 7,
    Bodies = 8,
    Checkpoint = 9,
    Duration = 10,
    Index = 11,
    End = 12,
}

pub(super) const KINDS: usize = Kind::ALL.len();

impl Kind {
    pub const ALL: [Self; 13] = [
        Self::Start,
        Self::Scenario,
        Self::Rules,
        Self::Names,
        Self::Stats,
        Self::Frame,
        Self::Events,
        Self::Input,
        Self::Bodies,
        Self::Checkpoint,
        Self::Duration,
        Self::Index,
        Self::End,
    ];

    /// A record as messages name it.
    pub(super) fn describe(self, number: u64) -> String {
        match self {
            Self::Start => "the start record".to_owned(),
            Self::Scenario => "the scenario".to_owned(),
            Self::Rules => format!("rules record {number}"),
            Self::Names => format!("names record {number}"),
            Self::Stats => format!("the statistics record of frame {number}"),
            Self::Frame => format!("frame {number}"),
            Self::Events => format!("the block with event {number}"),
            Self::Input => format!("input record {number}"),
            Self::Bodies => format!("checkpoint part {number}"),
            Self::Checkpoint => format!("checkpoint {number}"),
            Self::Duration => format!("duration record {number}"),
            Self::Index => format!("index record {number}"),
            Self::End => "the end record".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    /// A [`Kind`], unless a later version wrote it.
    pub kind: u8,
    pub flags: u8,
    /// The events in a block of events; 1 for other records.
    pub count: u32,
    /// The bytes of the payload.
    pub length: u64,
    /// The sum of `count` over earlier records of this kind.
    pub number: u64,
    pub time: f64,
    /// The offset of the latest index record before this one, or 0.
    pub index: u64,
}

impl Header {
    pub fn kind(&self) -> Option<Kind> {
        Kind::ALL.get(usize::from(self.kind)).copied()
    }

    pub fn to_bytes(self) -> [u8; HEADER_BYTES] {
        let mut bytes = [0; HEADER_BYTES];
        bytes[..2].copy_from_slice(&SYNC);
        bytes[2..4].copy_from_slice(&[self.kind, self.flags]);
        bytes[4..8].copy_from_slice(&self.count.to_le_bytes());
        let words = [self.length, self.number, self.time.to_bits(), self.index];
        bytes[8..40].copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        let crc = crc32fast::hash(&bytes[..40]);
        bytes[40..].copy_from_slice(&crc.to_le_bytes());
        bytes
    }

    /// The header at the start of `bytes`, if there is one and its checksum is right.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (fields, crc) = bytes.first_chunk::<HEADER_BYTES>()?.split_last_chunk()?;
        if !fields.starts_with(&SYNC) || crc32fast::hash(fields).to_le_bytes() != *crc {
            return None;
        }
        let word = |place: usize| u64::from_le_bytes(fields.as_chunks().0[place]);
        Some(Self {
            kind: fields[2],
            flags: fields[3],
            count: (word(0) >> 32) as u32,
            length: word(1),
            number: word(2),
            time: f64::from_bits(word(3)),
            index: word(4),
        })
    }

    /// The bytes of the whole record.
    pub fn record_bytes(&self) -> u64 {
        self.length.saturating_add((HEADER_BYTES + CRC_BYTES) as u64)
    }
}

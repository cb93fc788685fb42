//! Blocks of events, with exact times.

use super::error::Malformed;
use super::pack::{Columns, pack, pack_each};
use super::v1;
use crate::snapshot::{BodyId, Event, Happening, RemovalCause};

/// The most events in a block.
pub(super) const BLOCK_EVENTS: usize = 8192;

/// The most words of detail that an event has: those of a merge.
const MAX_DETAILS: usize = 8;

/// The events of an unfinished block, as columns.
#[derive(Default)]
pub(super) struct EventBlock {
    kinds: Vec<u64>,
    /// Times ascend, so their bits do, and neighbours share the leading ones.
    time_steps: Vec<u64>,
    subjects: Vec<u64>,
    details: Vec<u64>,
    /// For each wall event, 0 for the boundary, or one more than the number of the `[[wall]]`.
    walls: Vec<u64>,
    pub last_time: f64,
}

impl EventBlock {
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    #[inline]
    pub fn push(&mut self, event: &Event) {
        let (kind, subject) = match event.what {
            Happening::Collision { a, b } => {
                self.details.push(b.0.wrapping_sub(a.0).into());
                (0, a.0)
            }
            Happening::Wall { body } => {
                self.walls.push(0);
                (1, body.0)
            }
            Happening::MeshWall { body, wall } => {
                self.walls.push(u64::from(wall) + 1);
                (1, body.0)
            }
            Happening::Pressure => unreachable!("record.events cannot ask for it"),
            Happening::Merge { survivor, absorbed, position, masses, speed } => {
                self.details.push(absorbed.0.into());
                let numbers = position.into_iter().chain(masses).chain([speed]);
                self.details.extend(numbers.map(f64::to_bits));
                (2, survivor.0)
            }
            Happening::Remove { body, cause } => {
                self.details.extend(match cause {
                    RemovalCause::BounceLimit => [0, 0],
                    RemovalCause::Wall => [1, 0],
                    RemovalCause::Zone(number) => [2, u64::from(number)],
                    RemovalCause::Attractor(number) => [3, u64::from(number)],
                    RemovalCause::Input => [4, 0],
                });
                (3, body.0)
            }
            Happening::Spawn { body } => (4, body.0),
            Happening::Rest { body } => (5, body.0),
            Happening::Input { number } => (6, number),
        };
        self.kinds.push(kind);
        self.subjects.push(subject.into());
        self.time_steps.push(event.time.to_bits().wrapping_sub(self.last_time.to_bits()));
        self.last_time = event.time;
    }

    /// The payload of the block, which is then empty again.
    pub fn take(&mut self) -> Vec<u8> {
        let mut columns = Vec::new();
        pack_each(&self.kinds, &mut columns);
        for column in [&mut self.time_steps, &mut self.subjects, &mut self.details] {
            pack(column, &mut columns);
            column.clear();
        }
        if self.walls.iter().any(|&wall| wall > 0) {
            pack(&self.walls, &mut columns);
        }
        self.walls.clear();
        self.kinds.clear();
        self.last_time = 0.0;
        v1::to_bytes(&v1::Events { columns })
    }
}

pub(super) fn decode(payload: &[u8], count: u32) -> Result<Vec<Event>, Malformed> {
    let stored: v1::Events = v1::from_bytes(payload)?;
    let mut columns = Columns(&stored.columns);
    let kinds: Vec<u64> = columns.each_at_most(BLOCK_EVENTS)?;
    Malformed::unless(kinds.len() == count as usize, "its header has another count")?;
    let time_steps: Vec<u64> = columns.exactly(kinds.len())?;
    let subjects: Vec<u64> = columns.exactly(kinds.len())?;
    let mut details = columns.at_most::<u64>(MAX_DETAILS * kinds.len())?.into_iter();
    let hits = kinds.iter().filter(|&&kind| kind == 1).count();
    let walls = if columns.0.is_empty() { Vec::new() } else { columns.exactly::<u64>(hits)? };
    let mut walls = walls.into_iter();
    let mut detail = || details.next().ok_or("an event lacks its details");

    let mut events = Vec::with_capacity(kinds.len());
    let mut time_bits = 0u64;
    for ((kind, time_step), subject) in kinds.into_iter().zip(time_steps).zip(subjects) {
        let body = BodyId(subject as u32);
        let what = match kind {
            0 => Happening::Collision { a: body, b: BodyId(body.0.wrapping_add(detail()? as u32)) },
            1 => match walls.next().unwrap_or(0) {
                0 => Happening::Wall { body },
                code => Happening::MeshWall { body, wall: (code - 1) as u32 },
            },
            2 => {
                let absorbed = BodyId(detail()? as u32);
                let mut number = || detail().map(f64::from_bits);
                let position = [number()?, number()?, number()?, number()?];
                let (masses, speed) = ([number()?, number()?], number()?);
                Happening::Merge { survivor: body, absorbed, position, masses, speed }
            }
            3 => {
                let cause = match (detail()?, detail()? as u32) {
                    (0, _) => RemovalCause::BounceLimit,
                    (1, _) => RemovalCause::Wall,
                    (2, number) => RemovalCause::Zone(number),
                    (3, number) => RemovalCause::Attractor(number),
                    (4, _) => RemovalCause::Input,
                    _ => return Err("a removal has an unknown cause".into()),
                };
                Happening::Remove { body, cause }
            }
            4 => Happening::Spawn { body },
            5 => Happening::Rest { body },
            6 => Happening::Input { number: subject as u32 },
            _ => return Err("an event has an unknown kind".into()),
        };
        time_bits = time_bits.wrapping_add(time_step);
        events.push(Event { time: f64::from_bits(time_bits), what });
    }
    Ok(events)
}

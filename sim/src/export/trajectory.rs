//! Positions or velocities as one dense array, by frame, body and axis.

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::Scenario;
use reprise_formats::snapshot::{BodyId, Snapshot};

use super::selection::ids_of;
use crate::analysis::Unwrapper;
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress};
use crate::replay::{Replay, check_has_frames};

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Position,
    /// As if periodic walls had never wrapped it.
    UnwrappedPosition,
    Velocity,
}

/// The layout of the array. The caller owns its memory, so that a large one is never copied.
pub struct Trajectory<'a> {
    reader: &'a Reader,
    frames: Vec<usize>,
    bodies: Bodies,
}

enum Bodies {
    /// A column for each id below this.
    All(usize),
    /// The ids of each column. A name has several if its body respawned.
    Chosen(Vec<Vec<BodyId>>),
}

impl<'a> Trajectory<'a> {
    /// Frames and bodies, by name or id, come in the order given. Without a choice, every body of
    /// the run has the column of its id, whichever frames are asked for.
    pub fn new(
        reader: &'a Reader,
        frames: Vec<usize>,
        bodies: Option<&[String]>,
    ) -> Result<Self, Error> {
        check_has_frames(reader)?;
        let count = id_count(reader);
        let ids = |body: &String| match ids_of(body, reader.names()?)? {
            ids if ids.iter().all(|id| (id.0 as usize) < count) => Ok(ids),
            _ => Err(Error::Refused(format!("there is no body {body}: the run has had {count}"))),
        };
        let chosen = bodies.map(|bodies| bodies.iter().map(ids).collect::<Result<_, Error>>());
        let bodies = chosen.transpose()?.map_or(Bodies::All(count), Bodies::Chosen);
        Ok(Self { reader, frames, bodies })
    }

    pub fn shape(&self) -> [usize; 3] {
        let columns = match &self.bodies {
            Bodies::All(count) => *count,
            Bodies::Chosen(columns) => columns.len(),
        };
        [self.frames.len(), columns, self.reader.dimensions()]
    }

    /// Fills an array of [`Self::shape`] in row-major order, with NaN where a body is absent.
    /// With `is_exact`, the run is replayed.
    pub fn fill(
        &self,
        array: &mut [f64],
        (quantity, is_exact): (Quantity, bool),
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        let (reader, [_, columns, dimensions]) = (self.reader, self.shape());
        // Decoding, replaying and unwrapping all go forward.
        let mut order: Vec<(usize, usize)> = self.frames.iter().copied().zip(0..).collect();
        order.sort_unstable();
        let start = order.first().filter(|_| is_exact).map(|&(frame, _)| reader.frame_time(frame));
        let mut replay = start.map(|time| Replay::start(reader, time, machine)).transpose()?;
        let is_unwrapped = quantity == Quantity::UnwrappedPosition;
        let mut unwrapper = is_unwrapped.then(|| Unwrapper::new(reader, machine)).transpose()?;
        let (mut decoder, mut bodies, mut rules) =
            (FrameDecoder::default(), Snapshot::default(), None);
        machine.install(|| {
            for (frame, place) in order {
                if !observer.keep_going(reader.frame_time(frame)) {
                    return Ok(Progress::Interrupted);
                }
                if let Some(replay) = &mut replay {
                    replay.seek(reader.stats(frame)?.time)?;
                    bodies = replay.simulation().snapshot();
                } else {
                    decoder.read(reader, frame, &mut bodies)?;
                }
                if let Some(unwrapper) = &mut unwrapper {
                    let number = reader.rules_number_at(frame);
                    let known = rules.take().filter(|(known, _)| *known == number);
                    let read = || reader.rules_at(frame).map(|rules| (number, rules));
                    let (_, rules) = rules.insert(known.map_or_else(read, Ok)?);
                    if unwrapper.unwrap(&mut bodies, rules, observer)? == Progress::Interrupted {
                        return Ok(Progress::Interrupted);
                    }
                }
                let vectors = match quantity {
                    Quantity::Velocity if bodies.velocities.is_empty() && !bodies.is_empty() => {
                        return Err(Error::NoVelocities { path: reader.path().into(), frame });
                    }
                    Quantity::Velocity => &bodies.velocities,
                    _ => &bodies.positions,
                };
                let size = columns * dimensions;
                self.scatter(&bodies, vectors, &mut array[place * size..][..size]);
            }
            Ok(Progress::Reached)
        })
    }

    /// Puts the vector of each body of a frame in its column.
    fn scatter(&self, bodies: &Snapshot, vectors: &[f64], into: &mut [f64]) {
        if matches!(self.bodies, Bodies::All(count) if count == bodies.len()) {
            return into.copy_from_slice(vectors);
        }
        let (dimensions, mut rows) = (bodies.dimensions, bodies.ids.iter().enumerate().peekable());
        for (column, into) in into.chunks_exact_mut(dimensions).enumerate() {
            let row = match &self.bodies {
                Bodies::All(_) => rows.next_if(|(_, id)| id.0 as usize == column).map(|it| it.0),
                Bodies::Chosen(ids) => ids[column].iter().find_map(|&id| bodies.row_of(id)),
            };
            match row {
                Some(row) => into.copy_from_slice(&vectors[row * dimensions..][..dimensions]),
                None => into.fill(f64::NAN),
            }
        }
    }
}

/// The ids that have been given out. The last sound checkpoint knows them, but for those that
/// first appear in later frames.
fn id_count(reader: &Reader) -> usize {
    let saved = (0..reader.checkpoint_count()).rev().find_map(|it| reader.checkpoint(it).ok());
    let (known, later) = saved.map_or((0, 0), |saved| {
        (saved.state.next_id as usize, reader.frames_before(saved.state.time.next_up()))
    });
    let adds_none = |scenario: &Scenario| {
        scenario.inputs.is_empty() && scenario.rules.species.iter().all(|it| it.respawn.is_none())
    };
    if later == reader.frame_count() || (later > 0 && reader.scenario().is_ok_and(adds_none)) {
        return known;
    }
    let (mut decoder, mut bodies) = (FrameDecoder::default(), Snapshot::default());
    let count_in = |frame| {
        decoder.read(reader, frame, &mut bodies).ok()?;
        Some(bodies.ids.last()?.0 as usize + 1)
    };
    (later..reader.frame_count()).filter_map(count_in).fold(known, usize::max)
}

//! Columns that rarely change, stored as their changes.

use crate::recording::error::Malformed;
use crate::recording::pack::{Columns, from_gaps, pack, to_gaps};

/// A column as of the frame before, in the narrowest type that holds it: with a million bodies
/// this is much of the recorder's memory.
#[derive(Clone)]
pub(super) enum SparseDeltaColumn {
    Same(i64),
    Bytes(Vec<i8>),
    Shorts(Vec<i16>),
    Wide(Vec<i64>),
}

impl SparseDeltaColumn {
    fn new(values: Vec<i64>) -> Self {
        match values.iter().fold(0, |bits, value| bits | (value ^ (value >> 63))) {
            ..0x80 => Self::Bytes(values.iter().map(|&value| value as i8).collect()),
            0x80..0x8000 => Self::Shorts(values.iter().map(|&value| value as i16).collect()),
            _ => Self::Wide(values),
        }
    }

    pub fn values(&self, length: usize) -> Vec<i64> {
        match self {
            Self::Same(value) => vec![*value; length],
            Self::Bytes(values) => values.iter().map(|&value| value.into()).collect(),
            Self::Shorts(values) => values.iter().map(|&value| value.into()).collect(),
            Self::Wide(values) => values.clone(),
        }
    }

    /// Moves the values to where `arrange` puts them. If all are the same, new rows have it too.
    pub fn rearrange(&mut self, arrange: impl FnOnce(&[i64]) -> Vec<i64>) {
        if !matches!(self, Self::Same(_)) {
            *self = Self::new(arrange(&self.values(0)));
        }
    }

    /// Appends what it takes to turn this column into `now`, and does so.
    pub fn encode<T: Copy>(&mut self, now: &[T], word: impl Fn(T) -> i64, out: &mut Vec<u8>) {
        let (places, changes) = match self {
            Self::Same(value) => {
                changes(now, word, |_, length| std::iter::repeat_n(*value, length))
            }
            Self::Bytes(values) => changes(now, word, |start, length| widen(values, start, length)),
            Self::Shorts(values) => {
                changes(now, word, |start, length| widen(values, start, length))
            }
            Self::Wide(values) => changes(now, word, |start, length| widen(values, start, length)),
        };
        pack(&to_gaps(places.iter().copied()), out);
        pack(&changes, out);
        self.apply(&places, &changes, now.len());
    }

    pub fn decode(&mut self, columns: &mut Columns<'_>, length: usize) -> Result<(), Malformed> {
        let places = from_gaps(&columns.at_most(length)?, length)?;
        self.apply(&places, &columns.exactly(places.len())?, length);
        Ok(())
    }

    fn apply(&mut self, places: &[usize], changes: &[i64], length: usize) {
        let applied = match self {
            Self::Same(_) => 0,
            Self::Bytes(values) => add_while_fitting(values, places, changes),
            Self::Shorts(values) => add_while_fitting(values, places, changes),
            Self::Wide(values) => add_while_fitting(values, places, changes),
        };
        if applied < places.len() {
            let mut values = self.values(length);
            add_while_fitting(&mut values, &places[applied..], &changes[applied..]);
            *self = Self::new(values);
        }
    }
}

fn widen<T: Copy + Into<i64>>(
    values: &[T],
    start: usize,
    length: usize,
) -> impl Iterator<Item = i64> {
    values[start..start + length].iter().map(|&value| value.into())
}

/// Where `now` differs from the values that `before` gives for a start and a length, and by how much.
fn changes<T: Copy, I: Iterator<Item = i64>>(
    now: &[T],
    word: impl Fn(T) -> i64,
    before: impl Fn(usize, usize) -> I,
) -> (Vec<usize>, Vec<i64>) {
    /// Values compared at once, which vectorises; most such runs hold no change.
    const RUN: usize = 32;
    let (mut places, mut changes) = (Vec::new(), Vec::new());
    for (start, run) in (0..).step_by(RUN).zip(now.chunks(RUN)) {
        let pairs = || run.iter().map(|&value| word(value)).zip(before(start, run.len()));
        if pairs().fold(0, |bits, (new, old)| bits | (new ^ old)) != 0 {
            for (place, (new, old)) in (start..).zip(pairs()).filter(|(_, (new, old))| new != old) {
                places.push(place);
                changes.push(new.wrapping_sub(old));
            }
        }
    }
    (places, changes)
}

/// Returns how many changes were made before one overflowed `T`.
fn add_while_fitting<T>(values: &mut [T], places: &[usize], changes: &[i64]) -> usize
where
    T: Copy + Into<i64> + TryFrom<i64>,
{
    let mut add = |place: usize, change: i64| {
        let sum = T::try_from(values[place].into().wrapping_add(change));
        sum.map(|sum| values[place] = sum).is_ok()
    };
    places.iter().zip(changes).take_while(|&(&place, &change)| add(place, change)).count()
}

//! Records of the rules.
//!
//! Life's tables have an entry for each pair of species, so their text can take megabytes. With
//! many species, a record holds only the entries that differ from the record before it.

use rkyv::{Archive, Deserialize, Serialize};

use super::container::CHANGED_ENTRIES;
use super::error::Malformed;
use super::pack::{Columns, from_gaps, pack, to_gaps};
use super::v1;
use crate::limits::MAX_SPECIES;
use crate::scenario::{ByPair, Matrix, Rules};

/// With fewer, the text of a table takes under 20 kB.
const MANY_SPECIES: usize = 32;

/// The most records from one that stands alone to the next. It bounds the cost of reading one.
const WHOLE_RECORD_SPACING: u64 = 256;

/// The payload with the flag [`CHANGED_ENTRIES`]. It is frozen, as those in [`v1`] are. The text
/// comes last, so a reader that does not know the flag finds it as the root.
#[derive(Archive, Serialize, Deserialize)]
struct Changes {
    columns: Vec<u8>,
    text: v1::Text,
}

type Rows = Vec<Vec<f64>>;

/// Life's `radius`, `beta` and `matrix`. One that is not a table has no rows.
#[derive(Default, PartialEq)]
pub(super) struct PairTables([Rows; 3]);

impl PairTables {
    /// Leaves one number in place of `radius` and `beta`, and a generator in place of the matrix.
    pub fn take_from(rules: &mut Rules) -> Self {
        let Some(life) = &mut rules.life else { return Self::default() };
        let [radius, beta] = [&mut life.radius, &mut life.beta].map(|by_pair| {
            match std::mem::replace(by_pair, ByPair::Same(by_pair.largest())) {
                ByPair::Rows(rows) => rows,
                ByPair::Same(_) => Rows::new(),
            }
        });
        let matrix = if let Matrix::Rows(rows) = &mut life.matrix {
            std::mem::take(rows)
        } else {
            Rows::new()
        };
        if !matrix.is_empty() {
            life.matrix = Matrix::Random;
        }
        Self([radius, beta, matrix])
    }

    pub fn put_into(self, rules: &mut Rules) -> Result<(), Malformed> {
        let fits = |rows: &Rows| rows.is_empty() || rows.len() == rules.species.len();
        let life = rules.life.as_mut().filter(|_| self.0.iter().all(fits));
        let life = life.ok_or(Malformed::from("its tables do not fit its species"))?;
        let [radius, beta, matrix] = self.0.map(|rows| Some(rows).filter(|rows| !rows.is_empty()));
        if let Some(rows) = radius {
            life.radius = ByPair::Rows(rows);
        }
        if let Some(rows) = beta {
            life.beta = ByPair::Rows(rows);
        }
        if let Some(rows) = matrix {
            life.matrix = Matrix::Rows(rows);
        }
        Ok(())
    }

    fn changes_since(&self, before: &Self) -> Vec<u8> {
        let mut columns = Vec::new();
        for (rows, old) in self.0.iter().zip(&before.0) {
            let side = rows.len();
            let bits = |rows: &Rows, place: usize| {
                let entry = rows.get(place / side).and_then(|row| row.get(place % side));
                entry.map_or(0, |entry| entry.to_bits())
            };
            let changed = (0..side * side).filter(|&place| bits(rows, place) != bits(old, place));
            let places: Vec<usize> = changed.collect();
            pack(&[side as u64], &mut columns);
            pack(&to_gaps(places.iter().copied()), &mut columns);
            pack(&places.iter().map(|&place| bits(rows, place)).collect::<Vec<_>>(), &mut columns);
        }
        columns
    }

    /// Applies a record that has the flag [`CHANGED_ENTRIES`].
    pub fn apply(&mut self, payload: &[u8]) -> Result<(), Malformed> {
        let changes: Changes = v1::from_bytes(payload)?;
        let mut columns = Columns(&changes.columns);
        for rows in &mut self.0 {
            let side = columns.exactly::<u64>(1)?[0];
            Malformed::unless(side <= MAX_SPECIES as u64, "a table is too large")?;
            let side = side as usize;
            rows.resize(side, Vec::new());
            rows.iter_mut().for_each(|row| row.resize(side, 0.0));
            let places = from_gaps(&columns.at_most(side * side)?, side * side)?;
            for (&place, bits) in places.iter().zip(columns.exactly(places.len())?) {
                let entry = f64::from_bits(bits);
                Malformed::unless(entry.is_finite(), "an entry is not finite")?;
                rows[place / side][place % side] = entry;
            }
        }
        Ok(())
    }
}

/// Makes a record each time that the rules change.
#[derive(Default)]
pub(super) struct RulesEncoder {
    /// As last seen, to spare each frame the comparison of texts.
    seen: Option<Rules>,
    /// The last record: its text without the tables, and those.
    written: Option<(String, PairTables)>,
}

impl RulesEncoder {
    /// Goes on in a file whose last record has these rules.
    pub fn after(rules: &Rules, dimensions: usize) -> Self {
        Self { seen: None, written: Some(split(rules, dimensions)) }
    }

    /// The flags and the payload of record `number`, unless the rules are those of the last one.
    pub fn encode(
        &mut self,
        rules: &Rules,
        number: u64,
        dimensions: usize,
    ) -> Option<(u8, Vec<u8>)> {
        if self.seen.as_ref() == Some(rules) {
            return None;
        }
        self.seen = Some(rules.clone());
        let before = self.written.replace(split(rules, dimensions));
        let (text, tables) = self.written.as_ref().filter(|&now| Some(now) != before.as_ref())?;
        let is_large = rules.life.is_some() && rules.species.len() >= MANY_SPECIES;
        Some(match before.filter(|_| is_large && !number.is_multiple_of(WHOLE_RECORD_SPACING)) {
            Some((_, old)) => {
                let text = v1::Text { bytes: text.clone().into_bytes() };
                (
                    CHANGED_ENTRIES,
                    v1::to_bytes(&Changes { columns: tables.changes_since(&old), text }),
                )
            }
            None => (0, v1::Text::encode(rules.to_stored(dimensions))),
        })
    }
}

fn split(rules: &Rules, dimensions: usize) -> (String, PairTables) {
    let mut rest = rules.clone();
    let tables = PairTables::take_from(&mut rest);
    (rest.to_stored(dimensions), tables)
}

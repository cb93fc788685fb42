//! The rules in force at each frame.

use super::{Reader, Result};
use crate::recording::container::{CHANGED_ENTRIES, Kind};
use crate::recording::error::Malformed;
use crate::recording::rules::PairTables;
use crate::recording::v1;
use crate::scenario::Rules;

impl Reader {
    /// The rules in force at a frame. This parses them: see [`Self::rules_number_at`].
    pub fn rules_at(&self, frame: usize) -> Result<Rules> {
        self.rules(self.rules_number_at(frame))
    }

    /// A number that two frames share if no input changed the rules between them.
    pub fn rules_number_at(&self, frame: usize) -> u64 {
        let time = self.frame_time(frame);
        self.catalog().count_while(Kind::Rules, |since| since <= time).saturating_sub(1)
    }

    pub(super) fn parse_rules(&self, text: &str) -> std::result::Result<Rules, Malformed> {
        Ok(Rules::from_stored(text, self.dimensions(), &|key| self.scenario().ok()?.mesh(key))?)
    }

    pub(in crate::recording) fn rules(&self, number: u64) -> Result<Rules> {
        let parse = |payload: &[u8]| self.parse_rules(&v1::Text::decode(payload)?);
        let mut whole = number;
        while self.entry(Kind::Rules, whole)?.header.flags & CHANGED_ENTRIES != 0 && whole > 0 {
            whole -= 1;
        }
        let mut rules = self.read(Kind::Rules, whole, |payload, _| parse(payload))?;
        if whole == number {
            return Ok(rules);
        }
        let mut tables = PairTables::take_from(&mut rules);
        for later in whole + 1..=number {
            self.read(Kind::Rules, later, |payload, _| tables.apply(payload))?;
        }
        self.read(Kind::Rules, number, |payload, _| {
            let mut rules = parse(payload)?;
            tables.put_into(&mut rules).map(|()| rules)
        })
    }
}

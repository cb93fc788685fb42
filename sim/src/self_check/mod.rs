//! The checks that a run makes on itself. They only read the world, so they change no result.

mod crawl;
mod encounter;
mod ledger;
mod rest;

pub(crate) use crawl::CrawlCheck;
pub(crate) use encounter::EncounterCheck;
pub(crate) use ledger::LedgerCheck;
pub(crate) use rest::{RaisedContact, RestCheck};

use crate::warning::Concern;

/// What the checks within a flight or an adaptive step keep from one advance to the next.
#[derive(Default)]
pub(crate) struct SelfCheck {
    pub crawl: CrawlCheck,
    pub rest: RestCheck,
    reported: Vec<Concern>,
}

impl SelfCheck {
    pub fn has_reported(&self, concern: Concern) -> bool {
        self.reported.contains(&concern)
    }

    /// Returns whether this is the first time.
    pub fn report(&mut self, concern: Concern) -> bool {
        let is_new = !self.has_reported(concern);
        self.reported.extend(is_new.then_some(concern));
        is_new
    }
}

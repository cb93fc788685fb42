//! The warnings that a run gave of itself, found again from its recording, which does not store them.

use std::time::Duration;

use reprise_formats::platform::Instant;
use reprise_formats::recording::Reader;

use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Subscription};
use crate::replay::Replay;
use crate::self_check::LedgerCheck;
use crate::warning::Warning;

/// A larger scene would hardly get anywhere in a few seconds, and takes much memory to replay.
const MOST_BODIES: u64 = 20_000;

/// A drift of the ledger in any frame, and what a replay of about `effort` on one thread finds.
pub fn warnings(reader: &Reader, effort: Duration) -> Vec<Warning> {
    let mut review = Review { deadline: Instant::now() + effort, warnings: Vec::new() };
    if reader.stats(0).is_ok_and(|stats| stats.bodies <= MOST_BODIES) {
        // A recording that cannot be replayed says so when an exact state is asked for.
        let _ = review.replay(reader);
    }
    review.warnings.extend(LedgerCheck::warning_of(reader));
    review.warnings
}

struct Review {
    deadline: Instant,
    warnings: Vec<Warning>,
}

impl Review {
    fn replay(&mut self, reader: &Reader) -> Result<(), Error> {
        let mut simulation = Replay::at(reader, 0.0, &Machine::new(Some(1))?)?.into_simulation();
        for time in (0..reader.frame_count()).map(|frame| reader.frame_time(frame)) {
            if !self.keep_going(time) {
                break;
            }
            simulation.advance_with(time, self)?;
        }
        Ok(())
    }
}

impl Observer for Review {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        if let Warning::Suspect { .. } = warning {
            self.warnings.push(warning.clone());
        }
    }

    fn keep_going(&mut self, _: f64) -> bool {
        Instant::now() < self.deadline
    }
}

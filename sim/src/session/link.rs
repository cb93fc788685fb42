//! A recording as a link, and a link as a recording again.

use reprise_formats::link::Link;
use reprise_formats::recording::Reader;

use super::{Output, Session};
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress};
use crate::replay::check_replayable;

/// The link to a recording, up to its last frame.
pub fn link_to(reader: &Reader) -> Result<Link, Error> {
    check_replayable(reader)?;
    let (mut scenario, end) = (reader.scenario()?.clone(), reader.end_time());
    let hash = reader.state_hash(reader.frame_count().saturating_sub(1))?;
    if scenario.run.duration.is_some() || !reader.is_complete() {
        scenario.run.duration = Some(end);
    }
    Ok(Link { scenario, end, hash })
}

/// A link's run, on its way into a new recording.
pub struct LinkReplay {
    session: Session,
    end: f64,
}

impl LinkReplay {
    pub fn start(link: &Link, output: &Output, machine: &Machine) -> Result<Self, Error> {
        // A session may have gone past `run.stop`. A run that went on until it settled thins its frames.
        let begin =
            if link.scenario.run.duration.is_some() { Session::live } else { Session::start };
        Ok(Self { session: begin(&link.scenario, output, machine)?, end: link.end })
    }

    /// Runs on until `observer` interrupts. At the end it completes the recording, and returns the
    /// hash that the run has come to.
    pub fn advance(&mut self, observer: &mut dyn Observer) -> Result<Option<u64>, Error> {
        if self.session.advance(self.end, observer)? == Progress::Interrupted {
            return Ok(None);
        }
        let hash = self.session.simulation().state_hash();
        self.session.finish().map(|()| Some(hash))
    }

    /// From 0 to 1.
    pub fn share_done(&self) -> f64 {
        if self.end > 0.0 { self.session.simulation().time() / self.end } else { 0.0 }
    }
}

//! When a run ends.

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Input, Scenario, Wall};

use crate::error::Error;
use crate::input_queue::snap;

/// When a session is over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    At(f64),
    /// At the last event, once nothing more can happen.
    Settled,
    /// When [`Session::finish`](super::Session::finish) is called.
    Live,
}

/// Fails if a batch run of this scenario would never end.
pub fn check_end(scenario: &Scenario) -> Result<(), Error> {
    planned_end(scenario).map(drop)
}

pub(super) fn planned_end(scenario: &Scenario) -> Result<End, Error> {
    if let Some(duration) = scenario.run.duration {
        return Ok(End::At(snap(duration, scenario.run.dt)));
    }
    let rules = &scenario.rules;
    let repeats = |input: &Input| input.every.is_some() && input.until.is_none();
    let obstacle = if rules.collisions.is_none_or(|collisions| collisions.max_bounces.is_none()) {
        ""
    } else if scenario.run.dt.is_some() || rules.has_stepped_force() {
        ": max_bounces may not end a run with stepped forces"
    } else if scenario.inputs.iter().any(repeats) {
        ": max_bounces cannot end a run with an input that repeats for ever"
    } else if !rules
        .boundary
        .is_some_and(|it| it.walls[..scenario.dimensions].iter().copied().all(Wall::is_solid))
    {
        ": max_bounces ends a run only within solid walls"
    } else {
        return Ok(End::Settled);
    };
    Err(Error::Refused(format!("the run needs an end; give it a run.duration{obstacle}")))
}

pub(super) fn resumed_end(reader: &Reader, duration: Option<f64>) -> Result<End, Error> {
    let (path, reached) = (reader.path().display(), reader.reached_time());
    let mut scenario = reader.scenario()?.clone();
    if duration.is_none() && reader.is_complete() {
        return Ok(End::At(reached));
    }
    scenario.run.duration = duration.or(scenario.run.duration);
    let scenario = scenario.validated()?;
    match (planned_end(&scenario), duration) {
        (Ok(End::At(end)), Some(duration)) if end < reached => Err(Error::Refused(format!(
            "{path} has reached t = {reached}, which is past {duration}; the duration is the end \
             time, not the time to add"
        ))),
        // A live session may have gone past its scenario's end.
        (Ok(End::At(end)), None) if end < reached => {
            let dt = scenario.run.dt;
            Ok(End::At(snap(reached.next_up() + dt.unwrap_or(0.0), dt)))
        }
        (Err(_), _) => Err(Error::NoEndTime { path: reader.path().to_owned(), reached }),
        (end, _) => end,
    }
}

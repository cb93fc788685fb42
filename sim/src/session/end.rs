//! When a run ends.

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, Growth, Input, Scenario, Segments, Wall};
use reprise_formats::snapshot::EventKinds;

use crate::error::Error;

/// When a session is over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    At(f64),
    /// At the last event, once nothing more can happen, or where the pressure ends the growth.
    Settled,
    /// When [`Session::finish`](super::Session::finish) is called.
    Live,
}

/// Fails if a batch run of this scenario would never end.
pub fn check_end(scenario: &Scenario) -> Result<(), Error> {
    planned_end(scenario).map(drop)
}

pub(super) fn planned_end(scenario: &Scenario) -> Result<End, Error> {
    let segments = Segments::of(scenario);
    if let Some(duration) = scenario.run.duration {
        return Ok(End::At(segments.snap(duration)));
    }
    let rules = &scenario.rules;
    let repeats = |input: &Input| input.every.is_some() && input.until.is_none();
    let changes_growth =
        |input: &Input| matches!(&input.action, Action::Set { key, .. } if key.contains("growth"));
    let ends_in_jam =
        |it: Growth| it.rate > 0.0 && it.until_pressure.is_some() && it.until_packing.is_none();
    if rules.growth.is_some_and(ends_in_jam) && !scenario.inputs.iter().any(changes_growth) {
        return Ok(End::Settled);
    }
    let obstacle = if rules.collisions.is_none_or(|collisions| collisions.max_bounces.is_none()) {
        let has_stop = segments.iter().any(|segment| segment.run.stop != EventKinds::NONE);
        if has_stop { ": the events of run.stop may never come" } else { "" }
    } else if segments.has_steps_from(0.0) || rules.has_stepped_force() {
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
    let stopped_by = reader.stopped_by()?;
    match (planned_end(&scenario), duration) {
        (Ok(End::At(end)), Some(duration)) if end < reached => Err(Error::Refused(format!(
            "{path} has reached t = {reached}, which is past {duration}; the duration is the end \
             time, not the time to add"
        ))),
        // A live session may have gone past its scenario's end.
        (Ok(End::At(end)), None) if end < reached => {
            let segments = reader.segments()?;
            Ok(End::At(segments.snap(reached.next_up() + segments.dt_at(reached).unwrap_or(0.0))))
        }
        (Err(_), _) => Err(Error::NoEndTime { path: reader.path().to_owned(), reached }),
        (end, _) => stopped_by.map_or(end, |kind| {
            Err(Error::EndedByEvent { path: reader.path().to_owned(), time: reached, kind })
        }),
    }
}

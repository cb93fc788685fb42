//! Where a body will go. A copy of the engine runs ahead, so the path has the true bounces.

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::{Action, Input};
use reprise_formats::snapshot::{BodyId, Event, Happening, Point, Sample, Snapshot};

use super::position::position_of;
use crate::observer::{Observer, Progress, StateView, Subscription};
use crate::simulation::Simulation;

/// The path is sampled at the ends of this many equal intervals, and at the body's events.
const INTERVALS: usize = 160;
/// How long a shot goes on after its first collision, as a share of the horizon.
const AFTER_CONTACT: f64 = 0.05;

/// What to forecast.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct ForecastRequest {
    /// Without one, the first body that is spawned.
    pub body: Option<BodyId>,
    /// Applied to the copy before it runs.
    pub actions: Vec<Action>,
    /// How far to look ahead, in time of the run.
    pub horizon: f64,
    /// End soon after the body's first collision, and give the other body's path too.
    pub is_shot: bool,
}

/// The positions ahead of a body.
#[derive(Debug, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Forecast {
    /// In order of time.
    pub path: Vec<Point>,
    /// In a shot, where the body is at its first collision.
    pub contact: Option<Point>,
    /// In a shot, the path of the body that it strikes.
    pub struck_path: Vec<Point>,
}

/// Runs `copy` ahead, up to the horizon or until `keep_going` says no. If the actions cannot be
/// applied, the forecast is empty.
pub fn run_ahead(
    mut copy: Simulation,
    request: &ForecastRequest,
    keep_going: impl FnMut() -> bool + Send,
) -> Forecast {
    let (now, &ForecastRequest { body, is_shot, horizon, .. }) = (copy.time(), request);
    let mut tracker =
        Tracker { body, is_shot, struck: None, keep_going, forecast: Forecast::default() };
    let mut inputs = request.actions.iter().map(|action| Input::once(now, action.clone()));
    if inputs.any(|input| copy.push_input(input).is_err())
        || copy.apply_due_inputs(&mut tracker).is_err()
    {
        return Forecast::default();
    }
    for interval in 0..=INTERVALS {
        let time = now + horizon * interval as f64 / INTERVALS as f64;
        let is_over = tracker.struck.is_some_and(|(_, at)| time >= at + AFTER_CONTACT * horizon);
        if is_over
            || !matches!(copy.advance_with(time, &mut tracker), Ok(Progress::Reached))
            || !tracker.keep_going(time)
        {
            break;
        }
        tracker.record_positions(copy.sample());
    }
    tracker.forecast
}

/// The path through the stored frames after `time`, for a scene that is too large to run ahead.
/// The request's actions are not applied.
pub fn from_frames(
    reader: &Reader,
    decoder: &mut FrameDecoder,
    time: f64,
    request: &ForecastRequest,
    mut keep_going: impl FnMut() -> bool,
) -> Forecast {
    let [first, last] =
        [time, time + request.horizon].map(|time| reader.frame_at(time).unwrap_or(0));
    let mut bodies = Snapshot::default();
    let path = (first + 1..=last).take_while(|_| keep_going()).map_while(|frame| {
        decoder.read(reader, frame, &mut bodies).ok()?;
        position_of(&bodies, request.body?)
    });
    Forecast { path: path.collect(), ..Forecast::default() }
}

struct Tracker<F> {
    body: Option<BodyId>,
    is_shot: bool,
    /// Which body, and when.
    struck: Option<(BodyId, f64)>,
    keep_going: F,
    forecast: Forecast,
}

impl<F> Tracker<F> {
    fn record_positions(&mut self, state: &dyn Sample) {
        self.forecast.path.extend(self.body.and_then(|id| position_of(state, id)));
        self.forecast.struck_path.extend(self.struck.and_then(|(id, _)| position_of(state, id)));
    }
}

impl<F: FnMut() -> bool + Send> Observer for Tracker<F> {
    fn subscription(&self) -> Subscription {
        Subscription::ALL.with_state()
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        if let Happening::Spawn { body } = event.what {
            self.body.get_or_insert(body);
        }
        let is_involved = |id: Option<BodyId>| id.is_some() && event.what.bodies().contains(&id);
        let Some(StateView(state)) =
            state.filter(|_| is_involved(self.body) || is_involved(self.struck.map(|(id, _)| id)))
        else {
            return;
        };
        if let Happening::Collision { a, b } = event.what
            && self.is_shot
            && self.struck.is_none()
        {
            self.struck = Some((if Some(a) == self.body { b } else { a }, event.time));
            self.forecast.contact = self.body.and_then(|id| position_of(state, id));
        }
        self.record_positions(state);
    }

    fn keep_going(&mut self, _: f64) -> bool {
        (self.keep_going)()
    }
}

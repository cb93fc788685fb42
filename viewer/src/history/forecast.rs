//! Where a body will go: by running a copy of the engine ahead, so the path is the true one.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use macroquad::math::DVec3;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::{Action, Input};
use reprise_formats::snapshot::{BodyId, Event, Happening, Sample, Snapshot};
use reprise_sim::{Machine, Simulation};
use reprise_sim::{Observer, Progress, StateView, Subscription};

use crate::playback::revision::RecordingRevision;
use crate::playback::seeker::Seeker;
use crate::scene::frame::to_world;
use crate::worker::BackgroundValue;

const POINTS: usize = 160;
/// A forecast ends early rather than take longer.
const TIME_LIMIT: Duration = Duration::from_millis(150);
/// How far the path of a body that is struck is shown, as a share of the horizon.
const STRUCK_SHARE: f64 = 0.05;

/// A copy of a live engine at one instant.
#[derive(Clone)]
pub struct EngineCopy(pub Arc<Mutex<Simulation>>);

impl PartialEq for EngineCopy {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    Live(EngineCopy),
    Replay(RecordingRevision, f64),
    /// The stored frames after a time, for a scene that is too large to run ahead.
    Frames(RecordingRevision, f64),
}

/// What to ask the future.
#[derive(Clone, PartialEq)]
pub struct ForecastRequest {
    /// Without one, the body that the actions spawn.
    pub body: Option<BodyId>,
    pub actions: Vec<Action>,
    pub horizon: f64,
    /// End soon after the body's first collision, and show the way of the other body too.
    pub is_shot: bool,
}

#[derive(Default)]
pub struct Forecast {
    pub path: Vec<DVec3>,
    /// In a shot: where the body is at its first collision, and the path of what it strikes.
    pub contact: Option<DVec3>,
    pub struck_path: Vec<DVec3>,
}

pub type Forecaster = BackgroundValue<(Origin, ForecastRequest), Forecast>;

pub fn forecaster(machine: &Machine) -> Forecaster {
    let (mut seeker, mut decoder) = (Seeker::new(machine, 0), FrameDecoder::default());
    BackgroundValue::new(move |(origin, request)| {
        let copy = match &origin {
            Origin::Live(engine_copy) => {
                engine_copy.0.lock().ok().and_then(|simulation| simulation.branch().ok())
            }
            Origin::Replay(RecordingRevision(reader), time) => seeker
                .seek(reader, *time, &mut ())
                .ok()
                .flatten()
                .and_then(|simulation| simulation.branch().ok()),
            Origin::Frames(RecordingRevision(reader), time) => {
                return from_frames(reader, &mut decoder, *time, &request);
            }
        };
        copy.map(|simulation| run_ahead(simulation, &request)).unwrap_or_default()
    })
}

fn position_of(state: &dyn Sample, id: Option<BodyId>) -> Option<DVec3> {
    let (row, mut body) = (state.row_of(id?)?, Snapshot::default());
    state.read(row..row + 1, &mut body);
    Some(to_world(body.position(0)))
}

fn from_frames(
    reader: &Reader,
    decoder: &mut FrameDecoder,
    time: f64,
    request: &ForecastRequest,
) -> Forecast {
    let [first, last] =
        [time, time + request.horizon].map(|time| reader.frame_at(time).unwrap_or(0));
    let (mut bodies, started) = (Snapshot::default(), Instant::now());
    let frames = (first + 1..=last).take_while(|_| started.elapsed() < 10 * TIME_LIMIT);
    let path = frames.map_while(|frame| {
        decoder.read(reader, frame, &mut bodies).ok()?;
        position_of(&bodies, request.body)
    });
    Forecast { path: path.collect(), ..Forecast::default() }
}

fn run_ahead(mut simulation: Simulation, request: &ForecastRequest) -> Forecast {
    let now = simulation.time();
    let mut tracker = Tracker {
        body: request.body,
        is_shot: request.is_shot,
        struck: None,
        deadline: Instant::now() + TIME_LIMIT,
        forecast: Forecast::default(),
    };
    let is_pushed = request
        .actions
        .iter()
        .all(|action| simulation.push_input(Input::once(now, action.clone())).is_ok());
    if !is_pushed || simulation.apply_due_inputs(&mut tracker).is_err() {
        return Forecast::default();
    }
    for point in 0..=POINTS {
        let time = now + request.horizon * point as f64 / POINTS as f64;
        let is_shown =
            tracker.struck.is_none_or(|(_, since)| time < since + STRUCK_SHARE * request.horizon);
        let progress = simulation.advance_with(time, &mut tracker);
        if !is_shown || !matches!(progress, Ok(Progress::Reached)) || !tracker.keep_going(time) {
            break;
        }
        tracker.record_positions(simulation.sample());
    }
    tracker.forecast
}

struct Tracker {
    body: Option<BodyId>,
    is_shot: bool,
    /// Which body, and when.
    struck: Option<(BodyId, f64)>,
    deadline: Instant,
    forecast: Forecast,
}

impl Tracker {
    fn record_positions(&mut self, state: &dyn Sample) {
        self.forecast.path.extend(position_of(state, self.body));
        self.forecast.struck_path.extend(position_of(state, self.struck.map(|(id, _)| id)));
    }
}

impl Observer for Tracker {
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
            self.forecast.contact = position_of(state, self.body);
        }
        self.record_positions(state);
    }

    fn keep_going(&mut self, _: f64) -> bool {
        Instant::now() < self.deadline
    }
}

//! Where a body will go: by running a copy of the engine ahead, so the path is the true one.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use macroquad::math::DVec3;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::{Action, Input};
use reprise_formats::snapshot::{BodyId, Event, Happening, Sample, Snapshot};
use reprise_sim::{Machine, Simulation};
use reprise_sim::{Observer, Progress, StateView, Subscription};

use crate::playback::edition::Edition;
use crate::playback::seeker::Seeker;
use crate::scene::frame::to_world;
use crate::worker::Derived;

const POINTS: usize = 160;
/// A forecast ends early rather than take longer.
const PATIENCE: Duration = Duration::from_millis(150);
/// How far the path of a body that is struck is shown, as a share of the horizon.
const STRUCK_SHARE: f64 = 0.05;

/// A copy of a live engine at one instant.
#[derive(Clone)]
pub struct Present(pub Arc<Mutex<Simulation>>);

impl PartialEq for Present {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    Live(Present),
    Replay(Edition, f64),
    /// The stored frames after a time, for a scene that is too large to run ahead.
    Frames(Edition, f64),
}

/// What to ask the future.
#[derive(Clone, PartialEq)]
pub struct WhatIf {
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

pub type Forecaster = Derived<(Origin, WhatIf), Forecast>;

pub fn forecaster(machine: &Machine) -> Forecaster {
    let (mut seeker, mut decoder) = (Seeker::new(machine, 0), FrameDecoder::default());
    Derived::new(move |(origin, what_if)| {
        let copy = match &origin {
            Origin::Live(present) => {
                present.0.lock().ok().and_then(|simulation| simulation.branch().ok())
            }
            Origin::Replay(Edition(reader), time) => seeker
                .seek(reader, *time, &mut ())
                .ok()
                .flatten()
                .and_then(|simulation| simulation.branch().ok()),
            Origin::Frames(Edition(reader), time) => {
                return from_frames(reader, &mut decoder, *time, &what_if);
            }
        };
        copy.map(|simulation| run_ahead(simulation, &what_if)).unwrap_or_default()
    })
}

fn place(state: &dyn Sample, id: Option<BodyId>) -> Option<DVec3> {
    let (row, mut body) = (state.row_of(id?)?, Snapshot::default());
    state.read(row..row + 1, &mut body);
    Some(to_world(body.position(0)))
}

fn from_frames(
    reader: &Reader,
    decoder: &mut FrameDecoder,
    time: f64,
    what_if: &WhatIf,
) -> Forecast {
    let [first, last] =
        [time, time + what_if.horizon].map(|time| reader.frame_at(time).unwrap_or(0));
    let (mut bodies, started) = (Snapshot::default(), Instant::now());
    let frames = (first + 1..=last).take_while(|_| started.elapsed() < 10 * PATIENCE);
    let path = frames.map_while(|frame| {
        decoder.read(reader, frame, &mut bodies).ok()?;
        place(&bodies, what_if.body)
    });
    Forecast { path: path.collect(), ..Forecast::default() }
}

fn run_ahead(mut simulation: Simulation, what_if: &WhatIf) -> Forecast {
    let now = simulation.time();
    let mut tracker = Tracker {
        body: what_if.body,
        is_shot: what_if.is_shot,
        struck: None,
        deadline: Instant::now() + PATIENCE,
        forecast: Forecast::default(),
    };
    let is_pushed = what_if
        .actions
        .iter()
        .all(|action| simulation.push_input(Input::once(now, action.clone())).is_ok());
    if !is_pushed || simulation.apply_due_inputs(&mut tracker).is_err() {
        return Forecast::default();
    }
    for point in 0..=POINTS {
        let time = now + what_if.horizon * point as f64 / POINTS as f64;
        let is_shown =
            tracker.struck.is_none_or(|(_, since)| time < since + STRUCK_SHARE * what_if.horizon);
        let progress = simulation.advance_with(time, &mut tracker);
        if !is_shown || !matches!(progress, Ok(Progress::Reached)) || !tracker.keep_going(time) {
            break;
        }
        tracker.note(simulation.sample());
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
    fn note(&mut self, state: &dyn Sample) {
        self.forecast.path.extend(place(state, self.body));
        self.forecast.struck_path.extend(place(state, self.struck.map(|(id, _)| id)));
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
            self.forecast.contact = place(state, self.body);
        }
        self.note(state);
    }

    fn keep_going(&mut self, _: f64) -> bool {
        Instant::now() < self.deadline
    }
}

//! How far a body has travelled.

use std::time::{Duration, Instant};

use macroquad::math::DVec4;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::snapshot::{BodyId, Event, Sample, Snapshot};
use reprise_sim::Machine;
use reprise_sim::replay::Replay;
use reprise_sim::{Observer, StateView, Subscription};

use crate::playback::revision::RecordingRevision;
use crate::playback::seeker::SMALL_SCENE;
use crate::scene::frame::Frame;
use crate::state::ViewerState;
use crate::worker::BackgroundValue;

/// The older half of a longer list of milestones is thinned out.
const MAX_WAYPOINTS: usize = 16_384;
/// The worker looks up this often, in case another body is selected by then.
const TIME_SLICE: Duration = Duration::from_millis(200);

/// The length of a path, and the distance that it covers along each axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distance {
    pub total: f64,
    pub by_axis: DVec4,
}

#[derive(Clone, Copy)]
struct Waypoint {
    time: f64,
    position: DVec4,
    distance: Distance,
}

impl Waypoint {
    /// The next milestone, by the shortest way.
    fn towards(&self, bodies: &Snapshot, row: usize, periods: DVec4) -> Self {
        let position = position(bodies, row);
        let step = position - self.position;
        let step = step
            - DVec4::select(
                periods.cmpgt(DVec4::ZERO),
                (step / periods).round() * periods,
                DVec4::ZERO,
            );
        let distance = Distance {
            total: self.distance.total + step.length(),
            by_axis: self.distance.by_axis + step.abs(),
        };
        Self { time: bodies.time, position, distance }
    }
}

fn position(bodies: &Snapshot, row: usize) -> DVec4 {
    DVec4::from(std::array::from_fn::<_, 4, _>(|axis| {
        bodies.position(row).get(axis).copied().unwrap_or(0.0)
    }))
}

#[derive(Clone, PartialEq)]
struct Request {
    revision: RecordingRevision,
    body: BodyId,
    time: f64,
    is_replayed: bool,
    /// Changes while the worker is behind, so that it is asked again.
    frames_done: usize,
}

struct Response {
    body: BodyId,
    frames_done: usize,
    /// The last one before the time, once the worker has come that far.
    waypoint: Option<Waypoint>,
}

pub struct PathLengthTracker(BackgroundValue<Request, Response>);

impl PathLengthTracker {
    pub fn new(machine: &Machine) -> Self {
        let (machine, mut log) =
            (Machine::new(Some(1)).unwrap_or_else(|_| machine.clone()), None::<Log>);
        Self(BackgroundValue::new(move |request: Request| {
            log.take_if(|log| log.path.body != request.body);
            log.get_or_insert_with(|| Log::new(&request, &machine)).response(&request)
        }))
    }

    /// That of the selected body up to the play head, once it is known.
    pub fn distance(&mut self, state: &ViewerState) -> Option<Distance> {
        let Frame { bodies, rules, .. } = &state.frame;
        let frames_done = self.0.latest().map_or(0, |response| response.frames_done);
        self.0.update(state.selected.map(|body| Request {
            revision: state.revision(),
            body,
            time: bodies.time,
            is_replayed: bodies.len() <= SMALL_SCENE,
            frames_done,
        }));
        let response = self.0.latest().filter(|response| Some(response.body) == state.selected)?;
        Some(
            response
                .waypoint?
                .towards(bodies, bodies.row_of(response.body)?, rules.periods().into())
                .distance,
        )
    }
}

/// A body's place at each frame, and with a replay at each of its events too.
struct Path {
    body: BodyId,
    periods: DVec4,
    waypoints: Vec<Waypoint>,
}

impl Path {
    fn extend(&mut self, state: &dyn Sample) {
        let (Some(row), mut body) = (state.row_of(self.body), Snapshot::default()) else { return };
        state.read(row..row + 1, &mut body);
        let first = Waypoint {
            time: body.time,
            position: position(&body, 0),
            distance: Distance::default(),
        };
        self.waypoints
            .push(self.waypoints.last().map_or(first, |last| last.towards(&body, 0, self.periods)));
        if self.waypoints.len() > MAX_WAYPOINTS {
            let mut index = 0;
            self.waypoints.retain(|_| {
                index += 1;
                index > MAX_WAYPOINTS / 2 || index % 2 == 1
            });
        }
    }
}

impl Observer for Path {
    fn subscription(&self) -> Subscription {
        Subscription::ALL.with_state()
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        if let Some(StateView(state)) =
            state.filter(|_| event.what.bodies().contains(&Some(self.body)))
        {
            self.extend(state);
        }
    }
}

struct Log {
    path: Path,
    frames_done: usize,
    replay: Option<reprise_sim::Simulation>,
    decoder: FrameDecoder,
}

impl Log {
    fn new(request: &Request, machine: &Machine) -> Self {
        let start =
            || Replay::start(&request.revision.0, 0.0, machine).ok().map(Replay::into_simulation);
        Self {
            path: Path { body: request.body, periods: DVec4::ZERO, waypoints: Vec::new() },
            frames_done: 0,
            replay: request.is_replayed.then(start).flatten(),
            decoder: FrameDecoder::default(),
        }
    }

    fn response(&mut self, request: &Request) -> Response {
        let (reader, started) = (&request.revision.0, Instant::now());
        let wanted =
            reader.frame_at(request.time).map_or(0, |frame| frame + 2).min(reader.frame_count());
        if let Ok(rules) = reader.rules_at(self.frames_done.min(wanted.saturating_sub(1))) {
            self.path.periods = rules.periods().into();
        }
        let mut bodies = Snapshot::default();
        while self.frames_done < wanted && started.elapsed() < TIME_SLICE {
            if self.replay_frame(reader).is_none()
                && self.decoder.read(reader, self.frames_done, &mut bodies).is_ok()
            {
                self.replay = None;
                self.path.extend(&bodies);
            }
            self.frames_done += 1;
        }
        let passed = self.path.waypoints.partition_point(|waypoint| waypoint.time <= request.time);
        let waypoint =
            self.path.waypoints[..passed].last().copied().filter(|_| self.frames_done >= wanted);
        Response { body: request.body, frames_done: self.frames_done, waypoint }
    }

    fn replay_frame(&mut self, reader: &Reader) -> Option<()> {
        let simulation = self.replay.as_mut()?;
        for input in reader.scenario().ok()?.inputs.get(simulation.scenario().inputs.len()..)? {
            simulation.push_input(input.clone()).ok()?;
        }
        simulation.advance_with(reader.frame_time(self.frames_done), &mut self.path).ok()?;
        self.path.extend(simulation.sample());
        Some(())
    }
}

//! How far a body has travelled.

use std::array::from_fn;

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::snapshot::{BodyId, Event, EventKind, Point, Sample, Snapshot};

use super::unwrap::{ResizeTimes, whole_periods};
use crate::error::Error;
use crate::math::greater;
use crate::observer::{Observer, StateView, Subscription};
use crate::replay::Replay;

/// Bounds the memory: the older half of a longer list loses every second waypoint. The distances of
/// those that stay do not change.
const MAX_WAYPOINTS: usize = 16_384;

/// The length of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Distance {
    /// Along the path.
    pub total: f64,
    /// Of its projection on each axis.
    pub by_axis: Point,
}

/// Where a body is, and how often it has crossed the periodic walls since they were last resized.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct Place {
    position: Point,
    images: Point,
    periods: Point,
}

impl Place {
    fn of(body: BodyId, state: &dyn Sample, periods: Point) -> Option<Self> {
        let body = state.body(body)?;
        let position = from_fn(|axis| body.positions.get(axis).copied().unwrap_or(0.0));
        let images = from_fn(|axis| body.images.get(axis).map_or(0.0, |&image| image.into()));
        Some(Self { position, images, periods })
    }

    /// The step to a later place. A resize drops the crossings that came before it, so those are
    /// the ones that bring the step nearest to `expected`.
    fn step_to(&self, next: &Self, expected: Point) -> Point {
        from_fn(|axis| {
            let (old, new) = (self.periods[axis], next.periods[axis]);
            let step = next.position[axis] - self.position[axis] + next.images[axis] * new;
            if old == new {
                step - self.images[axis] * old
            } else {
                step + whole_periods(expected[axis] - step, old)
            }
        })
    }

    /// The step to the nearest image of a later place.
    fn shortest_step_to(&self, next: &Self) -> Point {
        from_fn(|axis| {
            let step = next.position[axis] - self.position[axis];
            step - whole_periods(step, next.periods[axis])
        })
    }
}

impl Distance {
    fn after(self, step: Point) -> Self {
        Self {
            total: self.total + step.iter().map(|x| x * x).sum::<f64>().sqrt(),
            by_axis: from_fn(|axis| self.by_axis[axis] + step[axis].abs()),
        }
    }
}

/// A point of a body's path, and the distance travelled up to it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Waypoint {
    body: BodyId,
    time: f64,
    place: Place,
    /// The mean since the waypoint before.
    velocity: Point,
    distance: Distance,
}

impl Waypoint {
    /// The distance up to here, plus the straight line to where the body is in `state`. `periods`
    /// has the length of each periodic axis, and 0 for the others.
    pub fn distance_to(&self, state: &dyn Sample, periods: Point) -> Option<Distance> {
        Some(
            self.distance.after(self.step_to(&Place::of(self.body, state, periods)?, state.time())),
        )
    }

    fn step_to(&self, place: &Place, time: f64) -> Point {
        self.place.step_to(place, self.velocity.map(|speed| speed * (time - self.time)))
    }
}

/// Measures one body's path through a recording, which may grow between calls.
pub struct PathLength {
    path: Path,
    frames_done: usize,
    replay: Option<Replay>,
    decoder: FrameDecoder,
    /// The number of the rules that were read last, and their periods.
    rules: (Option<u64>, Point),
}

impl PathLength {
    /// With a `replay` at time 0, the path has a corner at each of the body's events. Without one,
    /// or once it fails, the path is straight from each stored frame to the next.
    pub fn new(body: BodyId, replay: Option<Replay>) -> Self {
        let path = Path { body, waypoints: Vec::new() };
        Self {
            path,
            frames_done: 0,
            replay,
            decoder: FrameDecoder::default(),
            rules: Default::default(),
        }
    }

    /// The body that is measured.
    pub fn body(&self) -> BodyId {
        self.path.body
    }

    /// How many frames the path has been measured through.
    pub fn frames_done(&self) -> usize {
        self.frames_done
    }

    /// The last waypoint at or before `time`. It is `None` if the body did not exist by then, or if
    /// `keep_going`, which is asked before each frame, says no; the next call then continues.
    pub fn waypoint_at(
        &mut self,
        reader: &Reader,
        time: f64,
        mut keep_going: impl FnMut() -> bool,
    ) -> Option<Waypoint> {
        // The frame after `time` is needed too, for the events up to it.
        let needed = reader.frame_at(time).map_or(0, |frame| frame + 2).min(reader.frame_count());
        let (mut bodies, mut resizes) = (Snapshot::default(), None);
        while self.frames_done < needed {
            if !keep_going() {
                return None;
            }
            let frame = self.frames_done;
            self.replay.take_if(|replay| {
                self.path.replay_to(replay, reader, frame, &mut resizes).is_err()
            });
            if self.replay.is_none() && self.decoder.read(reader, frame, &mut bodies).is_ok() {
                let periods = self.periods_at(reader, frame);
                self.path.extend(&bodies, periods);
            }
            self.frames_done += 1;
        }
        let waypoints = &self.path.waypoints;
        waypoints[..waypoints.partition_point(|waypoint| waypoint.time <= time)].last().copied()
    }

    fn periods_at(&mut self, reader: &Reader, frame: usize) -> Point {
        let number = Some(reader.rules_number_at(frame));
        if number != self.rules.0
            && let Ok(rules) = reader.rules_at(frame)
        {
            self.rules = (number, rules.periods());
        }
        self.rules.1
    }
}

struct Path {
    body: BodyId,
    waypoints: Vec<Waypoint>,
}

impl Path {
    fn replay_to(
        &mut self,
        replay: &mut Replay,
        reader: &Reader,
        frame: usize,
        resizes: &mut Option<ResizeTimes>,
    ) -> Result<(), Error> {
        replay.follow(reader)?;
        let (scenario, end) = (reader.scenario()?, reader.frame_time(frame));
        let resizes =
            resizes.get_or_insert_with(|| ResizeTimes::since(scenario, replay.simulation().time()));
        loop {
            let resize = resizes.next_before(end);
            replay.advance(resize.unwrap_or(end), self)?;
            self.extend(replay.simulation().sample(), replay.simulation().rules().periods());
            let Some(time) = resize else { return Ok(()) };
            resizes.pass(time);
        }
    }

    fn extend(&mut self, state: &dyn Sample, periods: Point) {
        let Some(place) = Place::of(self.body, state, periods) else { return };
        let step = self.waypoints.last().map(|last| last.step_to(&place, state.time()));
        self.push(state.time(), place, step.unwrap_or_default());
    }

    /// Call after each input. One that resized the box has moved the body by whole periods, or to
    /// the nearest free spot.
    fn follow_resize(&mut self, state: &dyn Sample, periods: Point) {
        if let Some(last) = self.waypoints.last().filter(|last| last.place.periods != periods)
            && let Some(place) = Place::of(self.body, state, periods)
        {
            // The state at this very instant is the one before its inputs.
            self.push(state.time().next_up(), place, last.place.shortest_step_to(&place));
        }
    }

    fn push(&mut self, time: f64, place: Place, step: Point) {
        let (body, velocity, distance) = (self.body, Point::default(), Distance::default());
        let first = Waypoint { body, time, place, velocity, distance };
        let last = self.waypoints.last().copied().unwrap_or(first);
        let (time, span) = (greater(time, last.time), time - last.time);
        let velocity = if span > 0.0 { step.map(|x| x / span) } else { velocity };
        self.waypoints.push(Waypoint {
            time,
            velocity,
            distance: last.distance.after(step),
            ..first
        });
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
        let Some(StateView(state)) = state else { return };
        let periods = state.periods().unwrap_or_default();
        if event.what.kind() == EventKind::Input {
            self.follow_resize(state, periods);
        } else if event.what.bodies().contains(&Some(self.body)) {
            self.extend(state, periods);
        }
    }
}

//! How far a body has travelled.

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::snapshot::{BodyId, Event, Point, Sample, Snapshot};

use super::position::position_of;
use crate::error::Error;
use crate::observer::{Observer, StateView, Subscription};
use crate::replay::Replay;

/// Bounds the memory: the older half of a longer list loses every second waypoint. The distances of
/// those that stay do not change.
const MAX_WAYPOINTS: usize = 16_384;

/// The length of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distance {
    /// Along the path.
    pub total: f64,
    /// Of its projection on each axis.
    pub by_axis: Point,
}

/// A point of a body's path, and the distance travelled up to it.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    body: BodyId,
    time: f64,
    position: Point,
    distance: Distance,
}

impl Waypoint {
    /// The distance up to here, plus the straight line to where the body is in `state`. `periods`
    /// has the length of each periodic axis, and 0 for the others.
    pub fn distance_to(&self, state: &dyn Sample, periods: Point) -> Option<Distance> {
        Some(self.distance_via_nearest_image(position_of(state, self.body)?, periods))
    }

    fn distance_via_nearest_image(&self, position: Point, periods: Point) -> Distance {
        let step: Point = std::array::from_fn(|axis| {
            let (step, period) = (position[axis] - self.position[axis], periods[axis]);
            if period > 0.0 { step - (step / period).round() * period } else { step }
        });
        Distance {
            total: self.distance.total + step.iter().map(|x| x * x).sum::<f64>().sqrt(),
            by_axis: std::array::from_fn(|axis| self.distance.by_axis[axis] + step[axis].abs()),
        }
    }
}

/// Measures one body's path through a recording, which may grow between calls.
pub struct PathLength {
    path: Path,
    frames_done: usize,
    replay: Option<Replay>,
    decoder: FrameDecoder,
}

impl PathLength {
    /// With a `replay` at time 0, the path has a corner at each of the body's events. Without one,
    /// or once it fails, the path is straight from each stored frame to the next.
    pub fn new(body: BodyId, replay: Option<Replay>) -> Self {
        let path = Path { body, periods: Point::default(), waypoints: Vec::new() };
        Self { path, frames_done: 0, replay, decoder: FrameDecoder::default() }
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
        if let Ok(rules) = reader.rules_at(self.frames_done.min(needed.saturating_sub(1))) {
            self.path.periods = rules.periods();
        }
        let mut bodies = Snapshot::default();
        while self.frames_done < needed {
            if !keep_going() {
                return None;
            }
            let frame = self.frames_done;
            self.replay.take_if(|replay| self.path.replay_to(replay, reader, frame).is_err());
            if self.replay.is_none() && self.decoder.read(reader, frame, &mut bodies).is_ok() {
                self.path.extend(&bodies);
            }
            self.frames_done += 1;
        }
        let waypoints = &self.path.waypoints;
        waypoints[..waypoints.partition_point(|waypoint| waypoint.time <= time)].last().copied()
    }
}

struct Path {
    body: BodyId,
    periods: Point,
    waypoints: Vec<Waypoint>,
}

impl Path {
    fn replay_to(
        &mut self,
        replay: &mut Replay,
        reader: &Reader,
        frame: usize,
    ) -> Result<(), Error> {
        replay.follow(reader)?;
        replay.advance(reader.frame_time(frame), self)?;
        self.extend(replay.simulation().sample());
        Ok(())
    }

    fn extend(&mut self, state: &dyn Sample) {
        let Some(position) = position_of(state, self.body) else { return };
        let last = self.waypoints.last();
        let distance = last.map(|last| last.distance_via_nearest_image(position, self.periods));
        let (time, distance) = (state.time(), distance.unwrap_or_default());
        self.waypoints.push(Waypoint { body: self.body, time, position, distance });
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
        if let Some(StateView(state)) = state
            && event.what.bodies().contains(&Some(self.body))
        {
            self.extend(state);
        }
    }
}

//! The worker that measures how far the selected body has travelled.

use std::time::Duration;

use reprise_formats::snapshot::BodyId;
use reprise_sim::Machine;
use reprise_sim::analysis::path_length::{Distance, PathLength, Waypoint};
use reprise_sim::replay::{Replay, SMALL_SCENE};

use crate::playback::revision::RecordingRevision;
use crate::scene::frame::Frame;
use crate::worker::{BackgroundValue, time_limit};

/// The worker responds this often, in case another body is selected by then.
const TIME_SLICE: Duration = Duration::from_millis(200);

#[derive(Clone, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct Request {
    recording: RecordingRevision,
    body: BodyId,
    time: f64,
    is_replayed: bool,
    /// Changes while the worker is behind, so that the request is sent again.
    frames_done: usize,
}

#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct Response {
    body: BodyId,
    frames_done: usize,
    /// The last one before the time, once the worker has come that far.
    waypoint: Option<Waypoint>,
}

pub struct PathLengthTracker(BackgroundValue<Request, Response>);

impl PathLengthTracker {
    pub fn new(machine: &Machine) -> Self {
        Self(BackgroundValue::isolated(machine, (), |(), machine| {
            let machine = super::one_thread(machine);
            let mut measured = None::<PathLength>;
            move |request: Request| {
                let (reader, body) = (request.recording.reader(), request.body);
                measured.take_if(|path| path.body() != body);
                let path = measured.get_or_insert_with(|| {
                    let start = || Replay::start(reader, 0.0, &machine).ok();
                    PathLength::new(body, request.is_replayed.then(start).flatten())
                });
                let waypoint = path.waypoint_at(reader, request.time, time_limit(TIME_SLICE));
                Response { body, frames_done: path.frames_done(), waypoint }
            }
        }))
    }

    /// The distance that `body` has travelled up to `frame`, once it is known.
    pub fn distance(
        &mut self,
        recording: &RecordingRevision,
        frame: &Frame,
        body: Option<BodyId>,
    ) -> Option<Distance> {
        let frames_done = self.0.latest().map_or(0, |response| response.frames_done);
        self.0.update(body.map(|body| Request {
            recording: recording.clone(),
            body,
            time: frame.time(),
            is_replayed: frame.bodies.len() <= SMALL_SCENE,
            frames_done,
        }));
        let response = self.0.latest().filter(|response| Some(response.body) == body)?;
        response.waypoint?.distance_to(&*frame.bodies, frame.rules.periods())
    }
}

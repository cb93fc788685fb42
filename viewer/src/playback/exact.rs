//! The exact state at the play head, by replay.

use std::sync::Arc;

use reprise_formats::recording::Reader;
use reprise_sim::replay::{SMALL_SCENE, Seeker};
use reprise_sim::{Machine, Observer, Subscription};

use super::blend::Blender;
use super::revision::RecordingRevision;
use crate::error::Result;
use crate::scene::frame::Frame;
use crate::worker::{Task, Worker};

/// From this many bodies, the engine is not kept between requests.
const HUGE_SCENE: usize = 300_000;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct ExactRequest {
    pub time: f64,
    /// With fixed steps, blend the two around `time`: slow motion would otherwise jerk.
    pub is_between_steps: bool,
    pub has_accelerations: bool,
}

/// `None` only interrupts the current replay.
pub type Request = Option<(RecordingRevision, ExactRequest)>;
pub type Response = (ExactRequest, Result<Frame>);

pub fn worker(machine: &Machine, bodies: usize) -> Worker<Request, Response> {
    Worker::isolated(machine, bodies, |bodies, machine| {
        let seeker = Seeker::new(machine, bodies);
        let mut replayer = Replayer { seeker, recent: Vec::new(), blender: Blender::default() };
        move |request: Request, task: &Task<Response>| {
            let Some((recording, wanted)) = request else { return };
            let frame = replayer.frame(recording.reader(), wanted, task);
            if bodies >= HUGE_SCENE && !task.has_paused() {
                replayer.seeker.release();
                replayer.recent.clear();
            }
            if let Some(frame) = frame.transpose() {
                task.respond((wanted, frame));
            }
        }
    })
}

/// Interrupts a replay once a newer request has come.
struct UntilSuperseded<'a>(&'a Task<'a, Response>);

impl Observer for UntilSuperseded<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, _: f64) -> bool {
        !self.0.should_stop()
    }
}

struct Replayer {
    seeker: Seeker,
    /// The last two states, since going back one step costs a replay.
    recent: Vec<Frame>,
    blender: Blender,
}

impl Replayer {
    fn frame(
        &mut self,
        reader: &Reader,
        at: ExactRequest,
        task: &Task<Response>,
    ) -> Result<Option<Frame>> {
        let step = reader.segments()?.step_around(at.time);
        let Some([start, end]) = step.filter(|_| at.is_between_steps) else {
            return self.state(reader, at, task);
        };
        let mut state_at = |time: f64| self.state(reader, ExactRequest { time, ..at }, task);
        let (Some(before), Some(after)) = (state_at(start)?, state_at(end)?) else {
            return Ok(None);
        };
        if after.time() <= before.time() {
            return Ok(Some(before));
        }
        Ok(Some(self.blender.blend(&before, &[&after], at.time, true)))
    }

    fn state(
        &mut self,
        reader: &Reader,
        at: ExactRequest,
        task: &Task<Response>,
    ) -> Result<Option<Frame>> {
        let is_known = |frame: &&Frame| {
            frame.time() == at.time && frame.accelerations.is_some() == at.has_accelerations
        };
        if let Some(frame) = self.recent.iter().find(is_known) {
            return Ok(Some(frame.clone()));
        }
        let Some(simulation) = self.seeker.seek(reader, at.time, &mut UntilSuperseded(task))?
        else {
            return Ok(None);
        };
        let last = self.recent.pop().unwrap_or_default();
        let frame = Frame {
            stats: match simulation.sample().body_count() {
                ..=SMALL_SCENE => Some(simulation.stats()),
                _ => reader.frame_at(at.time).and_then(|frame| reader.stats(frame).ok()),
            },
            accelerations: match at.has_accelerations {
                true => Some(Arc::new(simulation.accelerations()?)),
                false => None,
            },
            ..Frame::exact(simulation, &last)
        };
        self.recent.clear();
        self.recent.extend(Some(last).filter(|last| last.is_exact && at.is_between_steps));
        self.recent.push(frame.clone());
        Ok(Some(frame))
    }
}

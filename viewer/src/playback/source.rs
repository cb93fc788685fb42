//! The frame to draw for a recording: exact where a replay is quick enough, blended elsewhere.

use std::path::Path;
use std::time::Duration;

use reprise_formats::platform::Instant;
use reprise_formats::recording::{Problem, Reader};
use reprise_sim::Machine;
use reprise_sim::replay::SMALL_SCENE;

use super::blend::{Blender, skips_orbits};
use super::cache::FrameCache;
use super::decoder::Decoder;
use super::exact::{self, ExactRequest};
use super::revision::RecordingRevision;
use crate::error::Result;
use crate::load;
use crate::messages::Messages;
use crate::scene::frame::Frame;
use crate::worker::Worker;

const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

/// How long a small scene waits for its replay before stored frames take over, and for how long.
const REPLAY_TIMEOUT: Duration = Duration::from_millis(100);
const REPLAY_BACKOFF: Duration = Duration::from_secs(3);

/// How long the play head must stay still before a large scene is replayed: scrubbing needs the cores.
const DEBOUNCE: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Paused,
    /// At this speed, which is negative in reverse.
    Playing(f64),
    /// Like playing, but each frame is waited for.
    Filming(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameRequest {
    pub time: f64,
    pub motion: Motion,
    pub derivatives: Derivatives,
}

/// What a frame must have besides positions. Each costs time, so it is asked for only when shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Derivatives {
    pub velocities: bool,
    pub accelerations: bool,
}

enum FileChange {
    Grown(RecordingRevision),
    Replaced,
}

pub struct FrameSource {
    recording: RecordingRevision,
    refresher: Worker<RecordingRevision, FileChange>,
    refreshed: Instant,
    cache: FrameCache,
    blender: Blender,
    replay: Worker<exact::Request, exact::Response>,
    /// What the replay is working on, and since when.
    pending: Option<(ExactRequest, Instant)>,
    can_replay: bool,
    too_slow_until: Instant,
    request: Option<(FrameRequest, Instant)>,
    shown: Frame,
    /// The request that `shown` is for, if it comes from the replay.
    replayed: Option<ExactRequest>,
    /// Whether `shown` is the best that stored frames give for the request.
    is_blended: bool,
    is_current: bool,
    is_settled: bool,
}

impl FrameSource {
    /// Opens a recording and decodes its first frame.
    pub fn open(path: &Path, machine: &Machine) -> Result<Self> {
        let recording = RecordingRevision::new(load::recording(path)?);
        let mut decoder = Decoder::default();
        let shown = decoder.first(recording.reader())?;
        let now = Instant::now();
        Ok(Self {
            recording,
            refresher: Worker::new(|recording, task| {
                change_of(&recording).map_or((), |change| task.respond(change))
            }),
            refreshed: now,
            cache: FrameCache::new(decoder),
            blender: Blender::default(),
            replay: exact::worker(machine, shown.bodies.len()),
            pending: None,
            can_replay: true,
            too_slow_until: now,
            request: None,
            shown,
            replayed: None,
            is_blended: false,
            is_current: false,
            is_settled: false,
        })
    }

    pub fn recording(&self) -> &RecordingRevision {
        &self.recording
    }

    pub fn frame(&self) -> &Frame {
        &self.shown
    }

    /// Whether the frame is for the last request, though a better one may come.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Whether nothing better will come for the last request.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Takes in what has been written. Returns false if the file is now another run.
    pub fn refresh(&mut self) -> bool {
        let is_idle = self.refresher.is_idle();
        match self.refresher.responses().last() {
            Some(FileChange::Replaced) => return false,
            Some(FileChange::Grown(grown)) => (self.recording, self.is_blended) = (grown, false),
            None => {}
        }
        if is_idle && self.refreshed.elapsed() >= REFRESH_INTERVAL {
            self.refreshed = Instant::now();
            self.refresher.send(self.recording.clone());
        }
        true
    }

    /// Moves the frame as near to the request as is possible without waiting.
    pub fn update(&mut self, request: FrameRequest, messages: &mut Messages) {
        let request = FrameRequest { time: request.time.min(self.recording.end_time()), ..request };
        if self.request.is_none_or(|(last, _)| last != request) {
            (self.request, self.is_blended) = (Some((request, Instant::now())), false);
        }
        let head = self.recording.frame_at(request.time).unwrap_or(0);
        let is_reversed = matches!(request.motion, Motion::Playing(speed) if speed < 0.0);
        self.cache.prepare(&self.recording, head, is_reversed, self.shown.bodies.len());
        let stored = self.cache.get(head);
        if let Some(Err(damage)) = &stored {
            messages.warn_once(damage);
        }

        let exact = self.exact_request(request);
        self.receive_exact(exact, messages);
        let exact = exact.filter(|_| self.can_replay);
        if exact.is_some() && self.replayed == exact {
            // The replay may beat the decoder, which is what finds a damaged frame.
            (self.is_current, self.is_settled) = (true, stored.is_some());
            return self.blender.release();
        }
        self.request_exact(exact, request.motion);
        let is_responsive = self.is_small() && Instant::now() >= self.too_slow_until;
        if !(exact.is_some() && is_responsive && self.replayed.is_some() || self.is_blended) {
            self.blend(request, head);
        }
        (self.is_current, self.is_settled) = (self.is_blended, exact.is_none() && self.is_blended);
    }

    fn is_small(&self) -> bool {
        self.shown.bodies.len() <= SMALL_SCENE
    }

    fn exact_request(&self, request: FrameRequest) -> Option<ExactRequest> {
        let keeps_up = Instant::now() >= self.too_slow_until;
        let speed = match request.motion {
            Motion::Paused => f64::INFINITY,
            Motion::Playing(speed) if self.is_small() && keeps_up => speed.abs(),
            Motion::Filming(speed) if self.is_small() || request.derivatives.accelerations => speed,
            _ => return None,
        };
        let dt = self.recording.dt_at(request.time);
        let is_between_steps = dt.is_some_and(|dt| speed / dt < 500.0);
        Some(ExactRequest {
            time: request.time,
            is_between_steps,
            has_accelerations: request.derivatives.accelerations,
        })
    }

    fn receive_exact(&mut self, wanted: Option<ExactRequest>, messages: &mut Messages) {
        let is_idle = self.replay.is_idle();
        let is_late =
            self.pending.is_some_and(|(_, since)| !is_idle && since.elapsed() > REPLAY_TIMEOUT);
        if is_late {
            self.too_slow_until = Instant::now() + REPLAY_BACKOFF;
        }
        let is_responsive = self.is_small() && Instant::now() >= self.too_slow_until;
        match self.replay.responses().last() {
            Some((exact, Ok(frame))) if wanted.is_some_and(|w| is_responsive || w == exact) => {
                (self.shown, self.replayed, self.is_blended) = (frame, Some(exact), false);
            }
            Some((_, Err(error))) => {
                messages.warn_once(format!("{error}; showing stored frames only"));
                self.can_replay = false;
            }
            _ => {}
        }
        self.pending.take_if(|_| is_idle);
    }

    fn request_exact(&mut self, exact: Option<ExactRequest>, motion: Motion) {
        let is_debounced = self.request.is_some_and(|(_, since)| since.elapsed() >= DEBOUNCE);
        let exact = exact.filter(|_| self.is_small() || is_debounced);
        let pending = self.pending.map(|(exact, _)| exact);
        // A moving play head would supersede every request before its response.
        let must_wait = pending.is_some()
            && exact.is_some()
            && (matches!(motion, Motion::Playing(_)) || Instant::now() >= self.too_slow_until);
        if exact != pending && !must_wait {
            self.pending = exact.map(|exact| (exact, Instant::now()));
            self.replay.send(exact.map(|exact| (self.recording.clone(), exact)));
        }
    }

    fn blend(&mut self, request: FrameRequest, head: usize) {
        self.replayed = None;
        let Some(Ok(base)) = self.cache.get(head) else {
            self.is_blended = self.cache.get(head).is_some();
            let nearer = self.cache.nearest(head).filter(|frame| {
                (frame.time() - request.time).abs() < (self.shown.time() - request.time).abs()
            });
            return nearer.map_or((), |frame| self.shown = frame);
        };
        let has_room = FrameCache::capacity(base.bodies.len()) >= 6;
        // Orbits curve between frames; a curve through a bounce would overshoot.
        let is_curved = has_room && base.rules.gravity.is_some() && !base.rules.has_bounces();
        let mut numbers = vec![Some(head + 1)];
        if is_curved && base.rules.boundary.is_none() {
            numbers.extend([head.checked_sub(1), Some(head + 2)]);
        }
        let count = self.recording.frame_count();
        let mut numbers: Vec<_> = numbers.into_iter().flatten().filter(|&n| n < count).collect();
        if numbers.is_empty() && has_room {
            numbers.extend(head.checked_sub(1));
        }
        let others: Vec<_> = numbers.iter().map_while(|&number| self.cache.get(number)).collect();
        self.is_blended = others.len() == numbers.len();
        // A resize starts the counts of crossings anew, so there is no path from frame to frame.
        let has_same_box = |other: &&Frame| other.rules.periods() == base.rules.periods();
        let others: Vec<&Frame> =
            others.iter().map_while(|other| other.as_ref().ok().filter(has_same_box)).collect();
        self.shown = match others.first().is_none_or(|next| skips_orbits(&base, next)) {
            true => base,
            false => {
                self.blender.blend(&base, &others, request.time, request.derivatives.velocities)
            }
        };
    }
}

/// A file that cannot be opened just now is being replaced, or is gone: what is open plays on.
fn change_of(recording: &RecordingRevision) -> Option<FileChange> {
    let mut reader = recording.reader().clone();
    let frames = reader.frame_count();
    let last_hash = |reader: &Reader| reader.state_hash(frames.saturating_sub(1)).ok();
    let hash = last_hash(&reader);
    match reader.refresh() {
        Ok(true) if reader.frame_count() < frames || last_hash(&reader) != hash => {
            Some(FileChange::Replaced)
        }
        Ok(true) => {
            let grown = RecordingRevision::new(reader);
            grown.scenario().is_some().then_some(FileChange::Grown(grown))
        }
        Err(error) if matches!(error.problem(), Problem::Replaced) => Some(FileChange::Replaced),
        Ok(false) | Err(_) => None,
    }
}

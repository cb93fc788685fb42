//! The frame to draw for a recording: exact where a replay is quick enough, blended elsewhere.

use std::time::{self, Duration};

use reprise_formats::recording::{Problem, Reader};
use reprise_sim::Machine;
use reprise_sim::replay::SMALL_SCENE;

use super::blend::Blender;
use super::cache::FrameCache;
use super::decoder::Decoder;
use super::exact::{self, ExactRequest};
use crate::error::Result;
use crate::messages::Messages;
use crate::scene::frame::Frame;
use crate::worker::Worker;

const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

/// How long a small scene waits for its replay before stored frames take over, and for how long.
const REPLAY_TIMEOUT: Duration = Duration::from_millis(100);
const REPLAY_BACKOFF: Duration = Duration::from_secs(3);

/// How long the head rests before a large scene is replayed: scrubbing needs the cores.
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
    pub velocities: bool,
    pub accelerations: bool,
}

enum FileChange {
    Grown(Reader),
    Replaced,
}

pub struct FrameSource {
    reader: Reader,
    refresher: Worker<Reader, FileChange>,
    refreshed: time::Instant,
    cache: FrameCache,
    blender: Blender,
    replay: Worker<exact::Request, exact::Response>,
    /// What the replay is working on, and since when.
    pending: Option<(ExactRequest, time::Instant)>,
    can_replay: bool,
    too_slow_until: time::Instant,
    request: Option<(FrameRequest, time::Instant)>,
    shown: Frame,
    /// What `shown` is the answer to, if it comes from the replay.
    replayed: Option<ExactRequest>,
    /// Whether `shown` is the best that stored frames give for the wish.
    is_blended: bool,
    is_settled: bool,
}

impl FrameSource {
    /// It starts by showing the first frame.
    pub fn new(reader: Reader, machine: &Machine) -> Result<Self> {
        let mut decoder = Decoder::default();
        let shown = decoder.first(&reader)?;
        let now = time::Instant::now();
        Ok(Self {
            reader,
            refresher: Worker::new(|reader, task| {
                change_of(reader).map_or((), |n| task.respond(n))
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
            is_settled: false,
        })
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn frame(&self) -> &Frame {
        &self.shown
    }

    /// Whether nothing better will come for the last wish.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Takes in what has been written. Returns false if the file is now another run.
    pub fn refresh(&mut self) -> bool {
        let is_idle = self.refresher.is_idle();
        match self.refresher.responses().last() {
            Some(FileChange::Replaced) => return false,
            Some(FileChange::Grown(reader)) => (self.reader, self.is_blended) = (reader, false),
            None => {}
        }
        if is_idle && self.refreshed.elapsed() >= REFRESH_INTERVAL {
            self.refreshed = time::Instant::now();
            self.refresher.send(self.reader.clone());
        }
        true
    }

    /// Moves the frame as near to the wish as is possible without waiting.
    pub fn update(&mut self, request: FrameRequest, messages: &mut Messages) {
        let request = FrameRequest { time: request.time.min(self.reader.end_time()), ..request };
        if self.request.is_none_or(|(last, _)| last != request) {
            (self.request, self.is_blended) = (Some((request, time::Instant::now())), false);
        }
        let head = self.reader.frame_at(request.time).unwrap_or(0);
        let is_reversed = matches!(request.motion, Motion::Playing(speed) if speed < 0.0);
        self.cache.prepare(&self.reader, head, is_reversed, self.shown.bodies.len());
        if let Some(Err(damage)) = self.cache.get(head) {
            messages.warn_once(damage);
        }

        let exact = self.exact_request(request);
        self.receive_exact(exact, messages);
        let exact = exact.filter(|_| self.can_replay);
        self.is_settled = exact.is_some() && self.replayed == exact;
        if self.is_settled {
            return self.blender.release();
        }
        self.request_exact(exact, request.motion);
        let is_responsive = self.is_small() && time::Instant::now() >= self.too_slow_until;
        if !(exact.is_some() && is_responsive && self.replayed.is_some() || self.is_blended) {
            self.blend(request, head);
        }
        self.is_settled = exact.is_none() && self.is_blended;
    }

    fn is_small(&self) -> bool {
        self.shown.bodies.len() <= SMALL_SCENE
    }

    fn exact_request(&self, request: FrameRequest) -> Option<ExactRequest> {
        let keeps_up = time::Instant::now() >= self.too_slow_until;
        let speed = match request.motion {
            Motion::Paused => f64::INFINITY,
            Motion::Playing(speed) if self.is_small() && keeps_up => speed.abs(),
            Motion::Filming(speed) if self.is_small() => speed,
            _ => return None,
        };
        let dt = self.reader.scenario().ok().and_then(|scenario| scenario.run.dt);
        let is_between_steps = dt.is_some_and(|dt| speed / dt < 500.0);
        Some(ExactRequest {
            time: request.time,
            is_between_steps,
            has_accelerations: request.accelerations,
        })
    }

    fn receive_exact(&mut self, wanted: Option<ExactRequest>, messages: &mut Messages) {
        let is_idle = self.replay.is_idle();
        let is_late =
            self.pending.is_some_and(|(_, since)| !is_idle && since.elapsed() > REPLAY_TIMEOUT);
        if is_late {
            self.too_slow_until = time::Instant::now() + REPLAY_BACKOFF;
        }
        let is_responsive = self.is_small() && time::Instant::now() >= self.too_slow_until;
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
        // A moving head would supersede every question before its answer.
        let must_wait = pending.is_some()
            && exact.is_some()
            && (matches!(motion, Motion::Playing(_))
                || time::Instant::now() >= self.too_slow_until);
        if exact != pending && !must_wait {
            self.pending = exact.map(|exact| (exact, time::Instant::now()));
            self.replay.send(exact.map(|exact| (self.reader.clone(), exact)));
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
        let count = self.reader.frame_count();
        let mut numbers: Vec<_> = numbers.into_iter().flatten().filter(|&n| n < count).collect();
        if numbers.is_empty() && has_room {
            numbers.extend(head.checked_sub(1));
        }
        let others: Vec<_> = numbers.iter().map_while(|&number| self.cache.get(number)).collect();
        self.is_blended = others.len() == numbers.len();
        let others: Vec<&Frame> = others.iter().map_while(|other| other.as_ref().ok()).collect();
        self.shown = match others.is_empty() {
            true => base,
            false => self.blender.blend(&base, &others, request.time, request.velocities),
        };
    }
}

/// A file that cannot be opened just now is being replaced, or is gone: what is open plays on.
fn change_of(mut reader: Reader) -> Option<FileChange> {
    let frames = reader.frame_count();
    let last_hash = |reader: &Reader| reader.state_hash(frames.saturating_sub(1)).ok();
    let hash = last_hash(&reader);
    match reader.refresh() {
        Ok(true) if reader.frame_count() < frames || last_hash(&reader) != hash => {
            Some(FileChange::Replaced)
        }
        Ok(true) => {
            // Parsed here, the scenario is at hand for the window.
            reader.scenario().ok()?;
            Some(FileChange::Grown(reader))
        }
        Err(error) if matches!(error.problem(), Problem::Replaced) => Some(FileChange::Replaced),
        Ok(false) | Err(_) => None,
    }
}

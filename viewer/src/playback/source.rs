//! The frame to draw for a recording: exact where a replay is quick enough, blended elsewhere.

use std::time::{self, Duration};

use reprise_formats::recording::{Problem, Reader};
use reprise_sim::Machine;

use super::blend::Blender;
use super::cache::FrameCache;
use super::decoder::Decoder;
use super::exact::{self, Instant};
use super::seeker::SMALL_SCENE;
use crate::error::Result;
use crate::messages::Messages;
use crate::scene::frame::Frame;
use crate::worker::Worker;

const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

/// How long a small scene waits for its replay before stored frames take over, and for how long.
const PATIENCE: Duration = Duration::from_millis(100);
const RESPITE: Duration = Duration::from_secs(3);

/// How long the head rests before a large scene is replayed: scrubbing needs the cores.
const REST: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Paused,
    /// At this speed, which is negative in reverse.
    Playing(f64),
    /// Like playing, but each frame is waited for.
    Filming(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wish {
    pub time: f64,
    pub motion: Motion,
    pub velocities: bool,
    pub accelerations: bool,
}

enum News {
    Grown(Reader),
    Replaced,
}

pub struct Playback {
    reader: Reader,
    refresher: Worker<Reader, News>,
    refreshed: time::Instant,
    cache: FrameCache,
    blender: Blender,
    replay: Worker<exact::Question, exact::Answer>,
    /// What the replay is working on, and since when.
    pending: Option<(Instant, time::Instant)>,
    can_replay: bool,
    too_slow_until: time::Instant,
    wish: Option<(Wish, time::Instant)>,
    shown: Frame,
    /// What `shown` is the answer to, if it comes from the replay.
    replayed: Option<Instant>,
    /// Whether `shown` is the best that stored frames give for the wish.
    is_blended: bool,
    is_settled: bool,
}

impl Playback {
    /// It starts by showing the first frame.
    pub fn new(reader: Reader, machine: &Machine) -> Result<Self> {
        let mut decoder = Decoder::default();
        let shown = decoder.first(&reader)?;
        let now = time::Instant::now();
        Ok(Self {
            reader,
            refresher: Worker::new(|reader, task| news_of(reader).map_or((), |n| task.answer(n))),
            refreshed: now,
            cache: FrameCache::new(decoder),
            blender: Blender::default(),
            replay: exact::worker(machine, shown.bodies.len()),
            pending: None,
            can_replay: true,
            too_slow_until: now,
            wish: None,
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
        match self.refresher.answers().last() {
            Some(News::Replaced) => return false,
            Some(News::Grown(reader)) => (self.reader, self.is_blended) = (reader, false),
            None => {}
        }
        if is_idle && self.refreshed.elapsed() >= REFRESH_INTERVAL {
            self.refreshed = time::Instant::now();
            self.refresher.ask(self.reader.clone());
        }
        true
    }

    /// Moves the frame as near to the wish as is possible without waiting.
    pub fn update(&mut self, wish: Wish, messages: &mut Messages) {
        let wish = Wish { time: wish.time.min(self.reader.end_time()), ..wish };
        if self.wish.is_none_or(|(last, _)| last != wish) {
            (self.wish, self.is_blended) = (Some((wish, time::Instant::now())), false);
        }
        let head = self.reader.frame_at(wish.time).unwrap_or(0);
        let is_reversed = matches!(wish.motion, Motion::Playing(speed) if speed < 0.0);
        self.cache.prepare(&self.reader, head, is_reversed, self.shown.bodies.len());
        if let Some(Err(damage)) = self.cache.get(head) {
            messages.warn_once(damage);
        }

        let instant = self.instant_to_replay(wish);
        self.take_answers(instant, messages);
        let instant = instant.filter(|_| self.can_replay);
        self.is_settled = instant.is_some() && self.replayed == instant;
        if self.is_settled {
            return self.blender.release();
        }
        self.ask(instant, wish.motion);
        let is_prompt = self.is_small() && time::Instant::now() >= self.too_slow_until;
        if !(instant.is_some() && is_prompt && self.replayed.is_some() || self.is_blended) {
            self.blend(wish, head);
        }
        self.is_settled = instant.is_none() && self.is_blended;
    }

    fn is_small(&self) -> bool {
        self.shown.bodies.len() <= SMALL_SCENE
    }

    fn instant_to_replay(&self, wish: Wish) -> Option<Instant> {
        let keeps_up = time::Instant::now() >= self.too_slow_until;
        let speed = match wish.motion {
            Motion::Paused => f64::INFINITY,
            Motion::Playing(speed) if self.is_small() && keeps_up => speed.abs(),
            Motion::Filming(speed) if self.is_small() => speed,
            _ => return None,
        };
        let dt = self.reader.scenario().ok().and_then(|scenario| scenario.run.dt);
        let is_between_steps = dt.is_some_and(|dt| speed / dt < 500.0);
        Some(Instant { time: wish.time, is_between_steps, has_accelerations: wish.accelerations })
    }

    fn take_answers(&mut self, wanted: Option<Instant>, messages: &mut Messages) {
        let is_idle = self.replay.is_idle();
        let is_late = self.pending.is_some_and(|(_, since)| !is_idle && since.elapsed() > PATIENCE);
        if is_late {
            self.too_slow_until = time::Instant::now() + RESPITE;
        }
        let is_prompt = self.is_small() && time::Instant::now() >= self.too_slow_until;
        match self.replay.answers().last() {
            Some((instant, Ok(frame))) if wanted.is_some_and(|w| is_prompt || w == instant) => {
                (self.shown, self.replayed, self.is_blended) = (frame, Some(instant), false);
            }
            Some((_, Err(error))) => {
                messages.warn_once(format!("{error}; showing stored frames only"));
                self.can_replay = false;
            }
            _ => {}
        }
        self.pending.take_if(|_| is_idle);
    }

    fn ask(&mut self, instant: Option<Instant>, motion: Motion) {
        let is_resting = self.wish.is_some_and(|(_, since)| since.elapsed() >= REST);
        let instant = instant.filter(|_| self.is_small() || is_resting);
        let pending = self.pending.map(|(instant, _)| instant);
        // A moving head would supersede every question before its answer.
        let must_wait = pending.is_some()
            && instant.is_some()
            && (matches!(motion, Motion::Playing(_))
                || time::Instant::now() >= self.too_slow_until);
        if instant != pending && !must_wait {
            self.pending = instant.map(|instant| (instant, time::Instant::now()));
            self.replay.ask(instant.map(|instant| (self.reader.clone(), instant)));
        }
    }

    fn blend(&mut self, wish: Wish, head: usize) {
        self.replayed = None;
        let Some(Ok(base)) = self.cache.get(head) else {
            self.is_blended = self.cache.get(head).is_some();
            let nearer = self.cache.nearest(head).filter(|frame| {
                (frame.time() - wish.time).abs() < (self.shown.time() - wish.time).abs()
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
            false => self.blender.blend(&base, &others, wish.time, wish.velocities),
        };
    }
}

/// A file that cannot be opened just now is being replaced, or is gone: what is open plays on.
fn news_of(mut reader: Reader) -> Option<News> {
    let frames = reader.frame_count();
    let last_hash = |reader: &Reader| reader.state_hash(frames.saturating_sub(1)).ok();
    let hash = last_hash(&reader);
    match reader.refresh() {
        Ok(true) if reader.frame_count() < frames || last_hash(&reader) != hash => {
            Some(News::Replaced)
        }
        Ok(true) => {
            // Parsed here, the scenario is at hand for the window.
            reader.scenario().ok()?;
            Some(News::Grown(reader))
        }
        Err(error) if matches!(error.problem(), Problem::Replaced) => Some(News::Replaced),
        Ok(false) | Err(_) => None,
    }
}

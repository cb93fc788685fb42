//! The engine beside the window, paced to the clock and always recording.

use std::sync::Arc;
use std::time::Duration;

use reprise_formats::platform::Instant;
use reprise_sim::replay::SMALL_SCENE;
use reprise_sim::session::Session;
use reprise_sim::{Machine, Observer, Subscription, Warning};

use super::queue::{Gesture, GestureQueue};
use crate::channel::{Handle, Port, channel};
use crate::error::{Error, Result};
use crate::history::engine_copy::EngineCopy;
use crate::job::{Job, until};
use crate::load::{self, SessionStart};
use crate::playback::revision::RecordingRevision;
use crate::playback::source::FrameSource;
use crate::scene::frame::Frame;
use crate::scene::trail_samples::{Samples, Sampling};
use crate::{IS_IN_BROWSER, isolate};

const TICK: Duration = Duration::from_millis(8);
/// The most seconds that the engine runs before it handles commands again.
const MAX_TIME_SLICE: f64 = 0.04;
/// The engine catches up with at most this many seconds of lag.
const MAX_LAG: f64 = 0.1;
/// A browser stops drawing a page that is out of sight. After this long the engine waits too, or it
/// would fill the tab's memory.
const MAX_UNSEEN: Duration = Duration::from_secs(2);

/// What the window asks for. None of it changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct EngineSettings {
    /// Time of the run for each second on the clock, or `None` to pause.
    pub speed: Option<f64>,
    /// In place of the clock, it goes to this time as fast as it can, and waits there.
    pub until: Option<f64>,
    pub wants_accelerations: bool,
    pub wants_copy: bool,
    pub trails: Option<Sampling>,
}

#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
enum Command {
    Configure(EngineSettings),
    Gesture(Box<Gesture>),
    /// Advances by this much time, or by one step if that is more.
    Step(f64),
    /// Makes the file a finished recording up to now, and then goes on in it.
    Complete,
}

/// What the engine has produced since the last update was taken.
#[derive(Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct EngineUpdate {
    pub frame: Option<(Frame, Option<EngineCopy>, Samples)>,
    /// With the first frame: the recording that the engine writes, opened for playing.
    pub source: Option<Result<FrameSource>>,
    /// The recording as it was when it was completed.
    pub completed: Option<RecordingRevision>,
    pub warnings: Vec<String>,
    /// The share of the wanted speed that it reaches.
    pub speed_share: Option<f64>,
}

pub struct Engine {
    handle: Handle<Command, EngineUpdate>,
    job: Job<Result<()>>,
    settings: EngineSettings,
}

impl Engine {
    /// It starts paused, once the `earlier` one has ended its recording.
    pub fn start(start: SessionStart, earlier: Option<Self>, machine: &Machine) -> Self {
        let ((handle, port), machine) = (channel(), machine.clone());
        let job = Job::spawn_async(async move || {
            if let Some(earlier) = earlier {
                earlier.finish().await?;
            }
            isolate::run(
                |(start, port), machine| {
                    let session = load::session(start, machine);
                    async { EngineLoop::new(session?, port).run().await }
                },
                start,
                port,
                &machine,
            )
            .await
        });
        Self { handle, job, settings: EngineSettings::default() }
    }

    /// Waits until its session has begun.
    pub async fn opened(self) -> Result<Self> {
        until(|| self.handle.has_update() || self.has_failed()).await;
        if self.handle.has_update() {
            Ok(self)
        } else {
            self.job.wait().and(Err(Error::Message("the engine has ended".into())))
        }
    }

    pub fn configure(&mut self, settings: EngineSettings) {
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.handle.send(Command::Configure(settings));
        }
    }

    pub fn act(&self, gesture: Gesture) {
        self.handle.send(Command::Gesture(gesture.into()));
    }

    pub fn step(&self, time: f64) {
        self.handle.send(Command::Step(time));
    }

    pub fn complete(&self) {
        self.handle.send(Command::Complete);
    }

    pub fn take_update(&self) -> EngineUpdate {
        self.handle.take_update().unwrap_or_default()
    }

    /// Whether it has stopped by itself. [`Self::finish`] says why.
    pub fn has_failed(&self) -> bool {
        self.job.is_finished()
    }

    /// Ends the recording.
    pub async fn finish(self) -> Result<()> {
        self.handle.close();
        self.job.result().await
    }
}

type EnginePort = Port<Command, EngineUpdate>;

impl Observer for EnginePort {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        let message = match warning {
            Warning::InputRefused { reason, .. } => reason.clone(),
            other => other.to_string(),
        };
        self.post(|update| update.warnings.push(message));
    }
}

struct EngineLoop {
    session: Session,
    port: EnginePort,
    queue: GestureQueue,
    settings: EngineSettings,
    /// The time that the clock says the run should be at.
    target: f64,
    /// Time of the run that a second of work has lately made.
    rate: f64,
    published: Frame,
    samples: Samples,
    /// Until the first frame is published.
    source: Option<Result<FrameSource>>,
    is_changed: bool,
    /// When the window last had taken every frame.
    seen: Instant,
}

impl EngineLoop {
    fn new(session: Session, port: EnginePort) -> Self {
        let target = session.simulation().time();
        let (queue, settings, published, samples) = Default::default();
        let source = Some(FrameSource::open(session.path(), session.simulation().machine()));
        Self {
            session,
            port,
            source,
            queue,
            settings,
            target,
            rate: 0.0,
            published,
            samples,
            is_changed: true,
            seen: Instant::now(),
        }
    }

    async fn run(mut self) -> Result<()> {
        let mut last = Instant::now();
        loop {
            self.publish()?;
            let is_idle = self.settings.speed.is_none() && !self.is_changed;
            self.port.wait((!is_idle).then(|| TICK.saturating_sub(last.elapsed()))).await;
            let Some(commands) = self.port.take_commands() else { break };
            if is_idle {
                last = Instant::now();
            }
            for command in commands {
                self.execute(command)?;
            }
            self.apply_gestures(self.settings.speed.is_none())?;
            let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            let is_in_sight = !IS_IN_BROWSER || self.seen.elapsed() < MAX_UNSEEN;
            if let Some(speed) = self.settings.speed.filter(|_| is_in_sight) {
                self.advance_to_clock(speed, seconds)?;
            }
        }
        self.apply_gestures(true)?;
        Ok(self.session.finish()?)
    }

    fn execute(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Configure(settings) => {
                let needs = |it: EngineSettings| (it.wants_accelerations, it.wants_copy);
                self.is_changed |= needs(settings) != needs(self.settings);
                if self.settings.until.is_some() {
                    self.target = self.now();
                }
                if settings.trails != self.settings.trails {
                    self.samples.0.clear();
                }
                self.settings = settings;
            }
            Command::Gesture(gesture) => self.queue.push(*gesture),
            Command::Complete => {
                self.apply_gestures(true)?;
                self.session.complete_so_far()?;
                let completed = RecordingRevision::new(load::recording(self.session.path())?);
                self.port.post(|update| update.completed = Some(completed));
                (self.target, self.is_changed) = (self.now(), true);
            }
            Command::Step(time) => {
                self.target = self.now() + time.max(self.dt());
                self.advance(self.target)?;
                self.is_changed = true;
            }
        }
        Ok(())
    }

    fn now(&self) -> f64 {
        self.session.simulation().time()
    }

    fn dt(&self) -> f64 {
        self.session.simulation().segments().dt_at(self.now()).unwrap_or(0.0)
    }

    fn apply_gestures(&mut self, is_paused: bool) -> Result<()> {
        while let Some((action, same_gesture)) = self.queue.pop(self.now(), is_paused) {
            match self.session.push_input(action, same_gesture) {
                Ok(_) => self.session.apply_inputs(&mut self.port)?,
                Err(reprise_sim::Error::Scenario(error)) => {
                    self.port.post(|update| update.warnings.push(error.to_string()))
                }
                Err(error) => return Err(error.into()),
            }
            self.is_changed = true;
        }
        Ok(())
    }

    /// Advances towards the clock. When it cannot keep up, the clock waits: no step is skipped.
    fn advance_to_clock(&mut self, speed: f64, seconds: f64) -> Result<()> {
        let (before, dt, started) = (self.now(), self.dt(), Instant::now());
        self.target = (self.target + speed * seconds).min(before + (speed * MAX_LAG).max(dt));
        self.target = self.settings.until.unwrap_or(self.target);
        let affordable = (self.rate * MAX_TIME_SLICE).max(dt).max(speed * 1e-4);
        let goal = self.session.simulation().snap(self.target.min(before + affordable));
        if goal > before {
            self.advance(goal)?;
            self.rate = (self.now() - before) / started.elapsed().as_secs_f64().max(1e-6);
            self.port.post(|update| update.speed_share = Some((self.rate / speed).min(1.0)));
            self.is_changed = true;
        }
        Ok(())
    }

    /// Stops on the way for the trails, which are then as smooth in slow frames as in quick ones.
    fn advance(&mut self, goal: f64) -> Result<()> {
        if let Some(trails) = self.settings.trails {
            let oldest = goal - trails.length;
            self.samples.0.retain(|sample| sample.time >= oldest - trails.spacing);
            for tick in trails.ticks(self.now().max(oldest), goal) {
                let time = self.session.simulation().snap((tick as f64 * trails.spacing).min(goal));
                if time >= self.now() && self.samples.0.back().is_none_or(|last| last.time < time) {
                    self.session.advance(time, &mut self.port)?;
                    self.samples.0.push_back(trails.sample(&self.session.simulation().snapshot()));
                }
            }
        }
        Ok(self.session.advance(goal, &mut self.port).map(drop)?)
    }

    fn publish(&mut self) -> Result<()> {
        let is_unread = self.port.has_unread(|update| update.frame.is_some());
        if !is_unread {
            self.seen = Instant::now();
        }
        let is_small = self.session.simulation().sample().body_count() <= SMALL_SCENE;
        // A large frame that nobody will see is not worth its time.
        if !self.is_changed || (is_unread && !is_small) {
            return Ok(());
        }
        self.is_changed = false;
        let accelerations =
            self.settings.wants_accelerations.then(|| self.session.accelerations()).transpose()?;
        let stats = is_small.then(|| self.session.stats());
        let simulation = self.session.simulation();
        self.published = Frame {
            stats,
            accelerations: accelerations.map(Arc::new),
            ..Frame::exact(simulation, &self.published)
        };
        let copy = (is_small && self.settings.wants_copy)
            .then(|| EngineCopy::of(simulation, &self.published));
        let copy = copy.transpose()?;
        let frame = (self.published.clone(), copy, self.samples.clone());
        self.port.post(|update| {
            update.frame = Some(frame);
            update.source = update.source.take().or(self.source.take());
        });
        Ok(())
    }
}

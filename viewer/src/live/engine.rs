//! The engine on a thread of its own, paced to the clock and always recording.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reprise_formats::platform::Instant;
use reprise_sim::replay::SMALL_SCENE;
use reprise_sim::session::Session;
use reprise_sim::{Observer, Subscription, Warning};

use super::queue::{Gesture, GestureQueue};
use crate::error::Result;
use crate::history::forecast::EngineCopy;
use crate::job::Job;
use crate::playback::source::FrameSource;
use crate::scene::frame::Frame;
use crate::scene::trail_samples::{LiveSamples, Sampling};

const TICK: Duration = Duration::from_millis(8);
/// The most seconds that the engine runs before it handles commands again.
const MAX_TIME_SLICE: f64 = 0.04;
/// The engine catches up with at most this many seconds of lag.
const MAX_LAG: f64 = 0.1;

/// What the window asks for. None of it changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineSettings {
    /// Time of the run for each second on the clock, or `None` to pause.
    pub speed: Option<f64>,
    /// In place of the clock, it goes to this time as fast as it can, and waits there.
    pub until: Option<f64>,
    pub wants_accelerations: bool,
    pub wants_copy: bool,
    pub trails: Option<Sampling>,
}

enum Command {
    Configure(EngineSettings),
    Gesture(Box<Gesture>),
    /// Advances by this much time, or by one step if that is more.
    Step(f64),
}

/// What the engine has produced since the last update was taken.
#[derive(Default)]
pub struct EngineUpdate {
    pub frame: Option<(Frame, Option<EngineCopy>, LiveSamples)>,
    /// With the first frame: the recording that the engine writes, opened for playing.
    pub source: Option<Result<FrameSource>>,
    pub warnings: Vec<String>,
    /// The share of the wanted speed that it reaches.
    pub speed_share: Option<f64>,
}

pub struct Engine {
    commands: Sender<Command>,
    update: Arc<Mutex<EngineUpdate>>,
    thread: Job<Result<()>>,
    settings: EngineSettings,
}

impl Engine {
    /// `open` runs on the engine's thread. It starts paused.
    pub fn start(open: impl FnOnce() -> Result<Session> + Send + 'static) -> Self {
        let ((commands, receiver), update) = (channel(), Arc::<Mutex<EngineUpdate>>::default());
        let updates = UpdateSender(Arc::clone(&update));
        let thread = Job::spawn(move || EngineLoop::new(open()?, updates).run(&receiver));
        Self { commands, update, thread, settings: EngineSettings::default() }
    }

    pub fn configure(&mut self, settings: EngineSettings) {
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.send(Command::Configure(settings));
        }
    }

    pub fn act(&self, gesture: Gesture) {
        self.send(Command::Gesture(gesture.into()));
    }

    pub fn step(&self, time: f64) {
        self.send(Command::Step(time));
    }

    pub fn take_update(&self) -> EngineUpdate {
        self.update.lock().map(|mut update| std::mem::take(&mut *update)).unwrap_or_default()
    }

    /// Whether it has stopped by itself. [`Self::finish`] says why.
    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Ends the recording.
    pub fn finish(self) -> Result<()> {
        drop(self.commands);
        self.thread.wait()
    }

    fn send(&self, command: Command) {
        // An engine that has failed is noticed in the next frame.
        let _ = self.commands.send(command);
    }
}

struct UpdateSender(Arc<Mutex<EngineUpdate>>);

impl UpdateSender {
    fn post(&self, write: impl FnOnce(&mut EngineUpdate)) {
        if let Ok(mut update) = self.0.lock() {
            write(&mut update);
        }
    }
}

impl Observer for UpdateSender {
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
    updates: UpdateSender,
    queue: GestureQueue,
    settings: EngineSettings,
    /// The time that the clock says the run should be at.
    target: f64,
    /// Time of the run that a second of work has lately made.
    rate: f64,
    published: Frame,
    samples: LiveSamples,
    /// Until the first frame is published.
    source: Option<Result<FrameSource>>,
    is_changed: bool,
}

impl EngineLoop {
    fn new(session: Session, updates: UpdateSender) -> Self {
        let target = session.simulation().time();
        let (queue, settings, published, samples) = Default::default();
        let source = Some(FrameSource::open(session.path(), session.simulation().machine()));
        Self {
            session,
            updates,
            source,
            queue,
            settings,
            target,
            rate: 0.0,
            published,
            samples,
            is_changed: true,
        }
    }

    fn run(mut self, commands: &Receiver<Command>) -> Result<()> {
        let mut last = Instant::now();
        loop {
            self.publish()?;
            let first = match commands.recv_timeout(TICK.saturating_sub(last.elapsed())) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            for command in first.into_iter().chain(commands.try_iter()) {
                self.execute(command)?;
            }
            self.apply_gestures(self.settings.speed.is_none())?;
            let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            if let Some(speed) = self.settings.speed {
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
                    self.samples.clear();
                }
                self.settings = settings;
            }
            Command::Gesture(gesture) => self.queue.push(*gesture),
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
                Ok(_) => self.session.apply_inputs(&mut self.updates)?,
                Err(reprise_sim::Error::Scenario(error)) => {
                    self.updates.post(|update| update.warnings.push(error.to_string()))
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
            self.updates.post(|update| update.speed_share = Some((self.rate / speed).min(1.0)));
            self.is_changed = true;
        }
        Ok(())
    }

    /// Stops on the way for the trails, which are then as smooth in slow frames as in quick ones.
    fn advance(&mut self, goal: f64) -> Result<()> {
        if let Some(trails) = self.settings.trails {
            let oldest = goal - trails.length;
            self.samples.retain(|sample| sample.time >= oldest - trails.spacing);
            for tick in trails.ticks(self.now().max(oldest), goal) {
                let time = self.session.simulation().snap((tick as f64 * trails.spacing).min(goal));
                if time >= self.now() && self.samples.back().is_none_or(|last| last.time < time) {
                    self.session.advance(time, &mut self.updates)?;
                    self.samples.push_back(trails.sample(&self.session.simulation().snapshot()));
                }
            }
        }
        Ok(self.session.advance(goal, &mut self.updates).map(drop)?)
    }

    fn publish(&mut self) -> Result<()> {
        let mut is_unread = false;
        self.updates.post(|update| is_unread = update.frame.is_some());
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
        let copy =
            (is_small && self.settings.wants_copy).then(|| simulation.branch()).transpose()?;
        let copy = copy.map(|copy| EngineCopy(Arc::new(Mutex::new(copy))));
        let frame = (self.published.clone(), copy, self.samples.clone());
        self.updates.post(|update| {
            update.frame = Some(frame);
            update.source = update.source.take().or(self.source.take());
        });
        Ok(())
    }
}

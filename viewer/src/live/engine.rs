//! The engine on a thread of its own, paced to the clock and always recording.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use reprise_sim::session::Session;
use reprise_sim::{Observer, Subscription, Warning};

use super::queue::{Gesture, Queue};
use crate::error::Result;
use crate::history::forecast::Present;
use crate::playback::seeker::SMALL_SCENE;
use crate::scene::frame::Frame;

const TICK: Duration = Duration::from_millis(8);
/// The longest that the engine runs between two looks at the user.
const LONGEST_STINT: f64 = 0.04;
/// What the engine is behind the clock by more than this many seconds, it does not make up for.
const MOST_LAG: f64 = 0.1;

/// What the window asks for. None of it changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace {
    /// Time of the run for each second on the clock, or `None` to pause.
    pub speed: Option<f64>,
    pub wants_accelerations: bool,
    pub wants_copy: bool,
}

enum Command {
    Pace(Pace),
    Gesture(Box<Gesture>),
    /// Advances by this much time, or by one step if that is more.
    Step(f64),
}

/// What the engine has to say since it was last asked.
#[derive(Default)]
pub struct News {
    pub frame: Option<(Frame, Option<Present>)>,
    pub refusals: Vec<String>,
    /// The share of the wanted speed that it reaches.
    pub speed_share: Option<f64>,
}

pub struct Engine {
    commands: Sender<Command>,
    news: Arc<Mutex<News>>,
    thread: JoinHandle<Result<()>>,
    pace: Pace,
}

impl Engine {
    /// `open` runs on the engine's thread. It starts paused.
    pub fn start(open: impl FnOnce() -> Result<Session> + Send + 'static) -> Self {
        let ((commands, inbox), news) = (channel(), Arc::<Mutex<News>>::default());
        let outbox = Outbox(Arc::clone(&news));
        let thread = std::thread::spawn(move || Runner::new(open()?, outbox).run(&inbox));
        Self { commands, news, thread, pace: Pace::default() }
    }

    pub fn set_pace(&mut self, pace: Pace) {
        if std::mem::replace(&mut self.pace, pace) != pace {
            self.send(Command::Pace(pace));
        }
    }

    pub fn act(&self, gesture: Gesture) {
        self.send(Command::Gesture(gesture.into()));
    }

    pub fn step(&self, time: f64) {
        self.send(Command::Step(time));
    }

    pub fn news(&self) -> News {
        self.news.lock().map(|mut news| std::mem::take(&mut *news)).unwrap_or_default()
    }

    /// Whether it has stopped by itself. [`Self::finish`] says why.
    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Ends the recording.
    pub fn finish(self) -> Result<()> {
        drop(self.commands);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn send(&self, command: Command) {
        // An engine that has failed is noticed in the next frame.
        let _ = self.commands.send(command);
    }
}

struct Outbox(Arc<Mutex<News>>);

impl Outbox {
    fn post(&self, write: impl FnOnce(&mut News)) {
        if let Ok(mut news) = self.0.lock() {
            write(&mut news);
        }
    }
}

impl Observer for Outbox {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        let message = match warning {
            Warning::InputRefused { reason, .. } => reason.clone(),
            other => other.to_string(),
        };
        self.post(|news| news.refusals.push(message));
    }
}

struct Runner {
    session: Session,
    outbox: Outbox,
    queue: Queue,
    pace: Pace,
    /// The time that the clock says the run should be at.
    target: f64,
    /// Time of the run that a second of work has lately made.
    rate: f64,
    published: Frame,
    is_changed: bool,
}

impl Runner {
    fn new(session: Session, outbox: Outbox) -> Self {
        let target = session.simulation().time();
        let (queue, pace, published) = Default::default();
        Self { session, outbox, queue, pace, target, rate: 0.0, published, is_changed: true }
    }

    fn run(mut self, inbox: &Receiver<Command>) -> Result<()> {
        let mut last = Instant::now();
        loop {
            self.publish()?;
            let first = match inbox.recv_timeout(TICK.saturating_sub(last.elapsed())) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            for command in first.into_iter().chain(inbox.try_iter()) {
                self.obey(command)?;
            }
            self.apply_gestures(self.pace.speed.is_none())?;
            let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            if let Some(speed) = self.pace.speed {
                self.keep_up(speed, seconds)?;
            }
        }
        self.apply_gestures(true)?;
        Ok(self.session.finish()?)
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Pace(pace) => (self.pace, self.is_changed) = (pace, true),
            Command::Gesture(gesture) => self.queue.push(*gesture),
            Command::Step(time) => {
                self.target = self.now() + time.max(self.dt());
                self.session.advance(self.target, &mut self.outbox)?;
                self.is_changed = true;
            }
        }
        Ok(())
    }

    fn now(&self) -> f64 {
        self.session.simulation().time()
    }

    fn dt(&self) -> f64 {
        self.session.simulation().scenario().run.dt.unwrap_or(0.0)
    }

    fn apply_gestures(&mut self, is_paused: bool) -> Result<()> {
        while let Some(action) = self.queue.pop(self.now(), is_paused) {
            match self.session.push_input(action) {
                Ok(_) => self.session.apply_inputs(&mut self.outbox)?,
                Err(reprise_sim::Error::Scenario(error)) => {
                    self.outbox.post(|news| news.refusals.push(error.to_string()))
                }
                Err(error) => return Err(error.into()),
            }
            self.is_changed = true;
        }
        Ok(())
    }

    /// Advances towards the clock. When it cannot keep up, the clock waits: no step is skipped.
    fn keep_up(&mut self, speed: f64, seconds: f64) -> Result<()> {
        let (before, dt, started) = (self.now(), self.dt(), Instant::now());
        self.target = (self.target + speed * seconds).min(before + (speed * MOST_LAG).max(dt));
        let affordable = (self.rate * LONGEST_STINT).max(dt).max(speed * 1e-4);
        let goal = self.session.simulation().snap(self.target.min(before + affordable));
        if goal > before {
            self.session.advance(goal, &mut self.outbox)?;
            self.rate = (self.now() - before) / started.elapsed().as_secs_f64().max(1e-6);
            self.outbox.post(|news| news.speed_share = Some((self.rate / speed).min(1.0)));
            self.is_changed = true;
        }
        Ok(())
    }

    fn publish(&mut self) -> Result<()> {
        let mut is_unread = false;
        self.outbox.post(|news| is_unread = news.frame.is_some());
        let is_small = self.session.simulation().sample().body_count() <= SMALL_SCENE;
        // A large frame that nobody will see is not worth its time.
        if !self.is_changed || (is_unread && !is_small) {
            return Ok(());
        }
        self.is_changed = false;
        let accelerations =
            self.pace.wants_accelerations.then(|| self.session.accelerations()).transpose()?;
        let stats = is_small.then(|| self.session.stats());
        let simulation = self.session.simulation();
        self.published = Frame {
            stats,
            accelerations: accelerations.map(Arc::new),
            ..Frame::exact(simulation, &self.published)
        };
        let copy = (is_small && self.pace.wants_copy).then(|| simulation.branch()).transpose()?;
        let frame = (self.published.clone(), copy.map(|copy| Present(Arc::new(Mutex::new(copy)))));
        self.outbox.post(|news| news.frame = Some(frame));
        Ok(())
    }
}

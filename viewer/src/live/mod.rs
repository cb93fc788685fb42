//! Playing live. The viewer always plays a recording; at its end, it shows the engine's frame.

mod engine;
pub mod queue;

use engine::{Engine, EngineSettings};
use queue::Gesture;
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::Action;
use reprise_sim::session::{Fork, Output, Session};

use crate::error::Result;
use crate::history::forecast::EngineCopy;
use crate::load;
use crate::messages::Messages;
use crate::paths::unused_path;
use crate::playback::Playback;
use crate::scene::frame::Frame;

/// Without an engine, it waits for a gesture, which starts a fork.
#[derive(Default)]
pub struct Live {
    engine: Option<Engine>,
    /// While the engine is still opening its file, what to say once it has.
    opening: Option<String>,
    latest: Option<Frame>,
    engine_copy: Option<EngineCopy>,
    speed_share: f64,
}

impl Live {
    /// Runs a session that has just been created.
    pub fn start(session: Session) -> Self {
        let mut live = Self::default();
        live.open(format!("Recording to {}", session.path().display()), || Ok(session));
        live
    }

    /// Whether the engine's latest frame is shown, or is about to be.
    pub fn is_live(&self, playback: &Playback) -> bool {
        self.opening.is_some() || (self.engine.is_some() && playback.follows_engine())
    }

    /// A copy of the engine at its latest frame, while one is wanted and the scene is small.
    pub fn engine_copy(&self) -> Option<EngineCopy> {
        self.engine_copy.clone()
    }

    /// The share of the wanted speed that the engine has lately reached.
    pub fn speed_share(&self) -> f64 {
        self.speed_share
    }

    pub fn has_engine(&self) -> bool {
        self.engine.is_some()
    }

    /// What tools and panels change the run through.
    pub fn inputs<'a>(&'a mut self, playback: &'a mut Playback) -> InputSender<'a> {
        InputSender { live: self, playback }
    }

    fn fork(&mut self, playback: &mut Playback, at: f64) {
        let (parent, machine) =
            (playback.recording().path().to_owned(), playback.machine().clone());
        let output = Output::new(unused_path(&parent, "fork", "bin"));
        let earlier = self.engine.take();
        let message = format!(
            "Forked at t = {} into {}; {} is unchanged",
            PercentG(at),
            output.path.display(),
            parent.display()
        );
        self.open(message, move || {
            earlier.map(Engine::finish).transpose()?;
            let fork = Fork::at(at).live();
            let mut session = load::forked_session(&parent, &fork, &output, &machine)?;
            session.advance(at, &mut ())?;
            Ok(session)
        });
        playback.timeline.seek(at);
        playback.timeline.is_reversed = false;
    }

    /// Goes on from the end: in the same file if that is unfinished, else in a fork.
    pub fn continue_from_end(&mut self, playback: &mut Playback) {
        playback.timeline.stop_at(playback.timeline.end());
        if self.engine.is_none() && playback.recording().is_complete() {
            self.fork(playback, playback.recording().end_time());
        } else if self.engine.is_none() {
            let (path, machine) =
                (playback.recording().path().to_owned(), playback.machine().clone());
            let (message, reached) =
                (format!("Continuing {}", path.display()), playback.recording().reached_time());
            self.open(message, move || {
                let mut session = load::resumed_session(&path, &machine)?;
                session.skip_to(reached)?;
                Ok(session)
            });
        }
        (playback.timeline.is_playing, playback.timeline.is_reversed) = (true, false);
    }

    /// Advances a paused engine by a frame's time.
    pub fn step_if_live(&self, playback: &Playback) {
        self.engine
            .iter()
            .filter(|_| self.is_live(playback))
            .for_each(|engine| engine.step(playback.timeline.speed / 30.0));
    }

    /// Passes the engine's frame to `playback`, and the timeline's speed to the engine. Returns
    /// whether `playback` has switched to the file of a new engine.
    pub fn update(
        &mut self,
        playback: &mut Playback,
        messages: &mut Messages,
        wants_accelerations: bool,
        wants_copy: bool,
    ) -> bool {
        if let Some(Err(error)) =
            self.engine.take_if(|engine| engine.has_failed()).map(Engine::finish)
        {
            messages.warn(error);
            playback.timeline.is_playing = false;
            *self = Self::default();
        }
        let Some(engine) = &mut self.engine else {
            playback.set_live_frame(None);
            return false;
        };
        let (update, mut is_switched) = (engine.take_update(), false);
        update.warnings.iter().for_each(|warning| messages.warn(warning));
        self.speed_share +=
            update.speed_share.map_or(0.0, |share| 0.1 * (share - self.speed_share));
        if let Some((frame, engine_copy)) = update.frame {
            if let Some((message, source)) = self.opening.take().zip(update.source) {
                is_switched = source.is_ok();
                match source.map(|source| playback.switch_to(source)) {
                    Ok(()) => messages.info(message),
                    Err(error) => messages.warn(error),
                }
                playback.timeline.set_live_time(frame.time());
            }
            (self.latest, self.engine_copy) = (Some(frame), engine_copy);
        }
        if self.latest.is_some() {
            playback.set_live_frame(self.latest.clone());
            let (is_live, timeline) = (playback.follows_engine(), &playback.timeline);
            engine.configure(EngineSettings {
                speed: (is_live && timeline.is_playing).then_some(timeline.speed),
                wants_accelerations: is_live && wants_accelerations,
                wants_copy,
            });
        }
        is_switched
    }

    /// Whether the play head should wait, as a fork is being made where it is.
    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// Ends the recording, if there is one.
    pub fn finish(&mut self) -> Result<()> {
        std::mem::take(self).engine.map_or(Ok(()), Engine::finish)
    }

    fn open(&mut self, message: String, open: impl FnOnce() -> Result<Session> + Send + 'static) {
        let (engine, opening) = (Some(Engine::start(open)), Some(message));
        *self = Self { engine, opening, speed_share: 1.0, ..Self::default() };
    }
}

/// Turns gestures into recorded inputs at the instant that is shown.
pub struct InputSender<'a> {
    live: &'a mut Live,
    pub playback: &'a mut Playback,
}

impl InputSender<'_> {
    pub fn live(&self) -> &Live {
        self.live
    }

    pub fn is_live(&self) -> bool {
        self.live.is_live(self.playback)
    }

    /// Forks at the instant that is shown, unless the engine is there already.
    pub fn go_live(&mut self) {
        if !self.is_live() {
            self.live.fork(self.playback, self.playback.frame().time());
        }
    }

    pub fn act(&mut self, action: Action) {
        self.send(Gesture::Once(action));
    }

    /// One of a stream of changes to `what`.
    pub fn adjust(&mut self, what: &str, action: Action, is_last: bool) {
        self.send(Gesture::Adjust { what: what.into(), action, is_last });
    }

    fn send(&mut self, gesture: Gesture) {
        self.go_live();
        if let Some(engine) = &self.live.engine {
            engine.act(gesture);
        }
    }
}

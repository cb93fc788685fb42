//! Playing live. The stage always plays a recording; at its head, the engine's frame takes over.

mod engine;
pub mod queue;

use engine::{Engine, EngineSettings};
use queue::Gesture;
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::{Action, Scenario};
use reprise_sim::Machine;
use reprise_sim::session::{Fork, Output, Session};

use crate::error::Result;
use crate::history::forecast::EngineCopy;
use crate::load;
use crate::paths::unused_path;
use crate::scene::frame::Frame;
use crate::state::ViewerState;

/// Without an engine, it waits for a gesture, which starts a fork.
#[derive(Default)]
pub struct Live {
    engine: Option<Engine>,
    /// While the engine is still opening its file, what to say once it has.
    opening: Option<String>,
    latest: Option<Frame>,
    /// A copy of the engine at the head, while one is wanted and the scene is small.
    pub engine_copy: Option<EngineCopy>,
    /// The share of the wanted speed that the engine has lately reached.
    pub speed_share: f64,
}

impl Live {
    /// Starts a session, and a stage that shows it.
    pub fn start(
        scenario: &Scenario,
        output: &Output,
        machine: &Machine,
    ) -> Result<(Self, ViewerState)> {
        let session = load::new_session(scenario, output, machine)?;
        let mut state = ViewerState::open(&output.path, None, machine)?;
        state.timeline.is_playing = true;
        let mut live = Self::default();
        live.open(format!("Recording to {}", output.path.display()), || Ok(session));
        Ok((live, state))
    }

    /// Whether the stage shows the engine's present, or is about to.
    pub fn is_live(&self, state: &ViewerState) -> bool {
        self.opening.is_some() || (self.engine.is_some() && state.live_frame.is_some())
    }

    pub fn has_engine(&self) -> bool {
        self.engine.is_some()
    }

    /// Makes the instant that is shown the present, by a fork unless it already is.
    pub fn go_live(&mut self, state: &mut ViewerState) {
        if !self.is_live(state) {
            self.fork(state, state.frame.time());
        }
    }

    fn fork(&mut self, state: &mut ViewerState, at: f64) {
        let (parent, machine) = (state.recording().path().to_owned(), state.machine.clone());
        let output = Output { path: unused_path(&parent, "fork", "bin"), force: false };
        let earlier = self.engine.take();
        let message = format!(
            "Forked at t = {} into {}; {} is unchanged",
            PercentG(at),
            output.path.display(),
            parent.display()
        );
        self.open(message, move || {
            earlier.map(Engine::finish).transpose()?;
            let fork = Fork { at, live: true, ..Fork::default() };
            let mut session = Session::fork(&load::recording(&parent)?, fork, &output, &machine)?;
            session.advance(at, &mut ())?;
            Ok(session)
        });
        state.timeline.seek(at);
        state.timeline.is_reversed = false;
    }

    /// Goes on from the end: in the same file if that is unfinished, else in a fork.
    pub fn continue_from_end(&mut self, state: &mut ViewerState) {
        state.timeline.stop_at(state.timeline.end());
        if self.engine.is_none() && state.recording().is_complete() {
            self.fork(state, state.recording().end_time());
        } else if self.engine.is_none() {
            let (path, machine) = (state.recording().path().to_owned(), state.machine.clone());
            let (message, reached) =
                (format!("Continuing {}", path.display()), state.recording().reached_time());
            self.open(message, move || {
                let mut session = load::resumed_session(&path, &machine)?;
                session.advance(reached, &mut ())?;
                Ok(session)
            });
        }
        (state.timeline.is_playing, state.timeline.is_reversed) = (true, false);
    }

    pub fn act(&mut self, state: &mut ViewerState, action: Action) {
        self.send(state, Gesture::Once(action));
    }

    /// One of a stream of changes to `what`.
    pub fn adjust(&mut self, state: &mut ViewerState, what: &str, action: Action, is_last: bool) {
        self.send(state, Gesture::Adjust { what: what.into(), action, is_last });
    }

    /// Advances a paused engine by a frame's time.
    pub fn step_if_live(&self, state: &ViewerState) {
        self.engine
            .iter()
            .filter(|_| self.is_live(state))
            .for_each(|engine| engine.step(state.timeline.speed / 30.0));
    }

    /// Passes the timeline's wishes to the engine, and its frame to the stage.
    pub fn update(&mut self, state: &mut ViewerState, wants_copy: bool) {
        if let Some(Err(error)) =
            self.engine.take_if(|engine| engine.has_failed()).map(Engine::finish)
        {
            state.messages.warn(error);
            state.timeline.is_playing = false;
            *self = Self::default();
        }
        let Some(engine) = &mut self.engine else {
            (state.live_frame, state.live_time) = (None, None);
            return;
        };
        let update = engine.take_update();
        update.warnings.iter().for_each(|reason| state.messages.warn(reason));
        self.speed_share +=
            update.speed_share.map_or(0.0, |share| 0.1 * (share - self.speed_share));
        if let Some((frame, engine_copy)) = update.frame {
            if let Some((message, source)) = self.opening.take().zip(update.source) {
                match source.map(|source| state.switch_to(source)) {
                    Ok(()) => state.messages.info(message),
                    Err(error) => state.messages.warn(error),
                }
                state.timeline.set_live_time(frame.time());
            }
            (self.latest, self.engine_copy) = (Some(frame), engine_copy);
        }
        let Some(latest) = &self.latest else { return };
        let timeline = &state.timeline;
        let is_live = timeline.is_at_end() && !(timeline.is_playing && timeline.is_reversed);
        state.live_frame = is_live.then(|| latest.clone());
        state.live_time = Some(latest.time());
        engine.configure(EngineSettings {
            speed: (is_live && timeline.is_playing).then_some(timeline.speed),
            wants_accelerations: is_live && state.selected.is_some(),
            wants_copy,
        });
    }

    /// Whether the play head should wait, as a fork is being made where it is.
    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// Ends the recording, if there is one.
    pub fn finish(&mut self) -> Result<()> {
        std::mem::take(self).engine.map_or(Ok(()), Engine::finish)
    }

    fn send(&mut self, state: &mut ViewerState, gesture: Gesture) {
        self.go_live(state);
        self.engine.iter().for_each(|engine| engine.act(gesture.clone()));
    }

    fn open(&mut self, message: String, open: impl FnOnce() -> Result<Session> + Send + 'static) {
        let (engine, opening) = (Some(Engine::start(open)), Some(message));
        *self = Self { engine, opening, speed_share: 1.0, ..Self::default() };
    }
}

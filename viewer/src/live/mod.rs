//! Playing live. The viewer always plays a recording; at its end, it shows the engine's frame.

mod engine;
pub mod queue;

use std::path::PathBuf;

use engine::Engine;
pub use engine::EngineSettings;
use queue::Gesture;
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::Action;
use reprise_sim::Machine;
use reprise_sim::session::Output;
use reprise_sim::session::gestures::ForkPoint;

use crate::error::Result;
use crate::history::engine_copy::EngineCopy;
use crate::job::block_on;
use crate::load::{ScenarioSource, SessionStart};
use crate::messages::Messages;
use crate::paths::unused_fork_path;
use crate::playback::Playback;
use crate::playback::revision::RecordingRevision;
use crate::scene::frame::Frame;
use crate::temporary::is_temporary;

/// What an engine was started for.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    NewSession,
    Continuation,
    Fork { parent: PathBuf, point: ForkPoint },
}

/// What [`Live::receive`] found.
pub enum EngineEvent {
    /// The playback has switched to the engine's file, and to the time that it is at.
    Opened(Purpose),
    /// If it was still opening, with what for.
    Failed(Option<Purpose>),
}

/// Without an engine, it waits for a gesture, which starts a fork.
#[derive(Default)]
pub struct Live {
    engine: Option<Engine>,
    /// While the engine is still opening its file.
    opening: Option<Purpose>,
    latest: Option<Frame>,
    engine_copy: Option<EngineCopy>,
    speed_share: f64,
    has_acted: bool,
    has_new_gesture: bool,
    /// Once the engine has been asked to complete its recording: that, when it has.
    completed: Option<Option<RecordingRevision>>,
}

impl Live {
    /// Builds a scene, and runs it into a new recording.
    pub async fn start(source: ScenarioSource, output: Output, machine: &Machine) -> Result<Self> {
        let engine = Engine::start(SessionStart::New(source, output), None, machine);
        Ok(Self::of(engine.opened().await?, Some(Purpose::NewSession)))
    }

    /// Runs on in the file that is being played, and leaves the play head where it is.
    pub async fn attach(playback: &Playback) -> Result<Self> {
        Ok(Self::of(resuming(playback).opened().await?, None))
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

    /// Whether the run has a gesture, counting those that its file does not show yet.
    pub fn can_undo(&self, playback: &Playback) -> bool {
        self.has_acted || playback.recording().inputs().iter().any(|input| input.interactive)
    }

    /// Whether there has been a gesture since the last call.
    pub fn take_new_gesture(&mut self) -> bool {
        std::mem::take(&mut self.has_new_gesture)
    }

    /// What tools and panels change the run through.
    pub fn inputs<'a>(&'a mut self, playback: &'a mut Playback) -> InputSender<'a> {
        InputSender { live: self, playback }
    }

    /// The inputs from now on are another gesture than those so far.
    pub fn begin_gesture(&self) {
        self.engine.iter().for_each(|engine| engine.act(Gesture::Begin));
    }

    /// Ends the recording, if there is one, and goes on in a fork of it.
    pub fn fork(&mut self, playback: &mut Playback, point: ForkPoint) {
        let parent = playback.recording().path().to_owned();
        let output = Output::new(unused_fork_path(&parent));
        let start = SessionStart::Fork { parent: parent.clone(), point, output };
        let engine = Engine::start(start, self.engine.take(), playback.machine());
        *self = Self::of(engine, Some(Purpose::Fork { parent, point }));
        if let ForkPoint::At(time) = point {
            playback.timeline.seek(time);
        }
        playback.timeline.is_reversed = false;
    }

    /// Goes on from the end: in the same file if that is unfinished, else in a fork.
    pub fn continue_from_end(&mut self, playback: &mut Playback) {
        playback.timeline.stop_at(playback.timeline.end());
        if self.engine.is_none() && playback.recording().is_complete() {
            self.fork(playback, ForkPoint::At(playback.recording().end_time()));
        } else if self.engine.is_none() {
            *self = Self::of(resuming(playback), Some(Purpose::Continuation));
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

    /// Passes the engine's frame to `playback`.
    pub fn receive(
        &mut self,
        playback: &mut Playback,
        messages: &mut Messages,
    ) -> Option<EngineEvent> {
        let mut event = None;
        let failed = self.engine.take_if(|engine| engine.has_failed());
        if let Some(Err(error)) = failed.map(|engine| block_on(engine.finish())) {
            messages.warn(error);
            playback.timeline.is_playing = false;
            event = Some(EngineEvent::Failed(std::mem::take(self).opening));
        }
        let Some(engine) = &mut self.engine else {
            playback.set_live_frame(None);
            return event;
        };
        let update = engine.take_update();
        self.completed = update.completed.map(Some).or(self.completed.take());
        update.warnings.iter().for_each(|warning| messages.warn(warning));
        self.speed_share +=
            update.speed_share.map_or(0.0, |share| 0.1 * (share - self.speed_share));
        if let Some((frame, engine_copy, samples)) = update.frame {
            if let Some((purpose, source)) = self.opening.take().zip(update.source) {
                match source.map(|source| playback.switch_to(source)) {
                    Ok(()) => {
                        messages.info(announcement(&purpose, playback, frame.time()));
                        event = Some(EngineEvent::Opened(purpose));
                    }
                    Err(error) => messages.warn(error),
                }
                playback.timeline.set_live_time(frame.time());
            }
            playback.set_live_samples(samples);
            (self.latest, self.engine_copy) = (Some(frame), engine_copy);
        }
        if self.latest.is_some() {
            playback.set_live_frame(self.latest.clone());
        }
        event
    }

    pub fn configure(&mut self, settings: EngineSettings) {
        if let Some(engine) = self.engine.as_mut().filter(|_| self.latest.is_some()) {
            engine.configure(settings);
        }
    }

    /// Whether the play head should wait, as a fork is being made where it is.
    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// The recording with all that has happened so far. Ask in each frame until it comes.
    pub fn whole_recording(&mut self, playback: &Playback) -> Option<RecordingRevision> {
        let Some(engine) = &self.engine else { return Some(playback.recording().clone()) };
        self.completed.get_or_insert_with(|| {
            engine.complete();
            None
        });
        self.completed.take_if(|completed| completed.is_some()).flatten()
    }

    /// Ends the recording, if there is one.
    pub async fn finish(&mut self) -> Result<()> {
        let Some(engine) = std::mem::take(self).engine else { return Ok(()) };
        engine.finish().await
    }

    fn of(engine: Engine, opening: Option<Purpose>) -> Self {
        Self { engine: Some(engine), opening, speed_share: 1.0, ..Self::default() }
    }
}

fn resuming(playback: &Playback) -> Engine {
    let (path, time) = (playback.recording().path().into(), playback.recording().reached_time());
    Engine::start(SessionStart::Resume { path, time }, None, playback.machine())
}

fn announcement(purpose: &Purpose, playback: &Playback, time: f64) -> String {
    let path = playback.recording().path();
    let (is_temporary, path) = (is_temporary(path), path.display());
    match purpose {
        Purpose::NewSession if crate::IS_IN_BROWSER => {
            "This session is in this tab only, unless you share or download it".into()
        }
        Purpose::NewSession if is_temporary => {
            "This session is temporary, unless you keep it".into()
        }
        Purpose::NewSession => format!("Recording to {path}"),
        Purpose::Continuation => format!("Continuing {path}"),
        Purpose::Fork { parent, point } => {
            let undone = if *point == ForkPoint::BeforeLastGesture { "Undone. " } else { "" };
            let into = match is_temporary {
                true => "a new take".into(),
                false => format!("{path}; {} is unchanged", parent.display()),
            };
            format!("{undone}Forked at t = {} into {into}", PercentG(time))
        }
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
            self.live.fork(self.playback, ForkPoint::At(self.playback.frame().time()));
        }
    }

    pub fn act(&mut self, action: Action) {
        self.send(Gesture::Once(action));
    }

    /// One of a stream of changes to `what`.
    pub fn adjust(&mut self, what: &str, action: Action, is_last: bool) {
        self.send(Gesture::Adjust { what: what.into(), action, is_last });
    }

    /// A move of something that follows the pointer, which is no gesture to undo.
    pub fn follow(&mut self, action: Action) {
        self.live.engine.iter().for_each(|engine| engine.act(Gesture::Follow(action.clone())));
    }

    fn send(&mut self, gesture: Gesture) {
        self.go_live();
        (self.live.has_acted, self.live.has_new_gesture) = (true, true);
        if let Some(engine) = &self.live.engine {
            engine.act(gesture);
        }
    }
}

//! Playing live. The stage always plays a recording; at its head, the engine's frame takes over.

mod engine;
pub mod queue;

use std::path::{Path, PathBuf};

use engine::{Engine, Pace};
use queue::Gesture;
use reprise_formats::export::report::PercentG;
use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, Scenario};
use reprise_sim::Machine;
use reprise_sim::session::{Fork, Output, Session};

use crate::error::Result;
use crate::history::forecast::Present;
use crate::paths::unused_path;
use crate::scene::frame::Frame;
use crate::stage::Stage;

/// Without an engine, it waits for a gesture, which starts a fork.
#[derive(Default)]
pub struct Live {
    engine: Option<Engine>,
    /// The file of an engine that is still opening, and what to say once it has.
    opening: Option<(PathBuf, String)>,
    head: Option<Frame>,
    /// A copy of the engine at the head, while one is wanted and the scene is small.
    pub present: Option<Present>,
    /// The share of the wanted speed that the engine has lately reached.
    pub speed_share: f64,
}

impl Live {
    /// Starts a session, and a stage that shows it.
    pub fn start(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<(Self, Stage)> {
        let session = Session::live(scenario, output, machine)?;
        let mut stage = Stage::open(&output.path, None, machine)?;
        stage.timeline.is_playing = true;
        let mut live = Self::default();
        live.open(&output.path, format!("Recording to {}", output.path.display()), || Ok(session));
        Ok((live, stage))
    }

    /// Whether the stage shows the engine's present, or is about to.
    pub fn is_at_head(&self, stage: &Stage) -> bool {
        self.opening.is_some() || (self.engine.is_some() && stage.live_frame.is_some())
    }

    pub fn has_engine(&self) -> bool {
        self.engine.is_some()
    }

    /// Makes the instant that is shown the present, by a fork unless it already is.
    pub fn take_over(&mut self, stage: &mut Stage) {
        if self.is_at_head(stage) {
            return;
        }
        let (parent, machine) = (stage.reader().path().to_owned(), stage.machine.clone());
        let output = Output { path: unused_path(&parent, "fork", "bin"), force: false };
        let (path, at, earlier) = (output.path.clone(), stage.frame.time(), self.engine.take());
        let news = format!(
            "Forked at t = {} into {}; {} is unchanged",
            PercentG(at),
            path.display(),
            parent.display()
        );
        self.open(&path, news, move || {
            earlier.map(Engine::finish).transpose()?;
            let fork = Fork { at, live: true, ..Fork::default() };
            let mut session = Session::fork(&Reader::open(&parent)?, fork, &output, &machine)?;
            session.advance(at, &mut ())?;
            Ok(session)
        });
        stage.timeline.seek(at);
        stage.timeline.is_reversed = false;
    }

    /// Goes on from the end: in the same file if that is unfinished, else in a fork.
    pub fn continue_from_end(&mut self, stage: &mut Stage) {
        stage.timeline.stop_at(stage.timeline.end());
        if self.engine.is_none() && stage.reader().is_complete() {
            stage.settle(crate::playback::source::Motion::Paused);
            self.take_over(stage);
        } else if self.engine.is_none() {
            let (path, machine) = (stage.reader().path().to_owned(), stage.machine.clone());
            let (news, reached) =
                (format!("Continuing {}", path.display()), stage.reader().reached_time());
            self.open(&path.clone(), news, move || {
                let mut session = Session::resume_live(&path, &machine)?;
                session.advance(reached, &mut ())?;
                Ok(session)
            });
        }
        (stage.timeline.is_playing, stage.timeline.is_reversed) = (true, false);
    }

    pub fn act(&mut self, stage: &mut Stage, action: Action) {
        self.send(stage, Gesture::Once(action));
    }

    /// One of a stream of changes to `what`.
    pub fn adjust(&mut self, stage: &mut Stage, what: &str, action: Action, is_last: bool) {
        self.send(stage, Gesture::Adjust { what: what.into(), action, is_last });
    }

    /// Advances a paused engine by a frame's time.
    pub fn step_if_at_head(&self, stage: &Stage) {
        self.engine
            .iter()
            .filter(|_| self.is_at_head(stage))
            .for_each(|engine| engine.step(stage.timeline.speed / 30.0));
    }

    /// Passes the timeline's wishes to the engine, and its frame to the stage.
    pub fn update(&mut self, stage: &mut Stage, wants_copy: bool) {
        if let Some(Err(error)) =
            self.engine.take_if(|engine| engine.has_failed()).map(Engine::finish)
        {
            stage.messages.warn(error);
            stage.timeline.is_playing = false;
            *self = Self::default();
        }
        let Some(engine) = &mut self.engine else {
            (stage.live_frame, stage.present_time) = (None, None);
            return;
        };
        let news = engine.news();
        news.refusals.iter().for_each(|reason| stage.messages.warn(reason));
        self.speed_share += news.speed_share.map_or(0.0, |share| 0.1 * (share - self.speed_share));
        if let Some((frame, present)) = news.frame {
            if let Some((path, news)) = self.opening.take() {
                match stage.switch_to(&path) {
                    Ok(()) => stage.messages.info(news),
                    Err(error) => stage.messages.warn(error),
                }
                stage.timeline.pin(frame.time());
            }
            (self.head, self.present) = (Some(frame), present);
        }
        let Some(head) = &self.head else { return };
        let timeline = &stage.timeline;
        let is_at_head = timeline.is_at_end() && !(timeline.is_playing && timeline.is_reversed);
        stage.live_frame = is_at_head.then(|| head.clone());
        stage.present_time = Some(head.time());
        engine.set_pace(Pace {
            speed: (is_at_head && timeline.is_playing).then_some(timeline.speed),
            wants_accelerations: is_at_head && stage.selected.is_some(),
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

    fn send(&mut self, stage: &mut Stage, gesture: Gesture) {
        self.take_over(stage);
        self.engine.iter().for_each(|engine| engine.act(gesture.clone()));
    }

    fn open(
        &mut self,
        path: &Path,
        news: String,
        open: impl FnOnce() -> Result<Session> + Send + 'static,
    ) {
        let (engine, opening) = (Some(Engine::start(open)), Some((path.to_owned(), news)));
        *self = Self { engine, opening, speed_share: 1.0, ..Self::default() };
    }
}

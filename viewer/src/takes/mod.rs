//! The takes of a session, and what the user asks of them: one thing at a time, and none on the
//! window's thread.

mod butterfly;
mod keep;
mod steps;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use reprise_formats::recording::Reader;
use reprise_sim::session::gestures::ForkPoint;
use reprise_sim::session::takes::TakeTree;
use steps::{Outcome, Step};

use crate::comparison::Comparison;
use crate::error::Result;
use crate::job::{Job, take_finished};
use crate::live::{EngineEvent, Live, Purpose};
use crate::messages::Messages;
use crate::playback::Playback;
use crate::scene::scene_view::SceneView;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Undo,
    /// Runs on from the play head, without the later gestures.
    ContinueFromHere,
    /// Runs on from the play head twice, once nudged, and compares the two.
    Butterfly,
    SwitchTo(PathBuf),
    /// Switches to the next take, or with true to the one before.
    Step(bool),
    CompareWith(PathBuf),
    /// With the take that was shown last, or else a neighbour in the tree.
    CompareWithLast,
    StopComparing,
    Delete(PathBuf),
    /// Copies the first take to this path and the others beside it, and goes on in the copies.
    Keep(PathBuf),
}

/// The parts of the viewer that commands change.
pub struct Shown<'a> {
    pub playback: &'a mut Playback,
    pub live: &'a mut Live,
    pub comparison: &'a mut Option<Comparison>,
    pub scene: &'a SceneView,
    pub messages: &'a mut Messages,
}

impl Shown<'_> {
    fn path(&self) -> &Path {
        self.playback.recording().path()
    }

    fn compared_path(&self) -> Option<&Path> {
        self.comparison.as_ref().map(Comparison::path)
    }

    fn compare_with(&mut self, playback: Playback, live: Live) -> Result<()> {
        *self.comparison = Some(Comparison::new(self.playback, self.scene, playback, live)?);
        Ok(())
    }
}

#[derive(Default)]
pub struct Takes {
    /// How far a butterfly moves each body, if the user has said.
    pub nudge: Option<f64>,
    tree: TakeTree,
    /// Those that this window has recorded. They go on in their own files; any other would fork.
    own: Vec<PathBuf>,
    last_shown: Option<PathBuf>,
    commands: VecDeque<Command>,
    /// What is left of the command that is being carried out.
    steps: VecDeque<Step>,
    job: Option<Job<Result<Outcome>>>,
    /// For the name of the fork that is being made.
    remark: Option<&'static str>,
    /// Takes whose lists are still to be written.
    unsaved: Vec<PathBuf>,
}

impl Takes {
    pub fn new(tree: TakeTree) -> Self {
        Self { tree, ..Self::default() }
    }

    pub fn tree(&self) -> &TakeTree {
        &self.tree
    }

    /// Adds a recording and its takes, and returns the path that it has among them.
    pub fn include(&mut self, reader: &Reader, warnings: &mut Vec<String>) -> PathBuf {
        self.tree.include(reader, warnings)
    }

    /// Lets every take go on in its own file.
    pub fn adopt_all(&mut self) {
        self.own = self.tree.takes().iter().map(|take| take.path.clone()).collect();
    }

    pub fn push(&mut self, command: Command) {
        self.commands.push_back(command);
    }

    pub fn rename(&mut self, path: &Path, name: &str) {
        self.tree.rename(path, name);
        self.unsaved.push(path.into());
    }

    pub fn has_commands(&self) -> bool {
        !self.commands.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
            || !(self.commands.is_empty() && self.steps.is_empty() && self.unsaved.is_empty())
    }

    /// Returns whether another take is shown now.
    pub fn update(&mut self, event: Option<EngineEvent>, shown: &mut Shown) -> bool {
        event.into_iter().for_each(|event| self.notice(event, shown));
        let before = shown.path().to_owned();
        // A gesture may have started a fork in the meantime, and that must join the tree first.
        if !shown.live.is_opening()
            && let Some(outcome) = take_finished(&mut self.job)
        {
            let outcome = outcome.and_then(|outcome| self.complete(outcome, shown));
            outcome.unwrap_or_else(|error| self.give_up(error, shown));
        }
        if shown.comparison.as_mut().is_some_and(|other| !other.playback.refresh()) {
            shown.messages.info_once("The take that was compared now holds another run");
            *shown.comparison = None;
        }
        while self.job.is_none() && !shown.live.is_opening() {
            if let Some(path) = self.unsaved.pop() {
                let tree = self.tree.clone();
                self.job =
                    Some(Job::spawn(move || Ok(tree.save(&path).map(|()| Outcome::Done)?)));
            } else if let Some(step) = self.steps.pop_front() {
                self.take_step(step, shown).unwrap_or_else(|error| self.give_up(error, shown));
            } else if let Some(command) = self.commands.pop_front() {
                self.steps = self
                    .plan(command, shown)
                    .map_err(|it| shown.messages.info(it))
                    .unwrap_or_default()
                    .into();
            } else {
                break;
            }
        }
        let other = shown.comparison.as_ref().map(|other| &other.playback);
        for playback in [&*shown.playback].into_iter().chain(other) {
            self.tree.set_end(playback.recording().path(), playback.end_time());
        }
        let others = self.tree.takes().iter().filter(|take| take.path != shown.path());
        shown.playback.timeline.longest = others.map(|take| take.end).fold(0.0, f64::max);
        let is_switched = shown.path() != before;
        if is_switched && self.tree.get(&before).is_some() {
            shown.messages.info(format!("Showing {}", self.tree.title(shown.path())));
            self.last_shown = Some(before);
        }
        is_switched
    }

    fn notice(&mut self, event: EngineEvent, shown: &mut Shown) {
        let path = shown.path().to_owned();
        match event {
            EngineEvent::Opened(purpose) => {
                if let Purpose::Fork { parent, .. } = purpose {
                    self.tree.add(
                        &path,
                        &parent,
                        shown.playback.timeline.time(),
                        self.remark.take(),
                    );
                    self.unsaved.push(path.clone());
                    self.last_shown = Some(parent);
                }
                self.own.push(path);
                self.pair_again(shown).unwrap_or_else(|error| shown.messages.warn(error));
            }
            EngineEvent::Failed(Some(Purpose::Fork { .. })) if self.own.contains(&path) => {
                // Its engine was ended for the fork's sake.
                (self.steps, self.remark) = ([Step::Show(path)].into(), None);
            }
            EngineEvent::Failed(_) => {
                self.own.retain(|own| *own != path);
                (self.steps, self.remark) = Default::default();
            }
        }
    }

    fn give_up(&mut self, error: impl ToString, shown: &mut Shown) {
        shown.messages.warn(error);
        self.steps.clear();
    }

    /// The steps of a command, or why there is nothing to do.
    fn plan(
        &self,
        command: Command,
        shown: &mut Shown,
    ) -> std::result::Result<Vec<Step>, &'static str> {
        const ONLY_TAKE: &str = "This is the only take. Go back in time and act, to make another.";
        let (takes, here) = (self.tree.takes(), self.tree.position(shown.path()).unwrap_or(0));
        let neighbor = |is_back: bool| {
            let index = (here + if is_back { takes.len() - 1 } else { 1 }) % takes.len();
            takes
                .get(index)
                .filter(|_| index != here)
                .map(|take| take.path.clone())
                .ok_or(ONLY_TAKE)
        };
        Ok(match command {
            Command::Undo if !shown.live.can_undo(shown.playback) => {
                return Err("There is no gesture to undo");
            }
            Command::Undo => vec![Step::Fork(ForkPoint::BeforeLastGesture, None)],
            Command::ContinueFromHere if shown.live.is_live(shown.playback) => vec![Step::Play],
            Command::ContinueFromHere => {
                vec![Step::Fork(ForkPoint::At(shown.playback.frame().time()), None), Step::Play]
            }
            Command::Butterfly => self.plan_butterfly(shown)?,
            Command::SwitchTo(path) | Command::CompareWith(path) if path == shown.path() => {
                Vec::new()
            }
            Command::SwitchTo(path) => vec![Step::Show(path)],
            Command::Step(is_back) => vec![Step::Show(neighbor(is_back)?)],
            Command::CompareWith(path) => vec![Step::StopComparing, Step::Compare(path)],
            Command::CompareWithLast => {
                let is_there =
                    |path: &PathBuf| path != shown.path() && self.tree.get(path).is_some();
                let last = self.last_shown.clone().filter(is_there).or(takes[here].parent.clone());
                vec![Step::StopComparing, Step::Compare(last.map_or_else(|| neighbor(false), Ok)?)]
            }
            Command::StopComparing => vec![Step::StopComparing],
            Command::Keep(path) => {
                let compare = shown.compared_path().map(|path| Step::Compare(path.into()));
                [Step::StopComparing, Step::Keep(path)].into_iter().chain(compare).collect()
            }
            Command::Delete(path) => {
                let parent = self.tree.get(&path).and_then(|take| take.parent.clone());
                let parent = parent.ok_or("The first take cannot be deleted")?;
                let is_shown = path == shown.path();
                let is_compared =
                    shown.compared_path() == Some(if is_shown { &parent } else { &path });
                let steps = [
                    is_compared.then_some(Step::StopComparing),
                    is_shown.then_some(Step::Show(parent)),
                ];
                steps.into_iter().flatten().chain([Step::Delete(path)]).collect()
            }
        })
    }
}

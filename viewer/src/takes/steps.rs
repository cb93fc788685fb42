//! The steps that commands are made of. One that takes time starts a job, or a fork.

use std::mem::replace;
use std::path::PathBuf;

use reprise_formats::platform;
use reprise_formats::scenario::Action;
use reprise_sim::session::gestures::ForkPoint;
use reprise_sim::session::takes::TakeTree;

use super::{Shown, Takes};
use crate::comparison::Comparison;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::live::Live;
use crate::messages::Messages;
use crate::playback::Playback;
use crate::playback::source::{Derivatives, FrameSource, Motion};

pub(super) enum Step {
    /// With a remark for the new take's name.
    Fork(ForkPoint, Option<&'static str>),
    /// A gesture of its own. Without a seed, it takes the scenario's.
    Nudge {
        distance: f64,
        seed: Option<u64>,
    },
    Play,
    /// As before the session was kept.
    PlayOn {
        is_playing: bool,
        is_live: bool,
    },
    Show(PathBuf),
    Compare(PathBuf),
    /// With the take that the last fork left.
    CompareWithParent,
    StopComparing,
    Delete(PathBuf),
    Keep(PathBuf),
    Announce(String),
}

pub(super) enum Outcome {
    Done,
    Opened { take: Box<(Playback, Live)>, is_compared: bool },
    Deleted(PathBuf),
    Kept(Result<TakeTree>),
}

impl Takes {
    pub(super) fn take_step(&mut self, step: Step, shown: &mut Shown) -> Result<()> {
        match step {
            Step::Fork(point, remark) => {
                self.remark = remark;
                shown.live.fork(shown.playback, point);
            }
            Step::Nudge { distance, seed } => {
                shown.live.begin_gesture();
                shown.live.inputs(shown.playback).act(Action::Perturb { distance, seed });
            }
            Step::Play => shown.playback.timeline.is_playing = true,
            Step::PlayOn { is_playing, is_live } => {
                let timeline = &mut shown.playback.timeline;
                timeline.seek(if is_live { timeline.end() } else { timeline.time() });
                timeline.is_playing = is_playing;
            }
            Step::Announce(text) => shown.messages.info(text),
            Step::Keep(path) => self.start_keeping(path, shown),
            Step::Show(path) => match shown.comparison.take_if(|it| it.path() == path) {
                Some(Comparison { playback, live, .. }) => {
                    let (playback, live) = replace_shown(shown, playback, live);
                    shown.compare_with(playback, live)?;
                }
                None => self.open(path, false, shown),
            },
            Step::Compare(path) => self.open(path, true, shown),
            Step::CompareWithParent => {
                self.last_shown.clone().into_iter().for_each(|it| self.open(it, true, shown))
            }
            Step::StopComparing => {
                shown.comparison.take().into_iter().for_each(|it| self.close(it.live))
            }
            Step::Delete(path) => {
                self.job = Some(Job::spawn(move || match platform::remove_file(&path) {
                    Err(error) if platform::exists(&path) => {
                        Err(Error::Message(format!("cannot delete {}: {error}", path.display())))
                    }
                    _ => Ok(Outcome::Deleted(path)),
                }));
            }
        }
        Ok(())
    }

    pub(super) fn complete(&mut self, outcome: Outcome, shown: &mut Shown) -> Result<()> {
        match outcome {
            Outcome::Done => {}
            Outcome::Kept(copies) => self.finish_keeping(copies, shown),
            Outcome::Opened { take, is_compared } => {
                let (playback, live) = *take;
                if is_compared {
                    shown.compare_with(playback, live)?;
                    let title = self.tree.title(shown.compared_path().unwrap_or(shown.path()));
                    shown.messages.info(format!("Comparing with {title}"));
                    return Ok(());
                }
                let (_, earlier) = replace_shown(shown, playback, live);
                self.close(earlier);
                self.pair_again(shown)?;
            }
            Outcome::Deleted(path) => {
                shown.messages.info(format!("Deleted {}", path.display()));
                self.tree.remove(&path);
                self.own.retain(|own| *own != path);
                self.unsaved.push(path);
            }
        }
        Ok(())
    }

    /// What a comparison has found is of the take that was shown before.
    pub(super) fn pair_again(&self, shown: &mut Shown) -> Result<()> {
        if let Some(Comparison { playback, live, .. }) = shown.comparison.take() {
            shown.compare_with(playback, live)?;
        }
        Ok(())
    }

    fn open(&mut self, path: PathBuf, is_compared: bool, shown: &Shown) {
        let (machine, timeline) =
            (shown.playback.machine().clone(), shown.playback.timeline.clone());
        let is_own = self.own.contains(&path);
        self.job = Some(Job::spawn_async(async move || {
            let mut playback =
                Playback::new(FrameSource::open(&path, &machine)?, timeline.speed, &machine);
            let live = if is_own { Live::attach(&playback).await? } else { Live::default() };
            // Or its first frame would flash up. What is damaged is reported again as it plays.
            playback.take_timeline(&timeline);
            playback
                .wait_for_frame(
                    Motion::Filming(timeline.speed),
                    Derivatives::default(),
                    &mut Messages::default(),
                )
                .await;
            Ok(Outcome::Opened { take: Box::new((playback, live)), is_compared })
        }));
    }

    fn close(&mut self, mut live: Live) {
        self.job =
            Some(Job::spawn_async(async move || live.finish().await.map(|()| Outcome::Done)));
    }
}

/// The play head stays where it is. Returns what was shown.
fn replace_shown(shown: &mut Shown, mut playback: Playback, live: Live) -> (Playback, Live) {
    playback.take_timeline(&shown.playback.timeline);
    (replace(shown.playback, playback), replace(shown.live, live))
}

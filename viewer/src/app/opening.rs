//! The ways in which a scene gets into the window. Each is a job, so the window does not wait.

use std::path::{Path, PathBuf};

use reprise_formats::recording::is_recording;
use reprise_formats::take_list::family_name;
use reprise_sim::Machine;
use reprise_sim::session::Output;
use reprise_sim::starters::Starter;

use super::player::Player;
use crate::channel::{Handle, channel};
use crate::error::{Error, Result};
use crate::export::page::Presentation;
use crate::job::Job;
use crate::load::ScenarioSource;
use crate::paths::unused_session_path;
use crate::state::ViewerState;
use crate::temporary::{Leftover, TemporaryFolder};
use crate::{link, recent};

/// What the user has chosen in the window.
pub enum Source {
    Starter(&'static Starter),
    /// With the folder that they are in, if that is the session's own.
    Scenario(PathBuf, Option<TemporaryFolder>),
    Recordings {
        path: PathBuf,
        /// To compare with.
        other: Option<PathBuf>,
        folder: Option<TemporaryFolder>,
        presentation: Option<Box<Presentation>>,
    },
    Link(String),
    Leftover(Leftover),
    /// The scenario of a session, without the user's gestures.
    Again {
        recording: PathBuf,
        is_temporary: bool,
    },
}

impl Source {
    /// Files that a browser has given come in a `folder`, and a scenario with those that it names.
    pub fn of_files(mut paths: Vec<PathBuf>, folder: Option<TemporaryFolder>) -> Result<Self> {
        let presentation = Presentation::take_from(&mut paths)?.map(Box::new);
        let (scenarios, others): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|it| is_scenario(it));
        match (&scenarios[..], &others[..]) {
            ([path], others)
                if others.is_empty()
                    || (folder.is_some() && !others.iter().any(|it| is_recording(it))) =>
            {
                Ok(Self::Scenario(path.clone(), folder))
            }
            ([], [path] | [path, _]) => Ok(Self::Recordings {
                path: path.clone(),
                other: others.get(1).cloned(),
                folder,
                presentation,
            }),
            _ => Err(Error::Message(
                "drop one scenario, one recording, or two recordings to compare".into(),
            )),
        }
    }
}

/// A scene that a job is reading or building.
pub struct Opening {
    pub name: String,
    /// It was named on the command line, so a failure ends the program.
    pub is_required: bool,
    job: Job<Result<Player>>,
    folder: Option<TemporaryFolder>,
    /// The folder holds a session of the user's already.
    is_recovered: bool,
    /// Of a link's replay, with the share that is done.
    progress: Option<(Handle<(), f64>, f64)>,
}

pub fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        && !is_recording(path)
}

/// A live session in a new file, named after `name`, in the working directory.
pub fn new_session(name: &Path) -> Output {
    Output::new(unused_session_path(name))
}

impl Opening {
    pub const LINK_FILE: &str = "shared.bin";

    pub fn start(source: Source, machine: &Machine) -> Result<Self> {
        let machine = machine.clone();
        let temporary =
            |folder: Option<_>| folder.map_or_else(TemporaryFolder::create, Ok).map(Some);
        Ok(match source {
            Source::Starter(starter) => {
                let source = ScenarioSource::Text(starter.text.into());
                Self::live(starter.name.into(), source, temporary(None)?, machine)
            }
            Source::Again { recording, is_temporary } => {
                let folder = if is_temporary { temporary(None)? } else { None };
                Self::live(recording.clone(), ScenarioSource::Recording(recording), folder, machine)
            }
            Source::Scenario(path, folder) => {
                Self::live(path.clone(), ScenarioSource::File(path), temporary(folder)?, machine)
            }
            Source::Recordings { path, other, folder, presentation } => {
                Self::new(&path.clone(), folder, async move || {
                    let mut state = playing(&path, &machine)?;
                    other.map_or(Ok(()), |other| state.compare_with(&other))?;
                    presentation.into_iter().for_each(|it| it.apply(&mut state));
                    state.warn_if_unfinished();
                    state.start_review();
                    recent::add(&path);
                    Ok(Player::new(state))
                })
            }
            Source::Link(link) => Self::of_link(link, None, &machine, playing)?,
            Source::Leftover(leftover) => {
                let folder = Some(TemporaryFolder::of(&leftover)?);
                let open = async move || {
                    ViewerState::recover(&leftover.take, &machine).await.map(Player::new)
                };
                Self { is_recovered: true, ..Self::new(leftover.name.as_ref(), folder, open) }
            }
        })
    }

    /// Replays it to `output`, or else as a temporary session, and then calls `open` for that file.
    pub fn of_link(
        link: String,
        output: Option<Output>,
        machine: &Machine,
        open: impl FnOnce(&Path, &Machine) -> Result<ViewerState> + Send + 'static,
    ) -> Result<Self> {
        let (output, folder) = match output {
            Some(output) => (output, None),
            None => {
                let folder = TemporaryFolder::create()?;
                (Output::new(folder.path().join(Self::LINK_FILE)), Some(folder))
            }
        };
        let ((progress, port), machine, path) = (channel(), machine.clone(), output.path.clone());
        let opening = Self::new("the link".as_ref(), folder, async move || {
            let verdict = link::replay(link, output, port, &machine).await?;
            let mut state = open(&path, &machine)?;
            verdict.report(&mut state.messages);
            state.start_review();
            Ok(Player::new(state).with_verdict(verdict))
        });
        Ok(Self { progress: Some((progress, 0.0)), ..opening })
    }

    fn live(
        name: PathBuf,
        source: ScenarioSource,
        folder: Option<TemporaryFolder>,
        machine: Machine,
    ) -> Self {
        let output = match &folder {
            Some(folder) => Output::new(folder.path().join(format!("{}.bin", family_name(&name)))),
            None => new_session(&name),
        };
        Self::new(&name.clone(), folder, async move || {
            let is_file = matches!(source, ScenarioSource::File(_));
            let state = ViewerState::start_live(source, &output, &machine).await;
            let state = state.map_err(|error| error.in_scenario(&name))?;
            if is_file {
                recent::add(&name);
            }
            Ok(Player::new(state))
        })
    }

    pub fn new(
        name: &Path,
        folder: Option<TemporaryFolder>,
        open: impl AsyncFnOnce() -> Result<Player> + Send + 'static,
    ) -> Self {
        let name = name.file_name().unwrap_or_default().display().to_string();
        let job = Job::spawn_async(async move || {
            let mut player = open().await?;
            player.state.reach_play_head().await;
            Ok(player)
        });
        Self { name, is_required: false, job, folder, is_recovered: false, progress: None }
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// How much of a link has been replayed, from 0 to 1. Abandoning it ends that replay.
    pub fn share_done(&mut self) -> Option<f64> {
        let (handle, share) = self.progress.as_mut()?;
        *share = handle.take_update().unwrap_or(*share);
        Some(*share)
    }

    pub fn is_finished(&self) -> bool {
        self.job.is_finished()
    }

    pub fn finish(self) -> Result<Player> {
        match self.job.wait() {
            Ok(player) => Ok(player.with_temporary(self.folder)),
            Err(error) => {
                self.folder.filter(|_| !self.is_recovered).map(TemporaryFolder::delete);
                Err(error)
            }
        }
    }

    /// Leaves the job running. It has recorded nothing of the user's.
    pub fn abandon(self) {
        self.folder.filter(|_| !self.is_recovered).map(TemporaryFolder::delete);
    }
}

fn playing(path: &Path, machine: &Machine) -> Result<ViewerState> {
    let mut state = ViewerState::open(path, None, machine)?;
    state.playback.timeline.is_playing = true;
    Ok(state)
}

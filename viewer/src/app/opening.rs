//! The ways in which a scene gets into the window. Each is a job, so the window does not wait.

use std::path::{Path, PathBuf};

use reprise_formats::recording::is_recording;
use reprise_formats::take_list::family_name;
use reprise_sim::session::Output;
use reprise_sim::starters::Starter;
use reprise_sim::{Machine, Scenario};

use super::player::Player;
use crate::error::Result;
use crate::job::Job;
use crate::paths::unused_session_path;
use crate::playback::revision::RecordingRevision;
use crate::state::ViewerState;
use crate::temporary::{Leftover, TemporaryFolder};
use crate::{load, recent};

/// What the user has chosen in the window.
pub enum Source {
    Starter(&'static Starter),
    /// A scenario, a recording, or two recordings to compare.
    Files(PathBuf, Option<PathBuf>),
    Leftover(Leftover),
    /// The scenario of a session, without the user's gestures.
    Again {
        recording: RecordingRevision,
        is_temporary: bool,
    },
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
    pub fn required(path: &Path, open: impl FnOnce() -> Result<Player> + Send + 'static) -> Self {
        Self { is_required: true, ..Self::new(path, None, open) }
    }

    pub fn start(source: Source, machine: &Machine) -> Result<Self> {
        let machine = machine.clone();
        match source {
            Source::Starter(starter) => {
                Self::live(starter.name.into(), true, machine, || load::scenario_text(starter.text))
            }
            Source::Again { recording, is_temporary } => {
                Self::live(recording.path().into(), is_temporary, machine, move || {
                    let mut scenario = recording.reader().scenario()?.clone();
                    scenario.inputs.retain(|input| !input.interactive);
                    Ok(scenario)
                })
            }
            Source::Files(path, None) if is_scenario(&path) => {
                Self::live(path.clone(), true, machine, move || {
                    Ok(load::scenario_file(&path, &[]).inspect(|_| recent::add(&path))?.0)
                })
            }
            Source::Files(path, other) => Ok(Self::new(&path.clone(), None, move || {
                let mut state = ViewerState::open(&path, None, &machine)?;
                other.map_or(Ok(()), |other| state.compare_with(&other))?;
                state.playback.timeline.is_playing = true;
                state.warn_if_unfinished();
                state.start_review();
                recent::add(&path);
                Ok(Player::new(state))
            })),
            Source::Leftover(leftover) => {
                let folder = Some(TemporaryFolder::of(&leftover)?);
                let open = move || ViewerState::recover(&leftover.take, &machine).map(Player::new);
                Ok(Self { is_recovered: true, ..Self::new(leftover.name.as_ref(), folder, open) })
            }
        }
    }

    fn live(
        name: PathBuf,
        is_temporary: bool,
        machine: Machine,
        scenario: impl FnOnce() -> Result<Scenario> + Send + 'static,
    ) -> Result<Self> {
        let folder = is_temporary.then(TemporaryFolder::create).transpose()?;
        let output = match &folder {
            Some(folder) => Output::new(folder.path().join(format!("{}.bin", family_name(&name)))),
            None => new_session(&name),
        };
        Ok(Self::new(&name.clone(), folder, move || {
            let state = ViewerState::start_live(&scenario()?, &output, &machine);
            state.map(Player::new).map_err(|error| error.in_scenario(&name))
        }))
    }

    fn new(
        name: &Path,
        folder: Option<TemporaryFolder>,
        open: impl FnOnce() -> Result<Player> + Send + 'static,
    ) -> Self {
        let name = name.file_name().unwrap_or_default().display().to_string();
        Self { name, is_required: false, job: Job::spawn(open), folder, is_recovered: false }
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

//! A temporary session, until it is kept.

use std::path::PathBuf;

use reprise_formats::platform::Instant;
use reprise_formats::take_list::family_name;

use super::Player;
use crate::app::file_jobs::Outcome;
use crate::paths::unused_session_path;
use crate::recent;
use crate::state::ViewerState;
use crate::temporary::{TemporaryFolder, bytes_in};
use crate::worker::BackgroundValue;

/// The folder of a session that has not been kept.
pub(super) struct Temporary {
    pub folder: TemporaryFolder,
    /// Measured once in each second since `opened`.
    pub bytes: BackgroundValue<u64, u64>,
    opened: Instant,
}

impl Player {
    /// The folder that its files are in is deleted when it finishes, or once they have been kept.
    pub fn with_temporary(self, folder: Option<TemporaryFolder>) -> Self {
        let temporary = folder.map(|folder| {
            let path = folder.path().to_owned();
            Temporary {
                folder,
                bytes: BackgroundValue::new(move |_| bytes_in(&path)),
                opened: Instant::now(),
            }
        });
        Self { temporary, ..self }
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn has_unkept_gestures(&self) -> bool {
        let ViewerState { live, playback, takes, .. } = &self.state;
        if crate::IS_IN_BROWSER {
            return self.sharing.has_new_gestures;
        }
        self.is_temporary() && (live.can_undo(playback) || takes.tree().takes().len() > 1)
    }

    /// A new file in the working directory.
    pub fn path_to_keep(&self) -> PathBuf {
        let name = format!("{}.bin", family_name(self.state.playback.recording().path()));
        unused_session_path(name.as_ref())
    }

    /// Whether it is still on its way to the user's files.
    pub fn is_being_kept(&self) -> bool {
        self.state.takes.is_busy() || !self.sharing.waiting.is_empty()
    }

    /// A browser decides for itself where a download goes.
    #[cfg(target_family = "wasm")]
    pub fn keep(&mut self, _: PathBuf) {
        self.share(crate::ui::SharedAs::Download);
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn keep(&mut self, path: PathBuf) {
        self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        self.state.takes.push(crate::takes::Command::Keep(path));
    }

    /// Measures the temporary folder, and deletes it once the session has moved out.
    pub(super) fn watch_temporary(&mut self) {
        let Some(temporary) = &mut self.temporary else { return };
        temporary.bytes.update(Some(temporary.opened.elapsed().as_secs()));
        let ViewerState { playback, takes, .. } = &self.state;
        let is_kept = |it: &mut Temporary| {
            !takes.is_busy() && !playback.recording().path().starts_with(it.folder.path())
        };
        if let Some(Temporary { folder, .. }) = self.temporary.take_if(is_kept) {
            let kept = takes.tree().takes()[0].path.clone();
            self.file_jobs.start(async move || {
                recent::add(&kept);
                folder.delete().map(|()| Outcome::Done)
            });
        }
    }
}

//! Moving a session, with all its takes, to files of the user's.

use std::io;
use std::path::{Path, PathBuf};

use reprise_formats::platform::{self, Draft, File};
use reprise_sim::session::takes::TakeTree;

use super::steps::{Outcome, Step};
use super::{Shown, Takes};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::paths::unused_fork_path;

impl Takes {
    /// Ends the recording, and copies every take. The originals are the caller's to delete.
    pub(super) fn start_keeping(&mut self, path: PathBuf, shown: &mut Shown) {
        let is_playing = std::mem::take(&mut shown.playback.timeline.is_playing);
        let is_live = shown.live.is_live(shown.playback);
        self.steps.push_front(Step::PlayOn { is_playing, is_live });
        self.steps.push_front(Step::Show(shown.path().into()));
        let (mut live, tree) = (std::mem::take(shown.live), self.tree.clone());
        self.job = Some(Job::spawn_async(async move || {
            Ok(Outcome::Kept(live.finish().await.and_then(|()| copy_all(&tree, &path))))
        }));
    }

    /// The steps that are left open the copies, or after a failure the originals again.
    pub(super) fn finish_keeping(&mut self, copies: Result<TakeTree>, shown: &mut Shown) {
        let copies = match copies {
            Ok(copies) => copies,
            Err(error) => return shown.messages.warn(error),
        };
        let to_open = self.steps.iter_mut().filter_map(|step| match step {
            Step::Show(path) | Step::Compare(path) => Some(path),
            _ => None,
        });
        for path in to_open.chain(&mut self.own) {
            *path = copies.takes()[self.tree.position(path).unwrap_or(0)].path.clone();
        }
        self.steps
            .push_back(Step::Announce(format!("Kept as {}", copies.takes()[0].path.display())));
        (self.tree, self.last_shown) = (copies, None);
    }
}

/// The first take goes to `first`, and the others beside it. A failure leaves no copy.
fn copy_all(tree: &TakeTree, first: &Path) -> Result<TakeTree> {
    if platform::exists(first) {
        return Err(Error::writing(first, "there is a file of that name"));
    }
    let mut paths: Vec<PathBuf> = Vec::new();
    let mut attempt = || {
        for take in tree.takes() {
            let path = if paths.is_empty() { first.to_owned() } else { unused_fork_path(first) };
            copy(&take.path, &path).map_err(|error| Error::writing(&path, error))?;
            paths.push(path);
        }
        let copies = tree.moved_to(&paths);
        Ok(copies.save(first).map(|()| copies)?)
    };
    attempt().inspect_err(|_| paths.iter().for_each(|path| drop(platform::remove_file(path))))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let draft = Draft::create(to)?;
    io::copy(&mut File::open(from)?, &mut draft.file())?;
    // The original is about to be deleted.
    draft.file().sync_data()?;
    draft.commit().map(drop)
}

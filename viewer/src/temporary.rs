//! Sessions that are deleted when the user leaves them. Each has a folder in the user's data folder,
//! which a crash or a restart does not empty, and a lock in it for as long as a window has it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise_formats::platform::{self, File, TempDir};

use crate::error::{Error, Result};
use crate::paths::data_folder;

const LOCK: &str = "lock";

/// Dropping it leaves the files, as a crash does, except in a browser.
pub struct TemporaryFolder {
    path: PathBuf,
    _lock: File,
}

/// A session whose window did not close in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Leftover {
    pub name: String,
    /// The one that was written last.
    pub take: PathBuf,
    pub bytes: u64,
    /// Since it was last written.
    pub age: Duration,
}

fn root() -> Option<PathBuf> {
    Some(data_folder()?.join("sessions"))
}

pub fn is_temporary(path: &Path) -> bool {
    root().is_some_and(|root| path.starts_with(root))
}

impl TemporaryFolder {
    pub fn create() -> Result<Self> {
        let root =
            root().ok_or(Error::Message("a temporary session needs a home folder".into()))?;
        let folder =
            platform::create_dir_all(&root).and_then(|()| TempDir::with_prefix_in("", &root));
        Self::claim(folder.map_err(|error| Error::writing(&root, error))?.keep())
    }

    /// Fails if another window has it.
    pub fn of(leftover: &Leftover) -> Result<Self> {
        Self::claim(leftover.take.parent().unwrap_or(&leftover.take).into())
    }

    fn claim(path: PathBuf) -> Result<Self> {
        match platform::open_locked(&path.join(LOCK), true) {
            Ok(Some(lock)) => Ok(Self { path, _lock: lock }),
            Ok(None) => Err(Error::Message("another window has that session".into())),
            Err(error) => Err(Error::writing(&path, error)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn delete(self) -> Result<()> {
        platform::remove_dir_all(&self.path).map_err(|error| {
            Error::Message(format!("cannot delete {}: {error}", self.path.display()))
        })
    }
}

#[cfg(target_family = "wasm")]
impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        drop(platform::remove_dir_all(&self.path));
    }
}

/// The size of the files in a folder.
pub fn bytes_in(folder: &Path) -> u64 {
    platform::entries_of(folder).iter().flat_map(platform::metadata).map(|it| it.len()).sum()
}

/// Nothing outlasts a tab.
#[cfg(target_family = "wasm")]
pub fn leftovers() -> Vec<Leftover> {
    Vec::new()
}

/// From the newest.
#[cfg(not(target_family = "wasm"))]
pub fn leftovers() -> Vec<Leftover> {
    let modified = |path: &PathBuf| platform::metadata(path).and_then(|it| it.modified()).ok();
    let leftover = |folder: PathBuf| {
        let files = platform::entries_of(&folder).into_iter();
        let take =
            files.filter(|it| it.extension() == Some("bin".as_ref())).max_by_key(modified)?;
        let age = modified(&take).and_then(|time| time.elapsed().ok()).unwrap_or_default();
        let leftover = Leftover {
            name: reprise_formats::take_list::family_name(&take),
            take,
            bytes: bytes_in(&folder),
            age,
        };
        TemporaryFolder::of(&leftover).is_ok().then_some(leftover)
    };
    let folders = root().map(|root| platform::entries_of(&root)).unwrap_or_default();
    let mut found: Vec<Leftover> = folders.into_iter().filter_map(leftover).collect();
    found.sort_by_key(|leftover| leftover.age);
    found
}

//! Names for the files that the viewer creates.

use std::path::{Path, PathBuf};

use reprise_formats::platform;
use reprise_formats::take_list::family_name;

/// Where the viewer keeps the list of recent files and the temporary sessions.
#[cfg(not(target_family = "wasm"))]
pub fn data_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "Reprise")?.data_local_dir().into())
}

#[cfg(target_family = "wasm")]
pub fn data_folder() -> Option<PathBuf> {
    Some("/tab".into())
}

/// In a browser, the folders of sessions mean nothing to the user.
pub fn without_folders_of_tab(text: &str) -> String {
    let mut parts = text.split("/tab/sessions/");
    let first = parts.next();
    first
        .into_iter()
        .chain(parts.map(|it| it.split_once('/').map_or(it, |(_, rest)| rest)))
        .collect()
}

/// `STEM-label.extension` beside a file, with a number if that is taken.
pub fn unused_path(beside: &Path, label: &str, extension: &str) -> PathBuf {
    let stem = beside.file_stem().unwrap_or_default().to_string_lossy();
    // A session of a session counts on, and does not grow a longer name.
    let stem = stem.rsplit_once(&format!("-{label}")).map_or(&*stem, |(start, _)| start);
    numbered(beside, &format!("{stem}-{label}"), extension)
}

/// The file for a new session, named after `name`, in the working directory.
pub fn unused_session_path(name: &Path) -> PathBuf {
    unused_path(name.file_name().unwrap_or_default().as_ref(), "session", "bin")
}

/// The file for the next fork of a recording, or of any of its forks.
pub fn unused_fork_path(parent: &Path) -> PathBuf {
    numbered(parent, &format!("{}-fork", family_name(parent)), "bin")
}

fn numbered(beside: &Path, stem: &str, extension: &str) -> PathBuf {
    let mut path = beside.with_file_name(format!("{stem}.{extension}"));
    for number in 2.. {
        if platform::symlink_metadata(&path).is_err() {
            break;
        }
        path.set_file_name(format!("{stem}-{number}.{extension}"));
    }
    path
}

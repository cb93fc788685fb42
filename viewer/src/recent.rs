//! The files that were last opened in a window. The list is a convenience, so it never fails.

use std::path::{Path, PathBuf};

use reprise_formats::platform;
use toml::Table;

use crate::load::assert_off_window_thread;
use crate::paths::data_folder;
use crate::temporary::is_temporary;

const MAX_FILES: usize = 12;
const LIST: &str = "recent.toml";

/// Those that are still there, from the newest.
pub fn files() -> Vec<PathBuf> {
    listed().into_iter().map(PathBuf::from).filter(|path| platform::is_file(path)).collect()
}

pub fn add(path: &Path) {
    let attempt = || {
        let path = platform::absolute(path).ok().filter(|path| !is_temporary(path))?;
        let (mut files, path) = (listed(), path.to_str()?);
        files.retain(|other| other != path);
        files.insert(0, path.into());
        files.truncate(MAX_FILES);
        let (folder, list) = (data_folder()?, Table::from_iter([("files".into(), files.into())]));
        platform::create_dir_all(&folder).ok()?;
        platform::write_atomically(&folder.join(LIST), list.to_string().as_bytes()).ok()
    };
    attempt();
}

fn listed() -> Vec<String> {
    assert_off_window_thread();
    let attempt = || {
        let text = platform::read_to_string(data_folder()?.join(LIST)).ok()?;
        text.parse::<Table>().ok()?.remove("files")?.try_into().ok()
    };
    attempt().unwrap_or_default()
}

//! Which file a path leads to.

use std::fs::{File, canonicalize, read_link};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::is_file;

/// Linux follows no more than this many symbolic links.
const MAX_LINKS: usize = 40;

/// Whether two paths lead to one file, by any kind of link, or will once it is created.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, and opening a pipe would wait for its writer.
    let by_identity = (is_file(a) && is_file(b)).then(|| same_file::is_same_file(a, b).ok());
    by_identity
        .flatten()
        .unwrap_or_else(|| a == b || resolve(a).is_some_and(|a| Some(a) == resolve(b)))
}

/// Whether an open file is known to have been replaced by another at `path`.
pub(super) fn is_replaced(file: &File, path: &Path) -> bool {
    let handles = (file.try_clone().and_then(Handle::from_file), Handle::from_path(path));
    matches!(handles, (Ok(open), Ok(named)) if open != named)
}

/// The absolute path without symbolic links, of a file that need not exist. None if there is no
/// such folder, or if the path names an open descriptor, as `/dev/stdout` does.
pub(super) fn resolve(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MAX_LINKS {
        let folder = canonicalize(path.parent()?).ok()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return None;
        }
        match read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Some(folder.join(path.file_name()?)),
        }
    }
    None
}

//! Names for the files that the viewer creates.

use std::path::{Path, PathBuf};

/// `STEM-label.extension` beside a file, with a number if that is taken.
pub fn unused_path(beside: &Path, label: &str, extension: &str) -> PathBuf {
    let stem = beside.file_stem().unwrap_or_default().to_string_lossy();
    // A fork of a fork counts on, and does not grow a longer name.
    let stem = stem.rsplit_once(&format!("-{label}")).map_or(&*stem, |(start, _)| start);
    let mut path = beside.with_file_name(format!("{stem}-{label}.{extension}"));
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path.set_file_name(format!("{stem}-{label}-{number}.{extension}"));
    }
    path
}

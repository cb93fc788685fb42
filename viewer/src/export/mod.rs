//! Files that the viewer writes: OBJ, PNG, video, views and scenarios.

pub mod film;
pub mod image;
pub mod obj;
pub mod settings;

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use reprise_formats::recording::is_recording;

use crate::error::{Error, Result};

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

/// An export never replaces a recording.
pub fn check_target(path: &Path) -> Result<()> {
    if is_recording(path) { Err(Error::writing(path, "it is a recording")) } else { Ok(()) }
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    check_target(path)?;
    File::create(path).map(BufWriter::new).map_err(|error| Error::writing(path, error))
}

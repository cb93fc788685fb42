//! Files that the viewer writes: OBJ, PNG, video, plots, views, scenarios and web pages.

pub mod film;
pub mod image;
pub mod obj;
pub mod page;
pub mod plot;
pub mod settings;
mod text_layer;
pub mod video;

use std::io::{self, BufWriter};
use std::path::Path;

use reprise_formats::platform::{Draft, File};
use reprise_formats::recording::is_recording;

use crate::error::{Error, Result};
use crate::load::assert_off_window_thread;

/// An export never replaces a recording.
pub fn check_target(path: &Path) -> Result<()> {
    if is_recording(path) { Err(Error::writing(path, "it is a recording")) } else { Ok(()) }
}

/// Replaces an earlier file only if `write` succeeds.
fn write_file<T>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<T>,
) -> Result<T> {
    assert_off_window_thread();
    check_target(path)?;
    let attempt = || {
        let draft = Draft::create(path)?;
        let mut out = BufWriter::new(draft.file());
        let outcome = write(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?;
        draft.commit().map(|_| outcome)
    };
    attempt().map_err(|error| Error::writing(path, error))
}

//! Files that the viewer writes: OBJ, PNG, video, views and scenarios.

pub mod image;
pub mod obj;
pub mod settings;
pub mod video;

use std::io::BufWriter;
use std::path::Path;

use reprise_formats::platform::File;
use reprise_formats::recording::is_recording;

use crate::error::{Error, Result};
use crate::load::assert_off_window_thread;

/// An export never replaces a recording.
pub fn check_target(path: &Path) -> Result<()> {
    if is_recording(path) { Err(Error::writing(path, "it is a recording")) } else { Ok(()) }
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    assert_off_window_thread();
    check_target(path)?;
    File::create(path).map(BufWriter::new).map_err(|error| Error::writing(path, error))
}

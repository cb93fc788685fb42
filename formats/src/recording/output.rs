//! Locking an output file, and refusing to replace what could not be made again.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::container::MAGIC;
use super::error::{Problem, RecordingError};
use super::reader::Reader;
use crate::platform::{self, File};

/// Where a new recording goes, and what it may replace there.
#[derive(Clone, Debug)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Output {
    #[doc(hidden)]
    pub path: PathBuf,
    #[doc(hidden)]
    pub force: bool,
}

impl Output {
    /// Replaces only a finished recording that its scenario would give again.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), force: false }
    }

    /// With `true`, also replaces a file that is no recording, is unfinished, or holds interactive
    /// inputs.
    #[must_use]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Refuses to replace what running a scenario again would not bring back.
    fn check(&self) -> Result<(), RecordingError> {
        let has_content =
            platform::metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() > 0);
        if self.force || !has_content {
            return Ok(());
        }
        let is_interactive = |reader: &Reader| {
            reader.scenario().map(|scenario| scenario.inputs.iter().any(|input| input.interactive))
        };
        let reason = match Reader::open(&self.path) {
            Err(error) if matches!(error.problem(), Problem::Io(_)) => return Err(error),
            Err(error) if matches!(error.problem(), Problem::NoStart) => return Ok(()),
            Err(_) if !is_recording(&self.path) => "it exists and is not a recording",
            Ok(log) if log.is_event_log() && !log.is_complete() => "it is an unfinished event log",
            Ok(reader) if !reader.is_complete() => {
                return Err(RecordingError::new(&self.path, Problem::Unfinished));
            }
            opened => match opened.and_then(|reader| is_interactive(&reader)) {
                Ok(false) => return Ok(()),
                Ok(true) => "it holds interactive inputs, which no scenario has",
                Err(_) => "it is a recording that this program cannot read",
            },
        };
        Err(RecordingError::new(&self.path, Problem::Protected(reason)))
    }

    /// Fails now if [`Self::lock`] would, as far as that can be told without making the file.
    #[doc(hidden)]
    pub fn probe(&self) -> Result<(), RecordingError> {
        if platform::metadata(&self.path).is_ok_and(|found| found.is_file() || found.is_dir()) {
            return self.lock().map(drop);
        }
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder
            .map_or(Ok(()), |folder| platform::metadata(folder).map(drop))
            .map_err(|error| RecordingError::new(&self.path, error.into()))
    }

    /// Locks the file for a new recording. Nothing in it changes yet.
    #[doc(hidden)]
    pub fn lock(&self) -> Result<WriteLock, RecordingError> {
        let lock = WriteLock::new(&self.path, true)?;
        self.check()?;
        Ok(lock)
    }
}

/// Refuses an output that is one of the files that it is made from, under any name.
pub fn check_not_input(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), RecordingError> {
    let is_output =
        |input: &Path| platform::is_file(input) && platform::is_same_file(input, output);
    match inputs.into_iter().find(|input| is_output(input.as_ref())) {
        Some(input) => Err(RecordingError::new(output, Problem::IsInput(input.as_ref().into()))),
        None => Ok(()),
    }
}

/// Whether a file starts as a recording does.
pub fn is_recording(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    platform::is_file(path)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}

/// A file that is open for its one writer.
pub struct WriteLock {
    pub(super) file: File,
    pub(super) path: PathBuf,
}

impl WriteLock {
    /// Locks a recording in order to continue it.
    pub fn existing(path: &Path) -> Result<Self, RecordingError> {
        Self::new(path, false)
    }

    fn new(path: &Path, create: bool) -> Result<Self, RecordingError> {
        let lock = || {
            let file = platform::open_locked(path, create)?.ok_or(Problem::Locked)?;
            Ok(Self { file, path: path.to_owned() })
        };
        lock().map_err(|problem| RecordingError::new(path, problem))
    }

    /// Drops all but the first `length` bytes, and writes on from there.
    pub(super) fn truncate(&mut self, length: u64) -> Result<(), RecordingError> {
        let mut truncate = || {
            let metadata = self.file.metadata()?;
            if metadata.is_file() {
                if metadata.len() != length {
                    self.file.set_len(length)?;
                }
                io::Seek::seek(&mut self.file, io::SeekFrom::Start(length))?;
            }
            Ok(())
        };
        truncate().map_err(|problem| RecordingError::new(&self.path, problem))
    }
}

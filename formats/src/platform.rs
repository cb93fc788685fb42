//! Files, the clock and threads. All three crates reach them only through this module, so a build
//! for a browser has one thing to replace.

pub use std::fs::{
    File, TryLockError, canonicalize, create_dir_all, metadata, read, read_to_string, remove_file,
};
use std::io::{self, Write};
use std::path::Path;
pub use std::path::absolute;
pub use std::thread::{JoinHandle, scope, sleep, spawn};
pub use std::time::Instant;

pub use rayon::ThreadPool;

pub fn exists(path: &Path) -> bool {
    metadata(path).is_ok()
}

/// Whether it is a regular file, and not a folder, a pipe or a device.
pub fn is_file(path: &Path) -> bool {
    metadata(path).is_ok_and(|found| found.is_file())
}

/// Writes a file so that no reader sees half of it.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    draft.write_all(content)?;
    Ok(draft.persist(path).map(drop)?)
}

/// The cores that this process may use.
pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A pool with this many threads, or with one for each core.
pub fn thread_pool(threads: Option<usize>) -> io::Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(io::Error::other)
}

//! The operating system's files, clock and thread pools.

// A module imports only those above it.
mod identity;

mod lock;

mod draft;

pub use std::fs::{
    File, create_dir_all, metadata, read, read_to_string, remove_dir_all, remove_file,
    symlink_metadata,
};
use std::io;
pub use std::path::absolute;
use std::path::{Path, PathBuf};
pub use std::time::Instant;

pub use draft::Draft;
pub use identity::is_same_file;
pub use lock::open_locked;
pub use rayon::ThreadPool;
pub use tempfile::{TempDir, tempfile as temporary_file};

use super::{exists, is_file};

/// Whether it is a pipe, a device or an open descriptor, and so has no folder for other files.
pub fn is_stream(path: &Path) -> bool {
    exists(path) && !(is_file(path) && identity::resolve(path).is_some())
}

/// What a folder holds, in no particular order. Empty if it cannot be read.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Runs `work` here, where its parallel loops would otherwise start rayon's global pool. A thread
/// that is in no pool becomes the only one of a new pool, for good: rayon cannot undo that.
pub fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    if rayon::current_thread_index().is_none() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        std::mem::forget(pool);
    }
    work()
}

/// A pool with this many threads, or with one for each core.
pub fn thread_pool(threads: Option<usize>) -> io::Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(io::Error::other)
}

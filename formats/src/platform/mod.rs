//! Files, the clock and threads. All three crates reach them only through this module, which has
//! them from the operating system, or in a browser from memory.

// A module imports only those above it.
#[cfg(target_os = "unknown")]
mod browser;
mod memory;
#[cfg(not(target_os = "unknown"))]
mod system;

use std::io::{self, Write};
use std::path::Path;
pub use std::thread::{JoinHandle, scope, sleep, spawn};

#[cfg(target_os = "unknown")]
pub use browser::*;
pub use memory::{ExitingAllocator, has_memory_for};
#[cfg(not(target_os = "unknown"))]
pub use system::*;

pub fn exists(path: &Path) -> bool {
    metadata(path).is_ok()
}

/// Whether it is a regular file, and not a folder, a pipe or a device.
pub fn is_file(path: &Path) -> bool {
    metadata(path).is_ok_and(|found| found.is_file())
}

pub fn is_folder(path: &Path) -> bool {
    metadata(path).is_ok_and(|found| found.is_dir())
}

/// Writes a file so that no reader sees half of it.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = Draft::create(path)?;
    draft.file().write_all(content)?;
    draft.commit().map(drop)
}

/// The cores that this process may use.
pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

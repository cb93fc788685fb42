//! Keeping a second writer out of a file, while readers go on reading it.
//!
//! `File::try_lock` does not serve: on Windows and on SMB shares its lock is mandatory, and fails
//! every read. The system releases these locks when the process ends, even by a kill.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;

use super::identity::is_replaced;

/// Opens a file for writing and locks it. None if another writer has it.
pub fn open_locked(path: &Path, create: bool) -> io::Result<Option<File>> {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let file = match sole_writer().create(create).truncate(false).open(path) {
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
            return Ok(None);
        }
        opened => opened?,
    };
    // Any number of runs may write to a device such as /dev/null.
    let is_ours = !file.metadata()?.is_file() || (try_lock(&file) && !is_replaced(&file, path));
    Ok(is_ours.then_some(file))
}

/// Options for writing. On Windows they are the lock: the file is shared only with readers.
pub(super) fn sole_writer() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(windows)]
    {
        const FILE_SHARE_READ: u32 = 1;
        const FILE_SHARE_DELETE: u32 = 4;
        std::os::windows::fs::OpenOptionsExt::share_mode(
            &mut options,
            FILE_SHARE_READ | FILE_SHARE_DELETE,
        );
    }
    options
}

/// Locks one byte far past the end, which no reader asks for. Returns false if another writer
/// has it.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub(super) fn try_lock(file: &File) -> bool {
    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc::{F_WRLCK, SEEK_SET, flock};

    // Release 0.1.0 locks the whole file, which a local file system keeps apart from ranges.
    if is_taken(file.try_lock_shared()) {
        return false;
    }
    let _ = file.unlock();
    let (l_type, l_whence) = (F_WRLCK as _, SEEK_SET as _);
    let byte = flock { l_type, l_whence, l_start: 1 << 62, l_len: 1, l_pid: 0 };
    // Unlike F_SETLK, this belongs to the open file, so a reader that closes does not release it.
    match fcntl(file, FcntlArg::F_OFD_SETLK(&byte)) {
        Ok(_) => true,
        Err(Errno::EAGAIN | Errno::EACCES) => false,
        Err(_) => !is_taken(file.try_lock()),
    }
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub(super) fn try_lock(file: &File) -> bool {
    cfg!(windows) || !is_taken(file.try_lock())
}

/// Some cluster file systems have no locks, and that is no reason not to run.
fn is_taken(attempt: Result<(), TryLockError>) -> bool {
    matches!(attempt, Err(TryLockError::WouldBlock))
}

//! Replacing a file only once its successor is written.

use std::fs::{File, metadata, rename};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::identity::resolve;
use super::lock::{sole_writer, try_lock};

/// The next content of a path. What is there stays until [`Self::commit`], and a draft that is
/// dropped leaves nothing behind.
///
/// Symbolic links are followed and permissions kept. Pipes, devices, open descriptors, and files
/// in a folder that takes no new one, are written directly.
pub struct Draft {
    file: File,
    /// None if `file` is the destination itself.
    pending: Option<Pending>,
}

struct Pending {
    /// Without symbolic links.
    path: PathBuf,
    /// The file that is there now, open for writing.
    earlier: Option<File>,
    /// None while the draft has no name, so that not even a kill leaves it behind.
    name: Option<TempPath>,
}

impl Draft {
    pub fn create(path: &Path) -> io::Result<Self> {
        let is_special = metadata(path).is_ok_and(|found| !found.is_file());
        if !is_special && resolve(path).is_none() {
            // A descriptor, which the shell has emptied or wants appended to. Else this fails.
            return File::options().append(true).open(path).map(Self::direct);
        }
        // Renaming would replace a read-only file too, and opening it refuses that.
        match File::options().write(true).open(path) {
            Ok(earlier) => Self::replacing(earlier, path),
            // A name that ends in a slash is a folder's.
            Err(error) if error.kind() == ErrorKind::NotFound && !ends_in_separator(path) => {
                Self::beside(&resolve(path).ok_or(error)?)
            }
            Err(error) => Err(error),
        }
    }

    /// The successor of a file that is open for writing at `path`. A lock on that lasts until the
    /// commit, and the draft has one of its own.
    pub fn replacing(earlier: File, path: &Path) -> io::Result<Self> {
        let found = earlier.metadata()?;
        if !found.is_file() {
            return Ok(Self::direct(earlier));
        }
        let mut draft = match resolve(path).map(|path| Self::beside(&path)) {
            Some(Ok(draft)) => draft,
            Some(Err(error)) if !is_forbidden(&error) => return Err(error),
            _ => return earlier.set_len(0).map(|()| Self::direct(earlier)),
        };
        // Only root can give a file away, and some file systems have neither owners nor modes.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&draft.file, None, Some(found.gid()));
            let _ = fchown(&draft.file, Some(found.uid()), None);
        }
        let _ = draft.file.set_permissions(found.permissions());
        try_lock(&draft.file);
        if let Some(pending) = &mut draft.pending {
            pending.earlier = Some(earlier);
        }
        Ok(draft)
    }

    fn direct(file: File) -> Self {
        Self { file, pending: None }
    }

    fn beside(path: &Path) -> io::Result<Self> {
        let (file, name) = match unnamed::create(folder_of(path)) {
            Some(file) => (file, None),
            None => {
                let create = |name: &Path| sole_writer().read(true).create_new(true).open(name);
                let (file, name) = Builder::new().make_in(folder_of(path), create)?.into_parts();
                (file, Some(name))
            }
        };
        Ok(Self { file, pending: Some(Pending { path: path.to_owned(), earlier: None, name }) })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Whether an earlier file is still in place, which the commit will replace.
    pub fn has_earlier(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.earlier.is_some())
    }

    /// Puts the draft in place, and returns the file that is there then, to write on at its end.
    pub fn commit(self) -> io::Result<File> {
        let Self { mut file, pending } = self;
        let Some(Pending { path, earlier, name }) = pending else { return Ok(file) };
        if earlier.is_some() {
            // Network file systems report a full quota only now.
            file.sync_data()?;
        }
        let mut name = name.map_or_else(|| unnamed::link(&file, folder_of(&path)), Ok)?;
        match (rename(&name, &path), earlier) {
            (Ok(()), _) => {
                name.disable_cleanup(true);
                Ok(file)
            }
            // Such as a file that is mounted into a container, or another user's in /tmp.
            (Err(error), Some(mut earlier)) if is_forbidden(&error) => {
                file.rewind()?;
                earlier.set_len(0)?;
                io::copy(&mut file, &mut earlier)?;
                Ok(earlier)
            }
            (Err(error), _) => Err(error),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn ends_in_separator(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Whether the folder refuses a change that the file itself may allow.
fn is_forbidden(error: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

/// Files that get a name only once they are written: see `O_TMPFILE` in open(2).
#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};
    use nix::unistd::linkat;

    use super::{Builder, File, Path, TempPath, io, metadata};

    /// None where the file system has no such files, or /proc is not there to name them through.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlag::O_TMPFILE.bits();
        let file = File::options().read(true).write(true).custom_flags(flags).open(folder);
        file.ok().filter(|file| metadata(descriptor(file)).is_ok())
    }

    pub fn link(file: &File, folder: &Path) -> io::Result<TempPath> {
        let (from, follow) = (descriptor(file), AtFlags::AT_SYMLINK_FOLLOW);
        let link = |name: &Path| Ok(linkat(AT_FDCWD, from.as_str(), AT_FDCWD, name, follow)?);
        Ok(Builder::new().make_in(folder, link)?.into_temp_path())
    }

    fn descriptor(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{ErrorKind, File, Path, TempPath, io};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<TempPath> {
        Err(ErrorKind::Unsupported.into())
    }
}

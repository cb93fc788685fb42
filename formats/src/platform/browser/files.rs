//! Files in memory, with the part of `std::fs` that Reprise uses. A folder exists while a file is
//! in it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::content::Content;
use crate::limits::MAX_BROWSER_BYTES;

pub(super) type Shared = Arc<Mutex<Content>>;

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// By absolute path.
pub(super) fn files() -> MutexGuard<'static, BTreeMap<PathBuf, Shared>> {
    static FILES: Mutex<BTreeMap<PathBuf, Shared>> = Mutex::new(BTreeMap::new());
    locked(&FILES)
}

/// The working directory is the root.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::Normal(name) => resolved.push(name),
            Component::ParentDir => drop(resolved.pop()),
            _ => {}
        }
    }
    resolved
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "no such file is open in this tab; open them all at once")
}

pub struct Metadata(Option<u64>);

impl Metadata {
    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    pub fn is_dir(&self) -> bool {
        self.0.is_none()
    }

    pub fn len(&self) -> u64 {
        self.0.unwrap_or(0)
    }
}

pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    let (files, path) = (files(), resolve(path.as_ref()));
    match files.get(&path) {
        Some(content) => Ok(Metadata(Some(locked(content).len() as u64))),
        None if files.keys().any(|file| file.starts_with(&path)) => Ok(Metadata(None)),
        None => Err(not_found()),
    }
}

/// Clones share their position, as duplicated descriptors do.
pub struct File {
    content: Shared,
    position: Arc<AtomicU64>,
    /// Where it is, or will be.
    path: PathBuf,
}

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = resolve(path.as_ref());
        let content = files().get(&path).cloned().ok_or_else(not_found)?;
        Ok(Self { content, position: Arc::default(), path })
    }

    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self::unlisted(path.as_ref()).list())
    }

    /// One that others do not see until it is listed.
    pub(super) fn unlisted(path: &Path) -> Self {
        let content = Arc::new(Mutex::new(Content::new(None)));
        Self { content, position: Arc::default(), path: resolve(path) }
    }

    pub(super) fn list(self) -> Self {
        files().insert(self.path.clone(), Arc::clone(&self.content));
        self
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        let Self { content, position, path } = self;
        Ok(Self { content: content.clone(), position: position.clone(), path: path.clone() })
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        Ok(Metadata(Some(locked(&self.content).len() as u64)))
    }

    /// It only shortens.
    pub fn set_len(&self, length: u64) -> io::Result<()> {
        let mut content = locked(&self.content);
        let length = usize::try_from(length).ok().filter(|&length| length <= content.len());
        content.truncate(length.ok_or(ErrorKind::Unsupported)?);
        Ok(())
    }

    /// No other program can reach it.
    pub fn lock(&self) -> io::Result<()> {
        Ok(())
    }

    pub fn sync_data(&self) -> io::Result<()> {
        Ok(())
    }

    fn offset(&self) -> usize {
        usize::try_from(self.position.load(Relaxed)).unwrap_or(usize::MAX)
    }

    /// A browser ends a tab that takes too much memory, without a word. This fails first.
    fn check_room(&self, length: u64) -> io::Result<()> {
        let is_beside = |path: &Path| path != self.path && path.parent() == self.path.parent();
        let files = files();
        let others = files.iter().filter(|(path, _)| is_beside(path));
        let others: u64 = others.map(|(_, content)| locked(content).len() as u64).sum();
        if others + length <= MAX_BROWSER_BYTES { Ok(()) } else { Err(out_of_room()) }
    }
}

/// The error for files of more than [`MAX_BROWSER_BYTES`].
pub fn out_of_room() -> io::Error {
    let limit = MAX_BROWSER_BYTES / 1_000_000;
    let reason =
        format!("a tab holds {limit} MB of a run and its takes; the desktop viewer has no limit");
    io::Error::new(ErrorKind::StorageFull, reason)
}

/// No process can start here, so none will write to it.
impl From<File> for std::process::Stdio {
    fn from(_: File) -> Self {
        Self::null()
    }
}

impl Read for File {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = locked(&self.content).read(self.offset(), into);
        self.position.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

impl Write for &File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check_room(self.position.load(Relaxed) + bytes.len() as u64)?;
        let count = locked(&self.content).write(self.offset(), bytes)?;
        self.position.fetch_add(count as u64, Relaxed);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.metadata()?.len().checked_add_signed(by),
            SeekFrom::Current(by) => self.position.load(Relaxed).checked_add_signed(by),
        };
        let position = position.ok_or(ErrorKind::InvalidInput)?;
        self.position.store(position, Relaxed);
        Ok(position)
    }
}

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = vec![0; locked(&file.content).len()];
    file.read_exact(&mut bytes).map(|()| bytes)
}

pub fn read_to_string(path: impl AsRef<Path>) -> io::Result<String> {
    io::read_to_string(File::open(path)?)
}

pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    files().remove(&resolve(path.as_ref())).map(drop).ok_or_else(not_found)
}

pub fn remove_dir_all(folder: impl AsRef<Path>) -> io::Result<()> {
    let folder = resolve(folder.as_ref());
    files().retain(|path, _| !path.starts_with(&folder));
    Ok(())
}

/// The files in a folder.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let folder = resolve(folder);
    files().keys().filter(|path| path.parent() == Some(&folder)).cloned().collect()
}

//! WebAssembly without an operating system: files in memory, the host's clock, and one thread.

// A module imports only those above it.
mod clock;
mod content;

mod files;

mod sharing;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

pub use clock::{Instant, set_clock};
pub use content::CHUNK_BYTES;
use files::resolve;
pub use files::{
    File, entries_of, metadata, metadata as symlink_metadata, out_of_room, read, read_to_string,
    remove_dir_all, remove_file,
};
pub use sharing::{FileChange, ListedFile, list_files, mount_files, take_file_changes};

/// The next content of a path. What is there stays until [`Self::commit`].
pub struct Draft {
    file: File,
    has_earlier: bool,
}

impl Draft {
    pub fn create(path: &Path) -> io::Result<Self> {
        Ok(Self { file: File::unlisted(path), has_earlier: metadata(path).is_ok() })
    }

    pub fn replacing(_earlier: File, path: &Path) -> io::Result<Self> {
        Self::create(path)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn has_earlier(&self) -> bool {
        self.has_earlier
    }

    pub fn commit(self) -> io::Result<File> {
        Ok(self.file.list())
    }
}

/// A folder whose files are removed when it is dropped.
pub struct TempDir(PathBuf);

impl TempDir {
    pub fn new() -> io::Result<Self> {
        Self::with_prefix_in("", "/tmp")
    }

    pub fn with_prefix_in(prefix: &str, parent: impl AsRef<Path>) -> io::Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Ok(Self(parent.as_ref().join(format!("{prefix}{}", COUNT.fetch_add(1, Ordering::Relaxed)))))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn keep(self) -> PathBuf {
        std::mem::take(&mut std::mem::ManuallyDrop::new(self).0)
    }
}

impl Drop for TempDir {
    fn drop(&mut self) {
        drop(remove_dir_all(&self.0));
    }
}

pub fn temporary_file() -> io::Result<File> {
    Ok(File::unlisted(Path::new("/tmp/unnamed")))
}

/// No other program can reach these files, so there is nobody to lock out.
pub fn open_locked(path: &Path, create: bool) -> io::Result<Option<File>> {
    File::open(path).or_else(|error| if create { File::create(path) } else { Err(error) }).map(Some)
}

/// A folder needs no making.
pub fn create_dir_all(_: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

pub fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(resolve(path.as_ref()))
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    resolve(a) == resolve(b)
}

/// There are only regular files.
pub fn is_stream(_: &Path) -> bool {
    false
}

/// Where threads cannot start, rayon runs its loops on the calling one.
#[derive(Debug)]
pub struct ThreadPool;

impl ThreadPool {
    pub fn install<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

pub fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    work()
}

pub fn thread_pool(_threads: Option<usize>) -> io::Result<ThreadPool> {
    Ok(ThreadPool)
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek, SeekFrom, Write};

    use super::*;

    fn pattern(offset: usize) -> u8 {
        (offset % 251) as u8
    }

    #[test]
    fn a_file_is_a_vector_of_bytes_across_its_chunks() {
        let (mut file, mut plain) = (File::create("a/../plain.bin").unwrap(), Vec::new());
        for (cut, added) in
            [(0, CHUNK_BYTES), (CHUNK_BYTES, 7), (5, 2 * CHUNK_BYTES), (CHUNK_BYTES, 0), (0, 3)]
        {
            let bytes: Vec<u8> = (0..added).map(pattern).collect();
            file.set_len(cut as u64).unwrap();
            file.seek(SeekFrom::End(0)).unwrap();
            file.write_all(&bytes).unwrap();
            plain.truncate(cut);
            plain.extend(bytes);
            assert!(read("/plain.bin").unwrap() == plain);
        }
    }

    #[test]
    fn a_worker_reads_a_mounted_file_and_reports_only_what_it_adds() {
        let (path, length) = (PathBuf::from("/mounted/run.bin"), CHUNK_BYTES + 9);
        let mount = |length| {
            let listed = vec![ListedFile { path: path.clone(), version: 77, length }];
            mount_files(listed, |_, offset, into| {
                into.iter_mut().zip(offset..).for_each(|(byte, at)| *byte = pattern(at))
            });
        };
        mount(4);
        let (mut file, mut bytes) = (File::open(&path).unwrap(), Vec::new());
        mount(length);
        file.read_to_end(&mut bytes).unwrap();
        assert!(bytes.iter().copied().eq((0..length).map(pattern)));

        take_file_changes().unwrap();
        file.write_all(b"more").unwrap();
        mount(length + 100);
        let changes = take_file_changes().unwrap();
        assert!(changes.len() == 1 && take_file_changes().unwrap().is_empty());
        file.set_len(length as u64).unwrap();
        changes.into_iter().for_each(|change| change.apply().unwrap());
        assert!(read(&path).unwrap() == [&bytes[..], b"more"].concat());
    }
}

//! Files between a page and its workers, which share no memory. The page has every file. A worker
//! reads those through the page's copy, and sends back what it writes.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::content::{Content, Mounted, ReadFromPage};
use super::files::{File, files, locked};

/// A file of the page's. Two of the same version differ only in how far they go.
#[derive(Serialize, Deserialize)]
pub struct ListedFile {
    pub path: PathBuf,
    pub version: u32,
    pub length: usize,
}

/// The new content of a file from an offset on.
#[derive(Serialize, Deserialize)]
pub struct FileChange {
    path: PathBuf,
    offset: usize,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

pub fn list_files() -> Vec<ListedFile> {
    let listed = |(path, content): (&PathBuf, &Arc<Mutex<Content>>)| {
        let content = locked(content);
        ListedFile { path: path.clone(), version: content.version, length: content.len() }
    };
    files().iter().map(listed).collect()
}

/// In a worker, makes the page's files readable. One that the worker has written stays as it is.
pub fn mount_files(listed: Vec<ListedFile>, read: ReadFromPage) {
    let mut files = files();
    for ListedFile { path, version, length } in listed {
        let mounted = Mounted { version, length, read };
        let is_kept = files.get(&path).map(|it| locked(it)).is_some_and(|mut content| {
            let is_same = content.mounted.is_some_and(|it| it.version == version);
            if is_same && !content.is_written {
                content.mounted = Some(mounted);
            }
            is_same || content.is_written
        });
        if !is_kept {
            files.insert(path, Arc::new(Mutex::new(Content::new(Some(mounted)))));
        }
    }
}

/// In a worker, what it has written since the last call.
pub fn take_file_changes() -> io::Result<Vec<FileChange>> {
    let changed: Vec<(PathBuf, usize)> = (files().iter())
        .filter_map(|(path, content)| Some((path.clone(), locked(content).changed_from.take()?)))
        .collect();
    let change = |(path, offset)| {
        let (mut file, mut bytes) = (File::open(&path)?, Vec::new());
        file.seek(SeekFrom::Start(offset as u64))?;
        file.read_to_end(&mut bytes)?;
        Ok(FileChange { path, offset, bytes })
    };
    changed.into_iter().map(change).collect()
}

impl FileChange {
    /// On the page. The worker has checked that there is room.
    pub fn apply(self) -> io::Result<()> {
        let mut files = files();
        let content = match files.get(&self.path) {
            Some(content) if self.offset > 0 => content,
            // Its session has been left.
            None if self.offset > 0 => return Ok(()),
            _ => {
                files.insert(self.path.clone(), Arc::new(Mutex::new(Content::new(None))));
                &files[&self.path]
            }
        };
        let (mut content, mut written) = (locked(content), 0);
        if self.offset < content.len() {
            content.truncate(self.offset);
        }
        while written < self.bytes.len() {
            written += content.write(self.offset + written, &self.bytes[written..])?;
        }
        Ok(())
    }
}

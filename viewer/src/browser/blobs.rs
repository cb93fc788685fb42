//! The copy of the page's files that the browser holds, from which workers read and downloads are made.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use reprise_formats::platform::{self, CHUNK_BYTES, File, Instant, ListedFile};

use super::{script, tasks};

/// How long it copies between two frames.
const TIME_SLICE: Duration = Duration::from_millis(20);

/// Brings the copy up to date, and lists the files.
pub async fn store_files() -> io::Result<Vec<ListedFile>> {
    loop {
        let (files, deadline) = (platform::list_files(), Instant::now() + TIME_SLICE);
        if files
            .iter()
            .try_fold(true, |is_done, file| io::Result::Ok(is_done && store(file, deadline)?))?
        {
            return Ok(files);
        }
        tasks::next_turn(None).await;
    }
}

/// Returns whether it got to the end.
fn store(listed: &ListedFile, deadline: Instant) -> io::Result<bool> {
    let mut stored = script::stored_length(listed.version);
    while stored < listed.length && Instant::now() < deadline {
        let start = stored / CHUNK_BYTES * CHUNK_BYTES;
        let (mut file, mut chunk) =
            (File::open(&listed.path)?, vec![0; CHUNK_BYTES.min(listed.length - start)]);
        file.seek(SeekFrom::Start(start as u64))?;
        file.read_exact(&mut chunk)?;
        script::store_chunk(listed.version, start / CHUNK_BYTES, &chunk);
        stored = start + chunk.len();
    }
    Ok(stored >= listed.length)
}

/// The first `length` bytes of a file, under its own name.
pub async fn download(path: &Path, length: u64) -> io::Result<()> {
    let files = store_files().await?;
    let file = files
        .iter()
        .find(|it| platform::is_same_file(&it.path, path))
        .ok_or(ErrorKind::NotFound)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    script::download(&name, file.version, length.min(file.length as u64) as usize);
    Ok(())
}

/// All that has been saved to the working directory. Each stays as an empty file, so that the next
/// gets another name, and an OBJ file goes on naming its own materials.
pub async fn download_saved_files() -> io::Result<()> {
    for path in platform::entries_of(Path::new(".")) {
        if platform::metadata(&path)?.len() > 0 {
            download(&path, u64::MAX).await?;
            File::create(path)?;
        }
    }
    Ok(())
}

//! Handing files from the tab's memory to the user.

use std::io::{self, Read};
use std::path::Path;

use reprise_formats::platform::{self, CHUNK_BYTES, File};

use super::script;

/// The first `length` bytes of a file, under its own name.
pub fn download(path: &Path, length: u64) -> io::Result<()> {
    let (mut file, mut chunk, mut parts) = (File::open(path)?.take(length), Vec::new(), 0);
    while file.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? > 0 {
        script::push(&chunk);
        chunk.clear();
        parts += 1;
    }
    script::download(&path.file_name().unwrap_or_default().to_string_lossy(), parts);
    Ok(())
}

/// All that has been saved to the working directory. Each stays as an empty file, so that the next
/// gets another name, and an OBJ file goes on naming its own materials.
pub fn download_saved_files() -> io::Result<()> {
    for path in platform::entries_of(Path::new(".")) {
        if platform::metadata(&path)?.len() > 0 {
            download(&path, u64::MAX)?;
            File::create(path)?;
        }
    }
    Ok(())
}

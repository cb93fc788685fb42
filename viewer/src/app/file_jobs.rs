//! The files that a button or a key saves or loads. Each is a job, so the window does not wait.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reprise_formats::scenario::view::ViewChanges;

use crate::error::Result;
use crate::job::{Job, until};
use crate::load;
use crate::paths::unused_path;
use crate::temporary::TemporaryFolder;

pub enum Outcome {
    Done,
    Saved(PathBuf),
    LoadedView(ViewChanges),
    /// The fragment of a link, unless it would be too long.
    Linked(Option<String>),
}

#[derive(Default)]
pub struct FileJobs {
    jobs: Vec<Job<Result<Outcome>>>,
    /// Set from choosing a name until its file is written, so that two saves get different names.
    is_saving: Arc<AtomicBool>,
}

impl FileJobs {
    /// Calls `write` with a new path in the working directory, named after `recording`.
    pub fn save(
        &mut self,
        recording: &Path,
        [label, extension]: [&'static str; 2],
        write: impl AsyncFnOnce(PathBuf) -> Result<()> + Send + 'static,
    ) {
        let name = PathBuf::from(recording.file_name().unwrap_or_default());
        let is_saving = Arc::clone(&self.is_saving);
        self.start(async move || {
            until(|| !is_saving.swap(true, Ordering::Acquire)).await;
            let path = unused_path(&name, label, extension);
            let written = write(path.clone()).await;
            #[cfg(target_family = "wasm")]
            let written = written.and(
                crate::browser::blobs::download_saved_files()
                    .await
                    .map_err(|it| crate::error::Error::writing(&path, it)),
            );
            is_saving.store(false, Ordering::Release);
            written.map(|()| Outcome::Saved(path))
        });
    }

    pub fn start(&mut self, work: impl AsyncFnOnce() -> Result<Outcome> + Send + 'static) {
        self.jobs.push(Job::spawn_async(work));
    }

    /// In a browser, the file is in a `folder` of its own.
    pub fn load_view(&mut self, path: PathBuf, folder: Option<TemporaryFolder>) {
        self.start(async move || {
            let changes = load::view(&path);
            drop(folder);
            changes.map(Outcome::LoadedView)
        });
    }

    /// The outcomes of the jobs that have finished since the last call.
    pub fn take_finished(&mut self) -> Vec<Result<Outcome>> {
        self.jobs.extract_if(.., |job| job.is_finished()).map(Job::wait).collect()
    }

    pub async fn wait_for_all(&mut self) -> Vec<Result<Outcome>> {
        until(|| self.jobs.iter().all(Job::is_finished)).await;
        self.take_finished()
    }
}

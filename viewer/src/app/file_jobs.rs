//! The files that a button or a key saves or loads. Each is a job, so the window does not wait.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use reprise_formats::scenario::view::ViewChanges;

use crate::error::Result;
use crate::job::Job;
use crate::load;
use crate::paths::unused_path;

pub enum Outcome {
    Done,
    Saved(PathBuf),
    LoadedView(ViewChanges),
}

#[derive(Default)]
pub struct FileJobs {
    jobs: Vec<Job<Result<Outcome>>>,
    /// Held from choosing a name until its file is written, so that two saves get different names.
    naming: Arc<Mutex<()>>,
}

impl FileJobs {
    /// Calls `write` with a new path in the working directory, named after `recording`.
    pub fn save(
        &mut self,
        recording: &Path,
        [label, extension]: [&'static str; 2],
        write: impl FnOnce(PathBuf) -> Result<Outcome> + Send + 'static,
    ) {
        let name = PathBuf::from(recording.file_name().unwrap_or_default());
        let naming = Arc::clone(&self.naming);
        self.jobs.push(Job::spawn(move || {
            let _guard = naming.lock();
            write(unused_path(&name, label, extension))
        }));
    }

    pub fn run(&mut self, work: impl FnOnce() -> Result<()> + Send + 'static) {
        self.jobs.push(Job::spawn(|| work().map(|()| Outcome::Done)));
    }

    pub fn load_view(&mut self, path: PathBuf) {
        self.jobs.push(Job::spawn(move || Ok(Outcome::LoadedView(load::view(&path)?))));
    }

    /// The outcomes of the jobs that have finished since the last call.
    pub fn take_finished(&mut self) -> Vec<Result<Outcome>> {
        self.jobs.extract_if(.., |job| job.is_finished()).map(Job::wait).collect()
    }

    pub fn wait_for_all(&mut self) -> Vec<Result<Outcome>> {
        self.jobs.drain(..).map(Job::wait).collect()
    }
}

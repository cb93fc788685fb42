//! Running the jobs of a sweep.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use reprise_formats::platform;
use reprise_formats::recording::{Output, Reader};

use super::plan::{Job, Sweep};
use super::task::{Ending, Task, failure_path};
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::Observer;

impl Sweep {
    /// Runs jobs side by side, one on each machine, and calls `ended` after each. No more jobs
    /// start on a machine once an observer says to stop.
    pub fn run_jobs<O: Observer>(
        &self,
        jobs: &[&Job],
        machines: &[Machine],
        observer_for: impl Fn(&Job) -> O + Sync,
        ended: impl Fn(&Job, Result<Ending, Error>) + Sync,
    ) -> Result<(), Error> {
        self.create_folder()?;
        let next = AtomicUsize::new(0);
        let work = |machine: &Machine| {
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                let mut observer = observer_for(job);
                if !observer.keep_going(0.0) {
                    break;
                }
                ended(job, self.task(job).run(machine, &mut observer));
            }
        };
        platform::scope(|scope| {
            machines.iter().for_each(|machine| drop(scope.spawn(|| work(machine))));
        });
        Ok(())
    }

    /// Whether a job has neither finished nor failed, which holds the summary back.
    pub fn is_waiting(jobs: &[Job]) -> bool {
        let is_finished = |job: &Job| Reader::open(&job.path).is_ok_and(|it| it.is_complete());
        jobs.iter().any(|job| !platform::exists(&failure_path(&job.path)) && !is_finished(job))
    }

    pub fn create_folder(&self) -> Result<(), Error> {
        platform::create_dir_all(&self.folder).map_err(Error::in_file(&self.folder))
    }

    fn task(&self, job: &Job) -> Task {
        Task {
            scenario: self.scenario.clone(),
            overrides: self.overrides_of(job),
            output: Output::new(&job.path).force(self.force),
        }
    }
}

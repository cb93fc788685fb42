//! Running the jobs of a sweep.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use reprise_formats::platform;
use reprise_formats::recording::{Output, Problem, Reader, check_not_input};

use super::plan::{Job, Sweep};
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress};
use crate::session::Session;

/// How a job ended, if not with an error.
pub enum Ending {
    Complete,
    Interrupted,
    /// Another process is running it.
    Locked(Error),
}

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
        platform::create_dir_all(&self.folder).map_err(Error::in_file(&self.folder))?;
        let next = AtomicUsize::new(0);
        let work = |machine: &Machine| {
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                let mut observer = observer_for(job);
                if !observer.keep_going(0.0) {
                    break;
                }
                ended(job, self.run_job(job, machine, &mut observer));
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
        jobs.iter().any(|job| !platform::exists(&job.failure_path()) && !is_finished(job))
    }

    /// Runs, resumes or skips a job. A failure is left in a file, for whoever writes the summary.
    fn run_job(
        &self,
        job: &Job,
        machine: &Machine,
        observer: &mut dyn Observer,
    ) -> Result<Ending, Error> {
        let (output, failure) = (Output::new(&job.path).force(self.force), job.failure_path());
        if platform::exists(&failure) {
            platform::remove_file(&failure).map_err(Error::in_file(&failure))?;
        }
        let mut attempt = || {
            let (scenario, files) = self.load(job, Some(job.seed))?;
            check_not_input(&job.path, files)?;
            let session = Session::start_or_resume(&scenario, &output, machine);
            session.map_err(|error| error.in_scenario(&self.scenario))?.run(observer)
        };
        match attempt() {
            Ok(Progress::Interrupted) => Ok(Ending::Interrupted),
            Ok(_) => Ok(Ending::Complete),
            Err(Error::Recording(error)) if matches!(error.problem(), Problem::Locked) => {
                Ok(Ending::Locked(error.into()))
            }
            Err(error) => {
                platform::write_atomically(&failure, error.to_string().as_bytes())
                    .map_err(Error::in_file(&failure))?;
                Err(error)
            }
        }
    }
}

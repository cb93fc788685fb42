//! `sim sweep`. Processes share no more than the folder: each takes its part of one list of runs.

mod plan;
mod share;
mod summary;

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Progress;
use crate::session::{Output, Session};
use crate::{Error, Machine};
use plan::{Axis, Job};
use reprise_formats::recording::Problem;
use share::Share;

use crate::cli::commands::arguments::{MachineOptions, ScenarioFile, time};
use crate::cli::commands::progress::{Interrupt, Monitor};
use crate::cli::commands::{Outcome, progress, stream};

/// Run every combination of some settings, with several seeds, and summarise them
///
/// Under mpirun, srun or a Slurm job array, each process takes its share. Running the same command
/// again skips the finished runs and resumes the others.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sim sweep gas.toml --vary collisions.restitution=0.9,1 --seeds 4 -o sweep"
)]
pub struct Sweep {
    #[command(flatten)]
    scenario: ScenarioFile,
    /// A setting and its values; may be repeated
    #[arg(long, value_name = "KEY=A,B,C", value_parser = Axis::parse)]
    vary: Vec<Axis>,
    /// Runs for each combination, with seeds counting up from the scenario's
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// The folder for the recordings and summary.csv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Leave the time before this out of the means
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = time)]
    discard: f64,
    /// Replace recordings of another scenario
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Sweep {
    pub fn execute(self) -> Outcome {
        let share = Share::from_environment(|name| std::env::var(name).ok())?;
        let jobs = plan::jobs(&self.scenario, &self.vary, self.seeds, &self.output)?;
        let mine: Vec<&Job> = jobs.iter().skip(share.index).step_by(share.count).collect();
        let threads = self.machine.threads.map(usize::from).or(share.threads);
        let threads =
            threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let workers = threads.min(mine.len());
        let machines = (0..workers).map(|_| self.machine.with_threads(Some(threads / workers)));
        let machines = machines.collect::<Result<Vec<Machine>, _>>()?;
        fs::create_dir_all(&self.output)
            .map_err(|error| format!("{}: {error}", self.output.display()))?;

        let interrupt = Interrupt::on_signals()?;
        let bar =
            progress::bar(Some(mine.len() as u64), "{wide_bar} {pos}/{len} runs {eta:>4} left")?;
        let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = |machine: &Machine| {
            while let Some(job) =
                mine.get(next.fetch_add(1, Relaxed)).filter(|_| !interrupt.is_set())
            {
                if let Err(failure) = self.run(job, machine, &interrupt) {
                    failures.fetch_add(1, Relaxed);
                    bar.suspend(|| {
                        stream::complain(format!("{} failed: {failure}", job.label(&self.vary)))
                    });
                }
                bar.inc(1);
            }
        };
        std::thread::scope(|scope| {
            machines.iter().for_each(|machine| drop(scope.spawn(|| work(machine))))
        });
        drop(bar);
        if interrupt.is_set() {
            return Err("interrupted; the same command continues the sweep".into());
        }
        summary::write_if_all_ended(&self.output, &self.vary, &jobs, self.discard)?;
        match failures.into_inner() {
            0 => Ok(()),
            failed => {
                let message = format!("{failed} of {} runs failed", mine.len());
                // mpirun kills every process as soon as one exits with an error.
                if !share.is_rank {
                    return Err(message.into());
                }
                stream::complain(message);
                Ok(())
            }
        }
    }

    /// Runs, resumes or skips a job. A failure is left in a file, for whoever writes the summary.
    fn run(&self, job: &Job, machine: &Machine, interrupt: &Interrupt) -> Outcome {
        let output = Output { path: job.path.clone(), force: self.force };
        let attempt = || -> Result<Progress, Error> {
            let scenario = job.scenario(&self.scenario, &self.vary)?;
            Session::start_or_resume(&scenario, &output, machine)?
                .run(&mut Monitor::hidden(interrupt.clone()))
        };
        if job.failure_path().exists() {
            fs::remove_file(job.failure_path())?;
        }
        match attempt() {
            Ok(_) => Ok(()),
            Err(Error::Recording(error)) if matches!(error.problem(), Problem::Locked) => {
                stream::warn(error);
                Ok(())
            }
            Err(error) => {
                summary::replace(&job.failure_path(), error.to_string().as_bytes())?;
                Err(error.into())
            }
        }
    }
}

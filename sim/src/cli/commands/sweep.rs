//! `sim sweep`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::arguments::ScenarioFile;
use super::failure::Outcome;
use super::print;
use super::progress::{Interrupt, Monitor};
use crate::cli::hints::describe;
use crate::cli::options::{MachineOptions, time};
use crate::cli::progress_bar;
use crate::sweep::{self, Axis, Document, Ending, Job, Part, Share};

/// Run every combination of some settings, with several seeds, and summarise them
///
/// Under mpirun, srun or a Slurm job array, each process takes its share, and says which. Running the same command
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
    /// Take every Nth run, starting at number I from 0, whatever the launcher says; 0/1 is all
    #[arg(long, value_name = "I/N", value_parser = Part::parse)]
    share: Option<Part>,
    /// Replace recordings of another scenario
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Sweep {
    pub fn execute(self) -> Outcome {
        let share =
            Share::new(self.share, io::stdin().is_terminal(), |name| std::env::var(name).ok())
                .map_err(|reason| format!("{reason}; --share overrides the launcher"))?;
        let sweep = sweep::Sweep {
            scenario: Document::file(self.scenario.path),
            overrides: self.scenario.set,
            axes: self.vary,
            seeds: self.seeds,
            folder: self.output,
            discard: self.discard,
            force: self.force,
        };
        let jobs = sweep.jobs()?;
        let mine = share.of(&jobs);
        if let Some(description) = share.describe(&jobs) {
            let hint = if share.is_from_launcher() { "; --share 0/1 takes all" } else { "" };
            print::message(format!("{description}{hint}"));
        }
        let machine = self.machine.with_threads(Some(1))?;
        let threads = share.threads_by_machine(self.machine.threads.map(usize::from), mine.len());
        let machines = threads.into_iter().map(|threads| machine.with_threads(threads));
        let machines = machines.collect::<Result<Vec<_>, _>>()?;

        let (interrupt, failures) = (Interrupt::on_signals()?, AtomicUsize::new(0));
        let bar = progress_bar::of_runs(mine.len());
        let monitor =
            |job: &Job| Monitor::hidden(format!("{}: ", job.label(&sweep.axes)), interrupt.clone());
        sweep.run_jobs(&mine, &machines, monitor, |job, ending| {
            bar.suspend(|| match ending {
                Ok(Ending::Complete | Ending::Interrupted) => {}
                Ok(Ending::Locked(error)) => print::warning(error),
                Err(error) => {
                    failures.fetch_add(1, Relaxed);
                    print::message(format!(
                        "{} failed: {}",
                        job.label(&sweep.axes),
                        describe(&error)
                    ));
                }
            });
            bar.inc(1);
        })?;
        drop(bar);
        if interrupt.is_set() {
            return Err("interrupted; the same command continues the sweep".to_owned().into());
        }
        if let Some(job) = sweep.summarize(&jobs)?.kept_for {
            print::warning(format!("{}; use --force to replace it", sweep.why_kept(job)));
        }
        if mine.len() < jobs.len() && sweep::Sweep::is_waiting(&jobs) {
            print::message("other shares have runs left; the last to end writes the summary");
        }
        let failed = failures.into_inner();
        let message = format!("{failed} of {} runs failed", mine.len());
        match failed {
            0 => {}
            // mpirun kills every process as soon as one exits with an error.
            _ if share.is_rank => print::message(message),
            _ => return Err(message.into()),
        }
        Ok(())
    }
}

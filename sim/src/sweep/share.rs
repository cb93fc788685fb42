//! Which part of a sweep is this process's, from what its launcher put in the environment.

use reprise_formats::platform;

/// The variables for a process's rank and for the number of ranks. MPI comes first, as it may be
/// started through Slurm. `SLURM_NTASKS` will not do: a batch script has it too, and runs once.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// This process takes the runs whose number is `index` modulo `count`.
#[derive(Debug, PartialEq)]
pub struct Share {
    pub index: usize,
    pub count: usize,
    /// It is one of several processes that a launcher started together.
    pub is_rank: bool,
    /// Without it, all the cores that the process may use.
    pub threads: Option<usize>,
}

impl Share {
    pub fn of<'a, T>(&self, jobs: &'a [T]) -> Vec<&'a T> {
        jobs.iter().skip(self.index).step_by(self.count).collect()
    }

    /// The threads of each machine, for as many side by side as there are threads and jobs.
    pub fn threads_by_machine(&self, threads: Option<usize>, jobs: usize) -> Vec<usize> {
        let threads = threads.or(self.threads).unwrap_or_else(platform::core_count);
        let machines = threads.min(jobs);
        (0..machines).map(|_| threads / machines).collect()
    }

    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let number = |name: &str| {
            let parse = |text: String| {
                text.trim().parse::<u32>().map_err(|_| format!("{name} is {text:?}, not a number"))
            };
            Ok::<_, String>(variable(name).map(parse).transpose()?.map(|number| number as usize))
        };
        let (mut rank, mut ranks) = (0, 1);
        for [rank_name, size_name] in LAUNCHERS {
            if let (Some(index), Some(size)) = (number(rank_name)?, number(size_name)?) {
                if index >= size {
                    return Err(format!("{rank_name} is {index}, but {size_name} is only {size}"));
                }
                (rank, ranks) = (index, size);
                break;
            }
        }
        let array = |part| number(&format!("SLURM_ARRAY_TASK_{part}"));
        let (mut task, mut tasks) = (0, 1);
        if let (Some(id), Some(count)) = (array("ID")?, array("COUNT")?) {
            let (first, step) = (array("MIN")?.unwrap_or(0), array("STEP")?.unwrap_or(1).max(1));
            let last = first + count.saturating_sub(1) * step;
            if count == 0
                || !(first..=last).contains(&id)
                || array("MAX")?.is_some_and(|max| max != last)
            {
                return Err(
                    "the job array's indices must be evenly spaced, as with --array=0-15".into()
                );
            }
            (task, tasks) = ((id - first) / step, count);
        }
        let is_rank = ranks > 1;
        let threads =
            number("SLURM_CPUS_PER_TASK")?.or(is_rank.then_some(1)).map(|threads| threads.max(1));
        Ok(Self { index: task * ranks + rank, count: tasks * ranks, is_rank, threads })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(variables: &str) -> Result<(usize, usize), String> {
        let find = |name: &str| {
            variables
                .split(' ')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=').map(String::from))
        };
        Share::from_environment(find).map(|share| (share.index, share.count))
    }

    #[test]
    fn a_batch_script_without_srun_does_everything() {
        assert_eq!(share("SLURM_PROCID=0 SLURM_NTASKS=8"), Ok((0, 1)));
    }

    #[test]
    fn mpi_ranks_count_before_the_slurm_step_that_started_them() {
        let both =
            "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8";
        assert_eq!(share(both), Ok((5, 8)));
    }

    #[test]
    fn arrays_and_ranks_multiply() {
        let array = "SLURM_ARRAY_TASK_ID=7 SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=7";
        let srun = "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=4";
        assert_eq!(share(&format!("{array} SLURM_ARRAY_TASK_STEP=3 {srun}")), Ok((9, 12)));
        assert!(share(&format!("{array} SLURM_ARRAY_TASK_STEP=1")).unwrap_err().contains("evenly"));
    }
}
